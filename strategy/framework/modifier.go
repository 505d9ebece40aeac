package framework

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/comparer"
	"github.com/inplace/inplace/internal/sibling"
	"github.com/inplace/inplace/internal/tree"
)

// Equivalent returns a plan modifier that keeps the string in state while c finds
// the configured one, or the default, equal to it. Terraform allows that only if
// neither is null. List it before any RequiresReplace. A [diffsuppress.Relation] is
// given the strings next to the attribute or around it as siblings.
//
// A modifier acts only in a plan. If the cloud may reply with another spelling, give
// the attribute a [StringType] too, or the resource a table.
//
// It does nothing inside a set, whose elements have no state to go back to: use
// a [strategy.Same] rule there.
//
// The framework has by then planned the computed attributes as unknown. A resource
// with no table should undo that with [RestoreComputed].
func Equivalent(c diffsuppress.Comparer) planmodifier.String {
	if c == nil {
		panic("framework.Equivalent: the comparer is nil")
	}
	return equivalent{c}
}

type equivalent struct{ diffsuppress.Comparer }

func (e equivalent) Description(context.Context) string {
	if name, ok := e.Comparer.(fmt.Stringer); ok {
		return fmt.Sprintf("Another spelling of the same value (%s) is no change.", name)
	}
	return "Another spelling of the same value is no change."
}

func (e equivalent) MarkdownDescription(ctx context.Context) string { return e.Description(ctx) }

func (e equivalent) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if req.StateValue.IsNull() || req.PlanValue.IsNull() || req.PlanValue.IsUnknown() || inSet(req.Path) {
		return
	}
	siblingText := func(name string) (text string, known bool) {
		v := findSibling(req, name)
		_ = v.As(&text) // it stays "" for all but a known string
		return text, v.IsKnown()
	}
	if (comparer.Full{Comparer: e.Comparer}).EqualBeside(req.StateValue.ValueString(), req.PlanValue.ValueString(), siblingText) {
		resp.PlanValue = req.StateValue
	}
}

// addTo makes e a part of the equality that the attribute n declares.
func (e equivalent) addTo(n *tree.Node) {
	other := n.OwnEqual
	n.OwnHash = nil
	n.OwnEqual = func(old, new cty.Value, siblings sibling.Find) bool {
		if other != nil && other(old, new, siblings) {
			return true
		}
		return comparer.Full{Comparer: e.Comparer}.EqualBeside(tree.Text(old), tree.Text(new), siblings)
	}
}

// findSibling returns the planned value of a name as [diffsuppress.Siblings] takes
// it. One that is left to the cloud has the value in state.
func findSibling(req planmodifier.StringRequest, name string) tftypes.Value {
	block := req.Path.ParentPath()
	name, atTop := sibling.FromTop(name)
	if atTop {
		block = path.Empty()
	}
	for ; ; block = block.ParentPath() {
		v, ok := walk(req.Plan.Raw, block, name)
		if config, _ := walk(req.Config.Raw, block, name); !v.IsKnown() && config.IsNull() {
			v, _ = walk(req.State.Raw, block, name)
		}
		if ok || len(block.Steps()) == 0 {
			return v
		}
	}
}

// walk returns what lies at the dotted name in a block of v, or else null.
func walk(v tftypes.Value, block path.Path, name string) (tftypes.Value, bool) {
	p := tftypes.NewAttributePath()
	for _, step := range block.Steps() {
		switch step := step.(type) {
		case path.PathStepElementKeyInt:
			p = p.WithElementKeyInt(int(step))
		case path.PathStepElementKeyString:
			p = p.WithElementKeyString(string(step))
		default:
			p = p.WithAttributeName(step.String())
		}
	}
	for part := range strings.SplitSeq(name, ".") {
		if i, err := strconv.Atoi(part); err == nil {
			p = p.WithElementKeyInt(i)
		} else {
			p = p.WithAttributeName(part)
		}
	}
	found, _, err := tftypes.WalkAttributePath(v, p)
	if v, ok := found.(tftypes.Value); ok && (err == nil || !v.IsKnown()) {
		return v, true
	}
	return tftypes.NewValue(tftypes.String, nil), false
}
