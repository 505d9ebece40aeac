package ec2_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

func cpus(fields string) string { return "cpu_options { " + fields + " };" }

func hasCPUs(want string) func(*world) {
	return equal(want, func(in ec2test.Instance) string {
		return fmt.Sprintf("%s %dx%d", in.Type, in.CoreCount, in.ThreadsPerCore)
	})
}

func TestHardware(t *testing.T) {
	arm, store := image("ami-2", ec2test.Image{Architecture: "arm64"}), image("ami-1", ec2test.Image{InstanceStore: true})
	soldOut := func(w *world) { w.cloud.SetSoldOut("m5.xlarge", true) }
	weigh := func(w *world) {
		w.stop()
		ok(w.client.ModifyInstanceNetworkPerformanceOptions(w.ctx, &sdk.ModifyInstanceNetworkPerformanceOptionsInput{InstanceId: aws.String(w.id()), BandwidthWeighting: "vpc-1"}))
	}
	refuseResize := func(w *world) {
		weigh(w)
		w.cloud.Inject(ec2test.Fault{Action: "ModifyInstanceAttribute", Code: "InvalidInstanceAttributeValue", Message: "not allowed", Count: 1})
	}
	weighs := func(want string) func(*world) {
		return equal(want, func(in ec2test.Instance) string { return in.BandwidthWeighting })
	}
	runScenarios(t,
		scenario{name: "an AMI of the new architecture replaces", setUp: arm, after: typed("m6g.large") + `ami = "ami-2"`, want: replace},
		scenario{name: "one that the type cannot boot destroys nothing", setUp: arm, after: `ami = "ami-2"`, message: "architecture"},
		scenario{name: "nor does a mistyped type beside a new AMI", after: typed("m5.larg") + `ami = "ami-2"`, message: "no such instance type"},
		scenario{name: "nor does a replacement whose AMI has gone", then: image("ami-1", ec2test.Image{Deregistered: true}), after: `key_name = "k"`, message: "deregistered"},
		scenario{name: "the zone must offer the type", before: typed("t2.micro") + `availability_zone = "us-east-1e"`, after: typed("t3.micro"), message: "does not offer"},
		scenario{name: "an instance-store root cannot stop", setUp: store, before: typed("m3.xlarge"), after: typed("m3.xlarge") + `user_data = "a"`, want: replace},
		scenario{name: "nor have stop protection", setUp: store, before: typed("m3.xlarge"), after: typed("m3.xlarge") + "disable_api_stop = true", message: "instance store"},
		scenario{name: "persistent Spot can stop", before: persistentSpot, after: persistentSpot + `; user_data = "a"`, want: update, writes: "Stop UserData Start"},
		scenario{name: "Spot has no protection", before: oneTimeSpot, after: oneTimeSpot + "; disable_api_termination = true", message: "Spot"},
		scenario{name: "no capacity undoes the resize", before: cpus("threads_per_core = 1"), then: soldOut, after: typed("m5.xlarge") + cpus("core_count = 2"), want: update,
			writes: "Stop InstanceType CpuOptions Start... InstanceType CpuOptions Start", fails: "InsufficientInstanceCapacity", check: hasCPUs("m5.large 1x1")},
		scenario{name: "a start that falls back undoes it too", then: func(w *world) { w.cloud.FailStarts(w.id(), 1) }, after: typed("m5.xlarge"), want: update,
			writes: resize + " InstanceType Start", fails: "undone: set instance type"},
		scenario{name: "a weighting goes for a type without one", before: typed("m8i.large"), then: weigh, after: typed("m5.large"), want: update, writes: "NetworkPerformanceOptions InstanceType", check: weighs("default")},
		scenario{name: "and stays for a type with one", before: typed("m8i.large"), then: weigh, after: typed("r8i.large"), want: update, writes: "InstanceType", check: weighs("vpc-1")},
		scenario{name: "and comes back after a refusal", before: typed("m8i.large"), then: refuseResize, after: typed("m5.large"), want: update,
			writes: "NetworkPerformanceOptions InstanceType InstanceType NetworkPerformanceOptions", fails: "not allowed", check: weighs("vpc-1")},
		scenario{name: "the flag of a type that is always optimised costs nothing", after: "ebs_optimized = true", want: update, check: func(w *world) {
			scenario{after: typed("m3.xlarge") + "ebs_optimized = true", want: update, writes: "Stop InstanceType EbsOptimized Start"}.play(w)
		}},
		scenario{name: "configured cores survive a resize", before: typed("m5.xlarge") + cpus("core_count = 2"), after: typed("m5.2xlarge") + cpus("core_count = 2"), want: update,
			writes: "Stop InstanceType CpuOptions Start", check: hasCPUs("m5.2xlarge 2x2")},
		scenario{name: "cores must fit the type", after: cpus("core_count = 8"), message: "cores or threads"},
		scenario{name: "credits are not sent for a type without them", before: credits("unlimited"), after: credits("standard"), want: update, check: func(w *world) {
			scenario{after: typed("t3.large") + credits("standard"), want: update, writes: resize + " CreditSpecification"}.play(w)
		}},
		scenario{name: "nor asked for, where that is an error", options: ec2test.Options{OlderRules: true}, before: typed("t3.large") + credits("standard"), after: credits("standard"), want: update, writes: resize},
		scenario{name: "a T3 on a host cannot be unlimited", before: typed("t3.micro") + `host_id = "h-1"`, after: typed("t3.micro") + `host_id = "h-1";` + credits("unlimited"), message: "standard CPU credits"},
		scenario{name: "user data has a limit", after: fmt.Sprintf("user_data = %q", strings.Repeat("#", 16385)), message: "16,384"},
		scenario{name: "base64 must be base64", after: `user_data_base64 = "a b"`, message: "must be base64"},
		scenario{name: "CRLF is another script", before: `user_data = "#!a\n"`, after: `user_data = "#!a\r\n"`, want: update, writes: "Stop UserData Start"},
	)
}

