package gcetest

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

// checkMachine checks that the parts of an instance suit each other. It runs
// after every change, so each call must leave a valid machine. Disks that the
// request creates are in created.
func (c *Cloud) checkMachine(spec *compute.Instance, created map[string]*compute.Disk) *failure {
	t := typeOf(spec)
	return cmp.Or(
		c.checkReferences(spec, created),
		checkPlatform(spec, t),
		checkGPUs(spec, t),
		checkMaintenance(spec, t),
		checkConfidential(spec, t),
		checkFeatures(spec, t),
		checkShield(spec),
		c.checkDevices(spec, t, created),
	)
}

func checkPlatform(spec *compute.Instance, t *machineType) *failure {
	switch platform := spec.MinCpuPlatform; {
	case platform == "" || slices.Contains(t.series.platforms, platform):
		return nil
	case len(t.series.platforms) == 0:
		return badRequest("Setting minimum CPU platform is not supported for the selected machine type %s.", t.name)
	default:
		_, model, _ := strings.Cut(strings.ToLower(platform), " ")
		return badRequest("The selected machine type (%s) is not compatible with CPU platform %s", t.name, strings.ReplaceAll(model, " ", ""))
	}
}

func checkGPUs(spec *compute.Instance, t *machineType) *failure {
	for _, gpu := range spec.GuestAccelerators {
		name := nameOf(gpu.AcceleratorType)
		if t.series.name != "n1" || attachableGPUs[name] == nil {
			return badRequest("[%s, %s] features are not compatible for creating instance.", t.name, name)
		}
		if !slices.Contains(attachableGPUs[name], gpu.AcceleratorCount) {
			return invalid("resource.guestAccelerators[0].acceleratorCount", gpu.AcceleratorCount, "Number of accelerator cards is not supported for "+name+".")
		}
	}
	return nil
}

func checkMaintenance(spec *compute.Instance, t *machineType) *failure {
	switch s := spec.Scheduling; {
	case s.OnHostMaintenance == "MIGRATE" && (t.gpus > 0 || len(spec.GuestAccelerators) > 0):
		return badRequest("Instances with guest accelerators do not support live migration.")
	case s.OnHostMaintenance == "TERMINATE" && t.series.name == "e2" && !s.Preemptible:
		return badRequest("e2 instances do not support onHostMaintenance=TERMINATE unless they are preemptible.")
	}
	return nil
}

// confidentialType returns the technology of a Confidential VM, or "".
func confidentialType(spec *compute.Instance) string {
	switch config := spec.ConfidentialInstanceConfig; {
	case config == nil:
		return ""
	case config.ConfidentialInstanceType != "" && config.ConfidentialInstanceType != "CONFIDENTIAL_INSTANCE_TYPE_UNSPECIFIED":
		return config.ConfidentialInstanceType
	case config.EnableConfidentialCompute:
		return "SEV"
	}
	return ""
}

func checkConfidential(spec *compute.Instance, t *machineType) *failure {
	kind := confidentialType(spec)
	onMilan := t.series.name == "n2d" && spec.MinCpuPlatform == milan
	switch {
	case kind == "":
	case !slices.Contains(t.series.confidential, kind):
		return badRequest("Confidential instance type %s is not supported for machine type %s.", kind, t.name)
	case kind == "SEV_SNP" && !onMilan:
		return badRequest("Confidential instance type SEV_SNP requires the minimum CPU platform AMD Milan.")
	case spec.Scheduling.OnHostMaintenance == "MIGRATE" && (kind != "SEV" || !onMilan):
		return invalid("resource.scheduling.onHostMaintenance", "MIGRATE", "Confidential VM instances support live migration only with SEV on N2D and AMD Milan.")
	}
	return nil
}

func checkFeatures(spec *compute.Instance, t *machineType) *failure {
	const field = "resource.advancedMachineFeatures."
	features := spec.AdvancedMachineFeatures
	switch {
	case features == nil:
		return nil
	case features.ThreadsPerCore < 0 || features.ThreadsPerCore > 2:
		return invalid(field+"threadsPerCore", features.ThreadsPerCore, "Must be 1 or 2.")
	case features.VisibleCoreCount < 0 || features.VisibleCoreCount > max(t.cpus/2, 1):
		return invalid(field+"visibleCoreCount", features.VisibleCoreCount, "Must not exceed the number of cores of "+t.name+".")
	}
	return cmp.Or(
		oneOf(field+"turboMode", features.TurboMode, "ALL_CORE_MAX"),
		oneOf(field+"performanceMonitoringUnit", features.PerformanceMonitoringUnit, "ARCHITECTURAL", "STANDARD", "ENHANCED", "PERFORMANCE_MONITORING_UNIT_UNSPECIFIED"),
	)
}

func checkShield(spec *compute.Instance) *failure {
	const field = "resource.shieldedInstanceConfig"
	switch shield := spec.ShieldedInstanceConfig; {
	case shield == nil:
	case shield.EnableIntegrityMonitoring && !shield.EnableVtpm:
		return invalid(field+".enableIntegrityMonitoring", true, "Integrity monitoring requires vTPM to be enabled.")
	case (shield.EnableVtpm || shield.EnableSecureBoot) && !bootsWith(spec, "UEFI_COMPATIBLE"):
		return invalid(field, "", "Shielded VM Config can only be set when using a UEFI-compatible disk.")
	}
	return nil
}

// checkDevices checks disks and network interfaces against the machine type.
func (c *Cloud) checkDevices(spec *compute.Instance, t *machineType, created map[string]*compute.Disk) *failure {
	for _, attached := range spec.Disks {
		diskType, fits := "local-ssd", t.series.localSSD
		if path := pathOf(attached.Source); !isLocalSSD(attached) {
			diskType = nameOf(cmp.Or(created[path], c.disks[path]).Type)
			fits = slices.Contains(t.series.diskTypes, diskType)
		}
		switch arch := t.series.architecture(); {
		case attached.Boot && attached.Architecture != "" && attached.Architecture != arch:
			return invalid("resource.machineType", pathOf(spec.MachineType),
				"Requested boot disk architecture ("+attached.Architecture+") is not compatible with machine type architecture ("+arch+").")
		case !fits:
			return badRequest("%s disk type cannot be used by %s machine type.", diskType, t.name)
		case t.series.modern && attached.Interface == "SCSI":
			return badRequest("SCSI disk interface is not supported by %s machine type.", t.name)
		}
	}
	for _, nic := range spec.NetworkInterfaces {
		if t.series.modern && nic.NicType == "VIRTIO_NET" {
			return badRequest("NetworkInterface NicType must be GVNIC for %s machine type.", t.name)
		}
		if (t.series.modern || nic.NicType == "GVNIC") && !bootsWith(spec, "GVNIC") {
			return badRequest("NetworkInterface NicType can only be set to GVNIC on instances with GVNIC GuestOsFeature.")
		}
	}
	return nil
}

// bootsWith reports whether the boot disk, if there is one, has a feature.
func bootsWith(spec *compute.Instance, feature string) bool {
	return len(spec.Disks) == 0 || !spec.Disks[0].Boot || hasFeature(spec.Disks[0].GuestOsFeatures, feature)
}

// checkNodeCPUs runs only when a machine is placed on a host, since no order of
// two calls could keep the rule through every resize.
func checkNodeCPUs(spec *compute.Instance) *failure {
	if n := spec.Scheduling.MinNodeCpus; n > typeOf(spec).cpus {
		return invalid("resource.scheduling.minNodeCpus", n, "Must not exceed the number of vCPUs of the machine type.")
	}
	return nil
}
