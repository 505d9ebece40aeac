package probe

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/guess"
)

// The protocol does not say which attributes conflict or go together. Only the wording
// of errors does, and these are the ways in which the SDKs and most providers put it.
var (
	saysExclusive = regexp.MustCompile(`(?i)exactly one|only one|at most one|\beither\b`)
	saysConflict  = regexp.MustCompile(`(?i)conflicts with|mutually exclusive|(cannot|can't|must not|may not|should not) (be )?(both )?(specif|configur|set|used|provid)|not (supported|allowed|valid) (for|with|when)`)
	saysTogether  = regexp.MustCompile(`(?i)all of|together`)
	saysMissing   = regexp.MustCompile(`(?i)must (also )?be (specified|set|configured|provided|defined|present)|must present|must (specify|set|provide|have a configuration)|(is|are) required|required (when|if|for|field|argument|attribute)|requires|insufficient|missing|at least (one|1 element|1 when)|not be empty`)
	saysRelation  = regexp.MustCompile(`(?i)\b(when|if|unless|only|requires|than|with|support|supported)\b`)

	name = regexp.MustCompile("([\"'`\\[,]?)([a-z][a-z0-9_]*(?:\\.[a-z0-9_<]+)*)")
)

// A complaint is one error, and the attributes that it is about.
type complaint struct {
	text string
	// at is where the error points, which is the resource if nowhere.
	at *attribute
	// named are that attribute, and those that the text has in quotes or with an underscore.
	// maybeNamed are those that it has as plain words, since "type" is English too.
	named, maybeNamed []*attribute
	byPlan            bool
}

// mend changes the draft in answer to each error, and reports whether it changed at all.
func (s *search) mend(refusal *rejection) bool {
	s.touched = nil
	for _, d := range refusal.diagnostics {
		c := s.read(d)
		c.byPlan = refusal.byPlan
		switch {
		case s.mendLength(c):
		case s.quotedBy(c) != nil:
			s.replace(s.quotedBy(c), c)
		case slices.ContainsFunc(c.named, s.isTouched), s.mendPresence(c), s.mendRelation(c):
		default:
			s.mendByGuess(c)
		}
	}
	return len(s.touched) > 0
}

func (s *search) isTouched(a *attribute) bool { return slices.Contains(s.touched, a) }

// read finds the attributes that an error is about.
func (s *search) read(d engine.Diagnostic) complaint {
	c := complaint{text: withPlainPaths(d.String())}
	c.at, _ = s.root.find(d.Path)
	// SDK v2 gives some errors deep in a schema the path of a neighbour.
	if !c.hasWord(c.at.Name) {
		c.at = cmp.Or(s.quotedBy(complaint{text: c.text, at: s.root}), c.at)
	}
	for _, m := range name.FindAllStringSubmatch(c.text, -1) {
		a := s.resolve(m[2], c.at)
		isMarked := m[1] != "" || strings.ContainsAny(m[2], "._") || strings.Contains(c.text, "conflicts with "+m[2])
		switch {
		case a == nil:
		case isMarked && !slices.Contains(c.named, a):
			c.named = append(c.named, a)
		case !isMarked && !slices.Contains(c.maybeNamed, a):
			c.maybeNamed = append(c.maybeNamed, a)
		}
	}
	if c.at != s.root && !slices.Contains(c.named, c.at) {
		c.named = append(c.named, c.at)
	}
	return c
}

