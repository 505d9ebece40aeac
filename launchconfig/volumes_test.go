package launchconfig_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/internal/engine"
)

func TestMappingsAreCheckedBeforeTheDestroy(t *testing.T) {
	t.Parallel()
	const ten, gp3, io1, st1 = "volume_size = 10", `volume_type = "gp3"`, `volume_type = "io1"`, `volume_type = "st1"`
	const store = `virtual_name = "ephemeral0"`
	for _, c := range []struct {
		why, config, refusal string
		image                ec2test.Image
	}{
		{why: "one name in two blocks", config: ebs("/dev/sdf", ten) + ebs("/dev/sdf", "volume_size = 20"), refusal: "each device name once"},
		{why: "of two kinds", config: ebs("/dev/sdf", ten) + ephemeral("/dev/sdf", store), refusal: "each device name once"},
		{why: "beside an unknown size", config: ebs("/dev/sdg", "volume_size = unknown") + ebs("/dev/sdf", ten) + ephemeral("/dev/sdf", store), refusal: "each device name once"},
		{why: "the root by name too", config: root(ten) + ebs("/dev/xvda", ten), refusal: "root device once"},
		{why: "which another image does not call its root", config: root(ten) + ebs("/dev/xvda", ten), image: ec2test.Image{RootDeviceName: "/dev/sda1"}},
		{why: "a root on an instance store", config: root(ten), image: ec2test.Image{InstanceStore: true}, refusal: "no EBS root volume"},
		{why: "a root below its snapshot", config: root("volume_size = 7"), refusal: "at least as large"},
		{why: "also by name", config: ebs("/dev/xvda", "volume_size = 7"), refusal: "at least as large"},
		{why: "no size", config: ebs("/dev/sdf", gp3), refusal: "a size or a snapshot"},
		{why: "a snapshot has one", config: ebs("/dev/sdf", `snapshot_id = "snap-1"`)},
		{why: "so has the image's volume", config: ebs("/dev/xvda", gp3)},
		{why: "no_device needs nothing", config: ebs("/dev/sdf", "no_device = true") + ephemeral("/dev/sdb", "no_device = true")},
		{why: "no virtual name", config: ephemeral("/dev/sdb"), refusal: "ephemeral0"},
		{why: "a root that cannot boot", config: root(st1, "volume_size = 125"), refusal: "can boot"},
		{why: "a small st1", config: ebs("/dev/sdf", st1, "volume_size = 124"), refusal: "volume size"},
		{why: "past the largest size", config: root("volume_size = 16385"), refusal: "volume size"},
		{why: "io1 without IOPS", config: root(io1, ten), refusal: "choose IOPS"},
		{why: "io1 past its ratio", config: root(io1, ten, "iops = 501"), refusal: "choose IOPS"},
		{why: "gp3 below its baseline", config: root(gp3, "iops = 100"), refusal: "choose IOPS"},
		{why: "throughput past the default IOPS", config: root(gp3, "throughput = 751"), refusal: "throughput"},
		{why: "each at its limit", config: root(io1, ten, "iops = 500") + ebs("/dev/sdf", st1, "volume_size = 125", "iops = 1") +
			ebs("/dev/sdg", gp3, "volume_size = 1", "iops = 3000", "throughput = 750") + ephemeral("/dev/sdb", store)},
		{why: "a price with its currency", config: `spot_price = "$0.5"`, refusal: "Spot price"},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.cloud.SetImage(ami, c.image)
			config := "image_id = \"" + ami + "\"\ninstance_type = \"m3.xlarge\"\n"
			w.apply(config)
			if c.refusal == "" {
				assert.Equal(t, engine.Replace, w.apply(config+c.config).Action)
				return
			}
			_, err := w.plan(config + c.config)
			require.ErrorContains(t, err, c.refusal)
		})
	}
}

func TestUnknownMappingsAreNotRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(base)
	plan, err := w.plan(base + root(`volume_type = "io1"`, "iops = unknown") + ebs("/dev/sdf", "volume_size = unknown") + ephemeral("/dev/sdb", "virtual_name = unknown"))
	require.NoError(t, err)
	assert.Equal(t, engine.Replace, plan.Action)
}
