package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"time"
)

// A trial is a scenario under one provider.
type trial struct {
	scenario
	resourceType, name string
	id                 string // of the resource first created
	importID           string // set once it is out of state, and is to be imported
	*outcome
}

func (t *trial) config(changing string) string {
	body := strings.Join([]string{strings.ReplaceAll(t.kind.config, "NAME", t.name), t.same, changing}, "\n")
	text := fmt.Sprintf("resource %q %q {\n%s\n}\n", t.resourceType, t.name, body)
	if t.importID != "" {
		text += fmt.Sprintf("import {\nto = %s\nid = %q\n}\n", t.address(), t.importID)
	}
	return text
}

func (t *trial) address() string { return t.resourceType + "." + t.name }

// A batch is trials that share a provider, a cloud and each CLI command, because
// the real providers take seconds to load.
type batch struct {
	workspace
	label   string
	verbose bool
	cloud   *cloud
	trials  []*trial
}

// runBatch fills in the outcome of each trial.
func runBatch(ctx context.Context, opts options, p provider, trials []*trial) error {
	dir, err := os.MkdirTemp("", "compare")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	b := batch{label: trials[0].resourceType, verbose: opts.verbose, cloud: newCloud(opts.stopTime, opts.startTime), trials: trials}
	fake := httptest.NewServer(b.cloud)
	defer fake.Close()
	sink := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.detail("refused %s %s", r.Method, r.RequestURI)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer sink.Close()
	b.workspace = workspace{cli: opts.cli, dir: dir, env: environment(dir, sink.Listener.Addr().String())}
	if err := b.install(p, fake.URL); err != nil {
		return err
	}

	for _, phase := range []struct {
		name string
		run  func(context.Context) error
	}{{"creating", b.create}, {"planning", b.plan}, {"applying", b.apply}, {"planning again", b.planAgain}} {
		log.Printf("%s: %s", b.label, phase.name)
		if err := phase.run(ctx); err != nil {
			return fmt.Errorf("%s: %s: %w", b.label, phase.name, err)
		}
	}
	return nil
}

func (b *batch) detail(format string, args ...any) {
	if b.verbose {
		log.Printf("%s: %s", b.label, fmt.Sprintf(format, args...))
	}
}

func (b *batch) configure(changing func(*trial) string) error {
	var text strings.Builder
	for _, t := range b.trials {
		text.WriteString(t.config(changing(t)))
	}
	return b.write("main.tf", text.String())
}

// create brings every trial to its starting point.
func (b *batch) create(ctx context.Context) error {
	if err := b.configure(func(t *trial) string { return t.before }); err != nil {
		return err
	}
	replies, err := b.run(ctx, "apply", "-auto-approve")
	if err != nil {
		return err
	}
	if err := resourceErrors(replies); err != nil {
		return err
	}
	state, err := b.state()
	if err != nil {
		return err
	}
	for _, t := range b.trials {
		t.id = state[t.name][t.kind.idAttribute]
		if t.prepare != nil {
			if err := t.prepare(ctx, b.cloud, t.id); err != nil {
				return fmt.Errorf("%s: %w", t.title, err)
			}
		}
	}
	if err := b.settle(ctx, state); err != nil {
		return err
	}
	var forgotten []string
	for _, t := range b.trials {
		t.powerBefore = t.kind.look(b.cloud, t.id).power()
		if t.imported {
			t.importID = state[t.name]["id"]
			forgotten = append(forgotten, t.address())
		}
	}
	return b.forget(ctx, forgotten)
}

// settle waits until no machine in the state is between power states.
func (b *batch) settle(ctx context.Context, state map[string]attributes) error {
	for _, t := range b.trials {
		for t.kind.look(b.cloud, state[t.name][t.kind.idAttribute]).moving() {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-time.After(100 * time.Millisecond):
			}
		}
	}
	return nil
}

// plan saves a plan of the changes. One refusal fails a whole plan, so it plans
// again without the resources that were refused.
func (b *batch) plan(ctx context.Context) error {
	if err := b.configure(func(t *trial) string { return t.after }); err != nil {
		return err
	}
	args := []string{"-out=plan"}
	for again := true; again; {
		replies, err := b.run(ctx, "plan", args...)
		if err != nil {
			return err
		}
		again = false
		for _, t := range b.trials {
			if t.plan == refused {
				continue
			}
			r := replies[t.name]
			t.plan, t.warned = r.planned(), r.warned
			if t.plan == refused {
				b.detail("%s: plan: %s", t.title, strings.Join(r.errors, "\n"))
				args, again = append(args, "-exclude="+t.address()), true
			}
		}
		if err := resourceErrors(replies); err != nil && !again {
			return err
		}
	}
	return nil
}

func (r reply) planned() string {
	switch {
	case len(r.errors) > 0:
		return refused
	case r.action == "" || r.action == "noop" || r.action == "import":
		return empty
	}
	return r.action
}

// apply applies the saved plan, and holds the saved state against the cloud.
func (b *batch) apply(ctx context.Context) error {
	began := time.Now()
	replies, err := b.run(ctx, "apply", "plan")
	if err != nil {
		return err
	}
	state, err := b.state()
	if err != nil {
		return err
	}
	if err := b.settle(ctx, state); err != nil {
		return err
	}
	for _, t := range b.trials {
		r, saved := replies[t.name], state[t.name]
		t.failed, t.elapsed = len(r.errors) > 0, r.elapsed
		if t.failed {
			b.detail("%s: apply: %s", t.title, strings.Join(r.errors, "\n"))
		}
		id := t.id
		if saved != nil {
			id = saved[t.kind.idAttribute]
		}
		t.observe(t.scenario, t.kind.look(b.cloud, id), saved, began)
	}
	return nil
}

// planAgain plans the same config once more, with the faults gone.
func (b *batch) planAgain(ctx context.Context) error {
	b.cloud.clearFaults()
	replies, err := b.run(ctx, "plan")
	if err != nil {
		return err
	}
	for _, t := range b.trials {
		t.nextPlan = replies[t.name].planned()
	}
	return nil
}

// options are the command's flags.
type options struct {
	cli                  string
	aws, google, inplace string // directories of the providers' executables
	stopTime, startTime  time.Duration
	only                 *regexp.Regexp
	verbose              bool
}

// A scenario is one change to one resource, in words that both providers take.
type scenario struct {
	kind          *kind
	title         string
	same          string // the part of the config that does not change
	before, after string

	// imported takes the resource out of state once it is created. The plan imports it.
	imported bool

	// prepare, if not nil, acts on the cloud between the creation and the plan.
	prepare func(ctx context.Context, c *cloud, id string) error

	// want is what the cloud holds once the change is made. These attributes
	// are also the ones checked in the state.
	want attributes
}
