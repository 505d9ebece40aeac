package decide

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tree"
)

// Amend fills in what a config leaves out, by the rules made with Keep, RevertTo and
// ZeroIsUnset. In the request, New is what the host is about to plan from, and Old is
// null for a create. written are the configs that it may have been before ignore_changes.
func (t *Table) Amend(ctx context.Context, req Request, written []cty.Value) (*Amendment, error) {
	a := &amender{
		Amendment: &Amendment{Sets: req.Record.Next(t.Root, req.Config, written)},
		ctx:       ctx,
		table:     t,
		resource:  t.change(req.Input, req.scope()),
		origin:    req.Record.Origin,
		written:   written,
	}
	err := guard.Call(func() error {
		a.Values = a.amend(site{Diff: a.resource.Diff, values: Values{req.Config, req.New}, was: req.Record.Config, now: a.Sets, path: cty.Path{}})
		return a.err
	})
	return a.Amendment, a.resource.RedactError(err)
}

// An amender walks a config beside the state and the record.
type amender struct {
	*Amendment
	ctx      context.Context
	table    *Table
	resource Change
	origin   record.Origin
	written  []cty.Value // the likeliest first
	err      error       // the first
}

// A site is one attribute or block on that walk.
type site struct {
	*tree.Diff
	values Values
	// was and now say that the last applied config set it, and that this one does.
	was, now *record.Part
	path     cty.Path // nil inside a set
	list     *site    // the nearest keyed list around it, or nil
	// cloudsBlock says that it lies in a computed block which the config leaves out.
	cloudsBlock bool
}

func (a *amender) amend(s site) Values {
	n := s.Node
	holdsSecret := !n.IsRoot() && n.HoldsWriteOnly()
	switch {
	case n.ReadOnly || holdsSecret || !s.values.Config.IsKnown():
		return s.values
	case a.leavesOut(s):
		return a.leftOut(s)
	case record.HasParts(n):
		return a.parts(s)
	}
	// Only ignore_changes can have put in the config what is not written there.
	if n.Computed && s.now == nil && s.values.Config.RawEquals(s.Old) && !a.table.Host.PlansAsConfigured && !a.mayBeWritten(s) {
		s.values.Config = n.Null()
	}
	return s.values
}

// mayBeWritten reports whether any of the written configs has the value that s has. The
// record needs all of them to agree, but here the loss would be a value that the user wrote.
func (a *amender) mayBeWritten(s site) bool {
	path, _ := s.Location()
	return slices.ContainsFunc(a.written, func(written cty.Value) bool { return !ctyedit.Differs(written, a.resource.Config(), path) })
}

// leavesOut reports whether the config says nothing of s.
func (a *amender) leavesOut(s site) bool {
	n, config := s.Node, s.values.Config
	switch {
	case n.IsRoot() || n.IsElement():
		return config.IsNull()
	case s.cloudsBlock, config.IsNull(), n.ZeroIsUnset && tree.Zero(config):
		return true
	case a.table.Host.PlansAsConfigured:
		return false
	case !tree.Empty(config):
		return false
	case n.HoldsBlocks(), n.Computed && n.Kind == tree.Scalar:
		return true
	}
	// A module passes "" or {} for an input that its caller has left out.
	return n.Keeps && a.origin == record.Imported && s.was == nil
}

func (a *amender) leftOut(s site) Values {
	n := s.Node
	hostKeeps := s.cloudsBlock || (n.Computed && !n.HasDefault)
	switch {
	case hostKeeps && (n.HoldsBlocks() || n.Kind == tree.Object):
		return a.cloudsBlock(s)
	case hostKeeps:
		return a.cloudsValue(s)
	case a.keeps(s):
		return a.keep(s, s.Old)
	case s.was != nil:
		return a.remains(s)
	}
	return s.values
}

// cloudsValue amends a value that the host leaves as it is when the config has none.
func (a *amender) cloudsValue(s site) Values {
	n := s.Node
	removed := s.was != nil && s.now == nil && !s.Parent.Old.IsNull()
	if spelledAsZero := !s.cloudsBlock && !s.values.Config.IsNull(); spelledAsZero {
		switch {
		case !a.table.Host.PlansAsConfigured:
			s.values = Values{n.Null(), s.Old}
		case removed || s.Old.IsNull():
			return s.values // the plan can have only the zero, or the old value
		default:
			s.values.Proposed = s.Old
		}
	}
	if !removed || !n.Reverts {
		return s.values
	}
	to, ok := a.defaultOf(s)
	if !ok || tree.SameButForZero(to, s.Old) {
		return s.values
	}
	s.values = Values{to, to}
	if to.IsKnown() && tree.Empty(to) {
		s.values = a.remains(s)
	}
	a.pin(s.path, s.values.Proposed, nil)
	return s.values
}

