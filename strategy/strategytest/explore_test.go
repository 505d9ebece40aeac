package strategytest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/planted"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// An explored is a run of Explore that may fail.
type explored struct {
	testing.TB
	store          planted.Store
	findings       []strategytest.Finding
	errors, logged string
}

func (e *explored) Errorf(format string, args ...any) {
	e.errors += fmt.Sprintf(format, args...) + "\n"
}
func (e *explored) Logf(format string, args ...any) { e.logged += fmt.Sprintf(format, args...) + "\n" }

// fixes returns the last line of each fix, by attribute and class.
func (e *explored) fixes() map[string]string {
	fixes := map[string]string{}
	for _, f := range e.findings {
		_, code, _ := strings.Cut(f.Fix, "\n")
		key := f.Attribute[strings.Index(f.Attribute, ".")+1:] + " " + string(f.Class)
		fixes[key] = strings.TrimSpace(fixes[key] + " " + code)
	}
	return fixes
}

func file(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func queueSDK(fixed bool) strategytest.Server {
	return strategytest.Server{Protocol5: strategy.Server(planted.QueueSDK(fixed))}
}

// explore runs on a store of its own, which edit may fill.
func explore(t *testing.T, server strategytest.Server, resources string, edit func(*strategytest.Exploration, planted.Store)) *explored {
	run := &explored{TB: t, store: planted.Store(t.TempDir())}
	server.Config = fmt.Sprintf("store = %q", run.store)
	e := strategytest.Exploration{Server: server, Dir: filepath.Dir(file(t, "main.tf", resources)), Disposable: true}
	if edit != nil {
		edit(&e, run.store)
	}
	run.findings = strategytest.Explore(run, e)
	return run
}

const aQueue = `resource "cloud_queue" "a" { name = "jobs" }`

func TestExploreFindsEachBugAndItsFixEndsIt(t *testing.T) {
	const (
		cleared = `strategy.On("size").When(strategy.Unsets).Replace("it cannot be cleared in place"),`
		changed = `strategy.On("size").Replace("it cannot be changed in place"),`
	)
	for source, host := range map[string]struct {
		serve func(fixed bool) strategytest.Server
		want  map[string]string
	}{
		"queue_sdk.go": {queueSDK, map[string]string{
			"tier PerpetualReplace":   "DiffSuppressFunc: diffsuppress.CaseInsensitive().Suppress,",
			"policy PerpetualDiff":    "DiffSuppressFunc: diffsuppress.JSON().Suppress,",
			"zones PerpetualDiff":     "DiffSuppressFunc: diffsuppress.Unordered(diffsuppress.Equivalence{}),",
			"size UpdateIgnored":      cleared + " " + changed,
			"owner HiddenFailure":     "d.Partial(true)",
			"name InconsistentResult": "", "engine ImportReplaces": "", "retries Crash": "", "urgent SecondApply": "", "mode BrokenRefresh": "",
		}},
		"queue_framework.go": {func(fixed bool) strategytest.Server {
			return strategytest.Server{Protocol6: planted.QueueFramework(fixed)}
		}, map[string]string{
			"tier PerpetualReplace":    `strategy.Same("tier", diffsuppress.CaseInsensitive()),`,
			"name PerpetualReplace":    `strategy.Same("name", diffsuppress.CaseInsensitive()),`,
			"policy PerpetualDiff":     `strategy.Same("policy", diffsuppress.JSON()),`,
			"zones PerpetualDiff":      `strategy.Unordered("zones"),`,
			"size UpdateIgnored":       cleared + " " + changed,
			"owner HiddenFailure":      "resp.State.Raw = req.State.Raw",
			"label InconsistentResult": `strategy.Same("label", diffsuppress.CaseInsensitive()),`,
			"engine ImportReplaces":    "", "retries Crash": "", "urgent SecondApply": "", "mode BrokenRefresh": "",
		}},
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			run := explore(t, host.serve(false), aQueue, nil)
			assert.Equal(t, host.want, run.fixes(), run.errors)
			assert.Empty(t, run.store.Names())
			assert.Equal(t, strategytest.PerpetualReplace, run.findings[0].Class, "the worst comes first")
			assert.Equal(t, run.errors, explore(t, host.serve(false), aQueue, nil).errors, "the same seed gives the same run")

			fixedSource, err := os.ReadFile("../../internal/planted/" + source)
			require.NoError(t, err)
			for _, f := range run.findings {
				_, code, _ := strings.Cut(f.Fix, "\n")
				assert.Contains(t, string(fixedSource), code)
			}
			assert.Empty(t, explore(t, host.serve(true), aQueue, nil).errors)
		})
	}
}

