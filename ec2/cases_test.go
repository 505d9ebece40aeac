package ec2_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/internal/engine"
)

const (
	noOp, update, replace = engine.NoOp, engine.Update, engine.Replace

	digestOfNothing = "da39a3ee5e6b4b0d3255bfef95601890afd80709"
	resize          = "Stop InstanceType Start"
	oneTimeSpot     = `instance_market_options { market_type = "spot" }`
	persistentSpot  = `instance_market_options { spot_options { spot_instance_type = "persistent"; instance_interruption_behavior = "stop"; max_price = "0.5" } }`
	keyID           = "1234abcd-12ab-34cd-56ef-1234567890ab"
)

func typed(name string) string { return fmt.Sprintf("instance_type = %q;", name) }

func credits(mode string) string {
	return fmt.Sprintf("credit_specification { cpu_credits = %q };", mode)
}

func root(fields string) string { return "root_block_device { " + fields + " };" }

func disk(letter, fields string) string {
	return fmt.Sprintf(`ebs_block_device { device_name = "/dev/xvd%s"; %s };`, letter, fields)
}

func hasCredits(mode string) func(*world) {
	return equal(mode, func(in ec2test.Instance) string { return in.CPUCredits })
}

func hasUserData(data string) func(*world) {
	return equal(data, func(in ec2test.Instance) string { return string(in.UserData) })
}

func TestClassicBugs(t *testing.T) {
	runScenarios(t,
		scenario{name: "a smaller type keeps the instance", before: typed("t2.small"), after: typed("t2.micro"), want: update, writes: resize},
		scenario{name: "so does a larger one", before: typed("m4.large"), after: typed("m4.2xlarge"), want: update, writes: resize, message: "auto-assigned public IPv4 address"},
		scenario{name: "a stopped instance stays stopped", before: typed("t2.small"), then: (*world).stop, after: typed("t2.micro"), want: update, writes: "InstanceType"},
		scenario{name: "unset credits are unlimited on a T3", before: typed("t3.micro"), want: noOp, check: hasCredits("unlimited")},
		scenario{name: "unset credits are standard on a T2", before: typed("t2.micro"), want: noOp, check: hasCredits("standard")},
		scenario{name: "explicit credits go into the launch", before: typed("t3.micro") + credits("standard"), want: noOp, check: hasCredits("standard")},
		scenario{
			name: "unset credits do not upset a replacement", want: replace, check: hasUserData("b"), message: "user_data_replace_on_change",
			before: typed("t3.medium") + `user_data_replace_on_change = true; user_data = "a"`, after: typed("t3.medium") + `user_data_replace_on_change = true; user_data = "b"`,
		},
		scenario{name: "credits change live", before: typed("t3.micro") + credits("standard"), after: typed("t3.micro") + credits("unlimited"), want: update, writes: "CreditSpecification", check: hasCredits("unlimited")},
		scenario{name: "the digest of nothing in the config is nothing", after: `user_data = "` + digestOfNothing + `"`, want: noOp},
		scenario{name: "another script takes a stop", before: `user_data = "a"`, after: `user_data = "b"`, want: update, writes: "Stop UserData Start", check: hasUserData("b")},
		scenario{name: "a script and a type share one stop", before: `user_data = "a"`, after: typed("m5.xlarge") + `user_data = "b"`, want: update, writes: "Stop InstanceType UserData Start"},
	)
}

func TestDigestInStateIsNoChange(t *testing.T) {
	t.Parallel()
	for config, digest := range map[string]string{"": digestOfNothing, `user_data = "a"`: "86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"} {
		w := newWorld(t, ec2test.Options{})
		w.apply(config)
		for _, power := range []string{"running", "stopped"} {
			w.stateHas("user_data", digest)
			w.stateHas("instance_state", power)
			w.cloud.ResetCalls()
			plan, err := w.engine.Plan(w.ctx, w.state, ok(w.engine.Config(hcl(config))))
			require.NoError(t, err)
			assert.Equal(t, noOp, plan.Action)
			assert.Empty(t, w.cloud.Calls(), "a plan with no change makes no call")
		}
	}
}

