package planted

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	fwresource "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Framework returns a provider of protocol 6 with one resource type, cloud_bucket.
func Framework() tfprotov6.ProviderServer { return FrameworkWith(Bucket) }

// FrameworkWith is [Framework] with another constructor for that type.
func FrameworkWith(newBucket func() fwresource.Resource) tfprotov6.ProviderServer {
	return providerserver.NewProtocol6(bucketProvider{newBucket})()
}

type bucketProvider struct{ newBucket func() fwresource.Resource }

func (bucketProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "cloud"
}

func (bucketProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (bucketProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (bucketProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p bucketProvider) Resources(context.Context) []func() fwresource.Resource {
	return []func() fwresource.Resource{p.newBucket}
}

// Bucket returns the resource cloud_bucket.
func Bucket() fwresource.Resource { return bucket{} }

// A bucket has no CRUD functions but those of the nil interface.
type bucket struct{ fwresource.Resource }

func (bucket) Metadata(_ context.Context, _ fwresource.MetadataRequest, resp *fwresource.MetadataResponse) {
	resp.TypeName = "cloud_bucket"
}

func (bucket) Schema(_ context.Context, _ fwresource.SchemaRequest, resp *fwresource.SchemaResponse) {
	with := func(m planmodifier.String) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{m}}
	}
	replaces := stringplanmodifier.RequiresReplace()
	rule := schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
		"prefix": schema.StringAttribute{Required: true},
		"target": with(replaces),
		"days":   schema.Int64Attribute{Optional: true, Computed: true, Default: int64default.StaticInt64(30)},
	}}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":     schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":   schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{replaces}},
		"secret": schema.StringAttribute{Optional: true, WriteOnly: true},
		"rules":  schema.ListNestedAttribute{Optional: true, NestedObject: rule},
		"grants": schema.MapNestedAttribute{Optional: true, NestedObject: rule},
		"storage": schema.SingleNestedAttribute{Optional: true, Attributes: map[string]schema.Attribute{
			"tier": with(replaces),
			"shouted": with(modifier(func(config, _ types.String) types.String {
				if config.IsNull() || config.IsUnknown() {
					return config
				}
				return types.StringValue(strings.ToUpper(config.ValueString()))
			})),
		}},
	}
	resp.Schema.Attributes["comment"] = with(modifier(func(config, state types.String) types.String {
		if config.IsNull() || state.IsNull() {
			return config
		}
		return state
	}))
}

// A modifier plans a value from the config's and the state's.
type modifier func(config, state types.String) types.String

func (modifier) Description(context.Context) string         { return "" }
func (modifier) MarkdownDescription(context.Context) string { return "" }

func (m modifier) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	resp.PlanValue = m(req.ConfigValue, req.StateValue)
}
