package gce

import (
	"context"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// An answer says what a new instance would get for an attribute that the config leaves out.
// It reports false to leave the attribute as it is.
type answer func(context.Context, *Instance, strategy.Change) (string, bool, error)

// defaultRules returns each computed attribute to its default when it is removed from a
// config. None of them replaces the instance: what only a create can set stays as it is.
func defaultRules[M any](open func(M, string) (*Instance, error)) []strategy.Rule {
	revert := func(path string, ask answer) strategy.Rule {
		return strategy.RevertToAnswer(path, func(ctx context.Context, meta M, c strategy.Change) (string, bool, error) {
			vm, err := rules.Handle(open, meta, c)
			if err != nil {
				return "", false, err
			}
			return ask(ctx, vm, c)
		})
	}
	all := []strategy.Rule{
		strategy.RevertTo(bootParams+"resource_policies", []string{}),
		strategy.RevertTo(bootParams+"labels", map[string]string{}),
		strategy.RevertTo(nicField+"ipv6_access_config.*.external_ipv6", ""),
		revert(nicField+"access_config.*.nat_ip", ephemeralAddress),
		revert(nicField+"access_config.*.network_tier", defaultTier),
		revert(maintenancePath, defaultMaintenance),
		revert("min_cpu_platform", func(_ context.Context, _ *Instance, c strategy.Change) (string, bool, error) {
			return "", confidentialTechnology(c, after) != "SEV_SNP", nil // which runs on one platform only
		}),
		revert("service_account.*.email", func(_ context.Context, _ *Instance, c strategy.Change) (string, bool, error) {
			return "default", !accountEmail.Equal(oldOf[string](c), "default"), nil
		}),
	}
	for _, path := range []string{
		bootParams + "size", bootParams + "provisioned_iops", bootParams + "provisioned_throughput",
		"scratch_disk.*.size", nicField + "internal_ipv6_prefix_length",
	} {
		all = append(all, strategy.ZeroIsUnset(path))
	}
	return all
}

// ephemeralAddress lets go of the address, unless that is known to be ephemeral already.
func ephemeralAddress(ctx context.Context, vm *Instance, c strategy.Change) (string, bool, error) {
	if oldOf[string](c) == "" {
		return "", false, nil
	}
	ephemeral, err := vm.isEphemeral(ctx, oldOf[string](c))
	if denied(err) {
		err = nil
	}
	return "", !ephemeral, err
}

// defaultTier answers with the project's tier. A configured address has a tier of its own.
func defaultTier(ctx context.Context, vm *Instance, c strategy.Change) (string, bool, error) {
	if configured(c.Sibling("nat_ip")) != "" {
		return "", false, nil
	}
	project, err := lookUp(ctx, vm.api, func(ctx context.Context, api FullAPI) (*compute.Project, error) {
		return api.Project(ctx, vm.ref.Project)
	})
	if denied(err) {
		err = nil
	}
	tier := orZero(project).DefaultNetworkTier
	return tier, tier != "", err
}

func defaultMaintenance(ctx context.Context, vm *Instance, c strategy.Change) (string, bool, error) {
	gpus, err := hasGPUs(ctx, vm, c)
	if gpus || isPreemptible(c.At("scheduling")) || confidentialTechnology(c, after) != "" {
		return terminate, true, err
	}
	return migrate, true, err
}
