package strategy

import (
	"slices"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/comparer"
	"github.com/inplace/inplace/internal/decide"
)

// A Rule is one line of a [Table]. [On] makes those that say what a change costs.
// [Key], [Same], [SameByType], [Unordered], [EmptyIsNull] and [Stable] say what a change
// is. [Keep], [RevertTo] and [ZeroIsUnset] say what it means to leave a value out.
type Rule struct {
	spec decide.Rule
}

// A Match selects changes. One of its action methods completes the [Rule].
type Match struct {
	path string
	when Condition
}

// On matches a change at or below path.
//
// A path is attribute names joined by dots. After a list, set or map comes "*"
// for every element, or a list's index, or a map's key: "tags",
// "disk.*.size", "disk.0.size", "labels.example.com/tier". In a list with
// MaxItems 1, "0" is the same as "*".
//
// The fields of a block that is added or removed count as changed from or to
// null, unless the blocks have a [Key].
func On(path string) Match { return Match{path: path} }

// When narrows the match to changes for which c holds.
func (m Match) When(c Condition) Match {
	if m.when.inner.IsSet() {
		c = And(m.when, c)
	}
	m.when = Condition{c.inner.Required()}
	return m
}

// Unless narrows the match to changes for which c does not hold.
func (m Match) Unless(c Condition) Match { return m.When(Not(c)) }

// None says that the change needs no call: it only steers the provider. A planner
// runs no step for it. A resource's own Update still runs.
func (m Match) None() Rule { return m.rule(None, "") }

// Live says that the change is made in place with no downtime.
func (m Match) Live() Rule { return m.rule(Live, "") }

// Stop says that the change is made in place with downtime.
//
// The reason is shown to the user. In it, {old} and {new} stand for the
// attribute's values, even if the user took one from a sensitive variable. No value
// is shown otherwise.
func (m Match) Stop(reason string) Rule { return m.rule(Stop, reason) }

// Replace says that the change needs a new resource. The reason is as for
// [Match.Stop].
func (m Match) Replace(reason string) Rule { return m.rule(Replace, reason) }

// Refuse says that the change cannot be made. The refusal lapses when another
// attribute replaces the resource; use [Forbid] for one that must not. The
// reason is as for [Match.Stop].
func (m Match) Refuse(reason string) Rule { return m.rule(Refuse, reason) }

func (m Match) rule(a Action, reason string) Rule {
	return Rule{decide.Rule{Path: m.path, When: m.when.inner, Action: decide.Action(a), Reason: reason}}
}

// Key says that the blocks of the list or set at path are told apart by field.
// Reordering them is then no change, and editing one is a change of the edited
// fields alone. Adding or removing one is a change of field alone: the rule for
// field prices it.
//
// The field is a configurable string, number or bool of the block itself. Blocks
// that share a key are paired with their equals first, and then in order.
func Key(path, field string) Rule {
	return Rule{decide.Rule{Kind: decide.KeyRule, Path: path, Key: field}}
}

// Same says that the string at path, or each one in the collection there, has
// not changed while c finds it equal. A [diffsuppress.Relation] is given its
// siblings. [Table.Attach] also makes c the attribute's suppressor, if it has
// none.
func Same(path string, c diffsuppress.Comparer) Rule {
	spec := decide.Rule{Kind: decide.SameRule, Path: path}
	if c != nil {
		spec.Same = comparer.Full{Comparer: c}
	}
	return Rule{spec}
}

// Warn makes a Live rule show text in the plan, for a change that needs no stop but
// is not harmless: "the cluster fails over, which drops its connections". No ceiling
// refuses it. The text is as a reason is for [Match.Stop].
func (r Rule) Warn(text string) Rule {
	r.spec.Reason = text
	r.spec.Warns = true
	return r
}

// AwaitBlocks leaves every Replace rule in the blocks at path undecided while those are
// unknown as a whole, as a dynamic block is whose for_each is unknown. The plan is then an
// update with a warning, where it would destroy for fields that the config may never set.
// That holds in spite of [Rule.EvenIfUnknown], but not against a flag.
func AwaitBlocks(path string) Rule { return Rule{decide.Rule{Kind: decide.AwaitRule, Path: path}} }

// Notice makes every plan warn while when holds for the attribute at path, whether or
// not that changes. It is for a config that may ask for a change which nothing can show.
func Notice(path string, when Condition, text string) Rule {
	return Rule{decide.Rule{Kind: decide.NoticeRule, Path: path, When: when.inner.Required(), Reason: text}}
}

// To makes a Stop rule need one of the table's DeeperStops.
func (r Rule) To(p Power) Rule {
	r.spec.Depth = decide.Power(p)
	return r
}

// Recomputes names computed attributes that the change alters. They are planned
// as unknown unless the config sets them. With SDK v2, nested ones need [Server].
func (r Rule) Recomputes(paths ...string) Rule {
	r.spec.Recomputes = slices.Concat(r.spec.Recomputes, paths)
	return r
}

// EvenIfUnknown makes a Replace rule replace at once when its condition waits
// on an unknown value, rather than plan the update.
func (r Rule) EvenIfUnknown() Rule {
	r.spec.EvenIfUnknown = true
	return r
}

// Path returns the path that the rule was made with.
func (r Rule) Path() string { return r.spec.Path }

// Action returns the rule's action: None unless it was made with [On].
func (r Rule) Action() Action { return Action(r.spec.Action) }
