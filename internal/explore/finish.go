package explore

import (
	"cmp"
	"slices"
)

// finish adds what was learnt to the report.
func (e *explorer) finish() {
	for _, f := range e.faults {
		isReal := func(other fault) bool { return !other.contrived && e.likenessOf(other) == e.likenessOf(f) }
		if !f.contrived || !slices.ContainsFunc(e.faults, isReal) {
			e.report.Findings = append(e.report.Findings, e.findingOf(f))
		}
	}
	c := Coverage{Resource: e.Address(), Changes: e.changes, Unmade: len(e.backlog.queue), Obstacle: e.obstacle}
	if e.imports == 0 && e.importError != nil {
		c.NoImport = e.safe(e.importError.Error(), e.base)
	}
	for _, a := range e.attributes {
		switch {
		case slices.ContainsFunc(e.attributes, func(inner *attribute) bool { return e.tried[inner] && a.holds(inner) }):
			c.Tried++
		case e.history(a).slow:
			c.Untried = append(c.Untried, Untried{a.path, errSlow.Error()})
		case e.changes > 0 || e.obstacle == "":
			c.Untried = append(c.Untried, Untried{a.path, cmp.Or(e.backlog.untried[a], "no value was found that is safe to try; give hints")})
		}
	}
	e.report.Resources = append(e.report.Resources, c)
}
