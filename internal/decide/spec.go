package decide

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// A Spec is a strategy.Table: what an author wrote, not yet checked. A part that
// is Imported came through WherePresent, and is dropped if the schema lacks its
// attribute.
type Spec struct {
	Rules       []Rule
	Default     Action
	Names       map[string]string
	Limits      []Limit
	OnStop      []StopEffect
	Power       PowerAttributes
	DeeperStops []Power
	Recovery    string
	Noun        string
	Describe    bool
}

// A RuleKind is what a rule says of its path.
type RuleKind uint8

// The kinds: what a change costs, what tells blocks apart, and what means the same.
// The rest are each named for the function of package strategy that makes them.
const (
	CostRule RuleKind = iota
	KeyRule
	SameRule
	SameByTypeRule
	UnorderedRule
	EmptyIsNullRule
	StableRule
	EmptyIsNullInRule
	KeepRule
	RevertRule
	ZeroIsUnsetRule
	AwaitRule
	NoticeRule
)

// A Rule is a strategy.Rule.
type Rule struct {
	Kind RuleKind
	Path string

	When          Condition
	Action        Action
	Reason        string
	Warns         bool // a Live rule shows its reason in the plan
	Depth         Power
	Recomputes    []string
	EvenIfUnknown bool

	Key  string
	Same tree.Comparer

	Others []string // of a Keep rule
	Revert Revert

	Imported bool
	Override bool
}

// A Revert says what an attribute goes back to when it is removed from a config.
type Revert struct {
	// Check says why the rule does not suit an attribute, if it does not.
	Check func(*tree.Node) error
	// To returns the value. It reports false to leave the attribute as it is.
	To func(context.Context, Change) (cty.Value, bool, error)
}

// A Limit is one action that a ceiling forbids.
type Limit struct {
	Action Action
	When   Condition
	// Advice says how to allow the action. In it {name} stands for Attribute.
	Advice string
	// Attribute is the one that holds the user's choice, if there is one.
	Attribute string
	// OfCreate says that When is about the new resource of a replacement.
	OfCreate bool
	Imported bool
}

// A StopEffect is a strategy.StopEffect.
type StopEffect struct {
	When       Condition
	Loses      string
	Consent    string
	Recomputes []string
	Imported   bool
}

// PowerAttributes is strategy.PowerAttributes.
type PowerAttributes struct {
	Actual, Desired string
	Values          map[string]Power
	Imported        bool
}

// Marks lists attributes by path, as a strategy.Shape does.
type Marks struct {
	ReadOnly, Computed, Sensitive, ForceNew []string
}

// imported reports whether any part of the spec came through WherePresent.
func (s Spec) imported() bool {
	return s.Power.Imported ||
		slices.ContainsFunc(s.Rules, func(rule Rule) bool { return rule.Imported }) ||
		slices.ContainsFunc(s.Limits, func(limit Limit) bool { return limit.Imported }) ||
		slices.ContainsFunc(s.OnStop, func(effect StopEffect) bool { return effect.Imported })
}

// Remembers reports whether any rule of the spec needs a record.
func (s Spec) Remembers() bool {
	return slices.ContainsFunc(s.Rules, func(rule Rule) bool { return rule.Kind.isAboutLeavingOut() })
}

func (k RuleKind) isAboutLeavingOut() bool {
	return k == KeepRule || k == RevertRule || k == ZeroIsUnsetRule
}

// mentions lists the paths that the spec names.
func (s Spec) mentions() []string {
	paths := []string{s.Power.Actual, s.Power.Desired}
	for _, rule := range s.Rules {
		paths = slices.Concat(paths, []string{rule.Path, rule.Path + ".*." + rule.Key}, rule.Recomputes)
	}
	for _, effect := range s.OnStop {
		paths = slices.Concat(paths, []string{effect.Consent}, effect.Recomputes)
	}
	for _, limit := range s.Limits {
		paths = append(paths, limit.Attribute)
	}
	return paths
}
