package decide

import (
	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tree"
)

// An Amendment is a config with what it leaves out filled in.
type Amendment struct {
	Values
	// Sets is what the config sets as it is written.
	Sets *record.Part
	// Kept lists the attributes in which something stays because no config has set it.
	Kept []*tree.Node
	// Doubtful lists the collections whose blocks cannot be planned before the apply.
	Doubtful []cty.Path

	pins []pin
}

// Values are a part of a config, and what a host is to plan it from.
type Values struct{ Config, Proposed cty.Value }

// A pin is a value that must be in the plan, whatever the host makes of it.
type pin struct {
	path  cty.Path
	value cty.Value
	// If the list at this path is planned as it was, its blocks are in the old order,
	// and the pin is not needed.
	list    cty.Path
	oldList cty.Value
}

// Pin returns the host's plan with the values that SDK v2 may have lost: it runs a
// StateFunc on what is kept, and takes "" in a computed attribute for no change.
func (a *Amendment) Pin(planned cty.Value) cty.Value {
	pinned := planned
	for _, p := range a.pins {
		if p.list == nil || !ctyedit.Get(planned, p.list).RawEquals(p.oldList) {
			pinned = ctyedit.Set(pinned, p.path, p.value)
		}
	}
	return pinned
}
