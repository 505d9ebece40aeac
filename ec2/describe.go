package ec2

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// A Description is all that a resource's Read needs to know about an instance.
type Description struct {
	types.Instance
	// Primary is the network interface at index 0.
	Primary types.InstanceNetworkInterface
	// Volumes are the attached volumes by device name.
	Volumes map[string]types.Volume
	// SpotRequest is nil unless it is a Spot Instance and EC2 still has its request.
	SpotRequest *types.SpotInstanceRequest

	UserData         []byte
	Profile          string // the name of the IAM instance profile
	ShutdownBehavior string
	SecondaryIPs     []string
	IPv6Addresses    []string // the primary one first

	StopProtection, TerminationProtection bool
	Monitored, PrimaryIPv6                bool

	// CPUCredits is "" on a type that is not burstable, and where EC2 does not
	// report it. Leave state as it is then.
	CPUCredits string
	// AssignsPublicIP is nil when nothing shows it, as on an instance that is
	// stopped or has an Elastic IP. Leave state as it is then.
	AssignsPublicIP *bool
	// AlwaysEBSOptimized says that the type ignores the EbsOptimized flag, so
	// that no step changes it. Leave a value in state as it is then.
	AlwaysEBSOptimized bool
}

// Describe reads the instance. If it is gone, the error wraps [ErrNotFound].
func (i *Instance) Describe(ctx context.Context) (*Description, error) {
	in, err := i.refresh(ctx)
	if err != nil {
		return nil, err
	}
	i.written = false
	d := &Description{
		Instance: *in, Primary: primary(in), Volumes: map[string]types.Volume{},
		Profile: profileOf(in), SecondaryIPs: secondaryIPsOf(in), IPv6Addresses: ipv6Of(in),
		Monitored: monitored(in), PrimaryIPv6: hasPrimaryIPv6(in), AssignsPublicIP: assignsPublicIP(in),
	}
	if err := i.describeSettings(ctx, d); err != nil {
		return nil, err
	}
	return d, nil
}

// describeSettings fills in what DescribeInstances does not tell.
func (i *Instance) describeSettings(ctx context.Context, d *Description) (err error) {
	if d.StopProtection, err = stopProtection.Read(ctx, i, noChanges); err != nil {
		return err
	}
	if d.TerminationProtection, err = terminationProtection.Read(ctx, i, noChanges); err != nil {
		return err
	}
	if d.ShutdownBehavior, err = shutdownBehavior.Read(ctx, i, noChanges); err != nil {
		return err
	}
	if d.CPUCredits, err = i.credits(ctx, &d.Instance); err != nil {
		return err
	}
	data, err := userData.Read(ctx, i, noChanges)
	if err != nil {
		return err
	}
	d.UserData = []byte(data)
	instanceType, err := i.typeInfo(ctx, string(d.InstanceType))
	if err != nil {
		return err
	}
	d.AlwaysEBSOptimized = ebsSupport(instanceType) == types.EbsOptimizedSupportDefault
	disks, err := i.disks(ctx)
	if err != nil {
		return err
	}
	for device, disk := range disks {
		d.Volumes[device] = disk.Volume
	}
	d.SpotRequest, err = i.spotRequest(ctx, &d.Instance)
	return err
}

func (i *Instance) spotRequest(ctx context.Context, in *types.Instance) (*types.SpotInstanceRequest, error) {
	if in.SpotInstanceRequestId == nil {
		return nil, nil
	}
	out, err := call(ctx, i.API.DescribeSpotInstanceRequests, &sdk.DescribeSpotInstanceRequestsInput{
		Filters: []types.Filter{filter("spot-instance-request-id", *in.SpotInstanceRequestId)},
	})
	if len(orZero(out).SpotInstanceRequests) == 0 {
		return nil, err
	}
	return &out.SpotInstanceRequests[0], nil
}
