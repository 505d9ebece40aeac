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
		if d.actual == nil && dec.wanted != "" && dec.wanted == d.table.Power.parse(desired.old, ds) {
			dec.found = dec.wanted // an earlier apply saw to it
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
	if dec.need != "" && !ds.down(dec.wanted) {
		err := dec.checkLimits(ctx, Stop)
		if err != nil && (!errors.As(err, &dec.forbidden) || !ds.down(dec.found)) {
			return err
		}
	}
	moves := dec.stops || mayMove || final != dec.found || dec.home != ""
	if !moves && !ds.down(deepest) {
		return nil
	}
	for _, e := range d.effects {
		t, err := e.When.holds(ctx, dec.root)
		if err != nil {
			return err
		}
		if t != no && moves {
			dec.recompute(e.recomputed)
		}
		if t == no || !ds.down(deepest) {
			continue
		}
		if e.Loses != "" {
			dec.losses = append(dec.losses, e.Loses)
		}
		if t == undecided {
			continue
		}
		if err := dec.checkConsent(e); err != nil && dec.stops {
			return err
		} else if dec.forbidden == nil {
			errors.As(err, &dec.forbidden)
		}
	}
	return nil
}

func (dec *Decision) checkConsent(e boundEffect) error {
	if e.Consent == "" {
		return nil
	}
	advice := "the stop loses " + cmp.Or(e.Loses, "more than uptime")
	if e.consent != nil {
		if given := dec.root.field(e.consent).new; !given.IsKnown() || As[bool](given) {
			return nil
		}
		advice += fmt.Sprintf("; set %s = true to allow it", e.consent.path)
	}
	return dec.refusal(Stop, "would have to be stopped", advice)
}
