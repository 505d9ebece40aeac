package strategy

import (
	"slices"

	"github.com/inplace/inplace/internal/decide"
)

// A Table states what each change to a resource costs. The costliest rule that
// matches a change wins, so the order of rules never matters.
//
// A Table is plain data until [Table.Attach] or [Table.Bind] checks it against
// a schema.
type Table struct {
	Rules []Rule

	// Default is the action of a change that no rule matches. The zero value
	// means that there is none: every configurable attribute must then have a
	// rule with no condition, or a ForceNew flag.
	Default Action

	// Names lets rules and steps written for other attribute names work on
	// this schema. A key is a path as they write it, and its value is the
	// schema's name for the last part: {"instance_type": "size",
	// "root_block_device": "disk", "root_block_device.*.volume_size": "gb"}.
	// The value "" hides an attribute that only shares a name from imported
	// rules and steps.
	Names map[string]string

	// Ceilings let a user forbid stops or replacement.
	Ceilings []Ceiling

	// OnStop lists what a stop costs besides uptime.
	OnStop []StopEffect

	// Power says where the schema keeps the power state.
	Power PowerAttributes

	// DeeperStops declares states beyond Stopped, such as "deallocated", from
	// shallow to deep. A name has lower-case letters, digits and underscores.
	DeeperStops []Power

	// Recovery names a top-level computed string in which Read stores the
	// machine's [MarkerKey] tag, or "" if it has none. While it is set, a plan
	// shows an update that finishes the interrupted one. Leave Recovery empty
	// to write no marker.
	Recovery string

	// Noun is what messages call the resource. The default is "resource".
	Noun string

	// Describe makes Attach add what a change costs to the Description of each
	// attribute, where tfplugindocs finds it.
	Describe bool
}

// A StopEffect is something that happens when a machine is stopped.
type StopEffect struct {
	// When limits the effect to some machines. It is given the whole resource
	// as its change. The zero value always holds.
	When Condition
	// Loses completes "The stop loses ..." in the plan's warning.
	Loses string
	// Consent names a bool attribute. Unless it is true the stop is refused.
	Consent string
	// Recomputes is as [Rule.Recomputes], for any stop or start.
	Recomputes []string

	imported bool
}

// Override returns t with rules in place of all that t says at or below their
// paths. Rules on an enclosing block no longer reach those paths either.
func (t Table) Override(rules ...Rule) Table {
	t.Rules = slices.Clone(t.Rules)
	for _, r := range rules {
		r.spec.Override = true
		t.Rules = append(t.Rules, r)
	}
	return t
}

// WherePresent returns t for export to authors whose schemas have only some of
// its attributes: whatever t now says about a missing attribute is dropped, and
// its conditions read one as null. The paths of rules that are added later are
// checked as usual, but their conditions and steps also read what is missing as null.
func (t Table) WherePresent() Table {
	t.Rules = slices.Clone(t.Rules)
	for i := range t.Rules {
		t.Rules[i].spec.Imported = true
	}
	t.Ceilings = slices.Clone(t.Ceilings)
	for i := range t.Ceilings {
		t.Ceilings[i].imported = true
	}
	t.OnStop = slices.Clone(t.OnStop)
	for i := range t.OnStop {
		t.OnStop[i].imported = true
	}
	t.Power.imported = true
	return t
}

func (t Table) spec() decide.Spec {
	spec := decide.Spec{
		Default:  decide.Action(t.Default),
		Rules:    make([]decide.Rule, 0, len(t.Rules)),
		Names:    t.Names,
		Power:    t.Power.spec(),
		Recovery: t.Recovery,
		Noun:     t.Noun,
		Describe: t.Describe,
	}
	for _, rule := range t.Rules {
		spec.Rules = append(spec.Rules, rule.spec)
	}
	for _, ceiling := range t.Ceilings {
		for _, limit := range ceiling.limits {
			limit.Imported = ceiling.imported
			spec.Limits = append(spec.Limits, limit)
		}
	}
	for _, e := range t.OnStop {
		spec.OnStop = append(spec.OnStop, decide.StopEffect{When: e.When.inner, Loses: e.Loses, Consent: e.Consent, Recomputes: e.Recomputes, Imported: e.imported})
	}
	for _, power := range t.DeeperStops {
		spec.DeeperStops = append(spec.DeeperStops, decide.Power(power))
	}
	return spec
}
