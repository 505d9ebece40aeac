package gcetest

import (
	"slices"

	"google.golang.org/api/compute/v1"
)

const policiesField = "resource.resourcePolicies"

// withPolicies returns the resource policies of an instance or disk that has some
// and is given more.
func (p place) withPolicies(have, urls []string) ([]string, *failure) {
	for _, url := range urls {
		ref, f := p.parseRef(policiesField, url, p.inRegion(), "resourcePolicies")
		if f != nil {
			return nil, f
		}
		if len(have) > 0 {
			return nil, invalid(policiesField, url, "A resource can have only one resource policy.")
		}
		have = []string{base + ref.path()}
	}
	return have, nil
}

// policies returns the resource policies that r's body lists.
func (r *request) policies() ([]string, *failure) {
	var in struct{ ResourcePolicies []string }
	f := decode(r, &in)
	if f == nil && len(in.ResourcePolicies) == 0 {
		f = required(policiesField)
	}
	return in.ResourcePolicies, f
}

func (r *request) addPolicies(have []string) ([]string, *failure) {
	urls, f := r.policies()
	if f != nil {
		return nil, f
	}
	return r.withPolicies(have, urls)
}

func (r *request) removePolicies(have []string) ([]string, *failure) {
	urls, f := r.policies()
	for _, url := range urls {
		ref, f := r.parseRef(policiesField, url, r.inRegion(), "resourcePolicies")
		if f != nil {
			return nil, f
		}
		if !slices.Contains(have, base+ref.path()) {
			return nil, invalid(policiesField, url, "The resource policy is not attached to the resource.")
		}
		have = nil
	}
	return have, f
}

func (p place) putPolicies(spec *compute.Instance, urls []string) (f *failure) {
	spec.ResourcePolicies, f = p.withPolicies(nil, urls)
	return f
}
