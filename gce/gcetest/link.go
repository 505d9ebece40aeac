package gcetest

import (
	"cmp"
	"regexp"
	"strings"
)

const (
	// base turns a path into a link, whichever host the request came to.
	base = "https://www.googleapis.com/compute/v1/"

	projectNumber  = 123456789012
	defaultAccount = "123456789012-compute@developer.gserviceaccount.com"

	nameSyntax = `[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?`
)

var (
	namePattern    = regexp.MustCompile(`^` + nameSyntax + `$`)
	projectPattern = regexp.MustCompile(`^[a-z0-9][-a-z0-9.:]*$`)
	zonePattern    = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)+$`)
	linkPattern    = regexp.MustCompile(`^(?:https?://[^/]+/compute/\w+/|/)?(?:projects/([^/]+)/)?(global|(?:zones|regions)/[^/]+)/(\w+(?:/family)?)/([^/]+)$`)
)

func checkName(field, name string) *failure {
	if namePattern.MatchString(name) {
		return nil
	}
	return invalid(field, name, "Must be a match of regex '(?:"+nameSyntax+")'")
}

// A place is a project and a zone or region in it.
type place struct{ project, zone, region string }

func (p place) zonePath() string { return "projects/" + p.project + "/zones/" + p.zone }

func (p place) zonal(collection, name string) string {
	return p.zonePath() + "/" + collection + "/" + name
}

func (p place) regionName() string {
	if p.zone == "" {
		return p.region
	}
	return p.zone[:strings.LastIndexByte(p.zone, '-')]
}

// A ref is a full or partial URL, taken apart.
type ref struct{ project, scope, collection, name string }

func (r ref) path() string {
	return "projects/" + r.project + "/" + r.scope + "/" + r.collection + "/" + r.name
}

// Scopes that a ref may have to be in.
func (p place) inZone() string   { return "zones/" + p.zone }
func (p place) inRegion() string { return "regions/" + p.regionName() }

const global = "global"

// parseRef reads the URL of a resource in a scope and collection. Like the API,
// it takes no bare name.
func (p place) parseRef(field, url, scope, collection string) (ref, *failure) {
	if url == "" {
		return ref{}, required(field)
	}
	m := linkPattern.FindStringSubmatch(url)
	if m == nil || m[3] != collection || !namePattern.MatchString(m[4]) {
		return ref{}, invalid(field, url, "The URL is malformed.")
	}
	if m[2] != scope {
		return ref{}, invalid(field, url, "The resource must be in '"+scope+"'.")
	}
	return ref{cmp.Or(m[1], p.project), scope, collection, m[4]}, nil
}

func pathOf(link string) string { return strings.TrimPrefix(link, base) }

func nameOf(link string) string { return link[strings.LastIndexByte(link, '/')+1:] }
