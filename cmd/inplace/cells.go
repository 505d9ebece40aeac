package main

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/probe"
)

// byAttribute yields the rows of each attribute.
func byAttribute(rows []probe.Row) iter.Seq[[]probe.Row] {
	return func(yield func([]probe.Row) bool) {
		for len(rows) > 0 {
			end := slices.IndexFunc(rows, func(row probe.Row) bool { return row.Attribute != rows[0].Attribute })
			if end < 0 {
				end = len(rows)
			}
			if !yield(rows[:end]) {
				return
			}
			rows = rows[end:]
		}
	}
}

// gridOf has a line for each attribute, and a column for each change.
func gridOf(rows []probe.Row) [][]string {
	grid := [][]string{{"attribute", "set", "change", "remove"}}
	for own := range byAttribute(rows) {
		line := []string{own[0].Attribute}
		for _, change := range []probe.Change{probe.Set, probe.Alter, probe.Remove} {
			line = append(line, cellOf(own, change))
		}
		grid = append(grid, line)
	}
	return grid
}

func cellOf(rows []probe.Row, change probe.Change) string {
	var actions []string
	for _, row := range rows {
		if row.Change == change {
			actions = append(actions, strings.TrimSpace(string(row.Action)+" "+condition(row)))
		}
	}
	if len(actions) == 0 {
		return "-"
	}
	return strings.Join(actions, ", ")
}

// condition says for which direction a row holds, if only for one.
func condition(row probe.Row) string {
	switch row.Direction {
	case "":
		return ""
	case probe.Forth, probe.Back:
		return fmt.Sprintf("from %s to %s", row.From, row.To)
	}
	return "if it " + string(row.Direction)
}
