package gcetest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"
)

func TestLabels(t *testing.T) {
	many := func(n int) map[string]string {
		labels := map[string]string{}
		for i := range n {
			labels[fmt.Sprint("k", i)] = ""
		}
		return labels
	}
	r := with(t)
	r.must(r.setLabels(many(64)))
	r.must(r.setLabels(map[string]string{strings.Repeat("é", 63): "日本-1_"}))
	assert.Len(t, r.vm().Labels, 1, "the whole set is replaced")
	r.refuses(r.setLabels(many(65)), "at most 64")
	for _, key := range []string{"", "1a", "Env", "a.b", strings.Repeat("k", 64)} {
		r.refuses(r.setLabels(map[string]string{key: ""}), "Label key")
	}
	for _, value := range []string{"v1:a", "A", strings.Repeat("v", 64)} {
		r.refuses(r.setLabels(map[string]string{"k": value}), "Label value")
	}
}

func TestFingerprints(t *testing.T) {
	r := with(t)
	was := r.vm()
	for _, call := range []write{
		r.setLabels(map[string]string{"a": "b"}),
		r.vms.SetMetadata(project, zone, "vm", &compute.Metadata{Fingerprint: was.Metadata.Fingerprint, Items: []*compute.MetadataItems{{Key: "a"}}}),
		r.vms.SetTags(project, zone, "vm", &compute.Tags{Fingerprint: was.Tags.Fingerprint, Items: []string{"web", "db"}}),
		r.patchNIC(compute.NetworkInterface{StackType: "IPV4_IPV6"}),
		r.api.Disks.SetLabels(project, zone, "vm", &compute.ZoneSetLabelsRequest{LabelFingerprint: r.Disk("vm").LabelFingerprint, Labels: map[string]string{"a": "b"}}),
	} {
		update := r.update()
		r.must(call) // the changes before it left its fingerprint alone
		r.refuses(call, "412 conditionNotMet")
		r.refuses(update, "412 conditionNotMet")
	}
	assert.Equal(t, []string{"db", "web"}, r.vm().Tags.Items)

	patch := r.patchNIC(compute.NetworkInterface{})
	r.must(r.stop())
	r.refuses(patch, "412 conditionNotMet")
}

func TestMetadataAndTagLimits(t *testing.T) {
	r := with(t)
	metadata := func(size int, keys ...string) write {
		in := &compute.Metadata{Fingerprint: r.vm().Metadata.Fingerprint}
		for _, key := range keys {
			in.Items = append(in.Items, &compute.MetadataItems{Key: key, Value: googleapi.String(strings.Repeat("x", size))})
		}
		return r.vms.SetMetadata(project, zone, "vm", in)
	}
	r.refuses(metadata(1, "a b"), "regex")
	r.refuses(metadata(1, "a", "a"), "duplicate key")
	r.refuses(metadata(256<<10+1, "a"), "too large")
	r.refuses(metadata(256<<10, "a", "b"), "total size")
	r.refuses(r.vms.SetTags(project, zone, "vm", &compute.Tags{Items: []string{"Web"}}), "regex")
}

func TestSettingsThatNeedAStop(t *testing.T) {
	const scope = "https://www.googleapis.com/auth/cloud-platform"
	r := with(t)
	account := func(email string, scopes ...string) write {
		return r.vms.SetServiceAccount(project, zone, "vm", &compute.InstancesSetServiceAccountRequest{Email: email, Scopes: scopes})
	}
	shield := func(config compute.ShieldedInstanceConfig) write {
		return r.vms.UpdateShieldedInstanceConfig(project, zone, "vm", &config)
	}
	calls := []write{
		account("default", scope, scope),
		shield(compute.ShieldedInstanceConfig{EnableSecureBoot: true}),
		r.vms.UpdateDisplayDevice(project, zone, "vm", &compute.DisplayDevice{EnableDisplay: true}),
		r.setPlatform("Intel Ice Lake"), r.setType("n2-standard-4"), r.setGPUs(nil),
	}
	for _, call := range calls {
		r.refuses(call, "400 resourceNotReady")
	}
	r.must(r.stop())
	r.must(calls...)
	assert.Equal(t, []*compute.ServiceAccount{{Email: "123456789012-compute@developer.gserviceaccount.com", Scopes: []string{scope}}}, r.vm().ServiceAccounts)

	r.must(shield(compute.ShieldedInstanceConfig{}), r.vms.UpdateDisplayDevice(project, zone, "vm", &compute.DisplayDevice{}))
	assert.True(t, r.vm().ShieldedInstanceConfig.EnableSecureBoot, "a false that is not sent changes nothing")
	assert.True(t, r.vm().DisplayDevice.EnableDisplay)
	r.must(shield(compute.ShieldedInstanceConfig{ForceSendFields: []string{"EnableSecureBoot"}}))
	assert.False(t, r.vm().ShieldedInstanceConfig.EnableSecureBoot)
	r.refuses(shield(compute.ShieldedInstanceConfig{ForceSendFields: []string{"EnableVtpm"}}), "requires vTPM")

	r.refuses(account("default", "cloud-platform"), "scopes are invalid")
	r.refuses(account("robot"), "email")
	r.must(account(""))
	assert.Empty(t, r.vm().ServiceAccounts)
}

