package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/internal/engine"
)

// Nothing is lost that the config did not ask to lose, through the CLI.

func dataVolume(letter string, more ...string) string {
	return block("ebs_block_device", append(more, `device_name = "/dev/sd`+letter+`"`, "volume_size = 10")...)
}

func TestRemovingAnAliasRangeReleasesThatOne(t *testing.T) {
	t.Parallel()
	alias := func(cidr string) string { return block("alias_ip_range", fmt.Sprintf("ip_cidr_range = %q", cidr)) }
	fixed, allocated := alias("10.130.0.29"), alias("/32")
	for name, c := range map[string]struct {
		before, after string
		stays         int
	}{
		"the fixed one, in front": {fixed + allocated, allocated, 1},
		"the fixed one, behind":   {allocated + fixed, allocated, 0},
		"the allocated one":       {allocated + fixed, fixed, 1},
	} {
		parallel(t, name, func(t *testing.T) {
			r := start(t, unpinned, gceWithNIC(c.before))
			ranges := func() []*compute.AliasIpRange { return r.google.Instance("a").NetworkInterfaces[0].AliasIpRanges }
			stays := ranges()[c.stays]
			r.expect(gceAddress, gceWithNIC(c.after), engine.Update, "updateNetworkInterface")
			assert.Equal(t, []*compute.AliasIpRange{stays}, ranges())
		})
	}
}

func TestAnImportKeepsWhatTheConfigLeavesOut(t *testing.T) {
	t.Parallel()
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = z.Write([]byte("#!/bin/sh\n"))
	require.NoError(t, z.Close())
	binary := fmt.Sprintf("user_data_base64 = %q", base64.StdEncoding.EncodeToString(zipped.Bytes()))
	const tagged = `tags = { a = "1" }`

	parallel(t, "a second volume", func(t *testing.T) {
		r := start(t, unpinned, ec2Instance("m5.large", dataVolume("f")))
		r.reimport(ec2Address, ec2Instance("m5.large"))
		r.RequireEmptyPlan()
		r.expect(ec2Address, ec2Instance("m5.large", tagged), engine.Update, "CreateTags")
		assert.Len(t, r.instance().Volumes, 2)
	})
	parallel(t, "the first of two disks and alias ranges", func(t *testing.T) {
		alias := func(cidr string) string { return block("alias_ip_range", fmt.Sprintf("ip_cidr_range = %q", cidr)) }
		config := func(aliases string, disks ...string) string {
			text := gceWithNIC(aliases)
			for _, name := range disks {
				text = with(text, "machine_type", block("attached_disk", fmt.Sprintf("source = %q", name))+"machine_type")
			}
			return text
		}
		r := newRun(t, unpinned)
		for _, name := range []string{"x", "y"} {
			_, err := r.compute().Disks.Insert("example-project", "us-central1-a", &compute.Disk{Name: name}).Do()
			require.NoError(t, err)
		}
		require.NoError(t, r.apply(config(alias("10.8.0.0/24")+alias("10.9.0.0/24"), "x", "y")).Err)
		r.reimport(gceAddress, config(alias("10.9.0.0/24"), "y"))
		r.RequireEmptyPlan()
		r.expect(gceAddress, config(alias("10.9.0.0/24")+alias("/32"), "y"), engine.Update, "updateNetworkInterface")
		assert.Len(t, r.google.Instance("a").NetworkInterfaces[0].AliasIpRanges, 3)
		r.expect(gceAddress, config(alias("/32")), engine.Update, "detachDisk", "updateNetworkInterface")
		assert.Equal(t, "10.8.0.0/24", r.google.Instance("a").NetworkInterfaces[0].AliasIpRanges[0].IpCidrRange)
		assert.Regexp(t, "/x$", r.google.Instance("a").Disks[1].Source)
	})
	parallel(t, "gzipped user data that is ignored", func(t *testing.T) {
		r := start(t, unpinned, ec2Instance("m5.large", binary))
		r.reimport(ec2Address, ec2Instance("m5.large", ignoring("[user_data]")))
		r.RequireEmptyPlan()
		r.expect(ec2Address, ec2Instance("m5.large", ignoring("[user_data]"), tagged), engine.Update, "CreateTags")
		assert.Equal(t, zipped.Bytes(), r.instance().UserData)
	})
	parallel(t, "Secure Boot, until a config has set it", func(t *testing.T) {
		plain := gceInstance("n2-standard-2", allowStop)
		secure := gceInstance("n2-standard-2", allowStop, block("shielded_instance_config", "enable_secure_boot = true"))
		r := start(t, unpinned, secure)
		r.reimport(gceAddress, gceInstance("n2-standard-2"))
		r.RequireEmptyPlan()
		r.expect(gceAddress, with(secure, allowStop, allowStop+"\n"+`description = "d"`), engine.Update, "update")
		r.expect(gceAddress, with(plain, allowStop, allowStop+"\n"+`description = "d"`), engine.Update, "stop", "updateShieldedInstanceConfig", "start")
		assert.False(t, r.google.Instance("a").ShieldedInstanceConfig.EnableSecureBoot)
	})
	parallel(t, "by an import block, with a change in the same apply", func(t *testing.T) {
		r := start(t, unpinned, ec2Instance("m5.large", oldScript, `key_name = "k"`, `tags = { owner = "other" }`))
		importBlock := block("import", "to = "+ec2Address, fmt.Sprintf("id = %q", r.instance().ID))
		require.NoError(t, r.Run("state", "rm", ec2Address).Err)
		res := r.expect(ec2Address, importBlock+ec2Instance("m5.large", tagged), engine.Update, "CreateTags")
		assert.Contains(t, res.Output, "keeps values that its config leaves out")
		assert.Equal(t, map[string]string{"a": "1", "owner": "other"}, r.instance().Tags)
	})
	parallel(t, "a tag that is null, until a replacement names what it drops", func(t *testing.T) {
		r := start(t, unpinned, ec2Instance("m5.large", dataVolume("f"), `tags = { owner = "other" }`))
		config := ec2Instance("m5.large", `tags = { a = "1", owner = null }`)
		r.reimport(ec2Address, config)
		r.expect(ec2Address, config, engine.Update, "CreateTags")
		r.Config(with(config, "ami-0a1b2c3d", "ami-0e"))
		assert.Contains(t, r.Plan().Output, "will not get these values, which the config leaves out: - ebs_block_device - tags")
	})
	parallel(t, "a tag, when the last one that a config set is removed", func(t *testing.T) {
		const foreign = `tags = { owner = "other" }`
		r := start(t, unpinned, ec2Instance("m5.large", foreign, block("root_block_device", foreign)))
		own := ec2Instance("m5.large", tagged, block("root_block_device", tagged))
		r.reimport(ec2Address, own)
		for _, without := range []string{"", "tags = {}\n" + block("root_block_device", "tags = {}"), block("root_block_device")} {
			r.expect(ec2Address, own, engine.Update, "CreateTags", "CreateTags")
			r.expect(ec2Address, ec2Instance("m5.large", without), engine.Update, "DeleteTags", "DeleteTags")
			assert.Equal(t, map[string]string{"owner": "other"}, r.instance().Tags)
			assert.Equal(t, map[string]string{"owner": "other"}, r.instance().Volumes[0].Tags)
		}
	})
}

