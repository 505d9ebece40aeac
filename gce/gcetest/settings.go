package gcetest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

// putSettings copies to spec what both insert and update take from a whole instance.
func (p place) putSettings(spec, in *compute.Instance) *failure {
	spec.Description = in.Description
	spec.CanIpForward = in.CanIpForward
	spec.DeletionProtection = in.DeletionProtection
	spec.AdvancedMachineFeatures = in.AdvancedMachineFeatures
	spec.ShieldedInstanceConfig = in.ShieldedInstanceConfig
	spec.DisplayDevice = in.DisplayDevice
	if len(copyOf(in.Params).ResourceManagerTags) > 0 { // an empty map is ignored
		spec.Params = in.Params
	}
	if f := p.putMachineType(spec, in.MachineType); f != nil {
		return f
	}
	return cmp.Or(
		putPlatform(spec, in.MinCpuPlatform),
		p.putGPUs(spec, in.GuestAccelerators),
		putScheduling(spec, in.Scheduling),
		putServiceAccounts(spec, in.ServiceAccounts),
		putLabels(spec, in.Labels),
		putMetadata(spec, in.Metadata),
		putTags(spec, in.Tags),
		p.putPolicies(spec, in.ResourcePolicies),
	)
}

func (p place) putMachineType(spec *compute.Instance, url string) (f *failure) {
	spec.MachineType, f = p.machineTypeLink(url)
	return f
}

func putPlatform(spec *compute.Instance, name string) (f *failure) {
	spec.MinCpuPlatform, f = platformName(name)
	return f
}

// putGPUs keeps the GPUs that are attached. Naming the built-in ones changes nothing.
func (p place) putGPUs(spec *compute.Instance, in []*compute.AcceleratorConfig) *failure {
	const field = "resource.guestAccelerators"
	if len(in) > 1 {
		return invalid(field, "", "At most one type of accelerator can be attached.")
	}
	spec.GuestAccelerators = nil
	for _, gpu := range copyEach(in) {
		ref, f := p.parseRef(field+"[0].acceleratorType", gpu.AcceleratorType, p.inZone(), "acceleratorTypes")
		if f != nil {
			return f
		}
		if t := typeOf(spec); ref.name != t.gpu || gpu.AcceleratorCount != t.gpus {
			gpu.AcceleratorType = base + ref.path()
			spec.GuestAccelerators = append(spec.GuestAccelerators, gpu)
		}
	}
	return nil
}

func putServiceAccounts(spec *compute.Instance, in []*compute.ServiceAccount) *failure {
	const field = "resource.serviceAccounts"
	if len(in) > 1 {
		return invalid(field, "", "Only one service account per VM instance is supported.")
	}
	spec.ServiceAccounts = copyEach(in)
	for _, account := range spec.ServiceAccounts {
		if account.Email == "default" {
			account.Email = defaultAccount
		}
		if !strings.Contains(account.Email, "@") {
			return invalid(field+"[0].email", account.Email, "Must be the email address of a service account, or 'default'.")
		}
		for _, scope := range account.Scopes {
			if !strings.HasPrefix(scope, "https://") {
				return fail(http.StatusBadRequest, "serviceAccountScopeInvalid", "One or more of the service account scopes are invalid: '%s'", scope)
			}
		}
		account.Scopes = slices.Compact(slices.Sorted(slices.Values(account.Scopes)))
	}
	return nil
}

func addResourcePolicies(_ *Cloud, r *request, spec *compute.Instance) (f *failure) {
	spec.ResourcePolicies, f = r.addPolicies(spec.ResourcePolicies)
	return f
}

func removeResourcePolicies(_ *Cloud, r *request, spec *compute.Instance) (f *failure) {
	spec.ResourcePolicies, f = r.removePolicies(spec.ResourcePolicies)
	return f
}

func setDeletionProtection(_ *Cloud, r *request, spec *compute.Instance) (f *failure) {
	spec.DeletionProtection, f = r.flag("deletionProtection", true)
	return f
}

func setMachineType(_ *Cloud, r *request, spec *compute.Instance) *failure {
	var in compute.InstancesSetMachineTypeRequest
	if f := decode(r, &in); f != nil {
		return f
	}
	return r.putMachineType(spec, in.MachineType)
}

func setMinCPUPlatform(_ *Cloud, r *request, spec *compute.Instance) *failure {
	var in compute.InstancesSetMinCpuPlatformRequest
	if f := decode(r, &in); f != nil {
		return f
	}
	if in.MinCpuPlatform == "" {
		return required("resource.minCpuPlatform")
	}
	return putPlatform(spec, in.MinCpuPlatform)
}

func setMachineResources(_ *Cloud, r *request, spec *compute.Instance) *failure {
	var in compute.InstancesSetMachineResourcesRequest
	if f := decode(r, &in); f != nil {
		return f
	}
	return r.putGPUs(spec, in.GuestAccelerators)
}

func setServiceAccount(_ *Cloud, r *request, spec *compute.Instance) *failure {
	var in compute.ServiceAccount
	if f := decode(r, &in); f != nil {
		return f
	}
	if in.Email == "" && len(in.Scopes) == 0 {
		return putServiceAccounts(spec, nil)
	}
	return putServiceAccounts(spec, []*compute.ServiceAccount{&in})
}

func updateShieldedConfig(_ *Cloud, r *request, spec *compute.Instance) *failure {
	spec.ShieldedInstanceConfig = copyOf(spec.ShieldedInstanceConfig)
	return decode(r, spec.ShieldedInstanceConfig)
}

func updateDisplayDevice(_ *Cloud, r *request, spec *compute.Instance) *failure {
	spec.DisplayDevice = copyOf(spec.DisplayDevice)
	return decode(r, spec.DisplayDevice)
}
