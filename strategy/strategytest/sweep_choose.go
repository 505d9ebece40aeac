package strategytest

import (
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
)

const seedVariable = "INPLACE_SEED"

// withOneMore returns the faults of new runs. Each has the earlier faults, and then
// a fault of one of the kinds in one of the later calls.
func withOneMore(earlier []fault, calls []loggedCall, kinds []faultKind) [][]fault {
	firstCall, wasCancelled := 0, false
	for _, f := range earlier {
		firstCall = f.call + 1
		wasCancelled = wasCancelled || f.kind.cancels()
	}
	var runs [][]fault
	for i := firstCall; i < len(calls); i++ {
		canBeSlow := calls[i].isWrite && !calls[i].metBusy
		for _, kind := range kinds {
			if kind.isSlow() && !canBeSlow {
				continue
			}
			if kind.cancels() && wasCancelled {
				continue // a second Ctrl-C is a kill, not a cancellation
			}
			runs = append(runs, append(slices.Clip(earlier), fault{i, calls[i].name, kind}))
		}
	}
	return runs
}

// sample returns size of the runs, or all of them if s takes no sample.
func (s Sweep) sample(runs [][]fault, size int) [][]fault {
	if s.Sample <= 0 || size >= len(runs) {
		return runs
	}
	seed := uint64(len(s.After)) + uint64(crc32.ChecksumIEEE([]byte(os.Getenv(seedVariable))))
	random := rand.New(rand.NewPCG(uint64(len(runs)), seed))
	random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
	return runs[:size]
}
