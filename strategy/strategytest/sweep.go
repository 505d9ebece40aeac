package strategytest

import (
	"context"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/strategy"
)

// A Sweep holds a planner to its promises under every fault. It applies one
// update to learn its calls, then repeats it on a fresh cloud with each call in
// turn refused, throttled, applied with its reply lost, hung to the timeout, and
// cancelled. Where the update then fails, it adds each of those to each later
// call as a second fault.
//
// After every run the machine must be in the power state it was found in or the
// one the config asks for; state must equal a fresh read; what could be undone
// must be; and the next apply must finish the update and leave an empty plan.
type Sweep struct {
	// Resource has the planner attached.
	Resource *schema.Resource
	// Before is the config to create it with, and After the one to update it to.
	// Both are the body of a resource block.
	Before, After string
	// Cloud returns a new, empty cloud whose calls go through f.
	Cloud func(f *Faults) Cloud
	// Irreversible names the steps that this update cannot undo. After a failure
	// they, and what ran before them, may stay in place; no other step may.
	Irreversible []string
	// Sample, if not zero, runs only that many single faults and as many pairs,
	// the same ones each time. Set the environment variable INPLACE_SEED to any text,
	// such as a commit's hash, to draw others.
	Sample int
}

// A Cloud is the fake that one run of a [Sweep] works on.
type Cloud struct {
	// Meta is the provider's meta value.
	Meta any
	// Power tells the truth about a machine, without a call through the Faults.
	Power func(id string) strategy.Power
	// Prepare, if set, runs between the create and the update: to stop the
	// machine, say.
	Prepare func(ctx context.Context, id string) error
}

// A SweepCount is how much a sweep ran.
type SweepCount struct {
	// Calls is how many the update makes with no fault.
	Calls int
	// Singles and Pairs count the runs with one fault and with two.
	Singles, Pairs int
}

const seedVariable = "INPLACE_SEED"

// mostReports is how many failing runs a sweep reports before it gives up.
const mostReports = 5

// Run sweeps, reports each broken promise to t with the faults and calls that
// led to it, and logs the count.
func (s Sweep) Run(t testing.TB) SweepCount {
	t.Helper()
	r, err := newSweeper(s)
	if err != nil {
		t.Errorf("sweep: %v", err)
		return SweepCount{}
	}
	if seed := os.Getenv(seedVariable); seed != "" && s.Sample > 0 {
		t.Logf("to draw the same faults again, set %s=%s", seedVariable, seed)
	}
	reports := 0
	try := func(faults ...fault) outcome {
		t.Helper()
		o := r.run(faults)
		if len(o.broken) > 0 {
			reports++
			t.Errorf("sweep: with faults %v:\n  - %s\nerror: %v\ncalls: %s", faults, strings.Join(o.broken, "\n  - "), o.err, strings.Join(o.calls, ", "))
		}
		return o
	}

	calls := try().calls
	count := SweepCount{Calls: len(calls)}
	if reports > 0 {
		return count
	}
	var pairs [][]fault
	for _, single := range s.sample(faultsFrom(nil, calls)) {
		if reports == mostReports {
			return count
		}
		count.Singles++
		if o := try(single...); o.err != nil {
			pairs = append(pairs, faultsFrom(single, o.calls)...)
		}
	}
	if reports > 0 {
		return count // pairs would only say it again
	}
	for _, pair := range s.sample(pairs) {
		if reports == mostReports {
			return count
		}
		count.Pairs++
		try(pair...)
	}
	t.Logf("sweep: %d calls, %d single faults, %d of their %d pairs", count.Calls, count.Singles, count.Pairs, len(pairs))
	return count
}

// faultsFrom returns earlier with one more fault, for each later call and kind.
func faultsFrom(earlier []fault, calls []string) [][]fault {
	var out [][]fault
	for i, name := range calls {
		for _, kind := range faultKinds {
			// A second Ctrl-C is a kill, not a cancellation.
			if len(earlier) == 0 || i > earlier[0].call && (kind != cancelled || earlier[0].kind != cancelled) {
				out = append(out, append(slices.Clip(earlier), fault{i, name, kind}))
			}
		}
	}
	return out
}

func (s Sweep) sample(all [][]fault) [][]fault {
	if s.Sample <= 0 || s.Sample >= len(all) {
		return all
	}
	seed := uint64(len(s.After)) + uint64(crc32.ChecksumIEEE([]byte(os.Getenv(seedVariable))))
	random := rand.New(rand.NewPCG(uint64(len(all)), seed))
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:s.Sample]
}
