package launchconfig

import (
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// The attributes that code refers to, by their default names.
const (
	userData       = "user_data"
	userDataBase64 = "user_data_base64"

	rootBlock      = "root_block_device"
	ebsBlock       = "ebs_block_device"
	ephemeralBlock = "ephemeral_block_device"

	deleteOnTermination = "delete_on_termination"
	deviceName          = "device_name"
	encrypted           = "encrypted"
	iops                = "iops"
	noDevice            = "no_device"
	snapshotID          = "snapshot_id"
	throughput          = "throughput"
	virtualName         = "virtual_name"
	volumeSize          = "volume_size"
	volumeType          = "volume_type"
)

// Names gives a schema's own names for the attributes of
// aws_launch_configuration, as the Names of a strategy.Table does. Assign it
// there too, and a misspelling fails when the table is attached. The zero value
// keeps every name.
//
// Its methods pass over the attributes that the schema lacks.
type Names map[string]string

// own returns the schema's name for the last part of path.
func (n Names) own(path string) string {
	if name, ok := n[path]; ok {
		return name
	}
	return path[strings.LastIndex(path, ".")+1:]
}

// field returns the schema's name for a field of a block.
func (n Names) field(block, name string) string { return n.own(block + ".*." + name) }

// typeOf returns the type of a top-level attribute, if the schema has it.
func (n Names) typeOf(d *schema.ResourceData, name string) (cty.Type, bool) {
	t, ok := d.GetRawState().Type().AttributeTypes()[n.own(name)]
	return t, ok
}

// stateAndConfig returns the two sides of a plan for a resource that exists, if
// the config's values for the given attributes are known.
func (n Names) stateAndConfig(d *schema.ResourceData, names ...string) (state, config cty.Value, ok bool) {
	state, config = d.GetRawState(), d.GetRawConfig()
	for _, name := range names {
		if !attribute(config, n.own(name)).IsWhollyKnown() {
			return state, config, false
		}
	}
	return state, config, !state.IsNull() && !config.IsNull()
}

// attribute returns null if the object is null or has no such attribute.
func attribute(object cty.Value, name string) cty.Value {
	if object.IsNull() || !object.Type().HasAttribute(name) {
		return cty.NullVal(cty.String)
	}
	return object.GetAttr(name)
}
