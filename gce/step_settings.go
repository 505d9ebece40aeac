package gce

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// entries holds the keys of a map that an update changes; nil is no such key.
// Writing only those leaves alone what others have added since the plan.
type entries map[string]*string

// changedEntries returns the new entries of a map attribute.
func changedEntries(c strategy.Change) entries {
	changed := entries{}
	for _, e := range c.Elements() {
		if !e.Changed() {
			continue
		}
		changed[e.Key] = nil
		if !e.New.IsNull() {
			value := newOf[string](e)
			changed[e.Key] = &value
		}
	}
	return changed
}

// from returns what m has under e's keys.
func (e entries) from(m map[string]string) entries {
	out := entries{}
	for key := range e {
		out[key] = nil
		if value, ok := m[key]; ok {
			out[key] = &value
		}
	}
	return out
}

// onto returns m with e's entries.
func (e entries) onto(m map[string]string) map[string]string {
	out := map[string]string{}
	maps.Copy(out, m)
	for key, value := range e {
		delete(out, key)
		if value != nil {
			out[key] = *value
		}
	}
	return out
}

func changedLabels(v *view) entries {
	changed := changedEntries(v.changes.At("labels"))
	delete(changed, strategy.MarkerKey)
	return changed
}

var labels = setting[entries]{
	Read: reads(func(v *view) entries { return changedLabels(v).from(v.now.Labels) }),
	Want: wants(changedLabels),
	Write: writes(func(ctx context.Context, v *view, e entries) error {
		return v.setLabels(ctx, v.now, e.onto(v.now.Labels))
	}),
}

const startupScript = "startup-script"

func changedMetadata(v *view) entries {
	changed := changedEntries(v.changes.At("metadata"))
	if newOf[string](v.changes.At("metadata_startup_script")) != "" {
		delete(changed, startupScript) // it has moved there
	}
	return changed
}

func metadataOf(vm *compute.Instance) map[string]string {
	m := map[string]string{}
	for _, item := range orZero(vm.Metadata).Items {
		m[item.Key] = orZero(item.Value)
	}
	return m
}

var metadata = setting[entries]{
	Read: reads(func(v *view) entries { return changedMetadata(v).from(metadataOf(v.now)) }),
	Want: wants(changedMetadata),
	Write: writes(func(ctx context.Context, v *view, e entries) error {
		body := &compute.Metadata{Fingerprint: orZero(v.now.Metadata).Fingerprint}
		merged := e.onto(metadataOf(v.now))
		for _, key := range slices.Sorted(maps.Keys(merged)) {
			value := merged[key]
			body.Items = append(body.Items, &compute.MetadataItems{Key: key, Value: &value})
		}
		return v.write(ctx, with(v.api.SetMetadata, body))
	}),
}

func stringSet(list []string) map[string]string {
	set := map[string]string{}
	for _, s := range list {
		set[s] = ""
	}
	return set
}

func changedTags(v *view) entries {
	c := v.changes.At("tags")
	old, new := stringSet(strategy.As[[]string](c.Old)), stringSet(strategy.As[[]string](c.New))
	changed := entries{}
	for tag := range old {
		if _, kept := new[tag]; !kept {
			changed[tag] = nil
		}
	}
	for tag, value := range new {
		if _, had := old[tag]; !had {
			changed[tag] = &value
		}
	}
	return changed
}

var tags = setting[entries]{
	Read: reads(func(v *view) entries { return changedTags(v).from(stringSet(orZero(v.now.Tags).Items)) }),
	Want: wants(changedTags),
	Write: writes(func(ctx context.Context, v *view, e entries) error {
		body := orZero(v.now.Tags)
		body.Items = slices.Sorted(maps.Keys(e.onto(stringSet(body.Items))))
		return v.write(ctx, with(v.api.SetTags, &body))
	}),
}

var deletionProtection = setting[bool]{
	Read: reads(func(v *view) bool { return v.now.DeletionProtection }),
	Want: wants(func(v *view) bool { return strategy.Attr[bool]("deletion_protection").New(v.changes) }),
	Write: writes(func(ctx context.Context, v *view, on bool) error {
		return v.write(ctx, with(v.api.SetDeletionProtection, on))
	}),
}

// properties have no call of their own.
type properties struct {
	Description  string
	CanIPForward bool
}

var otherProperties = setting[properties]{
	Read: reads(func(v *view) properties { return properties{v.now.Description, v.now.CanIpForward} }),
	Want: wants(func(v *view) properties {
		p := properties{v.now.Description, v.now.CanIpForward}
		assign(&p.Description, v.changes.At("description"))
		assign(&p.CanIPForward, v.changes.At("can_ip_forward"))
		return p
	}),
	Write: writes(func(ctx context.Context, v *view, p properties) error {
		return v.update(ctx, func(whole *compute.Instance) { whole.Description, whole.CanIpForward = p.Description, p.CanIPForward })
	}),
}

