package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
)

// Configs as modules write them, through the CLI.

func TestAnIgnoredBlockMakesNoConflict(t *testing.T) {
	t.Parallel()
	config := func(value string) string {
		return ec2Instance("m5.large", fmt.Sprintf("volume_tags = { a = %q }", value), ignoring("[root_block_device]"))
	}
	r := start(t, unpinned, config("1"))
	r.RequireEmptyPlan()
	r.expect(ec2Address, config("2"), engine.Update, "CreateTags")
	require.NoError(t, r.Destroy().Err)
}

func TestIgnoredCPUOptionsDoNotHoldUpAResize(t *testing.T) {
	t.Parallel()
	r := start(t, unpinned, ec2Instance("m5.large", ignoring("[cpu_options]")))
	r.expect(ec2Address, ec2Instance("m5.2xlarge", ignoring("[cpu_options]")), engine.Update, stop, setType, restart)
	assert.Equal(t, 4, r.instance().CoreCount)
}

func TestAnUnknownEmailNeedsNoStopUntilItDiffers(t *testing.T) {
	t.Parallel()
	config := func(name string, round int) string {
		account := block("service_account", "email = terraform_data.later.output", `scopes = ["cloud-platform"]`)
		return gceInstance("n2-standard-2", account) + later(`"`+name+`@example-project.iam.gserviceaccount.com"`, round)
	}
	r := start(t, unpinned, config("web", 1))
	r.expect(gceAddress, config("web", 2), engine.Update)
	r.refuses(config("other", 3), "allow_stopping_for_update")
}

func TestNoSecurityGroupIsTheDefaultGroup(t *testing.T) {
	t.Parallel()
	r := start(t, unpinned, ec2Instance("m5.large", "vpc_security_group_ids = []"))
	r.RequireEmptyPlan()
	assert.Equal(t, "default", r.Attr(ec2Address, "security_groups.0"))
}

func TestZeroIsLeftToTheCloudUnlessItHasAMeaning(t *testing.T) {
	t.Parallel()
	root := block("root_block_device", `volume_type = "gp3"`, "throughput = 0", "iops = 0", "volume_size = 0")
	r := start(t, unpinned, ec2Instance("m5.large", root, "ipv6_address_count = 1"))
	r.RequireEmptyPlan()
	assert.Equal(t, 125, r.instance().Volumes[0].Throughput)
	r.expect(ec2Address, ec2Instance("m5.large", root, "ipv6_address_count = 0"), engine.Update, "UnassignIpv6Addresses")
}

func TestAMapInABlockThatBecomesUnknownTakesOneApply(t *testing.T) {
	t.Parallel()
	const value = `{ a = "1" }`
	parallel(t, "EC2", func(t *testing.T) {
		r := start(t, unpinned, ec2Instance("m5.large", block("root_block_device", "volume_size = 10"), dataVolume("f")))
		const tags = "tags = terraform_data.later.output"
		config := ec2Instance("m5.large", block("root_block_device", "volume_size = 10", tags), dataVolume("f", tags))
		r.expect(ec2Address, config+later(value, 1), engine.Update, "CreateTags", "CreateTags")
	})
	parallel(t, "Compute Engine", func(t *testing.T) {
		config := gceInstance("n2-standard-2")
		r := start(t, unpinned, config)
		config = with(config, `{ image = "centos-cloud/centos-7" }`, "{\nimage = \"centos-cloud/centos-7\"\nlabels = terraform_data.later.output\n}")
		r.expect(gceAddress, config+later(value, 1), engine.Update, "disks.setLabels")
	})
}

