package differential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard) // the SDK's debug lines
	m.Run()
}

// A trial is one change, planned without and with a table.
type trial struct {
	change
	host   host
	oracle oracle
	plain  engine.Plan
	tabled engine.Plan
	err    error // of the plan with the table
}

// A verdict names what a trial showed. An error is a broken promise.
type verdict func(trial) (string, error)

var errSkipped = errors.New("the plain resource cannot plan it")

// A rig is one random resource, served without and with a table.
type rig struct {
	host          host
	plain, tabled *engine.Resource
}

func newRig(h host, attributes []attribute, table strategy.Table) (rig, error) {
	drive := func(table *strategy.Table) (*engine.Resource, error) {
		server, err := h.serve(attributes, table)
		if err != nil {
			return nil, err
		}
		return engine.New(context.Background(), server, engine.TypeName, "")
	}
	plain, err := drive(nil)
	if err != nil {
		return rig{}, errSkipped
	}
	tabled, err := drive(&table)
	return rig{h, plain, tabled}, err
}

func (r rig) try(c change, judge verdict) (string, error) {
	ctx := context.Background()
	t := trial{change: c, host: r.host, oracle: oracle{r.host.framework}}
	if planned := r.planPlain(ctx, &t); !planned {
		return "", errSkipped
	}
	t.tabled, t.err = r.tabled.Plan(ctx, t.plain.Prior, t.plain.Config)
	outcome, err := judge(t)
	if err != nil {
		err = fmt.Errorf("%w\nplain: %s %v\nwith the table: %s %v %v %s\nstate: %#v\nplanned: %#v",
			err, t.plain.Action, t.plain.Replace, t.tabled.Action, t.tabled.Replace, t.tabled.Diagnostics.Warnings(), fmt.Sprint(t.err), t.plain.Prior.Value, t.plain.Planned)
	}
	return outcome, err
}

func (r rig) planPlain(ctx context.Context, t *trial) (planned bool) {
	defer func() { _ = recover() }() // the SDK panics on some sets
	created, err := r.plain.Run(ctx, engine.State{}, hcl(t.attributes, t.before))
	if err != nil {
		return false
	}
	t.plain, err = r.plain.RefreshAndPlan(ctx, created.State, hcl(t.attributes, t.after))
	return err == nil
}

// mostFailures is how many failures end the search on one host.
const mostFailures = 5

// explore plans random changes on every host, and shrinks those that fail. Each
// of the outcomes named must come up.
func explore(t *testing.T, tableFor func([]attribute) strategy.Table, judge verdict, outcomes ...string) {
	cases, err := strconv.Atoi(cmp.Or(os.Getenv("INPLACE_CASES"), "400"))
	require.NoError(t, err)
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			tryAlone := func(c change) error {
				r, err := newRig(h, c.attributes, tableFor(c.attributes))
				if err == nil {
					_, err = r.try(c, judge)
				}
				return err
			}
			fails := func(c change) bool { err := tryAlone(c); return err != nil && !errors.Is(err, errSkipped) }
			seen := map[string]int{}
			failures := 0
			for seed, done := uint64(0), 0; done < cases && failures < mostFailures; seed++ {
				g := generator{rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(os.Getenv("INPLACE_CASES_SEED"))))))}
				attributes := g.attributes(0, false)
				r, rigErr := newRig(h, attributes, tableFor(attributes))
				for range 8 {
					c := change{attributes: attributes, before: g.object(attributes, false)}
					c.after = g.edit(attributes, c.before)
					outcome, err := "", rigErr
					if err == nil {
						outcome, err = r.try(c, judge)
					}
					if errors.Is(err, errSkipped) {
						continue
					}
					if err != nil {
						c = shrink(c, fails)
						t.Errorf("seed %d: %v\n%v", seed, tryAlone(c), c)
						failures++
						break
					}
					seen[outcome]++
					done++
				}
			}
			t.Log(seen)
			for _, outcome := range outcomes {
				require.Greater(t, seen[outcome], cases/50, "too few cases of %q", outcome)
			}
		})
	}
}

