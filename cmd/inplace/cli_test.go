package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/binary"
	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/probe"
	"github.com/inplace/inplace/internal/tfdir"
)

// A witness asks the real CLI what a provider plans, to check what the probe says.
type witness struct {
	t                   *testing.T
	path, providerBlock string
	build               *build
}

func newWitness(t *testing.T, path, providerBlock string) witness {
	clitest.CLI(t)
	first := binary.New(t.Context(), path, time.Minute)
	defer first.Close()
	provider, err := engine.Open(t.Context(), first)
	require.NoError(t, err)
	block := fmt.Sprintf("provider %q {\n%s}", tfdir.NameOf(provider.Types()[0]), providerBlock)
	b, err := options{timeout: time.Minute, parallel: 1, config: configDir(t, block)}.open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(b.close)
	return witness{t, path, providerBlock, b}
}

func (w witness) resource(name string) probe.Resource {
	r, err := w.build.resource(0, name)
	require.NoError(w.t, err)
	return r
}

// A question is a state and a config of one resource type.
type question struct {
	resource string
	engine.Plan
}

// An answer is the CLI's plan for a question.
type answer struct {
	action probe.Action
	errors string
	// unknown is the JSON that says which planned values are unknown.
	unknown json.RawMessage
}

var bareUnknown = regexp.MustCompile(`(?m)(= |\[)unknown\b`)

// ask plans all the questions in one run of the CLI.
func (w witness) ask(questions ...question) []answer {
	t := w.t
	config := "provider \"inplace\" {\n" + w.providerBlock + "}\nresource \"terraform_data\" \"later\" {}\n"
	var stored []string
	for i, q := range questions {
		r := w.resource(q.resource)
		body := bareUnknown.ReplaceAllString(probe.Body(r.Schema(), q.Config), "${1}jsondecode(terraform_data.later.id)")
		config += fmt.Sprintf("resource %q \"r%d\" {\nprovider = inplace\n%s}\n", q.resource, i, body)
		if q.Prior.Exists() {
			attributes, err := ctyjson.Marshal(q.Prior.Value, r.Type())
			require.NoError(t, err)
			stored = append(stored, fmt.Sprintf(`{"mode": "managed", "type": %q, "name": "r%d", "provider": %q, "instances": [{"schema_version": %d, "attributes": %s}]}`,
				q.resource, i, fmt.Sprintf("provider[%q]", clitest.Source), r.Version(), attributes))
		}
	}
	workspace := clitest.Binary(t, w.path)
	workspace.Config(config)
	workspace.WriteFile("terraform.tfstate", `{"version": 4, "serial": 1, "lineage": "l", "resources": [`+strings.Join(stored, ",")+`]}`)
	planned := workspace.Plan("-refresh=false", "-json", "-out=plan")

	answers := make([]answer, len(questions))
	at := func(address string) *answer {
		var i int
		if _, err := fmt.Sscanf(filepath.Ext(address), ".r%d", &i); err != nil {
			return &answer{}
		}
		return &answers[i]
	}
	for line := range strings.Lines(planned.Raw) {
		var event struct {
			Diagnostic struct{ Severity, Summary, Detail, Address string }
		}
		if json.Unmarshal([]byte(line), &event) == nil && event.Diagnostic.Severity == "error" {
			d := event.Diagnostic
			if len(questions) == 1 {
				d.Address = ".r0"
			}
			require.NotEmpty(t, d.Address, line)
			*at(d.Address) = answer{action: probe.Refuse, errors: at(d.Address).errors + d.Summary + ": " + d.Detail + "\n"}
		}
	}
	if !slices.ContainsFunc(answers, func(a answer) bool { return a.action == "" }) {
		return answers
	}

	shown, err := workspace.Command("show", "-json", "plan").Output()
	require.NoError(t, err, planned.Raw)
	var plan struct {
		Changes []struct {
			Address string
			Change  struct {
				Actions       []string
				Before, After json.RawMessage
				Unknown       json.RawMessage `json:"after_unknown"`
			}
		} `json:"resource_changes"`
	}
	require.NoError(t, json.Unmarshal(shown, &plan))
	actions := map[string]probe.Action{"no-op": probe.None, "update": probe.Update, "delete create": probe.Replace, "create": "create"}
	for _, c := range plan.Changes {
		// The state lacks the CLI's marks on sensitive values, and adding those is an update.
		if bytes.Equal(c.Change.Before, c.Change.After) && !isUnknownAt(c.Change.Unknown, nil) {
			c.Change.Actions = []string{"no-op"}
		}
		if a := at(c.Address); a.action == "" {
			*a = answer{action: actions[strings.Join(c.Change.Actions, " ")], unknown: c.Change.Unknown}
		}
	}
	return answers
}

// disagreements describes the rows, which must have been tried, that the CLI plans otherwise.
func (w witness) disagreements(rows []probe.Row) (wrong []string) {
	var questions []question
	for _, row := range rows {
		questions = append(questions, question{row.Resource, row.Plan})
	}
	for i, got := range w.ask(questions...) {
		if row := rows[i]; got.action != row.Action {
			wrong = append(wrong, fmt.Sprintf("%s.%s, %s: %s, but the CLI plans %q %s", row.Resource, row.Attribute, row.Change, row.Action, got.action, got.errors))
		}
	}
	return wrong
}

