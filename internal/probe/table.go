package probe

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/coverage"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/guess"
)

// A Change is what a user does to an attribute.
type Change string

// The changes. A block is only set and removed.
const (
	Set    Change = "set"
	Alter  Change = "change"
	Remove Change = "remove"
)

// A Direction tells apart the ways of changing a value.
type Direction string

// The directions. Between two strings they are Forth and Back.
const (
	Grows    Direction = "grows"
	Shrinks  Direction = "shrinks"
	TurnsOn  Direction = "turns on"
	TurnsOff Direction = "turns off"
	Edits    Direction = "has an element edited"
	Gains    Direction = "gains an element"
	Loses    Direction = "loses an element"
	Forth    Direction = "forth"
	Back     Direction = "back"
)

// An Action is what the provider plans for a change.
type Action string

// The actions. Refuse is an error for a config that could be created.
const (
	None    Action = "none"
	Update  Action = "update"
	Replace Action = "replace"
	Refuse  Action = "refuse"
	Untried Action = "untried"
)

// A Row is what one change plans.
type Row struct {
	Resource  string `json:"resource"`
	Attribute string `json:"attribute"`
	Change    Change `json:"change"`
	// Direction is set only if another direction has another action.
	Direction Direction `json:"direction,omitempty"`
	Action    Action    `json:"action"`
	// From and To are the values that were tried, as HCL.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Reason says why the change is untried, or is the provider's refusal.
	Reason string `json:"reason,omitempty"`

	// Block says that the attribute is a block, and InSet that it lies in a set of blocks.
	Block, InSet bool `json:"-"`
	// Plan is the provider's answer, with no secret cut out.
	Plan engine.Plan `json:"-"`
	// Before is the config whose state it started from.
	Before cty.Value `json:"-"`

	err error
}

// Table returns what setting, changing and removing each attribute and block plans.
func Table(ctx context.Context, r Resource) ([]Row, Summary, error) {
	s := newSubject(ctx, r)
	obstacle := s.begin()
	var rows []Row
	check := coverage.Check{Name: "planned"}
	for a := range s.root.below() {
		var own []Row
		for _, e := range s.edits(a) {
			own = append(own, s.try(a, e))
		}
		count(&check.Attributes, a, whyUntried(own))
		rows = append(rows, withFewestDirections(own)...)
	}
	return rows, s.summary(obstacle, check), s.fatal()
}

// whyUntried returns nil if any of an attribute's rows was tried.
func whyUntried(rows []Row) error {
	if len(rows) == 0 || slices.ContainsFunc(rows, func(row Row) bool { return row.err == nil }) {
		return nil
	}
	return rows[0].err
}

// withFewestDirections drops the directions of an attribute that were not tried, and leaves
// one row for the rest if they have one action.
func withFewestDirections(rows []Row) []Row {
	start := slices.IndexFunc(rows, Row.HasDirection)
	if start < 0 {
		return rows
	}
	end := start
	var tried []Row
	for ; end < len(rows) && rows[end].HasDirection(); end++ {
		if rows[end].Action != Untried {
			tried = append(tried, rows[end])
		}
	}
	if len(tried) == 0 {
		tried = []Row{rows[start]}
	}
	alike := !slices.ContainsFunc(tried, func(row Row) bool { return row.Action != tried[0].Action })
	if alike {
		tried = tried[:1]
		tried[0].Direction = ""
	}
	return slices.Replace(rows, start, end, tried...)
}

// HasDirection reports whether the row holds for only one way of changing the value.
func (r Row) HasDirection() bool { return r.Direction != "" }

// An edit is a change of one attribute, or the reason why none could be made up.
type edit struct {
	change        Change
	direction     Direction
	before, after draft
	err           error
}

