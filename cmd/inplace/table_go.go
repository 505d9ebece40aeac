package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/probe"
)

// A goSource writes tables as one Go file.
type goSource struct {
	out   *output
	names []string // of its functions
}

const goHeader = `// These tables say what a provider planned for sample values, and are a place to start.
// Check each Replace rule: a hook may replace for only some values, where the rule does for
// all. Give it its real reason, and turn Live into Stop where a change means downtime.

package provider

import "github.com/inplace/inplace/strategy"
`

func (g *goSource) printTable(resource string, rows []probe.Row) {
	if len(g.names) == 0 {
		g.out.print(goHeader)
	}
	g.out.printf("\n// %s is the table of %s.\n", g.newName(resource), oneLine(resource))
	g.out.printf("func %s() strategy.Table {\n", g.names[len(g.names)-1])
	var lines []string
	for own := range byAttribute(rows) {
		lines = append(lines, rulesFor(own, rows)...)
	}
	if len(lines) == 0 {
		g.out.print("\treturn strategy.Table{Default: strategy.Live}\n}\n")
		return
	}
	g.out.printf("\treturn strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{\n\t\t%s\n\t}}\n}\n", strings.Join(lines, "\n\t\t"))
}

var lettersAndDigits = regexp.MustCompile(`[a-zA-Z0-9]+`)

// newName returns a function name such as tableAwsInstance that the file does not have yet.
func (g *goSource) newName(resource string) string {
	name := "table"
	for _, word := range lettersAndDigits.FindAllString(resource, -1) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	for slices.Contains(g.names, name) {
		name += "_"
	}
	g.names = append(g.names, name)
	return name
}

// rulesFor returns the lines for one attribute. What it leaves to the default goes on
// planning as it does, so it writes a rule only where the rows leave no doubt.
func rulesFor(own, all []probe.Row) []string {
	path := own[0].Attribute
	on := fmt.Sprintf("strategy.On(%q)", path)
	const replace = `.Replace("it cannot be changed in place"),`
	planned := func(action probe.Action) func(probe.Row) bool {
		return func(row probe.Row) bool { return row.Action == action }
	}
	replacing := slices.DeleteFunc(slices.Clone(own), func(row probe.Row) bool { return row.Action != probe.Replace })
	inPlace := slices.ContainsFunc(own, planned(probe.Update)) || slices.ContainsFunc(own, planned(probe.Refuse))
	changeReplaces := slices.ContainsFunc(replacing, func(row probe.Row) bool { return row.Change == probe.Alter })
	comment := fmt.Sprintf("// %s: set: %s; change: %s; remove: %s",
		path, cellOf(own, probe.Set), cellOf(own, probe.Alter), cellOf(own, probe.Remove))

	switch {
	case isLive(path, all):
		return []string{on + ".Live(),"}
	case isLive(topOf(path), all):
		return nil
	case own[0].InSet || own[0].Block:
		// A set with no Key replaces for an edit of any field, if one of them has a flag.
		// A rule on a block would speak for all its fields.
		return []string{oneLine(comment)}
	case changeReplaces && !inPlace && !slices.ContainsFunc(own, hasDirection):
		return []string{on + replace}
	}
	lines := []string{oneLine(comment)}
	for _, row := range replacing {
		if when := conditionInGo(row); when != "" {
			lines = append(lines, fmt.Sprintf("%s.When(%s)%s", on, when, replace))
		}
	}
	return lines
}

func hasDirection(row probe.Row) bool { return row.Direction != "" }

func topOf(path string) string {
	top, _, _ := strings.Cut(path, ".")
	return top
}

// isLive reports whether path is at the top, and every change at or below it was tried
// and is made in place.
func isLive(path string, all []probe.Row) bool {
	updates := false
	for _, row := range all {
		if topOf(row.Attribute) != path {
			continue
		}
		leftToCloud := row.Action == probe.None && row.Change == probe.Remove
		if row.Action != probe.Update && !leftToCloud {
			return false
		}
		updates = updates || row.Action == probe.Update
	}
	return updates
}

// conditionInGo returns the condition that holds for a row's change and for no other, or
// "" if there is none.
func conditionInGo(row probe.Row) string {
	conditions := map[probe.Direction]string{
		probe.Grows: "Grows", probe.Shrinks: "Shrinks", probe.TurnsOn: "TurnsOn", probe.TurnsOff: "TurnsOff", probe.Loses: "LosesElement",
	}
	switch name := conditions[row.Direction]; {
	case name != "":
		return "strategy." + name
	case row.Change == probe.Remove && !strings.Contains(row.Attribute, "."):
		return "strategy.Unsets"
	}
	return ""
}
