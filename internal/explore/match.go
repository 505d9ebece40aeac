package explore

import (
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/tree"
)

// A helper is one of the catalogue, with the Go expression that makes it.
type helper struct {
	code string
	diffsuppress.Comparer
}

// catalogue has the helpers that hide least first.
var catalogue = []helper{
	{"diffsuppress.Equivalence{}", diffsuppress.Equivalence{}},
	{"diffsuppress.Number()", diffsuppress.Number()},
	{"diffsuppress.IP()", diffsuppress.IP()},
	{"diffsuppress.CIDR()", diffsuppress.CIDR()},
	{"diffsuppress.IPOrCIDR()", diffsuppress.IPOrCIDR()},
	{"diffsuppress.Time()", diffsuppress.Time()},
	{"diffsuppress.Duration()", diffsuppress.Duration()},
	{"diffsuppress.DurationIn(time.Second)", diffsuppress.DurationIn(time.Second)},
	{"diffsuppress.Quantity()", diffsuppress.Quantity()},
	{"diffsuppress.TimeOfDay()", diffsuppress.TimeOfDay()},
	{"diffsuppress.PortRange()", diffsuppress.PortRange()},
	{"diffsuppress.JSON()", diffsuppress.JSON()},
	{"diffsuppress.IAMPolicy()", diffsuppress.IAMPolicy()},
	{"diffsuppress.PEM()", diffsuppress.PEM()},
	{"diffsuppress.SSHPublicKey()", diffsuppress.SSHPublicKey()},
	{"diffsuppress.Whitespace()", diffsuppress.Whitespace()},
	{`diffsuppress.OptionalSuffix("/")`, diffsuppress.OptionalSuffix("/")},
	{"diffsuppress.CaseInsensitive()", diffsuppress.CaseInsensitive()},
	{"diffsuppress.DNSName()", diffsuppress.DNSName()},
	{`diffsuppress.OptionalSuffix(".")`, diffsuppress.OptionalSuffix(".")},
	{"diffsuppress.XML()", diffsuppress.XML()},
	{"diffsuppress.CollapseWhitespace()", diffsuppress.CollapseWhitespace()},
	{"diffsuppress.YAML()", diffsuppress.YAML()},
	{`diffsuppress.IgnoreCaseAnd("-_ ")`, diffsuppress.IgnoreCaseAnd("-_ ")},
	{`diffsuppress.Delimited(",", diffsuppress.Equivalence{})`, diffsuppress.Delimited(",", diffsuppress.Equivalence{})},
	{"diffsuppress.Base64()", diffsuppress.Base64()},
	{"diffsuppress.Hashed(sha256.New)", diffsuppress.Hashed(sha256.New)},
	{"diffsuppress.Version()", diffsuppress.Version()},
	{"diffsuppress.Reference()", diffsuppress.Reference()},
	{"diffsuppress.ServerAdded(diffsuppress.JSON())", diffsuppress.ServerAdded(diffsuppress.JSON())},
}

// A match is a way to compare an attribute's values. The zero match finds none equal.
type match struct {
	helper
	unordered bool
}

func (m match) name() string {
	if m.unordered {
		return m.code + ", in any order"
	}
	return m.code
}

func (m match) isExact() bool { return m.code == catalogue[0].code }

// matches returns those under which the two values of a difference are equal.
func matches(d difference) (all []match) {
	if d.attribute.isBlock() || d.configured.IsNull() || d.attribute.Type.HasDynamicTypes() { // no rule takes those
		return nil
	}
	for _, h := range catalogue {
		// Any word is YAML too, which would take "a" in quotes for a.
		if h.code == "diffsuppress.YAML()" && !strings.Contains(firstText(d.configured), ":") {
			continue
		}
		for _, m := range []match{{h, false}, {h, true}} {
			if m.equal(d.actual, d.wanted) && (!m.unordered || d.attribute.Type.IsListType()) {
				all = append(all, m)
			}
		}
	}
	return all
}

func firstMatch(d difference) match { return append(matches(d), match{})[0] }

// equal compares a value in state with a configured one.
func (m match) equal(state, config cty.Value) bool {
	if !tree.Present(state) || !tree.Present(config) || !state.Type().Equals(config.Type()) {
		return false
	}
	if state.Type() == cty.String {
		return m.Equal(state.AsString(), config.AsString())
	}
	if !state.Type().IsCollectionType() {
		return state.RawEquals(config)
	}
	states, configs := state.AsValueSlice(), config.AsValueSlice()
	if len(states) != len(configs) || !slices.Equal(keysOf(state), keysOf(config)) {
		return false
	}
	for _, wanted := range configs {
		i := slices.IndexFunc(states, func(v cty.Value) bool { return m.equal(v, wanted) })
		if i < 0 || (i > 0 && !m.unordered && !state.Type().IsSetType()) {
			return false
		}
		states = slices.Delete(states, i, i+1)
	}
	return true
}

// A readBack is what the server made of a configured value.
type readBack struct{ config, state cty.Value }

// hidden returns a value in state and a configured one that m finds equal, although the server
// told them apart. A document that the server keeps in another layout is still the same document.
func (m match) hidden(seen []readBack) (from, to cty.Value, found bool) {
	isDocument := slices.Contains([]string{"diffsuppress.JSON()", "diffsuppress.IAMPolicy()", "diffsuppress.XML()", "diffsuppress.YAML()"}, m.code)
	for _, old := range seen {
		for _, new := range seen {
			same := old.state.RawEquals(new.state) || (isDocument && !m.unordered && m.equal(old.state, new.state))
			if !same && m.equal(old.state, new.config) {
				return old.state, new.config, true
			}
		}
	}
	return from, to, false
}

func (m match) hides(seen []readBack) bool {
	_, _, found := m.hidden(seen)
	return found
}
