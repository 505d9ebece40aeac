package explore

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
)

// A stage plays scripts, and keeps what they have shown of the subject.
type stage struct {
	*janitor
	// legacy says that the resource is written with SDK v2.
	legacy    bool
	readBacks map[*attribute][]readBack
	// unsettled are the attributes that even the base plans again and again.
	unsettled map[*attribute]bool
	// imports counts those that worked, and importError is the last that did not.
	imports     int
	importError error
	// obstacle is why no more can be played.
	obstacle string
}

func newStage(s *subject) *stage {
	j := &janitor{subject: s, leads: []engine.State{s.seed}}
	return &stage{janitor: j, readBacks: map[*attribute][]readBack{}, unsettled: map[*attribute]bool{}}
}

// noteReadBack remembers what the server made of each value of a config.
func (s *stage) noteReadBack(config cty.Value, state engine.State) {
	for _, a := range s.attributes {
		r := readBack{a.in(config), a.in(state.Value)}
		same := func(old readBack) bool { return old.config.RawEquals(r.config) && old.state.RawEquals(r.state) }
		if !a.isBlock() && tree.Present(r.config) && !slices.ContainsFunc(s.readBacks[a], same) {
			s.readBacks[a] = append(s.readBacks[a], r)
		}
	}
}

// differencesOf leaves out what the resource plans even as the config has it.
func (s *stage) differencesOf(plan engine.Plan) []difference {
	if plan.Action == engine.NoOp {
		return nil
	}
	all := s.root.differencesAt(slices.Concat(plan.Replace, plan.Changed), sides{plan.Config, plan.Planned, plan.Prior.Value})
	if len(all) == 0 { // only what is computed changes
		blamed := s.root.find(slices.Concat(plan.Replace, plan.Changed, []string{""})[0])
		all = []difference{{blamed, blamed.in(plan.Config), blamed.in(plan.Planned), blamed.in(plan.Prior.Value)}}
	}
	return slices.DeleteFunc(all, func(d difference) bool { return s.unsettled[d.attribute] })
}
