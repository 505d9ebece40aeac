package gcetest_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"google.golang.org/api/compute/v1"
	"google.golang.org/api/option"

	"github.com/inplace/inplace/gce/gcetest"
)

func Example() {
	cloud := gcetest.New(gcetest.Options{PinPlatform: true})
	api, err := compute.NewService(context.Background(), option.WithHTTPClient(&http.Client{Transport: cloud.Transport()}))
	if err != nil {
		log.Fatal(err)
	}

	_, err = api.Instances.Insert("shop", "us-central1-a", &compute.Instance{
		Name:        "web",
		MachineType: "zones/us-central1-a/machineTypes/n2-standard-2",
		Disks: []*compute.AttachedDisk{{Boot: true, InitializeParams: &compute.AttachedDiskInitializeParams{
			SourceImage: "projects/debian-cloud/global/images/family/debian-12",
		}}},
		NetworkInterfaces: []*compute.NetworkInterface{{}},
	}).Do()
	if err != nil {
		log.Fatal(err)
	}
	if _, err := api.Instances.Stop("shop", "us-central1-a", "web").Do(); err != nil {
		log.Fatal(err)
	}
	_, err = api.Instances.SetMachineType("shop", "us-central1-a", "web", &compute.InstancesSetMachineTypeRequest{
		MachineType: "zones/us-central1-a/machineTypes/n1-standard-2",
	}).Do()

	fmt.Println(err)
	fmt.Println(cloud.Instance("web").Status)
	// Output:
	// googleapi: Error 400: The selected machine type (n1-standard-2) is not compatible with CPU platform cascadelake, badRequest
	// TERMINATED
}

func ExampleCloud_Inject() {
	cloud := gcetest.New(gcetest.Options{})
	api, err := compute.NewService(context.Background(), option.WithHTTPClient(&http.Client{Transport: cloud.Transport()}))
	if err != nil {
		log.Fatal(err)
	}

	cloud.Inject(gcetest.Fault{Action: "disks.insert", Count: 1, Mode: gcetest.LoseReply})
	_, err = api.Disks.Insert("shop", "us-central1-a", &compute.Disk{Name: "data", SizeGb: 50}).Do()

	fmt.Println("failed:", err != nil)
	fmt.Println("created:", cloud.Disk("data").SizeGb, "GB")
	// Output:
	// failed: true
	// created: 50 GB
}
