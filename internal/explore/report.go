package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Class is a kind of finding.
type Class string

// The classes.
const (
	PerpetualReplace   Class = "PerpetualReplace"
	ImportReplaces     Class = "ImportReplaces"
	HiddenFailure      Class = "HiddenFailure"
	BrokenRefresh      Class = "BrokenRefresh"
	Crash              Class = "Crash"
	InconsistentResult Class = "InconsistentResult"
	UpdateIgnored      Class = "UpdateIgnored"
	PerpetualDiff      Class = "PerpetualDiff"
	SecondApply        Class = "SecondApply"
)

// Classes lists them, the most harmful first.
var Classes = []Class{PerpetualReplace, ImportReplaces, HiddenFailure, BrokenRefresh, Crash, InconsistentResult, UpdateIgnored, PerpetualDiff, SecondApply}

// A Finding is a fault that was seen twice.
type Finding struct {
	Resource string `json:"resource"`
	// Name is that of the resource block that was changed.
	Name string `json:"name"`
	// Attribute is empty if the fault is in the config as it was given.
	Attribute   string `json:"attribute"`
	Class       Class  `json:"class"`
	Consequence string `json:"consequence"`
	Fix         string `json:"fix"`
	// Code is a line of Go to paste, if there is one.
	Code string `json:"code,omitempty"`
	// Config shows the fault when it is applied after each of Before. All are bodies of the block.
	Before []string `json:"before,omitempty"`
	Config string   `json:"config"`
	// Contrived says that nobody would write the config on purpose.
	Contrived bool `json:"contrived,omitempty"`
	// Unsupported says that the server is likely to lack the attribute.
	Unsupported bool `json:"unsupported,omitempty"`
	// Group is the same number for findings that seem to have one cause.
	Group int `json:"group"`

	cause string
}

// Subject returns the resource type and the path.
func (f Finding) Subject() string { return strings.TrimSuffix(f.Resource+"."+f.Attribute, ".") }

// Doubt returns why the finding fails nothing, in a few words, or "" if it does.
func (f Finding) Doubt() string {
	switch {
	case f.Contrived:
		return "contrived"
	case f.Unsupported:
		return "perhaps unsupported"
	}
	return ""
}

// A Part is a paragraph of a finding, or lines of code.
type Part struct {
	Text   string
	IsCode bool
}

// Parts returns what there is to say under a finding's subject and class.
func (f Finding) Parts() []Part {
	parts := []Part{{Text: "Problem: " + f.Consequence}}
	for i, body := range append(slices.Clip(f.Before), f.Config) {
		heading := "Then apply:"
		if i == 0 {
			heading = "Apply:"
		}
		var block strings.Builder
		fmt.Fprintf(&block, "resource %q %q {\n", f.Resource, f.Name)
		for line := range strings.Lines(body) {
			block.WriteString("  " + line)
		}
		parts = append(parts, Part{Text: heading}, Part{block.String() + "}\n", true})
	}
	parts = append(parts, Part{Text: "Fix: " + f.Fix})
	if f.Code != "" {
		parts = append(parts, Part{f.Code + "\n", true})
	}
	return parts
}

// A Report is all that a run has to tell.
type Report struct {
	// Findings are the most harmful first, each group together, and those in doubt last.
	Findings  []Finding
	Resources []Coverage
	Refusals  []Refusal
	Leftovers []Leftover
	// Unrepeated counts what went wrong once, and not again.
	Unrepeated int
}

// Coverage is what was tried of one resource block.
type Coverage struct {
	Resource string // its address
	// Tried counts the attributes and blocks that were changed on the server.
	Tried, Changes int
	// Unmade counts the changes for which there was no time.
	Unmade  int
	Untried []Untried
	// Obstacle is why the resource was not explored, or not to the end.
	Obstacle string
	// NoImport is why it could not be imported.
	NoImport string
}

// Untried is an attribute that was never changed.
type Untried struct{ Attribute, Reason string }

// A Refusal is a value that the provider or its server did not take, or not in time.
type Refusal struct{ Resource, Attribute, Value, Reason string }

// A Leftover is something that the run made and could not destroy.
type Leftover struct {
	Resource string // the address of its block
	// ID is empty if nothing leads to it. It may then not exist.
	ID             string
	Config, Reason string
}

// sortAndGroup orders the findings, and numbers their groups.
func sortAndGroup(findings []Finding) {
	harm := func(f Finding) int {
		switch {
		case f.Contrived:
			return len(Classes) + 1 + slices.Index(Classes, f.Class)
		case f.Unsupported:
			return len(Classes)
		}
		return slices.Index(Classes, f.Class)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(harm(a)-harm(b), strings.Compare(a.Subject(), b.Subject()))
	})
	groups := map[string]int{}
	for i, f := range findings {
		key := fmt.Sprint(harm(f), f.cause)
		if groups[key] == 0 {
			groups[key] = len(groups) + 1
		}
		findings[i].Group = groups[key]
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Group - b.Group })
}

// TriedAny reports whether any change was made.
func (r Report) TriedAny() bool {
	return slices.ContainsFunc(r.Resources, func(c Coverage) bool { return c.Changes > 0 })
}

// Lines tells what was tried, what was not, and what was refused.
func (r Report) Lines() (lines []string) {
	for _, c := range r.Resources {
		line := fmt.Sprintf("%s: %d changes to %d of %d attributes", c.Resource, c.Changes, c.Tried, c.Tried+len(c.Untried))
		if c.Unmade > 0 {
			line += fmt.Sprintf("; no time for %d more", c.Unmade)
		}
		if c.Changes == 0 && len(c.Untried) == 0 {
			line = c.Resource + ": not explored"
		}
		lines = append(lines, line)
		if c.Obstacle != "" {
			lines = append(lines, "  "+c.Obstacle)
		}
		if c.NoImport != "" {
			lines = append(lines, "  never imported, which import_id in the hints may mend: "+c.NoImport)
		}
		for _, u := range c.Untried {
			lines = append(lines, "  never tried "+u.Attribute+": "+u.Reason)
		}
	}
	for _, refusal := range r.Refusals {
		lines = append(lines, fmt.Sprintf("refused: %s.%s = %s: %s", refusal.Resource, refusal.Attribute, refusal.Value, refusal.Reason))
	}
	if r.Unrepeated > 0 {
		lines = append(lines, fmt.Sprintf("not reported, because it went wrong once and not again: %d", r.Unrepeated))
	}
	return lines
}

// String says what is left, and why.
func (l Leftover) String() string {
	if l.ID == "" {
		oneLine := strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimSpace(l.Config), "\n", "; ")), " ")
		return fmt.Sprintf("may be left: %s with %s: %s", l.Resource, strings.NewReplacer("{; ", "{ ", "; }", " }").Replace(oneLine), l.Reason)
	}
	return fmt.Sprintf("left: %s with the id %s: %s", l.Resource, l.ID, l.Reason)
}
