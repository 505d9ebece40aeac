package main

import (
	"context"
	"log"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func main() {
	newProvider := func() provider.Provider { return cloud{} }
	opts := providerserver.ServeOpts{Address: "example.com/example/cloud"}
	if err := providerserver.Serve(context.Background(), newProvider, opts); err != nil {
		log.Fatal(err)
	}
}

type cloud struct{}

func (cloud) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "cloud"
}

func (cloud) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (cloud) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (cloud) DataSources(context.Context) []func() datasource.DataSource                        { return nil }

type serverModel struct {
	Name    types.String `tfsdk:"name"`
	Size    types.String `tfsdk:"size"`
	Zones   []string     `tfsdk:"zones"`
	Address types.String `tfsdk:"address"`
}

// reply stands in for an API, which answers with its own spelling and order.
func reply(m serverModel) serverModel {
	m.Name = types.StringValue(strings.ToUpper(m.Name.ValueString()))
	slices.Sort(m.Zones)
	m.Address = types.StringValue("192.0.2.1")
	return m
}

type server struct{}

func newServer() resource.Resource { return server{} }

func (server) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "cloud_server"
}

func (server) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	replaces := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name":    schema.StringAttribute{Required: true, PlanModifiers: replaces},
		"size":    schema.StringAttribute{Required: true},
		"zones":   schema.ListAttribute{Required: true, ElementType: types.StringType},
		"address": schema.StringAttribute{Computed: true},
	}
}

func (server) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m serverModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, reply(m))...)
}

func (server) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m serverModel
	resp.Diagnostics.Append(req.State.Get(ctx, &m)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, reply(m))...)
}

func (server) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m serverModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, reply(m))...)
}

func (server) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
