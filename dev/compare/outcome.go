package main

import (
	"maps"
	"slices"
	"strconv"
	"time"
)

// What a plan can say, beside the CLI's other actions.
const (
	empty   = "empty"
	replace = "replace"
	refused = "refused"
)

// An outcome is what was measured of one provider in one scenario.
type outcome struct {
	plan, nextPlan string
	warned         bool
	failed         bool // the apply gave an error
	elapsed        time.Duration

	stops              int
	idle               time.Duration // stopped and waiting, over the stops that a start ended
	powerBefore, power string

	made   bool     // the cloud holds all that the scenario wants
	untrue []string // the attributes in which the state differs from the cloud
}

// observe records what the cloud and the saved state hold after an apply that
// began at the given time. A nil state is a resource that was removed from it.
func (o *outcome) observe(s scenario, cloud snapshot, state attributes, began time.Time) {
	o.power = cloud.power()
	for i, t := range cloud.history {
		switch {
		case t.time.Before(began):
		case t.state == stopping:
			o.stops++
		case t.state == stopped && i+1 < len(cloud.history):
			o.idle += cloud.history[i+1].time.Sub(t.time)
		}
	}

	o.made = o.power != gone
	for path, value := range s.want {
		o.made = o.made && same(value, cloud.attributes[path])
	}
	if (state == nil) != (o.power == gone) {
		o.untrue = []string{s.kind.idAttribute}
		return
	}
	for _, path := range append(slices.Sorted(maps.Keys(s.want)), s.kind.powerAttribute) {
		if !same(state[path], cloud.attributes[path]) {
			o.untrue = append(o.untrue, path)
		}
	}
}

// same compares two values as text, or as numbers if both are.
func same(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return a == b || errA == nil && errB == nil && x == y
}

// A criterion is one way in which a provider can do better. Less is better.
type criterion struct {
	name   string
	cost   func(outcome) float64
	margin float64 // a difference up to this is none
}

func when(bad func(outcome) bool) func(outcome) float64 {
	return func(o outcome) float64 {
		if bad(o) {
			return 1
		}
		return 0
	}
}

// results are the criteria of what happened, gravest first.
var results = []criterion{
	{name: "keeps the resource", cost: when(func(o outcome) bool { return o.power == gone })},
	{name: "keeps the power state", cost: when(func(o outcome) bool { return o.power != o.powerBefore })},
	{name: "makes the change", cost: when(func(o outcome) bool { return !o.made })},
	{name: "does not replace", cost: when(func(o outcome) bool { return o.plan == replace })},
	{name: "saves true state", cost: when(func(o outcome) bool { return len(o.untrue) > 0 })},
	{name: "plans what is left", cost: when(func(o outcome) bool { return (o.nextPlan == empty) != o.made })},
	{name: "stops less often", cost: func(o outcome) float64 { return float64(o.stops) }},
	{name: "does not fail in the apply", cost: when(func(o outcome) bool { return o.failed })},
}

// timings tell apart two providers with the same result.
var timings = []criterion{
	{name: "idles less", cost: func(o outcome) float64 { return o.idle.Seconds() }, margin: 3},
	{name: "finishes sooner", cost: func(o outcome) float64 { return o.elapsed.Seconds() }, margin: 3},
}

// winner returns "real", "ours", or nothing for a tie.
func (c criterion) winner(r *row) string {
	switch lead := c.cost(r.real) - c.cost(r.ours); {
	case lead > c.margin:
		return "ours"
	case -lead > c.margin:
		return "real"
	}
	return ""
}

// A row is a scenario with the outcome under each provider.
type row struct {
	scenario
	real, ours outcome
}
