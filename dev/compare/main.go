package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

func main() {
	log.SetFlags(log.Ltime)
	opts := options{only: regexp.MustCompile("")}
	flag.StringVar(&opts.cli, "cli", "", "`path` of OpenTofu")
	flag.StringVar(&opts.aws, "aws", "", "`directory` of the AWS provider")
	flag.StringVar(&opts.google, "google", "", "`directory` of the Google provider")
	flag.StringVar(&opts.inplace, "inplace", "", "`directory` of the example provider")
	flag.DurationVar(&opts.stopTime, "stop-time", 25*time.Second, "how long a machine takes to stop")
	flag.DurationVar(&opts.startTime, "start-time", 15*time.Second, "how long a machine takes to start")
	flag.BoolVar(&opts.verbose, "v", false, "log the providers' errors, and each request refused by the proxy")
	flag.Func("run", "run only the scenarios whose resource and title match this `regexp`", func(text string) (err error) {
		opts.only, err = regexp.Compile(text)
		return err
	})
	flag.Parse()
	if err := run(opts); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func run(opts options) error {
	if slices.Contains([]string{opts.cli, opts.aws, opts.google, opts.inplace}, "") {
		return errors.New("-cli, -aws, -google and -inplace are required; scripts/compare supplies them")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	ours := provider{name: "inplace", source: "inplace/inplace", dir: opts.inplace, config: inplaceConfig}
	aws := provider{name: "aws", source: "hashicorp/aws", dir: opts.aws, config: awsConfig}
	google := provider{name: "google", source: "hashicorp/google", dir: opts.google, config: googleConfig}

	var rows []*row
	group, ctx := errgroup.WithContext(ctx)
	for _, suite := range []struct {
		rival     provider
		scenarios []scenario
	}{{aws, awsScenarios}, {google, googleScenarios}} {
		var realTrials, ourTrials []*trial
		for _, s := range suite.scenarios {
			if !opts.only.MatchString(s.kind.realType + " " + s.title) {
				continue
			}
			r, name := &row{scenario: s}, fmt.Sprint("s", len(rows)+1)
			rows = append(rows, r)
			realTrials = append(realTrials, &trial{scenario: s, resourceType: s.kind.realType, name: name, outcome: &r.real})
			ourTrials = append(ourTrials, &trial{scenario: s, resourceType: s.kind.ourType, name: name, outcome: &r.ours})
		}
		if len(ourTrials) > 0 {
			group.Go(func() error { return runBatch(ctx, opts, suite.rival, realTrials) })
			group.Go(func() error { return runBatch(ctx, opts, ours, ourTrials) })
		}
	}
	if len(rows) == 0 {
		return fmt.Errorf("no scenario matches %q", opts.only)
	}
	if err := group.Wait(); err != nil {
		return err
	}
	_, err := fmt.Printf("A stop takes %v and a start %v. %s", opts.stopTime, opts.startTime, report(rows))
	return err
}
