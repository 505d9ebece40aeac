package launchconfig

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/ebs"
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// flaws are the mappings that Auto Scaling refuses whatever the image. Each reads
// only the fields that it needs, so that an unknown value elsewhere hides nothing.
var flaws = []struct {
	advice string
	in     func(resource strategy.Change) bool
}{
	{"give the image, the instance type and each device's name: one of them is empty", func(c strategy.Change) bool {
		empty := func(c strategy.Change) bool { return !c.Config().IsNull() && configured[string](c) == "" }
		nameless := anyMapped(func(b strategy.Change) bool { return empty(b.Get(deviceName)) }, ebsBlock, ephemeralBlock)
		return empty(c.At("image_id")) || empty(c.At("instance_type")) || nameless(c)
	}},
	{"map each device name once", func(c strategy.Change) bool {
		names := deviceNames(c)
		slices.Sort(names)
		return len(names) != len(slices.Compact(names))
	}},
	{"give each instance-store device a virtual name such as ephemeral0, or no_device", anyMapped(func(b strategy.Change) bool {
		name := b.Get(virtualName)
		return name.InSchema() && !storeName.MatchString(configured[string](name))
	}, ephemeralBlock)},
	{"choose a root volume type that can boot: st1 and sc1 cannot", anyMapped(func(b strategy.Change) bool {
		return !ebs.CanBoot(configured[string](b.Get(volumeType)))
	}, rootBlock)},
	{"choose a volume size that its type allows: at least 4 GiB for io1 and 125 for st1 and sc1, at most 1,024 for standard and 16,384 for the others",
		anyMapped(badSize, rootBlock, ebsBlock)},
	{"choose IOPS that the volume allows: io1 needs 100 to 64,000, at most 50 per GiB; gp3 takes 3,000 to 16,000, and above 3,000 at most 500 per GiB",
		anyMapped(badIOPS, rootBlock, ebsBlock)},
	{"choose a gp3 throughput of at least 125 MiB/s, and at most a quarter of the IOPS", anyMapped(badThroughput, rootBlock, ebsBlock)},
}

// imageFlaws are the mappings that do not suit the image.
var imageFlaws = []struct {
	advice string
	in     func(resource strategy.Change, image *types.Image) bool
}{
	{"remove the root block: the image has no EBS root volume", func(c strategy.Change, image *types.Image) bool {
		return image.RootDeviceType != types.DeviceTypeEbs && len(rules.ConfiguredBlocks(c, rootBlock)) > 0
	}},
	{"map the image's root device once: the root block maps it already", func(c strategy.Change, image *types.Image) bool {
		return len(rules.ConfiguredBlocks(c, rootBlock)) > 0 && slices.Contains(deviceNames(c), aws.ToString(image.RootDeviceName))
	}},
	{"make each volume at least as large as the image's snapshot for it", func(c strategy.Change, image *types.Image) bool {
		tooSmall := func(b strategy.Change, name string) bool {
			size := configured[float64](b.Get(volumeSize))
			return size != 0 && size < float64(sizeIn(image, name)) && configured[string](b.Get(snapshotID)) == ""
		}
		return anyMapped(func(b strategy.Change) bool { return tooSmall(b, aws.ToString(image.RootDeviceName)) }, rootBlock)(c) ||
			anyMapped(func(b strategy.Change) bool { return tooSmall(b, configured[string](b.Get(deviceName))) }, ebsBlock)(c)
	}},
	{"give a size or a snapshot to each volume that the image does not have", func(c strategy.Change, image *types.Image) bool {
		return anyMapped(func(b strategy.Change) bool {
			return sizeIn(image, configured[string](b.Get(deviceName))) == 0 &&
				configured[float64](b.Get(volumeSize)) == 0 && configured[string](b.Get(snapshotID)) == ""
		}, ebsBlock)(c)
	}},
}

var storeName = regexp.MustCompile(`^ephemeral\d+$`)

func badSize(b strategy.Change) bool {
	size, kind := configured[float64](b.Get(volumeSize)), configured[string](b.Get(volumeType))
	most := 16384.0
	if kind == "standard" {
		most = 1024
	}
	least := ebs.LeastSize(kind)
	tooSmall := least > 1 && size < float64(least)
	return size != 0 && (tooSmall || size > most)
}

func badThroughput(b strategy.Change) bool {
	n := configured[float64](b.Get(throughput))
	if n == 0 || configured[string](b.Get(volumeType)) != "gp3" {
		return false
	}
	return n < 125 || 4*n > cmp.Or(configured[float64](b.Get(iops)), baseIOPS)
}

// baseIOPS is what a gp3 volume of any size has.
const baseIOPS = 3000

func badIOPS(b strategy.Change) bool {
	n := configured[float64](b.Get(iops))
	exceeds := func(perGiB float64) bool {
		size := configured[float64](b.Get(volumeSize))
		return size != 0 && n > perGiB*size
	}
	switch configured[string](b.Get(volumeType)) {
	case "io1":
		return n < 100 || n > 64000 || exceeds(50)
	case "gp3":
		if n <= baseIOPS {
			return n != 0 && n < baseIOPS
		}
		return n > 16000 || exceeds(500)
	}
	return false
}

// sizeIn returns the size of the image's volume for a device, or 0 if it has none.
func sizeIn(image *types.Image, name string) int32 {
	if volume := ebs.InImage(image, name); volume != nil {
		return max(aws.ToInt32(volume.VolumeSize), 1)
	}
	return 0
}

func configured[T string | bool | float64](c strategy.Change) T { return strategy.As[T](c.Config()) }

// deviceNames leaves out the root block, whose name is the image's to give.
func deviceNames(c strategy.Change) (names []string) {
	for _, b := range rules.ConfiguredBlocks(c, ebsBlock, ephemeralBlock) {
		names = append(names, configured[string](b.Get(deviceName)))
	}
	return names
}

// anyMapped passes over blocks with no_device, which send nothing else.
func anyMapped(flawed func(block strategy.Change) bool, names ...string) func(strategy.Change) bool {
	return func(c strategy.Change) bool {
		return slices.ContainsFunc(rules.ConfiguredBlocks(c, names...), func(b strategy.Change) bool {
			return !configured[bool](b.Get(noDevice)) && flawed(b)
		})
	}
}