// edits returns the changes that a user can make to a.
func (s *subject) edits(a *attribute) []edit {
	s.current = a
	var set, other draft
	errSet := s.unfit(a)
	if errSet == nil {
		set, errSet = s.setting(a)
	}
	var edits []edit
	if !a.isBlock() {
		err := errSet
		if err == nil {
			_, other, err = s.twoValues(a)
		}
		if edits = []edit{{change: Alter, err: err}}; err == nil {
			set, other = s.telling(a, set, other)
			edits = s.bothWays(a, set, other)
		}
	}
	if a.isRequired() {
		return edits
	}
	var unset draft
	if errSet == nil {
		set, unset, errSet = s.withAndWithout(a, set)
	}
	if errSet == nil && other != nil && s.isDefault(a, set, unset) {
		set = set.with(a, other[a.path])
	}
	return slices.Concat([]edit{{change: Set, before: unset, after: set, err: errSet}}, edits, []edit{{change: Remove, before: set, after: unset, err: errSet}})
}

// withAndWithout returns two drafts that can be created, and differ only in that the first
// sets a as the given one does.
func (s *subject) withAndWithout(a *attribute, set draft) (with, without draft, err error) {
	search := s.newSearch(set.without(a), a.parent)
	search.banned[a] = true
	if without, err = search.run(); err == nil {
		with = maps.Clone(set)
		maps.Copy(with, without)
		_, err = s.create(with)
	}
	if err != nil || !maps.Equal(with.without(a), without) {
		return nil, nil, cmp.Or(s.stopped, errNotAlone)
	}
	return with, without, nil
}

// isDefault reports whether leaving a out gives it the value that set does.
func (s *subject) isDefault(a *attribute, set, unset draft) bool {
	with, errWith := s.state(set)
	without, errWithout := s.state(unset)
	return errWith == nil && errWithout == nil && a.in(with).RawEquals(a.in(without))
}

// bothWays returns the change from one value to the other, and back. A collection also
// gains and loses an element.
func (s *subject) bothWays(a *attribute, first, second draft) []edit {
	forth, back := Forth, Back
	switch {
	case a.Type.IsCollectionType():
		longer := first.with(a, first[a.path]+separator+firstElement(second[a.path]))
		if _, err := s.create(longer); err == nil {
			return []edit{{Alter, Edits, first, second, nil}, {Alter, Gains, first, longer, nil}, {Alter, Loses, longer, first, nil}}
		}
	case a.Type == cty.Bool:
		if forth, back = TurnsOn, TurnsOff; first[a.path] == "true" {
			first, second = second, first
		}
	case a.Type == cty.Number:
		if forth, back = Grows, Shrinks; cty.MustParseNumberVal(first[a.path]).GreaterThan(cty.MustParseNumberVal(second[a.path])).True() {
			first, second = second, first
		}
	case first[a.path] == guess.Word:
		return []edit{{change: Alter, before: first, after: second}} // free text has no direction
	}
	return []edit{{Alter, forth, first, second, nil}, {Alter, back, second, first, nil}}
}

// try plans an edit of a.
func (s *subject) try(a *attribute, e edit) Row {
	s.current = a
	row := Row{
		Resource: s.Name(), Attribute: a.path, Change: e.change, Direction: e.direction,
		Block: a.isBlock(), InSet: a.inSet(),
	}
	untried := func(err error) Row {
		row.Action, row.Reason, row.err = Untried, reason(err), err
		if message := s.safe(err.Error()); isMishap(err) || strings.HasPrefix(message, row.Reason) {
			row.Reason = message
		} else {
			row.Reason += ": " + message
		}
		return row
	}
	if e.err != nil {
		return untried(e.err)
	}
	if _, err := s.state(e.before); err != nil {
		return untried(err)
	}
	if _, err := s.create(e.after); err != nil {
		return untried(err)
	}
	plan, err := s.change(e.before, e.after)
	switch {
	case isRefusal(err):
		row.Action, row.Reason = Refuse, s.safe(err.Error(), plan.Prior.Value, plan.Config)
	case err != nil:
		return untried(err)
	default:
		row.Action = map[engine.Action]Action{engine.NoOp: None, engine.Update: Update, engine.Replace: Replace}[plan.Action]
	}
	row.Plan = plan
	row.Before, _ = s.config(e.before)
	if !a.isBlock() {
		row.From, row.To = s.show(a, e.before), s.show(a, e.after)
	}
	return row
}
