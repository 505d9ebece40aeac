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
		return d.Subject() + " will be replaced", d.listReasons(Replace, false)
	}
	var w warning
	d.warnOfStop(&w)
	if doubtful := d.listReasons(Replace, true); doubtful != "" {
		w.add("may need to be replaced", "This is planned as an update, but a value that is not known yet may need a replacement:\n"+doubtful)
		w.add("", "If it does, the apply will report an inconsistent plan and touch nothing, and the next run will replace it.")
	}
	switch power := d.Power; {
	case power.Resume != "":
		final := cmp.Or(power.Wanted, power.Resume)
		w.add("has an unfinished update", fmt.Sprintf("An earlier update was interrupted. This one finishes it and leaves the %s %s.", d.Table.Noun, final))
	case power.Marker != "":
		w.add("has a marker that cannot be read", errUnreadableMarker.Error())
	}
	if w.headline == "" {
		return "", ""
	}
	if len(d.Steps) > 0 {
		w.add("", "Steps:\n"+Numbered(d.Steps))
	}
	return d.Subject() + " " + w.headline, strings.Join(w.paragraphs, "\n\n")
}

// warnOfStop says nothing of a stop that the config asks for, unless it loses
// something.
func (d *Decision) warnOfStop(w *warning) {
	asked := d.Table.States.Down(d.Power.Wanted)
	expected := asked && len(d.Power.Losses) == 0
	if !d.Power.Stops || expected {
		return
	}
	if certain := d.listReasons(Stop, false); certain != "" || asked {
		w.add("will be stopped", certain)
	}
	if doubtful := d.listReasons(Stop, true); doubtful != "" {
		w.add("may be stopped", "Depending on a value that is not known yet:\n"+doubtful)
	}
	for _, loss := range d.Power.Losses {
		w.add("", "The stop loses "+loss+".")
	}
}

func (d *Decision) listReasons(a Action, undecided bool) string {
	var lines []string
	for _, reason := range d.Reasons {
		if reason.Action == a && reason.Undecided == undecided {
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