func TestPlacement(t *testing.T) {
	spread := func(w *world) {
		ok(w.client.CreatePlacementGroup(w.ctx, &sdk.CreatePlacementGroupInput{GroupName: aws.String("g"), Strategy: types.PlacementStrategySpread}))
	}
	const target = `capacity_reservation_specification { capacity_reservation_target { capacity_reservation_id = "cr-1" } }`
	runScenarios(t,
		scenario{name: "a T3 cannot move to a host", before: typed("t3.micro"), after: typed("t3.micro") + `tenancy = "host"`, want: replace},
		scenario{name: "but an instance on one can become a T3", after: typed("t3.large") + `host_id = "h-1"`, want: update, writes: "Stop Placement InstanceType Start"},
		scenario{name: "and a T3 can become one that moves", before: typed("t3.large"), after: `tenancy = "host"`, want: update, writes: "Stop InstanceType Placement Start"},
		scenario{name: "it leaves its group before it takes a host", before: `placement_group = "g"`, after: `tenancy = "host"`, want: update, writes: "Stop Placement Placement Start"},
		scenario{name: "and its host before it joins a group", before: `host_id = "h-1"`, after: `tenancy = "default"; placement_group_id = "pg-1"`, want: update, writes: "Stop Placement Placement Start"},
		scenario{name: "a host allows no group", before: `placement_group = "g"`, after: `placement_group = "g"; tenancy = "host"`, message: "no placement group"},
		scenario{name: "dedicated allows no spread group", setUp: spread, after: `placement_group = "g"; tenancy = "dedicated"`, message: "no spread group"},
		scenario{name: "a group's id is that group", before: `placement_group = "pg-1"`, after: `placement_group_id = "pg-1"`, want: update},
		scenario{name: "a partition changes alone", before: `placement_group = "g"`, after: `placement_group = "g"; placement_partition_number = 3`, want: update, writes: "Stop Placement Start"},
		scenario{name: "a reservation changes with the type", after: typed("m5.xlarge") + target, want: update, writes: "Stop InstanceType CapacityReservationAttributes Start"},
	)
}

