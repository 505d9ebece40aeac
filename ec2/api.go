package ec2

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/smithy-go"

	"github.com/inplace/inplace/internal/awscode"
	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/strategy"
)

// API is the part of the AWS SDK's EC2 client that this package calls. A plan or
// an update calls only what its changes need.
type API interface {
	AssignIpv6Addresses(context.Context, *sdk.AssignIpv6AddressesInput, ...func(*sdk.Options)) (*sdk.AssignIpv6AddressesOutput, error)
	AssignPrivateIpAddresses(context.Context, *sdk.AssignPrivateIpAddressesInput, ...func(*sdk.Options)) (*sdk.AssignPrivateIpAddressesOutput, error)
	AssociateIamInstanceProfile(context.Context, *sdk.AssociateIamInstanceProfileInput, ...func(*sdk.Options)) (*sdk.AssociateIamInstanceProfileOutput, error)
	CancelSpotInstanceRequests(context.Context, *sdk.CancelSpotInstanceRequestsInput, ...func(*sdk.Options)) (*sdk.CancelSpotInstanceRequestsOutput, error)
	CreateTags(context.Context, *sdk.CreateTagsInput, ...func(*sdk.Options)) (*sdk.CreateTagsOutput, error)
	DeleteTags(context.Context, *sdk.DeleteTagsInput, ...func(*sdk.Options)) (*sdk.DeleteTagsOutput, error)
	DescribeIamInstanceProfileAssociations(context.Context, *sdk.DescribeIamInstanceProfileAssociationsInput, ...func(*sdk.Options)) (*sdk.DescribeIamInstanceProfileAssociationsOutput, error)
	DescribeImages(context.Context, *sdk.DescribeImagesInput, ...func(*sdk.Options)) (*sdk.DescribeImagesOutput, error)
	DescribeInstanceAttribute(context.Context, *sdk.DescribeInstanceAttributeInput, ...func(*sdk.Options)) (*sdk.DescribeInstanceAttributeOutput, error)
	DescribeInstanceCreditSpecifications(context.Context, *sdk.DescribeInstanceCreditSpecificationsInput, ...func(*sdk.Options)) (*sdk.DescribeInstanceCreditSpecificationsOutput, error)
	DescribeInstanceTypeOfferings(context.Context, *sdk.DescribeInstanceTypeOfferingsInput, ...func(*sdk.Options)) (*sdk.DescribeInstanceTypeOfferingsOutput, error)
	DescribeInstanceTypes(context.Context, *sdk.DescribeInstanceTypesInput, ...func(*sdk.Options)) (*sdk.DescribeInstanceTypesOutput, error)
	DescribeInstances(context.Context, *sdk.DescribeInstancesInput, ...func(*sdk.Options)) (*sdk.DescribeInstancesOutput, error)
	DescribeNetworkInterfaces(context.Context, *sdk.DescribeNetworkInterfacesInput, ...func(*sdk.Options)) (*sdk.DescribeNetworkInterfacesOutput, error)
	DescribePlacementGroups(context.Context, *sdk.DescribePlacementGroupsInput, ...func(*sdk.Options)) (*sdk.DescribePlacementGroupsOutput, error)
	DescribeSecurityGroups(context.Context, *sdk.DescribeSecurityGroupsInput, ...func(*sdk.Options)) (*sdk.DescribeSecurityGroupsOutput, error)
	DescribeSpotInstanceRequests(context.Context, *sdk.DescribeSpotInstanceRequestsInput, ...func(*sdk.Options)) (*sdk.DescribeSpotInstanceRequestsOutput, error)
	DescribeSubnets(context.Context, *sdk.DescribeSubnetsInput, ...func(*sdk.Options)) (*sdk.DescribeSubnetsOutput, error)
	DescribeVolumes(context.Context, *sdk.DescribeVolumesInput, ...func(*sdk.Options)) (*sdk.DescribeVolumesOutput, error)
	DescribeVolumesModifications(context.Context, *sdk.DescribeVolumesModificationsInput, ...func(*sdk.Options)) (*sdk.DescribeVolumesModificationsOutput, error)
	DescribeVpcs(context.Context, *sdk.DescribeVpcsInput, ...func(*sdk.Options)) (*sdk.DescribeVpcsOutput, error)
	DisassociateIamInstanceProfile(context.Context, *sdk.DisassociateIamInstanceProfileInput, ...func(*sdk.Options)) (*sdk.DisassociateIamInstanceProfileOutput, error)
	ModifyInstanceAttribute(context.Context, *sdk.ModifyInstanceAttributeInput, ...func(*sdk.Options)) (*sdk.ModifyInstanceAttributeOutput, error)
	ModifyInstanceCapacityReservationAttributes(context.Context, *sdk.ModifyInstanceCapacityReservationAttributesInput, ...func(*sdk.Options)) (*sdk.ModifyInstanceCapacityReservationAttributesOutput, error)
	ModifyInstanceCpuOptions(context.Context, *sdk.ModifyInstanceCpuOptionsInput, ...func(*sdk.Options)) (*sdk.ModifyInstanceCpuOptionsOutput, error)
	ModifyInstanceCreditSpecification(context.Context, *sdk.ModifyInstanceCreditSpecificationInput, ...func(*sdk.Options)) (*sdk.ModifyInstanceCreditSpecificationOutput, error)
	ModifyInstanceMaintenanceOptions(context.Context, *sdk.ModifyInstanceMaintenanceOptionsInput, ...func(*sdk.Options)) (*sdk.ModifyInstanceMaintenanceOptionsOutput, error)
	ModifyInstanceMetadataOptions(context.Context, *sdk.ModifyInstanceMetadataOptionsInput, ...func(*sdk.Options)) (*sdk.ModifyInstanceMetadataOptionsOutput, error)
	ModifyInstanceNetworkPerformanceOptions(context.Context, *sdk.ModifyInstanceNetworkPerformanceOptionsInput, ...func(*sdk.Options)) (*sdk.ModifyInstanceNetworkPerformanceOptionsOutput, error)
	ModifyInstancePlacement(context.Context, *sdk.ModifyInstancePlacementInput, ...func(*sdk.Options)) (*sdk.ModifyInstancePlacementOutput, error)
	ModifyNetworkInterfaceAttribute(context.Context, *sdk.ModifyNetworkInterfaceAttributeInput, ...func(*sdk.Options)) (*sdk.ModifyNetworkInterfaceAttributeOutput, error)
	ModifyPrivateDnsNameOptions(context.Context, *sdk.ModifyPrivateDnsNameOptionsInput, ...func(*sdk.Options)) (*sdk.ModifyPrivateDnsNameOptionsOutput, error)
	ModifyVolume(context.Context, *sdk.ModifyVolumeInput, ...func(*sdk.Options)) (*sdk.ModifyVolumeOutput, error)
	MonitorInstances(context.Context, *sdk.MonitorInstancesInput, ...func(*sdk.Options)) (*sdk.MonitorInstancesOutput, error)
	ReplaceIamInstanceProfileAssociation(context.Context, *sdk.ReplaceIamInstanceProfileAssociationInput, ...func(*sdk.Options)) (*sdk.ReplaceIamInstanceProfileAssociationOutput, error)
	RunInstances(context.Context, *sdk.RunInstancesInput, ...func(*sdk.Options)) (*sdk.RunInstancesOutput, error)
	StartInstances(context.Context, *sdk.StartInstancesInput, ...func(*sdk.Options)) (*sdk.StartInstancesOutput, error)
	StopInstances(context.Context, *sdk.StopInstancesInput, ...func(*sdk.Options)) (*sdk.StopInstancesOutput, error)
	TerminateInstances(context.Context, *sdk.TerminateInstancesInput, ...func(*sdk.Options)) (*sdk.TerminateInstancesOutput, error)
	UnassignIpv6Addresses(context.Context, *sdk.UnassignIpv6AddressesInput, ...func(*sdk.Options)) (*sdk.UnassignIpv6AddressesOutput, error)
	UnassignPrivateIpAddresses(context.Context, *sdk.UnassignPrivateIpAddressesInput, ...func(*sdk.Options)) (*sdk.UnassignPrivateIpAddressesOutput, error)
	UnmonitorInstances(context.Context, *sdk.UnmonitorInstancesInput, ...func(*sdk.Options)) (*sdk.UnmonitorInstancesOutput, error)
}

