package main

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"
)

// An output is standard output. It keeps the first error, and writes nothing after it.
type output struct {
	w   io.Writer
	err error
}

func (o *output) print(text string) {
	if o.err == nil {
		_, o.err = io.WriteString(o.w, text)
	}
}

func (o *output) printf(format string, args ...any) { o.print(fmt.Sprintf(format, args...)) }

// printJSON writes each item on a line.
func printJSON[T any](o *output, items []T) {
	encoder := json.NewEncoder(o.w)
	encoder.SetEscapeHTML(false)
	for _, item := range items {
		if o.err == nil {
			o.err = encoder.Encode(item)
		}
	}
}

// printGrid writes a resource type's name and a table, whose first row is its heading.
// The first column has paths.
func (o *output) printGrid(format, title string, grid [][]string) {
	if format == asMarkdown {
		o.printf("### %s\n\n", markdown(title))
		for i, row := range grid {
			for _, cell := range row {
				o.printf("| %s ", markdown(cell))
			}
			o.print("|\n")
			if i == 0 {
				o.print(strings.Repeat("|---", len(row)) + "|\n")
			}
		}
		o.print("\n")
		return
	}
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range grid {
		for i, cell := range row {
			row[i] = oneLine(cell)
		}
		fmt.Fprintln(aligned, "  "+strings.Join(row, "\t"))
	}
	_ = aligned.Flush() // a Builder takes everything
	o.printf("%s\n%s\n", oneLine(title), &text)
}

// printable replaces the characters with which a provider's text could steer a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

// shortened is oneLine for an error that may run on for pages.
func shortened(text string) string {
	const longest = 300
	if runes := []rune(oneLine(text)); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return oneLine(text)
}

// markup matches what Markdown could take for formatting, a link or a mention. An
// underscore inside a word is none.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|~&#@!$]|\\b_+|_+\\b|://")

// markdown returns text that a Markdown reader shows as it is, on one line.
func markdown(text string) string {
	return markup.ReplaceAllStringFunc(oneLine(text), func(match string) string {
		return `\` + strings.Join(strings.Split(match, ""), `\`)
	})
}

// indented returns text with a prefix on each line. Four spaces make it code in Markdown,
// which no text can break out of.
func indented(prefix, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(printable(text)) {
		lines.WriteString(prefix + line)
	}
	return lines.String()
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
