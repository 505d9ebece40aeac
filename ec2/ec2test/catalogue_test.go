package ec2test_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/ec2/ec2test"
)

func TestInstanceTypes(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	all := map[types.InstanceType]types.InstanceTypeInfo{}
	for pages := ec2.NewDescribeInstanceTypesPaginator(w.ec2, nil); pages.HasMorePages(); {
		page := must(pages.NextPage(ctx)).InstanceTypes
		assert.LessOrEqual(t, len(page), 100)
		for _, info := range page {
			all[info.InstanceType] = info
		}
	}
	known := types.InstanceType("").Values()
	for name := range all {
		newer := strings.HasPrefix(string(name), "m8i.") // than the SDK, as real types come to be
		assert.True(t, newer || slices.Contains(known, name), "the SDK has no type %s", name)
	}
	assert.True(t, *all["t4g.nano"].BurstablePerformanceSupported)
	assert.False(t, *all["t1.micro"].BurstablePerformanceSupported)
	assert.Equal(t, []types.ArchitectureType{"arm64"}, all["a1.large"].ProcessorInfo.SupportedArchitectures)
	assert.Equal(t, []types.ArchitectureType{"i386", "x86_64"}, all["t2.micro"].ProcessorInfo.SupportedArchitectures)
	assert.EqualValues(t, "unsupported", all["t2.medium"].EbsInfo.EbsOptimizedSupport)
	assert.EqualValues(t, "supported", all["m3.xlarge"].EbsInfo.EbsOptimizedSupport)
	assert.EqualValues(t, "default", all["m4.xlarge"].EbsInfo.EbsOptimizedSupport)
	assert.True(t, *all["m5d.large"].InstanceStorageSupported)
	assert.Len(t, all["m8g.large"].NetworkInfo.BandwidthWeightings, 3)
	assert.Empty(t, all["m7g.large"].NetworkInfo.BandwidthWeightings)
	assert.Equal(t, []int32{2, 4}, all["m5.2xlarge"].VCpuInfo.ValidCores)
	assert.EqualValues(t, 2048, *all["t3.small"].MemoryInfo.SizeInMiB)
}

func TestOfferings(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	locations := func(kind types.LocationType, name string) (found []string) {
		in := &ec2.DescribeInstanceTypeOfferingsInput{LocationType: kind, Filters: filter("instance-type", name)}
		for _, o := range must(w.ec2.DescribeInstanceTypeOfferings(ctx, in, func(o *ec2.Options) { o.Region = "eu-west-1" })).InstanceTypeOfferings {
			found = append(found, *o.Location)
		}
		return found
	}
	assert.Equal(t, []string{"eu-west-1"}, locations("", "t3.micro"))
	assert.Empty(t, locations("", "t3.smalle"))
	assert.Contains(t, locations("availability-zone", "t2.micro"), "eu-west-1e")
	assert.Equal(t, []string{"eu-west-1a", "eu-west-1b", "eu-west-1c", "eu-west-1d", "eu-west-1f"}, locations("availability-zone", "t3.micro"))
}

func TestImages(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	in := &ec2.DescribeImagesInput{ImageIds: []string{ami, armAMI, storeAMI}}
	images := must(w.ec2.DescribeImages(ctx, in)).Images
	assert.Equal(t, "/dev/xvda", *images[0].RootDeviceName)
	assert.EqualValues(t, 20, *images[1].BlockDeviceMappings[0].Ebs.VolumeSize)
	assert.EqualValues(t, "instance-store", images[2].RootDeviceType)
	assert.Len(t, must(w.ec2.DescribeImages(ctx, &ec2.DescribeImagesInput{Filters: filter("image-id", ami, goneAMI)})).Images, 1)

	w.do(run)
	w.SetImage(ami, ec2test.Image{Deregistered: true})
	assert.Len(t, must(w.ec2.DescribeImages(ctx, in)).Images, 2)
	w.do(terminate)
	assert.Equal(t, "InvalidAMIID.NotFound", codeOf(w.ec2.DescribeImages(ctx, in)))
}
