package gce

import (
	"context"

	"google.golang.org/api/compute/v1"
)

// API is the part of Compute Engine that this package calls. [NewAPI] makes one
// of the real client.
//
// Each method is one request, to the API method of that name. It neither repeats
// nor waits for an operation, and it reports a refusal as a *googleapi.Error.
// Update must fail rather than restart the instance, and Stop and Suspend rather
// than discard the data on Local SSDs.
type API interface {
	Instance(ctx context.Context, r Ref) (*compute.Instance, error)
	Disk(ctx context.Context, r Ref) (*compute.Disk, error)
	MachineType(ctx context.Context, r Ref) (*compute.MachineType, error)
	Image(ctx context.Context, project, name string) (*compute.Image, error)
	ImageFromFamily(ctx context.Context, project, family string) (*compute.Image, error)
	WaitOperation(ctx context.Context, r Ref) (*compute.Operation, error)

	Insert(ctx context.Context, w Write, body *compute.Instance) (*compute.Operation, error)
	Update(ctx context.Context, w Write, body *compute.Instance) (*compute.Operation, error)
	Delete(ctx context.Context, w Write) (*compute.Operation, error)
	Start(ctx context.Context, w Write) (*compute.Operation, error)
	Resume(ctx context.Context, w Write) (*compute.Operation, error)
	Stop(ctx context.Context, w Write) (*compute.Operation, error)
	Suspend(ctx context.Context, w Write) (*compute.Operation, error)

	SetLabels(ctx context.Context, w Write, body *compute.InstancesSetLabelsRequest) (*compute.Operation, error)
	SetMetadata(ctx context.Context, w Write, body *compute.Metadata) (*compute.Operation, error)
	SetTags(ctx context.Context, w Write, body *compute.Tags) (*compute.Operation, error)
	SetDeletionProtection(ctx context.Context, w Write, on bool) (*compute.Operation, error)
	SetMachineType(ctx context.Context, w Write, body *compute.InstancesSetMachineTypeRequest) (*compute.Operation, error)
	SetMinCPUPlatform(ctx context.Context, w Write, body *compute.InstancesSetMinCpuPlatformRequest) (*compute.Operation, error)
	SetMachineResources(ctx context.Context, w Write, body *compute.InstancesSetMachineResourcesRequest) (*compute.Operation, error)
	SetScheduling(ctx context.Context, w Write, body *compute.Scheduling) (*compute.Operation, error)
	SetServiceAccount(ctx context.Context, w Write, body *compute.InstancesSetServiceAccountRequest) (*compute.Operation, error)
	UpdateShieldedInstanceConfig(ctx context.Context, w Write, body *compute.ShieldedInstanceConfig) (*compute.Operation, error)
	UpdateDisplayDevice(ctx context.Context, w Write, body *compute.DisplayDevice) (*compute.Operation, error)
	AddResourcePolicies(ctx context.Context, w Write, body *compute.InstancesAddResourcePoliciesRequest) (*compute.Operation, error)
	RemoveResourcePolicies(ctx context.Context, w Write, body *compute.InstancesRemoveResourcePoliciesRequest) (*compute.Operation, error)

	UpdateNetworkInterface(ctx context.Context, w Write, nic string, body *compute.NetworkInterface) (*compute.Operation, error)
	AddAccessConfig(ctx context.Context, w Write, nic string, body *compute.AccessConfig) (*compute.Operation, error)
	UpdateAccessConfig(ctx context.Context, w Write, nic string, body *compute.AccessConfig) (*compute.Operation, error)
	DeleteAccessConfig(ctx context.Context, w Write, nic, name string) (*compute.Operation, error)

	AttachDisk(ctx context.Context, w Write, body *compute.AttachedDisk) (*compute.Operation, error)
	DetachDisk(ctx context.Context, w Write, device string) (*compute.Operation, error)
	SetDiskAutoDelete(ctx context.Context, w Write, device string, on bool) (*compute.Operation, error)
	ResizeDisk(ctx context.Context, w Write, body *compute.DisksResizeRequest) (*compute.Operation, error)
	SetDiskLabels(ctx context.Context, w Write, body *compute.ZoneSetLabelsRequest) (*compute.Operation, error)
	UpdateDisk(ctx context.Context, w Write, paths []string, body *compute.Disk) (*compute.Operation, error)
	AddDiskResourcePolicies(ctx context.Context, w Write, body *compute.DisksAddResourcePoliciesRequest) (*compute.Operation, error)
	RemoveDiskResourcePolicies(ctx context.Context, w Write, body *compute.DisksRemoveResourcePoliciesRequest) (*compute.Operation, error)
}

