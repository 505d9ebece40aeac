package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/inplace/inplace/internal/engine"
)

const column = 40

var planWords = map[engine.Action]string{
	engine.NoOp: "no changes", engine.Create: "create", engine.Update: "update in place", engine.Replace: "destroy and create", "": "fails",
}

func (s scenario) print(w io.Writer, usual, ours outcome) {
	fmt.Fprintf(w, "\n%s\n%s\n\n", s.title, s.change)
	rule := strings.Repeat("-", column)
	printRow(w, "", "THE USUAL WAY", "WITH INPLACE")
	printRow(w, "", rule, rule)
	row := func(label string, cell func(outcome) string) { printRow(w, label, cell(usual), cell(ours)) }
	row("plan", func(o outcome) string {
		if o.warned && o.plan == engine.Update {
			return planWords[o.plan] + ", warns of the stop"
		}
		return planWords[o.plan]
	})
	row("calls", func(o outcome) string { return cmp.Or(strings.Join(o.calls, "\n"), "none") })
	if usual.err != nil || ours.err != nil {
		row("error", func(o outcome) string {
			if o.err == nil {
				return "none"
			}
			return o.err.Error()
		})
		row("state", func(o outcome) string { return o.savedType })
	}
	row("cloud", func(o outcome) string { return o.cloud })
	row("next plan", func(o outcome) string { return planWords[o.next] })
	row("verdict", func(o outcome) string {
		switch {
		case s.broken(o):
			return "BUG: " + s.bug
		case s.right(o):
			return "OK: " + s.fix
		}
		return "UNEXPECTED"
	})
}

// printRow prints two cells side by side, wrapping each to its column.
func printRow(w io.Writer, label, left, right string) {
	left, right = wordwrap.WrapString(left, column), wordwrap.WrapString(right, column)
	for left != "" || right != "" {
		var l, r string
		l, left, _ = strings.Cut(left, "\n")
		r, right, _ = strings.Cut(right, "\n")
		fmt.Fprintln(w, strings.TrimRight(fmt.Sprintf("  %-10s %-*s   %s", label, column, l, r), " "))
		label = ""
	}
}