func TestVolumes(t *testing.T) {
	b, c := disk("b", "volume_size = 10"), disk("c", `volume_size = 20; volume_type = "gp3"; iops = 4000`)
	key := func(k string) string { return root(fmt.Sprintf("encrypted = true; kms_key_id = %q", k)) }
	slow := ec2test.Options{VolumeTime: 5 * time.Second, OptimizeTime: 30 * time.Second}
	runScenarios(t,
		scenario{name: "the order of blocks is no change", before: b + c, after: c + b, want: noOp},
		scenario{name: "nor does it confuse an edit", before: b + c, after: c + disk("b", "volume_size = 15"), want: update, writes: "ModifyVolume",
			check: equal("15 20 4000", func(in ec2test.Instance) string {
				return fmt.Sprint(in.Volumes[1].Size, in.Volumes[2].Size, in.Volumes[2].IOPS)
			})},
		scenario{name: "a root that outlives the instance needs no root block", before: disk("a", "delete_on_termination = false"), want: noOp},
		scenario{name: "a block is added", before: b, after: b + c, want: update, writes: "CreateVolume AttachVolume BlockDeviceMapping"},
		scenario{name: "the last block is removed", before: b, after: " ", want: update, writes: "Stop DetachVolume Start", message: "kept"},
		scenario{name: "a block for an attached volume adopts it", then: (*world).attachVolume, after: disk("z", `delete_on_termination = false; tags = {owner = "other"}`), want: update},
		scenario{name: "and sets whether it outlives the instance", then: (*world).attachVolume, after: disk("z", `tags = {owner = "other"}`),
			want: update, writes: "BlockDeviceMapping", message: "deleted with the instance"},
		scenario{name: "either way", after: disk("a", "delete_on_termination = false"), want: update, writes: "BlockDeviceMapping"},
		scenario{name: "gp2 has no IOPS to send or compare", before: root("iops = 500; throughput = 200") + disk("b", "volume_size = 10; iops = 500"), want: noOp},
		scenario{name: "its baseline is not sent for gp3", after: root(`volume_type = "gp3"`), want: update, writes: "ModifyVolume"},
		scenario{name: "a second change waits for the first", options: slow, after: root("volume_size = 20"), want: update, writes: "ModifyVolume", check: func(w *world) {
			assert.Equal(w.t, "optimizing", w.truth().Volumes[0].Modification, "the volume is usable, so the apply need not wait")
			scenario{after: root("volume_size = 30"), want: update, writes: "ModifyVolume"}.play(w)
		}},
		scenario{name: "growth comes after the start, so that a resize can be undone", after: typed("m5.xlarge") + root("volume_size = 20"), want: update, writes: resize + " ModifyVolume"},
		scenario{name: "a refused change leaves state true", after: root("volume_size = 99999"), want: update, writes: "ModifyVolume", fails: "between", check: func(w *world) {
			assert.Equal(w.t, "8", w.text("root_block_device.0.volume_size"))
		}},
		scenario{name: "an old type must stop", before: typed("t1.micro"), after: typed("t1.micro") + root("volume_size = 20"), want: update, writes: "Stop ModifyVolume Start"},
		scenario{name: "not every previous generation", before: typed("m4.large"), after: typed("m4.large") + root("volume_size = 20"), want: update, writes: "ModifyVolume"},
		scenario{name: "an alias stays in state", before: key("alias/a"), want: noOp, check: func(w *world) {
			arn := w.truth().Volumes[0].KMSKey
			scenario{after: key(arn), want: update}.play(w)
			scenario{after: key("alias/a"), message: "id or ARN"}.play(w)
			scenario{after: key(keyID), want: replace}.play(w)
		}},
		scenario{name: "tags move from the blocks to volume_tags", before: root(`tags = {a = "1"}`) + b, after: b + `volume_tags = {b = "2"}`, want: update, writes: "DeleteTags CreateTags CreateTags"},
		scenario{name: "and back", before: b + `volume_tags = {b = "2"}`, after: root(`tags = {a = "1"}`) + b, want: update, writes: "DeleteTags CreateTags DeleteTags"},
		scenario{name: "but not into both", after: root(`tags = {a = "1"}`) + `volume_tags = {b = "2"}`, message: "conflicts"},
	)
}

