//go:build !race

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
)

// An ignored is a resource whose config changes while it ignores something.
type ignored struct {
	sample
	what          string // the value of ignore_changes
	before, after settings
	// held are the settings that must stay although the config has others.
	held settings
}

// Only Terraform itself applies ignore_changes. Each run has a resource for every sample.
func TestEveryAttributeCanBeIgnored(t *testing.T) {
	t.Parallel()
	for _, k := range kinds {
		schema := newSubject(t, k)
		runs := map[string][]ignored{}
		for _, text := range k.samples {
			s := k.sample(text)
			own := settings{s.path: s.set[s.path]}
			top, _, nested := strings.Cut(s.path, ".0.")
			runs["the attribute"] = append(runs["the attribute"], ignored{s, "[" + schema.reference(s.path) + "]", s.set, s.without, own})
			runs["all"] = append(runs["all"], ignored{s, "all", s.set, s.without, s.set})
			if without := schema.leavingOut(s)[top]; nested && without != nil {
				runs["its block"] = append(runs["its block"], ignored{s, "[" + top + "]", s.set, without, s.set.only(top)})
			} else if nested {
				runs["its block"] = append(runs["its block"], ignored{s, "[" + top + "]", s.set, s.without, s.set.only(top)})
			}
			known := func(i ignored) bool { return i.what == "["+top+"]" }
			if len(k.base.only(top)) == 0 && !slices.ContainsFunc(runs["what was never set"], known) {
				runs["what was never set"] = append(runs["what was never set"], ignored{s, "[" + top + "]", k.base, k.base, nil})
			}
		}
		for name, resources := range runs {
			parallel(t, k.name+"/"+name, func(t *testing.T) { checkIgnored(t, k, resources) })
		}
	}
}

// reference writes a path as ignore_changes takes it, which is not into a set.
func (b *subject) reference(path string) string {
	names := strings.Split(path, ".0.")
	for i := range names {
		if b.field(strings.Join(names[:i+1], ".0.")).Type.IsSetType() {
			return strings.Join(names[:i+1], "[0].")
		}
	}
	return strings.Join(names, "[0].")
}

// checkIgnored holds each resource to a twin that ignores nothing, and whose config keeps
// the ignored values.
func checkIgnored(t *testing.T, k kind, resources []ignored) {
	r := &run{newCloud(t, ec2test.Options{}, unpinned), clitest.Serve(t, server), t}
	r.WriteFile("provider.tf", block(`provider "inplace"`, r.settings(k)))
	var before, after string
	wants := map[string]map[string]string{}
	for n, i := range resources {
		name := fmt.Sprint("r", n)
		r.prepare(t, name)
		twin := namedSubject(t, k, name)
		twin.apply(i.before)
		changes := k.live(i.set)
		if k.resize != nil {
			if plan, err := twin.plan(i.before.and(k.resize(i.before))); err == nil && plan.Action != engine.Replace {
				changes = changes.and(k.resize(i.before))
			}
		}
		if i.what != "all" {
			twin.apply(i.before.and(changes).and(i.held))
		}
		wants[name] = anonymous(twin.facts(), i.sample)
		header := fmt.Sprintf("resource %q %q", k.name, name)
		before += block(header, i.before.hcl(name), ignoring(i.what))
		after += block(header, i.after.and(changes).hcl(name), ignoring(i.what))
	}
	require.NoError(t, r.apply(before).Err)
	res := r.apply(after)
	require.NoError(t, res.Err)
	r.RequireEmptyPlan()
	state := r.State()
	for n, i := range resources {
		name := fmt.Sprint("r", n)
		got := k.facts(r.cloud, state[k.name+"."+name]["id"].(string))
		assert.NotEqual(t, engine.Replace, res.Action(k.name+"."+name), "%s, ignoring %s", i.path, i.what)
		assert.Empty(t, changed(wants[name], anonymous(got, i.sample)), "%s, ignoring %s", i.path, i.what)
	}
}
