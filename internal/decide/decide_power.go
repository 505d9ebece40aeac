package decide

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// decidePower works out whether an update moves the power state, what that costs,
// and whether it is allowed.
func (d *Decision) decidePower(ctx context.Context) error {
	t, power := d.Table, &d.Power
	wantedUnknown, err := d.readPower()
	if err != nil {
		return err
	}
	if power.Resume != "" {
		d.Action = max(d.Action, Live)
		d.recompute(tree.Pattern{Node: t.Recovery})
		d.priceResume()
	}
	deepest := t.States.Deepest(power.Need, power.Wanted)
	goesDown := t.States.Down(deepest)
	power.Stops = goesDown && t.States.Deeper(deepest, power.Found)
	mayEndElsewhere := wantedUnknown || power.Final() != power.Found || power.Resume != ""
	if t.Actual != nil && mayEndElsewhere {
		d.recompute(tree.Pattern{Node: t.Actual})
	}

	// Permission is worked out even for a machine that looks stopped: it may be
	// running by the time of the apply. An undecided stop waits for its value: the
	// apply plans again, and is refused then with nothing touched.
	if power.Sure && !t.States.Down(power.Wanted) {
		if power.Forbidden, err = d.checkCeilings(ctx, Stop); err != nil {
			return err
		}
		if power.Forbidden != nil && !t.States.Down(power.Found) {
			return power.Forbidden
		}
	}
	moves := power.Stops || mayEndElsewhere
	if !moves && !goesDown {
		return nil
	}
	for _, effect := range t.effects {
		applies, err := effect.When.Holds(ctx, d.Resource)
		if err != nil {
			return err
		}
		if applies != No && moves {
			d.recompute(effect.recomputed...)
		}
		if applies != No && goesDown {
			if refusal := d.noteLoss(effect, applies); refusal != nil && power.Stops {
				return refusal
			}
		}
	}
	return nil
}

// priceResume makes a marker that takes the machine down cost what a Stop rule does,
// so that warnings and ceilings cover it.
func (d *Decision) priceResume() {
	t, power := d.Table, &d.Power
	if power.Wanted != "" || power.Frozen {
		return
	}
	if t.States.Down(power.Resume) {
		power.Need = t.States.Deepest(power.Need, power.Resume)
		power.Sure = true
	}
	if !t.States.Deeper(power.Resume, power.Found) {
		return
	}
	power.Sure = true
	d.Action = Stop
	text := fmt.Sprintf("an interrupted update was to leave it %s; to leave it %s, remove its %s marker", power.Resume, power.Found, MarkerKey)
	d.Reasons = slices.Insert(d.Reasons, 0, Reason{Path: t.Recovery.Path, Action: Stop, Text: text, Location: cty.GetAttrPath(t.Recovery.Name)})
}

// readPower reads the power state and the marker from their attributes. It
// reports whether the config asks for a state that is not known yet.
func (d *Decision) readPower() (wantedUnknown bool, err error) {
	t, power := d.Table, &d.Power
	power.Found = Running
	if t.Actual != nil {
		actual := tree.Text(d.Resource.Field(t.Actual).Old)
		power.Found = cmp.Or(t.States.parse(actual, t.powerValues), Running)
	}
	if t.Recovery != nil {
		power.Marker = strings.TrimSpace(tree.Text(d.Resource.Field(t.Recovery).Old))
		power.Resume, _ = t.States.ParseMarker(power.Marker) // the warning tells of one that cannot be read
	}
	if t.Desired == nil {
		return false, nil
	}
	desired := d.Resource.Field(t.Desired)
	config := desired.Config()
	if !config.IsKnown() || tree.Empty(config) {
		return !config.IsKnown(), nil
	}
	if power.Wanted = t.States.parse(tree.Text(config), t.powerValues); power.Wanted == "" {
		return false, fmt.Errorf("%s: the value is not a power state", t.Desired.Path)
	}
	if t.Actual == nil && power.Wanted == t.States.parse(tree.Text(desired.Old), t.powerValues) {
		power.Found = power.Wanted // an earlier apply saw to it
	}
	return false, nil
}

// noteLoss records what a stop loses. It returns a refusal if that needs a
// consent which the user has not given.
func (d *Decision) noteLoss(effect boundEffect, applies Truth) *Refusal {
	if effect.Loses != "" {
		d.Power.Losses = append(d.Power.Losses, effect.Loses)
	}
	stopIsSure := d.Power.Sure || d.Table.States.Down(d.Power.Wanted)
	if applies == Undecided || !stopIsSure || effect.Consent == "" {
		return nil
	}
	advice := "the stop loses " + cmp.Or(effect.Loses, "more than uptime")
	if effect.consent != nil {
		given := d.Resource.Field(effect.consent).New
		if !given.IsKnown() || tree.As[bool](given) {
			return nil
		}
		advice += fmt.Sprintf("; set %s = true to allow it", effect.consent.Path)
	}
	refusal := d.refuse(Stop, advice)
	d.Power.Forbidden = cmp.Or(d.Power.Forbidden, refusal)
	return refusal
}
