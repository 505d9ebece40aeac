package strategytest

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/inplace/inplace/internal/coverage"
)

// results are what an audit saw, before any waiver.
type results struct {
	findings []Finding
	// retired were findings in an earlier release. They are not reported, but a waiver of
	// one is still accepted.
	retired  []Finding
	coverage coverage.Report
}

func (r *results) sort() {
	slices.SortStableFunc(r.findings, func(a, b Finding) int { return cmp.Compare(a.Attribute, b.Attribute) })
}

func (w Waiver) waives(f Finding) bool {
	match, _ := path.Match(w.Attribute, f.Attribute) // a malformed pattern matches nothing
	return match && w.Class == f.Class
}

// unwaived returns the findings that stand. A waiver of NotAudited for a resource that is
// now audited in part goes on covering all of it.
func (r results) unwaived(waivers []Waiver) []Finding {
	isWaived := func(f Finding) bool {
		return slices.ContainsFunc(waivers, func(w Waiver) bool { return w.waives(f) })
	}
	return slices.DeleteFunc(slices.Clone(r.findings), func(f Finding) bool {
		return isWaived(f) || slices.ContainsFunc(r.retired, func(old Finding) bool {
			return old.Class == NotAudited && strings.HasPrefix(f.Attribute, old.Attribute+".") && isWaived(old)
		})
	})
}

func (r results) judge(t testing.TB, waivers []Waiver) {
	t.Helper()
	for _, f := range r.unwaived(waivers) {
		t.Errorf("%s\n%s%sif it is intended: strategytest.Waiver{Class: strategytest.%s, Attribute: %q, Reason: \"...\"}",
			f, showChange(f.State, f.Config), f.Control, f.Class, f.Attribute)
	}
	for _, w := range waivers {
		switch {
		case strings.TrimSpace(w.Reason) == "":
			t.Errorf("the waiver of %s for %s needs a reason", w.Class, w.Attribute)
		case !slices.ContainsFunc(r.findings, w.waives) && !slices.ContainsFunc(r.retired, w.waives):
			t.Errorf("the waiver of %s for %s matches no finding: remove it", w.Class, w.Attribute)
		}
	}
	t.Logf("audit: each check covered\n%s", r.coverage)
}
