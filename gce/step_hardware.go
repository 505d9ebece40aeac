package gce

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/strategy"
)

// hardware is the settings that constrain each other. The API checks them all
// after every call, so the steps must never pass through a mix that it refuses.
type hardware struct {
	machineType string
	platform    string
	gpus        []gpu // attached, not built in
	scheduling  compute.Scheduling
	features    compute.AdvancedMachineFeatures
}

type gpu struct {
	name  string
	count int64
}

const (
	releasePlatform = "release CPU platform"
	setMachineType  = "set machine type"
	setTogether     = "set machine type, GPUs and scheduling together"
	setPlatform     = "set CPU platform"
	setGPUs         = "set GPUs"
)

func hardwareSteps() []step {
	// apart runs a step unless setTogether does its work.
	apart := func(also func(strategy.Changes) bool) func(strategy.Changes) bool {
		return func(cs strategy.Changes) bool { return !mustChangeTogether(cs) && (also == nil || also(cs)) }
	}
	return []step{
		// No order of type and platform suits every pair of series, but every
		// type takes Automatic.
		hardwareStep(step{Name: releasePlatform, For: []string{"machine_type", "min_cpu_platform"}, When: apart(mayRelease)}, func(v *view, h *hardware) {
			if !isConfidential(v.now) && !minCPUPlatform.Equal(h.platform, v.platform(h.platform)) {
				h.platform = ""
			}
		}),
		hardwareStep(step{Name: setMachineType, For: []string{"machine_type"}, When: apart(nil), After: []string{releasePlatform}}, func(v *view, h *hardware) {
			v.applyMachineType(h)
			if isConfidential(v.now) { // which may not be without a platform in between
				h.platform = v.platform(h.platform)
			}
		}),
		hardwareStep(step{Name: setTogether, When: mustChangeTogether, For: []string{
			"machine_type", "min_cpu_platform", "guest_accelerator", "scheduling", "advanced_machine_features",
		}}, func(v *view, h *hardware) {
			v.applyMachineType(h)
			v.applyGPUs(h)
			v.applyScheduling(h)
			v.applyFeatures(h)
			h.platform = v.platform(h.platform)
		}),
		hardwareStep(step{Name: setPlatform, For: []string{"min_cpu_platform"}, When: apart(needsPlatformCall), After: []string{setMachineType}}, func(v *view, h *hardware) {
			h.platform = v.platform(h.platform)
		}),
		hardwareStep(step{Name: setGPUs, For: []string{"guest_accelerator"}, When: apart(nil), After: []string{setMachineType}}, (*view).applyGPUs),
		hardwareStep(step{Name: "set advanced machine features", For: []string{"advanced_machine_features"}, When: apart(nil), After: []string{setMachineType}}, (*view).applyFeatures),
		hardwareStep(step{Name: "set scheduling", For: []string{"scheduling"}, When: apart(nil), After: []string{setMachineType, setPlatform, setGPUs}}, (*view).applyScheduling),
	}
}

// mustChangeTogether reports changes that may be valid only when made at once. E2, for
// one, must migrate, and a type with built-in GPUs must not.
func mustChangeTogether(cs strategy.Changes) bool {
	machine := cs.At("machine_type")
	gpus := cs.At("guest_accelerator").Changed()
	policy := anyChanged(cs.At("scheduling"), "on_host_maintenance", "preemptible", "provisioning_model")
	switch {
	case changesSeries(machine) && (gpus || policy), policy && gpus:
		return true
	case machine.Changed() && cs.At("advanced_machine_features.visible_core_count").Changed():
		return true
	}
	return policy && cs.At("min_cpu_platform").Changed() && hasElements(cs.At("confidential_instance_config").Old)
}

func changesSeries(machineType strategy.Change) bool {
	return machineType.Changed() && seriesOf(oldOf[string](machineType)) != seriesOf(newOf[string](machineType))
}

// mayRelease holds for a new series, unless state shows that no platform is in
// the way.
func mayRelease(cs strategy.Changes) bool {
	platform := cs.At("min_cpu_platform")
	old := oldOf[string](platform)
	inTheWay := platformName(old) != "" && !minCPUPlatform.Equal(old, configured(platform))
	return changesSeries(cs.At("machine_type")) && (inTheWay || !platform.InSchema())
}

func needsPlatformCall(cs strategy.Changes) bool {
	return !mayRelease(cs) || platformName(configured(cs.At("min_cpu_platform"))) != ""
}

// platform returns the platform to end with. One that the config does not ask
// for belongs to the old series.
func (v *view) platform(current string) string {
	if c := v.changes.At("min_cpu_platform"); c.Changed() || changesSeries(v.changes.At("machine_type")) {
		return platformName(configured(c))
	}
	return current
}

func (v *view) applyMachineType(h *hardware) {
	if c := v.changes.At("machine_type"); c.Changed() {
		h.machineType = bareType(newOf[string](c))
	}
}

func (v *view) applyGPUs(h *hardware) {
	if c := v.changes.At("guest_accelerator"); c.Changed() {
		_, h.gpus = gpusOf(c)
		if v.hasGPUsBuiltIn(h.machineType) {
			h.gpus = nil
		}
	}
}