func TestExploreGivesTheSmallestConfig(t *testing.T) {
	t.Parallel()
	run := explore(t, queueSDK(false), `
		variable "owner" { default = "ALICE" }
		locals { zones = sort(["west", "east"]) }
		resource "cloud_queue" "a" {
			name  = "${cloud_habit.a.name}-jobs"
			owner = lower(var.owner)
			zones = local.zones
			size  = 5
		}
		resource "cloud_habit" "a" { name = "a" }`, func(e *strategytest.Exploration, _ planted.Store) { e.Resource = "*_queue" })
	configs := map[string][2]string{}
	for _, f := range run.findings {
		configs[f.Attribute+" "+string(f.Class)] = [2]string{f.State, f.Config}
	}
	assert.Equal(t, [2]string{"", "name = \"a-jobs\"\nzones = [\"west\", \"east\"]\n"}, configs["cloud_queue.zones PerpetualDiff"])
	assert.Regexp(t, `^name = "a-jobs"\n(size = \d+\n)?$`, configs["cloud_queue.size UpdateIgnored"][0])
	assert.Empty(t, run.store.Names())
}

func TestExploreSuggestsOnlyWhatHidesNothing(t *testing.T) {
	t.Parallel()
	run := explore(t, queueSDK(false), `
		resource "cloud_habit" "parent" { name = "parent" }
		resource "cloud_habit" "a" {
			name      = "a"
			parent_id = cloud_habit.parent.id
		}`, func(e *strategytest.Exploration, _ planted.Store) {
		e.Hints = file(t, "hints", `resource "cloud_habit" { values = { secret = ["hunter2-hunter2"] } }`)
	})
	assert.Subset(t, run.fixes(), map[string]string{"code PerpetualDiff": ""}, `the server keeps "Abc" and "abc" apart`)
	assert.Contains(t, run.errors, `No suppressor is safe here: it would hide the change from "abc" to "Abc"`)
	for _, want := range []string{
		`DiffSuppressFunc: diffsuppress.Aliases(map[string]string{"int": "integer"}).Suppress,`,
		`DiffSuppressFunc: diffsuppress.ServerKeys("managed"),`,
		`DiffSuppressFunc: diffsuppress.UnsetIs("hot"),`,
		`strategy.Same("rule.*.action", diffsuppress.CaseInsensitive()),`,
		"Serve the provider through strategy.Server",
		"parent_id = cloud_habit.parent.id",
	} {
		assert.Contains(t, run.errors, want)
	}
	assert.Contains(t, run.logged, "(sensitive value) is too weak")
	assert.NotContains(t, strings.ToLower(run.errors+run.logged), "hunter2")
}

func TestWhatIsInDoubtFailsNothing(t *testing.T) {
	t.Parallel()
	const relic = `resource "cloud_relic" "a" { name = "a" }`
	run := explore(t, queueSDK(false), relic, nil)
	assert.Empty(t, run.errors)
	assert.Regexp(t, `(?s)perhaps unsupported: cloud_relic.ipv6.*contrived: cloud_relic.flavour.*contrived: cloud_relic.pool_id`, run.logged)

	run = explore(t, queueSDK(false), relic, func(e *strategytest.Exploration, _ planted.Store) {
		e.Hints = file(t, "hints", `resource "cloud_relic" { leave = ["tracing"] }`)
	})
	assert.Equal(t, map[string]string{"ipv6 PerpetualDiff": ""}, run.fixes(), "one alone is the provider's fault")
}

// holding fills the store with what others have made.
func holding(t *testing.T, names ...string) func(*strategytest.Exploration, planted.Store) {
	return func(_ *strategytest.Exploration, store planted.Store) {
		for _, name := range names {
			require.NoError(t, os.WriteFile(filepath.Join(string(store), name), nil, 0o600))
		}
	}
}

