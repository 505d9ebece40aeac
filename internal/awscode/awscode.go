// Package awscode lists the error codes that both ec2 and launchconfig act on.
package awscode

var (
	// NoSuchImage says that an image is gone, or never was.
	NoSuchImage = []string{"InvalidAMIID.NotFound", "InvalidAMIID.Unavailable", "InvalidAMIID.Malformed"}

	// NoSuchGroup says the same of a security group.
	NoSuchGroup = []string{"InvalidGroup.NotFound", "InvalidSecurityGroupID.NotFound", "InvalidGroupId.Malformed"}

	// Unanswered says that the caller may not make a call, or that the partition lacks it.
	Unanswered = []string{"UnauthorizedOperation", "AccessDenied", "AccessDeniedException", "UnsupportedOperation", "InvalidAction"}
)
