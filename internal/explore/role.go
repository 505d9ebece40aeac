package explore

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// A role says what an attribute points at. A change to it could make a create adopt, or a
// destroy delete, something that is not ours, so each role limits the values to try.
type role int

const (
	// plain points at nothing. It takes any value, and may be removed.
	plain role = iota
	// ownName is the resource's own name. It is only made longer, or respelled.
	ownName
	// reference names something else, or is part of the resource's id. It takes only what
	// the config makes, what the provider lists, and a name that nothing has.
	reference
	// location is a path or a prefix. It is only made longer.
	location
	// address says where calls go. It is only respelled.
	address
	// guarded is a token or a namespace. It is left alone.
	guarded
)

func endsIn(words string) *regexp.Regexp { return regexp.MustCompile(`(^|_)(` + words + `)(s|es)?$`) }

var (
	guardedName = endsIn(`(namespace|region|project|account|tenant|organi[sz]ation|org|subscription|workspace|realm|datacenter|provider)(_id|_name)?` +
		`|(token|credential|api_key|access_key|secret_key)(_file|_path)?`)
	addressName   = endsIn(`url|uri|endpoint|host|hostname|address|addr|server`)
	locationName  = endsIn(`path|prefix|directory|dir|folder|mount|filename`)
	referenceName = endsIn(`name|id|arn`)
	idName        = endsIn(`id|arn`)
)

func (s *subject) roleOf(a *attribute) role {
	isText := a.elementType() == cty.String
	switch {
	case a.isBlock() || a.elementType() == cty.Bool:
		return plain
	case guardedName.MatchString(a.Name):
		return guarded
	case a.Name == "port" && slices.ContainsFunc(a.parent.fields, func(f *attribute) bool { return addressName.MatchString(f.Name) }):
		return address
	case !isText:
		return plain
	case addressName.MatchString(a.Name):
		return address
	case locationName.MatchString(a.Name):
		return location
	case a.parent == s.root && a.Type == cty.String && s.isOwnName(a):
		return ownName
	case referenceName.MatchString(a.Name), s.isInID(a):
		return reference
	}
	return plain
}

// isOwnName reports a name such as "name", or "bucket" and "bucket_name" in a bucket.
func (s *subject) isOwnName(a *attribute) bool {
	noun := strings.TrimSuffix(strings.TrimSuffix(a.Name, "_name"), "_id")
	isDocument := strings.ContainsAny(textOf(a.in(s.base)), "{\n") // as "policy" is in a policy
	return slices.Contains([]string{"name", "identifier", "key"}, a.Name) || (strings.HasSuffix(s.Type, "_"+noun) && !isDocument)
}

// isInID reports whether the id was made from the configured value of a.
func (s *subject) isInID(a *attribute) bool {
	v := a.in(s.base)
	if v.Type() != cty.String || textOf(v) == "" {
		return false
	}
	whole := regexp.MustCompile(`(^|[^[:alnum:]])` + regexp.QuoteMeta(textOf(v)) + `($|[^[:alnum:]])`)
	return whole.MatchString(idOf(s.seed))
}

// refersToNothing reports a config that has a made-up id. A server that takes one checks
// little, and what it then does is no fault of the provider.
func (s *subject) refersToNothing(config cty.Value) bool {
	return slices.ContainsFunc(s.attributes, func(a *attribute) bool {
		return idName.MatchString(a.Name) && s.roleOf(a) == reference && strings.Contains(firstText(a.in(config)), s.word)
	})
}

// mayRemove reports whether taking a out of a config empties or widens nothing.
func (s *subject) mayRemove(a *attribute, config cty.Value) bool {
	points := func(inner *attribute) bool {
		if !a.holds(inner) || !inner.isSetIn(config) {
			return false
		}
		// A block goes with the names in it, but without a path it may apply to more.
		return s.roleOf(inner) != plain && (inner == a || s.roleOf(inner) != reference)
	}
	return !a.isRequired() && !a.oversized && !slices.ContainsFunc(s.attributes, points)
}

// widens reports a value that would empty a name, a path or a prefix, or cut one short.
func (s *subject) widens(a *attribute, v cty.Value) bool {
	switch s.roleOf(a) {
	case plain:
		return a.isBlock() && tree.Empty(v) && a.isSetIn(s.base) && !s.mayRemove(a, s.base)
	case ownName, location:
		text, configured := textOf(v), textOf(a.in(s.base))
		if v.Type() == cty.String && len(text) < len(configured) && strings.HasPrefix(configured, text) {
			return true
		}
	}
	blank := func(v cty.Value) bool { return v.Type() == cty.String && strings.Trim(textOf(v), " /*") == "" }
	return tree.Empty(v) || blank(v) || (v.CanIterateElements() && slices.ContainsFunc(v.AsValueSlice(), blank))
}