func TestOptions(t *testing.T) {
	const serve, primary = `metadata_options { instance_metadata_tags = "enabled" };`, "enable_primary_ipv6 = true;"
	var many []string
	for n := range 50 {
		many = append(many, fmt.Sprintf(`k%d = ""`, n))
	}
	full := "tags = {" + strings.Join(many, ", ") + "};"
	runScenarios(t,
		scenario{name: "a running profile is replaced", before: `iam_instance_profile = "a"`, after: `iam_instance_profile = "arn:aws:iam::123456789012:instance-profile/p/b"`, want: update, writes: "ReplaceIamInstanceProfileAssociation"},
		scenario{name: "a stopped one is detached first", before: `iam_instance_profile = "a"`, then: (*world).stop, after: `iam_instance_profile = "b"`, want: update, writes: "DisassociateIamInstanceProfile AssociateIamInstanceProfile"},
		scenario{name: "a key goes before tags are served", before: `tags = {"a b" = "1"}`, after: serve, want: update, writes: "DeleteTags MetadataOptions"},
		scenario{name: "and comes after they no longer are", before: serve, after: `metadata_options { instance_metadata_tags = "disabled" }; tags = {"a b" = "1"}`, want: update, writes: "MetadataOptions CreateTags"},
		scenario{name: "both at once are refused", before: serve, after: serve + `tags = {"a b" = "1"}`, message: "instance_metadata_tags"},
		scenario{name: "the marker's key is reserved", after: `tags = {inplace-resume = "v1-running"}`, message: "reserved"},
		scenario{name: "no slot for the marker is no failure", before: full, after: full + typed("m5.xlarge"), want: update, writes: resize},
		scenario{name: "addresses are assigned after a type that holds them", before: typed("t3.micro"), after: typed("t3.large") + "ipv6_address_count = 4", want: update, writes: resize + " AssignIpv6Addresses"},
		scenario{name: "and released before one that does not", before: typed("t3.large") + `secondary_private_ips = ["10.0.0.5", "10.0.0.6"]`, after: typed("t3.micro") + "secondary_private_ips = []", want: update, writes: "UnassignPrivateIpAddresses " + resize},
		scenario{name: "an empty list releases every IPv6 address", before: "ipv6_address_count = 2", after: "ipv6_addresses = []", want: update, writes: "UnassignIpv6Addresses"},
		scenario{name: "a primary IPv6 address outlasts the others", before: primary + "ipv6_address_count = 2", after: primary + "ipv6_address_count = 1", want: update, writes: "UnassignIpv6Addresses"},
		scenario{name: "and cannot be swapped", before: primary + "ipv6_address_count = 1", after: primary + `ipv6_addresses = ["2001:db8::1"]`, want: replace},
		scenario{name: "groups are found in the subnet's VPC", before: `subnet_id = "subnet-1"; security_groups = ["web"]`, want: noOp},
		scenario{name: "a name is no pattern", before: `security_groups = ["web"]`, after: `security_groups = ["w*"]`, want: update, fails: `no security group named "w*"`},
		scenario{name: "an Elastic IP is not lost", then: (*world).attachElasticIP, after: typed("m5.xlarge"), want: update, writes: resize, check: func(w *world) {
			plan := ok(w.plan(""))
			assert.NotContains(w.t, plan.Diagnostics.Warnings(), "loses")
			assert.True(w.t, plan.Get("public_ip").IsKnown())
		}},
		scenario{name: "an auto-assigned address is", want: noOp, check: func(w *world) {
			plan := ok(w.plan(typed("m5.xlarge")))
			assert.False(w.t, plan.Get("public_ip").IsKnown())
			assert.False(w.t, plan.Get("cpu_options.0.core_count").IsKnown())
		}},
		scenario{name: "a marker that may not be deleted is blanked", want: noOp, check: func(w *world) {
			w.cloud.Inject(ec2test.Fault{Action: "DeleteTags", Code: "UnauthorizedOperation"})
			w.apply(typed("m5.xlarge"))
			assert.Equal(w.t, map[string]string{strategy.MarkerKey: ""}, w.truth().Tags)
			w.stop()
			assert.Equal(w.t, noOp, w.apply(typed("m5.xlarge")).Plan.Action)
			w.apply(typed("m5.2xlarge"))
			assert.Equal(w.t, "stopped", w.truth().State, "its owner stopped it")
		}},
		scenario{name: "a marker from a killed update starts the instance", want: noOp, check: func(w *world) {
			w.tag(w.id(), strategy.MarkerKey, "v1-running")
			w.stop()
			w.apply(typed("m5.xlarge"))
			assert.Equal(w.t, "InstanceType Start", w.writes())
			assert.Empty(w.t, w.truth().Tags)
		}},
	)
}

