package launchconfig_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/launchconfig"
	"github.com/inplace/inplace/strategy"
)

// block writes a block with one field on each line.
func block(name string, fields ...string) string {
	return name + " {\n" + strings.Join(fields, "\n") + "\n}\n"
}

func root(fields ...string) string { return block("root_block_device", fields...) }

func ebs(device string, fields ...string) string {
	return block("ebs_block_device", append(fields, `device_name = "`+device+`"`)...)
}

func ephemeral(device string, fields ...string) string {
	return block("ephemeral_block_device", append(fields, `device_name = "`+device+`"`)...)
}

const (
	script       = `user_data = "#!/bin/sh\necho hi\n"`
	scriptBase64 = `"IyEvYmluL3NoCmVjaG8gaGkK"`
	gzipped      = `user_data_base64 = "H4sIAAAAAAAAA8vIBACsKpPYAgAAAA=="`
)

func TestChanges(t *testing.T) {
	t.Parallel()
	sdb, sdc := ebs("/dev/sdb", "volume_size = 10"), ebs("/dev/sdc", "volume_size = 20")
	for _, c := range []struct {
		why, from, to string
		want          engine.Action
	}{
		{"the root grows", root("volume_size = 50"), root("volume_size = 100"), engine.Replace},
		{"the root block is removed", root("volume_size = 50"), "", engine.Replace},
		{"one field of the root block is removed", root("volume_size = 50", `volume_type = "gp3"`), root("volume_size = 50"), engine.Replace},
		{"an empty root block overrides the image's delete_on_termination", "", root(), engine.Replace},
		{"the last EBS block is removed", sdb, "", engine.Replace},
		{"one of two EBS blocks is edited", sdb + sdc, sdb + ebs("/dev/sdc", "volume_size = 21"), engine.Replace},
		{"two volumes swap sizes", sdb + sdc, ebs("/dev/sdb", "volume_size = 20") + ebs("/dev/sdc", "volume_size = 10"), engine.Replace},
		{"key_name is removed", `key_name = "ops"`, "", engine.Replace},
		{"the metadata block is removed", block("metadata_options", `http_tokens = "required"`), "", engine.Replace},
		{"an unset public address follows the subnet, and false does not", "", "associate_public_ip_address = false", engine.Replace},
		{"false is not unset either", "associate_public_ip_address = false", "", engine.Replace},
		{"monitoring is on unless turned off", "enable_monitoring = false", "", engine.Replace},
		{"user data is removed", script, "", engine.Replace},
		{"encoded user data is removed", gzipped, "", engine.Replace},
		{"other bytes in the other attribute", script, gzipped, engine.Replace},
		{"other bytes, the other way", gzipped, script, engine.Replace},
		{"CRLF makes another script", script, strings.ReplaceAll(script, `\n`, `\r\n`), engine.Replace},
		{"a prefix takes the place of a name", `name = "web"`, `name_prefix = "web"`, engine.Replace},
		{"a name takes the place of a prefix", `name_prefix = "web"`, `name = "web"`, engine.Replace},

		{"a price is a number", `spot_price = "0.5"`, `spot_price = "0.50"`, engine.NoOp},
		{"groups have no order", `security_groups = ["sg-1", "sg-2"]`, `security_groups = ["sg-2", "sg-1"]`, engine.NoOp},
		{"devices have no order", sdb + sdc, sdc + sdb, engine.NoOp},
		{"defaults are spelled out", sdb, ebs("/dev/sdb", "volume_size = 10", "delete_on_termination = true", "encrypted = false", "iops = 0"), engine.NoOp},
		{"gp2 takes no IOPS", root(`volume_type = "gp2"`, "iops = 150"), root(`volume_type = "gp2"`), engine.NoOp},
		{"nor does st1, and only gp3 takes throughput", ebs("/dev/sdb", "volume_size = 125", `volume_type = "st1"`, "iops = 500", "throughput = 200"), ebs("/dev/sdb", "volume_size = 125", `volume_type = "st1"`), engine.NoOp},
		{"a profile's ARN is its name", `iam_instance_profile = "web"`, `iam_instance_profile = "arn:aws:iam::123456789012:instance-profile/system/web"`, engine.NoOp},
		{"the root moves to the block that names it", root("volume_size = 50"), ebs("/dev/xvda", "volume_size = 50"), engine.NoOp},
		{"no_device is one mapping in either block", ebs("/dev/sdb", "no_device = true"), ephemeral("/dev/sdb", "no_device = true"), engine.NoOp},
		{"an empty metadata block sets nothing", block("metadata_options"), "", engine.NoOp},
		{"text becomes its base64", script, "user_data = " + scriptBase64, engine.NoOp},
		{"the same bytes move to user_data_base64", script, "user_data_base64 = " + scriptBase64, engine.NoOp},
		{"the same bytes move to user_data", "user_data_base64 = " + scriptBase64, script, engine.NoOp},
		{"base64 is wrapped", `user_data_base64 = "IyEvYmluL3No\r\nCmVjaG8gaGkK\r\n"`, "user_data_base64 = " + scriptBase64, engine.NoOp},
		{"empty user data is none", `user_data = ""`, "", engine.NoOp},

		{"a ceiling only steers the provider", sdb + root() + script, sdb + root() + script + "\n" + `max_action = "live"`, engine.Update},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.apply(base + c.from)
			before := w.only()
			assert.Equal(t, c.want, w.apply(base+c.to).Action)
			assert.Equal(t, c.want != engine.Replace, assert.ObjectsAreEqual(before, w.only()), "the cloud changes only with a replacement")
		})
	}
}

