package ec2

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/ebs"
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// A fact is a question about a change that the API answers. All the facts of one
// plan share an Instance, and so its description and those of its types.
type fact = rules.Question[*Instance]

// ofInstance makes a fact about the instance as it is.
func ofInstance(holds func(*types.Instance, strategy.Change) bool) fact {
	return func(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
		in, err := i.current(ctx)
		return err == nil && holds(in, c), err
	}
}

// ofNewType makes a fact about that type, which is false if it does not exist.
func ofNewType(holds func(*types.InstanceTypeInfo, strategy.Change) bool) fact {
	return func(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
		t, err := i.newType(ctx, c)
		return t != nil && holds(t, c), err
	}
}

func isSpot(in *types.Instance) bool { return in.InstanceLifecycle == types.InstanceLifecycleTypeSpot }

func hasStoreRoot(in *types.Instance) bool { return in.RootDeviceType == types.DeviceTypeInstanceStore }

func cannotStop(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	in, err := i.current(ctx)
	if err != nil || hasStoreRoot(in) {
		return err == nil, err
	}
	request, err := strategy.Once(c, "ec2.SpotRequest", func() (*types.SpotInstanceRequest, error) { return i.spotRequest(ctx, in) })
	persistent := orZero(request).Type == types.SpotInstanceTypePersistent && request.State != types.SpotInstanceStateCancelled
	return isSpot(in) && !persistent, err
}

func noSuchType(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	t, err := i.newType(ctx, c)
	return t == nil, err
}

func (i *Instance) newImage(ctx context.Context, ami strategy.Change) (types.Image, error) {
	return strategy.Once(ami, "ec2.Image", func() (types.Image, error) { return describeImage(ctx, i.API, newText(ami)) })
}

// launchImage returns the zero Image if the config names none that can be described.
func (i *Instance) launchImage(ctx context.Context, c strategy.Change) (types.Image, error) {
	ami := c.At("ami")
	if newText(ami) == "" || isParameter(configured[string](ami)) {
		return types.Image{}, nil
	}
	return i.newImage(ctx, ami)
}

func noSuchImage(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	ami := c.At("ami")
	if newText(ami) == "" || isParameter(newText(ami)) || isParameter(configured[string](ami)) {
		return false, nil
	}
	image, err := i.newImage(ctx, ami)
	return image.ImageId == nil || image.State == types.ImageStateDeregistered, err
}

// rootTooSmall reports a configured root that cannot hold the AMI's snapshot.
func rootTooSmall(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	image, err := i.launchImage(ctx, c)
	size := configured[int32](c.At("root_block_device.volume_size"))
	for _, b := range c.At("ebs_block_device").Elements() {
		if newText(b.Get("device_name")) == orZero(image.RootDeviceName) {
			size = cmp.Or(size, configured[int32](b.Get("volume_size")))
		}
	}
	return size > 0 && size < orZero(rootOf(image).VolumeSize), err
}

// lacksIOPS reports a volume that only an update would find IOPS for.
func lacksIOPS(c strategy.Change) bool {
	blocks := slices.Concat(c.At("root_block_device").Elements(), c.At("ebs_block_device").Elements())
	return slices.ContainsFunc(blocks, func(b strategy.Change) bool {
		return ebs.NeedsIOPS(configured[string](b.Get("volume_type"))) && configured[int32](b.Get("iops")) == 0
	})
}

// terminatesPersistently reports a pair of Spot options that RunInstances refuses.
func terminatesPersistently(c strategy.Change) bool {
	options := c.At("instance_market_options.spot_options")
	behavior := options.Get("instance_interruption_behavior")
	if configured[string](options.Get("spot_instance_type")) != "persistent" {
		return false
	}
	if behavior.Config().IsNull() {
		return !isOn(c.At("hibernation")) // which makes hibernate the default
	}
	return configured[string](behavior) == "terminate"
}

// outlivesOneTime reports Spot options that only a persistent request can have.
func outlivesOneTime(c strategy.Change) bool {
	options := c.At("instance_market_options.spot_options")
	stops := configured[string](options.Get("instance_interruption_behavior")) == "stop"
	expires := configured[string](options.Get("valid_until")) != ""
	return (stops || expires) && configured[string](options.Get("spot_instance_type")) != "persistent"
}

