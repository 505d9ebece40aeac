//go:build !race

package main

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/gce/gcetest"
)

func (c *cloud) deny(action string) {
	if strings.Contains(action, ".") {
		c.google.Inject(gcetest.Fault{Action: action, Status: http.StatusForbidden, Code: "forbidden"})
	} else {
		c.aws.Inject(ec2test.Fault{Action: action, Status: http.StatusForbidden, Code: "UnauthorizedOperation"})
	}
}

// Each attribute is set, carried through a replacement, and removed. That is repeated with
// each optional call denied that it made.
func TestEveryAttributeDoesWithoutOptionalPermissions(t *testing.T) {
	forEachSample(t, func(t *testing.T, k kind, s sample) {
		configs := []settings{s.without, s.set, s.set.and(k.replace), s.without.and(k.replace)}
		first := newSubject(t, k)
		configs = slices.DeleteFunc(configs, func(config settings) bool { return !first.tries(config) })

		for _, call := range first.calls() {
			assert.Regexp(t, "`("+call+"|"+strings.TrimPrefix(call, "instances.")+")`", k.manual(t), "the manual lists every call")
			if !slices.Contains(k.listed(t, "optional"), call) {
				continue
			}
			t.Run(call, func(t *testing.T) {
				b := newSubject(t, k)
				b.deny(call)
				for _, config := range configs {
					assert.True(t, b.tries(config), "refused:\n%s", config.hcl(b.name))
				}
			})
		}
	})
}

// tries applies a config, and reports false if its plan is refused. The apply must succeed.
func (b *subject) tries(s settings) bool {
	b.Helper()
	result, err := b.driver.Run(b.ctx, b.state, s.hcl(b.name))
	if result.Plan.Action == "" {
		return false
	}
	require.NoError(b, err)
	b.state = result.State
	return true
}

// calls returns the actions that the clouds were asked for, each once.
func (c *cloud) calls() (actions []string) {
	for _, call := range c.aws.Calls() {
		actions = append(actions, call.Action)
	}
	for _, call := range c.google.Calls() {
		actions = append(actions, call.Action)
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}
