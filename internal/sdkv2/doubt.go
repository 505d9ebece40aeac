package sdkv2

import (
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/tree"
)

// A doubt finds the changes that a suppressor lets through only because it has read an
// unknown value. If that turns out as it was, the plan at the apply has no such change, and
// Terraform holds the provider to the first. So only an unknown fits both outcomes.
type doubt struct {
	*binding
	// now has the values of the plan, and then the same with each unknown as it was.
	now, then *suppressors
	paths     []cty.Path
}

// doubted returns the paths of those changes, where the table speaks of them.
func (b *binding) doubted(old, planned, config cty.Value) []cty.Path {
	if config.IsWhollyKnown() {
		return nil
	}
	with := func(new, config cty.Value) *suppressors {
		return &suppressors{Schema: b.Schema, resource: b.resource, input: tree.Input{Old: old, New: new, Config: config}}
	}
	d := &doubt{binding: b, now: with(planned, config), then: with(unknownAsOld(old, planned), unknownAsOld(old, config))}
	d.walk(b.Root, "", nil, old, planned)
	return d.paths
}

func (d *doubt) walk(n *tree.Node, key string, path cty.Path, old, planned cty.Value) {
	switch {
	case !planned.IsKnown() || planned.RawEquals(old) || n.ReadOnly:
	case n.Kind == tree.Scalar:
		key = strings.TrimPrefix(key, ".")
		if n.HasSuppressor && !n.IsElement() && d.Table.SpeaksOf(n) && d.then.hides(n, key, old, planned) && !d.now.hides(n, key, old, planned) {
			d.paths = append(d.paths, path)
		}
	case planned.IsNull() || old.IsNull():
	case n.Kind == tree.Object:
		for _, field := range n.Fields {
			d.walk(field, key+"."+field.Name, path.GetAttr(field.Name), field.In(old), field.In(planned))
		}
	case n.Kind == tree.List:
		olds := tree.Values(old)
		for i, element := range tree.Values(planned) {
			d.walk(n.Elem, key+"."+strconv.Itoa(i), path.IndexInt(i), n.Nth(olds, i), element)
		}
	}
}

// hides runs the suppressor of the scalar n, whose flat key is key.
func (s *suppressors) hides(n *tree.Node, key string, old, new cty.Value) bool {
	if s.keys == nil {
		s.flatten()
	}
	suppress := s.of[n].DiffSuppressFunc
	return suppress != nil && s.data != nil && suppress(key, tree.Text(old), tree.Text(new), s.data)
}

func unknownAsOld(old, v cty.Value) cty.Value {
	known, _ := cty.Transform(v, func(path cty.Path, part cty.Value) (cty.Value, error) { // the function never fails
		if part.IsKnown() {
			return part, nil
		}
		if was := ctyedit.Get(old, path); was.Type().Equals(part.Type()) {
			return was, nil
		}
		return cty.NullVal(part.Type()), nil
	})
	return known
}