func TestStateOfOlderProviders(t *testing.T) {
	t.Parallel()
	const common = base + "enable_monitoring = true\n"
	stored := root("volume_size = 50", `volume_type = "gp2"`, "iops = 0", "delete_on_termination = true")
	for _, c := range []struct {
		why, state, config string
		want               engine.Action
	}{
		{"zero IOPS in state", stored, root("volume_size = 50", `volume_type = "gp2"`), engine.NoOp},
		{"a larger root", stored, root("volume_size = 100", `volume_type = "gp2"`), engine.Replace},
		{"a size that is not known yet", stored, root("volume_size = unknown", `volume_type = "gp2"`), engine.Replace},
		{"blocks that are not known yet", "", "ebs_block_device = unknown", engine.Replace},
		{"user data that is not known yet", "", "user_data = unknown", engine.Replace},
		{"the digest of nothing", `user_data = "da39a3ee5e6b4b0d3255bfef95601890afd80709"`, "", engine.NoOp},
		{"the digest of the text", `user_data = "aaf4c61ddcc5e8a2dabede0f3b482cd9aea9434d"`, `user_data = "hello"`, engine.NoOp},
		{"the text itself", `user_data = "hello"`, `user_data = "hello"`, engine.NoOp},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			plan, err := newWorld(t).resource.PlanText(t.Context(), common+"name = \"a\"\nname_prefix = \"\"\narn = \"a\"\n"+c.state, common+c.config)
			require.NoError(t, err)
			assert.Equal(t, c.want, plan.Action, plan.Changed)
		})
	}
}

func TestMappingsStayInTheirBlock(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(base + ebs("/dev/xvda", "volume_size = 30") + ephemeral("/dev/sdb", "no_device = true", `virtual_name = "ephemeral0"`))
	state, err := w.resource.Read(w.ctx, w.state)
	require.NoError(t, err)
	assert.Zero(t, state.Get("root_block_device").LengthInt())
	assert.Equal(t, "/dev/xvda", state.Get("ebs_block_device.0.device_name").AsString())
	assert.Equal(t, "/dev/sdb", state.Get("ephemeral_block_device.0.device_name").AsString())
}

func TestImportThenPlanIsEmpty(t *testing.T) {
	t.Parallel()
	for why, config := range map[string]string{
		"nothing optional":              "",
		"a name":                        `name = "web"`,
		"a prefix":                      `name_prefix = "web-"`,
		"a prefix that ends in digits":  `name_prefix = "web-2024"`,
		"text":                          script,
		"bytes that are not text":       gzipped,
		"every block":                   root("volume_size = 9") + ebs("/dev/sdb", "volume_size = 1") + ephemeral("/dev/sdc", `virtual_name = "ephemeral0"`),
		"the root as an EBS block":      ebs("/dev/xvda", "volume_size = 30") + ebs("/dev/sdb", "volume_size = 1"),
		"no_device as an ephemeral one": ephemeral("/dev/sdb", "no_device = true"),
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.apply(base + config)
			w.reimport()
			w.requireNoDiff(base + config)
		})
	}
}

func TestDeregisteredImage(t *testing.T) {
	t.Parallel()
	config := base + root("volume_size = 9") + ebs("/dev/sdb", "volume_size = 1")
	w := newWorld(t)
	w.apply(config)
	w.cloud.SetImage(ami, ec2test.Image{Deregistered: true})
	w.requireNoDiff(config)
	w.reimport()
	w.requireNoDiff(config)
}

func TestPlanWithNoChangeOnlyReads(t *testing.T) {
	t.Parallel()
	config := base + root("volume_size = 9") + ebs("/dev/sdb", "volume_size = 1")
	w := newWorld(t)
	w.apply(config)
	w.cloud.ResetCalls()
	w.requireNoDiff(config)
	assert.Equal(t, []string{"DescribeLaunchConfigurations"}, w.actions())
}

