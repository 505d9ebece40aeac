package probe

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/engine"
)

// The protocol does not say which attributes conflict or go together. Only the wording
// of errors does, and these are the ways in which the SDKs and most providers put it.
var (
	saysExclusive = regexp.MustCompile(`(?i)exactly one|only one|at most one`)
	saysConflict  = regexp.MustCompile(`(?i)conflicts with|mutually exclusive|(cannot|can't|must not|may not|should not) (be )?(both )?(specif|configur|set|used|provid)|not (supported|allowed|valid) (for|with|when)`)
	saysTogether  = regexp.MustCompile(`(?i)all of|together`)
	saysMissing   = regexp.MustCompile(`(?i)must (also )?be (specified|set|configured|provided|defined)|must (specify|set|provide|have a configuration)|(is|are) required|required (when|if|for|field|argument|attribute)|requires|insufficient|missing|at least (one|1 element)|not be empty`)
	saysRelation  = regexp.MustCompile(`(?i)\b(when|if|unless|only|requires|than|for)\b`)
	saysOffline   = regexp.MustCompile(`(?i)dial (tcp|udp|unix)|connection refused|no such host|request send failed|network is unreachable|cannot connect to`)

	index = regexp.MustCompile(`\[(\d+|\*|"[^"]*"|Value\(.*?\))\]`)
	name  = regexp.MustCompile("([\"'`\\[,]?)([a-z][a-z0-9_]*(?:\\.[a-z0-9_<]+)*)")
)

// needsAPI reports whether a plan failed because it could not reach the provider's API.
func needsAPI(err error) bool { return err != nil && saysOffline.MatchString(err.Error()) }

// sorted returns the errors in an order that does not depend on the provider's maps.
func sorted(diagnostics engine.Diagnostics) engine.Diagnostics {
	errors := slices.DeleteFunc(slices.Clone(diagnostics), func(d engine.Diagnostic) bool { return d.Warning })
	slices.SortFunc(errors, func(a, b engine.Diagnostic) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.String(), b.String()))
	})
	return errors
}

// A complaint is one error, and the attributes that it is about.
type complaint struct {
	text string
	// at is where the error points, which is the resource if nowhere.
	at *attribute
	// named are the attributes in its text.
	named  []*attribute
	byPlan bool
}

// mend changes the draft in answer to each error, and reports whether it changed at all.
func (s *search) mend(refusal *rejection) bool {
	s.touched = nil
	for _, d := range refusal.diagnostics {
		c := complaint{text: d.String(), byPlan: refusal.byPlan}
		c.at, _ = s.root.find(d.Path)
		c.named = s.namedIn(d.Detail+" "+d.Summary, c.at)
		if c.at != s.root && !slices.Contains(c.named, c.at) {
			c.named = append(c.named, c.at)
		}
		answered := slices.ContainsFunc(c.named, func(a *attribute) bool { return slices.Contains(s.touched, a) })
		if !answered && !s.mendPresence(c) {
			s.mendValue(c)
		}
	}
	return len(s.touched) > 0
}

// namedIn returns the attributes that a text names. Plain words count only if it names
// none in quotes or with an underscore, since "type" and "value" are English too.
func (s *search) namedIn(text string, at *attribute) []*attribute {
	var marked, plain []*attribute
	text = index.ReplaceAllString(text, ".0")
	for _, m := range name.FindAllStringSubmatch(text, -1) {
		a := s.resolve(m[2], at)
		isMarked := m[1] != "" || strings.ContainsAny(m[2], "._") || strings.Contains(text, "conflicts with "+m[2])
		switch {
		case a == nil:
		case isMarked && !slices.Contains(marked, a):
			marked = append(marked, a)
		case !isMarked && !slices.Contains(plain, a):
			plain = append(plain, a)
		}
	}
	if len(marked) > 0 {
		return marked
	}
	return plain
}

// resolve finds the attribute that an error means by a path: from the top, or else by its
// last name, near where the error points or in any block that is set.
func (s *search) resolve(path string, at *attribute) *attribute {
	if found, whole := s.root.find(path); whole && strings.Contains(path, ".") {
		return found
	}
	last := path[strings.LastIndex(path, ".")+1:]
	var blocks []*attribute
	if at == s.root {
		at = s.target
	}
	for outer := at; outer != nil; outer = outer.parent {
		blocks = append(blocks, outer)
	}
	for _, block := range append(blocks, s.draft.setIn(s.root)...) {
		if field := block.field(last); field != nil {
			return field
		}
	}
	return nil
}