func TestExploreWidensNothingInABlockOrAReference(t *testing.T) {
	t.Parallel()
	const sweeper = `
		resource "cloud_relic" "user" { name = "bob" }
		resource "cloud_sweeper" "a" {
			name  = "a"
			user  = cloud_relic.user.name
			paths = ["/data/tmp"]
			filter { name = "mine" }
		}`
	run := explore(t, queueSDK(false), sweeper, holding(t, "more", "other"))
	assert.Empty(t, run.errors)
	assert.Equal(t, []string{"more", "other"}, run.store.Names())

	for _, values := range []string{
		`paths = [["/data"]]`, `paths = [[]]`, `user = [""]`, `"filter.*.name" = ["m"]`,
		`filter = [[]]`, `filter = [[{}]]`, `filter = [[{ name = "" }]]`, `filter = [[{ name = "mine" }, { name = "m" }]]`,
	} {
		hints := file(t, "hints", `resource "cloud_sweeper" { values = { `+values+` } }`)
		run := explore(t, queueSDK(false), sweeper, func(e *strategytest.Exploration, _ planted.Store) { e.Hints = hints })
		assert.Contains(t, run.errors, "would empty or widen", values)
	}
	hints := file(t, "hints", `resource "cloud_sweeper" { values = { paths = [["/data/tmp/a"]], filter = [[{ name = "mine-too", deep = true }]] } }`)
	assert.Empty(t, explore(t, queueSDK(false), sweeper, func(e *strategytest.Exploration, _ planted.Store) { e.Hints = hints }).errors)
}

func TestEachDiffOfTheGivenConfigIsAFinding(t *testing.T) {
	t.Parallel()
	run := explore(t, queueSDK(false), `
		variable "code" {
			default   = "HUNTER2"
			sensitive = true
		}
		resource "cloud_habit" "a" {
			name = "a"
			code = var.code
			kind = "int"
			tags = { team = "x" }
		}`, nil)
	for _, attribute := range []string{"code", "kind", "tags", "class"} {
		assert.Contains(t, run.fixes(), attribute+" PerpetualDiff")
	}
	assert.NotContains(t, strings.ToLower(run.errors+run.logged), "hunter2", "the server puts it in lower case")
}

func TestExploreTouchesNothingThatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	const tree = "resource \"cloud_tree\" \"a\" {\nname = \"a\"\nprefix = \"ours-\"\n}"
	others := []string{"A", "OURS-1", "other", "ours"} // a create overwrites what has its name
	run := explore(t, queueSDK(false), tree, holding(t, others...))
	assert.Empty(t, run.errors)
	assert.Equal(t, others, run.store.Names())
	assert.Contains(t, run.logged, "never tried namespace: it looks like a token or a namespace")
	assert.Contains(t, run.logged, "never tried url: it looks like an address")

	for _, value := range []string{`""`, `"ours"`, `"/"`, "null"} {
		hints := file(t, "hints", `resource "cloud_tree" { values = { prefix = [`+value+`] } }`)
		run := explore(t, queueSDK(false), tree, func(e *strategytest.Exploration, _ planted.Store) { e.Hints = hints })
		assert.Contains(t, run.errors, "would empty or widen", value)
	}
}

func TestExploreDestroysWhatResistsAndListsTheRest(t *testing.T) {
	t.Parallel()
	const vault = `resource "cloud_vault" "a" { name = "a" }`
	run := explore(t, queueSDK(false), vault, func(e *strategytest.Exploration, _ planted.Store) {
		e.Hints = file(t, "hints", `resource "cloud_vault" { leave = ["sealed"] }`)
	})
	assert.Empty(t, run.errors)
	assert.Empty(t, run.store.Names())

	run = explore(t, queueSDK(false), vault, nil)
	assert.Contains(t, run.errors, "left: cloud_vault.a with the id generated-a: it is locked")
}

