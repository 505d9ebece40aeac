package decide

import (
	"cmp"
	"fmt"
	"strings"
)

// A warning is put together from all that there is to say. The first headline
// stands.
type warning struct {
	headline   string
	paragraphs []string
}

func (w *warning) add(headline, paragraph string) {
	w.headline = cmp.Or(w.headline, headline)
	if paragraph != "" {
		w.paragraphs = append(w.paragraphs, paragraph)
	}
}

// Warning returns what a plan should tell the user, or "" twice if there is
// nothing to tell.
func (d *Decision) Warning() (summary, detail string) {
	if d.Action == Replace {
		detail = d.listReasons(Replace, false)
		if len(d.kept) > 0 {
			detail += "\n\nThe new one will not get these values, which the config leaves out:\n" + d.listKept()
		}
		return d.Subject() + " will be replaced", detail
	}
	var w warning
	d.warnOfStop(&w)
	if doubtful := d.listReasons(Replace, true); doubtful != "" {
		w.add("may need to be replaced", "This is planned as an update, but a value that is not known yet may need a replacement:\n"+doubtful)
		w.add("", "If it does, the apply will report an inconsistent plan and touch nothing, and the next run will replace it.")
	}
	d.warnOfMarker(&w)
	d.warnOfLive(&w)
	outline := d.Outline
	if outline.Permanent {
		w.add("will be changed for good", "")
	}
	aboutUpdate := w.headline != ""
	d.warnOfWhatStays(&w)
	if w.headline == "" {
		return "", ""
	}
	if aboutUpdate && len(outline.Steps) > 0 && !d.Power.Frozen {
		w.add("", "Steps:\n"+Numbered(outline.Steps))
	}
	if aboutUpdate && len(outline.Irreversible) > 0 {
		w.add("", "This cannot be undone: "+strings.Join(outline.Irreversible, ", ")+".")
	}
	return d.Subject() + " " + w.headline, strings.Join(w.paragraphs, "\n\n")
}

func (d *Decision) warnOfMarker(w *warning) {
	const unfinished = "has an unfinished update"
	power, noun := d.Power, d.Table.Noun
	switch {
	case power.Resume != "" && power.Frozen:
		w.add(unfinished, fmt.Sprintf("An earlier update was interrupted before it could leave the %s %s. "+
			"With ignore_changes = all, Terraform makes no update to finish it. Take that setting out for one apply, "+
			"or set the power state yourself and remove the %s marker.", noun, power.Resume, MarkerKey))
	case power.Resume != "":
		w.add(unfinished, fmt.Sprintf("An earlier update was interrupted. This one finishes it and leaves the %s %s.", noun, power.Final()))
	case power.Marker != "":
		w.add("has a marker that cannot be read", errUnreadableMarker.Error())
	}
}

// warnOfWhatStays tells of what may be a change, although none is planned.
func (d *Decision) warnOfWhatStays(w *warning) {
	var notices []string
	for _, rule := range d.notices {
		notices = append(notices, "  - "+rule.pattern.String()+": "+rule.Reason)
	}
	if len(notices) > 0 {
		w.add("may not be as its config says", strings.Join(notices, "\n"))
	}
	if len(d.kept) > 0 && d.Resource.Scope.Record.Config == nil { // after an apply, the record tells a removal apart
		w.add("keeps values that its config leaves out", "No applied config is on record as having set them:\n"+d.listKept())
		w.add("", "To manage such a value, put it in the config. To remove it, first apply any change with it in the config.")
	}
}

// warnOfLive shows the texts of the Live rules that warn.
func (d *Decision) warnOfLive(w *warning) {
	if certain := d.listReasons(Live, false); certain != "" {
		w.add("will be updated in place", certain)
	}
	if doubtful := d.listReasons(Live, true); doubtful != "" {
		w.add("will be updated in place", "Depending on a value that is not known yet:\n"+doubtful)
	}
}

// warnOfStop says nothing of a stop that the config asks for, unless it loses
// something.
func (d *Decision) warnOfStop(w *warning) {
	asked := d.Table.States.Down(d.Power.Wanted)
	expected := asked && len(d.Power.Losses) == 0
	if !d.Power.Stops || expected {
		return
	}
	stopped := "stopped"
	if d.Outline.Restarts {
		stopped = "restarted"
	}
	if certain := d.listReasons(Stop, false); certain != "" || asked {
		w.add("will be "+stopped, certain)
	}
	if doubtful := d.listReasons(Stop, true); doubtful != "" {
		w.add("may be "+stopped, "Depending on a value that is not known yet:\n"+doubtful)
	}
	for _, loss := range d.Power.Losses {
		w.add("", "The stop loses "+loss+".")
	}
}

func (d *Decision) listReasons(a Action, undecided bool) string {
	var lines []string
	for _, reason := range d.Reasons {
		silent := a == Live && reason.Text == ""
		if reason.Action == a && reason.Undecided == undecided && !silent {
			lines = append(lines, "  - "+reason.Path+": "+reason.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// Numbered returns lines as a numbered list.
func Numbered(lines []string) string {
	numbered := make([]string, len(lines))
	for i, line := range lines {
		numbered[i] = fmt.Sprintf("  %d. %s", i+1, line)
	}
	return strings.Join(numbered, "\n")
}

func (d *Decision) listKept() string {
	var lines []string
	for _, n := range d.kept {
		lines = append(lines, "  - "+n.Path)
	}
	return strings.Join(lines, "\n")
}