// defaultOf asks the rule what s reverts to. The answer is unknown if it rests on a
// value that is.
func (a *amender) defaultOf(s site) (to cty.Value, ok bool) {
	var err error
	sawUnknown := a.resource.Scope.Watch(func() { to, ok, err = a.table.reverts[s.Node].To(a.ctx, a.resource.To(s.Diff)) })
	if sawUnknown {
		return s.Node.Unknown(), true
	}
	if err != nil {
		a.fail(s, err)
	}
	return to, ok && err == nil
}

func (a *amender) fail(s site, err error) {
	if a.err == nil {
		a.err = fmt.Errorf("%s: %w", s.Node.Path, err)
	}
}

// cloudsBlock amends a computed block that the config leaves out.
func (a *amender) cloudsBlock(s site) Values {
	if !tree.Present(s.Old) || !record.HasParts(s.Node) || s.now != nil {
		return s.values
	}
	given, asItIs := s.values, Values{asConfig(s.Node, s.Old), s.Old}
	if s.was == nil {
		if s.Node.Keeps && a.origin == record.Imported && !a.table.Host.PlansAsConfigured {
			given.Config = asItIs.Config // so that no step takes its fields for removed
		}
		return given
	}
	s.values, s.cloudsBlock = asItIs, true
	if amended := a.parts(s); !amended.Proposed.RawEquals(s.Old) {
		return amended
	}
	return given
}

// keeps reports whether s, which the config leaves out, is to stay as it is although
// the host would change it.
func (a *amender) keeps(s site) bool {
	n := s.Node
	if !n.Keeps || n.IsBlock || !tree.Present(s.Old) || s.now != nil {
		return false
	}
	unset := s.values.Proposed
	if n.Default != nil {
		unset = n.Default()
	}
	if unset.RawEquals(s.Old) || (a.table.Host.NullIsZero && tree.SameButForZero(unset, s.Old)) {
		return false
	}
	changes := func(other *tree.Node) bool {
		at := s.Beside(other)
		return !tree.Zero(at.Config()) && !at.Config().RawEquals(at.Old)
	}
	ignored := func(other *tree.Node) bool {
		return other == other.Top() && other.Kind == tree.Scalar && !other.In(a.written[0]).RawEquals(other.In(a.resource.Config()))
	}
	neverSet := a.origin != record.Created && s.was == nil
	return !slices.ContainsFunc(n.KeptUnless, changes) && (neverSet || slices.ContainsFunc(n.KeptUnless, ignored))
}

// keep plans old at s, and reads the config as if it had that too.
func (a *amender) keep(s site, old cty.Value) Values {
	if attribute := s.Node.Attribute(); !slices.Contains(a.Kept, attribute) {
		a.Kept = append(a.Kept, attribute)
	}
	a.pin(s.path, old, s.list)
	return Values{asConfig(s.Node, old), old}
}

// asConfig returns a value of n from state without what the cloud chooses.
func asConfig(n *tree.Node, v cty.Value) cty.Value {
	switch {
	case !tree.Present(v) || !n.Has((*tree.Node).FromCloud) || n.Kind == tree.Map:
		return v
	case n.Kind == tree.Object:
		fields := v.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = asConfig(field, field.In(v))
			chosenByCloud := field.FromCloud() && !field.HasDefault && !field.HoldsBlocks() && field != n.Parent.Key
			if field.ReadOnly || chosenByCloud {
				fields[field.Name] = field.Null()
			}
		}
		return cty.ObjectVal(fields)
	case n.HoldsBlocks():
		blocks := tree.Values(v)
		for i, block := range blocks {
			blocks[i] = asConfig(n.Elem, block)
		}
		return n.Collect(blocks)
	}
	return v
}

// pin notes that the plan must have value at path, unless list is planned as it was.
func (a *amender) pin(path cty.Path, value cty.Value, list *site) {
	if path == nil {
		return
	}
	p := pin{path: path, value: value}
	if list != nil {
		p.list, p.oldList = list.path, list.Old
	}
	a.pins = append(a.pins, p)
}
