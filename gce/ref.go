package gce

import (
	"fmt"
	"regexp"
	"strings"
)

// A Ref names an instance or another zonal resource.
type Ref struct{ Project, Zone, Name string }

// ParseID reads the id of an instance: its link, its path
// ("projects/P/zones/Z/instances/NAME"), or "P/Z/NAME".
func ParseID(id string) (Ref, error) {
	if ref, ok := parseZonal(strings.TrimSpace(id), "instances"); ok {
		return ref, nil
	}
	if m := shortID.FindStringSubmatch(strings.TrimSpace(id)); m != nil {
		return Ref{m[1], m[2], m[3]}, nil
	}
	return Ref{}, fmt.Errorf("%q is not the id of an instance: write projects/PROJECT/zones/ZONE/instances/NAME", id)
}

// String returns the path of the instance that r names.
func (r Ref) String() string { return r.zonal("instances", r.Name) }

var (
	shortID   = regexp.MustCompile(`^([^/]+)/([^/]+-[^/]+)/([^/]+)$`)
	zonalPath = regexp.MustCompile(`^(?:.*/)?projects/([^/]+)/zones/([^/]+)/([^/]+)/([^/]+)$`)
)

func parseZonal(link, collection string) (Ref, bool) {
	m := zonalPath.FindStringSubmatch(link)
	if m == nil || m[3] != collection {
		return Ref{}, false
	}
	return Ref{m[1], m[2], m[4]}, true
}

func (r Ref) named(name string) Ref { return Ref{r.Project, r.Zone, name} }

// The API takes no bare name. These complete a name or a partial path with r's
// project and location.

func (r Ref) zonal(collection, name string) string {
	return r.complete("zones/"+r.Zone, collection, name)
}

func (r Ref) regional(collection, name string) string {
	return r.complete("regions/"+regionOf(r.Zone), collection, name)
}

func (r Ref) global(collection, name string) string { return r.complete("global", collection, name) }

func (r Ref) complete(scope, collection, name string) string {
	switch path := pathOf(name); {
	case name == "" || strings.HasPrefix(path, "projects/") || strings.Contains(path, "://"):
		return path
	case !strings.Contains(strings.TrimPrefix(path, collection+"/"), "/"):
		return "projects/" + r.Project + "/" + scope + "/" + collection + "/" + nameOf(path)
	default:
		return "projects/" + r.Project + "/" + path
	}
}

var linkStart = regexp.MustCompile(`^(?:(?:https:)?//(?:www|compute|cloudkms)\.googleapis\.com(?:/compute)?(?:/(?:v1|alpha|beta))?)?/`)

// pathOf drops the host and the API version from one of Google's links.
func pathOf(link string) string { return link[len(linkStart.FindString(link)):] }

func nameOf(link string) string { return link[strings.LastIndexByte(link, '/')+1:] }

func regionOf(zone string) string { return zone[:max(strings.LastIndexByte(zone, '-'), 0)] }
