package planted

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
)

// QueueSDK returns a provider whose cloud_queue has one bug of each kind that shows only
// against a server. With fixed, each has the fix that is suggested for it. The provider's
// block names the directory of a [Store]. Its other resources are traps for an explorer.
func QueueSDK(fixed bool) *schema.Provider {
	resources := traps()
	resources["cloud_queue"] = sdkQueue{fixed}.resource()
	return &schema.Provider{
		Schema: fields{"store": {Type: schema.TypeString, Required: true}, "token": {Type: schema.TypeString, Optional: true}},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			return Store(d.Get("store").(string)), nil
		},
		ResourcesMap: resources,
	}
}

type sdkQueue struct{ fixed bool }

func (q sdkQueue) resource() *schema.Resource {
	r := &schema.Resource{
		Schema: fields{
			"name":    {Type: schema.TypeString, Required: true, ForceNew: true},
			"tier":    {Type: schema.TypeString, Optional: true, ForceNew: true},
			"engine":  {Type: schema.TypeString, Optional: true, ForceNew: true},
			"policy":  {Type: schema.TypeString, Optional: true},
			"owner":   {Type: schema.TypeString, Optional: true},
			"mode":    {Type: schema.TypeString, Optional: true},
			"zones":   {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"size":    {Type: schema.TypeInt, Optional: true},
			"retries": {Type: schema.TypeInt, Optional: true, Default: 3},
			"urgent":  {Type: schema.TypeBool, Optional: true},
		},
		CreateContext: q.create, ReadContext: q.read, UpdateContext: q.update,
		DeleteContext: func(_ context.Context, d *schema.ResourceData, store any) diag.Diagnostics {
			return diag.FromErr(store.(Store).delete(d.Id()))
		},
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
	for name, text := range descriptions {
		r.Schema[name].Description = text
	}
	if !q.fixed {
		return r
	}
	for name, pasted := range (fields{
		"tier": {
			DiffSuppressFunc: diffsuppress.CaseInsensitive().Suppress,
		},
		"policy": {
			DiffSuppressFunc: diffsuppress.JSON().Suppress,
		},
		"zones": {
			DiffSuppressFunc: diffsuppress.Unordered(diffsuppress.Equivalence{}),
		},
	}) {
		r.Schema[name].DiffSuppressFunc = pasted.DiffSuppressFunc
	}
	r.Schema["name"].ValidateFunc = validation.StringDoesNotMatch(regexp.MustCompile(`[A-Z]`), "write it in lower case")
	return strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{
		strategy.On("size").When(strategy.Unsets).Replace("it cannot be cleared in place"),
		strategy.On("size").Replace("it cannot be changed in place"),
	}}.MustAttach(r)
}

func queueOf(d *schema.ResourceData) queue {
	text := func(name string) string { return d.Get(name).(string) }
	q := queue{
		Name: text("name"), Tier: text("tier"), Engine: text("engine"), Policy: text("policy"), Owner: text("owner"), Mode: text("mode"),
		Size: int64(d.Get("size").(int)), Retries: int64(d.Get("retries").(int)), Urgent: d.Get("urgent").(bool),
	}
	for _, zone := range d.Get("zones").([]any) {
		name, _ := zone.(string) // nil for ""
		q.Zones = append(q.Zones, name)
	}
	return q
}

func (q sdkQueue) create(_ context.Context, d *schema.ResourceData, store any) diag.Diagnostics {
	wanted := queueOf(d)
	_ = backOff(wanted.Retries, q.fixed)
	wanted.Urgent = wanted.Urgent && q.fixed
	if _, err := store.(Store).create(wanted); err != nil {
		return diag.FromErr(err)
	}
	_, found, err := store.(Store).get(wanted.Name)
	if found {
		d.SetId(wanted.Name)
	}
	return diag.FromErr(err)
}

func (q sdkQueue) read(_ context.Context, d *schema.ResourceData, store any) diag.Diagnostics {
	now, found, err := store.(Store).get(d.Id())
	if err == nil {
		err = readable(now, q.fixed)
	}
	if err != nil {
		return diag.FromErr(err)
	}
	if !found {
		d.SetId("")
		return nil
	}
	values := map[string]any{"name": now.Name, "tier": now.Tier, "policy": now.Policy, "mode": now.Mode, "zones": now.Zones, "size": now.Size, "retries": now.Retries, "urgent": now.Urgent}
	if q.fixed {
		values["engine"] = now.Engine
	}
	for name, v := range values {
		if err := d.Set(name, v); err != nil {
			return diag.FromErr(err)
		}
	}
	return nil
}

func (q sdkQueue) update(_ context.Context, d *schema.ResourceData, store any) diag.Diagnostics {
	wanted := queueOf(d)
	now, _, err := store.(Store).get(d.Id())
	if err == nil {
		wanted.Size = now.Size
		_, err = store.(Store).put(wanted)
	}
	if err != nil && q.fixed {
		d.Partial(true)
	}
	return diag.FromErr(err)
}
