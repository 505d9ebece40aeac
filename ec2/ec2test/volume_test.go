package ec2test_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
)

func (w *world) volume(id string) types.Volume {
	return must(w.ec2.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{VolumeIds: []string{id}})).Volumes[0]
}

func TestVolumeModification(t *testing.T) {
	w := newWorld(t, ec2test.Options{VolumeTime: time.Second, OptimizeTime: time.Minute})
	w.do(run + root + ebs + "VolumeType=io2" + ebs + "Iops=5000")
	id := w.ids["vol"]
	must(w.ec2.ModifyVolume(ctx, &ec2.ModifyVolumeInput{VolumeId: &id, Size: ptr[int32](50), VolumeType: "gp3"}))
	for _, step := range []struct {
		after      time.Duration
		state      types.VolumeModificationState
		size, iops int32
	}{{0, "modifying", 8, 5000}, {time.Second, "optimizing", 50, 3000}, {time.Minute, "completed", 50, 3000}} {
		w.wait(step.after)
		m := must(w.ec2.DescribeVolumesModifications(ctx, &ec2.DescribeVolumesModificationsInput{Filters: filter("volume-id", id)})).VolumesModifications[0]
		assert.Equal(t, step.state, m.ModificationState)
		assert.EqualValues(t, 125, *m.TargetThroughput)
		assert.Equal(t, step.size, *w.volume(id).Size)
		assert.Equal(t, step.iops, *w.volume(id).Iops, "a new type forgets speeds that are not sent again")
	}
	w.do(grow + "Iops=4000")
	w.wait(time.Hour)
	w.do(grow + "Size=60")
	w.wait(time.Hour)
	assert.EqualValues(t, 4000, *w.volume(id).Iops, "the same type keeps them")
	w.do(grow + "VolumeType=gp2")
	w.wait(time.Hour)
	assert.EqualValues(t, 180, *w.volume(id).Iops, "gp2 reports its baseline")
	assert.Nil(t, w.volume(id).Throughput)
}

func TestKeysReadBackAsARNs(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	key := func(given string) string {
		w.do(newVolume + "Encrypted=true KmsKeyId=" + given)
		return *w.volume(w.ids["vol"]).KmsKeyId
	}
	const id, prefix = "1234abcd-12ab-34cd-56ef-1234567890ab", "arn:aws:kms:us-east-1:123456789012:"
	assert.Equal(t, prefix+"key/"+id, key(id))
	assert.Equal(t, prefix+"key/"+id, key(prefix+"key/"+id))
	assert.Regexp(t, `:key/[0-9a-f-]{36}$`, key("alias/a"))
	assert.Equal(t, key("alias/a"), key(prefix+"alias/a"))
	assert.Equal(t, key("alias/aws/ebs"), key(""))
}

func TestOutsideVolumeSurvivesTermination(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	w.do(run + data + ebs + "VolumeSize=5 TagSpecification.1.ResourceType=volume TagSpecification.1.Tag.1.Key=ours;" + newVolume + ";" + attach + "Device=/dev/sdb")
	volumes := w.truth(w.ids["i"]).Volumes
	require.Len(t, volumes, 3)
	assert.Equal(t, []string{"/dev/xvda", "/dev/sdb", "/dev/sdf"}, []string{volumes[0].Device, volumes[1].Device, volumes[2].Device})
	assert.Empty(t, volumes[1].Tags)
	assert.Contains(t, volumes[2].Tags, "ours")
	assert.Len(t, must(w.ec2.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{Filters: filter("attachment.instance-id", w.ids["i"])})).Volumes, 3)

	w.do(terminate)
	left := must(w.ec2.DescribeVolumes(ctx, nil)).Volumes
	require.Len(t, left, 1)
	assert.EqualValues(t, "available", left[0].State)
}
