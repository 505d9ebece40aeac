package ec2instance

import (
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/strategy"
)

// A config reads the resource or one of its blocks as the AWS SDK wants values:
// what is not set is nil.
type config struct{ cty.Value }

func (c config) get(name string) cty.Value {
	if c.IsNull() || !c.Type().HasAttribute(name) {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return c.GetAttr(name)
}

func (c config) text(name string) *string  { return ifSet(strategy.As[string](c.get(name))) }
func (c config) number(name string) *int32 { return ifSet(strategy.As[int32](c.get(name))) }
func (c config) list(name string) []string { return strategy.As[[]string](c.get(name)) }

func (c config) flag(name string) *bool {
	if c.get(name).IsNull() {
		return nil
	}
	on := c.get(name).True()
	return &on
}

func (c config) block(name string) config {
	if all := elements(c.get(name)); len(all) > 0 {
		return config{all[0]}
	}
	return config{cty.NullVal(cty.DynamicPseudoType)}
}

func (c config) tags(name string) (tags []types.Tag) {
	for key, value := range strategy.As[map[string]string](c.get(name)) {
		tags = append(tags, types.Tag{Key: &key, Value: &value})
	}
	return tags
}

func enum[E ~string](c config, name string) E { return E(strategy.As[string](c.get(name))) }

func ifSet[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

func elements(list cty.Value) []cty.Value {
	if list.IsNull() || !list.IsKnown() {
		return nil
	}
	return list.AsValueSlice()
}

// blocksOf returns the block devices in a config or state, the root first.
func blocksOf(resource cty.Value) []cty.Value {
	return append(elements(resource.GetAttr("root_block_device")), elements(resource.GetAttr("ebs_block_device"))...)
}
