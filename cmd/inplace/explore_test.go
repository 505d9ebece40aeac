package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/planted"
)

const aQueue = `resource "cloud_queue" "a" { name = "jobs" }`

// exploring returns the arguments that explore resources in a new store.
func exploring(t *testing.T, role, resources string) (args []string, store planted.Store) {
	store = planted.Store(t.TempDir())
	provider := executable(t, role)
	t.Cleanup(func() {
		if _, err := os.Stat(provider + ".pids"); err == nil {
			requireGone(t, provider)
		}
	})
	dir := configDir(t, fmt.Sprintf("provider \"cloud\" { store = %q }\n%s", store, resources))
	return []string{"explore", "-provider", provider, "-config", dir}, store
}

func TestExploreNeedsConsent(t *testing.T) {
	t.Parallel()
	args, store := exploring(t, "queue", aQueue)
	require.NoError(t, os.Remove(string(store)), "so that any create would fail")

	o := inplace(t, args...)
	assert.Equal(t, couldNotRun, o.status)
	assert.Regexp(t, `It would create cloud_queue.a .* and make \d+ changes.*\nGive -disposable`, o.stderr)

	o = inplace(t, append(args, "-dry-run", "-disposable")...)
	assert.Equal(t, foundNothing, o.status)
	assert.Regexp(t, `\n  tier +respell +"basic"\n`, o.stdout)
	rows := columns(t, inplace(t, append(args, "-dry-run", "-format", "json")...).stdout, "resource", "attribute", "change", "value")
	assert.Contains(t, rows, "cloud_queue urgent set true")
	assert.Equal(t, o.stdout, inplace(t, append(args, "-dry-run")...).stdout)
	assert.NotEqual(t, o.stdout, inplace(t, append(args, "-dry-run", "-seed", "2")...).stdout)
}

func TestExploreGoesOnAfterACrash(t *testing.T) {
	t.Parallel()
	for _, role := range []string{"queue", "framework-queue"} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			args, store := exploring(t, role, aQueue)
			o := inplace(t, append(args, "-disposable", "-format", "json")...)
			assert.Equal(t, foundSome, o.status)
			assert.Subset(t, columns(t, o.stdout, "resource", "attribute", "class"), []string{
				"cloud_queue tier PerpetualReplace", "cloud_queue retries Crash", "cloud_queue size UpdateIgnored", "cloud_queue owner HiddenFailure",
			})
			assert.Contains(t, o.stdout, "integer divide by zero, at store.go")
			assert.Contains(t, o.stderr, "cloud_queue.a: ")
			assert.Contains(t, o.stderr, `may be left: cloud_queue.a with name = "jobs"; retries = 0`, "nobody can tell how far the create came")
			assert.Empty(t, store.Names())
		})
	}
}

func TestExploreInTextAndMarkdown(t *testing.T) {
	t.Parallel()
	hints := write(t, "hints", `
		resource "cloud_queue" { leave = ["name", "engine", "mode", "policy", "zones", "size", "retries", "urgent"] }
		waiver "HiddenFailure" "cloud_queue.owner" { reason = "later" }`, 0o600)
	args, _ := exploring(t, "queue", aQueue)
	args = append(args, "-disposable", "-hints", hints)
	o := inplace(t, args...)
	assert.Contains(t, o.stdout, `cloud_queue.tier: PerpetualReplace
  Problem: The config has "basic", and the state has "BASIC". Every apply destroys the resource and creates it again.
  Apply:
    resource "cloud_queue" "a" {
      name = "jobs"
      tier = "basic"
    }
  Fix: Add this to the attribute's schema:
    DiffSuppressFunc: diffsuppress.CaseInsensitive().Suppress,
  If it is intended:
    waiver "PerpetualReplace" "cloud_queue.tier" { reason = "" }

1 finding, 0 more in doubt, and 1 waived.`)
	assert.Contains(t, o.stdout, "never tried size: the hints leave it alone")
	assert.Contains(t, o.stdout, `refused: cloud_queue.owner = "Alice": there is no user Alice`)
	assert.Contains(t, inplace(t, append(args, "-format", "markdown")...).stdout, "### cloud_queue.tier: PerpetualReplace\n\n")

	waivers := write(t, "waivers", "waiver \"PerpetualReplace\" \"*\" { reason = \"r\" }\nwaiver \"Crash\" \"*\" { reason = \"r\" }", 0o600)
	o = inplace(t, append(args, "-waivers", waivers)...)
	assert.Equal(t, foundNothing, o.status)
	assert.Contains(t, o.stderr, "the waiver of Crash for * matches no finding")
}

