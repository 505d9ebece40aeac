package update

import (
	"context"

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
	var value string
	err := call(ctx, func(ctx context.Context) (err error) {
		value, err = r.machine.Marker.ReadMarker(ctx)
		return err
	})
	if err != nil {
		return r.decision.Power.Marker
	}
	return value
}

// mark records the state to return to, before the machine leaves it.
func (r *run) mark(ctx context.Context) {
	if !r.usesMarker() || r.marked || r.plan.foreignMarker {
		return
	}
	ctx, cancel := clock.Detach(ctx, callTimeout)
	defer cancel()
	r.marked = true // even after an error, which may be a lost reply
	err := call(ctx, func(ctx context.Context) error {
		return r.machine.Marker.WriteMarker(ctx, decide.FormatMarker(r.plan.final))
	})
	if err != nil {
		r.markFailed = true
		r.warn("could not write the %s marker, so the %s would have stayed down had the provider been killed during this update: %w",
			decide.MarkerKey, r.table.Noun, err)
	}
}

func (r *run) unmark(ctx context.Context) {
	if !r.usesMarker() || !r.marked {
		return
	}
	err := insist(ctx, callTimeout, func(ctx context.Context) error {
		if r.markFailed {
			if value, err := r.machine.Marker.ReadMarker(ctx); err == nil && value == "" {
				return nil
			}
		}
		return r.machine.Marker.WriteMarker(ctx, "")
	})
	if err != nil {
		r.warn("could not remove the %s marker; the next apply will: %w", decide.MarkerKey, err)
	}
}
