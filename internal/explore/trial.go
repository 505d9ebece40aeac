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

// An explorer tries the changes of a backlog, and adds those that the answers suggest.
type explorer struct {
	*investigator
	backlog   *backlog
	played    []cty.Value
	histories map[*attribute]*history
	// contexts has a config that settled for each block that the base leaves out.
	contexts map[*attribute]cty.Value
	tried    map[*attribute]bool
	changes  int
}

// explorerAt returns an explorer for the resource at index i, or the hint that does not fit it.
func (r *run) explorerAt(i int) (*explorer, error) {
	s := r.subjectAt(i)
	return &explorer{
		investigator: &investigator{stage: newStage(s)}, backlog: newBacklog(s),
		histories: map[*attribute]*history{}, contexts: map[*attribute]cty.Value{}, tried: map[*attribute]bool{},
	}, s.bindHints()
}

// A history is what has come of the changes to one attribute.
type history struct {
	// good is the last config that had a value for it, and settled.
	good cty.Value
	// accepted and refused count creates. failedUpdates counts the refused values that
	// were also tried in an update.
	accepted, refused, failedUpdates int
	slow                             bool
	// isLead says that the state of one of its values is among the janitor's leads.
	isLead bool
}

const (
	// mostRespelled is how many accepted values of an attribute are respelled.
	mostRespelled = 2
	// mostFailedUpdates is how many refused values of an attribute are tried in an update.
	mostFailedUpdates = 2
)

// explore tries the changes in the queue while there is time.
func (e *explorer) explore() {
	if !e.trySeed() {
		return
	}
	e.backlog.planChanges()
	for len(e.backlog.queue) > 0 && e.hasTime() && e.obstacle == "" {
		base := e.base
		if e.try(e.backlog.next()); !e.base.RawEquals(base) { // the other resources were made again
			clear(e.contexts)
			clear(e.histories)
		}
	}
	for _, c := range e.backlog.queue {
		e.backlog.untried[c.attribute] = e.whyCutOff()
	}
}

// trySeed plays the config as it is, until that shows nothing new. What it never settles is a
// finding, and no news later.
func (e *explorer) trySeed() bool {
	for again := true; again && e.obstacle == ""; {
		out := e.play(script{e.base})
		e.investigate(change{attribute: e.root}, script{e.base}, out)
		again = false
		for _, found := range out.symptoms {
			switch found.class {
			case ImportReplaces:
			case PerpetualDiff, SecondApply:
				e.unsettled[found.differences[0].attribute], again = true, true
			default:
				e.obstacle = "it does not settle as the config has it"
			}
		}
		switch {
		case e.ctx.Err() != nil || (again && !e.hasTime()):
			e.obstacle = e.whyCutOff()
		case e.obstacle != "":
		case out.refusal != nil:
			e.obstacle = "it cannot be created a second time: " + e.safe(out.refusal.Error(), e.base)
		case out.slow:
			e.obstacle = "creating it a second time took too long"
		}
	}
	return e.obstacle == ""
}

// try creates the resource with the change, takes that back, and makes it again in place.
func (e *explorer) try(c change) {
	a, h := c.attribute, e.history(c.attribute)
	context := e.contextOf(a)
	config, err := e.backlog.configWith(context, a, c.value)
	if crash := (*engine.Crash)(nil); err != nil && !errors.As(err, &crash) {
		if c.rank == hinted {
			e.refuse(c, err)
		}
		return
	}
	if h.slow && c.rank > likeliest {
		return
	}
	if slices.ContainsFunc(e.played, config.RawEquals) {
		e.tried[a] = true // as a part of its block
		return
	}
	e.played = append(e.played, config)
	if h.good != cty.NilVal && c.how != removes {
		context = h.good
	}

	out := e.playChange(c, script{config, context, config})
	switch {
	case out.settled > 0:
		e.accept(c, config, out.created)
	case out.refusal != nil && len(out.symptoms) == 0:
		h.refused++
		e.learnFromServer(c, out.refusal)
		if h.failedUpdates < mostFailedUpdates && c.rank != contrived && e.hasTime() && e.obstacle == "" {
			h.failedUpdates++
			e.playChange(c, script{context, config})
		}
	case len(out.symptoms) > 0 && c.how != respells:
		e.queueReadBack(c, out.symptoms[0])
	}
}

