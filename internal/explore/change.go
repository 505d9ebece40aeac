package explore

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
)

// A change is one value to try for one attribute.
type change struct {
	attribute *attribute
	value     cty.Value
	how       string // one of the words below
	rank      rank
}

const (
	sets     = "set"
	changes  = "change"
	removes  = "remove"
	respells = "respell"
)

// A rank says how soon a change is tried. A budget cuts off the last ones.
type rank int

const (
	hinted rank = iota
	// likeliest is an attribute's first value, its removal, and their respellings.
	likeliest
	likely
	// mistyped is a name that nothing has, which the server should refuse.
	mistyped
	// contrived is what nobody would write on purpose.
	contrived
)

// mostValues is how many valid values an attribute gets, hints apart.
const mostValues = 4

// A backlog holds the changes that are still to be tried.
type backlog struct {
	*guesser
	queue []change
	// untried says why an attribute may never be tried.
	untried map[*attribute]string
}

func newBacklog(s *subject) *backlog {
	g := &guesser{subject: s, learnt: map[*attribute]lessons{}, invalid: map[*attribute][]string{}}
	return &backlog{guesser: g, untried: map[*attribute]string{}}
}

// planChanges queues the changes that need no answer from the server.
func (b *backlog) planChanges() {
	for _, a := range b.shuffledAttributes() {
		for _, v := range b.hints.values[a.path] {
			b.queueValue(a, v, hinted)
		}
		if reason := b.whyLeftAlone(a); reason != "" {
			b.untried[a] = reason
			continue
		}
		if a.isSetIn(b.base) {
			b.queueRespellings(a, a.in(b.base), likeliest)
			if b.mayRemove(a, b.base) {
				b.queue = append(b.queue, change{a, a.unset(), removes, likeliest})
			}
		}
		if a.isBlock() {
			b.queueBlock(a)
			continue
		}
		b.queueGuesses(a)
		b.queueContrived(a)
	}
}

func (b *backlog) whyLeftAlone(a *attribute) string {
	merged, isMerge := strings.CutSuffix(a.Name, "_all")
	switch role := b.roleOf(a); {
	case b.isLeftAlone(a):
		return "the hints leave it alone"
	case a.oversized:
		return "the block is oversized"
	case role == guarded:
		return "it looks like a token or a namespace; give hints to try it"
	case role == address && !a.isSetIn(b.base):
		return "it looks like an address; give hints to try it"
	case isMerge && a.Computed && a.parent.field(merged) != nil:
		return "it looks like what the provider makes of " + merged + "; give hints to try it"
	}
	return ""
}

func (b *backlog) queueValue(a *attribute, v cty.Value, r rank) {
	how := sets
	if a.isSetIn(b.base) {
		how = changes
	}
	b.queue = append(b.queue, change{a, v, how, r})
}

func (b *backlog) queueRespellings(a *attribute, v cty.Value, r rank) {
	if !a.isSecret() && b.holdsSecret(v) {
		return // a respelling would not be recognised, and would be printed
	}
	for _, other := range b.respellings(a, v) {
		b.queue = append(b.queue, change{a, other, respells, r})
	}
}

func (b *backlog) queueBlock(a *attribute) {
	objects := a.objects(a.in(b.base))
	switch {
	case len(objects) == 0 && slices.ContainsFunc(a.fields, (*attribute).isRequired):
		b.queueValue(a, a.in(a.withFirst(b.base, a.blank())), likeliest)
	case len(objects) > 1 && b.mayRemove(a, b.base):
		b.queueValue(a, a.collect(objects[1:], nil), likely)
	}
}