func TestDeletionProtection(t *testing.T) {
	r := with(t)
	r.must(r.vms.SetDeletionProtection(project, zone, "vm")) // true unless told otherwise
	r.refuses(r.delete(), "protected against deletion")
	r.must(r.vms.SetDeletionProtection(project, zone, "vm").DeletionProtection(false), r.delete())
	assert.Nil(t, r.vm())
}

func TestResourcePolicies(t *testing.T) {
	const policies = "regions/us-central1/resourcePolicies/"
	r := with(t)
	add := func(urls ...string) write {
		return r.vms.AddResourcePolicies(project, zone, "vm", &compute.InstancesAddResourcePoliciesRequest{ResourcePolicies: urls})
	}
	remove := func(urls ...string) write {
		return r.vms.RemoveResourcePolicies(project, zone, "vm", &compute.InstancesRemoveResourcePoliciesRequest{ResourcePolicies: urls})
	}
	r.must(add(policies + "a"))
	r.refuses(add(policies+"b"), "only one")
	r.refuses(remove(policies+"b"), "not attached")
	for _, call := range []func(...string) write{add, remove} {
		r.refuses(call(), "400 required")
		r.refuses(call("a"), "malformed")
	}
	r.must(remove(policies+"a"), add(policies+"b"))
	assert.Equal(t, []string{links + "p/" + policies + "b"}, r.vm().ResourcePolicies)
}

func TestUpdate(t *testing.T) {
	type vm = compute.Instance
	describe := func(v *vm) { v.Description, v.CanIpForward = "router", true }
	r := newRig(t, slow)
	r.must(r.insert(external(""), func(v *vm) { v.Labels = map[string]string{"a": "b"} }))

	r.must(r.update().MostDisruptiveAllowedAction("NO_EFFECT"))
	r.refuses(r.update(describe).MostDisruptiveAllowedAction("NO_EFFECT"), "requires the action REFRESH")
	r.refuses(r.update(describe, machine("n2-standard-4")).MostDisruptiveAllowedAction("REFRESH"), "requires the action RESTART")
	r.refuses(r.update(describe, machine("n4-standard-2")), "cannot be used by")
	r.refuses(r.update().MinimalAction("REPLACE"), "Must be one of")
	r.refuses(r.update(func(v *vm) { v.Fingerprint = "" }), "400 required")
	for field, change := range map[string]change{
		"name":                       named("other"),
		"hostname":                   func(v *vm) { v.Hostname = "a.example" },
		"networkInterfaces":          func(v *vm) { v.NetworkInterfaces = nil },
		"disks":                      func(v *vm) { v.Disks = nil },
		"confidentialInstanceConfig": confidential("SEV"),
		"reservationAffinity":        func(v *vm) { v.ReservationAffinity = &compute.ReservationAffinity{Key: "k"} },
		"keyRevocationActionType":    func(v *vm) { v.KeyRevocationActionType = "STOP" },
	} {
		r.refuses(r.update(change), "field 'resource."+field+"'")
	}

	r.must(r.update(describe, func(v *vm) { v.Labels = nil }).MostDisruptiveAllowedAction("REFRESH"))
	assert.True(t, r.vm().CanIpForward)
	assert.Empty(t, r.vm().Labels, "what is left out is deleted")

	r.must(r.update(machine("n2-standard-4")))
	assert.Equal(t, "PROVISIONING@0 STAGING@5 RUNNING@10 STOPPING@10 TERMINATED@43 STAGING@43 RUNNING@53", r.history(), "unless forbidden, it restarts")

	r.must(r.suspend())
	r.refuses(r.update(machine("n2-standard-2")), "resourceNotReady")
}

func TestUpdateChangesTypeAndSchedulingAtOnce(t *testing.T) {
	r := with(t, machine("e2-standard-2"), diskType("pd-balanced"))
	r.must(r.stop())
	r.must(r.update(machine("g2-standard-4"), terminate).MostDisruptiveAllowedAction("REFRESH"))
	assert.Equal(t, "TERMINATED", r.vm().Status)
	r.must(r.start())
	r.must(r.update().MostDisruptiveAllowedAction("NO_EFFECT")) // built-in GPUs sent back are no change
}