// What the AWS provider 6.46.0 gets wrong, beyond the classic bugs.
func TestProviderMistakes(t *testing.T) {
	const gp3 = `volume_size = 20; volume_type = "gp3"`
	second := func(want ec2test.Volume) func(*world) {
		return equal(want, func(in ec2test.Instance) ec2test.Volume {
			v := in.Volumes[1]
			return ec2test.Volume{Type: v.Type, Size: v.Size, IOPS: v.IOPS, Throughput: v.Throughput}
		})
	}
	runScenarios(t,
		scenario{
			name: "a refused resize leaves it running", then: fault(ec2test.Fault{Action: "ModifyInstanceAttribute", Code: "InvalidParameterValue"}),
			after: typed("m5.xlarge"), want: update, writes: resize, fails: "running again",
		},
		scenario{
			name: "stop protection is lifted first, and its lag waited out", options: ec2test.Options{ProtectionLag: 1}, before: "disable_api_stop = true", after: typed("m5.xlarge"),
			want: update, writes: "DisableApiStop Stop " + resize,
		},
		scenario{name: "stop protection is set last", after: typed("m5.xlarge") + "disable_api_stop = true", want: update, writes: resize + " DisableApiStop"},
		scenario{name: "a volume grows", before: disk("b", gp3), after: disk("b", `volume_size = 30; volume_type = "gp3"`), want: update, writes: "ModifyVolume", check: second(ec2test.Volume{Type: "gp3", Size: 30, IOPS: 3000, Throughput: 125})},
		scenario{name: "IOPS and throughput share a call", before: disk("b", gp3), after: disk("b", gp3+"; iops = 4000; throughput = 200"), want: update, writes: "ModifyVolume", check: second(ec2test.Volume{Type: "gp3", Size: 20, IOPS: 4000, Throughput: 200})},
		scenario{name: "a new type keeps its IOPS", before: disk("b", gp3+"; iops = 4000"), after: disk("b", `volume_size = 20; volume_type = "io2"`), want: update, writes: "ModifyVolume", check: second(ec2test.Volume{Type: "io2", Size: 20, IOPS: 4000})},
		scenario{name: "volume tags", before: disk("b", gp3+`; tags = {a = "1"}`), after: disk("b", gp3+`; tags = {b = "2"}`), want: update, writes: "DeleteTags CreateTags"},
		scenario{name: "encryption", before: disk("b", gp3), after: disk("b", gp3+"; encrypted = true"), want: replace},
		scenario{name: "the Spot block is removed", before: oneTimeSpot, after: " ", want: replace, check: equal("", func(in ec2test.Instance) string { return in.Spot })},
		scenario{name: "the profile is removed", before: `iam_instance_profile = "web"`, after: " ", want: update, writes: "DisassociateIamInstanceProfile"},
		scenario{name: "user_data_base64 is removed", before: `user_data_base64 = "YQ=="`, after: " ", want: update, writes: "Stop UserData Start", check: hasUserData("")},
		scenario{name: "the placement group is removed", before: `placement_group = "g"`, after: " ", want: update, writes: "Stop Placement Start"},
		scenario{name: "the public address goes live", after: "associate_public_ip_address = false", want: update, writes: "ModifyNetworkInterfaceAttribute"},
		scenario{name: "groups by name change live", before: `security_groups = ["web"]`, after: `security_groups = ["web", "ssh", "sg-1"]`, want: update, writes: "ModifyNetworkInterfaceAttribute"},
		scenario{name: "EBS optimisation takes a stop", before: typed("m3.xlarge"), after: typed("m3.xlarge") + "ebs_optimized = true", want: update, writes: "Stop EbsOptimized Start"},
		scenario{name: "so does tenancy", after: `tenancy = "dedicated"`, want: update, writes: "Stop Placement Start"},
		scenario{name: "and a placement group", after: `placement_group = "g"`, want: update, writes: "Stop Placement Start"},
		scenario{name: "and a host", before: `host_id = "h-1"`, after: `host_id = "h-2"`, want: update, writes: "Stop Placement Start"},
		scenario{name: "a stopped instance shows no address", before: "associate_public_ip_address = true", then: (*world).stop, want: noOp},
		scenario{name: "an Elastic IP is not auto-assigned", before: "associate_public_ip_address = false", then: (*world).attachElasticIP, want: noOp},
		scenario{name: "a root cannot shrink", before: root("volume_size = 20"), after: root("volume_size = 10"), want: replace, message: "cannot shrink"},
		scenario{name: "Spot cannot be resized", before: persistentSpot, after: typed("m5.xlarge") + persistentSpot, want: replace, check: func(w *world) {
			assert.Len(w.t, w.cloud.Instances(), 2, "the old request must launch no other")
		}},
		scenario{name: "one-time Spot cannot stop", before: oneTimeSpot, after: oneTimeSpot + `; user_data = "a"`, want: replace, message: "cannot be stopped"},
		scenario{name: "stop protection refuses a resize", before: "disable_api_stop = true", after: typed("m5.xlarge") + "disable_api_stop = true", message: "stop protection"},
		scenario{name: "another architecture is refused", after: typed("a1.large"), message: "architecture"},
		scenario{name: "a key id is its ARN", before: root(`encrypted = true; kms_key_id = "`+keyID+`"`) + disk("b", gp3+`; encrypted = true; kms_key_id = "`+keyID+`"`), want: noOp},
		scenario{name: "text moves to base64", before: `user_data = "test"`, after: `user_data_base64 = "dGVzdA=="`, want: noOp},
		scenario{name: "base64 moves to text", before: `user_data_base64 = "dGVzdA=="`, after: `user_data = "test"`, want: noOp},
		scenario{name: "other bytes in the other attribute are a change", before: `user_data_base64 = "dGVzdA=="`, after: `user_data = "b"`, want: update, writes: "Stop UserData Start", check: hasUserData("b")},
		scenario{name: "a stop can be forbidden", after: typed("m5.xlarge") + `max_action = "live"`, message: "max_action"},
	)
}

