package gcetest

import (
	"encoding/json"
	"regexp"
	"slices"

	"google.golang.org/api/compute/v1"
)

// checkPresent refuses a link to something that a test has marked missing.
func (c *Cloud) checkPresent(links ...string) *failure {
	for _, link := range links {
		if path := pathOf(link); c.missing[path] || c.missing[nameOf(path)] {
			return notFound(path)
		}
	}
	return nil
}

// checkReferences is checkPresent for all that an instance and its new disks name.
func (c *Cloud) checkReferences(spec *compute.Instance, created map[string]*compute.Disk) *failure {
	links := slices.Clone(spec.ResourcePolicies)
	for _, nic := range spec.NetworkInterfaces {
		links = append(links, nic.Network, nic.Subnetwork)
	}
	for _, disk := range created {
		links = append(append(links, disk.SourceSnapshot), disk.ResourcePolicies...)
	}
	return c.checkPresent(links...)
}

func getSnapshot(c *Cloud, r *request) (json.Marshaler, *failure) {
	return &compute.Snapshot{Kind: "compute#snapshot", Name: r.Name}, c.checkPresent(ref{r.project, global, "snapshots", r.Name}.path())
}

func getResourcePolicy(c *Cloud, r *request) (json.Marshaler, *failure) {
	return &compute.ResourcePolicy{Kind: "compute#resourcePolicy", Name: r.Name}, c.checkPresent(ref{r.project, r.inRegion(), "resourcePolicies", r.Name}.path())
}

func getAcceleratorType(_ *Cloud, r *request) (json.Marshaler, *failure) {
	if attachableGPUs[r.Name] == nil {
		return nil, notFound(r.path())
	}
	return &compute.AcceleratorType{Kind: "compute#acceleratorType", Name: r.Name, SelfLink: base + r.path()}, nil
}

var addressFilter = regexp.MustCompile(`^address ?= ?"([^"]+)"$`)

func listAddresses(_ *Cloud, r *request) (json.Marshaler, *failure) {
	m := addressFilter.FindStringSubmatch(r.Params.Get("filter"))
	if m == nil {
		return nil, invalid("filter", r.Params.Get("filter"), "This fake lists addresses only by address.")
	}
	list := &compute.AddressList{Kind: "compute#addressList"}
	if !isEphemeral(m[1]) {
		list.Items = []*compute.Address{{Kind: "compute#address", Name: "reserved", Address: m[1]}}
	}
	return list, nil
}
