package record

import (
	"slices"
	"sync"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/tree"
)

// mostValidated is far more than the plans that Terraform has under way at once.
const mostValidated = 128

// Validated holds the configs of one resource type that were validated last. Just
// before each plan, Terraform has the provider validate the config as it is written.
// The plan itself gets it with the ignored values copied from state.
//
// It is safe for concurrent use.
type Validated struct {
	mu      sync.Mutex
	configs []cty.Value // the newest last
}

// Add notes a config that is being validated.
func (v *Validated) Add(config cty.Value) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.configs = slices.DeleteFunc(v.configs, config.RawEquals)
	v.configs = append(v.configs[max(len(v.configs)-mostValidated, 0):], config)
}

// Written returns the configs that ignore_changes can have made that of a plan from, the
// likeliest first. A call does not say which resource it is for, so several may fit. With
// none, it returns config alone.
func (v *Validated) Written(old, config cty.Value) []cty.Value {
	v.mu.Lock()
	validated := slices.Clone(v.configs)
	v.mu.Unlock()
	var fitting []cty.Value
	fewest := 0
	for _, written := range slices.Backward(validated) {
		ignored, ok := copied(config, written, old)
		switch {
		case !ok:
		case len(fitting) == 0 || ignored < fewest:
			fitting, fewest = slices.Insert(fitting, 0, written), ignored
		default:
			fitting = append(fitting, written)
		}
	}
	if len(fitting) == 0 {
		return []cty.Value{config}
	}
	return fitting
}

// copied counts the parts of config that are not as written, but as in old. It reports
// false if config has a part that is neither.
func copied(config, written, old cty.Value) (count int, ok bool) {
	sameShape := tree.Present(config) && tree.Present(written)
	switch t := config.Type(); {
	case sameShape && t.IsObjectType():
		for name := range t.AttributeTypes() {
			at := cty.Path{cty.GetAttrStep{Name: name}}
			more, ok := copied(config.GetAttr(name), ctyedit.Get(written, at), ctyedit.Get(old, at))
			if !ok {
				return 0, false
			}
			count += more
		}
		return count, true
	case config.RawEquals(written):
		return 0, true
	case config.RawEquals(old), config.IsNull() && old.IsNull():
		return 1, true
	case !sameShape || t.IsSetType() || t.IsPrimitiveType():
		return 0, false
	}
	count = 1 // a key or an element may be missing
	for it := config.ElementIterator(); it.Next(); {
		key, part := it.Element()
		at := cty.Path{cty.IndexStep{Key: key}}
		more, ok := copied(part, ctyedit.Get(written, at), ctyedit.Get(old, at))
		if !ok {
			return 0, false
		}
		count += more
	}
	return count, true
}
