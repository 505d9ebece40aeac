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

// A sampler draws the runs that a sweep makes.
type sampler struct {
	takesAll bool
	salt     int // so that sweeps with as many runs do not all draw the same ones
}

// draw returns size of the runs, unless the sampler takes all.
func (s sampler) draw(runs [][]fault, size int) [][]fault {
	if s.takesAll || size >= len(runs) {
		return runs
	}
	seed := uint64(s.salt) + uint64(crc32.ChecksumIEEE([]byte(os.Getenv(seedVariable))))
	random := rand.New(rand.NewPCG(uint64(len(runs)), seed))
	random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
	return runs[:size]
}
