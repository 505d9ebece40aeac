package main

import (
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScenariosAreWellFormed(t *testing.T) {
	for _, s := range append(awsScenarios, googleScenarios...) {
		assert.NotEmpty(t, s.want, "%s would check nothing", s.title)
		trial := trial{scenario: s, resourceType: s.kind.realType, name: "s1"}
		for _, changing := range []string{s.before, s.after} {
			_, diags := hclsyntax.ParseConfig([]byte(trial.config(changing)), s.title, hcl.InitialPos)
			assert.Empty(t, diags)
		}
	}
}

func TestEnvironmentInheritsNothing(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "inherited")
	t.Setenv("HTTPS_PROXY", "inherited")
	env := environment("/dir", "127.0.0.1:1")
	assert.NotContains(t, strings.Join(env, " "), "inherited")
	assert.Subset(t, env, []string{"HOME=/dir", "HTTPS_PROXY=http://127.0.0.1:1", "GCE_METADATA_HOST=127.0.0.1:1"})
}

func TestReadReplies(t *testing.T) {
	replies, err := readReplies(strings.NewReader(`
		{"type":"diagnostic","diagnostic":{"severity":"warning","summary":"overrides are in effect"}}
		{"type":"planned_change","change":{"resource":{"addr":"t.a"},"action":"replace"}}
		{"type":"diagnostic","diagnostic":{"severity":"warning","summary":"replaced","address":"t.a"}}
		{"type":"apply_progress","hook":{"resource":{"addr":"t.a"},"action":"delete","elapsed_seconds":10}}
		{"type":"apply_complete","hook":{"resource":{"addr":"t.a"},"action":"delete","elapsed_seconds":12}}
		{"type":"apply_errored","hook":{"resource":{"addr":"t.a"},"action":"create","elapsed_seconds":3}}
		{"type":"resource_drift","change":{"resource":{"addr":"t.b"},"action":"update"}}
		{"type":"diagnostic","diagnostic":{"severity":"error","summary":"no","detail":"never","address":"t.c"}}`))
	require.NoError(t, err)
	assert.Equal(t, reply{action: replace, warned: true, elapsed: 15 * time.Second}, replies["a"])
	assert.Equal(t, empty, replies["b"].planned(), "drift is not a planned change")
	assert.Equal(t, refused, replies["c"].planned())
	assert.EqualError(t, resourceErrors(replies), "c: no\nnever")

	for _, address := range []string{"", `provider[\"example.com/a/b\"]`} {
		_, err = readReplies(strings.NewReader(`{"type":"diagnostic","diagnostic":{"severity":"error","summary":"broken","address":"` + address + `"}}`))
		assert.EqualError(t, err, "broken", "an error of no resource is not a result")
	}
}

func TestReadState(t *testing.T) {
	state, err := readState([]byte(`{"resources":[{"name":"a","instances":[
		{"attributes":{"id":"new","key":null,"on":true,"disk":[{"size":20}],"tags":{"env":"prod"}}},
		{"deposed":"1","attributes":{"id":"old"}}]}]}`))
	require.NoError(t, err)
	assert.Equal(t, map[string]attributes{"a": {"id": "new", "on": "true", "disk.0.size": "20", "tags.env": "prod"}}, state)
}

func TestObserve(t *testing.T) {
	at := func(s int64) time.Time { return time.Unix(s, 0) }
	history := []transition{
		{stopping, at(1)}, {stopped, at(2)}, {starting, at(5)}, {running, at(6)}, // before the apply
		{stopping, at(11)}, {stopped, at(20)}, {starting, at(24)}, {running, at(30)},
		{stopping, at(31)}, {stopped, at(40)}, {starting, at(43)}, {running, at(50)},
	}
	asked := attributes{"size": "0.5", "instance_state": running}
	for _, c := range []struct {
		reason string
		cloud  snapshot
		state  attributes
		want   outcome
	}{
		{"idle time adds up over the apply's stops", snapshot{asked, history}, asked, outcome{stops: 2, idle: 7 * time.Second, power: running, made: true}},
		{"a number may be respelled", snapshot{asked, history[:4]}, attributes{"size": "0.50", "instance_state": running}, outcome{power: running, made: true}},
		{
			"state holds what was only planned", snapshot{attributes{"size": "1", "instance_state": stopped}, history[:6]}, asked,
			outcome{stops: 1, power: stopped, untrue: []string{"size", "instance_state"}},
		},
		{"gone from both", snapshot{}, nil, outcome{power: gone}},
		{"gone from the cloud only", snapshot{}, asked, outcome{power: gone, untrue: []string{"id"}}},
	} {
		var got outcome
		got.observe(scenario{kind: ec2Instance, want: attributes{"size": "0.5"}}, c.cloud, c.state, at(10))
		assert.Equal(t, c.want, got, c.reason)
	}
}

var good = outcome{
	plan: "update", nextPlan: empty, elapsed: 40 * time.Second,
	stops: 1, idle: time.Second, powerBefore: running, power: running, made: true,
}

func TestVerdictFavoursNeitherSide(t *testing.T) {
	for want, spoil := range map[string]func(*outcome){
		"**WHO** keeps the resource":         func(o *outcome) { o.power = gone },
		"**WHO** keeps the power state":      func(o *outcome) { o.power = stopped },
		"**WHO** makes the change":           func(o *outcome) { o.made, o.stops, o.elapsed = false, 0, 0 }, // doing nothing is quick
		"**WHO** does not replace":           func(o *outcome) { o.plan, o.stops = replace, 0 },
		"**WHO** saves true state":           func(o *outcome) { o.untrue = []string{"size"} },
		"**WHO** plans what is left":         func(o *outcome) { o.nextPlan = "update" },
		"**WHO** stops less often":           func(o *outcome) { o.stops++ },
		"**WHO** does not fail in the apply": func(o *outcome) { o.failed = true },
		"same result; WHO idles less":        func(o *outcome) { o.idle += 4 * time.Second },
		"same result; WHO finishes sooner":   func(o *outcome) { o.elapsed += 4 * time.Second },
		"same result":                        func(o *outcome) { o.idle += 3 * time.Second },
	} {
		worse := good
		spoil(&worse)
		for who, r := range map[string]row{"real": {real: good, ours: worse}, "ours": {real: worse, ours: good}} {
			_, reason := r.verdict()
			assert.Equal(t, strings.ReplaceAll(want, "WHO", who), reason)
		}
	}
}

func TestReport(t *testing.T) {
	down := good
	down.warned, down.failed, down.power, down.untrue = true, true, stopped, []string{"a", "b"}
	text := report([]*row{
		{scenario{kind: ec2Instance, title: "One"}, good, down},
		{scenario{kind: ec2Instance, title: "Two"}, good, good},
	})
	assert.Contains(t, text, "Of 2 scenarios, ours has the better result in 0, the real provider in 1, and 1 have the same result.")
	assert.Contains(t, text, "| One | real | update | 40 s | 1 | 1.0 s | running | yes | yes | empty | **real** keeps the power state |\n"+
		"|  | ours | update, warns | fails, 40 s | 1 | left stopped | stopped | yes | no: `a`, `b` | empty |  |\n")
	assert.Equal(t, 1, strings.Count(text, "### `aws_instance`"))
}
