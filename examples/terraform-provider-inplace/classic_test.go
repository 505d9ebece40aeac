package main

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
)

// The five classic bugs, through the CLI, the provider and the clouds' clients.

const (
	stop, restart = "StopInstances", "StartInstances"
	setType       = "ModifyInstanceAttribute InstanceType"
	setUserData   = "ModifyInstanceAttribute UserData"

	digestOfNothing = "da39a3ee5e6b4b0d3255bfef95601890afd80709"
	oldScript       = `user_data = "#!/bin/sh\necho old\n"`
	newScript       = `user_data = "#!/bin/sh\necho new\n"`
)

var unpinned, pinned = gcetest.Options{}, gcetest.Options{PinPlatform: true}

func parallel(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

func TestResize(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, from, to, power string
		calls                 []string
	}{
		{"1a smaller", "t2.small", "t2.micro", "running", []string{stop, setType, restart}},
		{"1b larger", "m4.large", "m4.2xlarge", "running", []string{stop, setType, restart}},
		{"1c stopped", "t2.small", "t2.micro", "stopped", []string{setType}},
	} {
		parallel(t, c.name, func(t *testing.T) {
			r := start(t, unpinned, ec2Instance(c.from))
			id := r.instance().ID
			if c.power == "stopped" {
				r.stopInstance()
			}
			res := r.expect(ec2Address, ec2Instance(c.to), engine.Update, c.calls...)
			assert.Equal(t, machine{Type: c.to, Power: c.power}, r.machine())
			assert.Equal(t, id, r.Attr(ec2Address, "id"))
			if c.power == "running" {
				assert.Regexp(t, `Warning: [^.]*`+id, res.Output)
			} else {
				assert.NotContains(t, res.Output, "Warning:")
			}
		})
	}
}

func TestCPUCredits(t *testing.T) {
	t.Parallel()
	credits := func(mode string) string { return `credit_specification { cpu_credits = "` + mode + `" }` }
	for instanceType, mode := range map[string]string{"t3.micro": "unlimited", "t2.micro": "standard"} {
		parallel(t, "2a the default of "+instanceType, func(t *testing.T) {
			r := start(t, unpinned, ec2Instance(instanceType))
			r.RequireEmptyPlan()
			r.expect(ec2Address, ec2Instance(instanceType)+launchConfiguration("[]", "8"), engine.NoOp, "CreateLaunchConfiguration")
			assert.Equal(t, mode, r.instance().CPUCredits)
			assert.Equal(t, machine{Type: instanceType, Power: "running"}, r.machine())
		})
	}
	parallel(t, "2b standard from the first apply, 2d unlimited with no stop", func(t *testing.T) {
		r := newRun(t, unpinned)
		r.expect(ec2Address, ec2Instance("t3.micro", credits("standard")), engine.Create, "RunInstances")
		assert.Equal(t, "standard", r.instance().CPUCredits)
		assert.Equal(t, machine{Type: "t3.micro", Power: "running"}, r.machine())

		r.expect(ec2Address, ec2Instance("t3.micro", credits("unlimited")), engine.Update, "ModifyInstanceCreditSpecification")
		assert.Equal(t, "unlimited", r.instance().CPUCredits)
		assert.Equal(t, machine{Type: "t3.micro", Power: "running"}, r.machine())
	})
	parallel(t, "2c a replacement matches its plan", func(t *testing.T) {
		const replace = "user_data_replace_on_change = true"
		r := start(t, unpinned, ec2Instance("t3.medium", replace, oldScript))
		r.expect(ec2Address, ec2Instance("t3.medium", replace, newScript), engine.Replace, "TerminateInstances", "RunInstances")
		assert.Equal(t, "#!/bin/sh\necho new\n", string(r.instance().UserData))
		assert.Equal(t, machine{Type: "t3.medium", Power: "running"}, r.machine())
	})
}

func TestUserData(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, state, config, power string }{
		{"3a the digest of nothing in state", digestOfNothing, "", "running"},
		{"3a the same when stopped", digestOfNothing, "", "stopped"},
		{"3b the digest of nothing in the config", "", `user_data = "` + digestOfNothing + `"`, "running"},
	} {
		parallel(t, c.name, func(t *testing.T) {
			r := start(t, unpinned, ec2Instance("t2.micro"))
			if c.power == "stopped" {
				r.stopInstance()
			}
			r.EditState(ec2Address, func(a clitest.Attributes) { a["user_data"] = c.state })
			r.Config(ec2Instance("t2.micro", c.config))
			require.NoError(t, r.Plan("-refresh=false", "-detailed-exitcode").Err, "a refresh must not be what hides it")
			r.expect(ec2Address, ec2Instance("t2.micro", c.config), engine.NoOp)
			assert.Equal(t, machine{Type: "t2.micro", Power: c.power}, r.machine())
		})
	}
	for _, c := range []struct {
		name, instanceType string
		calls              []string
	}{
		{"3c another script", "t2.micro", []string{stop, setUserData, restart}},
		{"3d another script and another type", "t2.small", []string{stop, setType, setUserData, restart}},
	} {
		parallel(t, c.name, func(t *testing.T) {
			r := start(t, unpinned, ec2Instance("t2.micro", oldScript))
			id := r.instance().ID
			r.expect(ec2Address, ec2Instance(c.instanceType, newScript), engine.Update, c.calls...)
			assert.Equal(t, "#!/bin/sh\necho new\n", string(r.instance().UserData))
			assert.Equal(t, machine{Type: c.instanceType, Power: "running"}, r.machine())
			assert.Equal(t, id, r.Attr(ec2Address, "id"))
		})
	}
}

