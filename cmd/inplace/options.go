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
}

// mostByDefault bounds the processes, since each of a large provider's takes a gigabyte.
const mostByDefault = 4

func (o *options) flags(command string, formats []string) *flag.FlagSet {
	flags := flag.NewFlagSet(command, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.provider, "provider", "", "the provider's executable, a `file`")
	flags.StringVar(&o.config, "config", "", "a `directory` whose .tf files have the provider block")
	flags.StringVar(&o.resource, "resource", "*", "only the resource types that match this `glob`")
	flags.StringVar(&o.format, "format", asText, "the `format`: "+strings.Join(formats, ", "))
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
	case o.timeout <= 0, o.parallel <= 0:
		return errors.New("-timeout and -parallel must be above zero")
	}
	return nil
}
