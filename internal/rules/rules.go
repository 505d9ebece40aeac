// Package rules has what the cloud packages share in writing a table. It uses
// only the public API of strategy, as another author's package would.
package rules

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/strategy"
)

// CreateFirst ends the advice of a refusal for something that a config names, and that does
// not exist yet.
const CreateFirst = "; if this config creates it, apply that part first"

// A Cost completes a match to a rule.
type Cost = func(strategy.Match) strategy.Rule

// Stop is the cost of a stop for this reason.
func Stop(reason string) Cost {
	return func(m strategy.Match) strategy.Rule { return m.Stop(reason) }
}

// Replace is the cost of a replacement for this reason.
func Replace(reason string) Cost {
	return func(m strategy.Match) strategy.Rule { return m.Replace(reason) }
}

// RefuseWhen is the cost of a change that is refused under a condition.
func RefuseWhen(when strategy.Condition, reason string) Cost {
	return func(m strategy.Match) strategy.Rule { return m.When(when).Refuse(reason) }
}

// A Builder puts a table together.
type Builder struct{ strategy.Table }

// Add adds rules.
func (b *Builder) Add(rules ...strategy.Rule) { b.Rules = append(b.Rules, rules...) }

// Each gives each of the paths the same cost.
func (b *Builder) Each(cost Cost, paths ...string) { b.Under("", cost, paths...) }

// Under is Each for the fields of a block, whose path is prefix with its last dot.
func (b *Builder) Under(prefix string, cost Cost, fields ...string) {
	for _, field := range fields {
		b.Add(cost(strategy.On(prefix + field)))
	}
}

// GuardAllBut adds a Keep and an AwaitBlocks rule for each top-level attribute that the
// rules so far name, except those that only steer the provider.
func (b *Builder) GuardAllBut(steering ...string) {
	var names []string
	for _, rule := range b.Rules {
		name, _, _ := strings.Cut(rule.Path(), ".")
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range Without(slices.Compact(names), steering) {
		b.Add(strategy.Keep(name), strategy.AwaitBlocks(name))
	}
}

// Forbid adds a ceiling.
func (b *Builder) Forbid(a strategy.Action, when strategy.Condition, advice string) {
	b.Ceilings = append(b.Ceilings, strategy.Forbid(a, when, advice))
}

// ForbidDoomed forbids a replacement whose create is sure to fail. A value that the
// same apply makes, such as an image, is no reason to refuse.
func (b *Builder) ForbidDoomed(when strategy.Condition, advice string) {
	b.Ceilings = append(b.Ceilings, strategy.ForbidDoomed(when, advice))
}

// A Question is a condition that the API answers, through a handle H.
type Question[H any] func(ctx context.Context, handle H, c strategy.Change) (bool, error)

// Excusing returns a question that answers no in place of an error which excuse accepts.
func Excusing[H any](excuse func(error) bool, question Question[H]) Question[H] {
	return func(ctx context.Context, handle H, c strategy.Change) (bool, error) {
		held, err := question(ctx, handle, c)
		if excuse(err) {
			return false, nil
		}
		return held, err
	}
}

// An Asker turns a question into a condition.
type Asker[H any] func(description string, question Question[H]) strategy.Condition

// NewAsker returns an Asker whose questions share one handle in each plan, and so
// whatever that handle has read.
func NewAsker[M, H any](open func(meta M, id string) (H, error)) Asker[H] {
	return func(description string, question Question[H]) strategy.Condition {
		return strategy.Ask(description, func(ctx context.Context, meta M, c strategy.Change) (bool, error) {
			handle, err := Handle(open, meta, c)
			if err != nil {
				return false, err
			}
			return question(ctx, handle, c)
		})
	}
}

// Handle returns the handle that the questions of one plan share.
func Handle[M, H any](open func(meta M, id string) (H, error), meta M, c strategy.Change) (H, error) {
	return strategy.Once(c, "handle", func() (H, error) { return open(meta, c.ID()) })
}

// ConfiguredBlocks returns the elements that the config has at the paths.
func ConfiguredBlocks(c strategy.Change, paths ...string) []strategy.Change {
	var blocks []strategy.Change
	for _, path := range paths {
		blocks = append(blocks, c.At(path).Elements()...)
	}
	return slices.DeleteFunc(blocks, func(block strategy.Change) bool { return block.Config().IsNull() })
}

// Length returns the number of elements of v, or 0 if it is null or unknown.
func Length(v cty.Value) int {
	if v.IsNull() || !v.IsKnown() {
		return 0
	}
	return v.LengthInt()
}

// Without returns the strings of all that are not in some.
func Without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}
