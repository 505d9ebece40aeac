package explore

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
)

// A role says what an attribute points at. A change to it could make a create adopt, or a
// destroy delete, something that is not ours, so each role limits the values to try.
type role int

const (
	// plain points at nothing. It takes any value, and may be removed.
	plain role = iota
	// ownName is the resource's own name. It is only made longer, and only then respelled.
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
	case referenceName.MatchString(a.Name), s.isInID(a), s.namesAnother(a):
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

// namesAnother reports whether the config gives a the name or the id of another of its resources.
func (s *subject) namesAnother(a *attribute) bool {
	v := a.in(s.base)
	if !v.IsWhollyKnown() {
		return true // what only the server can tell of another
	}
	text := firstText(v)
	return text != "" && slices.ContainsFunc(s.others, func(other *resource) bool {
		known := other.state
		if !known.Exists() {
			known = engine.State{Value: other.config}
		}
		return slices.ContainsFunc(handles, func(field string) bool { return textOf(known.Get(field)) == text })
	})
}

// handles are the attributes by which one resource refers to another.
var handles = []string{"name", "arn", "id"}

// refersToNothing reports a config that has a made-up id. A server that takes one checks
// little, and what it then does is no fault of the provider.
func (s *subject) refersToNothing(config cty.Value) bool {
	return slices.ContainsFunc(s.attributes, func(a *attribute) bool {
		return idName.MatchString(a.Name) && s.roleOf(a) == reference && strings.Contains(firstText(a.in(config)), s.word)
	})
}

// mayRemove reports whether taking a out of a config empties or widens nothing.
func (s *subject) mayRemove(a *attribute, config cty.Value) bool {
	return !a.isRequired() && !s.points(a, a.in(config))
}

// points reports whether v, a value of a, has a name, a path or the like anywhere in it.
func (s *subject) points(a *attribute, v cty.Value) bool {
	if !a.isBlock() {
		return !v.IsNull() && s.roleOf(a) != plain
	}
	return slices.ContainsFunc(a.objects(v), func(object cty.Value) bool {
		return a.oversized || slices.ContainsFunc(a.fields, func(f *attribute) bool { return s.points(f, object.GetAttr(f.Name)) })
	})
}

// widens reports whether v, in the place of the configured value of a, would empty a name, a
// path or a prefix, or cut one short.
func (s *subject) widens(a *attribute, configured, v cty.Value) bool {
	switch {
	case v.IsNull() || (a.isBlock() && tree.Empty(v) && !a.Type.IsObjectType()):
		return s.points(a, configured)
	case a.isBlock():
		return s.widensInside(a, configured, v)
	case s.roleOf(a) == plain:
		return false
	}
	if s.roleOf(a) == reference && !referenceName.MatchString(a.Name) {
		configured = cty.NullVal(a.Type) // a part of an id may be a word, as "int" is beside "integer"
	}
	return tree.Empty(v) || slices.ContainsFunc(textsOf(v), func(text string) bool {
		isCutFrom := func(old string) bool { return old != text && strings.HasPrefix(old, text) }
		return strings.Trim(text, " /*") == "" || slices.ContainsFunc(textsOf(configured), isCutFrom)
	})
}

// widensInside compares each of the blocks in v with each configured one.
func (s *subject) widensInside(a *attribute, configured, v cty.Value) bool {
	for _, object := range a.objects(v) {
		for _, old := range append(a.objects(configured), a.blank()) {
			if slices.ContainsFunc(a.fields, func(f *attribute) bool { return s.widens(f, old.GetAttr(f.Name), object.GetAttr(f.Name)) }) {
				return true
			}
		}
	}
	return false
}