// queueGuesses queues the first values that pass validation, and learns from the others.
func (b *backlog) queueGuesses(a *attribute) {
	next := likeliest
	// What the server chose is sure to be valid, and shows how it spells things.
	if chosen := a.in(b.seed.Value); !a.isSetIn(b.base) && !tree.Zero(chosen) && chosen.IsWhollyKnown() && b.roleOf(a) == plain {
		b.queueValue(a, chosen, next)
	}
	var valid, tried []string
	for len(valid) < mostValues && b.ctx.Err() == nil {
		guesses := b.guesses(a)
		i := slices.IndexFunc(guesses, func(text string) bool { return !slices.Contains(tried, text) })
		if i < 0 {
			break
		}
		text := guesses[i]
		tried = append(tried, text)
		if !b.isValid(a, text) || (text == firstText(a.in(b.base)) && !a.Type.IsCollectionType()) {
			continue
		}
		valid = append(valid, text)
		learnt := b.learnt[a]
		learnt.hasValid = true
		b.learnt[a] = learnt
		if v, _ := a.holding(text); text == b.word && (len(valid) > 1 || b.roleOf(a) == reference) {
			b.queueValue(a, v, mistyped)
		} else {
			b.queueValue(a, v, next)
			next = likely
		}
	}
	isName := b.roleOf(a) <= reference && a.elementType() == cty.String
	if v, _ := a.holding(b.word); isName && b.roleOf(a) != ownName && !slices.Contains(tried, b.word) && b.isValid(a, b.word) {
		b.queueValue(a, v, mistyped)
	}
	if a.Type.IsCollectionType() && len(valid) > 0 {
		b.queueSeveral(a, valid)
	}
}

// isValid validates a value of a that has the text, and notes why it is not.
func (b *backlog) isValid(a *attribute, text string) bool {
	v, fits := a.holding(text)
	if !fits {
		return false
	}
	_, err := b.configWith(b.base, a, v)
	if crash := (*engine.Crash)(nil); errors.As(err, &crash) {
		return true // the trial will report it
	}
	if err != nil {
		b.untried[a] = "no valid value was found: " + b.safe(err.Error(), v)
	}
	return err == nil
}

// queueSeveral queues a collection with more than one element, and one with none.
func (b *backlog) queueSeveral(a *attribute, valid []string) {
	texts := slices.DeleteFunc(slices.Clone(valid), func(text string) bool { return text == b.word })
	if len(texts) < 2 && slices.Equal(valid, []string{b.word}) {
		texts = []string{b.word, b.word + "b"}
	}
	if len(texts) > 1 {
		v, _ := a.holding(slices.Sorted(slices.Values(texts[:2]))...)
		b.queueValue(a, v, likely)
	}
	if configured := a.in(b.base); tree.Present(configured) && configured.LengthInt() > 0 {
		has := func(text string) bool {
			return slices.ContainsFunc(configured.AsValueSlice(), func(v cty.Value) bool { return textOf(v) == text })
		}
		for _, text := range atMost(1, slices.DeleteFunc(valid, has)) {
			v, _ := a.holding(text)
			b.queueValue(a, a.collect(append(configured.AsValueSlice(), v.AsValueSlice()...), keysOf(configured)), likely)
		}
	}
	if b.roleOf(a) == plain {
		b.queueValue(a, a.collect(nil, nil), likely)
	}
}

func (b *backlog) queueContrived(a *attribute) {
	switch known := cmp.Or(firstText(a.in(b.base)), firstText(a.in(b.seed.Value))); {
	case b.roleOf(a) != plain:
	case a.Type == cty.Number:
		b.queueValue(a, cty.Zero, likely)
	case a.Type == cty.String:
		if !a.isSetIn(b.base) { // what the config sets may be a name that nothing tells for one
			b.queueValue(a, cty.StringVal(""), contrived)
		}
		b.queueValue(a, cty.StringVal(" "+cmp.Or(known, b.word)+" "), contrived)
	}
}

// next takes the first change of the lowest rank from the queue.
func (b *backlog) next() change {
	i := 0
	for j, c := range b.queue {
		if c.rank < b.queue[i].rank {
			i = j
		}
	}
	c := b.queue[i]
	b.queue = slices.Delete(b.queue, i, i+1)
	return c
}
