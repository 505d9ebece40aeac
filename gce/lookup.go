package gce

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"regexp"

	"google.golang.org/api/compute/v1"
)

// A FullAPI is an [API] with the reads that only a plan makes. [NewAPI] returns one. Given
// an API that lacks them, a plan makes none of the checks that need them.
type FullAPI interface {
	API
	Project(ctx context.Context, project string) (*compute.Project, error)
	Zone(ctx context.Context, project, zone string) (*compute.Zone, error)
	// Addresses lists the reservations of one IP address in a region.
	Addresses(ctx context.Context, project, region string, ip netip.Addr) ([]*compute.Address, error)
	// Find reads the network, subnet, disk type, GPU type, snapshot or resource policy with
	// a path such as "projects/P/global/networks/NAME". Any other path is no error.
	Find(ctx context.Context, path string) error
}

func (c client) Project(ctx context.Context, project string) (*compute.Project, error) {
	return c.s.Projects.Get(project).Context(ctx).Do()
}

func (c client) Zone(ctx context.Context, project, zone string) (*compute.Zone, error) {
	return c.s.Zones.Get(project, zone).Context(ctx).Do()
}

func (c client) Addresses(ctx context.Context, project, region string, ip netip.Addr) ([]*compute.Address, error) {
	list, err := c.s.Addresses.List(project, region).Filter(fmt.Sprintf("address = %q", ip.WithZone(""))).Context(ctx).Do()
	return orZero(list).Items, err
}

var resourcePath = regexp.MustCompile(`^projects/([^/]+)/(?:global|(?:zones|regions)/([^/]+))/(\w+)/([^/]+)$`)

func (c client) Find(ctx context.Context, path string) (err error) {
	m := resourcePath.FindStringSubmatch(path)
	if m == nil {
		return nil
	}
	switch project, location, collection, name := m[1], m[2], m[3], m[4]; collection {
	case "networks":
		_, err = c.s.Networks.Get(project, name).Context(ctx).Do()
	case "subnetworks":
		_, err = c.s.Subnetworks.Get(project, location, name).Context(ctx).Do()
	case "diskTypes":
		_, err = c.s.DiskTypes.Get(project, location, name).Context(ctx).Do()
	case "acceleratorTypes":
		_, err = c.s.AcceleratorTypes.Get(project, location, name).Context(ctx).Do()
	case "snapshots":
		_, err = c.s.Snapshots.Get(project, name).Context(ctx).Do()
	case "resourcePolicies":
		_, err = c.s.ResourcePolicies.Get(project, location, name).Context(ctx).Do()
	}
	return err
}

// lookUp makes one of the reads of a [FullAPI].
func lookUp[V any](ctx context.Context, api API, get func(context.Context, FullAPI) (V, error)) (v V, err error) {
	full, ok := api.(FullAPI)
	if !ok {
		return v, errNoFullAPI
	}
	return fetch(ctx, func(ctx context.Context) (V, error) { return get(ctx, full) })
}

// isMissing reports whether nothing has this path. It is false for the empty path.
func (vm *Instance) isMissing(ctx context.Context, path string) (bool, error) {
	_, err := lookUp(ctx, vm.api, func(ctx context.Context, api FullAPI) (bool, error) { return true, api.Find(ctx, path) })
	return statusOf(err) == http.StatusNotFound, unlessNotFound(err)
}

// isEphemeral reports whether an external address of the instance has no reservation.
func (vm *Instance) isEphemeral(ctx context.Context, address string) (bool, error) {
	ip, err := netip.ParseAddr(address)
	if err != nil {
		return false, err
	}
	found, err := lookUp(ctx, vm.api, func(ctx context.Context, api FullAPI) ([]*compute.Address, error) {
		return api.Addresses(ctx, vm.ref.Project, regionOf(vm.ref.Zone), ip)
	})
	return err == nil && len(found) == 0, err
}
