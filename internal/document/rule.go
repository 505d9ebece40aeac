package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An Effect is what a Rule does to the values at its path.
type Effect int

// The effects.
const (
	Ignore    Effect = iota + 1 // the value does not count
	Unordered                   // the array's order does not count
	Default                     // the key does not count while it has the rule's Value
	Added                       // the key may be in the old document alone
	Null                        // the key does not count while it is null
	Empty                       // the key does not count while it is null, an empty array or an empty map
	Quoted                      // a number or boolean is the string that spells it
	Compare                     // a scalar counts only by the rule's Class
)

// A Rule relaxes the comparison at Path, a JSON Pointer in which "*" is any one
// key or index, and a final "**" is everything from there down.
type Rule struct {
	Effect Effect
	Path   string
	Value  string
	Class  func(string) string
}

// A scope is what the rules say about one place in a document. Under the nil
// scope they say nothing.
type scope struct {
	children                 map[string]*scope
	other                    *scope // for a key that is not in children
	ignore, unordered, added bool
	null, empty, quoted      bool
	defaults                 []value
	class                    func(string) string
}

type pendingRule struct {
	Rule
	rest []string
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// compile merges rules into one tree, in which a step is one lookup. encode
// reads the values of Default rules.
func compile(rules []Rule, encode func(*writer, string, *scope)) (*scope, error) {
	var pending []pendingRule
	for _, r := range rules {
		segments := strings.Split(r.Path, "/")
		if segments[0] != "" || r.Path == "" && r.Effect != Unordered {
			return nil, fmt.Errorf(`path %q must start with "/"`, r.Path)
		}
		if i := slices.Index(segments, "**"); i >= 0 && (i < len(segments)-1 || r.Effect == Default) {
			return nil, fmt.Errorf(`path %q: "**" can only end a path, and not that of a default`, r.Path)
		}
		for i, s := range segments {
			segments[i] = unescapePointer.Replace(s)
		}
		pending = append(pending, pendingRule{r, segments[1:]})
	}
	return buildScope(pending, encode)
}

func buildScope(rules []pendingRule, encode func(*writer, string, *scope)) (s *scope, err error) {
	if len(rules) == 0 {
		return nil, nil
	}
	s = &scope{children: map[string]*scope{}}
	below := func(key string) (next []pendingRule) {
		for _, r := range rules {
			switch {
			case len(r.rest) == 0:
			case r.rest[0] == "**":
				next = append(next, r)
			case r.rest[0] == "*" || r.rest[0] == key:
				next = append(next, pendingRule{r.Rule, r.rest[1:]})
			}
		}
		return next
	}
	if !slices.ContainsFunc(rules, func(r pendingRule) bool { return len(r.rest) == 0 || r.rest[0] != "**" }) {
		s.other = s // the same rules hold all the way down
	} else if s.other, err = buildScope(below("*"), encode); err != nil {
		return nil, err
	}
	for _, r := range rules {
		if len(r.rest) == 0 || r.rest[0] == "**" {
			s.adopt(r.Rule)
		} else if key := r.rest[0]; key != "*" && s.children[key] == nil {
			if s.children[key], err = buildScope(below(key), encode); err != nil {
				return nil, err
			}
		}
	}
	// A default is read under the rules for its own place, so it comes last.
	for _, r := range rules {
		if len(r.rest) == 0 && r.Effect == Default {
			var w writer
			if encode(&w, r.Value, s); w.err != nil {
				return nil, fmt.Errorf("the default for %q: %w", r.Path, w.err)
			}
			v := value(w.buf)
			if v.kind() == kindStream {
				v = v.items()[0]
			}
			s.defaults = append(s.defaults, v)
		}
	}
	return s, nil
}

// adopt records a rule that holds at s.
func (s *scope) adopt(r Rule) {
	switch r.Effect {
	case Ignore:
		s.ignore = true
	case Unordered:
		s.unordered = true
	case Added:
		s.added = true
	case Null:
		s.null = true
	case Empty:
		s.null = true
		s.empty = true
	case Quoted:
		s.quoted = true
	case Compare:
		s.class = r.Class
	}
}

func (s *scope) ignoresQuotes() bool { return s != nil && s.quoted }

func (s *scope) member(key []byte) *scope {
	if s == nil {
		return nil
	}
	if child, ok := s.children[string(key)]; ok {
		return child
	}
	return s.other
}

// below is member for a key that is a value.
func (s *scope) below(key value) *scope {
	if key.scalar() {
		return s.member(key.payload())
	}
	return s.member([]byte(key.String()))
}

func (s *scope) element(i int) *scope {
	switch {
	case s == nil:
		return nil
	case s.unordered || len(s.children) == 0:
		return s.other
	}
	return s.member([]byte(strconv.Itoa(i)))
}

func (s *scope) listKind() kind {
	if s != nil && s.unordered {
		return kindBag
	}
	return kindList
}
