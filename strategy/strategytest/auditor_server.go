package strategytest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/probe"
	"github.com/inplace/inplace/internal/secret"
)

// addServer audits a server through the protocol. It leaves out a finding that repeats an
// earlier one.
func (r *results) addServer(ctx context.Context, s Server) error {
	server, err := s.protocol()
	if err != nil {
		return err
	}
	block, err := engine.Parse(s.Config)
	if err != nil {
		return fmt.Errorf("provider config: %w", err)
	}
	provider, err := engine.Open(ctx, recovering{server})
	if err != nil {
		return err
	}
	secrets := probe.SecretsOf(provider, block)
	if err := provider.Configure(ctx, block); err != nil {
		return errors.New("the provider could not be configured: " + secret.Cut(err.Error(), secrets))
	}
	earlier := r.findings
	for _, name := range provider.Types() {
		resource, err := provider.Resource(name)
		if err != nil {
			return err
		}
		findings, summary, err := probe.Audit(ctx, probe.Resource{Resource: resource, Secrets: secrets})
		if err != nil {
			return err
		}
		for i := range summary.Coverage {
			summary.Coverage[i].Name += ", through the protocol"
		}
		r.coverage.Add(summary.Coverage)
		for _, found := range findings {
			f := findingOf(found)
			if !slices.ContainsFunc(earlier, f.repeats) {
				r.findings = append(r.findings, f)
			}
		}
	}
	r.sort()
	return nil
}

// repeats reports whether a finding through the protocol is one that the schema has shown.
func (f Finding) repeats(earlier Finding) bool {
	seenAs := map[Class]Class{SuppressesAll: HiddenChange, SuppressorPanics: Crash}
	return f.Attribute == earlier.Attribute && (f.Class == earlier.Class || f.Class == seenAs[earlier.Class])
}

func findingOf(found probe.Finding) Finding {
	f := Finding{
		Class: Class(found.Class), Attribute: strings.ReplaceAll(found.Subject(), ".*", ""),
		Consequence: found.Consequence, Fix: found.Fix, State: found.State, Config: found.Config,
	}
	if c := found.Control; c != nil {
		f.Control = "control: " + c.Shows + "\n" + showChange(c.State, c.Config)
	}
	return f
}
