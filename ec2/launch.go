package ec2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/awscode"
	"github.com/inplace/inplace/internal/ebs"
	"github.com/inplace/inplace/internal/param"
	"github.com/inplace/inplace/strategy"
)

// AMI matches "resolve:ssm:" and a parameter in the config with any AMI id in
// state, since EC2 reports only the id that the parameter had at launch. A change
// from an id to a parameter is therefore hidden, and [Table] warns of that. Let Read
// keep the parameter in state, and a change to another parameter shows.
func AMI() diffsuppress.Relation {
	return diffsuppress.OneWay("AMI id or SSM parameter", func(old, new string) bool {
		return strings.HasPrefix(old, "ami-") && isParameter(new)
	})
}

func isParameter(ami string) bool { return strings.HasPrefix(ami, "resolve:ssm:") }

var lineEnds = strings.NewReplacer("\r", "", "\n", "")

// Launch runs one instance and waits until it is running. It returns the
// instance as soon as there is one, with an error too, so that state can hold it.
//
// It reads the input as the table reads a config. A block device mapping with no
// name is the root device. The groups of a network interface may be names, and
// the profile's name an ARN. Either CPU option may be left out. CPU credits,
// IOPS and throughput are not sent for a type that has none. The base64 of the
// user data may be wrapped. A volume with a KMS key is encrypted.
func Launch(ctx context.Context, api API, in sdk.RunInstancesInput) (*Instance, error) {
	i := &Instance{API: api}
	in.MinCount, in.MaxCount = aws.Int32(1), aws.Int32(1)
	if p := orZero(in.IamInstanceProfile); p.Name != nil {
		in.IamInstanceProfile = &types.IamInstanceProfileSpecification{Name: aws.String(profileName(*p.Name)), Arn: p.Arn}
	}
	in.UserData = param.NonZero(lineEnds.Replace(orZero(in.UserData)))
	for _, spec := range in.TagSpecifications {
		if slices.ContainsFunc(spec.Tags, func(t types.Tag) bool { return orZero(t.Key) == strategy.MarkerKey }) {
			return nil, errors.New(tagLimits)
		}
	}
	err := inOrder(
		func() error { return i.fitToType(ctx, &in) },
		func() error { return completeDevices(ctx, api, &in) },
		func() error { return completeInterfaces(ctx, api, &in) },
		func() error {
			run := func() error {
				out, err := call(ctx, api.RunInstances, &in, leaveCapacityToUs)
				i.ID = orZero(first(orZero(out).Instances).InstanceId)
				return err
			}
			return retryWhileLagging(ctx, iamLimit, unknownProfile, func() error { return retryWhileLagging(ctx, capacityLimit, lacksCapacity, run) })
		},
	)
	if err != nil {
		return nil, err
	}
	return i, strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		got, err := i.fetch(ctx)
		switch {
		case errors.Is(err, ErrNotFound): // too new
			return false, nil
		case err != nil || stateOf(got) == types.InstanceStateNamePending:
			return false, err
		case stateOf(got) != types.InstanceStateNameRunning:
			return false, fmt.Errorf("%s is %s instead of running: %s", i.ID, stateOf(got), orZero(orZero(got.StateReason).Message))
		}
		return true, nil
	})
}

func (i *Instance) fitToType(ctx context.Context, in *sdk.RunInstancesInput) error {
	if in.CreditSpecification == nil && in.CpuOptions == nil {
		return nil
	}
	t, err := i.typeInfo(ctx, string(in.InstanceType))
	if t == nil {
		return err
	}
	if !orZero(t.BurstablePerformanceSupported) {
		in.CreditSpecification = nil
	}
	options := orZero(in.CpuOptions)
	c := cpus{orZero(options.CoreCount), orZero(options.ThreadsPerCore)}.or(defaultCPUs(t))
	if c == defaultCPUs(t) {
		options.CoreCount, options.ThreadsPerCore = nil, nil
	} else {
		options.CoreCount, options.ThreadsPerCore = &c.cores, &c.threads
	}
	in.CpuOptions = param.NonZero(options)
	return nil
}

