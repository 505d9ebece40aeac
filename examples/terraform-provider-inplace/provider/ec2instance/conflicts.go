package ec2instance

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/internal/given"
	"github.com/inplace/inplace/strategy"
)

var conflicts = []schema.ValidateRawResourceConfigFunc{
	given.NotBoth("user_data", "user_data_base64"),
	given.NotBoth("placement_group", "placement_group_id"),
	given.Conflict("volume_tags", "the tags of a block device", func(c cty.Value) bool {
		hasTags := func(block cty.Value) bool { return block.IsKnown() && given.Is(block.GetAttr("tags")) }
		return given.Is(c.GetAttr("volume_tags")) && slices.ContainsFunc(blocksOf(c), hasTags)
	}),
}

// twins are attributes that say the same in two ways. State has both, and so has a config
// that was generated from state.
var twins = [][2]string{{"vpc_security_group_ids", "security_groups"}, {"ipv6_addresses", "ipv6_address_count"}}

// twinRules refuse to change one twin alone: the next plan would change it back.
func twinRules() (rules []strategy.Rule) {
	for _, pair := range twins {
		for i, name := range pair {
			other := pair[1-i]
			staysSet := strategy.If("`"+other+"` is set too, and stays", func(c strategy.Change) bool {
				return given.Is(c.Config()) && given.Is(c.At(other).Config()) && !c.At(other).Changed()
			})
			rules = append(rules, strategy.On(name).When(staysSet).Refuse("it conflicts with "+other+"; set only one of them"))
		}
	}
	return rules
}

// emptyBeside hides the empty value that a module passes for one twin while it sets the other.
func emptyBeside(name, other string) schema.SchemaDiffSuppressFunc {
	return func(_, _, _ string, d *schema.ResourceData) bool {
		c := config{d.GetRawConfig()}
		return d.Id() != "" && c.get(name).IsKnown() && !given.Is(c.get(name)) && given.Is(c.get(other))
	}
}

// checkLaunch refuses what a launch would get wrong, before a replacement has destroyed
// anything.
func checkLaunch(_ context.Context, d *schema.ResourceDiff, _ any) error {
	if d.Id() != "" {
		return nil
	}
	c := config{d.GetRawConfig()}
	if strings.HasPrefix(d.Get("ami").(string), "resolve:ssm:") && given.Is(c.get("root_block_device")) {
		return errors.New("root_block_device needs an AMI id to find the root device by; with a parameter, name that device in an ebs_block_device")
	}
	spot := func(name string) cty.Value {
		return given.At(d.GetRawConfig(), "instance_market_options", "spot_options", name)
	}
	kind, interruption := spot("spot_instance_type"), spot("instance_interruption_behavior")
	if given.Lacks(kind) && interruption.RawEquals(cty.StringVal("stop")) {
		return errors.New(`a one-time Spot request cannot stop its instance: set spot_instance_type = "persistent"`)
	}
	if given.Lacks(interruption) && kind.RawEquals(cty.StringVal("persistent")) {
		return errors.New("a persistent Spot request needs an instance_interruption_behavior of stop or hibernate")
	}
	addresses, count := c.get("ipv6_addresses"), c.get("ipv6_address_count")
	if given.Is(addresses) && given.Is(count) && addresses.LengthInt() != strategy.As[int](count) {
		return errors.New("ipv6_address_count conflicts with ipv6_addresses")
	}
	return nil
}
