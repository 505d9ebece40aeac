package explore

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/tree"
)

// A fix is advice, with a line of Go to paste if there is one.
type fix struct{ advice, code string }

const (
	inSchema = "Add this to the attribute's schema:"
	inTable  = "Add this rule to the resource's table:"
)

// fixFor runs when all changes are made, so that it knows each value that took effect.
func (in *investigator) fixFor(f fault) fix {
	switch {
	case f.class == Crash:
		return fix{advice: "Check the value before it is used there, or refuse it in a validator."}
	case f.class == BrokenRefresh:
		return fix{advice: "Make Read and the plan handle what Create has accepted, or refuse the value in a validator."}
	case f.class == HiddenFailure && in.legacy:
		return fix{"SDK v2 saves the planned values after a failed Update. Put this before each return of an error:", "d.Partial(true)"}
	case f.class == HiddenFailure:
		return fix{"Update saves the plan although the call failed. Put this before each return of an error:", "resp.State.Raw = req.State.Raw"}
	case len(f.differences) == 0:
		return fix{advice: "Create and Read do not agree on what the resource is called. Send the value to both in the same form, or refuse it in a validator."}
	case f.class == UpdateIgnored:
		return in.ruleFor(f)
	case f.class == SecondApply && f.step == 0:
		return fix{advice: "Make Create send the value, as Update does."}
	case f.class == SecondApply:
		return fix{advice: "Make Update finish the change before it returns, or plan the replacement at once."}
	}
	d := f.differences[0]
	if respelling := in.suppressorFor(f.class, d); respelling.advice != "" {
		return respelling
	}
	switch {
	case f.class == ImportReplaces:
		return fix{advice: "Make Read set the attribute from the server. If the server never reports it, have the importer take it from the id."}
	case d.configured.IsNull():
		return fix{advice: "The server fills this in. Make the attribute computed, or give it the server's default."}
	}
	return fix{advice: "Make Create send the value and Read report it. If the server cannot take it, refuse it in a validator."}
}

// ruleFor gives the rule for an attribute whose update does nothing.
func (in *investigator) ruleFor(f fault) fix {
	const advice = "Make Update send the change. If the server cannot make it, the change must replace the resource. " + inTable
	if tree.Zero(f.differences[0].wanted) && f.differences[0].configured.IsNull() {
		return fix{advice, fmt.Sprintf(`strategy.On(%q).When(strategy.Unsets).Replace("it cannot be cleared in place"),`, f.attribute.path)}
	}
	return fix{advice, fmt.Sprintf(`strategy.On(%q).Replace("it cannot be changed in place"),`, f.attribute.path)}
}

// suppressorFor returns the zero fix if the two values are no spellings of one.
func (in *investigator) suppressorFor(class Class, d difference) fix {
	a, seen := d.attribute, in.readBacks[d.attribute]
	if a.isBlock() && a.Type.IsListType() && len(a.objects(d.configured)) > 1 && a.isReordered(a.objects(d.configured), a.objects(d.actual)) {
		return fix{in.forSpelling(), fmt.Sprintf("strategy.Unordered(%q),", a.path)}
	}
	all := matches(d)
	for _, m := range all {
		if !m.hides(seen) {
			return in.lineFor(a, m)
		}
	}
	switch {
	case len(all) > 0:
		from, to, _ := all[0].hidden(seen)
		return fix{advice: fmt.Sprintf("No suppressor is safe here: it would hide the change from %s to %s, which takes effect. "+
			"Have a validator refuse the spellings that the server changes.", shortened(in.showValue(a, from)), shortened(in.showValue(a, to)))}
	case class == ImportReplaces || a.isSecret() || !in.isPrintable(d):
		return fix{}
	case d.configured.IsNull() && a.Type.IsPrimitiveType() && in.legacy && tree.Zero(d.wanted):
		return fix{"The server fills this in. " + inSchema, fmt.Sprintf("DiffSuppressFunc: diffsuppress.UnsetIs(%q),", textOf(d.actual))}
	case a.Type.IsMapType() && in.legacy:
		return serverKeys(d)
	}
	return in.aliasFor(d)
}

func (in *investigator) lineFor(a *attribute, m match) fix {
	inSet := a.parent.isOrIsIn(func(outer *attribute) bool { return outer.Type.IsSetType() })
	switch {
	case in.legacy && !inSet && (m.unordered || a.Type.IsSetType()):
		return fix{inSchema, "DiffSuppressFunc: diffsuppress.Unordered(" + m.code + "),"}
	case in.legacy && !inSet:
		return fix{inSchema, "DiffSuppressFunc: " + m.code + ".Suppress,"}
	}
	var rules []string
	if m.unordered {
		rules = append(rules, fmt.Sprintf("strategy.Unordered(%q),", a.path))
	}
	if !m.isExact() {
		rules = append(rules, fmt.Sprintf("strategy.Same(%q, %s),", a.path, m.code))
	}
	return fix{in.forSpelling(), strings.Join(rules, " ")}
}

// forSpelling says where a rule of spelling goes.
func (in *investigator) forSpelling() string {
	if in.legacy {
		return "Serve the provider through strategy.Server, which this needs. " + inTable
	}
	return inTable
}

// aliasLike matches a word of a small vocabulary, such as "int", "-1" or "double precision".
var aliasLike = regexp.MustCompile(`^(-?\d{1,3}|[A-Za-z][\w -]{0,23})$`)

// aliasFor names the server's word for a configured one. That is offered only if the
// server's word works as a value too, or the configured one may just have been ignored.
func (in *investigator) aliasFor(d difference) fix {
	a := d.attribute
	from, to := textOf(d.configured), textOf(d.actual)
	if a.Type != cty.String || !aliasLike.MatchString(from) || !aliasLike.MatchString(to) || strings.Contains(strings.ToLower(from), in.word) {
		return fix{}
	}
	var others []readBack
	for _, r := range in.readBacks[a] {
		if r.config.RawEquals(r.state) {
			others = append(others, r)
		}
	}
	m := match{helper: helper{fmt.Sprintf("diffsuppress.Aliases(map[string]string{%q: %q})", from, to), diffsuppress.Aliases(map[string]string{from: to})}}
	isDefault := !a.isSetIn(in.base) && d.actual.RawEquals(a.in(in.seed.Value))
	works := slices.ContainsFunc(others, func(r readBack) bool { return r.state.RawEquals(d.actual) != isDefault })
	if !works || m.hides(in.readBacks[a]) {
		return fix{}
	}
	line := in.lineFor(a, m)
	line.advice = "If the two mean the same to the server, list its other names too. " + line.advice
	return line
}

// serverKeys returns the fix for a map that has all that is configured, and more.
func serverKeys(d difference) fix {
	configured, actual := tree.Entries(d.configured), tree.Entries(d.actual)
	var added []string
	for _, key := range keysOf(d.actual) {
		if v, found := configured[key]; !found {
			added = append(added, fmt.Sprintf("%q", key))
		} else if !v.RawEquals(actual[key]) {
			return fix{}
		}
	}
	if len(added) == 0 || len(actual) != len(configured)+len(added) {
		return fix{}
	}
	return fix{"The server adds keys. " + inSchema, "DiffSuppressFunc: diffsuppress.ServerKeys(" + strings.Join(added, ", ") + "),"}
}