func (v *view) applyFeatures(h *hardware) {
	c := v.changes.At("advanced_machine_features")
	f := &h.features
	assign(&f.EnableNestedVirtualization, c.Get("enable_nested_virtualization"))
	assign(&f.EnableUefiNetworking, c.Get("enable_uefi_networking"))
	assign(&f.PerformanceMonitoringUnit, c.Get("performance_monitoring_unit"))
	assign(&f.ThreadsPerCore, c.Get("threads_per_core"))
	assign(&f.TurboMode, c.Get("turbo_mode"))
	assign(&f.VisibleCoreCount, c.Get("visible_core_count"))
}

// gpusOf returns the GPUs that guest_accelerator asks for, before and after.
func gpusOf(c strategy.Change) (old, new []gpu) {
	for _, e := range c.Elements() {
		name, count := e.Get("type"), e.Get("count")
		if n := oldOf[int64](count); n != 0 {
			old = append(old, gpu{nameOf(oldOf[string](name)), n})
		}
		if n := newOf[int64](count); n != 0 {
			new = append(new, gpu{nameOf(newOf[string](name)), n})
		}
	}
	return old, new
}

func hardwareStep(st step, edit func(*view, *hardware)) step {
	return carry(setting[hardware]{
		Read: reads((*view).hardware, loadTypes),
		Want: wants(func(v *view) hardware {
			h := v.hardware()
			edit(v, &h)
			v.fitMaintenance(&h)
			return h
		}),
		Equal: func(have, want hardware) bool { return len(have.differences(want)) == 0 },
		Write: writes(putHardware),
	}, st)
}

// loadTypes reads the machine types whose built-in GPUs may matter.
func loadTypes(ctx context.Context, v *view) error {
	if c := v.changes.At("machine_type"); changesSeries(c) || len(v.now.GuestAccelerators) > 0 {
		if _, err := v.machineType(ctx, newOf[string](c)); err != nil {
			return err
		}
	}
	if len(v.now.GuestAccelerators) == 0 {
		return nil
	}
	_, err := v.machineType(ctx, v.now.MachineType)
	return err
}

func (v *view) hardware() hardware {
	h := hardware{
		machineType: bareType(v.now.MachineType),
		platform:    platformName(v.now.MinCpuPlatform),
		scheduling:  orZero(v.now.Scheduling),
		features:    orZero(v.now.AdvancedMachineFeatures),
	}
	for _, g := range v.now.GuestAccelerators {
		if !v.hasGPUsBuiltIn(h.machineType) {
			h.gpus = append(h.gpus, gpu{nameOf(g.AcceleratorType), g.AcceleratorCount})
		}
	}
	return h
}

// A part is a field of hardware.
type part int

const (
	typePart part = iota
	platformPart
	gpuPart
	schedulingPart
	featuresPart
)

// differences lists the parts in which h is not as wanted.
func (h hardware) differences(want hardware) []part {
	var parts []part
	for p, same := range []bool{
		typePart:       machineType.Equal(h.machineType, want.machineType),
		platformPart:   minCPUPlatform.Equal(h.platform, want.platform),
		gpuPart:        slices.Equal(h.gpus, want.gpus),
		schedulingPart: sameJSON(h.scheduling, want.scheduling),
		featuresPart:   sameJSON(h.features, want.features),
	} {
		if !same {
			parts = append(parts, part(p))
		}
	}
	return parts
}

// putHardware changes one part with its own call, and several with one update,
// which the API checks as a whole.
func putHardware(ctx context.Context, v *view, h hardware) error {
	typeURL := v.ref.zonal("machineTypes", h.machineType)
	var gpus []*compute.AcceleratorConfig
	for _, g := range h.gpus {
		gpus = append(gpus, &compute.AcceleratorConfig{AcceleratorType: v.ref.zonal("acceleratorTypes", g.name), AcceleratorCount: g.count})
	}
	parts := v.hardware().differences(h)
	if len(parts) == 1 {
		switch parts[0] {
		case typePart:
			return v.write(ctx, with(v.api.SetMachineType, &compute.InstancesSetMachineTypeRequest{MachineType: typeURL}))
		case platformPart:
			return v.write(ctx, with(v.api.SetMinCPUPlatform, &compute.InstancesSetMinCpuPlatformRequest{MinCpuPlatform: cmp.Or(h.platform, automatic)}))
		case gpuPart:
			return v.write(ctx, with(v.api.SetMachineResources, &compute.InstancesSetMachineResourcesRequest{
				GuestAccelerators: gpus, ForceSendFields: []string{"GuestAccelerators"},
			}))
		case schedulingPart:
			return v.setScheduling(ctx, h.scheduling)
		}
	}
	return v.update(ctx, func(whole *compute.Instance) {
		whole.MachineType = typeURL
		whole.MinCpuPlatform = h.platform
		whole.Scheduling = &h.scheduling
		if slices.Contains(parts, typePart) || slices.Contains(parts, gpuPart) {
			whole.GuestAccelerators = gpus
		}
		if slices.Contains(parts, featuresPart) {
			whole.AdvancedMachineFeatures = &h.features
		}
	})
}

func isConfidential(vm *compute.Instance) bool {
	c := orZero(vm.ConfidentialInstanceConfig)
	hasType := c.ConfidentialInstanceType != "" && c.ConfidentialInstanceType != "CONFIDENTIAL_INSTANCE_TYPE_UNSPECIFIED"
	return c.EnableConfidentialCompute || hasType
}
