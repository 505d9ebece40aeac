package strategytest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// Without a server, only a description or the provider's custom can tell that
// the server has a default.
var (
	namedDefault  = regexp.MustCompile("(?i)\\bdefaults?(?: value)?(?: to| is|:) +(?:[`\"']([^`\"']*)[`\"']|([\\w.-]*\\w)(?:[.,;)]|$)|([\\d.]*\\d) )")
	chosenDefault = regexp.MustCompile(`(?i)\b(?:if|when) (?:it is |left )?(?:omitted|unset|not (?:set|specified|provided|given))\b[^.]*\b(?:generate[ds]|assign(?:ed|s)|allocate[ds]|chosen|chooses|picks)\b`)
	noValue       = regexp.MustCompile(`(?i)^(?:|0|0\.0|false|no|none|null|nil|empty|unset|off|disabled|\[\]|\{\})$`)
)

// probeServerDefault looks for a server's default that cannot stay in state.
func (s *subject) probeServerDefault(t target) {
	a, top := t.leaf(), t[0].name
	create, read := s.code.create, s.code.read
	// A Read that gets the attribute too may store it only if it is configured.
	stored := create.sets[top] || read.sets[top] && (len(t) > 1 || !read.gets[top])
	// One that is seen to set nothing is a wrapper, and tells nothing.
	neverStored := !stored && len(read.sets) > 0
	if !leftToServer(a) || a.Computed || t.has(hasSuppressor) || neverStored {
		return
	}
	value, evidence := s.example(a), ""
	named, chosen, others := namedDefault.FindStringSubmatch(a.Description), chosenDefault.FindString(a.Description), s.custom[top]
	switch {
	case named != nil:
		text := named[1] + named[2] + named[3]
		v, complaint := valueFor(a, text)
		// Beside a DefaultFunc, the text may name its environment variable.
		if complaint != "" || noValue.MatchString(text) || a.DefaultFunc != nil {
			return
		}
		value, evidence = v, fmt.Sprintf("its description says %q", strings.TrimRight(named[0], ".,;) "))
	case chosen != "":
		evidence = fmt.Sprintf("its description says %q", chosen)
	case len(t) == 1 && stored && a.DefaultFunc == nil && !isAlternative(a) && others.plain == 1 && others.computed >= minCustom:
		evidence = fmt.Sprintf("it is Computed in all %d other resources where it is optional", others.computed)
	default:
		return
	}
	if def, _ := a.DefaultValue(); def != nil {
		return
	}
	if tr := s.tryOffline(t, pair{value, cty.NullVal(cty.DynamicPseudoType)}, false); tr.shown {
		s.report(ServerDefault, t, tr,
			fmt.Sprintf("%s; once a read stores the server's value, a config that leaves it out plans to %s the resource every time", evidence, tr.action),
			"add Computed, or a Default equal to the server's, or diffsuppress.UnsetIs")
	}
}