// refuted describes the findings that the CLI does not show, or whose control it does not plan.
func (w witness) refuted(findings []probe.Finding) (wrong []string) {
	var together []question
	for _, f := range findings {
		if f.Class != probe.Crash && f.Class != probe.InvalidPlan {
			together = append(together, question{f.Resource, f.Plan})
		}
		if f.Control != nil {
			together = append(together, question{f.Resource, f.Control.Plan})
		}
	}
	answers := w.ask(together...)
	next := func() answer {
		defer func() { answers = answers[1:] }()
		return answers[0]
	}
	for _, f := range findings {
		var got answer
		var holds bool
		switch f.Class {
		case probe.Crash:
			got = w.ask(question{f.Resource, f.Plan})[0]
			holds = strings.Contains(got.errors, "Plugin did not respond") || strings.Contains(got.errors, "Request cancelled")
		case probe.InvalidPlan:
			got = w.ask(question{f.Resource, f.Plan})[0]
			holds = strings.Contains(got.errors, "Provider produced invalid plan")
		case probe.SuppressesUnknown:
			got = next()
			holds = got.action == probe.None || (got.action == probe.Update && !isUnknownAt(got.unknown, strings.Split(f.Attribute, ".")))
		default:
			got = next()
			holds = got.action == probe.None
		}
		if !holds {
			wrong = append(wrong, fmt.Sprintf("%s: %s, but the CLI plans %q %s", f.Subject(), f.Class, got.action, got.errors))
		}
		if f.Control != nil {
			if control := next(); holds && (control.action == probe.None || control.action == probe.Refuse || control.action == "") {
				wrong = append(wrong, fmt.Sprintf("%s: its control plans %q %s", f.Subject(), control.action, control.errors))
			}
		}
	}
	return wrong
}

// isUnknownAt follows a path in a plan's "after_unknown".
func isUnknownAt(unknown json.RawMessage, path []string) bool {
	var fields map[string]json.RawMessage
	var elements []json.RawMessage
	switch {
	case len(path) == 0:
	case json.Unmarshal(unknown, &fields) == nil:
		return isUnknownAt(fields[strings.Replace(path[0], "*", "key", 1)], path[1:])
	case json.Unmarshal(unknown, &elements) == nil:
		return slices.ContainsFunc(elements, func(element json.RawMessage) bool { return isUnknownAt(element, path[1:]) })
	}
	return strings.Contains(string(unknown), "true")
}

// check holds the table and the audit of the resource types against the CLI.
func (w witness) check(names ...string) (rows []probe.Row, findings []probe.Finding) {
	for _, name := range names {
		table, _, err := probe.Table(w.t.Context(), w.resource(name))
		require.NoError(w.t, err)
		found, _, err := probe.Audit(w.t.Context(), w.resource(name))
		require.NoError(w.t, err)
		rows = append(rows, slices.DeleteFunc(table, func(row probe.Row) bool { return row.Action == probe.Untried })...)
		findings = append(findings, found...)
	}
	assert.Empty(w.t, w.disagreements(rows))
	if len(findings) > 0 {
		assert.Empty(w.t, w.refuted(findings))
	}
	return rows, findings
}

func TestThePlantedProvidersThroughTheCLI(t *testing.T) {
	t.Parallel()
	sdk := newWitness(t, executable(t, "sdk"), providerBlock)
	rows, findings := sdk.check("cloud_server", "cloud_sound", "cloud_user", "cloud_crash")
	assert.Equal(t, 4, len(findings))

	rows[0].Action = probe.Update
	assert.Len(t, sdk.disagreements(rows[:2]), 1, "the witness can tell")

	_, findings = newWitness(t, executable(t, "framework"), "").check("cloud_bucket")
	assert.Equal(t, 2, len(findings))
}

// fromRealStates returns the rows whose first config can really be created, each with the
// state that this leaves in the place of the one that was made up.
func (w witness) fromRealStates(rows []probe.Row) (real []probe.Row) {
	states := map[string]engine.State{}
	for _, row := range rows {
		r, key := w.resource(row.Resource), row.Resource+engine.Literal(row.Before)
		if _, done := states[key]; !done {
			plan, err := r.Plan(w.t.Context(), engine.State{}, row.Before)
			require.NoError(w.t, err)
			if created, err := r.Apply(w.t.Context(), plan); err == nil {
				states[key], err = r.Read(w.t.Context(), created.State)
				require.NoError(w.t, err)
			}
		}
		if row.Plan.Prior = states[key]; row.Plan.Prior.Exists() {
			real = append(real, row)
		}
	}
	return real
}

// TestRealProvidersThroughTheCLI takes a list of executables that need no configuring, and
// whose resources exist only in state: it creates them. scripts/test-command gives it some.
func TestRealProvidersThroughTheCLI(t *testing.T) {
	paths := filepath.SplitList(os.Getenv("INPLACE_PROVIDERS"))
	if len(paths) == 0 {
		t.Skip("INPLACE_PROVIDERS names no provider")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			w := newWitness(t, path, "")
			rows, findings := w.check(w.build.provider.Types()...)
			wouldWait := func(row probe.Row) bool { return row.Resource == "time_sleep" }
			real := w.fromRealStates(slices.DeleteFunc(slices.Clone(rows), wouldWait))
			require.NotEmpty(t, real)
			assert.Empty(t, w.disagreements(real))
			t.Logf("%d rows and %d findings hold, %d rows also from a real state", len(rows), len(findings), len(real))
		})
	}
}
