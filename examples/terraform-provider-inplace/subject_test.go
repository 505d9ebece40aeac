//go:build !race

package main

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/engine"
)

// A subject is one resource on a cloud of its own, in virtual time.
type subject struct {
	*testing.T
	*cloud
	kind   kind
	name   string
	ctx    context.Context
	driver *engine.Resource
	state  engine.State
}

func newSubject(t *testing.T, k kind) *subject { return namedSubject(t, k, "a") }

func namedSubject(t *testing.T, k kind, name string) *subject {
	virtual := new(clock.Virtual)
	b := &subject{T: t, kind: k, name: name, ctx: clock.With(t.Context(), virtual)}
	b.cloud = newCloud(t, ec2test.Options{Now: virtual.Now}, gcetest.Options{Now: virtual.Now})
	b.prepare(t, name)
	var err error
	b.driver, err = engine.New(b.ctx, server(), k.name, b.settings(k))
	require.NoError(t, err)
	return b
}

// created returns a subject on which s is applied.
func created(t *testing.T, k kind, s settings) *subject {
	t.Helper()
	b := newSubject(t, k)
	b.apply(s)
	return b
}

func (b *subject) config(s settings) cty.Value {
	b.Helper()
	config, err := b.driver.Config(s.hcl(b.name))
	require.NoError(b, err)
	return config
}

func (b *subject) plan(s settings) (engine.Plan, error) {
	return b.driver.RefreshAndPlan(b.ctx, b.state, s.hcl(b.name))
}

// apply requires that s can be applied, and leaves nothing to plan.
func (b *subject) apply(s settings) engine.Plan {
	b.Helper()
	return b.applyKnown(s, s)
}

// applyKnown is apply for a config that has the unknown values of planned until the apply.
func (b *subject) applyKnown(planned, s settings) engine.Plan {
	b.Helper()
	plan, err := b.plan(planned)
	require.NoError(b, err)
	b.aws.ResetCalls()
	b.google.ResetCalls()
	result, err := b.driver.ApplyKnown(b.ctx, plan, b.config(s))
	require.NoError(b, err)
	b.state = result.State
	next, err := b.plan(s)
	require.NoError(b, err)
	require.Equal(b, engine.NoOp, next.Action, "the next plan changes %v", next.Changed)
	return plan
}

func (b *subject) id() string { return b.state.Get("id").AsString() }

func (b *subject) facts() map[string]string { return b.kind.facts(b.cloud, b.id()) }

func (b *subject) reimport() {
	b.Helper()
	var err error
	b.state, err = b.driver.Import(b.ctx, b.id())
	require.NoError(b, err)
}

// field returns the field at a path such as "disk.0.size".
func (b *subject) field(path string) *engine.Field {
	f := &engine.Field{Elem: b.driver.Schema()}
	for name := range strings.SplitSeq(path, ".0.") {
		f = f.Elem.Field(name)
	}
	return f
}

// leavingOut returns each way to leave the attribute out: by itself, and with each block
// around it that is optional.
func (b *subject) leavingOut(s sample) map[string]settings {
	ways := map[string]settings{}
	if s.without[s.path] == "null" {
		ways[s.path] = s.without
	}
	for path := s.path; strings.Contains(path, ".0."); {
		path = path[:strings.LastIndex(path, ".0.")]
		if f := b.field(path); f.MinItems == 0 && !strings.HasPrefix(bootParams, path+".0.") {
			ways[path] = s.without.without(path)
		}
	}
	return ways
}
