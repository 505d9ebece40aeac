package gce

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// impossible refuses a change of the paths that Compute Engine is sure to refuse, which
// it would do only after the stop. It refuses a replacement too. The condition must reach
// attributes only through Change.At, and must not rest on old values.
func (b *builder) impossible(when strategy.Condition, reason string, paths ...string) {
	b.Each(rules.RefuseWhen(when, reason), paths...)
	b.ForbidDoomed(when, cannotCreate+reason)
}

// impossiblePlatform is impossible for min_cpu_platform, which only a stop can change.
func (b *builder) impossiblePlatform(when strategy.Condition, reason string) {
	changes := strategy.If("the CPU platform changes", func(c strategy.Change) bool { return c.At("min_cpu_platform").Changed() })
	b.Forbid(strategy.Stop, strategy.And(changes, when), "the change would then be refused: "+reason)
}

func (b *builder) impossibleRules() {
	const machine, gpus, platform, scheduling = "machine_type", "guest_accelerator", "min_cpu_platform", "scheduling"

	b.impossible(strategy.If("a machine that can be preempted would restart or migrate", func(c strategy.Change) bool {
		s := c.At(scheduling)
		return isPreemptible(s) && (configuredAs[bool](s.Get("automatic_restart")) || configured(s.Get("on_host_maintenance")) == migrate)
	}), "a Spot or preemptible instance takes neither automatic_restart = true nor on_host_maintenance = \"MIGRATE\"", scheduling)
	b.impossible(strategy.If("the run's limits do not go together", badRunLimit),
		"instance_termination_action needs Spot or a limited run; a limited run needs that action, and either a termination_time "+
			"or a max_run_duration of 30 seconds to 120 days", scheduling)
	b.impossible(b.check("a machine with GPUs would migrate", migratesWithGPUs), "an instance with GPUs needs on_host_maintenance = \"TERMINATE\"", machine, gpus, scheduling)
	isE2 := func(c strategy.Change) bool { return seriesOf(configured(c.At(machine))) == "e2" }
	b.impossible(strategy.If("an E2 would not migrate", func(c strategy.Change) bool {
		return isE2(c) && configured(c.At(maintenancePath)) == terminate && !isPreemptible(c.At(scheduling))
	}), "an E2 instance must migrate unless it is Spot or preemptible", machine, scheduling)

	const noPlatformOnE2, noSuchPlatform = "an E2 instance takes no min_cpu_platform", "the zone has no such CPU platform; write its full name, such as \"Intel Cascade Lake\""
	platformOnE2 := strategy.If("an E2 would have a CPU platform", func(c strategy.Change) bool {
		return isE2(c) && platformName(configured(c.At(platform))) != ""
	})
	unknownPlatform := b.check("the zone has no such platform", lacksPlatform)
	b.impossible(platformOnE2, noPlatformOnE2, machine)
	b.impossible(unknownPlatform, noSuchPlatform)
	b.impossiblePlatform(platformOnE2, noPlatformOnE2)
	b.impossiblePlatform(unknownPlatform, noSuchPlatform)
	b.impossiblePlatform(b.check("the platform is another maker's", changesMaker), "the machine series has no platform of that maker")

	b.impossible(b.check("the GPUs cannot be attached", cannotAttachGPUs), "only an N1 type takes GPUs that are not built in, and only of a type that the zone offers", machine, gpus)
	b.impossible(b.check("the type has too few cores or threads", exceedsCores), "threads_per_core is 1 or 2, and visible_core_count cannot exceed the machine type's CPUs",
		machine, "advanced_machine_features")

	b.impossible(strategy.If("an interface has IPv6 settings and no IPv6", func(c strategy.Change) bool {
		return slices.ContainsFunc(rules.ConfiguredBlocks(c, "network_interface"), lacksIPv6)
	}), "IPv6 settings need a stack_type with IPv6", "network_interface")
	b.impossible(strategy.If("the email or a scope is not in a form that the API takes", badAccount),
		"the email must be an address or \"default\", and each scope a URL or the alias of one scope; list the scopes of gcloud's \"default\" and \"gke-default\"",
		"service_account")
	b.impossible(strategy.If("integrity monitoring is on without vTPM", func(c strategy.Change) bool {
		shield := c.At("shielded_instance_config")
		vtpm := shield.Get("enable_vtpm")
		return newOf[bool](shield.Get("enable_integrity_monitoring")) && !vtpm.Config().IsNull() && !configuredAs[bool](vtpm)
	}), "integrity monitoring needs vTPM", "shielded_instance_config")
	b.Each(rules.RefuseWhen(b.check("the boot disk has no UEFI", shieldsWithoutUEFI), "Shielded VM needs a boot disk that is UEFI-compatible"), "shielded_instance_config")
}

func isPreemptible(scheduling strategy.Change) bool {
	return configured(scheduling.Get("provisioning_model")) == spot || configuredAs[bool](scheduling.Get("preemptible"))
}

