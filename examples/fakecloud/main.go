// Fakecloud serves the fakes of EC2, Auto Scaling and Compute Engine on one
// loopback address, for any client to talk to with any credentials.
//
//	go run ./examples/fakecloud -listen 127.0.0.1:0
//
// The first line that it prints is its URL. Compute Engine is under
// /compute/v1/. Everything is kept in memory, and is gone when fakecloud ends.
// See -help for slow stops and starts, pinned CPU platforms and a call log.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/gce/gcetest"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "fakecloud:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("fakecloud", flag.ContinueOnError)
	flags.SetOutput(stderr)
	listen := flags.String("listen", "127.0.0.1:4599", "loopback `address` to listen on; port 0 picks a free one")
	pin := flags.Bool("pin-platform", false, "pin a CPU platform on new N2, N2D, C2 and C2D instances, as Compute Engine once did")
	stopTime := flags.Duration("stop-time", 0, "how long a machine takes to stop")
	startTime := flags.Duration("start-time", 0, "how long a machine takes to start")
	verbose := flags.Bool("v", false, "log each call that changes something to standard error")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	if *stopTime < 0 || *startTime < 0 {
		return errors.New("-stop-time and -start-time cannot be negative")
	}
	address, err := loopback(*listen)
	if err != nil {
		return err
	}

	logger := log.New(stderr, "", log.Ltime)
	note := func(mutates bool, words ...string) {
		if *verbose && mutates {
			logger.Print(strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		}
	}
	mux := http.NewServeMux()
	mux.Handle("/", ec2test.New(ec2test.Options{
		StopTime: *stopTime, StartTime: *startTime,
		After: func(c ec2test.Call) { note(c.Mutates, c.Action, c.Code) },
	}))
	mux.Handle("/compute/", gcetest.New(gcetest.Options{
		StopTime: *stopTime, StartTime: *startTime, PinPlatform: *pin,
		After: func(c gcetest.Call) { note(c.Mutates, c.Action, c.Name, c.Code) },
	}))

	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, "http://%s\n", listener.Addr())
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// loopback returns the address to listen on. It refuses one that other machines
// could reach, since the fakes take any credentials.
func loopback(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", fmt.Errorf("-listen: %w", err)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if !net.ParseIP(host).IsLoopback() {
		return "", fmt.Errorf("-listen: %s is not a loopback address; use one such as 127.0.0.1", host)
	}
	return net.JoinHostPort(host, port), nil
}