func TestAReplacementDoesNotDeleteTheDiskThatItNeeds(t *testing.T) {
	t.Parallel()
	r := newRun(t, unpinned)
	_, err := r.compute().Disks.Insert("example-project", "us-central1-a", &compute.Disk{Name: "boot", SourceImage: "projects/centos-cloud/global/images/family/centos-7"}).Do()
	require.NoError(t, err)
	config := func(disk, hostname string) string {
		return with(gceInstance("n2-standard-2", hostname), `initialize_params { image = "centos-cloud/centos-7" }`, `source = "boot"`+"\n"+disk)
	}
	const renamed, kept = `hostname = "b.example.com"`, "auto_delete = false"
	require.NoError(t, r.apply(config("", "")).Err)

	r.refuses(config("", renamed), "would be deleted with the old instance")
	r.refuses(config(kept, renamed), "would be deleted with the old instance")
	r.refuses(config("", ""), "would be deleted with the old instance", "-replace", gceAddress)
	r.expect(gceAddress, config(kept, ""), engine.Update, "setDiskAutoDelete")
	r.expect(gceAddress, config(kept, renamed), engine.Replace, "delete", "insert")
}

func TestDataVolumesComeAndGoInPlace(t *testing.T) {
	t.Parallel()
	r := start(t, unpinned, ec2Instance("m5.large"))
	withVolume := ec2Instance("m5.large", dataVolume("f"))

	r.aws.Inject(ec2test.Fault{Action: "AttachVolume", Count: 1})
	require.Error(t, r.apply(withVolume).Err)
	assert.Len(t, r.aws.Volumes(), 1, "the volume that could not be attached is deleted again")

	r.expect(ec2Address, withVolume, engine.Update, "CreateVolume", "AttachVolume", "ModifyInstanceAttribute")
	added := r.instance().Volumes[1]
	assert.True(t, added.DeleteOnTermination)

	res := r.expect(ec2Address, ec2Instance("m5.large"), engine.Update, stop, "DetachVolume", restart)
	assert.Contains(t, res.Output, "will be stopped")
	assert.Len(t, r.instance().Volumes, 1)
	assert.Equal(t, added.ID, r.aws.Volumes()[1].ID, "its data is kept")
}

