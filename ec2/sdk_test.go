package ec2_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/ec2/ec2test"
)

// What the doc comments of the AWS SDK say of volumes, images and limits.
func TestDocumentedBehaviour(t *testing.T) {
	data := func(kind, more string) string {
		return disk("b", fmt.Sprintf("volume_size = 20; volume_type = %q; %s", kind, more))
	}
	speeds := func(want string) func(*world) {
		return equal(want, func(in ec2test.Instance) string {
			return words(in.Volumes[1].Type, in.Volumes[1].IOPS, in.Volumes[1].Throughput)
		})
	}
	const newAMI = `ami = "ami-2";`
	runScenarios(t,
		scenario{name: "gp3a has both speeds", before: data("gp3a", "iops = 1000"), after: data("gp3a", "iops = 2000; throughput = 200"), want: update, writes: "ModifyVolume", check: speeds("gp3a 2000 200")},
		scenario{name: "io2a has IOPS", before: data("io2a", "iops = 100"), after: data("io2a", "iops = 200"), want: update, writes: "ModifyVolume", check: speeds("io2a 200 0")},
		scenario{name: "IOPS below the floor of gp3a are not carried over", before: data("io2", "iops = 500"), after: data("gp3a", ""), want: update, writes: "ModifyVolume", check: speeds("gp3a 3000 125")},
		scenario{name: "those above it are", before: data("io2", "iops = 1500"), after: data("gp3a", ""), want: update, writes: "ModifyVolume", check: speeds("gp3a 1500 125")},
		scenario{name: "a cooldown leaves the resize done and state true", options: ec2test.Options{OlderRules: true}, after: root("volume_size = 20"), want: update, writes: "ModifyVolume", check: func(w *world) {
			next := typed("m5.xlarge") + root("volume_size = 30")
			scenario{after: next, want: update, writes: resize + " ModifyVolume", fails: "VolumeModificationRateExceeded"}.play(w)
			assert.Equal(w.t, "20", w.text("root_block_device.0.volume_size"))
			w.pass(6 * time.Hour)
			scenario{after: next, want: update, writes: "ModifyVolume"}.play(w)
		}},

		scenario{name: "a deprecated AMI launches", setUp: image("ami-2", ec2test.Image{Deprecated: true}), after: newAMI + root("volume_size = 20"), want: replace},
		scenario{name: "one that was just deregistered is listed, but does not", options: ec2test.Options{ReadLag: time.Second}, then: image("ami-2", ec2test.Image{Deregistered: true}), after: newAMI, message: "deregistered"},

		scenario{name: "a root below its snapshot destroys nothing", before: root("volume_size = 20"), after: root("volume_size = 7"), message: "snapshot"},
		scenario{name: "nor does a larger AMI", setUp: image("ami-2", ec2test.Image{RootSize: 30}), before: disk("a", "volume_size = 20"), after: newAMI + disk("a", "volume_size = 20"), message: "snapshot"},
		scenario{name: "a size left out follows the AMI", setUp: image("ami-2", ec2test.Image{RootSize: 30}), before: root("volume_size = 20"), after: newAMI + root(`volume_type = "gp3"`), want: replace},
		scenario{name: "a launch needs the IOPS of io2", before: data("io2", "iops = 500"), after: newAMI + data("io2", ""), message: "needs iops"},
		scenario{name: "persistent Spot cannot terminate when interrupted", after: `instance_market_options { spot_options { spot_instance_type = "persistent" } }`, message: "stop or hibernate"},
		scenario{name: "but can stop", after: persistentSpot, want: replace},

		scenario{name: "a tag key has 127 characters", after: `tags = {` + strings.Repeat("k", 127) + ` = ""}`, want: update, writes: "CreateTags"},
		scenario{name: "and no more", after: newAMI + `tags = {` + strings.Repeat("k", 128) + ` = ""}`, message: "127"},
		scenario{name: "wrapped base64 is launched unwrapped", after: newAMI + `user_data_base64 = "dGVz\r\ndA==\r\n"`, want: replace, check: func(w *world) {
			var sent []string
			for _, c := range w.cloud.Calls() {
				sent = append(sent, c.Params["UserData"]...)
			}
			assert.Equal(w.t, []string{"dGVzdA=="}, sent)
		}},
		scenario{
			name: "a T3 gets standard credits before it starts on a host", before: typed("t3a.large"), after: typed("t3.large") + `host_id = "h-1";` + credits("standard"),
			want: update, writes: "Stop Placement InstanceType CreditSpecification Start", check: hasCredits("standard"),
		},
	)
}

func TestUnknownIOPSDoNotRefuseAReplacement(t *testing.T) {
	w := created(t, "")
	assert.Equal(t, replace, ok(w.plan(`ami = "ami-2";`+root(`volume_type = "io2"; iops = unknown; volume_size = unknown`))).Action)
}

// lateVolumes lists no volume at first, as EC2 may just after a launch.
type lateVolumes struct {
	ec2.API
	misses int
}

func (l *lateVolumes) DescribeVolumes(ctx context.Context, in *sdk.DescribeVolumesInput, options ...func(*sdk.Options)) (*sdk.DescribeVolumesOutput, error) {
	if l.misses--; l.misses >= 0 {
		return &sdk.DescribeVolumesOutput{}, nil
	}
	return l.API.DescribeVolumes(ctx, in, options...)
}

func TestDescribeWaitsForVolumesToBeListed(t *testing.T) {
	w := created(t, disk("b", "volume_size = 10"))
	for misses, want := range map[int]int{3: 2, 1000: 0} {
		d, err := (&ec2.Instance{API: &lateVolumes{w.client, misses}, ID: w.id()}).Describe(w.ctx)
		require.NoError(t, err)
		assert.Len(t, d.Volumes, want)
	}
}