// mendPresence answers an error about which attributes are set.
func (s *search) mendPresence(c complaint) bool {
	if length := lengthIn(c.text); length > 1 && !c.at.isBlock() && length > c.at.values.length {
		c.at.values.length = length
		s.draft = s.draft.with(c.at, c.at.lengthened(firstElement(s.draft[c.at.path])))
		s.touched = append(s.touched, c.at)
		return true
	}
	var set, unset []*attribute
	for _, a := range c.named {
		switch {
		case !s.draft.has(a):
			unset = append(unset, a)
		case !slices.ContainsFunc(c.named, func(other *attribute) bool { return other != a && a.holds(other) }):
			set = append(set, a)
		}
	}
	exclusive := saysExclusive.MatchString(c.text)
	if saysConflict.MatchString(c.text) || (exclusive && len(set) > 1) {
		return slices.ContainsFunc(set, s.remove)
	}
	if !exclusive && !saysMissing.MatchString(c.text) {
		return false
	}
	slices.SortStableFunc(unset, func(a, b *attribute) int { return cmp.Compare(effort(a), effort(b)) })
	added := false
	for _, a := range unset {
		if !added || saysTogether.MatchString(c.text) {
			added = s.add(a) || added
		}
	}
	return added
}

// effort ranks the attributes of which one is enough.
func effort(a *attribute) int {
	if a.WriteOnly || a.Deprecated {
		return MostAttributes
	}
	return size(a.Field)
}

// mendValue gives another value to the attribute that an error most likely blames.
func (s *search) mendValue(c complaint) {
	suspects := slices.DeleteFunc(s.draft.setIn(c.at), (*attribute).isBlock)
	if !c.at.isBlock() && s.draft.has(c.at) {
		suspects = append(suspects, c.at)
	}
	isNamed := func(a *attribute) bool { return slices.Contains(c.named, a) }
	isQuoted := func(a *attribute) bool { return strings.Contains(c.text, firstElement(s.draft[a.path])) }
	isUnproven := func(a *attribute) bool { return !slices.Contains(a.values.accepted, firstElement(s.draft[a.path])) }
	first := func(tests ...func(*attribute) bool) *attribute {
		for _, a := range suspects {
			if !slices.ContainsFunc(tests, func(test func(*attribute) bool) bool { return !test(a) }) {
				return a
			}
		}
		return nil
	}

	// "iops can be set only when type is io1" is about another attribute's value.
	if len(c.named) > 1 && saysRelation.MatchString(c.text) {
		for _, other := range slices.Backward(c.named) {
			if other != s.target && !other.isBlock() && s.tryQuoted(other, c.text) {
				return
			}
		}
	}
	blamed := cmp.Or(first(isNamed, isUnproven), first(isQuoted, isUnproven), first(isNamed), first(isUnproven))
	if blamed == nil {
		s.mendBlock(c)
		return
	}
	if slices.Contains(s.touched, blamed) {
		return
	}
	text := firstElement(s.draft[blamed.path])
	if blamed == c.at && !c.byPlan && len(c.named) == 1 && isUnproven(blamed) {
		blamed.values.rejected = append(blamed.values.rejected, text)
	}
	blamed.learn(c.text, text)
	if !s.advance(blamed) {
		s.remove(blamed)
	}
}

// tryQuoted gives a a value that an error has in it, if the schema's errors or the
// description have shown that a takes it.
func (s *search) tryQuoted(a *attribute, message string) bool {
	words := word.FindAllString(strings.TrimSuffix(message, "."), -1)
	known := slices.Concat(a.candidates(), quotedIn(message))
	for _, text := range known {
		isFresh := !slices.Contains(s.tried[a], text) && text != s.draft[a.path]
		if isFresh && slices.Contains(words, text) && s.resolve(text, a) == nil && a.fits(text) && s.add(a) {
			s.tried[a] = append(s.tried[a], text)
			s.draft = s.draft.with(a, text)
			s.touched = append(s.touched, a)
			return true
		}
	}
	return false
}

// mendBlock answers an error that blames no value, such as that a block is empty, by
// setting one more field of the block.
func (s *search) mendBlock(c complaint) {
	block := c.at
	if !block.isBlock() || block == s.root {
		block = s.target
	}
	if !slices.ContainsFunc(block.fields(), func(field *attribute) bool { return !s.draft.has(field) && s.add(field) }) {
		s.remove(c.at)
	}
}