func TestADoomedReplacementIsRefused(t *testing.T) {
	t.Parallel()
	parallel(t, "EC2", func(t *testing.T) {
		config := ec2Instance("m5.large")
		r := start(t, unpinned, config)
		r.aws.SetImage("ami-0dead", ec2test.Image{Deregistered: true})
		r.aws.SetMissing("subnet-0dead", true)
		r.aws.SetMissing("lost", true)
		r.refuses(with(config, "ami-0a1b2c3d", "ami-0dead"), "the AMI does not exist")
		r.aws.SetImage("ami-01d", ec2test.Image{NoENA: true})
		r.refuses(with(config, "ami-0a1b2c3d", "ami-01d"), "ENA")
		r.refuses(ec2Instance("m5.large", `subnet_id = "subnet-0dead"`), "the subnet does not exist")
		r.refuses(ec2Instance("m5.large", `key_name = "lost"`), "the key pair does not exist")
	})
	parallel(t, "Compute Engine", func(t *testing.T) {
		config := gceInstance("n2-standard-2", `hostname = "a.example.com"`)
		r := start(t, unpinned, config)
		r.google.SetMissing("lost", true)
		r.google.RemoveImage("example-project", "gone")
		r.refuses(with(config, "centos-cloud/centos-7", "projects/example-project/global/images/gone"), "its image does not exist")
		r.refuses(with(config, `{ image = "centos-cloud/centos-7" }`, "{\nimage = \"centos-cloud/centos-7\"\ntype = \"pd-fast\"\n}"), "does not offer the disk type")
		r.refuses(with(with(config, `network = "default"`, `subnetwork = "lost"`), "a.example", "b.example"), "its network or subnet does not exist")
	})
	parallel(t, "a launch configuration", func(t *testing.T) {
		config := launchConfiguration("[]", "50")
		r := start(t, unpinned, config)
		r.aws.SetMissing("lost", true)
		r.refuses(with(config, "name_prefix", "key_name = \"lost\"\nname_prefix"), "choose a key pair that exists")
	})
	parallel(t, "an ignored value counts, since the create will get it", func(t *testing.T) {
		config := ec2Instance("m5.large", ignoring("[ami]"))
		r := start(t, unpinned, config)
		r.aws.SetImage("ami-0a1b2c3d", ec2test.Image{Deregistered: true})
		r.refuses(with(config, "lifecycle", "key_name = \"k\"\nlifecycle"), "the AMI does not exist")
		res := r.apply(with(with(config, "lifecycle", "key_name = \"k\"\nlifecycle"), "ami-0a1b2c3d", "ami-0e"))
		require.NoError(t, res.Err)
		assert.Equal(t, "ami-0e", r.instance().ImageID)
	})
}

func TestAVolumeThatTheAccountEncrypts(t *testing.T) {
	t.Parallel()
	r := newRun(t, unpinned)
	_, err := r.ec2().EnableEbsEncryptionByDefault(t.Context(), &ec2.EnableEbsEncryptionByDefaultInput{})
	require.NoError(t, err)
	plain := ec2Instance("m5.large", block("root_block_device", "encrypted = false"))
	require.NoError(t, r.apply(plain).Err)
	r.refuses(plain, "the account encrypts by default")
	r.expect(ec2Address, ec2Instance("m5.large"), engine.NoOp)
}

func TestResourceManagerTagsChangeLive(t *testing.T) {
	t.Parallel()
	config := func(value string) string {
		return gceInstance("n2-standard-2", block("params", fmt.Sprintf(`resource_manager_tags = { "tagKeys/1" = %q }`, value)))
	}
	r := start(t, unpinned, config("tagValues/1"))
	r.expect(gceAddress, config("tagValues/2"), engine.Update, "update")
	assert.Equal(t, map[string]string{"tagKeys/1": "tagValues/2"}, r.google.ResourceManagerTags("a"))
}
