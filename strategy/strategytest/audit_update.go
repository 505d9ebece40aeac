package strategytest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/engine"
)

// probeUpdate looks for a planned update that nothing carries out.
func (s *subject) probeUpdate(t target) {
	class, consequence := s.suspectUpdate(t)
	if class == "" {
		return
	}
	for _, p := range s.samples(t.leaf()).changes() {
		tr := s.try(asWritten, t, p, false)
		if tr.hidden {
			continue
		}
		// CustomizeDiff may pass the change to another attribute, as with tags
		// that are merged with a provider's default tags.
		passedOn := slices.ContainsFunc(tr.others, func(name string) bool { return s.code.update.gets[name] })
		if tr.action == engine.Update && !passedOn && (!tr.stateOnly || !s.hasUpdate) {
			s.report(class, t, tr, consequence, "carry the change out in Update, or replace: set ForceNew on it, or give it a Replace rule in a strategy table")
		}
		return
	}
}

// maySend reports whether Create sends a top-level attribute to the server. The newer
// check also supposes so of a Create whose source cannot be followed, if Read stores it.
func (s *subject) maySend(top string) bool {
	supposed := s.checks == everyCheck && !s.code.create.complete && s.code.read.sets[top]
	return s.code.create.gets[top] || supposed
}

// suspectUpdate says what is wrong if a change to the target plans an update.
// The class is empty if nothing is.
func (s *subject) suspectUpdate(t target) (_ Class, consequence string) {
	top, name := t[0].name, t[len(t)-1].name
	read, update := s.code.read, s.code.update
	parent := slices.IndexFunc(t[:len(t)-1], func(step namedSchema) bool { return step.ForceNew })
	switch {
	case t.leaf().ForceNew:
	case !s.hasUpdate:
		return NoUpdate, `changing it plans an update, and the apply fails with "doesn't support update"`
	case !update.complete && !slices.ContainsFunc(slices.Collect(maps.Keys(s.schema)), update.uses):
		// A wrapper only hands its data on, and tells nothing.
	case parent >= 0 && (!update.mentions(top) || !update.mentions(name)):
		return ForceNewChild, fmt.Sprintf("%s is ForceNew, yet changing this child plans an update: ForceNew on a block covers only the number of blocks", t[:parent+1])
	case !update.complete || update.gets[top] || !s.maySend(top):
	case read.gets[top]:
		// It may be a setting of the provider's own, for which saving the new
		// value is the whole update.
	case s.samples(t.leaf()).guessed:
		// With no two valid values there may be no change to carry.
	case read.sets[top]:
		return NoUpdate, fmt.Sprintf("changing it plans an update, but Update never looks at %s, so the apply changes nothing and the diff comes back", top)
	case t[0].Required || t[0].Type == schema.TypeMap:
		// Others that are never read back often say how to create, such as how
		// long to wait.
		return NoUpdate, fmt.Sprintf("changing it plans an update, but Update never looks at %s, so the state takes a value that the server never gets", top)
	}
	return "", ""
}