func lacksIPv6(nic strategy.Change) bool {
	stack := nic.Get("stack_type")
	hasPrefix := configuredAs[int64](nic.Get("internal_ipv6_prefix_length")) != 0
	asksForIPv6 := hasPrefix || configured(nic.Get("ipv6_address")) != "" || hasElements(nic.Get("ipv6_access_config").Config())
	return asksForIPv6 && stack.InSchema() && !strings.Contains(newOf[string](stack), "IPV6")
}

func badRunLimit(c strategy.Change) bool {
	const day = 24 * 60 * 60
	s := c.At("scheduling")
	action := s.Get("instance_termination_action")
	hasDuration, hasTime := hasElements(s.Get("max_run_duration").Config()), configured(s.Get("termination_time")) != ""
	seconds := configuredAs[int64](s.Get("max_run_duration.seconds"))
	switch {
	case !hasDuration && !hasTime:
		return configured(action) != "" && !isPreemptible(s)
	case hasDuration && (hasTime || seconds < 30 || seconds > 120*day):
		return true
	}
	return action.InSchema() && newOf[string](action) == "" && configured(s.Get("provisioning_model")) != spot
}

// hasGPUs reports whether the instance will have GPUs, attached or built in.
func hasGPUs(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	if _, attached := gpusOf(c.At("guest_accelerator")); len(attached) > 0 {
		return true, nil
	}
	return vm.successor(c).hasBuiltInGPUs(ctx, newOf[string](c.At("machine_type")))
}

func migratesWithGPUs(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	if configured(c.At(maintenancePath)) != migrate {
		return false, nil
	}
	return hasGPUs(ctx, vm, c)
}

func lacksPlatform(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	name := platformName(configured(c.At("min_cpu_platform")))
	if !strings.Contains(name, " ") {
		return name != "", nil // every platform is a maker and a model
	}
	ref := vm.successor(c).ref
	zone, err := lookUp(ctx, vm.api, func(ctx context.Context, api FullAPI) (*compute.Zone, error) {
		return api.Zone(ctx, ref.Project, ref.Zone)
	})
	offered := orZero(zone).AvailableCpuPlatforms
	return len(offered) > 0 && !slices.ContainsFunc(offered, func(p string) bool { return minCPUPlatform.Equal(p, name) }), err
}

// changesMaker reports a platform of another maker than that of the series, which stays.
func changesMaker(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	wanted, _, _ := strings.Cut(platformName(newOf[string](c.At("min_cpu_platform"))), " ")
	if wanted == "" || changesSeries(c.At("machine_type")) {
		return false, nil
	}
	now, err := vm.present(ctx, c)
	maker, _, _ := strings.Cut(orZero(now).CpuPlatform, " ")
	return (maker == "Intel" || maker == "AMD") && !strings.EqualFold(maker, wanted), err
}

func cannotAttachGPUs(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	_, asked := gpusOf(c.At("guest_accelerator"))
	name := newOf[string](c.At("machine_type"))
	if len(asked) == 0 || name == "" {
		return false, nil
	}
	next := vm.successor(c)
	if builtIn, err := next.hasBuiltInGPUs(ctx, name); builtIn || err != nil {
		return false, err
	}
	if seriesOf(name) != "n1" {
		// Those that came with the old type go with it.
		builtIn, err := vm.hasBuiltInGPUs(ctx, oldOf[string](c.At("machine_type")))
		return !builtIn || !c.At("guest_accelerator").Config().IsNull(), err
	}
	if asked[0].name == "" {
		return true, nil
	}
	return vm.isMissing(ctx, next.ref.zonal("acceleratorTypes", asked[0].name))
}

func exceedsCores(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	features := c.At("advanced_machine_features")
	threads, cores := configuredAs[int64](features.Get("threads_per_core")), configuredAs[int64](features.Get("visible_core_count"))
	if threads < 0 || threads > 2 || cores <= 0 {
		return threads < 0 || threads > 2 || cores < 0, nil
	}
	t, err := vm.successor(c).machineType(ctx, newOf[string](c.At("machine_type")))
	cpus := orZero(t).GuestCpus
	return cpus > 0 && cores > cpus, err
}

func badAccount(c strategy.Change) bool {
	account := c.At("service_account")
	if email := configured(account.Get("email")); email != "" && email != "default" && !strings.Contains(email, "@") {
		return true
	}
	scopes := strategy.Attr[[]string]("service_account.scopes").Config(c)
	return slices.ContainsFunc(scopes, func(s string) bool { return !strings.Contains(scopeURL(s), "://") && !isOpenIDScope(s) })
}

// isOpenIDScope reports the few OAuth scopes that are no URL.
func isOpenIDScope(s string) bool { return s == "openid" || s == "email" || s == "profile" }

func shieldsWithoutUEFI(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	turnsOn := func(field string) bool { return c.Get(field).Changed() && newOf[bool](c.Get(field)) }
	if !turnsOn("enable_secure_boot") && !turnsOn("enable_vtpm") {
		return false, nil
	}
	now, err := vm.present(ctx, c)
	return err == nil && !hasUEFI(now), err
}
