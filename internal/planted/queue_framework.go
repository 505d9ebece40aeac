package planted

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	fwresource "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// QueueFramework is [QueueSDK] on the framework and protocol 6, with cloud_queue alone.
func QueueFramework(fixed bool) tfprotov6.ProviderServer {
	return providerserver.NewProtocol6(queueProvider{fixed})()
}

type queueProvider struct{ fixed bool }

func (queueProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "cloud"
}

func (queueProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{"store": providerschema.StringAttribute{Required: true}}
}

func (queueProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var dir string
	resp.Diagnostics = req.Config.GetAttribute(ctx, path.Root("store"), &dir)
	resp.ResourceData = Store(dir)
}

func (queueProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p queueProvider) Resources(context.Context) []func() fwresource.Resource {
	newQueue := func() fwresource.Resource { return &frameworkQueue{fixed: p.fixed} }
	if !p.fixed {
		return []func() fwresource.Resource{newQueue}
	}
	return []func() fwresource.Resource{framework.WithTable(newQueue, strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{
		strategy.Same("tier", diffsuppress.CaseInsensitive()),
		strategy.Same("label", diffsuppress.CaseInsensitive()),
		strategy.Same("name", diffsuppress.CaseInsensitive()),
		strategy.Same("policy", diffsuppress.JSON()),
		strategy.Unordered("zones"),
		strategy.On("size").When(strategy.Unsets).Replace("it cannot be cleared in place"),
		strategy.On("size").Replace("it cannot be changed in place"),
	}})}
}

type frameworkQueue struct {
	fixed bool
	store Store
}

type queueModel struct {
	ID      types.String `tfsdk:"id"`
	Name    types.String `tfsdk:"name"`
	Tier    types.String `tfsdk:"tier"`
	Engine  types.String `tfsdk:"engine"`
	Policy  types.String `tfsdk:"policy"`
	Owner   types.String `tfsdk:"owner"`
	Mode    types.String `tfsdk:"mode"`
	Label   types.String `tfsdk:"label"`
	Zones   []string     `tfsdk:"zones"`
	Size    types.Int64  `tfsdk:"size"`
	Retries types.Int64  `tfsdk:"retries"`
	Urgent  types.Bool   `tfsdk:"urgent"`
}

func (m queueModel) queue() queue {
	return queue{
		Name: m.Name.ValueString(), Tier: m.Tier.ValueString(), Engine: m.Engine.ValueString(), Policy: m.Policy.ValueString(),
		Owner: m.Owner.ValueString(), Mode: m.Mode.ValueString(), Label: m.Label.ValueString(), Zones: m.Zones,
		Size: m.Size.ValueInt64(), Retries: m.Retries.ValueInt64(), Urgent: m.Urgent.ValueBool(),
	}
}

func (*frameworkQueue) Metadata(_ context.Context, _ fwresource.MetadataRequest, resp *fwresource.MetadataResponse) {
	resp.TypeName = "cloud_queue"
}

func (*frameworkQueue) Schema(_ context.Context, _ fwresource.SchemaRequest, resp *fwresource.SchemaResponse) {
	replaces := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":      schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":    schema.StringAttribute{Required: true, PlanModifiers: replaces},
		"tier":    schema.StringAttribute{Optional: true, PlanModifiers: replaces, Description: descriptions["tier"]},
		"engine":  schema.StringAttribute{Optional: true, PlanModifiers: replaces, Description: descriptions["engine"]},
		"policy":  schema.StringAttribute{Optional: true},
		"label":   schema.StringAttribute{Optional: true},
		"owner":   schema.StringAttribute{Optional: true, Description: descriptions["owner"]},
		"mode":    schema.StringAttribute{Optional: true, Description: descriptions["mode"]},
		"zones":   schema.ListAttribute{Optional: true, ElementType: types.StringType, Description: descriptions["zones"]},
		"size":    schema.Int64Attribute{Optional: true},
		"retries": schema.Int64Attribute{Optional: true},
		"urgent":  schema.BoolAttribute{Optional: true},
	}
}