// hostMeansIt reports whether the plain resource replaces for something that really
// changes. If not, a table may cancel the replacement.
func (t trial) hostMeansIt() bool {
	return slices.ContainsFunc(t.plain.Replace, func(path string) bool {
		name, _, _ := strings.Cut(path, ".")
		a := t.attributes[slices.IndexFunc(t.attributes, func(a attribute) bool { return a.name == name })]
		// SDK v2 garbles some sets of blocks, and then replaces for a config that is already
		// applied, or for a value that comes out as it was.
		asItWas := t.untouched(a) || t.plain.Planned.GetAttr(name).RawEquals(t.plain.Prior.Value.GetAttr(name))
		garbled := !t.host.framework && hasSetOfBlocks(a) && asItWas
		return !garbled && !t.oracle.sameAt(t.attributes, t.plain.Prior.Value, t.after, path)
	})
}

func hasSetOfBlocks(a attribute) bool {
	return a.kind == blockSet || slices.ContainsFunc(a.fields, hasSetOfBlocks)
}

func hasDefault(a attribute) bool {
	return a.is(withDefault) || slices.ContainsFunc(a.fields, hasDefault)
}

func hasComputedField(a attribute) bool {
	return slices.ContainsFunc(a.fields, func(field attribute) bool { return field.is(computed) || hasComputedField(field) })
}

// miscounted reports whether state has more or fewer blocks than the config that was
// applied. SDK v2 drops or doubles some blocks of a set that have a computed field, and
// only a Read that sets the attribute mends that.
func (t trial) miscounted(a attribute) bool {
	stored := countStored(a, fieldOf(t.plain.Prior.Value, a.name))
	return hasSetOfBlocks(a) && hasComputedField(a) && stored != countConfigured(a, t.before.fields[a.name])
}

// untouched reports whether the config of an attribute is the one that was applied.
func (t trial) untouched(a attribute) bool {
	return hcl([]attribute{a}, t.before) == hcl([]attribute{a}, t.after)
}

func (t trial) mayCancel() bool {
	return t.host.wrapped && t.plain.Action == engine.Replace && !t.hostMeansIt()
}

// hardToForecast reports whether one of the paths lies in the kind of attribute for
// which the manual says that a table with no wrapper cannot be sure of the SDK's
// answer: one with a computed part or a set of blocks, or a collection that a hook forces.
func (t trial) hardToForecast(paths ...string) bool {
	var hard func(a attribute) bool
	hard = func(a attribute) bool {
		forcedCollection := a.is(replacesIf) && !a.scalar()
		return forcedCollection || a.kind == blockSet || a.is(computed) || a.is(readOnly) || slices.ContainsFunc(a.fields, hard)
	}
	return slices.ContainsFunc(t.attributes, func(a attribute) bool {
		return hard(a) && slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, a.name) })
	})
}

func (t trial) checkWarning() error {
	warned := strings.Contains(t.tabled.Diagnostics.Warnings(), "will be replaced")
	if want := t.host.wrapped && t.tabled.Action == engine.Replace; warned != want {
		return fmt.Errorf("warned of a replacement: %v", warned)
	}
	return nil
}

func asPlain(t trial) (string, error) {
	switch {
	case t.err != nil:
		return "", t.err
	case t.tabled.Action == engine.Update && t.mayCancel():
		return "cancelled", t.checkWarning()
	case t.tabled.Action != t.plain.Action:
		return "", errors.New("the action differs")
	case !t.tabled.Planned.RawEquals(t.plain.Planned):
		return "", fmt.Errorf("the planned values differ: %#v", t.tabled.Planned)
	case t.tabled.Action != engine.Replace && len(t.tabled.Diagnostics) > len(t.plain.Diagnostics):
		return "", errors.New("there is a warning")
	}
	return string(t.plain.Action), t.checkWarning()
}

func TestASilentTableChangesNothing(t *testing.T) {
	silent := func([]attribute) strategy.Table { return strategy.Table{Default: strategy.Live} }
	explore(t, silent, asPlain, "no-op", "update", "replace")
}

