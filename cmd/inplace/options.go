package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/inplace/inplace/internal/explore"
)

const (
	asText     = "text"
	asMarkdown = "markdown"
	asJSON     = "json"
	asGo       = "go"
)

// options are the flags of a command line.
type options struct {
	provider, base, config, waivers string
	resource, format                string
	timeout                         time.Duration
	parallel                        int

	// These are for explore.
	hints, reset       string
	disposable, dryRun bool
	seed               uint64
	budget             time.Duration
}

// mostByDefault bounds the processes, since each of a large provider's takes a gigabyte.
const mostByDefault = 4

func (o *options) flags(command string, formats []string) *flag.FlagSet {
	flags := flag.NewFlagSet(command, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.provider, "provider", "", "the provider's executable, a `file`")
	flags.StringVar(&o.resource, "resource", "*", "only the resource types that match this `glob`")
	flags.StringVar(&o.format, "format", asText, "the `format`: "+strings.Join(formats, ", "))
	if command == "explore" {
		o.exploreFlags(flags)
		return flags
	}
	flags.StringVar(&o.config, "config", "", "a `directory` whose .tf files have the provider block")
	flags.DurationVar(&o.timeout, "timeout", time.Minute, "how long the provider may take to answer one call")
	flags.IntVar(&o.parallel, "parallel", min(runtime.GOMAXPROCS(0), mostByDefault), "how many resource types to plan at once")
	switch command {
	case "diff":
		flags.StringVar(&o.base, "base", "", "the executable of the build to compare with, a `file`")
	case "audit":
		flags.StringVar(&o.waivers, "waivers", "", "a `file` of the findings that are intended")
	}
	return flags
}

func (o *options) exploreFlags(flags *flag.FlagSet) {
	flags.StringVar(&o.config, "config", "", "a `directory` whose .tf files have the provider block and the resources")
	flags.BoolVar(&o.disposable, "disposable", false, "says that all which the provider's credentials can reach may be lost")
	flags.BoolVar(&o.dryRun, "dry-run", false, "lists the changes, and makes none")
	flags.StringVar(&o.hints, "hints", "", "a `file` of values to try, attributes to leave alone, import ids and waivers")
	flags.StringVar(&o.waivers, "waivers", "", "a `file` of the findings that are intended")
	flags.StringVar(&o.reset, "reset", "", "a shell `command` that empties the server, if a change has spoiled it")
	flags.Uint64Var(&o.seed, "seed", explore.DefaultSeed, "chooses the values and their order")
	flags.DurationVar(&o.budget, "budget", explore.DefaultBudget, "how long to go on making changes")
	flags.DurationVar(&o.timeout, "timeout", 0, "how long one call may take; by default five times what the resource took as given, and 10s at least")
}

func (o *options) check(command string, formats, rest []string) error {
	o.format = strings.ToLower(o.format)
	_, errGlob := path.Match(o.resource, "")
	switch {
	case len(rest) > 0:
		return fmt.Errorf("%q is not a flag; put a glob in quotes, and the provider after -provider", rest[0])
	case o.provider == "":
		return errors.New("-provider is missing")
	case command == "diff" && o.base == "":
		return errors.New("-base is missing")
	case !slices.Contains(formats, o.format):
		return fmt.Errorf("-format is %q, and must be one of %s", o.format, strings.Join(formats, ", "))
	case errGlob != nil:
		return fmt.Errorf("-resource %q is not a valid glob", o.resource)
	case command == "explore" && o.config == "":
		return errors.New("-config is missing")
	case command == "explore" && (o.budget <= 0 || o.timeout < 0):
		return errors.New("-budget and -timeout must be above zero")
	case command != "explore" && (o.timeout <= 0 || o.parallel <= 0):
		return errors.New("-timeout and -parallel must be above zero")
	}
	return nil
}
