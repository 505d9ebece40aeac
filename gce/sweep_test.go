package gce_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/gceinstance"
	"github.com/inplace/inplace/gce"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/sweepsize"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

var sample = flag.Int("sample", 1, "how many single faults, pairs and slow runs each sweep of TestSweep makes")

// sweepCloud returns clouds whose operations take d.
func sweepCloud(found strategy.Power, d time.Duration) func(*strategytest.Faults) strategytest.Cloud {
	reply := func(status int, reason string) strategytest.Reply {
		return strategytest.Reply{Status: status, Body: fmt.Sprintf(`{"error":{"code":%d,"message":"injected","errors":[{"reason":%q,"message":"injected"}]}}`, status, reason)}
	}
	return func(f *strategytest.Faults) strategytest.Cloud {
		var lead time.Duration
		now := func() time.Time { return f.Now().Add(lead) }
		cloud := gcetest.New(gcetest.Options{Now: now, PinPlatform: true, StopTime: d, StartTime: d, OperationTime: d})
		m := connect(f.Transport(cloud.Transport(), reply(http.StatusBadRequest, "badRequest"), reply(http.StatusForbidden, "rateLimitExceeded")))
		if err := addDisks(m, "pd-balanced", "a", "b"); err != nil {
			panic(err)
		}
		lead = d // the disks are there from the start
		return strategytest.Cloud{
			Meta: m,
			Power: func(string) strategy.Power {
				return map[string]strategy.Power{"RUNNING": strategy.Running, "TERMINATED": strategy.Stopped}[cloud.Instance("vm").Status]
			},
			Prepare: func(ctx context.Context, _ string) error {
				if found == strategy.Running {
					return nil
				}
				return gce.NewInstance(m.api(), vmRef).SetPower(ctx, found)
			},
		}
	}
}

type sweptChange struct {
	name          string
	before, after parts
	takes         time.Duration // if set, each operation outlasts its first poll
	alone         bool          // another row changes the same attribute in "all together"
}

func sweptChanges() []sweptChange {
	n1, n4 := machine("n1-standard-2"), machine("n4-standard-2")
	reserved := func(ip string) string { return accessConfig(`nat_ip = "` + ip + `"`) }
	resourceTags := func(value string) string {
		return block("params", `resource_manager_tags = {"tagKeys/1" = "tagValues/`+value+`"}`)
	}
	changes := []sweptChange{
		{name: "labels", before: parts{`labels = {a = "1"}`}, after: parts{`labels = {b = "2"}`}},
		{name: "metadata", after: parts{`metadata = {a = "1"}`}},
		{name: "tags", before: parts{`tags = ["a"]`}, after: parts{`tags = ["b"]`}},
		{name: "deletion protection", after: parts{`deletion_protection = true`}},
		{name: "properties", after: parts{`description = "d"`, `can_ip_forward = true`}},
		{name: "resource policies", before: parts{`resource_policies = ["a"]`}, after: parts{`resource_policies = ["b"]`}},
		{name: "resource manager tags", before: parts{resourceTags("1")}, after: parts{resourceTags("2")}},
		{name: "series", after: parts{n1}},
		{name: "slow resize", after: parts{machine("n2-standard-4")}, takes: time.Millisecond, alone: true},
		{name: "platform", after: parts{platform("Intel Ice Lake")}, alone: true},
		{name: "series and GPUs", before: parts{machine("e2-small")}, after: parts{n1, gpus(t4, "1")}, alone: true},
		{name: "GPUs", before: parts{n1, gpus(t4, "1")}, after: parts{n1, gpus(t4, "2")}, alone: true},
		{name: "features", after: parts{block("advanced_machine_features", "threads_per_core = 1")}},
		{name: "live scheduling", after: parts{scheduling("automatic_restart = false")}},
		{name: "Spot", after: parts{scheduling(spot)}, alone: true},
		{name: "service account", after: parts{block("service_account", `scopes = ["trace"]`)}},
		{name: "shield", after: parts{block("shielded_instance_config", "enable_secure_boot = true")}},
		{name: "display", after: parts{`enable_display = true`}},
		{name: "auto-delete", after: parts{block("boot_disk", "auto_delete = false", block("initialize_params", centos))}, alone: true},
		{name: "disk labels", after: parts{boot(centos, `labels = {a = "1"}`)}, alone: true},
		{name: "disk policies", before: parts{boot(centos, `resource_policies = ["a"]`)}, after: parts{boot(centos, `resource_policies = ["b"]`)}, alone: true},
		{name: "disk size", after: parts{boot(centos, "size = 50")}, alone: true},
		{name: "disk performance", before: parts{n4}, after: parts{n4, boot(centos, "provisioned_iops = 4000")}, alone: true},
		{name: "attached disks", before: parts{attached(`source = "a"`)}, after: parts{attached(`source = "b"`)}},
		{name: "network", after: parts{nic(`network = "other"`)}, alone: true},
		{name: "alias ranges", before: parts{nic(alias("10.8.0.0/24"))}, after: parts{nic(alias("10.9.0.0/24"))}, alone: true},
		{name: "address let go", before: parts{nic(reserved("203.0.113.1"))}, after: parts{nic(accessConfig())}, alone: true},
		{name: "external address", before: parts{nic(reserved("203.0.113.1"))}, after: parts{nic(reserved("203.0.113.2"))}, alone: true},
	}
	all := sweptChange{
		name:   "all together",
		before: parts{nic(reserved("203.0.113.1"))},
		after: parts{
			platform("Intel Skylake"), nic(`network = "other"`, alias("10.9.0.0/24"), reserved("203.0.113.2")),
			block("boot_disk", "auto_delete = false", block("initialize_params", centos, "size = 50", `labels = {a = "1"}`)),
		},
	}
	for _, c := range changes {
		if !c.alone {
			all.before, all.after = append(all.before, c.before...), append(all.after, c.after...)
		}
	}
	return append(changes, all)
}