// A FullAPI is an [API] with the further calls that the AWS SDK's client has. Given an API
// that lacks them, this package makes none of the checks that need them, and replaces the
// instance to add or remove a data volume.
type FullAPI interface {
	API
	AttachVolume(context.Context, *sdk.AttachVolumeInput, ...func(*sdk.Options)) (*sdk.AttachVolumeOutput, error)
	CreateVolume(context.Context, *sdk.CreateVolumeInput, ...func(*sdk.Options)) (*sdk.CreateVolumeOutput, error)
	DeleteVolume(context.Context, *sdk.DeleteVolumeInput, ...func(*sdk.Options)) (*sdk.DeleteVolumeOutput, error)
	DescribeKeyPairs(context.Context, *sdk.DescribeKeyPairsInput, ...func(*sdk.Options)) (*sdk.DescribeKeyPairsOutput, error)
	DescribeSnapshots(context.Context, *sdk.DescribeSnapshotsInput, ...func(*sdk.Options)) (*sdk.DescribeSnapshotsOutput, error)
	DetachVolume(context.Context, *sdk.DetachVolumeInput, ...func(*sdk.Options)) (*sdk.DetachVolumeOutput, error)
	GetDefaultCreditSpecification(context.Context, *sdk.GetDefaultCreditSpecificationInput, ...func(*sdk.Options)) (*sdk.GetDefaultCreditSpecificationOutput, error)
	GetEbsEncryptionByDefault(context.Context, *sdk.GetEbsEncryptionByDefaultInput, ...func(*sdk.Options)) (*sdk.GetEbsEncryptionByDefaultOutput, error)
	GetInstanceMetadataDefaults(context.Context, *sdk.GetInstanceMetadataDefaultsInput, ...func(*sdk.Options)) (*sdk.GetInstanceMetadataDefaultsOutput, error)
}