func TestAGeneratedConfigIsValidAndChangesNothing(t *testing.T) {
	t.Parallel()
	for address, configs := range map[string][]string{
		ec2Address: {
			ec2Instance("m5.large"),
			ec2Instance("t3.micro", oldScript, dataVolume("f"), "ipv6_address_count = 1", `placement_group = "g"`, `volume_tags = { a = "1" }`, `vpc_security_group_ids = ["sg-0a"]`),
		},
		gceAddress: {
			gceInstance("e2-small"),
			gceWithNIC(block("access_config"), block("alias_ip_range", `ip_cidr_range = "/32"`)),
			gceInstance("n2-standard-2", block("scheduling", `provisioning_model = "SPOT"`), block("scratch_disk", `interface = "NVME"`), `metadata_startup_script = "true"`),
		},
		launchAddress: {launchConfiguration(`["sg-0a"]`, "50")},
	} {
		for i, config := range configs {
			parallel(t, fmt.Sprint(address, i), func(t *testing.T) {
				r := start(t, unpinned, config)
				importBlock := block("import", "to = "+address, fmt.Sprintf("id = %q", r.Attr(address, "id")))
				require.NoError(t, r.Run("state", "rm", address).Err)
				r.Config(importBlock)
				require.NoError(t, r.Plan("-generate-config-out=generated.tf").Err)
				generated, err := os.ReadFile(filepath.Join(r.Dir, "generated.tf"))
				require.NoError(t, err)
				res := r.expect(address, importBlock, engine.NoOp)
				assert.Contains(t, res.Output, "1 imported, 0 added, 0 changed", string(generated))
			})
		}
	}
}

func TestWhatTheCloudIsSureToRefuseCostsNoStop(t *testing.T) {
	t.Parallel()
	parallel(t, "EC2", func(t *testing.T) {
		root := func(kind string) string {
			return block("root_block_device", "volume_size = 125", `volume_type = "`+kind+`"`)
		}
		r := start(t, unpinned, ec2Instance("g5.4xlarge", root("gp3")))
		r.refuses(ec2Instance("g5.2xlarge", root("st1")), "cannot be the root")
		r.refuses(ec2Instance("p4d.24xlarge", root("gp3")), "network cards")
	})
	parallel(t, "Compute Engine", func(t *testing.T) {
		r := start(t, unpinned, gceInstance("n2-standard-2", allowStop))
		r.refuses(gceInstance("n2-standard-2", allowStop, `min_cpu_platform = "cascadelake"`), "no such CPU platform")
		r.refuses(gceInstance("n2-standard-2", allowStop, `min_cpu_platform = "AMD Milan"`), "no platform of that maker")
		r.refuses(gceInstance("n2-standard-2", allowStop, block("service_account", `scopes = ["gke-default"]`)), "list the scopes")
	})
}

func TestAnSSMParameterInPlaceOfAnAMIWarns(t *testing.T) {
	t.Parallel()
	config := ec2Instance("m5.large")
	r := start(t, unpinned, config)
	r.aws.SetParameter("/latest", "ami-0e")
	res := r.expect(ec2Address, with(config, "ami-0a1b2c3d", "resolve:ssm:/latest"), engine.NoOp)
	assert.Contains(t, res.Output, "cannot be checked")
}

func TestRemovingAReservedAddressLetsItGo(t *testing.T) {
	t.Parallel()
	const reserved = "203.0.113.7"
	r := start(t, unpinned, gceWithNIC(block("access_config", `nat_ip = "`+reserved+`"`)))
	r.expect(gceAddress, gceWithNIC(block("access_config")), engine.Update, "deleteAccessConfig", "addAccessConfig")
	assert.Regexp(t, `^198\.1[89]\.`, r.google.Instance("a").NetworkInterfaces[0].AccessConfigs[0].NatIP, "an ephemeral address")
}

