package ec2instance

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/ec2"
)

// addVolumes adds the root volume and those that have a block. A volume that was
// attached from outside is not this resource's.
func addVolumes(state object, in *ec2.Description, d *schema.ResourceData) {
	shared := len(d.Get("volume_tags").(object)) > 0
	var tags []map[string]string
	describe := func(prior object, device string) object {
		v := in.Volumes[device]
		own, _ := ec2.SplitTags(v.Tags)
		if tags = append(tags, own); shared {
			own = nil
		}
		b := object{
			"device_name":           device,
			"volume_id":             value(v.VolumeId),
			"volume_size":           value(v.Size),
			"volume_type":           v.VolumeType,
			"iops":                  value(v.Iops),
			"throughput":            value(v.Throughput),
			"encrypted":             value(v.Encrypted),
			"kms_key_id":            value(v.KmsKeyId),
			"delete_on_termination": value(attachment(in, device).DeleteOnTermination),
			"tags":                  own,
		}
		if key, _ := prior["kms_key_id"].(string); strings.Contains(key, "alias/") && v.KmsKeyId != nil {
			b["kms_key_id"] = key // EC2 reports the key that the alias named at launch
		}
		return b
	}

	var root, others []any
	if device := value(in.RootDeviceName); in.Volumes[device].VolumeId != nil {
		root = append(root, describe(d.Get("root_block_device.0").(object), device))
	}
	blocks := d.Get("ebs_block_device").([]any)
	if imported := d.Get("instance_type") == ""; imported {
		blocks = launchedWith(in)
	}
	for _, prior := range blocks {
		device := prior.(object)["device_name"].(string)
		if v, ok := in.Volumes[device]; ok {
			b := describe(prior.(object), device)
			b["snapshot_id"] = value(v.SnapshotId)
			others = append(others, b)
		}
	}
	state["root_block_device"], state["ebs_block_device"] = root, others
	if shared && len(tags) > 0 {
		state["volume_tags"] = merged(tags)
	}
}

// launchedWith returns a block for each volume that came with the root volume.
func launchedWith(in *ec2.Description) (blocks []any) {
	root := value(in.RootDeviceName)
	for _, device := range slices.Sorted(maps.Keys(in.Volumes)) {
		a := attachment(in, device)
		if device != root && (value(a.DeleteOnTermination) || !value(a.AttachTime).After(value(attachment(in, root).AttachTime))) {
			blocks = append(blocks, object{"device_name": device})
		}
	}
	return blocks
}

func attachment(in *ec2.Description, device string) types.EbsInstanceBlockDevice {
	n := slices.IndexFunc(in.BlockDeviceMappings, func(m types.InstanceBlockDeviceMapping) bool { return value(m.DeviceName) == device })
	if n < 0 {
		return types.EbsInstanceBlockDevice{}
	}
	return value(in.BlockDeviceMappings[n].Ebs)
}

// merged returns the tags of all the volumes, so that drift on any one shows.
func merged(volumes []map[string]string) map[string]string {
	all := map[string]string{}
	for _, tags := range volumes {
		maps.Copy(all, tags)
	}
	for key, want := range all {
		if slices.ContainsFunc(volumes, func(tags map[string]string) bool { got, ok := tags[key]; return !ok || got != want }) {
			all[key] = "(differs between volumes)"
		}
	}
	return all
}
