package strategy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// decidePower works out whether an update moves the power state, what that
// costs, and whether it is allowed.
func (dec *Decision) decidePower(ctx context.Context) error {
	d, ds := dec.decider, dec.decider.depths
	dec.found = Running
	if d.actual != nil {
		dec.found = cmp.Or(d.table.Power.parse(dec.root.field(d.actual).old, ds), Running)
	}
	mayMove := false
	if d.desired != nil {
		desired := dec.root.field(d.desired)
		dec.wanted, mayMove = d.table.Power.parse(desired.config(), ds), !desired.config().IsKnown()
		if dec.wanted == "" && !mayMove && !empty(desired.config()) {
			return fmt.Errorf("%s: the value is not a power state", d.desired.path)
		}
	}
	if d.recovery != nil {
		dec.marker = As[string](dec.root.field(d.recovery).old)
		dec.home, _ = parseMarker(dec.marker, ds)
	}
	if dec.home != "" {
		dec.Action = max(dec.Action, Live)
		dec.recompute([]pattern{{node: d.recovery}})
	}

	final := cmp.Or(dec.wanted, dec.home, dec.found)
	deepest := ds.deepest(dec.need, dec.wanted)
	dec.stops = ds.down(deepest) && ds.of(deepest) > ds.of(dec.found)
	if d.actual != nil && (mayMove || final != dec.found || dec.home != "") {
		dec.recompute([]pattern{{node: d.actual}})
	}

	// Permission is worked out even for a machine that looks stopped: it may be
	// running by the time of the apply.
	var err error
	if dec.need != "" && !ds.down(dec.wanted) {
		err = dec.checkLimits(ctx, Stop)
	}
	if moves := dec.stops || mayMove || final != dec.found || dec.home != ""; err == nil && (moves || ds.down(deepest)) {
		err = dec.stopEffects(ctx, moves, ds.down(deepest))
	}
	if errors.As(err, &dec.forbidden) && (!dec.stops || ds.down(dec.found)) {
		return nil
	}
	return err
}

func (dec *Decision) stopEffects(ctx context.Context, moves, down bool) error {
	for _, e := range dec.decider.effects {
		t, err := e.When.holds(ctx, dec.root)
		if err != nil {
			return err
		}
		if t == no {
			continue
		}
		if moves {
			dec.recompute(e.recomputed)
		}
		if down && e.Loses != "" {
			dec.losses = append(dec.losses, e.Loses)
		}
		if !down || e.Consent == "" || t == undecided {
			continue
		}
		advice := "the stop loses " + cmp.Or(e.Loses, "more than uptime")
		if e.consent != nil {
			if given := dec.root.field(e.consent).new; !given.IsKnown() || As[bool](given) {
				continue
			}
			advice += fmt.Sprintf("; set %s = true to allow it", e.consent.path)
		}
		return dec.refusal(Stop, "would have to be stopped", advice)
	}
	return nil
}
