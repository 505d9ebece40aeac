// Package sweepsize lets this module's long tests be quick under "make test" and
// thorough under "make sweep", by the variable INPLACE_SWEEP.
package sweepsize

import "os"

// Full reports whether INPLACE_SWEEP asks for more than the quick run.
func Full() bool { return os.Getenv("INPLACE_SWEEP") != "" }

// Sample returns a fault sweep's Sample: quick by default, 0 for every pair of
// faults if INPLACE_SWEEP is "all", and otherwise a bound that only the updates
// of every attribute at once exceed. Those have an hour of pairs each.
func Sample(quick int) int {
	switch {
	case !Full():
		return quick
	case os.Getenv("INPLACE_SWEEP") == "all":
		return 0
	}
	return 5000
}
