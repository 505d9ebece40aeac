package migrate

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/inplace/inplace/strategy/framework"
)

// FrameworkResource is the volume after the move. The provider's ResourceData is a [Client].
func FrameworkResource() func() resource.Resource {
	return framework.WithTable(newVolumeResource, volumeTable)
}

type volumeModel struct {
	ID       types.String `tfsdk:"id"`
	Name     types.String `tfsdk:"name"`
	Snapshot types.String `tfsdk:"snapshot"`
	GB       types.Int64  `tfsdk:"gb"`
	Zones    []string     `tfsdk:"zones"`
}

type volumeResource struct{ client Client }

func newVolumeResource() resource.Resource { return &volumeResource{} }

func (*volumeResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_volume"
}

func (*volumeResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":       schema.StringAttribute{Computed: true},
		"name":     schema.StringAttribute{Required: true},
		"snapshot": schema.StringAttribute{Optional: true},
		"gb":       schema.Int64Attribute{Required: true},
		"zones":    schema.ListAttribute{Optional: true, ElementType: types.StringType},
	}
}

func (r *volumeResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client, _ = req.ProviderData.(Client) // nil until the provider is configured
}

func (r *volumeResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.Diagnostics.Append(r.put(ctx, req.Plan, &resp.State)...)
}

func (r *volumeResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.Diagnostics.Append(r.put(ctx, req.Plan, &resp.State)...)
}

func (r *volumeResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	resp.Diagnostics.Append(r.read(ctx, &resp.State)...)
}

func (r *volumeResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var id string
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("id"), &id)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if err := r.client.Delete(ctx, id); err != nil {
		resp.Diagnostics.AddError("Cannot delete the volume", err.Error())
	}
}

func (r *volumeResource) put(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State) diag.Diagnostics {
	var planned volumeModel
	if diags := plan.Get(ctx, &planned); diags.HasError() {
		return diags
	}
	// In an update the id is known, because the table says that it is Stable.
	id, err := r.client.Put(ctx, planned.ID.ValueString(), Volume{
		Name:     planned.Name.ValueString(),
		Snapshot: planned.Snapshot.ValueString(),
		GB:       planned.GB.ValueInt64(),
		Zones:    planned.Zones,
	})
	if err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Cannot write the volume", err.Error())}
	}
	if diags := state.SetAttribute(ctx, path.Root("id"), id); diags.HasError() {
		return diags
	}
	return r.read(ctx, state)
}

// read fills a state that has an id with what the cloud has.
func (r *volumeResource) read(ctx context.Context, state *tfsdk.State) diag.Diagnostics {
	var id string
	if diags := state.GetAttribute(ctx, path.Root("id"), &id); diags.HasError() {
		return diags
	}
	v, err := r.client.Get(ctx, id)
	if err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Cannot read the volume", err.Error())}
	}
	return state.Set(ctx, volumeModel{
		ID:       types.StringValue(id),
		Name:     types.StringValue(v.Name),
		Snapshot: types.StringValue(v.Snapshot),
		GB:       types.Int64Value(v.GB),
		Zones:    v.Zones,
	})
}