// Cases from public reports against the AWS provider.
func TestReportedCases(t *testing.T) {
	const protected, ssm = "disable_api_termination = true;", `ami = "resolve:ssm:/some/parameter"`
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	ok(z.Write([]byte("#!/bin/sh\n")))
	require.NoError(t, z.Close())
	binary := fmt.Sprintf("user_data_base64 = %q;", base64.StdEncoding.EncodeToString(zipped.Bytes()))
	withDisk := disk("b", "volume_size = 10")
	reimport := func(w *world) { w.state = ok(w.engine.Import(w.ctx, w.id())) }

	runScenarios(t,
		scenario{name: "an SSM parameter is the AMI that it gave", before: ssm, want: noOp},
		scenario{name: "also after an import", before: ssm, then: reimport, want: noOp},
		scenario{name: "another parameter replaces", before: ssm, after: `ami = "resolve:ssm:/other"`, want: replace},
		scenario{name: "pinning its AMI does not", setUp: func(w *world) { w.cloud.SetParameter("/some/parameter", "ami-7") }, before: ssm, after: `ami = "ami-7"`, want: update},
		scenario{name: "a mistyped type is refused", before: typed("t3.micro"), after: typed("t3.smalle"), message: "no such instance type"},
		scenario{name: "a T2 has no EBS optimisation", before: typed("m4.xlarge") + "ebs_optimized = true", after: typed("t2.medium") + "ebs_optimized = true", message: "set ebs_optimized to false"},
		scenario{name: "so it goes off in the same stop", before: typed("m4.xlarge") + "ebs_optimized = true", after: typed("t2.medium") + "ebs_optimized = false", want: update, writes: "Stop EbsOptimized InstanceType Start"},
		scenario{name: "a pair that EC2 refuses costs no stop", before: typed("g5.4xlarge"), after: typed("p4d.24xlarge"), message: "another number of network cards"},
		scenario{
			name: "only the primary interface changes", then: (*world).attachInterface, after: `source_dest_check = false; vpc_security_group_ids = ["sg-1"]`,
			want: update, writes: "ModifyNetworkInterfaceAttribute ModifyNetworkInterfaceAttribute",
			check: equal("false [sg-1] true [sg-9]", func(in ec2test.Instance) string {
				a, b := in.Interfaces[0], in.Interfaces[1]
				return fmt.Sprint(a.SourceDestCheck, a.SecurityGroups, b.SourceDestCheck, b.SecurityGroups)
			}),
		},
		scenario{name: "no group is the default group", before: `vpc_security_group_ids = ["sg-1", "sg-2"]`, after: "vpc_security_group_ids = []", want: update, writes: "ModifyNetworkInterfaceAttribute"},
		scenario{name: "a profile's path is not its name", setUp: func(w *world) { w.cloud.SetProfilePath("web", "/system/") }, before: `iam_instance_profile = "web"`, want: noOp},
		scenario{name: "an outside volume is no change", before: withDisk + `volume_tags = {a = "1"}`, then: (*world).attachVolume, want: noOp},
		scenario{
			name: "and keeps its tags", before: withDisk + `volume_tags = {a = "1"}`, then: (*world).attachVolume, after: withDisk + `volume_tags = {a = "1", b = "2"}`,
			want: update, writes: "CreateTags CreateTags",
			check: equal("map[a:1 b:2] map[a:1 b:2] map[owner:other]", func(in ec2test.Instance) string {
				return fmt.Sprint(in.Volumes[0].Tags, in.Volumes[1].Tags, in.Volumes[2].Tags)
			}),
		},
		scenario{name: "gzip is imported as base64", before: binary, then: reimport, after: binary + `tags = {a = "1"}`, want: update, writes: "CreateTags", check: func(w *world) {
			assert.Empty(w.t, w.text("user_data"))
			hasUserData(zipped.String())(w)
		}},
		scenario{name: "protection refuses a new AMI and a destroy", before: protected, after: protected + `ami = "ami-2"`, message: "termination protection", check: func(w *world) {
			_, err := w.engine.Destroy(w.ctx, w.state)
			assert.ErrorContains(w.t, err, "protection")
			assert.True(w.t, w.truth().DisableAPITermination)
			assert.Equal(w.t, "running", w.truth().State)
		}},
		scenario{
			name: "force_destroy lifts it", options: ec2test.Options{ProtectionLag: 1e9}, before: protected + "disable_api_stop = true; force_destroy = true", after: `ami = "ami-2"`, want: replace,
			check: func(w *world) { assert.Equal(w.t, "terminated", w.cloud.Instances()[0].State) },
		},
		scenario{name: "an IPv6 count, then a fixed address", after: "ipv6_address_count = 1", want: update, writes: "AssignIpv6Addresses", check: func(w *world) {
			scenario{after: `ipv6_addresses = ["2001:DB8::0:1"]`, want: update, writes: "UnassignIpv6Addresses AssignIpv6Addresses"}.play(w)
			assert.Equal(w.t, []string{"2001:db8::1"}, w.truth().Interfaces[0].IPv6Addresses)
		}},
		scenario{name: "ebs_block_device may name the root", before: disk("a", "volume_size = 20"), want: noOp, check: func(w *world) {
			scenario{after: disk("a", "volume_size = 30"), want: update, writes: "ModifyVolume"}.play(w)
		}},
	)
}
