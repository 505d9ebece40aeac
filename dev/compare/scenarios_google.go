package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/inplace/inplace/gce/gcetest"
)

const mayStop = "allow_stopping_for_update = true\n"

func machineType(name string) string { return fmt.Sprintf("machine_type = %q\n", name) }

func bootDisk(size int) string {
	return fmt.Sprintf("boot_disk {\ninitialize_params {\nimage = \"debian-cloud/debian-12\"\nsize = %d\n}\n}\n", size)
}

// resize is a change of machine type, with permission to stop.
func resize(title, from, to string, prepare func(context.Context, *cloud, string) error) scenario {
	return scenario{
		kind: gceInstance, title: title, same: bootDisk(20) + mayStop,
		before: machineType(from), after: machineType(to), prepare: prepare,
		want: attributes{"machine_type": to},
	}
}

var googleScenarios = []scenario{
	resize("Resize", "e2-standard-2", "e2-standard-4", nil),
	{
		kind: gceInstance, title: "Grow the boot disk and add a label", same: machineType("e2-standard-2"),
		before: bootDisk(20), after: bootDisk(25) + `labels = { env = "prod" }`,
		want: attributes{"boot_disk.0.initialize_params.0.size": "25", "labels.env": "prod"},
	},
	resize("N2 to E2; the cloud has pinned a CPU platform", "n2-standard-2", "e2-standard-2", nil),
	{
		kind: gceInstance, title: "N2D to N2, each with its CPU platform", same: bootDisk(20) + mayStop,
		before: machineType("n2d-standard-2") + `min_cpu_platform = "AMD Milan"`,
		after:  machineType("n2-standard-2") + `min_cpu_platform = "Intel Cascade Lake"`,
		want:   attributes{"machine_type": "n2-standard-2", "min_cpu_platform": "Intel Cascade Lake"},
	},
	{
		kind: gceInstance, title: "Make it Spot", same: bootDisk(20) + mayStop + machineType("n1-standard-2"),
		after: `
			scheduling {
			  provisioning_model          = "SPOT"
			  preemptible                 = true
			  automatic_restart           = false
			  on_host_maintenance         = "TERMINATE"
			  instance_termination_action = "STOP"
			}`,
		want: attributes{"scheduling.0.provisioning_model": "SPOT"},
	},
	{
		kind: gceInstance, title: "Resize and add a label, with no permission to stop", same: bootDisk(20),
		before: machineType("e2-standard-2"), after: machineType("e2-standard-4") + `labels = { env = "prod" }`,
		want: attributes{"machine_type": "e2-standard-4", "labels.env": "prod"},
	},
	resize("Resize; the new type is sold out", "e2-standard-2", "e2-standard-16", func(_ context.Context, c *cloud, _ string) error {
		c.gce.SetSoldOut("e2-standard-16", true) // no other scenario uses it
		return nil
	}),
	resize("Resize; the reply to the stop is lost", "e2-standard-2", "e2-standard-4",
		failGCE(gcetest.Fault{Action: "instances.stop", Mode: gcetest.LoseReply, Count: 1})),
	resize("Resize; the caller may not write labels", "e2-standard-2", "e2-standard-4",
		failGCE(gcetest.Fault{Action: "instances.setLabels", Status: http.StatusForbidden, Code: "forbidden"})),
	{
		kind: gceInstance, title: "Import; the config leaves out Secure Boot", imported: true, same: bootDisk(20) + machineType("e2-standard-2"),
		before: "shielded_instance_config { enable_secure_boot = true }",
		want:   attributes{"shielded_instance_config.0.enable_secure_boot": "true"},
	},
	{
		kind: gceInstance, title: "Import; the config leaves out metadata", imported: true, same: bootDisk(20) + machineType("e2-standard-2"),
		before: `metadata = { role = "db" }`,
		want:   attributes{"metadata.role": "db"},
	},
	{
		kind: gceInstance, title: "One metadata key is ignored; another changes",
		same:   bootDisk(20) + machineType("e2-standard-2") + ignoring(`[metadata["keys"]]`),
		before: `metadata = { role = "web", keys = "a" }`, after: `metadata = { role = "db" }`,
		want: attributes{"metadata.role": "db", "metadata.keys": "a"},
	},
	{
		kind: gceInstance, title: "The boot disk is ignored; it shrinks beside a resize", same: mayStop + ignoring("[boot_disk]"),
		before: bootDisk(20) + machineType("e2-standard-2"), after: bootDisk(10) + machineType("e2-standard-4"),
		want: attributes{"machine_type": "e2-standard-4", "boot_disk.0.initialize_params.0.size": "20"},
	},
}

// failGCE injects a fault into the calls that name the instance.
func failGCE(fault gcetest.Fault) func(context.Context, *cloud, string) error {
	return func(_ context.Context, c *cloud, name string) error {
		f := fault
		f.Match = func(call gcetest.Call) bool { return call.Name == name }
		c.gce.Inject(f)
		return nil
	}
}
