package adoptframework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Client is the API of a small cloud, and the provider's ResourceData.
type Client interface {
	Create(ctx context.Context, s Server) (id string, err error)
	Get(ctx context.Context, id string) (Server, error)
	SetPolicy(ctx context.Context, id, policy string) error
	// Resize works only on a server that is off.
	Resize(ctx context.Context, id, size string) error
	Switch(ctx context.Context, id string, on bool) error
	Delete(ctx context.Context, id string) error
}

// A Server is what the cloud keeps. It reformats Policy, which is JSON or "".
type Server struct {
	Image, Size, Policy string
	// Status is "on", "off" or, between the two, "busy".
	Status string
}

type serverModel struct {
	ID     types.String `tfsdk:"id"`
	Image  types.String `tfsdk:"image"`
	Size   types.String `tfsdk:"size"`
	Policy types.String `tfsdk:"policy"`
}

type serverResource struct{ client Client }

func newServerResource() resource.Resource { return &serverResource{} }

func (*serverResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_server"
}

func (*serverResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":     schema.StringAttribute{Computed: true},
		"image":  schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"size":   schema.StringAttribute{Required: true},
		"policy": schema.StringAttribute{Optional: true},
	}
}

func (r *serverResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client, _ = req.ProviderData.(Client) // nil until the provider is configured
}

func (r *serverResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var planned serverModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	if resp.Diagnostics.HasError() {
		return
	}
	id, err := r.client.Create(ctx, Server{
		Image:  planned.Image.ValueString(),
		Size:   planned.Size.ValueString(),
		Policy: planned.Policy.ValueString(),
	})
	if err != nil {
		resp.Diagnostics.AddError("Cannot create the server", err.Error())
		return
	}
	// If the read fails, state must still know of the server.
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
	resp.Diagnostics.Append(r.save(ctx, id, &resp.State)...)
}

func (r *serverResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var old serverModel
	resp.Diagnostics.Append(req.State.Get(ctx, &old)...)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(r.save(ctx, old.ID.ValueString(), &resp.State)...)
}

func (r *serverResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var old, planned serverModel
	resp.Diagnostics.Append(req.State.Get(ctx, &old)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	if resp.Diagnostics.HasError() {
		return
	}
	id := old.ID.ValueString()
	if !planned.Policy.Equal(old.Policy) {
		if err := r.client.SetPolicy(ctx, id, planned.Policy.ValueString()); err != nil {
			resp.Diagnostics.AddError("Cannot set the policy", err.Error())
			return
		}
	}
	resp.Diagnostics.Append(r.save(ctx, id, &resp.State)...)
}

func (r *serverResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var old serverModel
	resp.Diagnostics.Append(req.State.Get(ctx, &old)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if err := r.client.Delete(ctx, old.ID.ValueString()); err != nil {
		resp.Diagnostics.AddError("Cannot delete the server", err.Error())
	}
}

func (*serverResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// save puts in state what the cloud has.
func (r *serverResource) save(ctx context.Context, id string, state *tfsdk.State) diag.Diagnostics {
	s, err := r.client.Get(ctx, id)
	if err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Cannot read the server", err.Error())}
	}
	return state.Set(ctx, serverModel{
		ID:     types.StringValue(id),
		Image:  types.StringValue(s.Image),
		Size:   types.StringValue(s.Size),
		Policy: types.StringValue(s.Policy),
	})
}
