package sdkv2

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/tree"
)

// suppressors applies the schema's suppressors where the SDK could not: between
// the elements of a set or a keyed list, which it does not pair.
type suppressors struct {
	Schema
	resource *schema.Resource
	input    tree.Input

	// These are made on first use.
	data    *schema.ResourceData  // of the new value
	keys    map[spelling][]string // the flat keys at which the new value is spelled so
	answers map[respelling]bool
}

// A spelling is a value of a node, as the SDK flattens it.
type spelling struct {
	node *tree.Node
	text string
}

type respelling struct {
	old string
	new spelling
}

// withSuppressors returns input with the suppressors of r.
func (s Schema) withSuppressors(r *schema.Resource, input tree.Input) tree.Input {
	input.Old = s.withoutRawTwins(s.Root, input.Old)
	input.Suppressed = (&suppressors{Schema: s, resource: r, input: input}).suppressed
	return input
}

func (s *suppressors) suppressed(diff *tree.Diff) bool {
	n := diff.Node
	paired := !diff.Parent.Old.IsNull() && !diff.Parent.New.IsNull()
	if s.of[n] == nil || !paired || !n.Inside((*tree.Node).Unordered) {
		return false
	}
	if n.Hash != nil && n.Hash(diff.Old) == n.Hash(diff.New) {
		return true
	}
	if s.of[n].DiffSuppressFunc == nil {
		return false
	}
	if s.keys == nil {
		s.flatten()
	}
	change := respelling{tree.Text(diff.Old), spelling{n, tree.Text(diff.New)}}
	if _, asked := s.answers[change]; !asked {
		s.answers[change] = s.ask(change)
	}
	return s.answers[change]
}

// ask runs the suppressor, which may look at the other fields of its element. Which
// key is this element's is not known, so it must agree for each that may be.
func (s *suppressors) ask(change respelling) bool {
	suppress, keys := s.of[change.new.node].DiffSuppressFunc, s.keys[change.new]
	for _, key := range keys {
		if !suppress(key, change.old, change.new.text, s.data) {
			return false
		}
	}
	return len(keys) > 0
}

func (s *suppressors) flatten() {
	s.keys = map[spelling][]string{}
	s.answers = map[respelling]bool{}
	state, err := s.resource.ShimInstanceStateFromValue(cty.UnknownAsNull(s.input.New))
	if err != nil {
		return // with no keys, nothing is suppressed
	}
	state.RawState = s.input.Old
	state.RawPlan = s.input.New
	state.RawConfig = s.input.Config
	s.data = s.resource.Data(state)
	for key, text := range state.Attributes {
		n := nodeAt(s.Root, key)
		if n == nil {
			continue
		}
		s.keys[spelling{n, text}] = append(s.keys[spelling{n, text}], key)
		mayBeNull := (n.Type == cty.Bool && text == "false") || (n.Type == cty.Number && text == "0")
		if mayBeNull {
			s.keys[spelling{n, ""}] = append(s.keys[spelling{n, ""}], key)
		}
	}
}