// resolve finds the attribute that an error means by a path: from the top, or else by its
// last name, near where the error points or in any block that is set.
func (s *search) resolve(path string, at *attribute) *attribute {
	if found, whole := s.root.find(path); whole && strings.Contains(path, ".") {
		return found
	}
	last := path[strings.LastIndex(path, ".")+1:]
	var blocks []*attribute
	if at.holds(s.target) {
		at = s.target // an error in a set points only at the set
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

// mendLength answers an error that a collection has too few elements.
func (s *search) mendLength(c complaint) bool {
	a, length := c.at, guess.Length(c.text)
	if length <= max(a.values.length, 1) || a == s.root || !s.draft.has(a) {
		return false
	}
	a.values.length = length
	if a.isBlock() {
		// The same draft is now another config.
		clear(s.configs)
		clear(s.creates)
	} else {
		s.draft = s.draft.with(a, a.lengthened(s.text(a)))
	}
	s.touched = append(s.touched, a)
	return true
}

// mendPresence answers an error about which attributes are set.
func (s *search) mendPresence(c complaint) bool {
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
		// What this search has set, another error has asked for.
		slices.SortStableFunc(set, func(a, b *attribute) int { return len(s.tried[a]) - len(s.tried[b]) })
		return slices.ContainsFunc(set, s.remove)
	}
	if !exclusive && !saysMissing.MatchString(c.text) {
		return false
	}
	if len(unset) == 0 {
		unset = slices.DeleteFunc(slices.Clone(c.maybeNamed), s.draft.has)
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

// suspects returns the values that are set where an error points, the newest first.
func (s *search) suspects(c complaint) []*attribute {
	if !c.at.isBlock() && s.draft.has(c.at) {
		return []*attribute{c.at}
	}
	all := slices.DeleteFunc(s.draft.setIn(c.at), (*attribute).isBlock)
	age := func(a *attribute) int {
		switch {
		case !s.isUnproven(a):
			return 2
		case !s.target.holds(a):
			return 1
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b *attribute) int { return age(a) - age(b) })
	return all
}

func (s *search) text(a *attribute) string { return firstElement(s.draft[a.path]) }

func (s *search) isUnproven(a *attribute) bool { return !slices.Contains(a.values.accepted, s.text(a)) }

func (c complaint) hasName(a *attribute) bool { return a == c.at || c.hasWord(a.Name) }

func (c complaint) hasWord(word string) bool {
	return slices.Contains(strings.FieldsFunc(c.text, isNotOfName), word)
}

func isNotOfName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// quotedBy returns the attribute whose name and new value a validator's error has, if any.
func (s *search) quotedBy(c complaint) *attribute {
	if c.byPlan || saysConflict.MatchString(c.text) || saysExclusive.MatchString(c.text) || saysMissing.MatchString(c.text) {
		return nil
	}
	for _, a := range s.suspects(c) {
		if c.hasName(a) && s.isUnproven(a) && strings.Contains(c.text, s.text(a)) {
			return a
		}
	}
	return nil
}

// replace gives another value to an attribute that an error is surely about.
func (s *search) replace(a *attribute, c complaint) {
	if s.isTouched(a) {
		a.learn(c.text, "")
		return
	}
	if a == c.at && !c.byPlan && len(c.named) == 1 && s.isUnproven(a) {
		a.values.rejected = append(a.values.rejected, s.text(a))
	}
	a.learn(c.text, s.text(a))
	if !s.advance(a) {
		s.remove(a)
	}
}

// mendRelation answers an error such as "iops can be set only if type is io1", by changing
// the other attribute.
func (s *search) mendRelation(c complaint) bool {
	all := slices.Concat(c.maybeNamed, c.named)
	namesTarget := slices.ContainsFunc(all, func(a *attribute) bool { return a.holds(s.target) })
	if len(all) < 2 || !saysRelation.MatchString(c.text) {
		return false
	}
	for _, other := range slices.Backward(all) {
		if other == s.target || other == c.at || other.isBlock() {
			continue
		}
		if s.tryQuoted(other, c.text) || (namesTarget && s.add(other.parent) && s.advance(other)) {
			return true
		}
	}
	return false
}

// mendByGuess answers an error that does not say plainly what it is about.
func (s *search) mendByGuess(c complaint) {
	suspects := s.suspects(c)
	if i := slices.IndexFunc(suspects, c.hasName); i >= 0 {
		s.replace(suspects[i], c)
		return
	}
	unproven := slices.DeleteFunc(suspects, func(a *attribute) bool { return !s.isUnproven(a) })
	if len(unproven) == 0 {
		s.mendBlock(c)
		return
	}
	quoted := slices.IndexFunc(unproven, func(a *attribute) bool { return strings.Contains(c.text, s.text(a)) })
	s.replace(unproven[max(quoted, 0)], c)
}

// tryQuoted gives a a value that an error has in it, if the schema's errors or the
// description have shown that a takes it.
func (s *search) tryQuoted(a *attribute, message string) bool {
	words := guess.Words(strings.TrimSuffix(message, "."))
	known := slices.Concat(a.candidates(), guess.Quoted(message))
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
