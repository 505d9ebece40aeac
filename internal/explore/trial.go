package explore

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/guess"
	"github.com/inplace/inplace/internal/tree"
)

// A history is what has come of the changes to one attribute.
type history struct {
	// good is the last config that had a value for it, and settled.
	good cty.Value
	// accepted and refused count creates. failedUpdates counts the refused values that
	// were also tried in an update.
	accepted, refused, failedUpdates int
	slow                             bool
	// isLead says that the state of one of its values is among the subject's leads.
	isLead bool
}

const (
	// mostRespelled is how many accepted values of an attribute are respelled.
	mostRespelled = 2
	// mostFailedUpdates is how many refused values of an attribute are tried in an update.
	mostFailedUpdates = 2
)

// explore tries the changes in the queue while there is time.
func (s *subject) explore() {
	if !s.trySeed() {
		return
	}
	s.planChanges()
	for len(s.queue) > 0 && s.hasTime() && s.obstacle == "" {
		s.try(s.next())
	}
	for _, c := range s.queue {
		s.untried[c.attribute] = s.whyCutOff()
	}
	s.unmade += len(s.queue)
}

// trySeed plays the config as it is, until that shows nothing new. What it never settles is a
// finding, and no news later.
func (s *subject) trySeed() bool {
	for again := true; again && s.obstacle == ""; {
		out := s.play(script{s.base})
		s.investigate(change{attribute: s.root}, script{s.base}, out)
		again = false
		for _, found := range out.symptoms {
			switch found.class {
			case ImportReplaces:
			case PerpetualDiff, SecondApply:
				s.unsettled[found.differences[0].attribute], again = true, true
			default:
				s.obstacle = "it does not settle as the config has it"
			}
		}
		switch {
		case s.ctx.Err() != nil || (again && !s.hasTime()):
			s.obstacle = s.whyCutOff()
		case s.obstacle != "":
		case out.refusal != nil:
			s.obstacle = "it cannot be created a second time: " + s.safe(out.refusal.Error(), s.base)
		case out.slow:
			s.obstacle = "creating it a second time took too long"
		}
	}
	return s.obstacle == ""
}

// try creates the resource with the change, takes that back, and makes it again in place.
func (s *subject) try(c change) {
	a, h := c.attribute, s.history(c.attribute)
	context := s.contextOf(a)
	config, err := s.configWith(context, a, c.value)
	if crash := (*engine.Crash)(nil); err != nil && !errors.As(err, &crash) {
		if c.rank == hinted {
			s.refuse(c, err)
		}
		return
	}
	if h.slow && c.rank > likeliest {
		return
	}
	if slices.ContainsFunc(s.played, config.RawEquals) {
		s.tried[a] = true // as a part of its block
		return
	}
	s.played = append(s.played, config)
	if h.good != cty.NilVal && c.how != removes {
		context = h.good
	}

	out := s.playChange(c, script{config, context, config})
	switch {
	case out.settled > 0:
		s.accept(c, config, out.created)
	case out.refusal != nil && len(out.symptoms) == 0:
		h.refused++
		s.learnFromServer(c, out.refusal)
		if h.failedUpdates < mostFailedUpdates && c.rank != contrived && s.hasTime() && s.obstacle == "" {
			h.failedUpdates++
			s.playChange(c, script{context, config})
		}
	case len(out.symptoms) > 0 && c.how != respells:
		s.queueReadBack(c, out.symptoms[0])
	}
}

// playChange plays a script, and deals with all that comes of it.
func (s *subject) playChange(c change, configs script) outcome {
	s.changes++
	out := s.play(configs)
	if s.ctx.Err() != nil {
		s.untried[c.attribute] = s.whyCutOff()
		return outcome{}
	}
	if out.slow {
		s.history(c.attribute).slow = true
		s.refuse(c, errSlow)
	} else {
		s.tried[c.attribute] = true
	}
	if out.refusal != nil {
		s.refuse(c, out.refusal)
	}
	if !out.isClean() && !s.checkServer() {
		s.report.Refusals = append(s.report.Refusals, Refusal{s.Type, c.attribute.path, s.showValue(c.attribute, c.value), "it spoiled the server"})
		out.settled, out.refusal = 0, nil // nothing is built on it
	}
	s.investigate(c, configs, out)
	return out
}