// describeImage returns the zero Image for one that cannot be described.
func describeImage(ctx context.Context, api API, id string) (types.Image, error) {
	if isParameter(id) {
		return types.Image{}, nil
	}
	out, err := call(ctx, api.DescribeImages, &sdk.DescribeImagesInput{ImageIds: []string{id}, IncludeDeprecated: aws.Bool(true)})
	if hasCode(err, awscode.NoSuchImage...) {
		err = nil
	}
	return first(orZero(out).Images), err
}

// rootOf returns the image's root volume, or zero.
func rootOf(image types.Image) types.EbsBlockDevice {
	return orZero(ebs.InImage(&image, orZero(image.RootDeviceName)))
}

func completeDevices(ctx context.Context, api API, in *sdk.RunInstancesInput) error {
	in.BlockDeviceMappings = slices.Clone(in.BlockDeviceMappings)
	for n, m := range in.BlockDeviceMappings {
		if m.Ebs == nil {
			continue
		}
		volume := *m.Ebs
		kind := string(volume.VolumeType)
		if m.DeviceName == nil {
			image, err := describeImage(ctx, api, orZero(in.ImageId))
			if err != nil {
				return err
			}
			m.DeviceName = image.RootDeviceName
			if m.DeviceName == nil {
				return errors.New("the root volume cannot be set: the AMI is not the id of an image with an EBS root device")
			}
			kind = cmp.Or(kind, string(rootOf(image).VolumeType))
		}
		if !ebs.TakesIOPS(kind) {
			volume.Iops = nil
		}
		if !ebs.TakesThroughput(kind) {
			volume.Throughput = nil
		}
		if volume.KmsKeyId != nil && volume.Encrypted == nil {
			volume.Encrypted = aws.Bool(true)
		}
		m.Ebs = &volume
		in.BlockDeviceMappings[n] = m
	}
	return nil
}

func completeInterfaces(ctx context.Context, api API, in *sdk.RunInstancesInput) (err error) {
	in.NetworkInterfaces = slices.Clone(in.NetworkInterfaces)
	for n, nic := range in.NetworkInterfaces {
		in.NetworkInterfaces[n].Groups, err = groupIDs(ctx, api, nic.Groups, func() (string, error) { return vpcOf(ctx, api, orZero(nic.SubnetId)) })
		if err != nil {
			return err
		}
	}
	return nil
}

// Terminate terminates the instance and waits until that is done. An instance
// that is gone already is no error. Stop and termination protection are lifted
// only if force is set. A Spot request is cancelled first, or a persistent one
// would launch another instance.
func (i *Instance) Terminate(ctx context.Context, force bool) error {
	in, err := i.fetch(ctx)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil:
		return err
	case stateOf(in) == types.InstanceStateNameTerminated:
		return nil
	}
	spot := in.SpotInstanceRequestId != nil
	lift := force && !spot && stateOf(in) != types.InstanceStateNameShuttingDown
	return inOrder(
		when(spot, func() error {
			err := send(ctx, i.API.CancelSpotInstanceRequests, &sdk.CancelSpotInstanceRequestsInput{SpotInstanceRequestIds: []string{*in.SpotInstanceRequestId}})
			if hasCode(err, "InvalidSpotInstanceRequestID.NotFound") {
				return nil
			}
			return err
		}),
		when(lift, func() error { return terminationProtection.Write(ctx, i, noChanges, true, false) }),
		when(lift, func() error { return stopProtection.Write(ctx, i, noChanges, true, false) }),
		func() error {
			err := retryWhileLagging(ctx, lagLimit, i.stillProtected, func() error {
				return send(ctx, i.API.TerminateInstances, &sdk.TerminateInstancesInput{InstanceIds: []string{i.ID}})
			})
			if hasCode(err, "OperationNotPermitted") {
				return fmt.Errorf("%s has termination or stop protection: %w", i.ID, err)
			}
			return err
		},
		func() error {
			return strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
				in, err := i.fetch(ctx)
				if errors.Is(err, ErrNotFound) {
					return true, nil
				}
				return err == nil && stateOf(in) == types.InstanceStateNameTerminated, err
			})
		},
	)
}
