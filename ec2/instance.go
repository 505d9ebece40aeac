package ec2

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/strategy"
)

// ErrNotFound is wrapped by the error for an instance that is terminated, is
// being terminated, or never existed.
var ErrNotFound = errors.New("the instance does not exist")

// An Instance is the [strategy.Machine] and [strategy.Marker] of one EC2
// instance. It serves one operation, and is not safe for concurrent use.
type Instance struct {
	API API
	ID  string

	// last is the latest description. Until the first write it is shared, so
	// that the steps of an update learn what to undo from one call.
	last    *types.Instance
	written bool

	stoppedByUs bool // we stopped it, and have not started it since
	unprotected bool // we lifted its protection, which EC2 may enforce for a while yet
	types       map[string]*types.InstanceTypeInfo
	made        map[string]*madeVolume // by device name
}

// A madeVolume is one that an update has asked for.
type madeVolume struct {
	request sdk.CreateVolumeInput // with a token, so that sending it again makes no other
	id      string                // "" until EC2 has answered
}

// fetch describes the instance in whatever state it is.
func (i *Instance) fetch(ctx context.Context) (*types.Instance, error) {
	out, err := call(ctx, i.API.DescribeInstances, &sdk.DescribeInstancesInput{InstanceIds: []string{i.ID}})
	switch {
	case hasCode(err, "InvalidInstanceID.NotFound"), err == nil && len(first(out.Reservations).Instances) == 0:
		return nil, fmt.Errorf("%s: %w", i.ID, ErrNotFound)
	case err != nil:
		return nil, err
	}
	return &out.Reservations[0].Instances[0], nil
}

// refresh describes an instance that is alive.
func (i *Instance) refresh(ctx context.Context) (*types.Instance, error) {
	in, err := i.fetch(ctx)
	if err != nil {
		return nil, err
	}
	if s := stateOf(in); s == types.InstanceStateNameShuttingDown || s == types.InstanceStateNameTerminated {
		return nil, fmt.Errorf("%s is %s: %w", i.ID, s, ErrNotFound)
	}
	i.last = in
	return in, nil
}

// current is refresh, unless the latest description still holds.
func (i *Instance) current(ctx context.Context) (*types.Instance, error) {
	if i.last != nil && !i.written {
		return i.last, nil
	}
	return i.refresh(ctx)
}

func (i *Instance) attribute(ctx context.Context, name types.InstanceAttributeName) (sdk.DescribeInstanceAttributeOutput, error) {
	out, err := call(ctx, i.API.DescribeInstanceAttribute, &sdk.DescribeInstanceAttributeInput{InstanceId: &i.ID, Attribute: name})
	return orZero(out), err
}

func (i *Instance) modify(ctx context.Context, in sdk.ModifyInstanceAttributeInput) error {
	in.InstanceId = &i.ID
	return send(ctx, i.API.ModifyInstanceAttribute, &in)
}

// full returns the API with its further calls, if it has them.
func (i *Instance) full() (FullAPI, error) {
	if api, ok := i.API.(FullAPI); ok {
		return api, nil
	}
	return nil, errNoFullAPI
}

// typeInfo describes an instance type. It returns nil if there is no such type.
func (i *Instance) typeInfo(ctx context.Context, name string) (*types.InstanceTypeInfo, error) {
	if info, ok := i.types[name]; ok {
		return info, nil
	}
	out, err := call(ctx, i.API.DescribeInstanceTypes, &sdk.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{types.InstanceType(name)}})
	if err != nil && !hasCode(err, "InvalidInstanceType") {
		return nil, err
	}
	if i.types == nil {
		i.types = map[string]*types.InstanceTypeInfo{}
	}
	i.types[name] = nil
	if err == nil && len(out.InstanceTypes) > 0 {
		i.types[name] = &out.InstanceTypes[0]
	}
	return i.types[name], nil
}

// Power implements [strategy.Machine].
func (i *Instance) Power(ctx context.Context) (strategy.Power, error) {
	in, err := i.refresh(ctx)
	switch {
	case err != nil:
		return "", err
	case stateOf(in) == types.InstanceStateNameRunning:
		return strategy.Running, nil
	case stateOf(in) == types.InstanceStateNameStopped:
		return strategy.Stopped, nil
	}
	return strategy.Changing, nil
}

// SetPower implements [strategy.Machine], for Running and Stopped. A start that
// finds no capacity is [strategy.Transient] for a minute.
func (i *Instance) SetPower(ctx context.Context, to strategy.Power) (err error) {
	i.written = true
	i.stoppedByUs = to == strategy.Stopped
	switch to {
	case strategy.Running:
		_, err = i.API.StartInstances(ctx, &sdk.StartInstancesInput{InstanceIds: []string{i.ID}}, leaveCapacityToUs)
	case strategy.Stopped:
		_, err = i.API.StopInstances(ctx, &sdk.StopInstancesInput{InstanceIds: []string{i.ID}})
	default:
		return fmt.Errorf("an EC2 instance cannot be %s", to)
	}
	spotLags := hasCode(err, "IncorrectSpotRequestState") || invalid(err, "LaunchPlan")
	switch {
	case lacksCapacity(err):
		return strategy.Transient(err, capacityLimit)
	case to == strategy.Running && spotLags:
		return strategy.Transient(err, spotLimit)
	case i.stillProtected(err):
		return strategy.Transient(err, lagLimit)
	}
	return throttled(err)
}

func (i *Instance) stillProtected(err error) bool {
	return i.unprotected && hasCode(err, "OperationNotPermitted")
}

// ReadMarker implements [strategy.Marker].
func (i *Instance) ReadMarker(ctx context.Context) (string, error) {
	in, err := i.current(ctx)
	_, marker := SplitTags(orZero(in).Tags)
	return marker, err
}

// WriteMarker implements [strategy.Marker].
func (i *Instance) WriteMarker(ctx context.Context, value string) error {
	i.written = true
	remove, add := []string{strategy.MarkerKey}, tagSet(nil)
	if value != "" {
		remove, add = nil, tagSet{strategy.MarkerKey: strings.TrimSpace(value)}
	}
	if err := i.retag(ctx, i.ID, remove, add); err != nil || add[strategy.MarkerKey] != "" {
		return err
	}
	// Read comes next, and would take a stale marker for unfinished work.
	return watch(ctx, lagLimit, func() (bool, error) {
		marker, err := i.ReadMarker(ctx)
		return marker == "", err
	})
}

func stateOf(in *types.Instance) types.InstanceStateName { return orZero(in.State).Name }

// primary returns the interface at index 0, wherever EC2 lists it.
func primary(in *types.Instance) types.InstanceNetworkInterface {
	n := slices.IndexFunc(in.NetworkInterfaces, func(nic types.InstanceNetworkInterface) bool {
		return nic.Attachment != nil && orZero(nic.Attachment.DeviceIndex) == 0 && orZero(nic.Attachment.NetworkCardIndex) == 0
	})
	if n < 0 {
		return types.InstanceNetworkInterface{}
	}
	return in.NetworkInterfaces[n]
}

// newType describes the type that the instance will have. It returns nil if
// there is no such type.
func (i *Instance) newType(ctx context.Context, c strategy.Change) (*types.InstanceTypeInfo, error) {
	t := c.At("instance_type")
	if !t.New.IsKnown() {
		return nil, nil
	}
	if name := newText(t); name != "" {
		return i.typeInfo(ctx, name)
	}
	in, err := i.current(ctx)
	if err != nil {
		return nil, err
	}
	return i.typeInfo(ctx, string(in.InstanceType))
}
