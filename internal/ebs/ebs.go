// Package ebs has what is true of an EBS volume whether an instance or a launch
// configuration asks for it.
package ebs

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// TakesIOPS reports whether a volume type has the setting. It lists the types that
// lack it, so that no change is hidden on a type that AWS adds. A volume of no type
// is a gp2.
func TakesIOPS(volumeType string) bool {
	return !slices.Contains([]string{"", "gp2", "sc1", "st1", "standard"}, volumeType)
}

// TakesThroughput is TakesIOPS for throughput.
func TakesThroughput(volumeType string) bool { return TakesIOPS(volumeType) && !NeedsIOPS(volumeType) }

// NeedsIOPS reports a type that has no default IOPS at launch.
func NeedsIOPS(volumeType string) bool {
	return slices.Contains([]string{"io1", "io2", "io2a"}, volumeType)
}

// CanBoot reports whether a root volume can have the type. Hard disks cannot.
func CanBoot(volumeType string) bool { return volumeType != "st1" && volumeType != "sc1" }

// LeastSize returns the smallest size that a type allows, in GiB.
func LeastSize(volumeType string) int {
	switch {
	case !CanBoot(volumeType):
		return 125
	case NeedsIOPS(volumeType):
		return 4
	}
	return 1
}

// What a gp3 volume of any size has, unless it is given more.
const (
	BaseIOPS       = 3000
	BaseThroughput = 125
)

// BadSpeed reports IOPS or a throughput that a volume of this type and size cannot have. A
// zero is left to the cloud. It leaves out the upper limits, which AWS keeps raising.
func BadSpeed(volumeType string, size, iops, throughput int) bool {
	exceeds := func(perGiB int) bool { return size != 0 && iops > perGiB*size }
	switch {
	case volumeType == "gp3":
		iops = cmp.Or(iops, BaseIOPS)
		badIOPS := iops < BaseIOPS || (iops > BaseIOPS && exceeds(500))
		return badIOPS || cmp.Or(throughput, BaseThroughput) < BaseThroughput || 4*throughput > iops
	case NeedsIOPS(volumeType) && iops != 0:
		return iops < 100 || (volumeType == "io1" && exceeds(50))
	}
	return false
}

// InImage returns the volume that an image has for a device, or nil.
func InImage(image *types.Image, device string) *types.EbsBlockDevice {
	for _, mapping := range image.BlockDeviceMappings {
		if aws.ToString(mapping.DeviceName) == device && mapping.Ebs != nil {
			return mapping.Ebs
		}
	}
	return nil
}