func TestScalingGroupIsWarnedOf(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ec2test.Options{})
	w.apply("")
	o := w.client.Options()
	groups, name := autoscaling.New(autoscaling.Options{Region: o.Region, BaseEndpoint: o.BaseEndpoint, HTTPClient: o.HTTPClient}), aws.String("g")
	ok(groups.CreateLaunchConfiguration(w.ctx, &autoscaling.CreateLaunchConfigurationInput{LaunchConfigurationName: name, ImageId: aws.String("ami-1"), InstanceType: aws.String("m5.large")}))
	ok(groups.CreateAutoScalingGroup(w.ctx, &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: name, LaunchConfigurationName: name, MinSize: aws.Int32(0), MaxSize: aws.Int32(1), AvailabilityZones: []string{"us-east-1a"},
	}))
	ok(groups.AttachInstances(w.ctx, &autoscaling.AttachInstancesInput{AutoScalingGroupName: name, InstanceIds: []string{w.id()}}))
	w.settled("")
	assert.Contains(t, ok(w.plan(typed("m5.xlarge"))).Diagnostics.Warnings(), "Auto Scaling group")
}

func TestUnknownValues(t *testing.T) {
	t.Parallel()
	for before, rows := range map[string][]struct {
		config string
		want   engine.Action
	}{
		"": {
			{"user_data = unknown", update},
			{"instance_type = unknown", update},
			{"tags = unknown; vpc_security_group_ids = unknown; placement_group = unknown", update},
			{"user_data = unknown; user_data_replace_on_change = true", replace},
			{typed("m6g.large") + "ami = unknown", replace},
		},
		oneTimeSpot: {
			{oneTimeSpot + "; user_data = unknown", replace},
			{oneTimeSpot + ";" + root("volume_size = unknown"), update},
		},
	} {
		w := newWorld(t, ec2test.Options{})
		ok(w.run(before))
		for _, row := range rows {
			plan, err := w.plan(row.config)
			require.NoError(t, err, row.config)
			assert.Equal(t, row.want, plan.Action, row.config)
			if before == "" && row.want == update {
				assert.NotContains(t, plan.Diagnostics.Warnings(), "replace", row.config)
			}
		}
	}
}

func TestLaunchFailures(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		`tags = {inplace-resume = "v1-running"}`:                            "reserved",
		`ami = "resolve:ssm:/p";` + root("iops = 1"):                        "needs an AMI id",
		`ami = "nonsense";` + root("volume_size = 10"):                      "root volume cannot be set",
		typed("t3.smalle") + credits("standard"):                            "t3.smalle",
		`subnet_id = "subnet-0123456789abcdef01"; security_groups = ["a"] `: "InvalidSubnetID",
	} {
		w := newWorld(t, ec2test.Options{})
		_, err := w.run(config)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, w.cloud.Instances())
	}
}

func TestTerminatedInstanceIsGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ec2test.Options{})
	ok(w.run(""))
	ok(w.client.TerminateInstances(w.ctx, &sdk.TerminateInstancesInput{InstanceIds: []string{w.id()}}))
	assert.Equal(t, engine.Create, ok(w.plan("")).Action)
	_, err := w.engine.Destroy(w.ctx, w.state)
	assert.NoError(t, err)
}
