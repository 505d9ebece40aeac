package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A command is one of the things that the program does.
type command struct {
	name, summary string
	formats       []string
	// run reports whether it found anything.
	run func(*job, context.Context) (found bool, err error)
}

var commands = []command{
	{"table", "shows what setting, changing and removing each attribute plans", []string{asText, asMarkdown, asJSON, asGo}, (*job).table},
	{"diff", "shows what two builds of a provider plan differently", []string{asText, asMarkdown, asJSON}, (*job).diff},
	{"audit", "finds changes that plan nothing, dropped unknown values, invalid plans and crashes", []string{asText, asMarkdown, asJSON}, (*job).audit},
}

const (
	asText     = "text"
	asMarkdown = "markdown"
	asJSON     = "json"
	asGo       = "go"
)

const promise = `It only plans: it never creates, reads, changes or destroys a resource. A provider may
still call its API while it is configured or plans, so give it dummy credentials if you can.

Exit status: 0 if nothing was found, 1 for findings or differences, 2 if it could not run.`

// options are a command line.
type options struct {
	command command

	provider, base, config, waivers string
	resource, format                string
	timeout                         time.Duration
	parallel                        int
}

// mostByDefault bounds the processes, since each of a large provider's takes a gigabyte.
const mostByDefault = 4

func (o *options) flags() *flag.FlagSet {
	flags := flag.NewFlagSet(o.command.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.provider, "provider", "", "the provider's executable, a `file`")
	flags.StringVar(&o.config, "config", "", "a `directory` whose .tf files have the provider block")
	flags.StringVar(&o.resource, "resource", "*", "only the resource types that match this `glob`")
	flags.StringVar(&o.format, "format", asText, "the `format`: "+strings.Join(o.command.formats, ", "))
	flags.DurationVar(&o.timeout, "timeout", time.Minute, "how long the provider may take to answer one call")
	flags.IntVar(&o.parallel, "parallel", min(runtime.GOMAXPROCS(0), mostByDefault), "how many resource types to plan at once")
	switch o.command.name {
	case "diff":
		flags.StringVar(&o.base, "base", "", "the executable of the build to compare with, a `file`")
	case "audit":
		flags.StringVar(&o.waivers, "waivers", "", "a `file` of the findings that are intended")
	}
	return flags
}

// parse reads a command line. If that asks for help, it prints it and returns
// [flag.ErrHelp].
func parse(args []string, stdout io.Writer) (options, error) {
	if len(args) == 0 {
		return options{}, errors.New("name a command.\n\n" + usage())
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		fmt.Fprintln(stdout, usage())
		return options{}, flag.ErrHelp
	}
	at := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if at < 0 {
		return options{}, fmt.Errorf("there is no command %q.\n\n%s", args[0], usage())
	}
	o := options{command: commands[at]}
	flags := o.flags()
	err := flags.Parse(args[1:])
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprintf(stdout, "inplace %s %s.\n\n%s\n\nFlags:\n", o.command.name, o.command.summary, promise)
		flags.SetOutput(stdout)
		flags.PrintDefaults()
		return o, err
	}
	if err == nil {
		err = o.check(flags.Args())
	}
	if err != nil {
		return o, fmt.Errorf("%w. Run \"inplace %s -h\" for the flags", err, o.command.name)
	}
	return o, nil
}

func (o *options) check(rest []string) error {
	o.format = strings.ToLower(o.format)
	_, errGlob := path.Match(o.resource, "")
	switch {
	case len(rest) > 0:
		return fmt.Errorf("%q is not a flag; put a glob in quotes, and the provider after -provider", rest[0])
	case o.provider == "":
		return errors.New("-provider is missing")
	case o.command.name == "diff" && o.base == "":
		return errors.New("-base is missing")
	case !slices.Contains(o.command.formats, o.format):
		return fmt.Errorf("-format is %q, and must be one of %s", o.format, strings.Join(o.command.formats, ", "))
	case errGlob != nil:
		return fmt.Errorf("-resource %q is not a valid glob", o.resource)
	case o.timeout <= 0, o.parallel <= 0:
		return errors.New("-timeout and -parallel must be above zero")
	}
	return nil
}

func usage() string {
	text := "Usage: inplace COMMAND -provider BINARY [flags]\n\n"
	for _, c := range commands {
		text += fmt.Sprintf("  %-6s %s\n", c.name, c.summary)
	}
	return text + "\n" + promise + "\nRun \"inplace COMMAND -h\" for the flags."
}
