package explore

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// A fault is a symptom that was seen twice, with the shortest script that shows it.
type fault struct {
	symptom
	script script
	// attribute is the one to blame, and changed the one that the script changes.
	attribute, changed *attribute
	contrived          bool
}

// An investigator repeats what has gone wrong, and keeps the faults.
type investigator struct {
	*stage
	faults []fault
}

// A likeness is what two sightings of one fault share.
type likeness struct {
	class     Class
	attribute *attribute
	// shape tells apart the faults of one attribute that need different fixes.
	shape string
}

func (in *investigator) faultOf(c change, configs script, found symptom) fault {
	f := fault{symptom: found, script: configs[:found.step+1], attribute: c.attribute, changed: c.attribute}
	// A typing mistake must not crash a provider or be hidden, whatever it is in.
	forgivable := found.class != HiddenFailure && found.class != Crash
	f.contrived = c.rank == contrived || (forgivable && slices.ContainsFunc(f.script, in.refersToNothing))
	if len(found.differences) > 0 {
		i := max(0, slices.IndexFunc(found.differences, func(d difference) bool { return c.attribute.holds(d.attribute) }))
		f.differences = found.differences[i : i+1]
		f.attribute = f.differences[0].attribute
	}
	if in.losesOnlyAWord(f) {
		f.contrived = true
	}
	return f
}

// losesOnlyAWord reports a made-up word that the server takes and does not keep. The attribute
// is likely to have a format that nobody has told of.
func (in *investigator) losesOnlyAWord(f fault) bool {
	if (f.class != PerpetualDiff && f.class != PerpetualReplace) || len(f.differences) == 0 {
		return false
	}
	d := f.differences[0]
	return tree.Zero(d.actual) && strings.Contains(strings.ToLower(firstText(d.configured)), in.word) && !prose.MatchString(d.attribute.Name)
}

func (in *investigator) likenessOf(f fault) likeness {
	like := likeness{class: f.class, attribute: f.attribute}
	switch {
	case f.lost:
		like.shape = "lost"
	case f.class == Crash:
		like.shape = f.message
	case len(f.differences) == 0, f.class == ImportReplaces:
	case tree.Zero(f.differences[0].configured):
		like.shape = "unset"
	case f.class != UpdateIgnored:
		like.shape = firstMatch(f.differences[0]).name()
	}
	return like
}

// isKnown reports whether f adds nothing to the faults so far.
func (in *investigator) isKnown(f fault) bool {
	like := in.likenessOf(f)
	return slices.ContainsFunc(in.faults, func(old fault) bool {
		same := in.likenessOf(old) == like || (f.contrived && old.class == f.class && old.attribute == f.attribute)
		return same && (f.contrived || !old.contrived)
	})
}

// investigate repeats each new symptom of a script, from the shortest script that has it.
func (in *investigator) investigate(c change, configs script, out outcome) {
	for _, found := range out.symptoms {
		seen := in.faultOf(c, configs, found)
		if in.isKnown(seen) || in.obstacle != "" {
			continue
		}
		f, repeated := in.repeat(c, seen)
		switch {
		case in.ctx.Err() != nil:
		case !repeated:
			in.report.Unrepeated++
		case !in.isKnown(f):
			in.faults = append(in.faults, in.shrink(c, f))
		}
	}
}

// repeat plays ever longer ends of a fault's script. One that a create alone shows is no
// fault of the update.
func (in *investigator) repeat(c change, seen fault) (fault, bool) {
	for n := 1; n <= len(seen.script); n++ {
		end := seen.script[len(seen.script)-n:]
		faults := in.replay(c, end)
		if i := slices.IndexFunc(faults, func(f fault) bool { return in.likenessOf(f) == in.likenessOf(seen) }); i >= 0 {
			return faults[i], true
		}
		i := slices.IndexFunc(faults, func(f fault) bool { return f.attribute == seen.attribute && f.class != ImportReplaces })
		if i >= 0 && seen.class != HiddenFailure && in.shows(c, faults[i], end) {
			return faults[i], true
		}
	}
	return seen, false
}

// replay returns the faults at the last step of a script.
func (in *investigator) replay(c change, configs script) (faults []fault) {
	if in.obstacle != "" {
		return nil
	}
	out := in.play(configs)
	for _, found := range out.symptoms {
		if found.step == len(configs)-1 {
			faults = append(faults, in.faultOf(c, configs, found))
		}
	}
	if !out.isClean() && c.attribute != in.root {
		in.checkServer()
	}
	return faults
}

func (in *investigator) shows(c change, f fault, configs script) bool {
	return slices.ContainsFunc(in.replay(c, configs), func(again fault) bool { return in.likenessOf(again) == in.likenessOf(f) })
}

// shrink takes out of a fault's configs each attribute and block that it does not need.
func (in *investigator) shrink(c change, f fault) fault {
	for _, a := range in.attributes {
		last := f.script[len(f.script)-1]
		needed := a.holds(f.attribute) || a.holds(c.attribute) || !a.isSetIn(last) || !in.mayRemove(a, last) || in.isLeftAlone(a)
		if needed || !in.hasTime() {
			continue
		}
		smaller := slices.Clone(f.script)
		for i, config := range smaller {
			if a.isSetIn(config) {
				smaller[i] = a.with(config, a.unset())
			}
		}
		invalid := func(config cty.Value) bool {
			_, err := in.validate(config)
			return err != nil
		}
		if !slices.ContainsFunc(smaller, invalid) && in.shows(c, f, smaller) {
			f.script = smaller
		}
	}
	return f
}
