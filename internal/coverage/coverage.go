// Package coverage counts what each check of an audit covered, and why not the rest.
package coverage

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ErrOversized is the reason for the attributes of a block that is too large to try. They
// are counted apart, because a few such blocks can outnumber all else in a provider.
var ErrOversized = errors.New("in an oversized block")

// A Tally counts resources or attributes.
type Tally struct {
	Covered int
	// Skipped counts the rest by reason.
	Skipped map[string]int
}

// Add counts n more as skipped for that reason, or as covered if it is empty.
func (t *Tally) Add(n int, reason string) {
	if reason == "" {
		t.Covered += n
		return
	}
	if t.Skipped == nil {
		t.Skipped = map[string]int{}
	}
	t.Skipped[reason] += n
}

func (t *Tally) merge(other Tally) {
	t.Covered += other.Covered
	for reason, n := range other.Skipped {
		t.Add(n, reason)
	}
}

// Total counts all but the attributes of oversized blocks.
func (t Tally) Total() int {
	total := t.Covered
	for _, reason := range t.reasons() {
		total += t.Skipped[reason]
	}
	return total
}

// reasons returns the reasons but ErrOversized, the commonest first.
func (t Tally) reasons() []string {
	reasons := slices.DeleteFunc(slices.Sorted(maps.Keys(t.Skipped)), func(reason string) bool { return reason == ErrOversized.Error() })
	slices.SortStableFunc(reasons, func(a, b string) int { return cmp.Compare(t.Skipped[b], t.Skipped[a]) })
	return reasons
}

// A Check is the coverage of one check.
type Check struct {
	Name                  string
	Resources, Attributes Tally
}

// CountResource counts the one resource whose attributes c has. It is covered if one of
// those is, or if it has none and no reason is given. Otherwise it takes that reason, or
// the commonest of its attributes.
func (c *Check) CountResource(reason string) {
	if c.Attributes.Covered > 0 {
		reason = ""
	} else if reasons := c.Attributes.reasons(); len(reasons) > 0 {
		reason = cmp.Or(reason, reasons[0])
	}
	c.Resources.Add(1, reason)
}

// A Report is the coverage of several checks.
type Report []Check

// Add adds another report's counts to those of the same checks.
func (r *Report) Add(other Report) {
	for _, check := range other {
		i := slices.IndexFunc(*r, func(c Check) bool { return c.Name == check.Name })
		if i < 0 {
			i = len(*r)
			*r = append(*r, Check{Name: check.Name})
		}
		(*r)[i].Resources.merge(check.Resources)
		(*r)[i].Attributes.merge(check.Attributes)
	}
}

// String is a list, which reads well as text and as Markdown.
func (r Report) String() string {
	var text strings.Builder
	for _, c := range r {
		fmt.Fprintf(&text, "- %s: %s, %s\n", c.Name, share(c.Resources, "resource"), share(c.Attributes, "attribute"))
		for _, reason := range c.Attributes.reasons() {
			skipped := counted(c.Attributes.Skipped[reason], "attribute")
			if whole := c.Resources.Skipped[reason]; whole > 0 {
				skipped += " (" + counted(whole, "whole resource") + ")"
			}
			fmt.Fprintf(&text, "  - not %s: %s\n", skipped, reason)
		}
		if n := c.Attributes.Skipped[ErrOversized.Error()]; n > 0 {
			fmt.Fprintf(&text, "  - nor %s in oversized blocks\n", counted(n, "further attribute"))
		}
	}
	return text.String()
}

func share(t Tally, noun string) string {
	text := fmt.Sprintf("%d of %s", t.Covered, counted(t.Total(), noun))
	if t.Total() > 0 {
		text += fmt.Sprintf(" (%d%%)", 100*t.Covered/t.Total())
	}
	return text
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Oversized returns the names of the largest blocks, which must go for a resource to have
// no more than limit attributes. The sizes are those of its top-level blocks.
func Oversized(sizes map[string]int, total, limit int) []string {
	names := slices.Sorted(maps.Keys(sizes))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
	for i, name := range names {
		if total <= limit {
			return names[:i]
		}
		total -= sizes[name]
	}
	return names
}
