package sdkv2

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
)

// An answer is the SDK's plan for a resource that exists, as its tables amend it.
type answer struct {
	planValues
	planned   cty.Value
	replacing []cty.Path // the paths that really force a replacement
	amended   bool       // planned is no longer the SDK's
	*memory
}

// amendPlan lets the tables decide from the SDK's answer, and writes the result into
// that answer.
func amendPlan(ctx context.Context, c *call, m *memory, resp *tfprotov5.PlanResourceChangeResponse) error {
	a := &answer{planValues: c.values, memory: m}
	var err error
	if a.planned, err = msgpack.Unmarshal(resp.PlannedState.MsgPack, a.old.Type()); err != nil || a.planned.IsNull() {
		return err
	}
	if m.amendment != nil {
		a.config = m.amendment.Config
		a.amend(m.settle(a.old, a.planned))
	}
	for _, b := range c.bindings {
		a.keepSpellings(b)
	}
	for _, path := range resp.RequiresReplace {
		if location := tfcty.Path(path); ctyedit.Differs(a.old, a.planned, location) {
			a.replacing = append(a.replacing, location)
		}
	}
	if len(a.replacing) == 0 {
		for _, b := range c.bindings {
			a.makeUnknown(b.doubted(a.old, a.planned, a.config))
		}
	}
	deciding, cancel := c.values.context(ctx)
	defer cancel()
	decisions, err := a.decideAll(deciding, c.bindings)
	if err != nil {
		return err
	}
	for i, b := range c.bindings {
		a.keepStable(b, decisions[i])
		a.blurSpellings(b, decisions[i])
	}
	var warned []string
	resp.RequiresReplace = nil
	for _, decision := range decisions {
		a.makeUnknown(decision.Recomputed)
		m.note.Reasons = append(m.note.Reasons, decision.WhyReplaced()...)
		for _, path := range decision.Replacing {
			resp.RequiresReplace = append(resp.RequiresReplace, tfcty.ProtocolPath(ctyedit.NearestDifference(a.old, a.planned, path)))
		}
		if summary, detail := decision.Warning(); summary != "" && !slices.Contains(warned, detail) {
			warned = append(warned, detail)
			resp.Diagnostics = append(resp.Diagnostics, &tfprotov5.Diagnostic{Severity: tfprotov5.DiagnosticSeverityWarning, Summary: summary, Detail: detail})
		}
	}
	if m.amendment != nil {
		a.makeUnknown(m.amendment.Doubtful)
	}
	if !a.amended {
		return nil
	}
	resp.PlannedState, err = pack(a.planned)
	return err
}

// keepSpellings plans the old value of each set and unordered list that the config
// only respells. A suppressor cannot hide every such respelling.
func (a *answer) keepSpellings(b *binding) {
	if !b.lenientCollections || a.planned.RawEquals(a.old) {
		return
	}
	r := refinement{binding: b}
	whole := a.compare(b, r.resource(a.old, a.planned, a.config, a.customized))
	var paths, besideAChange []cty.Path
	for _, d := range whole.Respellings() {
		path, _ := d.Location()
		untouched := a.customized[d.Node.Top().Name] == 0 && ctyedit.Get(a.config, path).IsWhollyKnown()
		if !d.Node.IsLenientCollection() || !untouched || d.HasBlankBlock() {
			continue
		}
		paths = append(paths, path)
		if !d.Node.HoldsWriteOnly() {
			besideAChange = append(besideAChange, path)
		}
	}
	if len(paths) == 0 {
		return
	}
	oldValue := func(path cty.Path, _ cty.Value) cty.Value { return ctyedit.Get(a.old, path) }
	kept := ctyedit.At(a.planned, paths, oldValue)
	if len(besideAChange) < len(paths) && !kept.RawEquals(a.old) {
		kept = ctyedit.At(a.planned, besideAChange, oldValue)
	}
	a.amend(kept)
}

// blurSpellings lets keepSpellings hide, at the apply, a change that hangs on unknown
// values now.
func (a *answer) blurSpellings(b *binding, decision *decide.Decision) {
	if b.lenientCollections && decision.Action != decide.Replace && !a.config.IsWhollyKnown() {
		a.amend(a.compare(b, a.planned).Blurred())
	}
}

