package launchconfig_test

import (
	"context"
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/launchconfig"
)

var ownNames = launchconfig.Names{
	"user_data_base64":                "payload",
	"root_block_device":               "boot",
	"root_block_device.*.volume_size": "gb",
	"ebs_block_device":                "disk",
	"ebs_block_device.*.device_name":  "path",
	"ebs_block_device.*.volume_size":  "gb",
}

// renamed has a few of the attributes, under names of its own. Its volumes are
// a list, and its root block does not record a device name.
func renamed(names launchconfig.Names) *schema.Resource {
	type block = map[string]*schema.Schema
	gb := &schema.Schema{Type: schema.TypeInt, Optional: true}
	read := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		c, err := launchconfig.Find(ctx, meta.(*clients).scaling, d.Id())
		if err != nil {
			return diag.FromErr(err)
		}
		return diag.FromErr(errors.Join(names.SetUserData(d, c), names.SetDevices(ctx, meta.(*clients).compute, d, c)))
	}
	t := table()
	t.Names = names
	return t.MustAttach(&schema.Resource{
		Schema: block{
			"payload": {Type: schema.TypeString, Optional: true, DiffSuppressFunc: names.SuppressUserData},
			"boot":    {Type: schema.TypeList, Optional: true, MaxItems: 1, DiffSuppressFunc: names.SuppressDevices, Elem: &schema.Resource{Schema: block{"gb": gb}}},
			"disk": {Type: schema.TypeList, Optional: true, DiffSuppressFunc: names.SuppressDevices, Elem: &schema.Resource{Schema: block{
				"gb": gb, "path": {Type: schema.TypeString, Required: true},
			}}},
		},
		CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			in := request("")
			var errData, errDevices error
			in.UserData, errData = names.UserData(d)
			in.BlockDeviceMappings, errDevices = names.Devices(ctx, meta.(*clients).compute, d, ami)
			if err := errors.Join(errData, errDevices); err != nil {
				return diag.FromErr(err)
			}
			name, err := launchconfig.Create(ctx, meta.(*clients).scaling, in, "")
			d.SetId(name)
			return diag.FromErr(err)
		},
		ReadContext: read,
		DeleteContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(launchconfig.Delete(ctx, meta.(*clients).scaling, d.Id(), 0))
		},
	})
}

func TestOwnNamesAndASubset(t *testing.T) {
	t.Parallel()
	w := worldOf(t, renamed(ownNames))
	w.cloud.SetImage(ami, ec2test.Image{RootDeviceName: "/dev/sda"})
	b, c := block("disk", `path = "/dev/sdb"`, "gb = 1"), block("disk", `path = "/dev/sdc"`, "gb = 2")
	rest := block("boot", "gb = 9") + `payload = "aGk="`

	w.apply(b + c + rest)
	assert.Equal(t, "hi", string(w.only().UserData))
	sizes := map[string]int{}
	for _, d := range w.only().BlockDevices {
		sizes[d.Name] = d.Size
	}
	assert.Equal(t, map[string]int{"/dev/sda": 9, "/dev/sdb": 1, "/dev/sdc": 2}, sizes)

	assert.Equal(t, engine.NoOp, w.apply(c+b+rest).Action, "devices match by name")
	assert.Equal(t, engine.Replace, w.apply(c+rest).Action)

	_, err := w.resource.Run(w.ctx, engine.State{}, `payload = "!"`)
	require.ErrorContains(t, err, "payload: illegal base64")

	w.cloud.SetImage(ami, ec2test.Image{Deregistered: true})
	w.requireNoDiff(c + rest)
}

func TestMisspelledNameFailsAtConstruction(t *testing.T) {
	defer func() { assert.ErrorContains(t, recover().(error), `Names["user_data_base46"]`) }()
	renamed(launchconfig.Names{"user_data_base46": "payload"})
}