func TestExploreStopsASlowChangeAndResets(t *testing.T) {
	t.Parallel()
	args, store := exploring(t, "queue", `resource "cloud_poison" "a" { name = "a" }`)
	o := inplace(t, append(args, "-disposable", "-timeout", "3s", "-reset", "rm "+filepath.Join(string(store), planted.Spoiled))...)
	assert.Equal(t, foundNothing, o.status, o.stderr)
	assert.Contains(t, o.stdout, "slow = true: it took too long")
	assert.Contains(t, o.stdout, "toxic = true: it spoiled the server")
	assert.Empty(t, store.Names())
}

func TestExploreFailsForWhatItLeaves(t *testing.T) {
	t.Parallel()
	args, _ := exploring(t, "queue", `resource "cloud_vault" "a" { name = "a" }`)
	o := inplace(t, append(args, "-disposable")...)
	assert.Equal(t, couldNotRun, o.status)
	assert.Contains(t, o.stdout, "left: cloud_vault.a with the id generated-a: it is locked")
	assert.Contains(t, o.stderr, "listed as left")
}

func TestExploreDestroysAllAfterACtrlC(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		args, store := exploring(t, "queue", `resource "cloud_habit" "a" { name = "a" }`+"\n"+aQueue)
		cmd := exec.CommandContext(t.Context(), executable(t, "command"), append(args, "-disposable")...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		var stdout strings.Builder
		cmd.Stdout = &stdout
		stderr, err := cmd.StderrPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())

		var log string
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			if log += lines.Text() + "\n"; strings.Contains(lines.Text(), "changing cloud_queue.a") {
				assert.Contains(t, store.Names(), "a")
				require.NoError(t, syscall.Kill(-cmd.Process.Pid, signal)) // a terminal signals the provider too
			}
		}
		require.Error(t, cmd.Wait())
		assert.Equal(t, couldNotRun, cmd.ProcessState.ExitCode())
		assert.Contains(t, log, "interrupted")
		assert.Contains(t, stdout.String(), "the run was interrupted")
		assert.NotRegexp(t, "time ran out|too long", stdout.String())
		assert.Empty(t, store.Names(), log)
	}
}

func TestExploreErrorsSayWhatToDo(t *testing.T) {
	t.Parallel()
	const sensitive = "variable \"owner\" {\ndefault = \"" + token + "\"\nsensitive = true\n}\n"
	for want, c := range map[string]struct {
		resources string
		flags     []string
	}{
		"-config is missing":                    {aQueue, []string{"-config", ""}},
		"must be above zero":                    {aQueue, []string{"-budget", "0s"}},
		"-hints: open":                          {aQueue, []string{"-hints", "nowhere"}},
		"-waivers: open":                        {aQueue, []string{"-waivers", "nowhere"}},
		"has a resource":                        {"", nil},
		"this data block is not supported":      {aQueue + "\ndata \"a\" \"b\" {}", nil},
		"this module block is not supported":    {aQueue + "\nmodule \"a\" {}", nil},
		"count is not supported":                {`resource "cloud_queue" "a" { count = 2 }`, nil},
		"a lifecycle block is not supported":    {"resource \"cloud_queue\" \"a\" {\nlifecycle {}\n}", nil},
		"the function uuid is not supported":    {`resource "cloud_queue" "a" { name = uuid() }`, nil},
		"each.key is not supported":             {`resource "cloud_queue" "a" { name = each.key }`, nil},
		"no resource type random_id":            {`resource "random_id" "a" {}`, nil},
		"cloud_queue.b is not declared":         {`resource "cloud_queue" "a" { name = cloud_queue.b.name }`, nil},
		"need each other":                       {`resource "cloud_queue" "a" { name = cloud_queue.a.name }`, nil},
		"is declared twice":                     {aQueue + "\n" + aQueue, nil},
		"cloud_queue.a: title: the schema has":  {`resource "cloud_queue" "a" { title = "a" }`, nil},
		"is not valid: invalid config: name is": {`resource "cloud_queue" "a" {}`, []string{"-dry-run"}},
		"there is no user (sensitive value)":    {sensitive + "resource \"cloud_queue\" \"a\" {\nname = \"a\"\nowner = var.owner\n}", nil},
	} {
		args, store := exploring(t, "queue", c.resources)
		o := inplace(t, append(append(args, "-disposable"), c.flags...)...)
		assert.Equal(t, couldNotRun, o.status, want)
		assert.Contains(t, o.stderr, want)
		assert.Empty(t, store.Names())
	}
}
