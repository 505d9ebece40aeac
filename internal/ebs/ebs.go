// Package ebs has what is true of an EBS volume whether an instance or a launch
// configuration asks for it.
package ebs

import (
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

// InImage returns the volume that an image has for a device, or nil.
func InImage(image *types.Image, device string) *types.EbsBlockDevice {
	for _, mapping := range image.BlockDeviceMappings {
		if aws.ToString(mapping.DeviceName) == device && mapping.Ebs != nil {
			return mapping.Ebs
		}
	}
	return nil
}

// NoSuchImageCodes are the errors with which EC2 says that an image is gone, or
// never was.
var NoSuchImageCodes = []string{"InvalidAMIID.NotFound", "InvalidAMIID.Unavailable", "InvalidAMIID.Malformed"}
