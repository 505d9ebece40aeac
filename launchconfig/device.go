package launchconfig

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/ebs"
	"github.com/inplace/inplace/internal/param"
	"github.com/inplace/inplace/strategy"
)

var deviceBlocks = []string{rootBlock, ebsBlock, ephemeralBlock}

// A device is one block device mapping, with only what reaches the API. Two are
// equal if they launch the same, whichever block they came from.
type device struct {
	name        string
	absent      bool
	virtualName string
	volume      // zero for the other two kinds
}

type volume struct {
	isVolume, keep, encrypted bool
	kind, snapshot            string
	size, iops, throughput    int
}

// fields holds a block's values as the SDK's Get and Set do, by default name.
type fields map[string]any

var fieldNames = []string{deleteOnTermination, deviceName, encrypted, iops, noDevice, snapshotID, throughput, virtualName, volumeSize, volumeType}

func get[T any](f fields, name string) T {
	v, _ := f[name].(T)
	return v
}

// device returns the mapping that f stands for in the given block.
func (f fields) device(block string) device {
	d := device{name: get[string](f, deviceName)}
	switch {
	case get[bool](f, noDevice):
		d.absent = true
	case block == ephemeralBlock:
		d.virtualName = get[string](f, virtualName)
	default:
		d.volume = volume{
			isVolume: true, keep: f[deleteOnTermination] == false, encrypted: get[bool](f, encrypted),
			kind: get[string](f, volumeType), snapshot: get[string](f, snapshotID),
			size: get[int](f, volumeSize), iops: get[int](f, iops), throughput: get[int](f, throughput),
		}
		// A volume of no type may get one that takes both from its image.
		if d.kind != "" && !ebs.TakesIOPS(d.kind) {
			d.iops = 0
		}
		if d.kind != "" && !ebs.TakesThroughput(d.kind) {
			d.throughput = 0
		}
	}
	return d
}

func (d device) mapping() types.BlockDeviceMapping {
	m := types.BlockDeviceMapping{DeviceName: &d.name, NoDevice: param.NonZero(d.absent), VirtualName: param.NonZero(d.virtualName)}
	if d.isVolume {
		m.Ebs = &types.Ebs{
			DeleteOnTermination: aws.Bool(!d.keep), Encrypted: param.NonZero(d.encrypted),
			VolumeType: param.NonZero(d.kind), SnapshotId: param.NonZero(d.snapshot),
			VolumeSize: number(d.size), Iops: number(d.iops), Throughput: number(d.throughput),
		}
	}
	return m
}

// number clamps n, so that the API refuses what would otherwise wrap around.
func number(n int) *int32 { return param.NonZero(int32(min(max(n, -1), 1<<31-1))) }

func fieldsOf(m types.BlockDeviceMapping) fields {
	var v types.Ebs
	if m.Ebs != nil {
		v = *m.Ebs
	}
	return fields{
		deviceName: aws.ToString(m.DeviceName), noDevice: aws.ToBool(m.NoDevice), virtualName: aws.ToString(m.VirtualName),
		deleteOnTermination: v.DeleteOnTermination == nil || *v.DeleteOnTermination, encrypted: aws.ToBool(v.Encrypted),
		volumeType: aws.ToString(v.VolumeType), snapshotID: aws.ToString(v.SnapshotId),
		volumeSize: int(aws.ToInt32(v.VolumeSize)), iops: int(aws.ToInt32(v.Iops)), throughput: int(aws.ToInt32(v.Throughput)),
	}
}

// devices returns those that d has in one block, which may be a list or a set.
func (n Names) devices(d *schema.ResourceData, block string) []device {
	if _, ok := n.typeOf(d, block); !ok {
		return nil
	}
	elements, _ := d.Get(n.own(block)).([]any)
	if set, ok := d.Get(n.own(block)).(*schema.Set); ok {
		elements = set.List()
	}
	var out []device
	for _, element := range elements {
		values, _ := element.(map[string]any) // nil for an empty block
		f := fields{}
		for _, name := range fieldNames {
			f[name] = values[n.field(block, name)]
		}
		out = append(out, f.device(block))
	}
	return out
}

// rawDevices is devices for a known state or config.
func (n Names) rawDevices(resource cty.Value, block string) []device {
	elements := attribute(resource, n.own(block))
	if elements.IsNull() {
		return nil
	}
	var out []device
	for _, element := range elements.AsValueSlice() {
		f := fields{}
		for _, name := range fieldNames {
			switch v := attribute(element, n.field(block, name)); {
			case v.IsNull():
			case v.Type() == cty.Bool:
				f[name] = v.True()
			case v.Type() == cty.Number:
				whole, _ := v.AsBigFloat().Int64()
				f[name] = int(whole)
			default:
				f[name] = strategy.As[string](v)
			}
		}
		out = append(out, f.device(block))
	}
	return out
}
