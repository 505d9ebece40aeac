package gcetest

import (
	"cmp"
	"slices"

	"google.golang.org/api/compute/v1"
)

func (c *Cloud) addAccess(p place, nic *compute.NetworkInterface, access *compute.AccessConfig, status string) *failure {
	const field = "resource.natIP"
	taken := func(other *compute.NetworkInterface) bool {
		return slices.ContainsFunc(other.AccessConfigs, func(a *compute.AccessConfig) bool { return a.NatIP == access.NatIP })
	}
	switch ip := access.NatIP; {
	case len(nic.AccessConfigs) > 0:
		return badRequest("At most one access config currently supported.")
	case ip == "":
	case !isIPv4(ip) || isEphemeral(ip):
		return invalid(field, ip, "The specified external IP address '"+ip+"' was not found in region '"+p.regionName()+"'.")
	case c.anyInterface(taken):
		return invalid(field, ip, "The specified external IP address is already in use.")
	}
	access.Kind, access.Name = "compute#accessConfig", cmp.Or(access.Name, "External NAT")
	access.Type, access.NetworkTier = cmp.Or(access.Type, "ONE_TO_ONE_NAT"), cmp.Or(access.NetworkTier, "PREMIUM")
	c.leaseAddress(access, status)
	nic.AccessConfigs = []*compute.AccessConfig{access}
	return checkAccess(access)
}

func checkAccess(access *compute.AccessConfig) *failure {
	if access.PublicPtrDomainName != "" && !access.SetPublicPtr {
		return invalid("resource.publicPtrDomainName", access.PublicPtrDomainName, "Can be set only if setPublicPtr is enabled.")
	}
	return cmp.Or(
		oneOf("resource.type", access.Type, "ONE_TO_ONE_NAT"),
		oneOf("resource.networkTier", access.NetworkTier, "PREMIUM", "STANDARD", "FIXED_STANDARD"),
	)
}

func addAccessConfig(c *Cloud, r *request, spec *compute.Instance) *failure {
	var in compute.AccessConfig
	nic, _, f := c.findInterface(r, spec)
	if f = cmp.Or(f, decode(r, &in)); f != nil {
		return f
	}
	return c.addAccess(r.place, nic, &in, spec.Status)
}

func deleteAccessConfig(c *Cloud, r *request, spec *compute.Instance) *failure {
	nic, _, f := c.findInterface(r, spec)
	if f = cmp.Or(f, r.need("accessConfig")); f != nil {
		return f
	}
	if name := r.Params.Get("accessConfig"); len(nic.AccessConfigs) == 0 || nic.AccessConfigs[0].Name != name {
		return invalid("accessConfig", name, "No access config found with that name.")
	}
	nic.AccessConfigs = nil
	return nil
}

// updateAccessConfig patches the PTR record. An address or tier needs a new config.
func updateAccessConfig(c *Cloud, r *request, spec *compute.Instance) *failure {
	nic, _, f := c.findInterface(r, spec)
	if f != nil {
		return f
	}
	if len(nic.AccessConfigs) == 0 {
		return badRequest("The network interface has no access config.")
	}
	was, access := nic.AccessConfigs[0], copyOf(nic.AccessConfigs[0])
	if f := decode(r, access); f != nil {
		return f
	}
	if access.Name != was.Name || access.NatIP != was.NatIP || access.NetworkTier != was.NetworkTier {
		return badRequest("The name, address and network tier of an access config cannot be updated.")
	}
	nic.AccessConfigs = []*compute.AccessConfig{access}
	return checkAccess(access)
}
