//go:build !race

package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
)

// What must hold for every configurable attribute of every resource. These tests make
// thousands of plans, so "make test" runs them apart, without the race detector.

func forEachSample(t *testing.T, test func(t *testing.T, k kind, s sample)) {
	t.Parallel()
	for _, k := range kinds {
		for _, text := range k.samples {
			s := k.sample(text)
			parallel(t, k.name+"/"+s.path, func(t *testing.T) { test(t, k, s) })
		}
	}
}

func TestEveryAttributeHasASample(t *testing.T) {
	t.Parallel()
	var leaves func(prefix string, b *engine.Block) []string
	leaves = func(prefix string, b *engine.Block) (paths []string) {
		for _, f := range b.Fields {
			switch {
			case f.ReadOnly, prefix == "" && (f.Name == "id" || f.Name == "timeouts"):
			case f.IsBlock:
				paths = append(paths, leaves(prefix+f.Name+".0.", f.Elem)...)
			default:
				paths = append(paths, prefix+f.Name)
			}
		}
		return paths
	}
	for _, k := range kinds {
		var sampled []string
		for _, text := range k.samples {
			sampled = append(sampled, k.sample(text).path)
		}
		assert.ElementsMatch(t, leaves("", newSubject(t, k).driver.Schema()), sampled)
	}
}

// changed returns the paths at which two sets of facts differ.
func changed(before, after map[string]string) (paths []string) {
	for path := range settings(before).and(after) {
		if before[path] != after[path] {
			paths = append(paths, fmt.Sprintf("%s: %q to %q", path, before[path], after[path]))
		}
	}
	slices.Sort(paths)
	return paths
}

func TestEveryAttributeSurvivesAnImport(t *testing.T) {
	forEachSample(t, func(t *testing.T, k kind, s sample) {
		b := created(t, k, s.set)
		found := b.facts()
		b.reimport()
		assert.NotEqual(t, engine.Replace, b.apply(s.set).Action, "under the config that made it")
		assert.Empty(t, changed(found, b.facts()), "under the config that made it")

		for way, config := range b.leavingOut(s) {
			b.reimport()
			if k.resize == nil { // nothing of it can change, or be erased
				plan, err := b.plan(config)
				fresh := newSubject(t, k)
				if _, invalid := fresh.plan(config); err != nil || invalid != nil {
					continue
				}
				same := len(changed(anonymous(found, s), anonymous(created(t, k, config).facts(), s))) == 0
				assert.False(t, same && plan.Action == engine.Replace, "without %s, it is replaced by its like", way)
				continue
			}
			b.apply(config)
			assert.Empty(t, b.writes(), "without %s", way)
			assert.Empty(t, changed(found, b.facts()), "without %s", way)

			// The record of an applied config does not end that.
			b.apply(config.and(k.live(s.set)))
			assert.Len(t, changed(found, b.facts()), 1, "without %s, and with another change", way)
			b.apply(config)
			assert.Empty(t, changed(found, b.facts()), "without %s, and with that change taken back", way)
		}
	})
}

// chosen matches what a cloud chooses anew for each resource: ids, addresses and names.
var chosen = regexp.MustCompile(`^((i|vol|eni|h)-0{8}\w+|\d{19}|(\d+\.){3}\d+|[0-9a-f]+:[0-9a-f:]+|(terraform|web)-\w{26})$`)

// anonymous blanks what the cloud has chosen, as opposed to what the sample has.
func anonymous(facts map[string]string, s sample) map[string]string {
	facts = maps.Clone(facts)
	for path, value := range facts {
		if chosen.MatchString(value) && !strings.Contains(s.set[s.path], `"`+value+`"`) {
			facts[path] = "chosen"
		}
	}
	return facts
}

func TestEveryAttributeReturnsToItsDefault(t *testing.T) {
	forEachSample(t, func(t *testing.T, k kind, s sample) {
		for way, config := range newSubject(t, k).leavingOut(s) {
			b, fresh := created(t, k, s.set), newSubject(t, k)
			before := anonymous(b.facts(), s)
			result, err := fresh.driver.Run(fresh.ctx, engine.State{}, config.hcl(fresh.name))
			if err != nil { // no resource can be made from that, so there is no default
				if _, err := b.plan(config); err == nil {
					assert.NotEqual(t, engine.Replace, b.apply(config).Action, "without %s", way)
				}
				continue
			}
			fresh.state = result.State
			want := anonymous(fresh.facts(), s)
			if !regexp.MustCompile(k.unseen).MatchString(s.path) {
				require.NotEmpty(t, changed(want, before), "the sample must not be the default")
			}

			b.apply(config)
			switch after := anonymous(b.facts(), s); {
			case !slices.Contains(k.listed(t, "stays when it is removed"), s.path[strings.LastIndex(s.path, ".")+1:]):
				assert.Empty(t, changed(want, after), "without %s", way)
			case way == s.path:
				assert.Empty(t, changed(before, after), "the manual says that it stays")
			}
		}
	})
}

func zeroOf(t cty.Type) string {
	switch {
	case t == cty.String:
		return `""`
	case t == cty.Number:
		return "0"
	case t == cty.Bool:
		return "false"
	case t.IsMapType():
		return "{}"
	}
	return "[]"
}

// cause matches an error that names the attribute, or a block that it is in.
func cause(path string) string { return strings.ReplaceAll(path, ".0.", "|") }

func TestEveryAttributeTakesNullAndZero(t *testing.T) {
	forEachSample(t, func(t *testing.T, k kind, s sample) {
		for _, value := range []string{"null", zeroOf(newSubject(t, k).field(s.path).Type)} {
			config := s.set.and(settings{s.path: value})
			for from, b := range map[string]*subject{"nothing": newSubject(t, k), "the sample": created(t, k, s.set)} {
				t.Run(value+" from "+from, func(t *testing.T) {
					b.T = t
					if _, err := b.plan(config); err != nil {
						assert.Regexp(t, cause(s.path), err.Error())
						return
					}
					b.apply(config)
				})
			}
		}
	})
}

func TestEveryAttributeTakesAnUnknown(t *testing.T) {
	forEachSample(t, func(t *testing.T, k kind, s sample) {
		unknown := s.set.and(settings{s.path: "unknown"})
		b := newSubject(t, k)
		b.applyKnown(unknown, s.set)
		// Terraform destroys before it learns the value.
		if plan := b.applyKnown(unknown, s.set); plan.Action != engine.Replace {
			assert.Empty(t, b.writes())
		}
	})
}
