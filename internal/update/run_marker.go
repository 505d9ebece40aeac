package update

import (
	"context"
	"strings"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/decide"
)

func (r *run) usesMarker() bool { return r.machine.Marker != nil && r.table.Recovery != nil }

// readMarker returns the machine's marker. If that cannot be read, it returns what
// the last refresh saw.
func (r *run) readMarker(ctx context.Context) string {
	if !r.usesMarker() {
		return ""
	}
	ctx, cancel := r.clock.WithTimeout(ctx, callTimeout)
	defer cancel()
	value, err := fetch(ctx, r.caller, r.machine.Marker.ReadMarker)
	if err != nil {
		return r.decision.Power.Marker
	}
	return value
}

// mark records the state to return to, before the machine leaves it.
func (r *run) mark(ctx context.Context) {
	if !r.usesMarker() || r.marked || r.plan.keepsMarker {
		return
	}
	ctx, cancel := clock.Detach(ctx, callTimeout)
	defer cancel()
	r.marked = true // even after an error, which may be a lost reply
	if err := r.writeMarker(ctx, decide.FormatMarker(r.plan.final)); err != nil {
		r.markFailed = true
		r.warn("could not write the %s marker, so the %s would have stayed down had the provider been killed during this update: %w",
			decide.MarkerKey, r.table.Noun, err)
	}
}

func (r *run) writeMarker(ctx context.Context, value string) error {
	return r.caller.call(ctx, func(ctx context.Context) error { return r.machine.Marker.WriteMarker(ctx, value) })
}

// unmark removes the marker. If the cloud refuses that, it blanks the value: a marker
// that stayed would start the machine after its owner has stopped it.
func (r *run) unmark(ctx context.Context) {
	if !r.usesMarker() || !r.marked {
		return
	}
	unmarking := newBudget(ctx, attempts*callTimeout)
	err := unmarking.insist(ctx, attempts, func(ctx context.Context) error {
		if r.markFailed {
			if value, err := fetch(ctx, r.caller, r.machine.Marker.ReadMarker); err == nil && strings.TrimSpace(value) == "" {
				return nil
			}
		}
		return r.writeMarker(ctx, "")
	})
	if err == nil {
		return
	}
	blank := func(ctx context.Context) error { return r.writeMarker(ctx, decide.BlankMarker) }
	if newBudget(ctx, callTimeout).try(ctx, blank) == nil {
		r.warn("could not remove the %s marker, so it was left blank, which does no harm: %w", decide.MarkerKey, err)
		return
	}
	r.warn("could not remove the %s marker; the next apply will: %w", decide.MarkerKey, err)
}
