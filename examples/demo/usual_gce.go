package main

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"
)

func usualMachine() *schema.Resource {
	fixed := &schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true}
	block := func(name string, field *schema.Schema) *schema.Schema {
		return &schema.Schema{Type: schema.TypeList, Required: true, ForceNew: true, MaxItems: 1, Elem: &schema.Resource{Schema: attributes{name: field}}}
	}
	return &schema.Resource{
		Schema: attributes{
			"name":                      fixed,
			"zone":                      fixed,
			"boot_disk":                 block("initialize_params", block("image", fixed)),
			"network_interface":         block("network", fixed),
			"machine_type":              {Type: schema.TypeString, Required: true},
			"min_cpu_platform":          {Type: schema.TypeString, Optional: true, Computed: true},
			"allow_stopping_for_update": {Type: schema.TypeBool, Optional: true},
		},
		CreateContext: do(insertMachine, readMachine),
		ReadContext:   do(readMachine),
		// The mistakes: the calls follow the schema's order, and the first error
		// returns, with the machine stopped and the planned values saved.
		UpdateContext: do(stopMachine, setMachineType, setPlatform, startMachine, readMachine),
		DeleteContext: do(func(ctx context.Context, d *schema.ResourceData, c *clouds) error {
			return await(ctx, d, c, c.compute.Instances.Delete(project, zone(d), d.Id()))
		}),
	}
}

func zone(d *schema.ResourceData) string { return d.Get("zone").(string) }

func machineTypeLink(d *schema.ResourceData) string {
	return path.Join("zones", zone(d), "machineTypes", d.Get("machine_type").(string))
}

func insertMachine(ctx context.Context, d *schema.ResourceData, c *clouds) error {
	d.SetId(d.Get("name").(string))
	owner, family, _ := strings.Cut(d.Get("boot_disk.0.initialize_params.0.image").(string), "/")
	image := path.Join("projects", owner, "global/images/family", family)
	return await(ctx, d, c, c.compute.Instances.Insert(project, zone(d), &compute.Instance{
		Name: d.Id(), MachineType: machineTypeLink(d), MinCpuPlatform: d.Get("min_cpu_platform").(string),
		Disks:             []*compute.AttachedDisk{{Boot: true, InitializeParams: &compute.AttachedDiskInitializeParams{SourceImage: image}}},
		NetworkInterfaces: []*compute.NetworkInterface{{Network: "global/networks/" + d.Get("network_interface.0.network").(string)}},
	}))
}

func readMachine(ctx context.Context, d *schema.ResourceData, c *clouds) error {
	m, err := c.compute.Instances.Get(project, zone(d), d.Id()).Context(ctx).Do()
	if err != nil {
		return err
	}
	return errors.Join(d.Set("machine_type", path.Base(m.MachineType)), d.Set("min_cpu_platform", m.MinCpuPlatform))
}

func stopMachine(ctx context.Context, d *schema.ResourceData, c *clouds) error {
	if !d.Get("allow_stopping_for_update").(bool) {
		return errors.New("set allow_stopping_for_update")
	}
	return await(ctx, d, c, c.compute.Instances.Stop(project, zone(d), d.Id()))
}

func setMachineType(ctx context.Context, d *schema.ResourceData, c *clouds) error {
	if !d.HasChange("machine_type") {
		return nil
	}
	request := &compute.InstancesSetMachineTypeRequest{MachineType: machineTypeLink(d)}
	return await(ctx, d, c, c.compute.Instances.SetMachineType(project, zone(d), d.Id(), request))
}

func setPlatform(ctx context.Context, d *schema.ResourceData, c *clouds) error {
	if !d.HasChange("min_cpu_platform") {
		return nil
	}
	request := &compute.InstancesSetMinCpuPlatformRequest{MinCpuPlatform: d.Get("min_cpu_platform").(string)}
	return await(ctx, d, c, c.compute.Instances.SetMinCpuPlatform(project, zone(d), d.Id(), request))
}

func startMachine(ctx context.Context, d *schema.ResourceData, c *clouds) error {
	return await(ctx, d, c, c.compute.Instances.Start(project, zone(d), d.Id()))
}

type write interface {
	Do(...googleapi.CallOption) (*compute.Operation, error)
}

// await makes a call and waits for its operation.
func await(ctx context.Context, d *schema.ResourceData, c *clouds, call write) error {
	op, err := call.Do()
	for err == nil && op.Status != "DONE" {
		op, err = c.compute.ZoneOperations.Wait(project, zone(d), op.Name).Context(ctx).Do()
	}
	if err == nil && op.Error != nil {
		return errors.New(op.Error.Errors[0].Message)
	}
	return err
}
