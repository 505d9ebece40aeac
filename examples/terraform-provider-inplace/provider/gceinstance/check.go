package gceinstance

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/internal/given"
)

const startupScript = "startup-script"

// hasTwoScripts reports a config that would set one metadata key twice.
func hasTwoScripts(config cty.Value) bool {
	metadata := config.GetAttr("metadata")
	return given.Is(config.GetAttr("metadata_startup_script")) && given.Is(metadata) && metadata.HasIndex(cty.StringVal(startupScript)).True()
}

// checkCreate refuses a new instance whose config lacks what its other values need. One
// that exists may leave out anything, and may have both sources of a boot disk, as state has.
func checkCreate(_ context.Context, d *schema.ResourceDiff, _ any) error {
	if d.Id() != "" {
		return nil
	}
	at := func(path ...string) cty.Value { return given.At(d.GetRawConfig(), path...) }
	source, params := at("boot_disk", "source"), at("boot_disk", "initialize_params")
	duration := at("scheduling", "max_run_duration")
	unlimited := given.Lacks(duration) && given.Lacks(at("scheduling", "termination_time"))
	standard := given.Lacks(at("scheduling", "provisioning_model")) && given.Lacks(at("scheduling", "preemptible"))
	switch {
	case given.Is(source) && given.Is(params) && slices.ContainsFunc(params.AsValueSlice()[0].AsValueSlice(), given.Is):
		return errors.New("boot_disk: source conflicts with initialize_params: a new instance takes one of them, not both")
	case given.Lacks(source) && given.Lacks(at("boot_disk", "initialize_params", "image")):
		return errors.New("boot_disk: a new instance needs a source or an image")
	case given.Is(at("guest_accelerator", "count")) && given.Lacks(at("guest_accelerator", "type")):
		return errors.New("guest_accelerator: a count needs a type")
	case given.Is(at("network_interface")) && slices.ContainsFunc(at("network_interface").AsValueSlice(), lacksIPv6):
		return errors.New("network_interface: IPv6 settings need a stack_type with IPv6")
	case given.Is(duration) && given.Lacks(at("scheduling", "max_run_duration", "seconds")):
		return errors.New("max_run_duration: seconds must be at least 30")
	case given.Is(at("scheduling", "instance_termination_action")) && unlimited && standard:
		return errors.New("instance_termination_action needs Spot, a termination_time or a max_run_duration")
	}
	return nil
}

func lacksIPv6(nic cty.Value) bool {
	stack := given.At(nic, "stack_type")
	has := func(name string) bool { return given.Is(given.At(nic, name)) }
	onlyIPv4 := given.Lacks(stack) || stack.RawEquals(cty.StringVal("IPV4_ONLY"))
	return onlyIPv4 && slices.ContainsFunc([]string{"ipv6_address", "internal_ipv6_prefix_length", "ipv6_access_config"}, has)
}
