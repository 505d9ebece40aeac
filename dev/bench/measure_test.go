package bench

import (
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

// measure returns the median CPU nanoseconds of each function, taking turns between
// them. Each must report true, so that a quick wrong answer cannot pass for speed.
func measure(b *testing.B, fs ...func() bool) []float64 {
	b.Helper()
	const (
		batchTime = 20 * time.Millisecond // long enough to pay for its own garbage
		rounds    = 7
	)
	batch := func(f func() bool, n int) float64 {
		start := cpuTime(b)
		for range n {
			if !f() {
				b.Fatal("wrong answer")
			}
		}
		return float64(cpuTime(b)-start) / float64(n)
	}
	sizes, samples := make([]int, len(fs)), make([][]float64, len(fs))
	for i, f := range fs {
		n := 1
		for batch(f, n)*float64(n) < float64(batchTime) {
			n *= 2
		}
		sizes[i] = n
	}
	for b.Loop() {
		for range rounds {
			for i, f := range fs {
				samples[i] = append(samples[i], batch(f, sizes[i]))
			}
		}
	}
	medians := make([]float64, len(fs))
	for i, s := range samples {
		slices.Sort(s)
		medians[i] = s[len(s)/2]
	}
	b.ReportMetric(medians[0], "ns/op")
	return medians
}

// cpuTime is what this process has used, garbage collection included. Unlike the
// clock, it does not run while another process has the core.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// race reports the time of ours, and how many times as fast as peer it is.
func race(b *testing.B, ours, peer func() bool) {
	c := measure(b, ours, peer)
	b.ReportMetric(c[1], "peer-ns/op")
	b.ReportMetric(c[1]/c[0], "times-as-fast")
}

// grow reports how many times the time and memory of small the tenfold input takes.
func grow(b *testing.B, small, large func() bool) {
	c := measure(b, small, large)
	b.ReportMetric(c[1]/c[0], "time-at-10x")
	b.ReportMetric(coldBytes(large)/coldBytes(small), "memory-at-10x")
}

// coldBytes returns what a call allocates when no pooled buffer is at hand.
func coldBytes(f func() bool) float64 {
	runtime.GC()
	runtime.GC() // a pool empties over two collections
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}