// A Write names the instance or disk that a request changes.
type Write struct {
	Ref
	// RequestID is the same each time a request is repeated, so that the API
	// carries it out once.
	RequestID string
}

// NewAPI returns the API that s serves. It is a [FullAPI].
func NewAPI(s *compute.Service) API { return client{s} }

type client struct{ s *compute.Service }

func (c client) Instance(ctx context.Context, r Ref) (*compute.Instance, error) {
	return c.s.Instances.Get(r.Project, r.Zone, r.Name).Context(ctx).Do()
}

func (c client) Disk(ctx context.Context, r Ref) (*compute.Disk, error) {
	return c.s.Disks.Get(r.Project, r.Zone, r.Name).Context(ctx).Do()
}

func (c client) MachineType(ctx context.Context, r Ref) (*compute.MachineType, error) {
	return c.s.MachineTypes.Get(r.Project, r.Zone, r.Name).Context(ctx).Do()
}

func (c client) Image(ctx context.Context, project, name string) (*compute.Image, error) {
	return c.s.Images.Get(project, name).Context(ctx).Do()
}

func (c client) ImageFromFamily(ctx context.Context, project, family string) (*compute.Image, error) {
	return c.s.Images.GetFromFamily(project, family).Context(ctx).Do()
}

func (c client) WaitOperation(ctx context.Context, r Ref) (*compute.Operation, error) {
	return c.s.ZoneOperations.Wait(r.Project, r.Zone, r.Name).Context(ctx).Do()
}

