package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inplace/inplace/internal/coverage"
	"github.com/inplace/inplace/internal/probe"
)

// A job is one run of a command.
type job struct {
	options
	out      *output
	log      io.Writer
	coverage coverage.Report
}

// A result is what a worker made of one resource type.
type result[T any] struct {
	items   []T
	summary probe.Summary
	err     error
}

// progressEvery is how often a long run says how far it has come.
const progressEvery = 10 * time.Second

// each has the workers probe the resource types. It hands the items of each to emit, in
// the order of the names and as soon as that allows. It returns when no worker is left.
func each[T any](ctx context.Context, j *job, names []string, work func(ctx context.Context, worker int, name string) ([]T, probe.Summary, error), emit func(name string, items []T)) error {
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()

	queue := make(chan int, len(names))
	results := make([]chan result[T], len(names))
	for i := range names {
		queue <- i
		results[i] = make(chan result[T], 1)
	}
	close(queue)
	var done atomic.Int64
	for worker := range j.parallel {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for i := range queue {
				r := result[T]{err: ctx.Err()}
				if r.err == nil {
					r.items, r.summary, r.err = work(ctx, worker, names[i])
				}
				done.Add(1)
				results[i] <- r
			}
		}()
	}

	j.logf("planning changes to %s; nothing is applied", counted(len(names), "resource type"))
	began := time.Now()
	progress := time.NewTicker(progressEvery)
	defer progress.Stop()
	for i := 0; i < len(names) && j.out.err == nil; {
		select {
		case <-progress.C:
			j.logf("%d of %d after %v, at %s", done.Load(), len(names), time.Since(began).Round(time.Second), names[i])
		case r := <-results[i]:
			if r.err != nil {
				return r.err
			}
			if r.summary.Obstacle != "" {
				j.logf("%s could not be planned: %s", names[i], shortened(r.summary.Obstacle))
			}
			j.coverage.Add(r.summary.Coverage)
			emit(names[i], r.items)
			i++
		}
	}
	return j.out.err
}

// eachResource is each for the resource types of -provider that -resource matches.
func eachResource[T any](ctx context.Context, j *job, work func(context.Context, probe.Resource) ([]T, probe.Summary, error), emit func(name string, items []T)) error {
	b, err := j.open(ctx, j.provider)
	if err != nil {
		return err
	}
	defer b.close()
	names, err := matching(j.resource, b.provider.Types())
	if err != nil {
		return err
	}
	return each(ctx, j, names, func(ctx context.Context, worker int, name string) ([]T, probe.Summary, error) {
		r, err := b.resource(worker, name)
		if err != nil {
			return nil, probe.Summary{}, err
		}
		return work(ctx, r)
	}, emit)
}

func (j *job) logf(format string, args ...any) {
	fmt.Fprintln(j.log, "inplace:", oneLine(fmt.Sprintf(format, args...)))
}

// finish ends the output with a verdict and the coverage. A run that found nothing
// because it covered nothing is an error.
func (j *job) finish(verdict string, found bool) (bool, error) {
	text := strings.TrimSpace(verdict+" Coverage:") + "\n\n" + j.coverage.String()
	switch j.format {
	case asText, asMarkdown:
		j.out.print(text)
	default:
		fmt.Fprint(j.log, text)
	}
	coveredSome := slices.ContainsFunc(j.coverage, func(c coverage.Check) bool { return c.Resources.Covered > 0 })
	if j.out.err == nil && !found && !coveredSome {
		return false, errors.New("no resource type could be planned. If the provider needs settings or an API for that, put them in a provider block and give its directory as -config")
	}
	return found, j.out.err
}
