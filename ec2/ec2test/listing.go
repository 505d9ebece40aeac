package ec2test

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A listing is the filtering and paging that EC2's Describe actions share.
type listing[T any] struct {
	set     string // the reply's element
	ids     string // the parameter that cannot go with MaxResults
	maxPage int    // the highest MaxResults, if there is one
	page    int    // the page size without MaxResults, if there is one
	filters map[string]func(T) string
	tags    func(T) map[string]string
	render  func(T) markup
}

func (l listing[T]) reply(q request, all []T) markup {
	all = slices.Clone(all)
	for _, f := range q.each("Filter") {
		field, matches := l.field(f.required("Name")), matcher(f.list("Value"))
		all = slices.DeleteFunc(all, func(v T) bool { return !slices.ContainsFunc(field(v), matches) })
	}
	if l.ids != "" {
		q.exclusive(l.ids, "MaxResults")
	}
	size := q.integer("MaxResults", l.page, 5, choose(l.maxPage > 0, l.maxPage, maxInt))
	all, next := page(q, all, size)
	return items(l.set, all, l.render) + optional("nextToken", next)
}

func (l listing[T]) field(name string) func(T) []string {
	if get, ok := l.filters[name]; ok {
		return func(v T) []string { return []string{get(v)} }
	}
	key, isTag := strings.CutPrefix(name, "tag:")
	if l.tags == nil || !isTag && name != "tag-key" {
		refuse("InvalidParameterValue", "The filter '%s' is invalid", name)
	}
	return func(v T) []string {
		if !isTag {
			return slices.Collect(maps.Keys(l.tags(v)))
		}
		value, ok := l.tags(v)[key]
		return choose(ok, []string{value}, nil)
	}
}

// wildcards turns a filter value, already quoted for regexp, into a pattern.
var wildcards = strings.NewReplacer(`\\\*`, `\*`, `\\\?`, `\?`, `\\\\`, `\\`, `\*`, `.*`, `\?`, `.`)

func matcher(patterns []string) func(string) bool {
	if !strings.ContainsAny(strings.Join(patterns, ""), `*?\`) {
		return func(s string) bool { return slices.Contains(patterns, s) }
	}
	for n, p := range patterns {
		patterns[n] = wildcards.Replace(regexp.QuoteMeta(p))
	}
	re, err := regexp.Compile(`(?s)^(?:` + strings.Join(patterns, "|") + `)$`)
	if err != nil {
		refuse("InvalidParameterValue", "The filter value is invalid")
	}
	return re.MatchString
}

// filterValues returns what the request's filters called name ask for.
func filterValues(q request, name string) []string {
	var values []string
	for _, f := range q.each("Filter") {
		if f.get("Name") == name {
			values = append(values, f.list("Value")...)
		}
	}
	return values
}

// page returns the part of all that NextToken asks for, and the token for the
// rest. A size of zero means no limit.
func page[T any](q request, all []T, size int) ([]T, string) {
	start := 0
	if token := q.get("NextToken"); token != "" {
		offset, ok := strings.CutPrefix(token, "page-")
		n, err := strconv.Atoi(offset)
		if !ok || err != nil || n < 0 {
			refuse(choose(q.version == ec2Version, "InvalidPaginationToken", "InvalidNextToken"), "The token '%s' is invalid.", token)
		}
		start = min(n, len(all))
	}
	if size == 0 || size >= len(all)-start {
		return all[start:], ""
	}
	return all[start : start+size], "page-" + strconv.Itoa(start+size)
}

// lookup finds each of the ids once.
func lookup[T any](ids []string, find func(string) T) []T {
	var found []T
	seen := map[string]bool{}
	for _, id := range ids {
		if !seen[id] {
			seen[id] = true
			found = append(found, find(id))
		}
	}
	return found
}

// selected is lookup, except that no ids means all.
func selected[T any](ids []string, all map[string]T, find func(string) T) []T {
	if len(ids) == 0 {
		return sorted(all)
	}
	return lookup(ids, find)
}

func itself(s string) string { return s }

// sorted returns the values of m in key order.
func sorted[T any](m map[string]T) []T {
	values := make([]T, 0, len(m))
	for _, k := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[k])
	}
	return values
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}
