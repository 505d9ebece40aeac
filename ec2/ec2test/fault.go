package ec2test

import (
	"cmp"
	"slices"
)

// claimFault uses up one turn of the fault that applies to call, if any does.
func (c *Cloud) claimFault(call Call) *fault {
	c.mu.Lock()
	c.faults = slices.DeleteFunc(c.faults, func(f *fault) bool { return f.left == 0 })
	faults := slices.Clone(c.faults)
	c.mu.Unlock()

	for _, f := range faults {
		if f.Action != "" && f.Action != call.Action || f.Match != nil && !f.Match(call) {
			continue
		}
		c.mu.Lock()
		claimed := f.left != 0
		if f.left > 0 {
			f.left--
		}
		c.mu.Unlock()
		if claimed {
			return f
		}
	}
	return nil
}

func (f *fault) refusal() *refusal {
	code := cmp.Or(f.Code, "InjectedFault")
	return &refusal{cmp.Or(f.Status, statusOf(code)), code, cmp.Or(f.Message, "Injected fault.")}
}
