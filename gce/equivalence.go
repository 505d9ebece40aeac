package gce

import (
	"cmp"
	"net/netip"
	"regexp"
	"strings"

	"github.com/inplace/inplace/diffsuppress"
)

// SelfLink matches a configured name, partial path or link with the link in
// state. The host and the API version do not count; project and location do. A
// KMS key matches any of its versions. It is one-way.
//
// Equal does not compare the leading parts that the configuration leaves out.
// Suppress fills them from the siblings project, zone and region (or the zone's
// region), and a subnet's project from subnetwork_project, so "default" differs
// from another project's "default". A project's number differs from its id.
func SelfLink() diffsuppress.Relation { return selfLink }

var (
	reference  = diffsuppress.Reference()
	keyVersion = regexp.MustCompile(`(/cryptoKeys/[^/]+)/cryptoKeyVersions/[^/]+$`)

	selfLink = diffsuppress.OneWayWithSiblings("Google Cloud link, path or name", func(old, new string, sibling diffsuppress.Siblings) bool {
		old, new = pathOf(old), pathOf(new)
		if !strings.Contains(new, "cryptoKeyVersions/") {
			old = keyVersion.ReplaceAllString(old, "$1")
		}
		return old != "" && reference.EqualWithSiblings(old, new, func(name string) string {
			value := sibling(name)
			switch {
			case name == "region" && value == "":
				return regionOf(nameOf(sibling("zone")))
			case name == "project" && strings.Contains(old, "/subnetworks/"):
				return cmp.Or(sibling("subnetwork_project"), value)
			}
			return value
		})
	})
)

// MinCPUPlatform compares minimum CPU platforms in any letter case and spacing.
// "Automatic" equals no platform, which is how it reads back.
func MinCPUPlatform() diffsuppress.Equivalence { return minCPUPlatform }

var minCPUPlatform = diffsuppress.Canonical("minimum CPU platform", func(s string) (string, bool) {
	return strings.ToLower(platformName(s)), true
})

const automatic = "Automatic"

// platformName tidies a platform for the API. It returns "" for none.
func platformName(s string) string {
	if s = strings.Join(strings.Fields(s), " "); strings.EqualFold(s, automatic) {
		return ""
	}
	return s
}

// Scope treats an alias such as "storage-ro" as equal to the URL of the OAuth
// scope that it stands for. For a set of scopes, give it to
// [diffsuppress.Unordered].
func Scope() diffsuppress.Equivalence { return scope }

var scope = diffsuppress.Canonical("OAuth scope or its alias", func(s string) (string, bool) { return scopeURL(s), true })

var scopeAliases = map[string]string{
	"bigquery":              "bigquery",
	"cloud-platform":        "cloud-platform",
	"cloud-source-repos":    "source.full_control",
	"cloud-source-repos-ro": "source.read_only",
	"compute-ro":            "compute.readonly",
	"compute-rw":            "compute",
	"datastore":             "datastore",
	"logging-write":         "logging.write",
	"monitoring":            "monitoring",
	"monitoring-read":       "monitoring.read",
	"monitoring-write":      "monitoring.write",
	"pubsub":                "pubsub",
	"service-control":       "servicecontrol",
	"service-management":    "service.management.readonly",
	"sql":                   "sqlservice",
	"sql-admin":             "sqlservice.admin",
	"storage-full":          "devstorage.full_control",
	"storage-ro":            "devstorage.read_only",
	"storage-rw":            "devstorage.read_write",
	"taskqueue":             "taskqueue",
	"trace":                 "trace.append",
	"useraccounts-ro":       "cloud.useraccounts.readonly",
	"useraccounts-rw":       "cloud.useraccounts",
	"userinfo-email":        "userinfo.email",
}

func scopeURL(s string) string {
	if name, ok := scopeAliases[s]; ok {
		return "https://www.googleapis.com/auth/" + name
	}
	return s
}

var defaultAccount = regexp.MustCompile(`^\d+-compute@developer\.gserviceaccount\.com$`)

// accountEmail matches "default" with the address that it reads back as.
var accountEmail = diffsuppress.OneWay("service account", func(old, new string) bool {
	isDefault := new == "default" && defaultAccount.MatchString(old)
	return isDefault || strings.EqualFold(old, new)
})

// aliasRange matches an address or a bare netmask with the range that it became.
var aliasRange = diffsuppress.OneWay("alias IP range", func(old, new string) bool {
	have, err := netip.ParsePrefix(old)
	if err != nil {
		return false
	}
	if strings.HasPrefix(new, "/") {
		return strings.HasSuffix(old, new)
	}
	return have.IsSingleIP() && have.Addr().String() == new
})

// byName compares zones and the types that a zone offers. State may have just the
// name, which SelfLink would not match with a configured link.
var byName = diffsuppress.Canonical("name or link", func(s string) (string, bool) { return nameOf(s), true })

// defaultsTo compares an enumeration for which the API takes "" as value.
func defaultsTo(name, value string) diffsuppress.Equivalence {
	return diffsuppress.Canonical(name, func(s string) (string, bool) { return cmp.Or(s, value), true })
}

var dnsName = diffsuppress.DNSName()
