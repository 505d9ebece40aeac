package launchconfig_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/internal/engine"
)

type launched = ec2test.LaunchConfiguration

// A setting is a piece of config, and what it must mean to the cloud.
type setting struct {
	text  string
	means func(*launched)
}

func mapped(text string, d ec2test.BlockDevice) setting {
	if !d.NoDevice && d.VirtualName == "" && d.DeleteOnTermination == nil {
		d.DeleteOnTermination = aws.Bool(true)
	}
	return setting{text, func(l *launched) { l.BlockDevices = append(l.BlockDevices, d) }}
}

func plain(text string) setting { return setting{text, func(*launched) {}} }

// dials lists the alternatives for each part of a config. Some mean the same.
var dials = [][]setting{
	{{`image_id = "ami-1"`, func(l *launched) { l.ImageID = "ami-1" }}, {`image_id = "ami-2"`, func(l *launched) { l.ImageID = "ami-2" }}},
	{{`instance_type = "m5.large"`, func(l *launched) { l.InstanceType = "m5.large" }}, {`instance_type = "c5.large"`, func(l *launched) { l.InstanceType = "c5.large" }}},
	{plain(""), plain(`key_name = ""`), {`key_name = "ops"`, func(l *launched) { l.KeyName = "ops" }}},
	{plain(""), {`iam_instance_profile = "web"`, func(l *launched) { l.Profile = "web" }}},
	{plain(""), {`placement_tenancy = "dedicated"`, func(l *launched) { l.Tenancy = "dedicated" }}},
	{plain(""), plain("ebs_optimized = false"), {"ebs_optimized = true", func(l *launched) { l.EBSOptimized = true }}},
	{plain(""), plain("enable_monitoring = true"), {"enable_monitoring = false", func(l *launched) { l.Monitoring = false }}},
	{
		plain(""),
		{"associate_public_ip_address = true", func(l *launched) { l.AssociatePublicIP = aws.Bool(true) }},
		{"associate_public_ip_address = false", func(l *launched) { l.AssociatePublicIP = aws.Bool(false) }},
	},
	{
		plain(""),
		{`spot_price = "0.5"`, func(l *launched) { l.SpotPrice = "0.5" }},
		{`spot_price = "0.50"`, func(l *launched) { l.SpotPrice = "0.5" }},
		{`spot_price = "0.05"`, func(l *launched) { l.SpotPrice = "0.05" }},
	},
	{
		plain(""), plain("security_groups = []"),
		{`security_groups = ["sg-1"]`, func(l *launched) { l.SecurityGroups = []string{"sg-1"} }},
		{`security_groups = ["sg-2", "sg-1"]`, func(l *launched) { l.SecurityGroups = []string{"sg-1", "sg-2"} }},
	},
	{
		plain(""), plain(`user_data = ""`),
		{`user_data = "test"`, func(l *launched) { l.UserData = []byte("test") }},
		{`user_data_base64 = "dGVzdA=="`, func(l *launched) { l.UserData = []byte("test") }},
		{`user_data_base64 = "test"`, func(l *launched) { l.UserData = []byte("\xb5\xeb\x2d") }},
	},
	{
		plain(""), plain(block("metadata_options")),
		{block("metadata_options", `http_tokens = "required"`), func(l *launched) { l.Metadata.Tokens = "required" }},
		{block("metadata_options", `http_endpoint = "enabled"`, "http_put_response_hop_limit = 2"), func(l *launched) { l.Metadata.Endpoint, l.Metadata.HopLimit = "enabled", 2 }},
	},
	{
		plain(""),
		mapped(root("volume_size = 50"), ec2test.BlockDevice{Name: "/dev/xvda", Size: 50}),
		mapped(root("volume_size = 50", "encrypted = true"), ec2test.BlockDevice{Name: "/dev/xvda", Size: 50, Encrypted: aws.Bool(true)}),
		mapped(root("delete_on_termination = false"), ec2test.BlockDevice{Name: "/dev/xvda", DeleteOnTermination: aws.Bool(false)}),
	},
	{
		plain(""),
		mapped(ebs("/dev/sdb", "volume_size = 10"), ec2test.BlockDevice{Name: "/dev/sdb", Size: 10}),
		mapped(ebs("/dev/sdb", "volume_size = 10", `snapshot_id = "snap-1"`), ec2test.BlockDevice{Name: "/dev/sdb", Size: 10, SnapshotID: "snap-1"}),
		mapped(ebs("/dev/sdb", "no_device = true"), ec2test.BlockDevice{Name: "/dev/sdb", NoDevice: true}),
		mapped(ephemeral("/dev/sdb", "no_device = true"), ec2test.BlockDevice{Name: "/dev/sdb", NoDevice: true}),
		mapped(ephemeral("/dev/sdb", `virtual_name = "ephemeral0"`), ec2test.BlockDevice{Name: "/dev/sdb", VirtualName: "ephemeral0"}),
	},
	{
		plain(""),
		mapped(ebs("/dev/sdc", "volume_size = 20", `volume_type = "gp3"`), ec2test.BlockDevice{Name: "/dev/sdc", Size: 20, Type: "gp3"}),
		mapped(ebs("/dev/sdc", "volume_size = 20", `volume_type = "gp3"`, "iops = 4000"), ec2test.BlockDevice{Name: "/dev/sdc", Size: 20, Type: "gp3", IOPS: 4000}),
		mapped(ebs("/dev/sdc", "volume_size = 20", `volume_type = "gp3"`, "throughput = 200"), ec2test.BlockDevice{Name: "/dev/sdc", Size: 20, Type: "gp3", Throughput: 200}),
	},
}

func TestRandomWalk(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, w, chosen := rand.New(rand.NewPCG(seed, 0)), newWorld(t), make([]int, len(dials))
			var before launched
			for step := range 40 {
				for range 1 + random.IntN(2) {
					i := random.IntN(len(dials))
					chosen[i] = random.IntN(len(dials[i]))
				}
				config, want := "", launched{Monitoring: true}
				for i, dial := range dials {
					config += dial[chosen[i]].text + "\n"
					dial[chosen[i]].means(&want)
				}
				slices.SortFunc(want.BlockDevices, func(a, b ec2test.BlockDevice) int { return strings.Compare(a.Name, b.Name) })

				action := engine.Replace
				if step == 0 {
					action = engine.Create
				} else if cmp.Equal(before, want) {
					action = engine.NoOp
				}
				require.Equal(t, action, w.apply(config).Action, "step %d:\n%s", step, config)
				got := w.only()
				got.Name, got.Created, got.SpotPrice = "", time.Time{}, strings.TrimRight(got.SpotPrice, "0")
				require.Empty(t, cmp.Diff(want, got, cmpopts.EquateEmpty()), "step %d:\n%s", step, config)
				if before = want; random.IntN(5) == 0 {
					w.reimport()
				}
			}
		})
	}
}