const resourceTags = "params.*.resource_manager_tags"

// resourceTagsStep is no setting, because the API never reports these tags. It ignores an
// empty map, so the first of them cannot be taken back.
func resourceTagsStep() step {
	set := func(ctx context.Context, vm *Instance, cs strategy.Changes) error {
		now, err := vm.get(ctx)
		if err != nil {
			return err
		}
		tags := strategy.Attr[map[string]string](resourceTags).New(cs)
		v := &view{Instance: vm, now: now}
		return againIfStale(v.update(ctx, func(whole *compute.Instance) { whole.Params = &compute.InstanceParams{ResourceManagerTags: tags} }))
	}
	return step{
		Name: "set resource manager tags", For: []string{resourceTags}, Optional: true, Do: set, Undo: strategy.Reverse(set),
		Irreversible: func(cs strategy.Changes) bool { return !hasElements(cs.At(resourceTags).Old) },
	}
}

func (v *view) policies(links []string) []string {
	var paths []string
	for _, link := range links {
		paths = append(paths, v.ref.regional("resourcePolicies", link))
	}
	slices.Sort(paths)
	return paths
}

var resourcePolicies = setting[[]string]{
	Read: reads(func(v *view) []string { return v.policies(v.now.ResourcePolicies) }),
	Want: wants(func(v *view) []string {
		return v.policies(strategy.As[[]string](v.changes.At("resource_policies").New))
	}),
	Write: writes(func(ctx context.Context, v *view, want []string) error {
		have := v.policies(v.now.ResourcePolicies)
		if gone := rules.Without(have, want); len(gone) > 0 {
			if err := v.write(ctx, with(v.api.RemoveResourcePolicies, &compute.InstancesRemoveResourcePoliciesRequest{ResourcePolicies: gone})); err != nil {
				return err
			}
		}
		if added := rules.Without(want, have); len(added) > 0 {
			return v.write(ctx, with(v.api.AddResourcePolicies, &compute.InstancesAddResourcePoliciesRequest{ResourcePolicies: added}))
		}
		return nil
	}),
}

type account = compute.InstancesSetServiceAccountRequest

func (v *view) account() account {
	if len(v.now.ServiceAccounts) == 0 {
		return account{}
	}
	return account{Email: v.now.ServiceAccounts[0].Email, Scopes: scopeURLs(v.now.ServiceAccounts[0].Scopes)}
}

func scopeURLs(scopes []string) []string {
	var urls []string
	for _, s := range scopes {
		urls = append(urls, scopeURL(s))
	}
	slices.Sort(urls)
	return slices.Compact(urls)
}

var serviceAccount = setting[account]{
	Read: reads((*view).account),
	Want: wants(func(v *view) account {
		c := v.changes.At("service_account")
		a := v.account()
		if !hasElements(c.New) {
			return account{}
		}
		assign(&a.Email, c.Get("email"))
		a.Email = cmp.Or(a.Email, "default")
		if scopes := c.Get("scopes"); scopes.Changed() {
			a.Scopes = scopeURLs(strategy.As[[]string](scopes.New))
		}
		return a
	}),
	Equal: func(have, want account) bool {
		return accountEmail.Equal(have.Email, want.Email) && slices.Equal(have.Scopes, want.Scopes)
	},
	Write: writes(func(ctx context.Context, v *view, a account) error {
		return v.write(ctx, with(v.api.SetServiceAccount, &a))
	}),
}

var shield = setting[compute.ShieldedInstanceConfig]{
	Read: reads(func(v *view) compute.ShieldedInstanceConfig { return orZero(v.now.ShieldedInstanceConfig) }),
	Want: wants(func(v *view) compute.ShieldedInstanceConfig {
		c := v.changes.At("shielded_instance_config")
		s := orZero(v.now.ShieldedInstanceConfig)
		uefi := hasUEFI(v.now)
		assign(&s.EnableSecureBoot, c.Get("enable_secure_boot"))
		assignOr(&s.EnableVtpm, c.Get("enable_vtpm"), uefi)
		assignOr(&s.EnableIntegrityMonitoring, c.Get("enable_integrity_monitoring"), uefi)
		return s
	}),
	Write: writes(func(ctx context.Context, v *view, s compute.ShieldedInstanceConfig) error {
		return v.write(ctx, with(v.api.UpdateShieldedInstanceConfig, explicitShield(s)))
	}),
}

var display = setting[bool]{
	Read: reads(func(v *view) bool { return orZero(v.now.DisplayDevice).EnableDisplay }),
	Want: wants(func(v *view) bool { return strategy.Attr[bool]("enable_display").New(v.changes) }),
	Write: writes(func(ctx context.Context, v *view, on bool) error {
		return v.write(ctx, with(v.api.UpdateDisplayDevice, &compute.DisplayDevice{EnableDisplay: on, ForceSendFields: []string{"EnableDisplay"}}))
	}),
}
