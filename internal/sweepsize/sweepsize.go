// Package sweepsize lets this module's long tests be quick under "make test" and
// thorough under "make sweep", by the variable INPLACE_SWEEP.
package sweepsize

import (
	"os"
	"strconv"
)

// Full reports whether INPLACE_SWEEP asks for more than the quick run.
func Full() bool { return os.Getenv("INPLACE_SWEEP") != "" }

// Sample returns a fault sweep's Sample: quick by default, the number that
// INPLACE_SWEEP holds, or 0 for every pair of faults if it is "all". Otherwise it
// is a bound that only the updates of every attribute at once exceed. Those have an
// hour of pairs each.
func Sample(quick int) int {
	setting := os.Getenv("INPLACE_SWEEP")
	if n, err := strconv.Atoi(setting); err == nil {
		return n
	}
	switch setting {
	case "":
		return quick
	case "all":
		return 0
	}
	return 5000
}
