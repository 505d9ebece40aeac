package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// verdict returns who had the better result, if either did, and the reason. With
// equal results, the reason says who was quicker.
func (r *row) verdict() (winner, reason string) {
	for _, c := range results {
		if winner := c.winner(r); winner != "" {
			return winner, fmt.Sprintf("**%s** %s", winner, c.name)
		}
	}
	reason = "same result"
	for _, c := range timings {
		if quicker := c.winner(r); quicker != "" {
			reason += fmt.Sprintf("; %s %s", quicker, c.name)
		}
	}
	return "", reason
}

// report returns a summary, and a table for each kind of resource.
func report(rows []*row) string {
	var tables strings.Builder
	wins := map[string]int{}
	line := func(cells ...string) { fmt.Fprintf(&tables, "| %s |\n", strings.Join(cells, " | ")) }
	for i, r := range rows {
		if i == 0 || r.kind != rows[i-1].kind {
			fmt.Fprintf(&tables, "\n### `%s`\n\n", r.kind.realType)
			header := []string{"Scenario", "Provider", "Plan", "Apply", "Stops", "Idle", "Final power", "Cloud as asked", "State true", "Next plan", "Better"}
			line(header...)
			fmt.Fprintf(&tables, "%s|\n", strings.Repeat("|---", len(header)))
		}
		winner, reason := r.verdict()
		wins[winner]++
		line(r.title, "real", r.real.cells(), reason)
		line("", "ours", r.ours.cells(), "")
	}
	return fmt.Sprintf("Of %d scenarios, ours has the better result in %d, the real provider in %d, and %d have the same result.\n%s",
		len(rows), wins["ours"], wins["real"], wins[""], &tables)
}

func (o outcome) cells() string {
	const none = "–"
	plan, apply, stops, idle, made, truth := o.plan, seconds(o.elapsed), fmt.Sprint(o.stops), none, "no", "yes"
	if o.warned {
		plan += ", warns"
	}
	switch {
	case o.failed:
		apply = "fails, " + apply
	case o.plan == empty || o.plan == refused:
		apply = none
	}
	switch {
	case o.plan == replace || o.powerBefore == "":
		stops = none
	case o.stops > 0 && o.power == stopped:
		idle = "left stopped"
	case o.stops > 0:
		idle = fmt.Sprintf("%.1f s", o.idle.Seconds())
	}
	if o.made {
		made = "yes"
	}
	if len(o.untrue) > 0 {
		truth = "no: `" + strings.Join(o.untrue, "`, `") + "`"
	}
	return strings.Join([]string{plan, apply, stops, idle, cmp.Or(o.power, none), made, truth, o.nextPlan}, " | ")
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.0f s", d.Seconds()) }
