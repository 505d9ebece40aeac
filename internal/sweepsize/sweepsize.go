// Package sweepsize lets this module's fault sweeps be quick under "make test"
// and exhaustive under "make sweep".
package sweepsize

import "os"

// Sample returns n for use as a sweep's Sample, or 0, which runs every fault, if
// INPLACE_SWEEP is "full".
func Sample(n int) int {
	if os.Getenv("INPLACE_SWEEP") == "full" {
		return 0
	}
	return n
}
