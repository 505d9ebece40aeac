package framework

import (
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
)

// request converts the three values of a plan or an update.
func request(state, plan, config tftypes.Value) (decide.Request, error) {
	old, errOld := tfcty.Value(state)
	new, errNew := tfcty.Value(plan)
	configured, errConfig := tfcty.Value(config)
	if err := errors.Join(errOld, errNew, errConfig); err != nil {
		return decide.Request{}, err
	}
	req := decide.Request{Input: tree.Input{Old: old, New: new, Config: configured}}
	if id := ctyedit.Get(old, cty.GetAttrPath("id")); isID(id.Type()) {
		req.ID = tree.Text(id)
	}
	return req, nil
}

func isID(ty cty.Type) bool { return ty == cty.String || ty == cty.Number }

func frameworkPath(p cty.Path) path.Path {
	out := path.Empty()
	for _, step := range p {
		switch step := step.(type) {
		case cty.GetAttrStep:
			out = out.AtName(step.Name)
		case cty.IndexStep:
			if step.Key.Type() == cty.String {
				out = out.AtMapKey(step.Key.AsString())
			} else {
				out = out.AtListIndex(tree.As[int](step.Key))
			}
		}
	}
	return out
}

// ctyPath converts p as far as the first set.
func ctyPath(p path.Path) (out cty.Path) {
	for _, step := range p.Steps() {
		switch step := step.(type) {
		case path.PathStepAttributeName:
			out = out.GetAttr(string(step))
		case path.PathStepElementKeyInt:
			out = out.IndexInt(int(step))
		case path.PathStepElementKeyString:
			out = out.IndexString(string(step))
		default:
			return out
		}
	}
	return out
}

func inSet(p path.Path) bool { return len(ctyPath(p)) < len(p.Steps()) }