func TestDriftIsRepaired(t *testing.T) {
	t.Parallel()
	const config = base + `name = "web"`
	for why, alter := range map[string]func(*world){
		"deleted":           func(*world) {},
		"with a key":        func(w *world) { in := request("web"); in.KeyName = aws.String("k"); w.create(in) },
		"with user data":    func(w *world) { in := request("web"); in.UserData = aws.String("aGk="); w.create(in) },
		"with no public IP": func(w *world) { in := request("web"); in.AssociatePublicIpAddress = aws.Bool(false); w.create(in) },
		"with a root volume": func(w *world) {
			in := request("web")
			in.BlockDeviceMappings = []types.BlockDeviceMapping{{DeviceName: aws.String("/dev/xvda"), Ebs: &types.Ebs{VolumeSize: aws.Int32(9)}}}
			w.create(in)
		},
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.apply(config)
			want := w.only()
			require.NoError(t, launchconfig.Delete(w.ctx, w.scaling, "web", 0))
			alter(w)
			assert.Contains(t, []engine.Action{engine.Create, engine.Replace}, w.apply(config).Action)
			assert.Equal(t, want, w.only())
		})
	}
}

func TestReplacementThatCannotWork(t *testing.T) {
	t.Parallel()
	on := func(image, instanceType string) string {
		return "image_id = " + image + "\ninstance_type = \"" + instanceType + "\"\n"
	}
	for _, c := range []struct {
		why, config, refusal string
		fault                ec2test.Fault
		ceiling              strategy.Action
	}{
		{why: "another architecture, same image", config: on(`"`+ami+`"`, "m6g.large") + `key_name = unknown`, refusal: "same architecture"},
		{why: "another architecture with its own image", config: on(`"ami-a64"`, "m6g.large")},
		{why: "an image that is not built yet", config: on("unknown", "m6g.large")},
		{why: "an image that only the launch resolves", config: on(`"resolve:ssm:/ami"`, "m6g.large")},
		{why: "a misspelled type", config: on(`"`+ami+`"`, "m5.lagre"), refusal: "instance type that exists"},
		{why: "a deregistered image", config: on(`"ami-dead"`, "m5.large"), refusal: "image that exists"},
		{why: "no permission to ask", config: on(`"`+ami+`"`, "m5.xlarge"), fault: ec2test.Fault{Action: "DescribeInstanceTypes", Code: "UnauthorizedOperation"}},
		{why: "no answer on the type", config: on(`"`+ami+`"`, "m5.xlarge"), fault: ec2test.Fault{Action: "DescribeInstanceTypes"}, refusal: "InjectedFault"},
		{why: "no answer on the image", config: on(`"`+ami+`"`, "m5.xlarge"), fault: ec2test.Fault{Action: "DescribeImages"}, refusal: "InjectedFault"},
		{why: "the resource's ceiling", config: base + "key_name = \"k\"\nmax_action = \"stop\"", refusal: `set max_action = "replace"`},
		{why: "the provider's ceiling", config: base + `key_name = "k"`, ceiling: strategy.Live, refusal: "the provider's max_action"},
		{why: "a ceiling that is no action", config: base + `max_action = "reboot"`, refusal: "max_action"},
		{why: "too much user data", config: base + `user_data = "` + strings.Repeat("secret ", 2400) + `"`, refusal: "the limit is 16384"},
		{why: "base64 that is not", config: base + `user_data_base64 = "secret!"`, refusal: "illegal base64"},
		{why: "a volume type that only EC2 has", config: base + root(`volume_type = "io2"`, "iops = 100"), refusal: "volume_type"},
		{why: "a prefix that leaves no room", config: base + `name_prefix = "` + strings.Repeat("x", 230) + `"`, refusal: "229"},
		{why: "the longest prefix", config: base + `name_prefix = "` + strings.Repeat("x", 229) + `"`},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.cloud.SetImage("ami-a64", ec2test.Image{Architecture: "arm64"})
			w.cloud.SetImage("ami-dead", ec2test.Image{Deregistered: true})
			w.apply(base)
			if w.ceiling = c.ceiling; c.fault.Action != "" {
				w.cloud.Inject(c.fault)
			}
			plan, err := w.plan(c.config)
			if c.refusal != "" {
				require.ErrorContains(t, err, c.refusal)
				assert.NotContains(t, err.Error(), "secret")
				return
			}
			require.NoError(t, err)
			assert.Equal(t, engine.Replace, plan.Action)
		})
	}
}

func TestDevicesThatCannotBeSent(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		why, config, want string
		image             ec2test.Image
	}{
		{why: "the root in two blocks", config: root() + ebs("/dev/xvda"), want: "ebs_block_device: a device is mapped twice, the other time in root_block_device"},
		{why: "an instance-store image", config: root(), image: ec2test.Image{InstanceStore: true}, want: "no EBS root volume"},
		{why: "a size of 2^32 + 8 is not 8", config: root("volume_size = 4294967304"), want: "ValidationError"},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.cloud.SetImage(ami, c.image)
			_, err := w.resource.Run(w.ctx, w.state, base+c.config)
			require.ErrorContains(t, err, c.want)
			assert.Empty(t, w.cloud.LaunchConfigurations())
		})
	}
}

func TestEmptyTenancyIsUnset(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(base + `placement_tenancy = ""`)
	w.requireNoDiff(base)
}