func (s *subject) history(a *attribute) *history {
	if s.histories[a] == nil {
		s.histories[a] = new(history)
	}
	return s.histories[a]
}

// contextOf returns the config in which to change a: one in which its block has worked.
func (s *subject) contextOf(a *attribute) cty.Value {
	for block := a.parent; block != nil; block = block.parent {
		if config, found := s.contexts[block]; found {
			return config
		}
	}
	return s.base
}

// accept notes a value that settled, and queues its respellings.
func (s *subject) accept(c change, config cty.Value, created engine.State) {
	a, h := c.attribute, s.history(c.attribute)
	if c.how == removes || c.how == respells || c.rank == contrived || tree.Zero(c.value) || s.refersToNothing(config) {
		return
	}
	h.good = config
	for block := a; block != nil; block = block.parent {
		if _, found := s.contexts[block]; block.isBlock() && !found && !block.isSetIn(s.base) {
			s.contexts[block] = config
		}
	}
	several := c.value.Type().IsCollectionType() && c.value.LengthInt() > 1
	if h.accepted++; s.roleOf(a) == ownName {
		if h.isLead || !strings.Contains(textOf(c.value), s.word) {
			return
		}
		h.isLead, s.leads = true, append(s.leads, created)
		s.queueRespellings(a, c.value, likeliest)
		return
	}
	if h.accepted <= mostRespelled || c.rank == hinted || several {
		s.queueRespellings(a, c.value, max(c.rank, likeliest))
	}
}

// queueReadBack queues the value that the server made of another. If that settles, the
// attribute works, and the two are likely to be spellings of one value.
func (s *subject) queueReadBack(c change, found symptom) {
	for _, d := range found.differences {
		if d.attribute == c.attribute && s.roleOf(c.attribute) == plain && !tree.Zero(d.actual) && !c.attribute.isBlock() && d.actual.IsWhollyKnown() {
			s.queueValue(c.attribute, d.actual, max(c.rank, likely))
		}
	}
}

// learnFromServer queues the values that a refusal lists.
func (s *subject) learnFromServer(c change, refusal error) {
	a := c.attribute
	if s.roleOf(a) != plain || a.isBlock() || s.history(a).refused > 1 {
		return
	}
	for _, text := range atMost(mostValues, withoutWildcards(guess.Listed(refusal.Error()))) {
		if v, fits := a.holding(text); fits {
			s.queueValue(a, v, max(c.rank, likely))
		}
	}
}

func (s *subject) refuse(c change, err error) {
	refusal := Refusal{Resource: s.Type, Attribute: c.attribute.path, Value: s.showValue(c.attribute, c.value), Reason: s.safe(err.Error(), c.attribute.with(s.base, c.value))}
	sameChange := func(r Refusal) bool {
		return r.Resource == refusal.Resource && r.Attribute == refusal.Attribute && r.Value == refusal.Value
	}
	if !slices.ContainsFunc(s.report.Refusals, sameChange) {
		s.report.Refusals = append(s.report.Refusals, refusal)
	}
}

// checkServer reports whether the config still applies as it is. If not, it repairs the server.
func (s *subject) checkServer() bool {
	for i, repair := range []func() error{s.rebuild, s.reset, nil} {
		out := s.play(script{s.base})
		if out.settled > 0 || s.ctx.Err() != nil {
			return i == 0
		}
		if repair == nil {
			break
		}
		if err := repair(); err != nil {
			s.obstacle = "a change spoiled the server, and " + s.safe(err.Error())
			return false
		}
	}
	s.obstacle = "a change spoiled the server, and the reset did not help"
	return false
}
