package strategytest

import (
	"context"
	"os"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/strategy"
)

// A Sweep holds an update to its promises under every fault, whether or not a
// planner makes it. It applies one update to learn its calls, then repeats it on a fresh cloud with each call in
// turn refused, throttled, applied with its reply lost, hung to the timeout, and
// cancelled. Where the update then fails, it adds each of those to each later
// call as a second fault.
//
// It also makes each write a slow operation: the cloud accepts it, and then refuses
// every write for 45 seconds of virtual time. Reads go on, and the power state does
// not show it. It tries that alone, with a Ctrl-C, with the reply lost, and as a
// second fault. The fake needs no code for this.
//
// After every run the machine must be in the power state it was found in or the
// one the config asks for; state must equal a fresh read; what could be undone
// must be; and the next apply must finish the update and leave an empty plan.
type Sweep struct {
	// Resource is an SDK v2 resource, which gets [Cloud.Meta].
	Resource *schema.Resource
	// Before is the config to create it with, and After the one to update it to.
	// Both are the body of a resource block.
	Before, After string
	// Cloud returns a new, empty cloud whose calls go through f.
	Cloud func(f *Faults) Cloud
	// Irreversible names the steps that this update cannot undo. After a failure
	// they, and what ran before them, may stay in place; no other step may.
	Irreversible []string
	// Sample, if not zero, runs only that many single faults, as many pairs and as
	// many runs with a slow operation, the same ones each time. Set the environment
	// variable INPLACE_SEED to any text, such as a commit's hash, to draw others.
	Sample int
	// Reads and Writes name the calls that the sweep would sort wrongly. A "*"
	// stands for any text, and Writes wins where both match.
	//
	// Only a write can be slow, or be refused during a slow operation. By itself
	// the sweep takes a call for a read if a refresh makes it, if it is a GET
	// request, or if its name has a word such as get, list, describe or wait.
	Reads, Writes []string

	// Type, given in place of Resource, names a resource type of [Cloud.Server].
	Type string
	// Unwrapped serves Resource without [strategy.Wrap]. Set it if your provider has no
	// wrapper: one reads the resource again after a failure, and so mends a false state.
	Unwrapped bool
	// Synctest says that the sweep runs inside [testing/synctest.Test], and takes its time
	// from there. Then a waiter that uses package time, such as the SDK's
	// retry.StateChangeConf, does not really wait either.
	Synctest bool
	// Waivers accept the promises that the update is known to break.
	Waivers []SweepWaiver
}

// A Cloud is the fake that one run of a [Sweep] works on.
type Cloud struct {
	// Meta is the provider's meta value.
	Meta any
	// Power tells the truth about a machine, without a call through the Faults.
	// Leave it nil for a resource with no power state.
	Power func(id string) strategy.Power
	// Prepare, if set, runs between the create and the update: to stop the
	// machine, say.
	Prepare func(ctx context.Context, id string) error
	// Server, given in place of Meta, is a new provider that uses this cloud.
	Server Server
}

// A SweepCount is how much a sweep ran.
type SweepCount struct {
	// Calls is how many the update makes with no fault.
	Calls int
	// Singles and Pairs count the runs with one fault and with two, but for those
	// that Slow counts.
	Singles, Pairs int
	// Slow counts the runs with a slow operation, alone or as a second fault.
	Slow int
	// Failed counts the runs that broke a promise, and Waived those that broke only
	// promises that are waived.
	Failed, Waived int
}

// Run sweeps, and logs the count. It fails the test for the first five kinds of run that
// break a promise, each with the faults and calls that led to it, and counts them all.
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
	tally := newTally(t, s.Waivers)
	// try makes one round of runs, and returns how many that is. It hands each update
	// that fails to onFailure, unless it broke a promise: a second fault would only say
	// that again.
	try := func(runs [][]fault, onFailure func(outcome)) int {
		t.Helper()
		for _, faults := range runs {
			if o := r.run(faults); tally.passes(o) && o.err != nil && onFailure != nil {
				onFailure(o)
			}
		}
		return len(runs)
	}

	faultless := r.run(nil)
	count := SweepCount{Calls: len(faultless.calls)}
	if !tally.passes(faultless) {
		count.Failed = 1
		return count
	}

	sample := sampler{takesAll: s.Sample <= 0, salt: len(s.After)}
	var pairs, slowPairs [][]fault
	addSlowPairs := func(o outcome) { slowPairs = append(slowPairs, withOneMore(o.faults, o.calls, slowKinds)...) }
	singles := withOneMore(nil, faultless.calls, failureKinds)
	count.Singles = try(sample.draw(singles, s.Sample), func(o outcome) {
		pairs = append(pairs, withOneMore(o.faults, o.calls, failureKinds)...)
		addSlowPairs(o)
	})
	count.Pairs = try(sample.draw(pairs, s.Sample), nil)

	// The slow runs share one sample, of which the singles get up to half.
	slowSingles := withOneMore(nil, faultless.calls, slowKinds)
	count.Slow = try(sample.draw(slowSingles, s.Sample-s.Sample/2), addSlowPairs)
	count.Slow += try(sample.draw(slowPairs, s.Sample-count.Slow), nil)

	count.Failed, count.Waived = tally.failed, tally.waived
	tally.finish(sample.takesAll)
	t.Logf("sweep: %d calls, %d single faults, %d of their %d pairs, %d of %d runs with a slow operation",
		count.Calls, count.Singles, count.Pairs, len(pairs), count.Slow, len(slowSingles)+len(slowPairs))
	if len(slowSingles) == 0 {
		t.Logf("sweep: no call looks like a write, so none was slow; name the writes in Sweep.Writes")
	}
	return count
}