// keepStable gives each block its own stable values. The SDK gives those of a list by
// position, and forgets those of an edited block of a set.
func (a *answer) keepStable(b *binding, decision *decide.Decision) {
	if !b.Root.Has((*tree.Node).IsStable) || decision.Action == decide.Replace || a.planned.RawEquals(a.old) {
		return
	}
	var customized []cty.Path
	for name := range a.customized {
		customized = append(customized, cty.GetAttrPath(name))
	}
	a.amend(a.compare(b, a.planned).WithStable(customized))
	a.amend(a.compare(b, a.planned).WithStableUnknown(decision.Recomputes))
}

func (a *answer) compare(b *binding, planned cty.Value) *tree.Diff {
	return b.Compare(b.withSuppressors(b.resource, tree.Input{Old: a.old, New: planned, Config: a.config}))
}

// decideAll asks each table. If a resource has several and one of them replaces, the
// others are asked again, so that their ceilings and warnings know of it.
func (a *answer) decideAll(ctx context.Context, bindings []*binding) ([]*decide.Decision, error) {
	decisions := make([]*decide.Decision, len(bindings))
	errs := make([]error, len(bindings))
	var byTables []decide.Force
	for i, b := range bindings {
		if decisions[i], errs[i] = a.decide(ctx, b, nil); errs[i] == nil {
			for _, path := range decisions[i].Replacing {
				byTables = append(byTables, decide.Force{Location: path})
			}
		}
	}
	for i, b := range bindings {
		knows := errs[i] == nil && decisions[i].Action == decide.Replace
		if len(byTables) > 0 && !knows {
			decisions[i], errs[i] = a.decide(ctx, b, byTables)
		}
		if errs[i] != nil {
			return nil, errs[i]
		}
	}
	return decisions, nil
}

func (a *answer) decide(ctx context.Context, b *binding, forced []decide.Force) (*decide.Decision, error) {
	r := refinement{binding: b}
	new := r.resource(a.old, a.planned, a.config, a.customized)
	a.makeUnknown(r.overlooked)
	// A computed attribute that state lacks is planned as unknown, with nobody asking.
	new = b.withoutUnasked(a.old, new, a.config, func(n *tree.Node) bool {
		missing := !n.ReadOnly && tree.Zero(n.In(a.old)) && a.customized[n.Name] == 0
		return missing || b.onlyStepsCare(n)
	})
	for _, path := range a.replacing {
		forced = append(forced, decide.Force{Location: path, Cause: a.causeAt(b, path)})
	}
	input := tree.Input{Old: a.old, New: new, Config: a.config}
	return b.Decide(ctx, decide.Request{
		Input:        b.withSuppressors(b.resource, input),
		ID:           tree.Text(a.old.GetAttr("id")),
		Meta:         a.meta,
		HostRanFlags: true,
		Forced:       forced,
		IgnoresAll:   a.ignoresAll(),

		Record:            a.note.Record,
		Kept:              a.keptBy(b),
		ChecksCreateLater: true,
	})
}

// ignoresAll reports whether the resource has "ignore_changes = all". Terraform then
// sends the state as the config, with the id that no real config has.
func (a *answer) ignoresAll() bool {
	return a.config.GetAttr("id").RawEquals(a.old.GetAttr("id")) && a.planned.RawEquals(a.old)
}

// causeAt tells a replacement that only a flag can have asked for from the rest.
func (a *answer) causeAt(b *binding, path cty.Path) decide.Cause {
	n := b.Root
	for _, step := range path {
		if attribute, ok := step.(cty.GetAttrStep); ok && n != nil {
			n = n.Field(attribute.Name)
		} else if n != nil {
			n = n.Elem
		}
	}
	leftToSDK := func(n *tree.Node) bool { return n.Flagged() && !decide.TakesOverFlag(n) }
	if n == nil || a.customized[n.Top().Name] > 0 || !n.Has(leftToSDK) {
		return decide.Unconditional
	}
	return decide.ByFlag
}

func (a *answer) makeUnknown(paths []cty.Path) {
	if len(paths) > 0 {
		a.amend(ctyedit.Unknown(a.planned, paths))
	}
}

func (a *answer) amend(planned cty.Value) {
	a.planned = planned
	a.amended = true
}