// cannotBoot compares the new type with the new AMI, if that can be described.
func cannotBoot(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	t, err := i.newType(ctx, c)
	if t == nil {
		return false, err
	}
	in, err := i.current(ctx)
	if err != nil {
		return false, err
	}
	image := types.Image{Architecture: in.Architecture, RootDeviceType: in.RootDeviceType}
	if ami := c.At("ami"); ami.Changed() {
		if !ami.New.IsKnown() {
			return false, nil
		}
		image, err = i.newImage(ctx, ami)
	}
	if image.Architecture == "" {
		return false, err
	}
	runs := slices.Contains(orZero(t.ProcessorInfo).SupportedArchitectures, types.ArchitectureType(image.Architecture))
	boots := slices.Contains(t.SupportedRootDeviceTypes, types.RootDeviceType(image.RootDeviceType))
	return !runs || !boots, err
}

func notOffered(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	t, err := i.newType(ctx, c)
	if t == nil {
		return false, err
	}
	in, err := i.current(ctx)
	if err != nil || in.OutpostArn != nil {
		return false, err
	}
	return i.zoneLacks(ctx, orZero(orZero(in.Placement).AvailabilityZone), t)
}

func (i *Instance) zoneLacks(ctx context.Context, zone string, t *types.InstanceTypeInfo) (bool, error) {
	query := &sdk.DescribeInstanceTypeOfferingsInput{
		LocationType: types.LocationTypeAvailabilityZone,
		Filters:      []types.Filter{filter("instance-type", string(t.InstanceType)), filter("location", zone)},
	}
	for { // a filtered page can be empty
		out, err := call(ctx, i.API.DescribeInstanceTypeOfferings, query)
		if err != nil || len(out.InstanceTypeOfferings) > 0 {
			return false, err
		}
		query.NextToken = out.NextToken
		if orZero(query.NextToken) == "" {
			return true, nil
		}
	}
}

func hasLocalDisks(ctx context.Context, i *Instance, _ strategy.Change) (bool, error) {
	in, err := i.current(ctx)
	if err != nil {
		return false, err
	}
	t, err := i.typeInfo(ctx, string(in.InstanceType))
	return orZero(orZero(t).InstanceStorageSupported), err
}

func inScalingGroup(in *types.Instance, _ strategy.Change) bool {
	return slices.ContainsFunc(in.Tags, func(t types.Tag) bool { return orZero(t.Key) == "aws:autoscaling:groupName" })
}

func changesPlace(in *types.Instance, c strategy.Change) bool {
	return !placeOf(in).satisfies(placeOf(in).after(c.At))
}

// movesT3 reports a T3 that stays one, and moves to or from a dedicated host.
func movesT3(in *types.Instance, c strategy.Change) bool {
	instanceType := string(in.InstanceType)
	if !isT3(instanceType) || !isT3(changed(c.At("instance_type"), instanceType)) {
		return false
	}
	wasOnHost := placeOf(in).tenancy == "host"
	willBeOnHost := placeOf(in).after(c.At).tenancy == "host"
	return wasOnHost != willBeOnHost
}

// groupRefuses reports a placement group that cannot hold the tenancy.
func groupRefuses(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	in, err := i.current(ctx)
	if err != nil {
		return false, err
	}
	p := placeOf(in).after(c.At)
	if !p.grouped() || p.tenancy != "dedicated" {
		return p.grouped() && p.tenancy == "host", nil
	}
	group, err := i.placementGroup(ctx, c, p)
	return group.Strategy == types.PlacementStrategySpread, err
}

// placementGroup describes the group of p. It returns the zero value for one that does
// not exist, which the same apply may yet create.
func (i *Instance) placementGroup(ctx context.Context, c strategy.Change, p place) (types.PlacementGroup, error) {
	return strategy.Once(c, "ec2.PlacementGroup", func() (types.PlacementGroup, error) {
		query := &sdk.DescribePlacementGroupsInput{GroupNames: []string{p.group}}
		if p.groupID != "" {
			query = &sdk.DescribePlacementGroupsInput{GroupIds: []string{p.groupID}}
		}
		out, err := call(ctx, i.API.DescribePlacementGroups, query)
		if hasCode(err, "InvalidPlacementGroup.Unknown", "InvalidPlacementGroupId.Malformed") {
			err = nil
		}
		return first(orZero(out).PlacementGroups), err
	})
}

// otherKey looks past an alias in state to the key that the volume has.
func otherKey(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	if isAlias(newText(c)) || !isAlias(oldText(c)) {
		return true, nil
	}
	disks, err := i.disks(ctx)
	for device, d := range disks {
		inRootBlock := d.root && c.Key == "0"
		if device == c.Key || inRootBlock {
			return !KMSKey().Equal(orZero(d.KmsKeyId), newText(c)), err
		}
	}
	return true, err
}

func losesPrimaryIPv6(in *types.Instance, c strategy.Change) bool {
	held := ipv6Of(in)
	return hasPrimaryIPv6(in) && !slices.Contains(wantedIPv6(c.At, held).named, held[0])
}