func (q *frameworkQueue) Configure(_ context.Context, req fwresource.ConfigureRequest, _ *fwresource.ConfigureResponse) {
	q.store, _ = req.ProviderData.(Store) // nil until the provider is configured
}

func failed(diags *diag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError(err.Error(), "")
	}
	return diags.HasError()
}

// read returns the server's value, but leaves a null or a zero as state has it.
func read[V any, T comparable](old V, had, has T, of func(T) V) V {
	if had == has {
		return old
	}
	return of(has)
}

func (q *frameworkQueue) Create(ctx context.Context, req fwresource.CreateRequest, resp *fwresource.CreateResponse) {
	var m queueModel
	resp.Diagnostics = req.Plan.Get(ctx, &m)
	wanted := m.queue()
	if !m.Retries.IsNull() {
		_ = backOff(wanted.Retries, q.fixed)
	}
	wanted.Urgent = wanted.Urgent && q.fixed
	made, err := q.store.create(wanted)
	if !failed(&resp.Diagnostics, err) {
		m.ID, m.Label = types.StringValue(made.Name), read(m.Label, wanted.Label, made.Label, types.StringValue)
		resp.Diagnostics = resp.State.Set(ctx, m)
	}
}

func (q *frameworkQueue) Read(ctx context.Context, req fwresource.ReadRequest, resp *fwresource.ReadResponse) {
	var m queueModel
	resp.Diagnostics = req.State.Get(ctx, &m)
	now, found, err := q.store.get(m.ID.ValueString())
	if failed(&resp.Diagnostics, err) || failed(&resp.Diagnostics, readable(now, q.fixed)) {
		return
	}
	if !found {
		resp.State.RemoveResource(ctx)
		return
	}
	had := m.queue()
	m.Name = read(m.Name, had.Name, now.Name, types.StringValue)
	m.Tier = read(m.Tier, had.Tier, now.Tier, types.StringValue)
	m.Policy = read(m.Policy, had.Policy, now.Policy, types.StringValue)
	m.Mode = read(m.Mode, had.Mode, now.Mode, types.StringValue)
	m.Label = read(m.Label, had.Label, now.Label, types.StringValue)
	m.Size = read(m.Size, had.Size, now.Size, types.Int64Value)
	m.Retries = read(m.Retries, had.Retries, now.Retries, types.Int64Value)
	m.Urgent = read(m.Urgent, had.Urgent, now.Urgent, types.BoolValue)
	if len(m.Zones)+len(now.Zones) > 0 {
		m.Zones = now.Zones
	}
	if q.fixed {
		m.Engine = read(m.Engine, had.Engine, now.Engine, types.StringValue)
	}
	resp.Diagnostics = resp.State.Set(ctx, m)
}

func (q *frameworkQueue) Update(ctx context.Context, req fwresource.UpdateRequest, resp *fwresource.UpdateResponse) {
	var m queueModel
	resp.Diagnostics = req.Plan.Get(ctx, &m)
	resp.State.Raw = req.Plan.Raw
	wanted := m.queue()
	now, _, err := q.store.get(m.ID.ValueString())
	if err == nil {
		wanted.Size = now.Size
		_, err = q.store.put(wanted)
	}
	if failed(&resp.Diagnostics, err) && q.fixed {
		resp.State.Raw = req.State.Raw
	}
}

func (q *frameworkQueue) Delete(ctx context.Context, req fwresource.DeleteRequest, resp *fwresource.DeleteResponse) {
	var id string
	resp.Diagnostics = req.State.GetAttribute(ctx, path.Root("id"), &id)
	failed(&resp.Diagnostics, q.store.delete(id))
}

func (*frameworkQueue) ImportState(ctx context.Context, req fwresource.ImportStateRequest, resp *fwresource.ImportStateResponse) {
	fwresource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
