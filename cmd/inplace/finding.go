package main

import "github.com/inplace/inplace/internal/waiver"

// These print the parts of a finding, as text or as Markdown.

func (j *job) heading(text string) {
	if j.format == asMarkdown {
		j.out.printf("### %s\n\n", markdown(text))
	} else {
		j.out.printf("%s\n", oneLine(text))
	}
}

func (j *job) paragraph(indent, text string) {
	if j.format == asMarkdown {
		j.out.printf("%s\n\n", markdown(text))
	} else {
		j.out.printf("%s%s\n", indent, oneLine(text))
	}
}

func (j *job) code(text string) {
	if j.out.print(indented("    ", text)); j.format == asMarkdown {
		j.out.print("\n")
	}
}

func (j *job) printWaiver(class, subject string) {
	j.paragraph("  ", "If it is intended:")
	j.code(waiver.Line(class, subject))
}

func (j *job) endFinding() {
	if j.format == asText {
		j.out.print("\n")
	}
}

// warnOfUnused is for a run that could have found all that is waived.
func (j *job) warnOfUnused(waivers waiver.List) {
	for _, w := range waivers {
		if !w.Used && j.resource == "*" {
			j.logf("the waiver of %s for %s matches no finding: remove it", w.Class, w.Attribute)
		}
	}
}