func TestAnUnknownDynamicBlockReplacesNothing(t *testing.T) {
	t.Parallel()
	dynamic := func(name string, content ...string) string {
		return block(`dynamic "`+name+`"`, "for_each = terraform_data.later.output", block("content", content...))
	}
	parallel(t, "EC2", func(t *testing.T) {
		r := start(t, unpinned, ec2Instance("m5.large", dataVolume("f"), block("root_block_device", "volume_size = 10")))
		root := ec2Instance("m5.large", dataVolume("f"), dynamic("root_block_device", "volume_size = root_block_device.value"))
		r.expect(ec2Address, root+later("[10]", 1), engine.Update)
		volumes := ec2Instance("m5.large", dynamic("ebs_block_device", "device_name = ebs_block_device.value", "volume_size = 10"))
		r.expect(ec2Address, volumes+later(`["/dev/sdf"]`, 2), engine.Update)
		r.expect(ec2Address, volumes+later(`["/dev/sdf", "/dev/sdg"]`, 3), engine.Update, "CreateVolume", "AttachVolume", "ModifyInstanceAttribute")
	})
	parallel(t, "Compute Engine", func(t *testing.T) {
		r := start(t, unpinned, gceInstance("n2-standard-2"))
		config := with(gceInstance("n2-standard-2"), `network_interface { network = "default" }`, dynamic("network_interface", "network = network_interface.value"))
		r.expect(gceAddress, config+later(`["default"]`, 1), engine.Update)

		second := config + later(`["default", "other"]`, 2)
		r.refuses(second, "inconsistent final plan")
		r.expect(gceAddress, second, engine.Replace, "delete", "insert")
	})
}

func TestAnIgnoredFieldStaysWithItsBlock(t *testing.T) {
	t.Parallel()
	large := with(dataVolume("g"), "10", "20")
	r := start(t, unpinned, ec2Instance("m5.large", dataVolume("f"), large))
	ignored := ignoring("[ebs_block_device[0].volume_size]")
	r.refuses(ec2Instance("m5.large", large, dataVolume("h"), ignored), "ignore_changes names the volume_size of block 0")
	r.reimport(ec2Address, ec2Instance("m5.large", large, ignored))
	r.RequireEmptyPlan()
}

// A provider is not told which resource a call is for.
func TestAlikeResourcesDoNotShareARecord(t *testing.T) {
	t.Parallel()
	const count = 8
	both := func(a, b string) string {
		many := fmt.Sprintf("count = %d", count)
		return ec2Instance("m5.large", many, a) + with(ec2Instance("m5.large", many, b), `"a"`, `"b"`)
	}
	const tagged = "tags = { a = 1 }\n"
	r := start(t, unpinned, both(oldScript, oldScript))
	var imports string
	for address, attributes := range r.State() {
		if strings.HasPrefix(address, ec2Address) {
			imports += block("import", "to = "+address, fmt.Sprintf("id = %q", attributes["id"]))
		}
	}
	require.NoError(t, r.Run("state", "rm", ec2Address).Err)
	require.NoError(t, r.apply(imports+both(tagged+ignoring("[user_data]"), tagged+oldScript)).Err)

	r.Config(both(tagged, tagged))
	actions := r.Plan().Actions
	assert.Len(t, actions, count)
	for address := range actions {
		assert.Contains(t, address, ".b[")
	}
}

func TestAValueThatMatchesTheCloudStandsBesideAnAlikeResource(t *testing.T) {
	t.Parallel()
	const afterB = "depends_on = [inplace_%s_instance.b]\n" // so that b is planned first
	beside := func(a, b string) string { return a + with(b, `"a" {`, `"b" {`) }

	parallel(t, "a core count is kept in a resize", func(t *testing.T) {
		both := func(size, more string) string {
			const threads = "threads_per_core = 2"
			return beside(ec2Instance(size, fmt.Sprintf(afterB, "ec2"), block("cpu_options", threads, more)), ec2Instance(size, block("cpu_options", threads)))
		}
		r := start(t, unpinned, both("m5.xlarge", ""))
		require.NoError(t, r.apply(both("m5.2xlarge", "core_count = 2")).Err)
		assert.Equal(t, 2, r.instance().CoreCount)
		r.RequireEmptyPlan()
	})
	parallel(t, "a Spot instance that asks to migrate is refused", func(t *testing.T) {
		both := func(a, b string) string {
			other := with(gceInstance("n2-standard-2", allowStop, b), `= "a"`, `= "b"`)
			return beside(gceInstance("n2-standard-2", allowStop, fmt.Sprintf(afterB, "gce"), a), other)
		}
		const spot = `provisioning_model = "SPOT"`
		r := start(t, unpinned, both("", ""))
		r.refuses(both(block("scheduling", spot, `on_host_maintenance = "MIGRATE"`), block("scheduling", spot)), "a Spot or preemptible instance takes")
	})
}
