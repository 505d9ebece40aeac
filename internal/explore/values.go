package explore

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/guess"
	"github.com/inplace/inplace/internal/tree"
)

// A guesser thinks of values for the subject, and learns from the provider's errors.
type guesser struct {
	*subject
	learnt map[*attribute]lessons
	// invalid has the texts that failed validation where they only filled a gap.
	invalid map[*attribute][]string
}

// guesses returns texts for a single value of a, the likeliest first.
func (g *guesser) guesses(a *attribute) []string {
	learnt := g.learnt[a]
	if a.elementType() == cty.Bool {
		return []string{"true", "false"}
	}
	if learnt.closed {
		return learnt.texts
	}
	if role := g.roleOf(a); role == address || role == guarded {
		return nil
	}
	if a.elementType() == cty.Number {
		return slices.Concat(g.namesakes(a), nextNumber(a.in(g.seed.Value)), learnt.texts, atMost(2, guess.Numbers(a.Description, "")), []string{"10", "1", "100"})
	}
	configured := firstText(a.in(g.base))
	listed := g.shuffled(withoutWildcards(guess.Listed(a.Description)))
	switch g.roleOf(a) {
	case ownName:
		if hostLike.MatchString(configured) {
			return []string{g.word + "." + configured}
		}
		return longer(configured, g.word, "-", "_", "")
	case location:
		if configured == "" {
			return []string{g.word, "/" + g.word + "/"}
		}
		return append(longer(configured, g.word, "", "/"), configured+g.word+"/")
	case reference:
		return slices.Concat(listed, g.made(a, a.Name), g.made(a, a.Description), []string{g.word})
	}
	var written []string
	if prose.MatchString(a.Name) {
		written = []string{"It's a test."}
	}
	return slices.Concat(listed, g.made(a, a.Name), g.namesakes(a), withoutWildcards(guess.Quoted(a.Description)), guess.ForName(a.Name), learnt.texts,
		written, atMost(2, g.made(a, a.Description)), atMost(2, guess.ForWords(a.Description)), []string{g.word})
}

// namesakes returns what the config has for attributes of the same name in other blocks.
func (g *guesser) namesakes(a *attribute) (texts []string) {
	for _, other := range g.attributes {
		if text := firstText(other.in(g.base)); other != a && other.Name == a.Name && text != "" && !other.isSecret() {
			texts = append(texts, text)
		}
	}
	return texts
}

// learn takes values for a from an error about the text that it had.
func (g *guesser) learn(a *attribute, message, text string) {
	learnt := g.learnt[a]
	texts := guess.Listed(message)
	switch {
	case learnt.closed || a.isBlock():
		return
	case a.elementType() == cty.Number:
		texts = atMost(3, guess.Numbers(message, text))
	case len(texts) > 0 && g.roleOf(a) <= reference && g.roleOf(a) != ownName:
		g.learnt[a] = lessons{texts: g.shuffled(withoutWildcards(texts)), closed: true}
		return
	case learnt.hasValid:
		return // a value of the attribute's own kind is better than any that an error suggests
	default:
		texts = atMost(3, withoutWildcards(guess.Strings(strings.NewReplacer(a.Name, "", `"`+text+`"`, "").Replace(message), text)))
	}
	for _, text := range texts {
		if len(learnt.texts) < mostLearnt && len(text) <= guess.Longest && !slices.Contains(learnt.texts, text) {
			learnt.texts = append(learnt.texts, text)
		}
	}
	g.learnt[a] = learnt
}

// lessons are the values that a provider's errors suggest. If closed, there are no others.
type lessons struct {
	texts  []string
	closed bool
	// hasValid says that some value has passed validation.
	hasValid bool
}

// mostLearnt ends the learning from errors that quote the value which they refuse.
const mostLearnt = 8

var words = regexp.MustCompile(`[a-z0-9]+`)

// made returns the names or ids of the resources that exist and whose kind a text mentions.
func (g *guesser) made(a *attribute, text string) (texts []string) {
	mentioned := words.FindAllString(strings.ToLower(text), -1)
	fields := handles
	for _, field := range fields {
		if endsIn(field).MatchString(a.Name) {
			fields = []string{field}
		}
	}
	for _, other := range g.others {
		noun := other.Type[strings.LastIndex(other.Type, "_")+1:]
		// A description speaks of its own resource all the time.
		itself := other.Type == g.Type && text != a.Name
		if itself || (!slices.Contains(mentioned, noun) && !slices.Contains(mentioned, noun+"s")) {
			continue
		}
		for _, field := range fields {
			value := textOf(other.state.Get(field))
			if field == "id" && len(fields) > 1 && textOf(other.state.Get("name")) != "" {
				break
			}
			if value != "" && value != firstText(a.in(g.base)) && !slices.Contains(texts, value) {
				texts = append(texts, value)
			}
		}
	}
	return texts
}

// longer returns name with word after each of the separators, or word if there is no name.
func longer(name, word string, separators ...string) (texts []string) {
	if name == "" {
		return []string{word}
	}
	for _, separator := range separators {
		texts = append(texts, name+separator+word)
	}
	return texts
}

func nextNumber(v cty.Value) []string {
	if v.Type() != cty.Number || !tree.Present(v) || v.AsBigFloat().Cmp(big.NewFloat(1)) < 0 {
		return nil
	}
	return []string{textOf(v.Multiply(cty.NumberIntVal(2)))}
}

func withoutWildcards(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return strings.Contains(text, "*") || strings.Trim(text, "/ ") == "" })
}

func atMost[T any](n int, all []T) []T { return all[:min(n, len(all))] }