// ruled returns the attribute that gets the rule: the first whose value only the
// config decides.
func ruled(attributes []attribute) attribute {
	var byHook func(a attribute) bool
	byHook = func(a attribute) bool {
		rediffed := !a.scalar() && a.is(computed) && a.is(replacesIf) // ForceNew alters the SDK's plan for it
		return rediffed || a.is(readOnly) || a.is(writeOnly) || a.is(recomputedIf) || a.is(keepsState) || a.is(setByHook) || slices.ContainsFunc(a.fields, byHook)
	}
	return attributes[slices.IndexFunc(attributes, func(a attribute) bool { return !byHook(a) })]
}

func TestAReplaceRuleReplacesExactlyForARealChange(t *testing.T) {
	table := func(attributes []attribute) strategy.Table {
		return strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.On(ruled(attributes).name).Replace("the rule says so")}}
	}
	explore(t, table, func(t trial) (string, error) {
		a := ruled(t.attributes)
		same := t.oracle.same(a, fieldOf(t.plain.Prior.Value, a.name), t.after.fields[a.name])
		// The framework plans a block that leaves a field to the cloud beside its likeness.
		gainsABlock := countStored(a, t.plain.Planned.GetAttr(a.name)) > countStored(a, t.plain.Prior.Value.GetAttr(a.name))
		same = same && (!t.host.framework || !gainsABlock)
		// SDK v2 does not store every empty block, and hides some changes in sets. What it
		// plans nothing for must not replace, or it would at every plan.
		unplanned := !t.host.framework && t.plain.Config.GetAttr(a.name).IsWhollyKnown() && !t.oracle.plansAChange(t.plain, a.name)
		ambiguous := t.oracle.ambiguous(a, t.before.fields[a.name]) || t.oracle.ambiguous(a, t.after.fields[a.name])
		switch {
		case t.err != nil:
			return "", t.err
		case !t.host.framework && (lostOnRefresh(a, t.before.fields[a.name]) || lostOnRefresh(a, t.after.fields[a.name])):
			return "a block that the plain resource loses", t.checkWarning()
		case !t.host.framework && t.miscounted(a) && t.oracle.plansAChange(t.plain, a.name):
			return "a set that the plain resource stores wrongly", t.checkWarning()
		case t.host.framework && t.untouched(a) && hasSetOfBlocks(a) && t.oracle.plansAChange(t.plain, a.name) && hasDefault(a):
			return "a set that the plain resource garbles with its defaults", t.checkWarning()
		case !t.host.wrapped && ambiguous && !unplanned:
			return "a limit of having no wrapper", t.checkWarning()
		case t.untouched(a):
			return asPlain(t) // it never replaces at every plan
		case ambiguous:
			return "ambiguous", t.checkWarning()
		case unplanned && !same && t.tabled.Action == engine.Replace && t.plain.Action != engine.Replace:
			return "a real change that the plain resource hides", t.checkWarning()
		case same || unplanned:
			return asPlain(t)
		case t.tabled.Action != engine.Replace:
			return "", errors.New("a real change does not replace")
		}
		return "replaced by the rule", t.checkWarning()
	}, "no-op", "update", "replaced by the rule")
}

func TestNoReplacementPassesACeiling(t *testing.T) {
	always := strategy.If("always", func(strategy.Change) bool { return true })
	table := func([]attribute) strategy.Table {
		return strategy.Table{Default: strategy.Live, Ceilings: []strategy.Ceiling{strategy.Forbid(strategy.Replace, always, "do not")}}
	}
	explore(t, table, func(t trial) (string, error) {
		refused := t.err != nil && strings.Contains(t.err.Error(), "would have to be replaced")
		culprits := t.plain.Replace
		if refused {
			_, reasons, _ := strings.Cut(t.err.Error(), "(")
			culprits = []string{reasons}
		}
		switch {
		case refused && t.plain.Action == engine.Replace:
			return "refused", nil
		case !t.host.wrapped && t.hardToForecast(culprits...) && (refused || t.tabled.Action == engine.Replace):
			return "a limit of having no wrapper", nil
		case !t.host.wrapped && t.tabled.Action == engine.Replace && !t.hostMeansIt() && t.hardToForecast(t.plain.Changed...):
			return "a limit of having no wrapper", nil // a null turns zero, only because of that attribute
		case t.tabled.Action == engine.Replace:
			return "", errors.New("a replacement passed the ceiling")
		}
		return asPlain(t)
	}, "no-op", "update", "refused")
}
