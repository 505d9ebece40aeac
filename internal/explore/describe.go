package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

func (in *investigator) findingOf(f fault) Finding {
	fix := in.fixFor(f)
	found := Finding{
		Resource: in.Type, Name: in.Name, Attribute: f.attribute.path, Class: f.class,
		Consequence: in.consequenceOf(f), Fix: fix.advice, Code: fix.code, Contrived: f.contrived,
	}
	for _, config := range f.script {
		found.Before = append(found.Before, in.show(config))
	}
	found.Before, found.Config = found.Before[:f.step], found.Before[f.step]

	found.cause = fmt.Sprint(f.class, f.attribute.Name, fix.code)
	switch f.class {
	case Crash:
		found.cause = f.message
	case HiddenFailure:
		found.cause = in.Type
	}
	needsOther := func(other fault) bool {
		code := in.fixFor(other).code
		return other.attribute == f.attribute && !other.contrived && code != fix.code && strings.Contains(code, "diffsuppress.")
	}
	if strings.Contains(fix.code, "diffsuppress.") && slices.ContainsFunc(in.faults, needsOther) {
		found.Fix = "Another finding needs another helper here, so join the two as the catalogue says. " + found.Fix
	}
	if in.isDropped(f) && in.dropsSeveral() {
		found.Unsupported, found.cause = true, in.Type
		found.Fix = "Several attributes of this resource never read back. Check that the server has them: a fake or an old version may not. " + found.Fix
	}
	return found
}

// isDropped reports a diff for ever in an attribute of which no value ever read back.
func (in *investigator) isDropped(f fault) bool {
	if f.class != PerpetualDiff && f.class != PerpetualReplace {
		return false
	}
	seen := in.readBacks[f.changed]
	return len(seen) > 0 && !slices.ContainsFunc(seen, func(r readBack) bool { return !tree.Zero(r.state) })
}

// dropsSeveral reports whether that is so in more than one top-level attribute or block. A
// provider seldom leaves even one out of both Create and Update.
func (in *investigator) dropsSeveral() bool {
	tops := map[string]bool{}
	for _, f := range in.faults {
		if top, _, _ := strings.Cut(f.changed.path, "."); in.isDropped(f) && !f.contrived {
			tops[top] = true
		}
	}
	return len(tops) > 1
}

func (in *investigator) consequenceOf(f fault) string {
	var values string
	if len(f.differences) > 0 {
		d := f.differences[0]
		brief := func(v cty.Value) string { return shortened(in.showValue(d.attribute, v)) }
		values = fmt.Sprintf("The config has %s, and the state has %s. ", brief(d.configured), brief(d.actual))
		if d.configured.RawEquals(d.actual) {
			values = fmt.Sprintf("The config and the state have %s, and the provider plans %s. ", brief(d.actual), brief(d.wanted))
		}
	}
	switch {
	case f.class == PerpetualReplace && f.lost:
		return "A refresh does not find what was created, so every apply creates it again."
	case f.class == HiddenFailure && f.lost:
		return "The update fails, and leaves a state that no longer leads to the resource. The error was: " + f.message
	}
	return values + map[Class]string{
		PerpetualReplace:   "Every apply destroys the resource and creates it again.",
		PerpetualDiff:      "Every plan shows a change.",
		UpdateIgnored:      "The update succeeds, but does not take effect, and every plan shows it again. A create does not have this fault.",
		SecondApply:        "It takes a second apply to get there.",
		ImportReplaces:     "After an import, the config that made the resource plans to destroy it.",
		HiddenFailure:      "The update fails, and the next plan is empty although the change was not made. The error was: " + f.message,
		BrokenRefresh:      "The apply succeeds, and then every plan fails: " + f.message,
		InconsistentResult: "The apply fails: " + f.message + ".",
		Crash:              "The provider crashes: " + f.message,
	}[f.class]
}
