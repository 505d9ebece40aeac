package strategy

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// suppressors applies the schema's suppressors where the SDK could not: between
// elements that it does not pair, those of a set or a keyed list.
type suppressors struct {
	resource *schema.Resource
	req      Request

	data *schema.ResourceData // of the new value, made on first use
	keys map[spelling][]string
}

type spelling struct {
	node *node
	text string
}

func newSuppressors(r *schema.Resource, req Request) *suppressors {
	return &suppressors{resource: r, req: req}
}

func (s *suppressors) suppressed(p *place) bool {
	n := p.node
	if n.sdk == nil || n.enclosing((*node).unordered) == nil || p.parent.old.IsNull() || p.parent.new.IsNull() {
		return false
	}
	if hash := n.setHash(); hash != nil && hash(n.toSDK(p.old)) == hash(n.toSDK(p.new)) {
		return true
	}
	if n.sdk.DiffSuppressFunc == nil || !s.load(p.scope.root.node) {
		return false
	}
	type question struct {
		spelling
		old string
	}
	q := question{spelling{n, text(p.new)}, text(p.old)}
	same, _ := remember(p.scope, q, func() (bool, error) {
		// A suppressor may look at its element's other fields. Which key is
		// this element's is not known, so it must agree for each that may be.
		for _, key := range s.keys[q.spelling] {
			if !n.sdk.DiffSuppressFunc(key, q.old, q.text, s.data) {
				return false, nil
			}
		}
		return len(s.keys[q.spelling]) > 0, nil
	})
	return same
}

func (s *suppressors) load(root *node) bool {
	if s.keys != nil {
		return s.data != nil
	}
	s.keys = map[spelling][]string{}
	state, err := s.resource.ShimInstanceStateFromValue(cty.UnknownAsNull(s.req.New))
	if err != nil {
		return false
	}
	state.RawState, state.RawPlan, state.RawConfig = s.req.Old, s.req.New, s.req.Config
	for key, value := range state.Attributes {
		at := spelling{root.nodeAt(key), value}
		s.keys[at] = append(s.keys[at], key)
		if at.node != nil && (at.node.ty == cty.Bool && value == "false" || at.node.ty == cty.Number && value == "0") {
			at.text = "" // how null was flattened
			s.keys[at] = append(s.keys[at], key)
		}
	}
	s.data = s.resource.Data(state)
	return true
}