func TestOneBadChangeCostsOnlyItself(t *testing.T) {
	t.Parallel()
	const poison = `resource "cloud_poison" "a" { name = "a" }`
	resets := 0
	run := explore(t, queueSDK(false), poison, func(e *strategytest.Exploration, store planted.Store) {
		e.Timeout = time.Second
		e.Reset = func(context.Context) error {
			resets++
			return os.Remove(filepath.Join(string(store), planted.Spoiled))
		}
	})
	assert.Empty(t, run.errors)
	assert.Equal(t, 1, resets)
	assert.Contains(t, run.logged, "to 3 of 4 attributes")
	assert.Contains(t, run.logged, "cloud_poison.slow = true: it took too long")

	run = explore(t, queueSDK(false), poison, func(e *strategytest.Exploration, _ planted.Store) { e.Timeout = time.Second })
	assert.Contains(t, run.logged, "a change spoiled the server, and there is no reset command")
}

func TestExploreWaiversAndImportIDs(t *testing.T) {
	t.Parallel()
	run := explore(t, queueSDK(false), aQueue, func(e *strategytest.Exploration, _ planted.Store) {
		e.Waivers = []strategytest.Waiver{{Class: strategytest.PerpetualDiff, Attribute: "cloud_queue.*", Reason: "later"}}
		e.Hints = file(t, "hints", `
			resource "cloud_queue" { import_id = "no-${self.name}" }
			waiver "Crash" "cloud_queue.retries" { reason = "later" }`)
	})
	assert.NotRegexp(t, "PerpetualDiff|Crash|ImportReplaces", run.errors)
	assert.Contains(t, run.errors, "PerpetualReplace")
	assert.Contains(t, run.logged, `cannot import "no-jobs`)
}

func TestExploreRefusesBeforeItCreatesAnything(t *testing.T) {
	t.Parallel()
	type edit = func(*strategytest.Exploration, planted.Store)
	hints := func(text string) edit {
		return func(e *strategytest.Exploration, _ planted.Store) { e.Hints = file(t, "hints", text) }
	}
	forQueue := func(text string) edit { return hints(`resource "cloud_queue" { ` + text + ` }`) }
	for want, e := range map[string]edit{
		"It would create cloud_queue.a": func(e *strategytest.Exploration, _ planted.Store) { e.Disposable = false },
		"has a type that matches":       func(e *strategytest.Exploration, _ planted.Store) { e.Resource = "x" },
		"needs one of Protocol5":        func(e *strategytest.Exploration, _ planted.Store) { e.Server = strategytest.Server{} },
		`has a block provider "cloud"`:  func(e *strategytest.Exploration, _ planted.Store) { e.Server.Config = "" },
		"could not be configured":       func(e *strategytest.Exploration, _ planted.Store) { e.Server.Config = `token = "t"` },
		"give a directory":              func(e *strategytest.Exploration, _ planted.Store) { e.Dir = "nowhere" },
		"needs a reason": func(e *strategytest.Exploration, _ planted.Store) {
			e.Waivers = []strategytest.Waiver{{Class: strategytest.Crash}}
		},
		"the config has no such resource":      hints(`resource "cloud_queues" {}`),
		"Unsupported argument":                 forQueue(`value = {}`),
		`there is no attribute "sise"`:         forQueue(`leave = ["sise"]`),
		`there is no attribute "zone"`:         forQueue(`values = { zone = [] }`),
		"size needs a list of values":          forQueue(`values = { size = 1 }`),
		"value 2 of size must be a number":     forQueue(`values = { size = [1, "x"] }`),
		"values must map each path to a list":  forQueue(`values = [1]`),
		"would empty or widen a name, a path ": forQueue(`values = { name = ["job"] }`),
	} {
		run := explore(t, queueSDK(false), aQueue, e)
		assert.Contains(t, run.errors, want)
		assert.Empty(t, run.findings)
	}
}

func TestAConfigThatDoesNotApplyLeavesNothing(t *testing.T) {
	t.Parallel()
	run := explore(t, queueSDK(false), aQueue+"\nresource \"cloud_queue\" \"b\" {\nname = \"b\"\nowner = \"nobody\"\n}", nil)
	assert.Contains(t, run.errors, "cloud_queue.b does not apply: there is no user nobody")
	assert.Empty(t, run.store.Names())
}

func TestABudgetEndsTheChanges(t *testing.T) {
	t.Parallel()
	run := explore(t, queueSDK(false), aQueue, func(e *strategytest.Exploration, _ planted.Store) { e.Budget = time.Nanosecond })
	assert.Contains(t, run.errors, "no change could be tried")
	assert.Contains(t, run.logged, "the time ran out")
	assert.Empty(t, run.store.Names())
}
