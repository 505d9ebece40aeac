package strategytest

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Audit fails the test for each of the provider's [Findings] that is not
// waived, and for each waiver that has no reason or waives nothing. A provider
// with no resources fails too.
func Audit(t testing.TB, provider *schema.Provider, waivers ...Waiver) {
	t.Helper()
	if len(provider.ResourcesMap) == 0 {
		t.Errorf("the provider has no resources to audit")
	}
	used := make([]bool, len(waivers))
	for _, f := range Findings(provider) {
		waived := false
		for i, w := range waivers {
			// A malformed pattern matches nothing, and is reported below.
			if match, _ := path.Match(w.Attribute, f.Attribute); match && w.Class == f.Class {
				waived, used[i] = true, true
			}
		}
		if !waived {
			t.Errorf("%s\n%sif it is intended: strategytest.Waiver{Class: strategytest.%s, Attribute: %q, Reason: \"...\"}",
				f, showChange(f.State, f.Config), f.Class, f.Attribute)
		}
	}
	for i, w := range waivers {
		switch {
		case strings.TrimSpace(w.Reason) == "":
			t.Errorf("the waiver of %s for %s needs a reason", w.Class, w.Attribute)
		case !used[i]:
			t.Errorf("the waiver of %s for %s matches no finding: remove it", w.Class, w.Attribute)
		}
	}
}

// Findings audits the resources of any SDK v2 provider, by planning changes to
// each configurable attribute. The findings are sorted by attribute.
//
// It never configures the provider or calls a CRUD function: it reads their
// source instead, where the build left its path. It does call validators,
// defaults, state functions, suppressors and hashes, and calls CustomizeDiff
// with a nil meta and a cancelled context. Where CustomizeDiff then fails or
// panics, nothing is reported that it might have put right.
//
// The SDK logs as it plans, which would bury the findings, so the standard
// logger is silent during the call.
func Findings(provider *schema.Provider) []Finding {
	defer silenceLog()()
	var all []Finding
	code, custom := sources{}, customOf(provider)
	for _, name := range slices.Sorted(maps.Keys(provider.ResourcesMap)) {
		r := provider.ResourcesMap[name]
		all = append(all, newSubject(name, r, code.crud(r), custom).audit()...)
	}
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(a.Attribute, b.Attribute) })
	return all
}

var logMu sync.Mutex

func silenceLog() (restore func()) {
	logMu.Lock()
	w := log.Writer()
	log.SetOutput(io.Discard)
	return func() {
		log.SetOutput(w)
		logMu.Unlock()
	}
}

// maxAttributes bounds a resource's size: each attribute takes several plans,
// and each plan takes time in proportion to the whole schema.
const maxAttributes = 2000

func (s *subject) audit() []Finding {
	var targets []target
	for t := range configurable(s.schema, nil) {
		if targets = append(targets, t); len(targets) > maxAttributes {
			return []Finding{{
				Class: NotAudited, Attribute: s.name,
				Consequence: fmt.Sprintf("it has more than %d configurable attributes", maxAttributes),
				Fix:         "audit its blocks as resources of their own, and waive this",
			}}
		}
	}
	if _, err := s.create(asWritten, s.object(s.schema, false)); err != nil {
		return []Finding{{
			Class: NotAudited, Attribute: s.name,
			Consequence: fmt.Sprintf("its required attributes alone cannot be planned: %v", err),
			Fix:         "check it with InternalValidate, and give validators to attributes that need a certain format",
		}}
	}
	for _, t := range targets {
		s.probe(t)
	}
	return s.findings
}
