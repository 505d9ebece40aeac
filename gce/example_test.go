package gce_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/option"

	"github.com/inplace/inplace/gce"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/strategy"
)

func ExampleSelfLink() {
	state := "https://www.googleapis.com/compute/v1/projects/p/global/networks/default"
	fmt.Println(gce.SelfLink().Equal(state, "default"))
	fmt.Println(gce.SelfLink().Equal(state, "projects/other/global/networks/default"))
	// Output:
	// true
	// false
}

func ExampleImage() {
	state := "https://www.googleapis.com/compute/v1/projects/debian-cloud/global/images/debian-12-bookworm-v20250610"
	fmt.Println(gce.Image().Equal(state, "debian-cloud/debian-12"))
	fmt.Println(gce.Image().Equal(state, "debian-cloud/debian-12-arm64"))
	// Output:
	// true
	// false
}

func ExampleMinCPUPlatform() {
	fmt.Println(gce.MinCPUPlatform().Equal("", "AUTOMATIC"))
	fmt.Println(gce.MinCPUPlatform().Equal("Intel Ice Lake", "Automatic"))
	// Output:
	// true
	// false
}

func ExampleScope() {
	fmt.Println(gce.Scope().Equal("https://www.googleapis.com/auth/devstorage.read_only", "storage-ro"))
	// Output: true
}

func ExampleMachineType() {
	attribute := &schema.Schema{Type: schema.TypeString, Required: true, DiffSuppressFunc: gce.MachineType().Suppress}
	fmt.Println(attribute.DiffSuppressFunc("machine_type", "n1-highmem-32", "custom-32-212992", nil))
	// Output: true
}

// A Provider is a provider's meta value.
type Provider struct{ Compute *compute.Service }

func ExampleTable() {
	table := gce.Table(func(p *Provider) gce.API { return gce.NewAPI(p.Compute) })
	decider, err := table.Bind(strategy.ResourceShape(&schema.Resource{Schema: map[string]*schema.Schema{
		"min_cpu_platform": {Type: schema.TypeString, Optional: true},
	}}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(decider.Description("min_cpu_platform"))
	// Output: Changing this stops the instance.
}

// A planner for two attributes with names of their own resizes an instance. Here
// it works on a struct; in a provider, MustAttach does the rest.
func ExamplePlanner() {
	ctx := context.Background()
	cloud := gcetest.New(gcetest.Options{PinPlatform: true})
	service, err := compute.NewService(ctx, option.WithHTTPClient(&http.Client{Transport: cloud.Transport()}))
	if err != nil {
		log.Fatal(err)
	}
	ref := gce.Ref{Project: "p", Zone: "europe-west1-b", Name: "web"}
	vm := gce.NewInstance(gce.NewAPI(service), ref)
	if _, err := vm.Create(ctx, &compute.Instance{
		MachineType:       "n2-standard-2",
		Disks:             []*compute.AttachedDisk{{Boot: true, InitializeParams: &compute.AttachedDiskInitializeParams{SourceImage: "debian-12"}}},
		NetworkInterfaces: []*compute.NetworkInterface{{Network: "default"}},
	}); err != nil {
		log.Fatal(err)
	}

	planner := gce.Planner(func(p *Provider) gce.API { return gce.NewAPI(p.Compute) })
	planner.Table.Names = map[string]string{"machine_type": "size", "description": "note"}

	type server struct {
		Size string `cty:"size"`
		Note string `cty:"note"`
	}
	updater, err := planner.Bind(strategy.ShapeOf[server]())
	if err != nil {
		log.Fatal(err)
	}
	request := strategy.Between(server{Size: "n2-standard-2"}, server{Size: "e2-small", Note: "smaller"})
	request.ID, request.Meta = ref.String(), &Provider{service}
	decision, err := updater.Decide(ctx, request)
	if err != nil {
		log.Fatal(err)
	}
	result, err := updater.Update(ctx, vm, decision)
	if err != nil {
		log.Fatal(err)
	}
	for _, event := range result.Events {
		fmt.Println(event.Step)
	}
	fmt.Println(cloud.Instance("web").Status)
	// Output:
	// update properties
	// stop
	// release CPU platform
	// set machine type
	// start
	// RUNNING
}
