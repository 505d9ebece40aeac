package strategytest

import (
	"context"
	"errors"
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// An Auditor audits any provider, with every check that the library has. Unlike [Audit],
// it may find more after an upgrade. Set Provider, Server or both.
type Auditor struct {
	// Provider is audited as [Findings] describes, from its schema and its source.
	Provider *schema.Provider
	// Server is audited through the plugin protocol, as by the command inplace. It is
	// configured, and then only asked to validate and to plan.
	Server  Server
	Waivers []Waiver
}

// A Report is the result of an audit.
type Report struct {
	// Findings are those that are not waived, sorted by attribute.
	Findings []Finding
	Coverage []Coverage
}

// Coverage is how much of a provider one check covered. The attributes are those that the
// check is about.
type Coverage struct {
	Check                 string
	Resources, Attributes int
	// SkippedResources and SkippedAttributes count the rest, by reason.
	SkippedResources, SkippedAttributes map[string]int
}

// Run fails the test as [Audit] does, and logs the coverage.
func (a Auditor) Run(t testing.TB) Report {
	t.Helper()
	r, err := a.examine(t.Context())
	if err != nil {
		t.Errorf("audit: %v", err)
		return Report{}
	}
	r.judge(t, a.Waivers)
	return r.report(a.Waivers)
}

// Report audits with no test. It does not check that each waiver waives something.
func (a Auditor) Report(ctx context.Context) (Report, error) {
	r, err := a.examine(ctx)
	return r.report(a.Waivers), err
}

func (a Auditor) examine(ctx context.Context) (results, error) {
	defer silenceLog()()
	var r results
	if a.Provider != nil {
		r = examineProvider(a.Provider, everyCheck)
	}
	if a.Server.isSet() {
		if err := r.addServer(ctx, a.Server); err != nil {
			return results{}, err
		}
	}
	if len(r.coverage) == 0 {
		return results{}, errors.New("there are no resources to audit: give the Auditor a Provider or a Server that has some")
	}
	return r, nil
}

func (r results) report(waivers []Waiver) Report {
	report := Report{Findings: r.unwaived(waivers)}
	for _, c := range r.coverage {
		report.Coverage = append(report.Coverage, Coverage{
			Check: c.Name, Resources: c.Resources.Covered, Attributes: c.Attributes.Covered,
			SkippedResources: maps.Clone(c.Resources.Skipped), SkippedAttributes: maps.Clone(c.Attributes.Skipped),
		})
	}
	return report
}
