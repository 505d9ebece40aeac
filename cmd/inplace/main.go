// Command inplace shows what a Terraform or OpenTofu provider will do to a change. It
// needs only the provider's executable, which need not use this library.
//
//	inplace table -provider BINARY             what changing each attribute plans
//	inplace diff -base BINARY -provider BINARY what two builds plan differently
//	inplace audit -provider BINARY             plans that are wrong
//	inplace explore -provider BINARY -config DIR -disposable
//	                                           bugs that show only against a real server
//
// The first three only plan. They never create, read, change or destroy a resource, and
// explore does all of those.
// Run "inplace table -h" for the flags, and see docs/command.md for the rest.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// The exit statuses.
const (
	foundNothing = 0
	foundSome    = 1
	couldNotRun  = 2
)

var interrupts = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

func main() {
	// Providers ignore a Ctrl-C and outlive their parent, so no signal may end this
	// program before it has stopped them. With SIGPIPE caught, a write fails instead.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), interrupts...)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c, o, err := parse(args, stdout)
	if errors.Is(err, flag.ErrHelp) {
		return foundNothing
	}
	var found bool
	if err == nil {
		j := &job{options: o, out: &output{w: stdout}, log: stderr}
		found, err = c.run(j, ctx)
	}
	switch {
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "inplace: interrupted, so the results are not complete")
		return couldNotRun
	case errors.Is(err, syscall.EPIPE): // the reader, such as head, has had enough
		return couldNotRun
	case err != nil:
		fmt.Fprintln(stderr, "inplace:", printable(err.Error()))
		return couldNotRun
	case found:
		return foundSome
	}
	return foundNothing
}
