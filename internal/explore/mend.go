package explore

import (
	"errors"
	"regexp"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
)

// mostMends bounds the changes that are made to a config to have it pass validation.
const mostMends = 16

var errNoValue = errors.New("no value was found for an attribute that it needs")

// configWith returns context with v for a, and with whatever else validation then asks
// for. It calls no server.
func (g *guesser) configWith(context cty.Value, a *attribute, v cty.Value) (cty.Value, error) {
	m := mender{guesser: g, target: a, context: context, config: a.with(context, v), toggled: map[*attribute]bool{}}
	var err error
	for range mostMends {
		if !m.fillRequired() {
			return m.config, errNoValue
		}
		var diags engine.Diagnostics
		if diags, err = g.validate(m.config); err == nil || !m.mend(firstError(diags)) {
			break
		}
	}
	return m.config, err
}

// A mender changes a config around one attribute.
type mender struct {
	*guesser
	target          *attribute
	context, config cty.Value
	toggled         map[*attribute]bool
}

// firstError picks one in an order that does not depend on the provider's maps.
func firstError(diags engine.Diagnostics) (first engine.Diagnostic) {
	for _, d := range diags {
		if !d.Warning && (first.Summary == "" || d.Path+d.String() < first.Path+first.String()) {
			first = d
		}
	}
	return first
}

// fillRequired gives a value to each required attribute of the blocks that were added.
func (m *mender) fillRequired() bool {
	for _, a := range m.attributes {
		if a.isRequired() && a != m.target && tree.Present(a.parent.firstIn(m.config)) && !a.isSetIn(m.config) && !m.fill(a) {
			return false
		}
	}
	return true
}

// fill gives a the first value that is not known to be invalid.
func (m *mender) fill(a *attribute) bool {
	if a.isBlock() {
		m.config = a.withFirst(m.config, a.blank())
		return !a.oversized
	}
	for _, text := range m.guesses(a) {
		if v, fits := a.holding(text); fits && !slices.Contains(m.invalid[a], text) {
			m.config = a.with(m.config, v)
			return true
		}
	}
	return false
}

var (
	saysConflict = regexp.MustCompile(`(?i)conflict|only one of|cannot be (set|specified|used|configured) (when|with)|mutually exclusive`)
	saysNeed     = regexp.MustCompile(`(?i)must (also )?be (specified|set|configured)|required|at least one`)
	names        = regexp.MustCompile(`\w+`)
)

// mend reports whether it has changed the config for an error.
func (m *mender) mend(d engine.Diagnostic) bool {
	message := d.String()
	culprit := m.culpritOf(d)
	conflict := saysConflict.MatchString(message)
	if conflict || saysNeed.MatchString(message) {
		for _, name := range names.FindAllString(message, -1) {
			if m.toggle(m.near(culprit, name), conflict) {
				return true
			}
		}
	}
	text := firstText(culprit.in(m.config))
	m.learn(culprit, message, text)
	if culprit == m.target || culprit.isSetIn(m.context) || culprit.isBlock() {
		return false
	}
	m.invalid[culprit] = append(m.invalid[culprit], text)
	return m.fill(culprit)
}

// culpritOf returns the attribute that an error is about. Its path may end at a set, and
// then only its text names the field.
func (m *mender) culpritOf(d engine.Diagnostic) *attribute {
	culprit := m.root.find(d.Path)
	for _, name := range names.FindAllString(d.String(), -1) {
		if field := culprit.field(name); field != nil && field.isSetIn(m.config) {
			culprit = field
		}
	}
	if culprit == m.root {
		return m.target
	}
	return culprit
}

// near returns the attribute of that name in a, or in the nearest block around it.
func (m *mender) near(a *attribute, name string) *attribute {
	for ; a != nil; a = a.parent {
		if field := a.field(name); field != nil {
			return field
		}
	}
	return nil
}

// toggle takes out an attribute that is in conflict, or adds one that is needed.
func (m *mender) toggle(a *attribute, conflict bool) bool {
	if a == nil || m.toggled[a] || a.holds(m.target) || a.isSetIn(m.config) != conflict || m.isLeftAlone(a) {
		return false
	}
	m.toggled[a] = true
	if !conflict {
		return m.fill(a)
	}
	if m.mayRemove(a, m.config) || !a.isSetIn(m.base) {
		m.config = a.with(m.config, a.unset())
		return true
	}
	return false
}