var _ FullAPI = (*sdk.Client)(nil)

var errNoFullAPI = errors.New("the EC2 client is no ec2.FullAPI")

const (
	// throttleLimit bounds the backing off from an empty token bucket.
	throttleLimit = 5 * time.Minute
	// capacityLimit bounds the attempts to start or launch while EC2 has no capacity.
	capacityLimit = time.Minute
	// spotLimit bounds the wait for a Spot request to allow a start after a stop.
	spotLimit = 5 * time.Minute
	// iamLimit bounds the wait for EC2 to learn of a new instance profile and its role.
	iamLimit = 2 * time.Minute
	// lagLimit bounds the wait for one part of AWS to learn what another accepted.
	lagLimit = 30 * time.Second
	// lostReplyLag is how long a call that got no answer is given to show.
	lostReplyLag = 5 * time.Second
)

type operation[In, Out any] = func(context.Context, *In, ...func(*sdk.Options)) (*Out, error)

// call makes one call, backing off while EC2 throttles it. Every other retry is
// the client's.
func call[In, Out any](ctx context.Context, op operation[In, Out], in *In, options ...func(*sdk.Options)) (out *Out, err error) {
	err = strategy.Wait(ctx, func(ctx context.Context) (_ bool, err error) {
		out, err = op(ctx, in, options...)
		return true, throttled(err)
	})
	return out, err
}

