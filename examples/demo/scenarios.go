package main

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/ec2instance"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/gceinstance"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/launchconfiguration"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/engine"
)

// A scenario creates a resource from one config, and then applies another.
type scenario struct {
	title, change string
	usual, ours   *schema.Resource

	from, to string
	state    map[string]string // put into state between the two
	gce      gcetest.Options
	fault    *gcetest.Fault // strikes the second apply
	inspect  func(*clouds) string

	// broken recognises the bug, and right the correct outcome.
	broken, right func(outcome) bool
	bug, fix      string
}

func scenarios() []scenario {
	instance := func(instanceType string) string {
		return "ami = \"ami-0a1b2c3d\"\ninstance_type = \"" + instanceType + "\""
	}
	launchConfig := func(size string) string {
		return "name_prefix = \"web-\"\nimage_id = \"ami-0a1b2c3d\"\ninstance_type = \"m5.large\"\nroot_block_device { volume_size = " + size + " }"
	}
	machine := func(machineType string) string {
		return `
			name                      = "db"
			zone                      = "us-central1-a"
			machine_type              = "` + machineType + `"
			allow_stopping_for_update = true
			network_interface { network = "default" }
			boot_disk {
				initialize_params { image = "centos-cloud/centos-7" }
			}
			`
	}
	neverSettles := func(o outcome) bool { return o.plan != engine.NoOp && o.next != engine.NoOp }
	quiet := func(o outcome) bool { return o.done(engine.NoOp) && len(o.calls) == 0 }
	leftStopped := func(o outcome) bool { return o.err != nil && o.cloud == "n2-standard-2, stopped" }

	return []scenario{{
		title:  "1. A server is destroyed for a change that the cloud can make in place",
		change: `EC2: instance_type goes from "t2.small" to "t2.micro".`,
		usual:  usualInstance(), ours: ec2instance.Resource(),
		from: instance("t2.small"), to: instance("t2.micro"), inspect: (*clouds).instance,
		broken: func(o outcome) bool { return slices.Contains(o.calls, "TerminateInstances") },
		right:  func(o outcome) bool { return o.done(engine.Update) && o.cloud == "same instance: t2.micro, running" },
		bug:    "the server and its disk are gone", fix: "resized with one stop",
	}, {
		title:  "2. A default of the cloud's becomes a diff that never goes away",
		change: `EC2: nothing changes. The config has no credit_specification; EC2 says "unlimited".`,
		usual:  usualInstanceWithCredits(), ours: ec2instance.Resource(),
		from: instance("t3.micro"), to: instance("t3.micro"), inspect: (*clouds).instance,
		broken: neverSettles, right: quiet,
		bug: "the same diff after every apply", fix: "no diff",
	}, {
		title:  "3. No user data differs from no user data",
		change: "EC2: nothing changes. The config has no user_data; state holds the SHA-1 of nothing.",
		usual:  usualInstanceWithUserData(), ours: ec2instance.Resource(),
		from: instance("t2.micro"), to: instance("t2.micro"), inspect: (*clouds).instance,
		state:  map[string]string{"user_data": sha1Hex("")},
		broken: neverSettles, right: quiet,
		bug: "a new server with every apply", fix: "no diff",
	}, {
		title:  `4. A real change plans "No changes"`,
		change: "Launch configuration: the root volume_size goes from 50 to 100.",
		usual:  usualLaunchConfiguration(), ours: launchconfiguration.Resource(),
		from: launchConfig("50"), to: launchConfig("100"), inspect: (*clouds).launchConfiguration,
		broken: func(o outcome) bool { return o.plan == engine.NoOp && o.cloud == "root volume of 50 GiB" },
		right:  func(o outcome) bool { return o.done(engine.Replace) && o.cloud == "root volume of 100 GiB" },
		bug:    "the change is silently dropped", fix: "the change is made",
	}, {
		title:  "5a. Calls are made in the wrong order",
		change: `Compute Engine: "n2-standard-2", pinned to Cascade Lake, goes to "e2-standard-2", "Automatic".`,
		usual:  usualMachine(), ours: gceinstance.Resource(),
		from: machine("n2-standard-2"), to: machine("e2-standard-2") + `min_cpu_platform = "Automatic"`,
		gce: gcetest.Options{PinPlatform: true}, inspect: (*clouds).machine,
		broken: leftStopped,
		right:  func(o outcome) bool { return o.done(engine.Update) && o.cloud == "e2-standard-2, running" },
		bug:    "a valid change fails, machine down", fix: "platform first, then the type",
	}, {
		title:  "5b. A failed update leaves the machine stopped",
		change: `Compute Engine: "n2-standard-2" goes to "n2-standard-8", and the cloud refuses.`,
		usual:  usualMachine(), ours: gceinstance.Resource(),
		from: machine("n2-standard-2"), to: machine("n2-standard-8"), inspect: (*clouds).machine,
		fault: &gcetest.Fault{
			Action: "instances.setMachineType", Count: 1, Status: 403, Code: "quotaExceeded", Message: "Quota 'N2_CPUS' exceeded.",
		},
		broken: leftStopped,
		right: func(o outcome) bool {
			return o.err != nil && o.cloud == "n2-standard-2, running" && o.savedType == "n2-standard-2" && o.next == engine.Update
		},
		bug: "machine down, and state is false", fix: "running again, and state is true",
	}}
}
