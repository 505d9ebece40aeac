package gcetest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"
)

func (r *rig) patchNIC(patch compute.NetworkInterface) write {
	patch.Fingerprint = r.nic().Fingerprint
	return r.vms.UpdateNetworkInterface(project, zone, "vm", "nic0", &patch)
}

func TestExternalAddresses(t *testing.T) {
	const reserved = "203.0.113.7"
	r := with(t, external(""))
	address := func() string { return r.nic().AccessConfigs[0].NatIP }
	add := func(ip string) write {
		return r.vms.AddAccessConfig(project, zone, "vm", "nic0", &compute.AccessConfig{NatIP: ip})
	}
	patch := func(access compute.AccessConfig) write {
		return r.vms.UpdateAccessConfig(project, zone, "vm", "nic0", &access)
	}
	first := address()
	require.NotEmpty(t, first)
	r.must(r.stop())
	assert.Empty(t, address())
	r.must(r.start())
	assert.NotContains(t, []string{"", first}, address())

	r.refuses(r.patchNIC(compute.NetworkInterface{AccessConfigs: []*compute.AccessConfig{{NatIP: reserved}}}), "Updating this field is not supported")
	r.refuses(add(reserved), "At most one access config")
	r.refuses(r.vms.DeleteAccessConfig(project, zone, "vm", "external-nat", "nic0"), "No access config")
	r.refuses(r.vms.DeleteAccessConfig(project, zone, "vm", "External NAT", "nic1"), "No network interface")
	r.must(r.vms.DeleteAccessConfig(project, zone, "vm", "External NAT", "nic0"))
	r.refuses(patch(compute.AccessConfig{}), "no access config")
	r.refuses(add(first), "was not found in region")
	r.must(add(reserved), r.stop())
	assert.Equal(t, reserved, address())
	r.refuses(r.insert(named("other"), external(reserved)), "already in use")

	r.refuses(patch(compute.AccessConfig{NetworkTier: "STANDARD"}), "cannot be updated")
	r.refuses(patch(compute.AccessConfig{PublicPtrDomainName: "a.example."}), "setPublicPtr")
	r.must(patch(compute.AccessConfig{PublicPtrDomainName: "a.example.", SetPublicPtr: true}))
	assert.Equal(t, "a.example.", r.nic().AccessConfigs[0].PublicPtrDomainName)
}

func TestAliasRanges(t *testing.T) {
	r := with(t)
	aliases := func(ranges ...string) write {
		patch := compute.NetworkInterface{ForceSendFields: []string{"AliasIpRanges"}}
		for _, text := range ranges {
			patch.AliasIpRanges = append(patch.AliasIpRanges, &compute.AliasIpRange{IpCidrRange: text})
		}
		return r.patchNIC(patch)
	}
	r.must(aliases("10.1.0.5", "/24"))
	r.must(r.patchNIC(compute.NetworkInterface{}))
	got := r.nic().AliasIpRanges
	require.Len(t, got, 2, "a patch keeps what it leaves out")
	assert.Equal(t, "10.1.0.5/32", got[0].IpCidrRange)
	assert.Regexp(t, `^10\.\d+\.\d+\.0/24$`, got[1].IpCidrRange)
	r.refuses(aliases("10.2.0.0/24"), "simultaneously add and remove")
	r.refuses(aliases("many"), "CIDR range")
	r.must(aliases())
	assert.Empty(t, r.nic().AliasIpRanges)
}

func TestStackType(t *testing.T) {
	r := with(t)
	r.must(r.patchNIC(compute.NetworkInterface{StackType: "IPV4_IPV6"}))
	assert.NotEmpty(t, r.nic().Ipv6Address)
	r.must(r.patchNIC(compute.NetworkInterface{Ipv6AccessConfigs: []*compute.AccessConfig{{}}}))
	assert.NotEmpty(t, r.nic().Ipv6AccessConfigs[0].ExternalIpv6)
	r.must(r.patchNIC(compute.NetworkInterface{StackType: "IPV4_ONLY"}))
	assert.Empty(t, r.nic().Ipv6AccessConfigs)
}

func TestMoveToAnotherNetwork(t *testing.T) {
	move := compute.NetworkInterface{Network: "global/networks/vpc", Subnetwork: "regions/us-central1/subnetworks/back", NetworkIP: "10.5.0.2"}
	r := with(t)
	r.refuses(r.vms.UpdateNetworkInterface(project, zone, "vm", "nic0", &move), "400 required")
	r.refuses(r.patchNIC(move), "only while the instance is stopped")
	r.must(r.stop())
	r.refuses(r.patchNIC(compute.NetworkInterface{NetworkIP: "10.5.0.2"}), "only together with")
	r.refuses(r.patchNIC(compute.NetworkInterface{NicType: "GVNIC"}), "cannot be changed")
	r.must(r.patchNIC(move))
	assert.Equal(t, "10.5.0.2", r.nic().NetworkIP)
	r.refuses(r.insert(named("other"), nic(move)), "already being used")

	subnet, err := r.api.Subnetworks.Get(project, "us-central1", "back").Do()
	require.NoError(t, err)
	network, err := r.api.Networks.Get(project, "vpc").Do()
	require.NoError(t, err)
	assert.Equal(t, []string{network.SelfLink, subnet.SelfLink}, []string{r.nic().Network, r.nic().Subnetwork})
	assert.Equal(t, network.SelfLink, subnet.Network)
}

func TestLinksLeadSomewhere(t *testing.T) {
	r := with(t, func(vm *compute.Instance) { vm.ServiceAccounts = []*compute.ServiceAccount{{Email: "default"}} })
	z, err := r.api.Zones.Get(project, zone).Do()
	require.NoError(t, err)
	assert.Equal(t, r.vm().Zone, z.SelfLink)
	p, err := r.api.Projects.Get(project).Do()
	require.NoError(t, err)
	assert.Equal(t, r.vm().ServiceAccounts[0].Email, p.DefaultServiceAccount)
	d, err := r.api.DiskTypes.Get(project, zone, "pd-standard").Do()
	require.NoError(t, err)
	assert.Equal(t, r.Disk("vm").Type, d.SelfLink)
	_, err = r.api.DiskTypes.Get(project, zone, "floppy").Do()
	assert.Contains(t, describe(err), "404 notFound")
}
