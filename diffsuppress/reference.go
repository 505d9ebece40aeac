package diffsuppress

import (
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/decimal"
)

// Reference matches a configured name or partial path with the fuller path,
// link or ARN in state: "default" and "global/networks/default" both match
// "https://host/v1/projects/p/global/networks/default". It is one-way; see
// [Relation.Reverse] for an API that reports the shorter form.
//
// Whatever the configuration spells out must agree. Equal does not compare the
// leading parts that it leaves out. Suppress compares those with the siblings
// that are set, so that "default" differs from another project's "default":
//
//	projects/P   project
//	regions/R    region
//	zones/Z      zone
//	locations/L  location
//
// [ScopedBy] adds to this table. An ARN matches its resource with or without
// the type ("role/admin", "admin"), and its region and account are compared
// with the siblings region and account_id.
func Reference(options ...ReferenceOption) Relation {
	r := &reference{scopes: map[string]string{
		"projects": "project", "regions": "region", "zones": "zone", "locations": "location",
	}}
	for _, o := range options {
		must(o.apply != nil, "Reference: an option is the zero ReferenceOption")
		o.apply(r)
	}
	relation := OneWayWithSiblings("reference by name, path, link or ARN", r.match)
	if r.numbered == nil { // or else the last name may be a number on one side
		relation.bucket = r.lastName
	}
	return relation
}

// A ReferenceOption adjusts [Reference].
type ReferenceOption struct{ apply func(*reference) }

// ScopedBy names the sibling attribute that stands in for the segment after
// collection when the configuration leaves it out:
// ScopedBy("resourceGroups", "resource_group_name"). With an empty sibling that
// segment is not filled in.
func ScopedBy(collection, sibling string) ReferenceOption {
	mustBeSegment("ScopedBy", collection)
	return ReferenceOption{func(r *reference) { r.scopes[collection] = sibling }}
}

// IgnoreSegment leaves the segment after collection out of the comparison. At
// the end of a path the pair may be missing altogether: with
// IgnoreSegment("versions"), "keys/k" matches "keys/k/versions/3". A change to
// that segment alone is hidden.
func IgnoreSegment(collection string) ReferenceOption {
	mustBeSegment("IgnoreSegment", collection)
	return ReferenceOption{func(r *reference) { r.ignored = append(r.ignored, collection) }}
}

// NumberForName lets a number after collection in state match any name there in
// the configuration, for an API that turns "projects/my-project" into
// "projects/1234". Two numbers, or two names, must still agree. A change from
// one name to another is hidden, as only the API knows which has that number.
func NumberForName(collection string) ReferenceOption {
	mustBeSegment("NumberForName", collection)
	return ReferenceOption{func(r *reference) { r.numbered = append(r.numbered, collection) }}
}

// IgnoreCase compares references in any letter case, as Azure does.
func IgnoreCase() ReferenceOption {
	return ReferenceOption{func(r *reference) { r.foldCase = true }}
}

// Normalize rewrites both references before they are compared, for instance to
// drop a host and an API version. One for which form reports false equals only
// itself.
func Normalize(form func(string) (string, bool)) ReferenceOption {
	must(form != nil, "Normalize: the function is nil")
	return ReferenceOption{func(r *reference) { r.forms = append(r.forms, form) }}
}

func mustBeSegment(option, collection string) {
	must(collection != "" && !strings.Contains(collection, "/"),
		`%s(%q): give one segment of a path, such as "projects"`, option, collection)
}

type reference struct {
	scopes            map[string]string // collection to sibling attribute
	ignored, numbered []string
	foldCase          bool
	forms             []func(string) (string, bool)
}

func (r *reference) match(old, new string, sibling Siblings) bool {
	state, config := r.segments(old), r.segments(new)
	if len(config) == 0 || len(config) > len(state) {
		return false
	}
	if strings.HasPrefix(state[0], "arn:") {
		if strings.HasPrefix(new, "/") {
			config[0] = "/" + config[0] // here it is part of the name
		}
		return r.matchARN(strings.Join(state, "/"), strings.Join(config, "/"), sibling)
	}
	omitted := len(state) - len(config)
	if omitted > 0 && strings.HasPrefix(new, "/") && !strings.HasSuffix(state[0], ":") {
		return false // a path from the root can leave out only the start of a link
	}
	collection := "" // the previous segment, if it gives this one a meaning
	for i, have := range state {
		var want string
		if i >= omitted {
			want = config[i-omitted]
		} else if name := r.scope(collection); name != "" {
			want = sibling(name)
			want = want[strings.LastIndexByte(want, '/')+1:] // the sibling may be a link too
		}
		compared := i >= omitted || want != ""
		// A bare name is the resource's own, and is never excused.
		excused := len(config) > 1 || i < omitted
		if compared && !r.same(have, want) && (!excused || !r.excuses(collection, have, want)) {
			return false
		}
		if collection == "" && (r.scope(have) != "" || r.among(r.ignored, have) || r.among(r.numbered, have)) {
			collection = have
		} else {
			collection = ""
		}
	}
	return true
}

// excuses reports whether an option lets two segments after collection differ.
func (r *reference) excuses(collection, have, want string) bool {
	return r.among(r.ignored, collection) ||
		r.among(r.numbered, collection) && isDigits(have) && want != "" && !isDigits(want)
}

func (r *reference) matchARN(arn, name string, sibling Siblings) bool {
	if strings.HasPrefix(name, "arn:") {
		return r.same(arn, name)
	}
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) < 6 {
		return false
	}
	service, region, account, resource := parts[2], parts[3], parts[4], parts[5]
	agrees := func(have, attribute string) bool {
		return have == "" || have == "aws" || sibling(attribute) == "" || r.same(have, sibling(attribute))
	}
	// Without an account there is no type: "bucket/key" does not name "key".
	typed := account != ""
	matches := r.same(resource, name) ||
		typed && r.same(resource[strings.IndexAny(resource, "/:")+1:], name) ||
		// IAM names are unique whatever their path.
		service == "iam" && r.same(resource[strings.LastIndexByte(resource, '/')+1:], name)
	return matches && agrees(region, "region") && agrees(account, "account_id")
}

// segments splits a reference at its slashes. It returns nil if there is nothing to compare.
func (r *reference) segments(s string) []string {
	for _, form := range r.forms {
		var ok bool
		if s, ok = form(s); !ok {
			return nil
		}
	}
	if s = strings.TrimPrefix(s, "/"); s == "" {
		return nil
	}
	segments := strings.Split(s, "/")
	if n := len(segments); n > 2 && r.among(r.ignored, segments[n-2]) {
		return segments[:n-2]
	}
	return segments
}

// lastName returns the part that every spelling of a reference ends in.
func (r *reference) lastName(s string) string {
	s = strings.Join(r.segments(s), "/")
	return strings.Map(fold, s[strings.LastIndexAny(s, "/:")+1:])
}

func (r *reference) same(a, b string) bool {
	return a == b || r.foldCase && equalFold(a, b)
}

func (r *reference) among(collections []string, segment string) bool {
	return slices.ContainsFunc(collections, func(c string) bool { return r.same(c, segment) })
}

// scope returns the sibling attribute that fills the segment after collection.
func (r *reference) scope(collection string) string {
	if sibling, ok := r.scopes[collection]; ok || !r.foldCase {
		return sibling
	}
	for c, sibling := range r.scopes {
		if equalFold(c, collection) {
			return sibling
		}
	}
	return ""
}

func isDigits(s string) bool {
	digits, rest := decimal.CutDigits(s)
	return digits != "" && rest == ""
}