// send is call for an operation whose reply says nothing.
func send[In, Out any](ctx context.Context, op operation[In, Out], in *In, options ...func(*sdk.Options)) error {
	_, err := call(ctx, op, in, options...)
	return err
}

// retryWhileLagging repeats f, for limit at most, while its error is one that lag explains.
func retryWhileLagging(ctx context.Context, limit time.Duration, lagging func(error) bool, f func() error) error {
	return strategy.Wait(ctx, func(context.Context) (bool, error) {
		err := f()
		if lagging(err) {
			err = strategy.Transient(err, limit)
		}
		return true, err
	})
}

// watch polls until seen reports true or limit has passed, which is no error.
func watch(ctx context.Context, limit time.Duration, seen func() (bool, error)) error {
	c := clock.From(ctx)
	end := c.Now().Add(limit)
	return strategy.Wait(ctx, func(context.Context) (bool, error) {
		done, err := seen()
		return done || !c.Now().Before(end), err
	})
}

// leaveCapacityToUs keeps the client from repeating a call that found no capacity. EC2
// reports that as an HTTP 500, which a client may retry for far longer than capacityLimit.
func leaveCapacityToUs(o *sdk.Options) {
	if o.Retryer != nil {
		o.Retryer = exceptCapacity{o.Retryer}
	}
}

type exceptCapacity struct{ aws.Retryer }

func (r exceptCapacity) IsErrorRetryable(err error) bool {
	return !lacksCapacity(err) && r.Retryer.IsErrorRetryable(err)
}

func lacksCapacity(err error) bool { return hasCode(err, "InsufficientInstanceCapacity") }

// unanswered reports that the caller may not make a call, or that its client or its
// partition lacks it.
func unanswered(err error) bool {
	return errors.Is(err, errNoFullAPI) || hasCode(err, awscode.Unanswered...)
}

func throttled(err error) error {
	if hasCode(err, "RequestLimitExceeded", "Throttling") {
		return strategy.Transient(err, throttleLimit)
	}
	return err
}

func hasCode(err error, codes ...string) bool {
	var api smithy.APIError
	return errors.As(err, &api) && slices.Contains(codes, api.ErrorCode())
}

// invalid reports an InvalidParameterValue whose message has the given text.
func invalid(err error, text string) bool {
	return hasCode(err, "InvalidParameterValue") && strings.Contains(err.Error(), text)
}

// refused reports that EC2 answered with a 4xx, so the call did nothing.
func refused(err error) bool {
	var reply interface{ HTTPStatusCode() int }
	return errors.As(err, &reply) && reply.HTTPStatusCode()/100 == 4
}

// orZero returns what p points to, or zero.
func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// first returns the first element, or zero.
func first[T any](s []T) (v T) {
	if len(s) > 0 {
		v = s[0]
	}
	return v
}

// A laterCallError is that of a call which followed one that took effect.
type laterCallError struct{ error }

func (e laterCallError) Unwrap() error { return e.error }

// laterCall marks the error, if there is one, of work that may have taken effect in part.
func laterCall(err error) error {
	if err == nil {
		return nil
	}
	return laterCallError{err}
}

// inOrder makes calls until one fails, skipping those that are nil.
func inOrder(calls ...func() error) error {
	for n, f := range slices.DeleteFunc(calls, func(f func() error) bool { return f == nil }) {
		if err := f(); err != nil && n > 0 {
			return laterCallError{err}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// when returns f for [inOrder], or nil if it is not needed.
func when(needed bool, f func() error) func() error {
	if !needed {
		return nil
	}
	return f
}

// filter matches exactly the given values.
func filter(name string, values ...string) types.Filter {
	f := types.Filter{Name: aws.String(name)}
	for _, v := range values {
		f.Values = append(f.Values, wildcards.Replace(v))
	}
	return f
}

var wildcards = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`)