func (c client) Insert(ctx context.Context, w Write, body *compute.Instance) (*compute.Operation, error) {
	return c.s.Instances.Insert(w.Project, w.Zone, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) Update(ctx context.Context, w Write, body *compute.Instance) (*compute.Operation, error) {
	call := c.s.Instances.Update(w.Project, w.Zone, w.Name, body)
	// No document says that a stopped instance takes this limit, and it needs none.
	if body.Status != "TERMINATED" {
		call = call.MostDisruptiveAllowedAction("REFRESH")
	}
	return call.RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) Delete(ctx context.Context, w Write) (*compute.Operation, error) {
	return c.s.Instances.Delete(w.Project, w.Zone, w.Name).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) Start(ctx context.Context, w Write) (*compute.Operation, error) {
	return c.s.Instances.Start(w.Project, w.Zone, w.Name).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) Resume(ctx context.Context, w Write) (*compute.Operation, error) {
	return c.s.Instances.Resume(w.Project, w.Zone, w.Name).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) Stop(ctx context.Context, w Write) (*compute.Operation, error) {
	return c.s.Instances.Stop(w.Project, w.Zone, w.Name).DiscardLocalSsd(false).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) Suspend(ctx context.Context, w Write) (*compute.Operation, error) {
	return c.s.Instances.Suspend(w.Project, w.Zone, w.Name).DiscardLocalSsd(false).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetLabels(ctx context.Context, w Write, body *compute.InstancesSetLabelsRequest) (*compute.Operation, error) {
	return c.s.Instances.SetLabels(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetMetadata(ctx context.Context, w Write, body *compute.Metadata) (*compute.Operation, error) {
	return c.s.Instances.SetMetadata(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetTags(ctx context.Context, w Write, body *compute.Tags) (*compute.Operation, error) {
	return c.s.Instances.SetTags(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetDeletionProtection(ctx context.Context, w Write, on bool) (*compute.Operation, error) {
	return c.s.Instances.SetDeletionProtection(w.Project, w.Zone, w.Name).DeletionProtection(on).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetMachineType(ctx context.Context, w Write, body *compute.InstancesSetMachineTypeRequest) (*compute.Operation, error) {
	return c.s.Instances.SetMachineType(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetMinCPUPlatform(ctx context.Context, w Write, body *compute.InstancesSetMinCpuPlatformRequest) (*compute.Operation, error) {
	return c.s.Instances.SetMinCpuPlatform(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetMachineResources(ctx context.Context, w Write, body *compute.InstancesSetMachineResourcesRequest) (*compute.Operation, error) {
	return c.s.Instances.SetMachineResources(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetScheduling(ctx context.Context, w Write, body *compute.Scheduling) (*compute.Operation, error) {
	return c.s.Instances.SetScheduling(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetServiceAccount(ctx context.Context, w Write, body *compute.InstancesSetServiceAccountRequest) (*compute.Operation, error) {
	return c.s.Instances.SetServiceAccount(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) UpdateShieldedInstanceConfig(ctx context.Context, w Write, body *compute.ShieldedInstanceConfig) (*compute.Operation, error) {
	return c.s.Instances.UpdateShieldedInstanceConfig(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) UpdateDisplayDevice(ctx context.Context, w Write, body *compute.DisplayDevice) (*compute.Operation, error) {
	return c.s.Instances.UpdateDisplayDevice(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) AddResourcePolicies(ctx context.Context, w Write, body *compute.InstancesAddResourcePoliciesRequest) (*compute.Operation, error) {
	return c.s.Instances.AddResourcePolicies(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) RemoveResourcePolicies(ctx context.Context, w Write, body *compute.InstancesRemoveResourcePoliciesRequest) (*compute.Operation, error) {
	return c.s.Instances.RemoveResourcePolicies(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) UpdateNetworkInterface(ctx context.Context, w Write, nic string, body *compute.NetworkInterface) (*compute.Operation, error) {
	return c.s.Instances.UpdateNetworkInterface(w.Project, w.Zone, w.Name, nic, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) AddAccessConfig(ctx context.Context, w Write, nic string, body *compute.AccessConfig) (*compute.Operation, error) {
	return c.s.Instances.AddAccessConfig(w.Project, w.Zone, w.Name, nic, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) UpdateAccessConfig(ctx context.Context, w Write, nic string, body *compute.AccessConfig) (*compute.Operation, error) {
	return c.s.Instances.UpdateAccessConfig(w.Project, w.Zone, w.Name, nic, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) DeleteAccessConfig(ctx context.Context, w Write, nic, name string) (*compute.Operation, error) {
	return c.s.Instances.DeleteAccessConfig(w.Project, w.Zone, w.Name, name, nic).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) AttachDisk(ctx context.Context, w Write, body *compute.AttachedDisk) (*compute.Operation, error) {
	return c.s.Instances.AttachDisk(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) DetachDisk(ctx context.Context, w Write, device string) (*compute.Operation, error) {
	return c.s.Instances.DetachDisk(w.Project, w.Zone, w.Name, device).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetDiskAutoDelete(ctx context.Context, w Write, device string, on bool) (*compute.Operation, error) {
	return c.s.Instances.SetDiskAutoDelete(w.Project, w.Zone, w.Name, on, device).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) ResizeDisk(ctx context.Context, w Write, body *compute.DisksResizeRequest) (*compute.Operation, error) {
	return c.s.Disks.Resize(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) SetDiskLabels(ctx context.Context, w Write, body *compute.ZoneSetLabelsRequest) (*compute.Operation, error) {
	return c.s.Disks.SetLabels(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) UpdateDisk(ctx context.Context, w Write, paths []string, body *compute.Disk) (*compute.Operation, error) {
	return c.s.Disks.Update(w.Project, w.Zone, w.Name, body).Paths(paths...).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) AddDiskResourcePolicies(ctx context.Context, w Write, body *compute.DisksAddResourcePoliciesRequest) (*compute.Operation, error) {
	return c.s.Disks.AddResourcePolicies(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}

func (c client) RemoveDiskResourcePolicies(ctx context.Context, w Write, body *compute.DisksRemoveResourcePoliciesRequest) (*compute.Operation, error) {
	return c.s.Disks.RemoveResourcePolicies(w.Project, w.Zone, w.Name, body).RequestId(w.RequestID).Context(ctx).Do()
}
