package strategytest

import (
	"fmt"
	"io"
	"log"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/coverage"
)

// Audit fails the test for each of the provider's [Findings] that is not
// waived, and for each waiver that has no reason or waives nothing. A provider
// with no resources fails too. It logs how much each check covered.
//
// No check is ever added to Audit, so an upgrade does not fail a test that
// passes. An [Auditor] has the newer checks, and takes any provider.
func Audit(t testing.TB, provider *schema.Provider, waivers ...Waiver) {
	t.Helper()
	if len(provider.ResourcesMap) == 0 {
		t.Errorf("the provider has no resources to audit")
	}
	defer silenceLog()()
	examineProvider(provider, firstChecks).judge(t, waivers)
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
	return examineProvider(provider, firstChecks).findings
}

func examineProvider(provider *schema.Provider, which checks) results {
	var all results
	code, custom := sources{}, customOf(provider)
	for _, name := range slices.Sorted(maps.Keys(provider.ResourcesMap)) {
		r := provider.ResourcesMap[name]
		s := newSubject(name, r, code.crud(r), custom)
		s.checks = which
		all.coverage.Add(s.audit())
		all.findings = append(all.findings, s.findings...)
		all.retired = append(all.retired, s.retired...)
	}
	all.sort()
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

// audit adds to s.findings, and returns what it covered.
func (s *subject) audit() coverage.Report {
	oversized := s.dropOversized()
	targets := slices.Collect(configurable(s.schema, nil))
	if len(targets) > maxAttributes {
		s.findings = append(s.findings, Finding{
			Class: NotAudited, Attribute: s.name,
			Consequence: fmt.Sprintf("it has more than %d configurable attributes outside its blocks", maxAttributes),
			Fix:         "waive this",
		})
		return s.covered(targets, oversized, "the resource is too large")
	}
	if oversized > 0 {
		s.retired = append(s.retired, Finding{Class: NotAudited, Attribute: s.name})
	}
	if _, err := s.create(asWritten, s.object(s.schema, false)); err != nil {
		s.findings = append(s.findings, Finding{
			Class: NotAudited, Attribute: s.name,
			Consequence: fmt.Sprintf("its required attributes alone cannot be planned: %v", err),
			Fix:         "check it with InternalValidate, and give validators to attributes that need a certain format",
		})
		return s.covered(targets, oversized, "the required attributes cannot be planned")
	}
	for _, t := range targets {
		s.probe(t)
	}
	return s.covered(targets, oversized, "")
}

// dropOversized takes the largest blocks out of the schema until it is small enough, and
// returns how many attributes they had.
func (s *subject) dropOversized() (dropped int) {
	sizes, attributes, total := map[string]int{}, map[string]int{}, 0
	for t := range configurable(s.schema, nil) {
		total++
		if isBlock(t[0].Schema) {
			sizes[t[0].name]++
		}
		if !isBlock(t.leaf()) {
			attributes[t[0].name]++
		}
	}
	s.schema = maps.Clone(s.schema)
	for _, name := range coverage.Oversized(sizes, total, maxAttributes) {
		delete(s.schema, name)
		dropped += attributes[name]
	}
	return dropped
}
