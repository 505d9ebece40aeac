package framework

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
)

// keepSpellings plans the value in state wherever the config only respells it.
func (b *binding) keepSpellings(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, seen []observation) error {
	r, err := request(req.State.Raw, resp.Plan.Raw, req.Config.Raw)
	if err != nil {
		return err
	}
	whole := b.strategy.Table.Compare(r.Input)
	paths, err := guard.Value(whole.Respelled)
	if err != nil {
		return whole.RedactError(err)
	}
	if len(paths) == 0 && !slices.ContainsFunc(seen, func(o observation) bool { return o.Respelled }) {
		return nil
	}
	planned := r.New
	r.New = ctyedit.At(planned, paths, func(path cty.Path, _ cty.Value) cty.Value { return ctyedit.Get(r.Old, path) })
	if onlyRespelled(r.Input) {
		// The framework made the computed attributes unknown for nothing, but for those
		// that a modifier wants so.
		planned = ctyedit.At(r.Old, madeUnknown(seen), func(path cty.Path, _ cty.Value) cty.Value { return ctyedit.Get(r.New, path) })
	} else {
		planned = b.keepWholeAtoms(planned, r.Input, paths)
	}
	resp.Plan.Raw, err = tfcty.ToProtocol(planned, req.Plan.Raw.Type())
	return err
}

// keepWholeAtoms is for a plan in which something really changes. It keeps the old
// spelling of a whole atom or of none of it, and of no set whose computed parts the
// update may alter. In respelled, New has the old spelling at every path.
func (b *binding) keepWholeAtoms(planned cty.Value, respelled tree.Input, paths []cty.Path) cty.Value {
	var atoms []cty.Path
	for _, path := range paths {
		if ctyedit.Get(planned, path).IsWhollyKnown() {
			atoms = append(atoms, b.layout.atom(path))
		}
	}
	return ctyedit.At(planned, atoms, func(path cty.Path, v cty.Value) cty.Value {
		old := ctyedit.Get(respelled.Old, path)
		if old.RawEquals(ctyedit.Get(respelled.New, path)) && !ctyedit.Get(respelled.Config, path).IsNull() {
			return old
		}
		return v
	})
}

// onlyRespelled reports whether the config differs from state, and yet the plan does
// so only by what the framework made unknown for that reason.
func onlyRespelled(values tree.Input) bool {
	if !values.Config.IsWhollyKnown() || !fits(values.New, values.Old, unknown) {
		return false
	}
	// A write-only value is in the config alone, and is no respelling.
	config, _ := cty.Transform(values.Config, func(path cty.Path, v cty.Value) (cty.Value, error) { // it never fails
		if planned, err := path.Apply(values.New); err == nil && planned.IsNull() {
			return cty.NullVal(v.Type()), nil
		}
		return v, nil
	})
	return !fits(config, values.Old, cty.Value.IsNull)
}

// atom cuts path off at the attribute that it leads into, if it leads into one.
func (l layout) atom(path cty.Path) cty.Path {
	var parts []string
	for i, step := range path {
		part := "*"
		if attribute, ok := step.(cty.GetAttrStep); ok {
			part = attribute.Name
		}
		parts = append(parts, part)
		if l.atoms[strings.Join(parts, ".")] {
			return path[:i+1]
		}
	}
	return path
}
