package strategytest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	fwprovider "github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
	"github.com/inplace/inplace/strategy/strategytest"
)

// A cloudVM is the one machine of a fake cloud. Each call goes through the sweep's faults.
type cloudVM struct {
	faults *strategytest.Faults
	size   string
	power  strategy.Power
}

func (m *cloudVM) Size(ctx context.Context) (size string, err error) {
	err = m.faults.Call(ctx, "get size", func() error { size = m.size; return nil })
	return size, err
}

func (m *cloudVM) Resize(ctx context.Context, size string) error {
	return m.faults.Call(ctx, "resize", func() error { m.size = size; return nil })
}

func (m *cloudVM) Power(ctx context.Context) (power strategy.Power, err error) {
	err = m.faults.Call(ctx, "get power", func() error { power = m.power; return nil })
	return power, err
}

func (m *cloudVM) SetPower(ctx context.Context, to strategy.Power) error {
	return m.faults.Call(ctx, "set power", func() error { m.power = to; return nil })
}

// vmResource is a framework resource. Its planner does the updating.
type vmResource struct{ vm *cloudVM }

func (vmResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "cloud_vm"
}

func (vmResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":   schema.StringAttribute{Computed: true},
		"size": schema.StringAttribute{Required: true},
	}
}

func (r vmResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("size"), &r.vm.size)...)
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), "vm-1")...)
}

func (r vmResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	size, err := r.vm.Size(ctx)
	if err != nil {
		resp.Diagnostics.AddError("Cannot read the machine", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("size"), size)...)
}

func (vmResource) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}
func (vmResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

type vmProvider struct{ vm *cloudVM }

func (vmProvider) Metadata(context.Context, fwprovider.MetadataRequest, *fwprovider.MetadataResponse) {
}

func (vmProvider) Schema(context.Context, fwprovider.SchemaRequest, *fwprovider.SchemaResponse) {}

func (vmProvider) Configure(context.Context, fwprovider.ConfigureRequest, *fwprovider.ConfigureResponse) {
}

func (vmProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p vmProvider) Resources(context.Context) []func() resource.Resource {
	planner := strategy.Planner[*cloudVM]{
		Table: strategy.Table{Noun: "machine", Rules: []strategy.Rule{
			strategy.Stable("id"),
			strategy.On("size").Stop("only a stopped machine can be resized"),
		}},
		Steps: []strategy.Step[*cloudVM]{
			strategy.Setting[*cloudVM, string]{Attr: "size", Read: (*cloudVM).Size, Write: (*cloudVM).Resize}.Step("resize"),
		},
		Open: func(context.Context, string, any) (*cloudVM, error) { return p.vm, nil },
	}
	return []func() resource.Resource{framework.WithPlanner(func() resource.Resource { return vmResource(p) }, planner)}
}

func serverOf(vm *cloudVM) strategytest.Server {
	return strategytest.Server{Protocol6: providerserver.NewProtocol6(vmProvider{vm})()}
}

// printing stands in for the *testing.T of a test.
type printing struct{ testing.TB }

func (printing) Helper()                           {}
func (printing) Logf(string, ...any)               {}
func (printing) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

// A framework resource on protocol 6 is driven, swept and audited.
func ExampleServer() {
	ctx, t := context.Background(), printing{}

	driver := strategytest.Driver{Server: serverOf(&cloudVM{}), Type: "cloud_vm"}
	outcome, err := driver.Plan(ctx, `size = "small"`, `size = "large"`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.Action, outcome.Changed)

	count := strategytest.Sweep{
		Type: "cloud_vm", Before: `size = "small"`, After: `size = "large"`,
		Cloud: func(f *strategytest.Faults) strategytest.Cloud {
			vm := &cloudVM{faults: f, power: strategy.Running}
			return strategytest.Cloud{Server: serverOf(vm), Power: func(string) strategy.Power { return vm.power }}
		},
	}.Run(t)
	fmt.Println(count.Singles, "single faults,", count.Failed, "failed runs")

	report, err := strategytest.Auditor{Server: serverOf(&cloudVM{})}.Report(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(report.Findings), "findings in", report.Coverage[0].Attributes, "attribute")
	// Output:
	// stop [size]
	// 40 single faults, 0 failed runs
	// 0 findings in 1 attribute
}
