package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
)

// TestPageShowsWhatTheCodePrints compares each text block of the tutorial, in
// order, with the output of the resource as it stands at that point.
func TestPageShowsWhatTheCodePrints(t *testing.T) {
	t.Setenv("INPLACE_SEED", "") // a sweep would log it first
	printed := []string{
		planOutput(t, plainServer()),
		planOutput(t, serverWithSuppressor()),
		planOutput(t, serverWithTable()),
		forceNewMistake(t),
		planOutput(t, resourceServer()),
		soldOutError(t),
		firstReportOnPlainServer(t),
	}

	page, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	text := strings.ReplaceAll(string(page), "\r\n", "\n")
	var shown []string
	for _, block := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)\n```").FindAllStringSubmatch(text, -1) {
		language, body := block[1], block[2]
		if language != "go" && language != "sh" {
			shown = append(shown, body)
		}
	}
	assert.Equal(t, printed, shown)
}

func TestProviderIsValid(t *testing.T) {
	assert.NoError(t, newProvider().InternalValidate())
	assert.NoError(t, strategy.Check(newProvider()))
}

// serverWithTable is the resource before it has a planner.
func serverWithTable() *schema.Resource {
	r := serverWithSuppressor()
	return serverTable.MustAttach(r)
}

func planOutput(t *testing.T, r *schema.Resource) string {
	out := &recorder{TB: t}
	checkPlans(out, r)
	return strings.Join(out.messages, "\n")
}

func forceNewMistake(t *testing.T) string {
	r := plainServer()
	r.Schema["size"].ForceNew = true
	err := serverTable.Attach(r)
	require.Error(t, err)
	return err.Error()
}

// soldOutError returns the error of an update that the cloud refuses. A sweep runs
// it, since only there is the downtime the same on every run.
func soldOutError(t *testing.T) string {
	sweep := resizeSweep
	sweep.After = "disk_gb = 20\nsize = \"huge\""
	out := &recorder{TB: t}
	sweep.Run(out)
	require.Len(t, out.messages, 1)
	_, rest, _ := strings.Cut(out.messages[0], "\nerror: ")
	message, _, _ := strings.Cut(rest, "\ncalls: ")
	return message
}

func firstReportOnPlainServer(t *testing.T) string {
	sweep := resizeSweep
	sweep.Resource = plainServer()
	out := &recorder{TB: t}
	sweep.Run(out)
	require.NotEmpty(t, out.messages)
	return out.messages[0]
}

// A recorder keeps what a test would print, and does not fail for it.
type recorder struct {
	testing.TB
	messages []string
}

func (r *recorder) Log(args ...any) {
	r.messages = append(r.messages, fmt.Sprint(args...))
}

func (r *recorder) Logf(format string, args ...any) {
	r.Log(fmt.Sprintf(format, args...))
}

func (r *recorder) Errorf(format string, args ...any) {
	r.Logf(format, args...)
}
