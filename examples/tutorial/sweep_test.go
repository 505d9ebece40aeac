package main

import (
	"testing"

	"github.com/inplace/inplace/strategy/strategytest"
)

var resizeSweep = strategytest.Sweep{
	Resource: resourceServer(),
	Before:   "disk_gb = 20\nsize = \"small\"",
	After:    "disk_gb = 30\nsize = \"large\"",
	Cloud: func(f *strategytest.Faults) strategytest.Cloud {
		fake := &fakeCloud{faults: f}
		return strategytest.Cloud{Meta: fake, Power: fake.power}
	},
	Sample: 100,
}

func TestSweep(t *testing.T) {
	resizeSweep.Run(t)
}