// playChange plays a script, and deals with all that comes of it.
func (e *explorer) playChange(c change, configs script) outcome {
	e.changes++
	out := e.play(configs)
	if e.ctx.Err() != nil {
		e.backlog.untried[c.attribute] = e.whyCutOff()
		return outcome{}
	}
	if out.slow {
		e.history(c.attribute).slow = true
		e.refuse(c, errSlow)
	} else {
		e.tried[c.attribute] = true
	}
	if out.refusal != nil {
		e.refuse(c, out.refusal)
	}
	if !out.isClean() && !e.checkServer() {
		e.report.Refusals = append(e.report.Refusals, Refusal{e.Type, c.attribute.path, e.showValue(c.attribute, c.value), "it spoiled the server"})
		out.settled, out.refusal = 0, nil // nothing is built on it
	}
	e.investigate(c, configs, out)
	return out
}

func (e *explorer) history(a *attribute) *history {
	if e.histories[a] == nil {
		e.histories[a] = new(history)
	}
	return e.histories[a]
}

// contextOf returns the config in which to change a: one in which its block has worked.
func (e *explorer) contextOf(a *attribute) cty.Value {
	for block := a.parent; block != nil; block = block.parent {
		if config, found := e.contexts[block]; found {
			return config
		}
	}
	return e.base
}

// accept notes a value that settled, and queues its respellings.
func (e *explorer) accept(c change, config cty.Value, created engine.State) {
	a, h := c.attribute, e.history(c.attribute)
	if c.how == removes || c.how == respells || c.rank == contrived || tree.Zero(c.value) || e.refersToNothing(config) {
		return
	}
	h.good = config
	for block := a; block != nil; block = block.parent {
		if _, found := e.contexts[block]; block.isBlock() && !found && !block.isSetIn(e.base) {
			e.contexts[block] = config
		}
	}
	several := c.value.Type().IsCollectionType() && c.value.LengthInt() > 1
	if h.accepted++; e.roleOf(a) == ownName {
		if h.isLead || !strings.Contains(textOf(c.value), e.word) {
			return
		}
		h.isLead, e.leads = true, append(e.leads, created)
		e.backlog.queueRespellings(a, c.value, likeliest)
		return
	}
	if h.accepted <= mostRespelled || c.rank == hinted || several {
		e.backlog.queueRespellings(a, c.value, max(c.rank, likeliest))
	}
}

// queueReadBack queues the value that the server made of another. If that settles, the
// attribute works, and the two are likely to be spellings of one value.
func (e *explorer) queueReadBack(c change, found symptom) {
	for _, d := range found.differences {
		if d.attribute == c.attribute && e.roleOf(c.attribute) == plain && !tree.Zero(d.actual) && !c.attribute.isBlock() && d.actual.IsWhollyKnown() {
			e.backlog.queueValue(c.attribute, d.actual, max(c.rank, likely))
		}
	}
}

// learnFromServer queues the values that a refusal lists.
func (e *explorer) learnFromServer(c change, refusal error) {
	a := c.attribute
	if e.roleOf(a) != plain || a.isBlock() || e.history(a).refused > 1 {
		return
	}
	for _, text := range atMost(mostValues, withoutWildcards(guess.Listed(refusal.Error()))) {
		if v, fits := a.holding(text); fits {
			e.backlog.queueValue(a, v, max(c.rank, likely))
		}
	}
}

func (e *explorer) refuse(c change, err error) {
	refusal := Refusal{Resource: e.Type, Attribute: c.attribute.path, Value: e.showValue(c.attribute, c.value), Reason: e.safe(err.Error(), c.attribute.with(e.base, c.value))}
	sameChange := func(r Refusal) bool {
		return r.Resource == refusal.Resource && r.Attribute == refusal.Attribute && r.Value == refusal.Value
	}
	if !slices.ContainsFunc(e.report.Refusals, sameChange) {
		e.report.Refusals = append(e.report.Refusals, refusal)
	}
}
