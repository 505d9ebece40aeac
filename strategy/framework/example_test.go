package framework_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

func ExampleEquivalent() {
	policy := schema.StringAttribute{
		Required:      true,
		PlanModifiers: []planmodifier.String{framework.Equivalent(diffsuppress.JSON())},
	}
	fmt.Println(policy.PlanModifiers[0].MarkdownDescription(context.Background()))
	// Output: Another spelling of the same value (JSON) is no change.
}

// vmResource is an ordinary framework resource.
type vmResource struct{}

type vmModel struct {
	ID   string `tfsdk:"id"`
	Name string `tfsdk:"name"`
	Size string `tfsdk:"size"`
}

func newVM() resource.Resource { return vmResource{} }

func (vmResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "cloud_vm"
}

func (vmResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":   schema.StringAttribute{Computed: true},
		"name": schema.StringAttribute{Required: true},
		"size": schema.StringAttribute{Required: true},
	}
}

func (vmResource) Create(context.Context, resource.CreateRequest, *resource.CreateResponse) {}
func (vmResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (vmResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (vmResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var planned vmModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	fmt.Println("rename to", planned.Name)
	resp.Diagnostics.Append(resp.State.Set(ctx, planned)...)
}

// vm is the machine behind a vmResource.
type vm struct{ power strategy.Power }

func (v *vm) Power(context.Context) (strategy.Power, error) { return v.power, nil }

func (v *vm) SetPower(_ context.Context, to strategy.Power) error {
	fmt.Println("power:", to)
	v.power = to
	return nil
}

func resizeVM(_ context.Context, _ *vm, changes strategy.Changes) error {
	fmt.Println("resize to", strategy.As[string](changes.At("size").New))
	return nil
}

func openVM(context.Context, string, any) (*vm, error) { return &vm{strategy.Running}, nil }

// applyUpdate calls a resource's Update as Terraform would.
func applyUpdate(r resource.Resource, old, new vmModel) {
	ctx := context.Background()
	var described resource.SchemaResponse
	r.Schema(ctx, resource.SchemaRequest{}, &described)
	state, plan := tfsdk.State{Schema: described.Schema}, tfsdk.Plan{Schema: described.Schema}
	state.Set(ctx, old)
	plan.Set(ctx, new)
	resp := resource.UpdateResponse{State: state}
	r.Update(ctx, resource.UpdateRequest{State: state, Plan: plan, Config: tfsdk.Config(plan)}, &resp)
	if resp.Diagnostics.HasError() {
		log.Fatal(resp.Diagnostics)
	}
}

func ExampleWithTable() {
	table := strategy.Table{
		Noun:     "server",
		Default:  strategy.Live,
		Rules:    []strategy.Rule{strategy.On("size").Stop("only a stopped server can be resized")},
		Describe: true,
	}
	// What the provider's Resources method returns.
	resources := []func() resource.Resource{framework.WithTable(newVM, table)}

	var resp resource.SchemaResponse
	resources[0]().Schema(context.Background(), resource.SchemaRequest{}, &resp)
	fmt.Println(resp.Schema.Attributes["size"].GetDescription())
	// Output: Changing this stops the server.
}

func ExampleWithPlanner() {
	planner := strategy.Planner[*vm]{
		Table: strategy.Table{
			Default: strategy.Replace,
			Rules:   []strategy.Rule{strategy.On("size").Stop("only a stopped server can be resized")},
		},
		Steps: []strategy.Step[*vm]{{Name: "resize", For: []string{"size"}, Do: resizeVM, Undo: strategy.Reverse(resizeVM)}},
		Open:  openVM,
	}
	applyUpdate(framework.WithPlanner(newVM, planner)(), vmModel{"vm-1", "web", "small"}, vmModel{"vm-1", "web", "large"})
	// Output:
	// power: stopped
	// resize to large
	// power: running
}

// The resource's own Update goes on setting the name, once the machine is up again.
func ExampleOwnUpdate() {
	planner := strategy.Planner[*vm]{
		Table: strategy.Table{Rules: []strategy.Rule{
			strategy.On("name").Live(),
			strategy.On("size").Stop("only a stopped server can be resized"),
		}},
		Steps: []strategy.Step[*vm]{
			framework.OwnUpdate[*vm]("name"),
			{Name: "resize", For: []string{"size"}, Do: resizeVM, Undo: strategy.Reverse(resizeVM)},
		},
		Open: openVM,
	}
	applyUpdate(framework.WithPlanner(newVM, planner)(), vmModel{"vm-1", "web", "small"}, vmModel{"vm-1", "api", "large"})
	// Output:
	// power: stopped
	// resize to large
	// power: running
	// rename to api
}