func TestSweep(t *testing.T) {
	t.Parallel()
	for found, other := range map[strategy.Power]string{strategy.Running: "TERMINATED", strategy.Stopped: "RUNNING"} {
		for _, c := range append(sweptChanges(), sweptChange{name: "desired status", after: parts{status(other)}}) {
			t.Run(c.name+" from "+string(found), func(t *testing.T) {
				t.Parallel()
				strategytest.Sweep{
					Resource: gceinstance.Resource(), Before: config(c.before...), After: config(c.after...), Cloud: sweepCloud(found, c.takes),
					Irreversible: []string{"grow boot disk", "set boot disk performance"}, Sample: sweepsize.Sample(*sample),
				}.Run(t)
			})
		}
	}
}

// A recorder keeps the errors of a test that is meant to fail.
type recorder struct {
	testing.TB
	errors []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}

func TestTheSweepNoticesAMissingUndo(t *testing.T) {
	t.Parallel()
	planner := serverPlanner()
	for i, step := range planner.Steps {
		if step.Name == "release CPU platform" {
			planner.Steps[i].Undo = nil
		}
	}
	r := &recorder{TB: t}
	strategytest.Sweep{
		Resource: planner.MustAttach(server()), Before: `size = "n2-standard-2"`, After: `size = "e2-small"`, Cloud: sweepCloud(strategy.Running, 0),
	}.Run(r)
	assert.Contains(t, strings.Join(r.errors, "\n"), "not undone: release CPU platform")
}

// Every pair is run, since it takes a second fault to refuse an undo.
func TestOneRefusalDoesNotCostAReservedAddress(t *testing.T) {
	t.Parallel()
	at := func(ip string) string { return config(nic(accessConfig(`nat_ip = "` + ip + `"`))) }
	count := strategytest.Sweep{
		Resource: gceinstance.Resource(), Before: at("203.0.113.1"), After: at("203.0.113.2"), Cloud: sweepCloud(strategy.Running, 0),
	}.Run(t)
	assert.Positive(t, count.Pairs)
}