func TestLaunchConfiguration(t *testing.T) {
	t.Parallel()
	const groups = `["sg-0a", "sg-0b"]`
	begin := func(t *testing.T) *run {
		r := start(t, unpinned, launchConfiguration(groups, "50"))
		require.Equal(t, "0", r.Attr(launchAddress, "root_block_device.0.iops"))
		require.Regexp(t, "^[0-9a-f]{40}$", r.Attr(launchAddress, "user_data"))
		return r
	}
	for name, config := range map[string]string{
		"4a a literal size":         launchConfiguration(groups, "100"),
		"4a a size from a variable": launchConfiguration(groups, "var.size") + "\nvariable \"size\" { default = 100 }",
	} {
		parallel(t, name, func(t *testing.T) {
			r := begin(t)
			r.expect(launchAddress, config, engine.Replace, "CreateLaunchConfiguration", "DeleteLaunchConfiguration")
			all := r.aws.LaunchConfigurations()
			require.Len(t, all, 1)
			assert.Equal(t, 100, all[0].BlockDevices[0].Size)
			assert.Equal(t, "#!/bin/sh\necho hello\n", string(all[0].UserData), "the script, not its digest")
		})
	}
	parallel(t, "4b no change, then the groups in another order", func(t *testing.T) {
		r := begin(t)
		r.RequireEmptyPlan()
		r.expect(launchAddress, launchConfiguration(`["sg-0b", "sg-0a"]`, "50"), engine.NoOp)
	})
	parallel(t, "one apply is enough though the group lets go late", func(t *testing.T) {
		r := begin(t)
		old := r.Attr(launchAddress, "name")
		_, err := r.autoScaling().CreateAutoScalingGroup(t.Context(), &autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: aws.String("web"), LaunchConfigurationName: &old,
			MinSize: aws.Int32(0), MaxSize: aws.Int32(1), AvailabilityZones: []string{"us-east-1a"},
		})
		require.NoError(t, err)
		deletes := 0
		r.aws.Inject(ec2test.Fault{Action: "DeleteLaunchConfiguration", Match: func(ec2test.Call) bool {
			if deletes++; deletes == 2 {
				_, err := r.autoScaling().UpdateAutoScalingGroup(t.Context(), &autoscaling.UpdateAutoScalingGroupInput{
					AutoScalingGroupName: aws.String("web"), LaunchConfigurationName: &r.aws.LaunchConfigurations()[1].Name,
				})
				assert.NoError(t, err)
			}
			return false
		}})
		r.expect(launchAddress, launchConfiguration(groups, "100"), engine.Replace,
			"CreateLaunchConfiguration", "DeleteLaunchConfiguration ResourceInUse", "UpdateAutoScalingGroup", "DeleteLaunchConfiguration")
	})
}

func TestMachineType(t *testing.T) {
	t.Parallel()
	const from, release = "n2-standard-2", "setMinCpuPlatform Automatic"
	for row, to := range map[string]string{"5a": "e2-standard-2", "5b": "n1-standard-2"} {
		parallel(t, "5e refused at plan, 5d refused by the cloud, "+row+" done, for "+to, func(t *testing.T) {
			r := start(t, pinned, gceInstance(from, allowStop))
			unchanged := func() {
				t.Helper()
				assert.Equal(t, machine{Type: from, Power: "running"}, r.machine())
				assert.Equal(t, "Intel Cascade Lake", r.google.Instance("a").MinCpuPlatform)
				assert.Equal(t, from, r.Attr(gceAddress, "machine_type"))
				assert.Equal(t, "Intel Cascade Lake", r.Attr(gceAddress, "min_cpu_platform"))
				r.Config(gceInstance(from, allowStop))
				r.RequireEmptyPlan()
			}

			res := r.apply(gceInstance(to))
			require.Error(t, res.Err)
			assert.Contains(t, res.Output, "set allow_stopping_for_update = true")
			assert.NotContains(t, res.Output, "Modifying...", "the plan fails, not the apply")
			for _, call := range r.google.Calls() {
				assert.False(t, call.Mutates, call.Action)
			}
			unchanged()

			r.google.Inject(gcetest.Fault{Action: "instances.setMachineType", Count: 1, Code: "badRequest", Message: "Not offered to this project."})
			res = r.apply(gceInstance(to, allowStop))
			require.Error(t, res.Err)
			assert.Equal(t, engine.Update, res.Action(gceAddress))
			assert.Contains(t, res.Output, "Not offered to this project.")
			assert.Equal(t, []string{"stop", release, "setMachineType badRequest", "setMinCpuPlatform Intel Cascade Lake", "start"}, r.writes())
			unchanged()

			r.expect(gceAddress, gceInstance(to, allowStop), engine.Update, "stop", release, "setMachineType", "start")
			assert.Equal(t, machine{Type: to, Power: "running"}, r.machine())
		})
		parallel(t, "5c no platform call where none is pinned, for "+to, func(t *testing.T) {
			r := start(t, unpinned, gceInstance(from, allowStop))
			r.expect(gceAddress, gceInstance(to, allowStop), engine.Update, "stop", "setMachineType", "start")
			assert.Equal(t, machine{Type: to, Power: "running"}, r.machine())
		})
	}
}
