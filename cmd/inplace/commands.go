package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
)

// A command is one of the things that the program does.
type command struct {
	name, summary string
	// promise says what it does to the server.
	promise string
	formats []string
	// run reports whether it found anything.
	run func(*job, context.Context) (found bool, err error)
}

var commands = []command{
	{"table", "shows what setting, changing and removing each attribute plans", onlyPlans, []string{asText, asMarkdown, asJSON, asGo}, (*job).table},
	{"diff", "shows what two builds of a provider plan differently", onlyPlans, []string{asText, asMarkdown, asJSON}, (*job).diff},
	{"audit", "finds changes that plan nothing, dropped unknown values, invalid plans and crashes", onlyPlans, []string{asText, asMarkdown, asJSON}, (*job).audit},
	{"explore", "applies one change after another to a real server, and finds what goes wrong", applies, []string{asText, asMarkdown, asJSON}, (*job).explore},
}

const (
	onlyPlans = `It only plans: it never creates, reads, changes or destroys a resource. A provider may
still call its API while it is configured or plans, so give it dummy credentials if you can.`

	applies = `It creates and destroys real things: the resources of -config, hundreds of times. Give it
only a server or an account that you can throw away, and say so with -disposable.`

	statuses = "Exit status: 0 if nothing was found, 1 for findings or differences, 2 if it could not run."
)

// parse reads a command line. If that asks for help, it prints it and returns
// [flag.ErrHelp].
func parse(args []string, stdout io.Writer) (command, options, error) {
	if len(args) == 0 {
		return command{}, options{}, errors.New("name a command.\n\n" + usage())
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		fmt.Fprintln(stdout, usage())
		return command{}, options{}, flag.ErrHelp
	}
	at := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if at < 0 {
		return command{}, options{}, fmt.Errorf("there is no command %q.\n\n%s", args[0], usage())
	}
	c, o := commands[at], options{}
	flags := o.flags(c.name, c.formats)
	err := flags.Parse(args[1:])
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprintf(stdout, "inplace %s %s.\n\n%s\n\n%s\n\nFlags:\n", c.name, c.summary, c.promise, statuses)
		flags.SetOutput(stdout)
		flags.PrintDefaults()
		return c, o, err
	}
	if err == nil {
		err = o.check(c.name, c.formats, flags.Args())
	}
	if err != nil {
		return c, o, fmt.Errorf("%w. Run \"inplace %s -h\" for the flags", err, c.name)
	}
	return c, o, nil
}

func usage() string {
	text := "Usage: inplace COMMAND -provider BINARY [flags]\n\n"
	for _, c := range commands {
		text += fmt.Sprintf("  %-7s %s\n", c.name, c.summary)
	}
	return text + "\nOnly explore creates and destroys resources. Each of the others only plans.\n\n" + statuses + "\nRun \"inplace COMMAND -h\" for the flags."
}
