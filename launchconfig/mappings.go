package launchconfig

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Devices returns the mappings that root_block_device, ebs_block_device and
// ephemeral_block_device configure. Call it in Create. If there is a root block,
// it asks EC2 what the image calls its root device.
//
// A block with no_device sends nothing else, and a volume no IOPS or throughput
// that its type lacks.
func (n Names) Devices(ctx context.Context, api EC2API, d *schema.ResourceData, imageID string) ([]types.BlockDeviceMapping, error) {
	var mappings []types.BlockDeviceMapping
	blockOf := map[string]string{}
	for _, block := range deviceBlocks {
		for _, dev := range n.devices(d, block) {
			if block == rootBlock {
				var err error
				if dev.name, err = rootDeviceName(ctx, api, imageID); err != nil {
					return nil, fmt.Errorf("%s: %w", n.own(block), err)
				} else if dev.name == "" {
					return nil, fmt.Errorf("%s: the image does not exist, or has no EBS root volume", n.own(block))
				}
			}
			if other, taken := blockOf[dev.name]; taken {
				return nil, fmt.Errorf("%s: a device is mapped twice, the other time in %s", n.own(block), n.own(other))
			}
			blockOf[dev.name] = block
			mappings = append(mappings, dev.mapping())
		}
	}
	return mappings, nil
}

// rootDeviceName returns "" if the image is gone or boots from no volume.
func rootDeviceName(ctx context.Context, api EC2API, imageID string) (string, error) {
	image, err := findImage(ctx, api, imageID)
	if image == nil || image.RootDeviceType != "ebs" {
		return "", err
	}
	return aws.ToString(image.RootDeviceName), nil
}

// SetDevices records a launch configuration's mappings in Read. Each stays in
// the block that has its device name, even if it is the root device or has
// no_device. It survives an image that has been deregistered.
//
// It asks EC2 about the image only when a volume is in no block. Give
// root_block_device a computed device_name, and that happens just once.
func (n Names) SetDevices(ctx context.Context, api EC2API, d *schema.ResourceData, c *types.LaunchConfiguration) error {
	blockOf, err := n.assignBlocks(ctx, api, d, c)
	if err != nil {
		return err
	}
	for _, block := range deviceBlocks {
		t, ok := n.typeOf(d, block)
		if !ok {
			continue
		}
		var elements []any
		for _, m := range c.BlockDeviceMappings {
			if blockOf[aws.ToString(m.DeviceName)] != block {
				continue
			}
			element := map[string]any{}
			for name, value := range fieldsOf(m) {
				if own := n.field(block, name); t.ElementType().HasAttribute(own) {
					element[own] = value
				}
			}
			elements = append(elements, element)
		}
		if err := d.Set(n.own(block), elements); err != nil {
			return err
		}
	}
	return nil
}

// assignBlocks returns the block that each device name belongs in.
func (n Names) assignBlocks(ctx context.Context, api EC2API, d *schema.ResourceData, c *types.LaunchConfiguration) (map[string]string, error) {
	before := map[string]string{}
	for _, block := range deviceBlocks {
		for _, dev := range n.devices(d, block) {
			before[dev.name] = block
		}
	}
	blockOf := map[string]string{}
	var strays []string // volumes that no block names
	for _, m := range c.BlockDeviceMappings {
		name := aws.ToString(m.DeviceName)
		switch was := before[name]; {
		case m.VirtualName != nil, m.Ebs == nil && was == ephemeralBlock:
			blockOf[name] = ephemeralBlock
		case m.Ebs != nil && was == rootBlock:
			blockOf[name] = rootBlock
		case m.Ebs != nil && was != ebsBlock:
			strays = append(strays, name)
			fallthrough
		default:
			blockOf[name] = ebsBlock
		}
	}
	_, hasRoot := n.typeOf(d, rootBlock)
	if !hasRoot || len(strays) == 0 || slices.Contains(slices.Collect(maps.Values(blockOf)), rootBlock) {
		return blockOf, nil
	}
	root, err := rootDeviceName(ctx, api, aws.ToString(c.ImageId))
	if err != nil {
		return nil, err
	}
	// Without the image, the root is the volume that a root block has left over,
	// or else the one with a name that images give their root.
	leftOver := len(strays) == 1 && before[""] == rootBlock
	isRoot := func(name string) bool {
		if root != "" {
			return name == root
		}
		return leftOver || name == "/dev/xvda" || name == "/dev/sda1"
	}
	if i := slices.IndexFunc(strays, isRoot); i >= 0 {
		blockOf[strays[i]] = rootBlock
	}
	return blockOf, nil
}

// SuppressDevices is the DiffSuppressFunc of all three device blocks: put it on
// the collections. It hides their diff while every device name has the same
// mapping, whatever its place and block. An import needs that, as the API does
// not say which block a mapping came from.
//
// A delete_on_termination that is not set counts as true, which should be its
// Default. Give the other fields none. It hides nothing on another attribute, or
// if a block has a field that aws_launch_configuration lacks.
func (n Names) SuppressDevices(key, _, _ string, d *schema.ResourceData) bool {
	state, config, ok := n.stateAndConfig(d, deviceBlocks...)
	if !ok || !n.knowsDevices(d, key) {
		return false
	}
	root := ""
	for _, dev := range n.rawDevices(state, rootBlock) {
		root = dev.name
	}
	count := func(resource cty.Value) map[device]int {
		counts := map[device]int{}
		for _, block := range deviceBlocks {
			for _, dev := range n.rawDevices(resource, block) {
				if block == rootBlock {
					dev.name = root
				}
				counts[dev]++
			}
		}
		return counts
	}
	return maps.Equal(count(state), count(config))
}

// knowsDevices reports whether key lies in a device block, and every field of
// those blocks is one that a device holds.
func (n Names) knowsDevices(d *schema.ResourceData, key string) bool {
	top, _, _ := strings.Cut(key, ".")
	inBlock := false
	for _, block := range deviceBlocks {
		t, ok := n.typeOf(d, block)
		if !ok {
			continue
		}
		inBlock = inBlock || top == n.own(block)
		for own := range t.ElementType().AttributeTypes() {
			if !slices.ContainsFunc(fieldNames, func(name string) bool { return n.field(block, name) == own }) {
				return false
			}
		}
	}
	return inBlock
}
