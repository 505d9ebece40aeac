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
	comment := oneLine(fmt.Sprintf("// %s: set: %s; change: %s; remove: %s",
		path, cellOf(own, probe.Set), cellOf(own, probe.Alter), cellOf(own, probe.Remove)))

	switch {
	case isLive(path, all):
		return []string{on + ".Live(),"}
	case isLive(topOf(path), all):
		return nil
	case own[0].Block, own[0].InSet, !blocksReplace(path, all):
		// A rule on a block would speak for all its fields. One on a field also applies when
		// its block comes or goes, and in a set when another field is edited.
		return []string{comment}
	case allPlan(probe.Replace, own):
		return []string{on + replace}
	}
	lines := []string{comment}
	for _, row := range own {
		if when := conditions[row.Direction]; when != "" && row.Action == probe.Replace && isOnlyDirection(row, own) {
			lines = append(lines, fmt.Sprintf("%s.When(strategy.%s)%s", on, when, replace))
		}
	}
	return lines
}

var conditions = map[probe.Direction]string{probe.Grows: "Grows", probe.Shrinks: "Shrinks", probe.TurnsOn: "TurnsOn", probe.TurnsOff: "TurnsOff"}

// isOnlyDirection reports whether a rule for a row's direction would replace for nothing that
// is made in place. Setting a value may count as growing it, and removing it as shrinking it.
func isOnlyDirection(row probe.Row, own []probe.Row) bool {
	alike := probe.Remove
	if row.Direction == probe.Grows || row.Direction == probe.TurnsOn {
		alike = probe.Set
	}
	return !slices.ContainsFunc(own, func(other probe.Row) bool { return other.Change == alike && !fits(probe.Replace, other) })
}

// fits reports whether a row plans the action, or is a removal that leaves the value to the cloud.
func fits(action probe.Action, row probe.Row) bool {
	return row.Action == action || (row.Action == probe.None && row.Change == probe.Remove)
}

func allPlan(action probe.Action, rows []probe.Row) bool {
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(row probe.Row) bool { return !fits(action, row) })
}

func rowsWhere(rows []probe.Row, test func(path string) bool) []probe.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row probe.Row) bool { return !test(row.Attribute) })
}

// blocksReplace reports whether adding and removing each block around path replaces.
func blocksReplace(path string, all []probe.Row) bool {
	for i, r := range path {
		if block := path[:i]; r == '.' && !strings.HasSuffix(block, ".*") {
			if !allPlan(probe.Replace, rowsWhere(all, func(other string) bool { return other == block })) {
				return false
			}
		}
	}
	return true
}

func topOf(path string) string {
	top, _, _ := strings.Cut(path, ".")
	return top
}

// isLive reports whether path is at the top, and every change at or below it was tried
// and is made in place.
func isLive(path string, all []probe.Row) bool {
	return hasUpdate(all) && allPlan(probe.Update, rowsWhere(all, func(other string) bool { return topOf(other) == path }))
}

// hasUpdate reports whether a resource surely has an Update, without which a Live rule is a
// mistake. SDK v2 plans an update with none, but only for an attribute that is computed or nested.
func hasUpdate(all []probe.Row) bool {
	for own := range byAttribute(all) {
		// The last row is the removal, or else the change of a required attribute.
		if last := own[len(own)-1]; last.Action == probe.Update && topOf(last.Attribute) == last.Attribute {
			return true
		}
	}
	return false
}
