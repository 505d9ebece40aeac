package explore

import (
	"context"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tfdir"
)

const (
	// DefaultBudget is how long a run takes at most, its last destroys apart.
	DefaultBudget = 10 * time.Minute
	DefaultSeed   = 1
)

// Options say what to explore. Provider and Dir are required.
type Options struct {
	// Provider is not configured yet, and Block is what to configure it with.
	Provider *engine.Provider
	Block    cty.Value
	Dir      *tfdir.Dir
	Hints    Hints
	// Types is a glob for the resource types to change. The others are only created.
	Types  string
	Seed   uint64
	Budget time.Duration
	// Timeout bounds each call for a changed config. Zero goes by how long the resource took.
	Timeout time.Duration
	// Reset, if not nil, empties a server that a change has spoiled.
	Reset func(context.Context) error
	// Abort, if not nil, ends the calls to the provider, and so the destroys too.
	Abort context.Context
	// Progress, if not nil, is told of each resource.
	Progress func(text string)
}
