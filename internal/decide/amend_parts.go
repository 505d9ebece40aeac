package decide

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tree"
)

// parts amends the fields, entries or blocks of s.
func (a *amender) parts(s site) Values {
	switch n := s.Node; {
	case !tree.Present(s.values.Proposed):
		return s.values
	case n.Kind == tree.Object:
		return a.fields(s)
	case n.Kind == tree.Map:
		return a.entries(s)
	case n.IsSet() && a.table.Host.PlansAsConfigured:
		return s.values
	}
	return a.blocks(s)
}

// below returns the site of a part of s.
func (s site) below(d *tree.Diff, step cty.PathStep, values Values, was, now *record.Part) site {
	part := site{Diff: d, values: values, was: was, now: now, list: s.list, cloudsBlock: s.cloudsBlock}
	if s.path != nil && !s.Node.IsSet() {
		part.path = append(slices.Clip(s.path), step)
	}
	if s.Node.Key != nil {
		part.list = &s
	}
	return part
}

func (a *amender) fields(s site) Values {
	configs, proposals := s.values.Config.AsValueMap(), s.values.Proposed.AsValueMap()
	for _, n := range s.Node.Fields {
		if _, served := configs[n.Name]; !served {
			continue
		}
		given := Values{configs[n.Name], proposals[n.Name]}
		amended := a.amend(s.below(s.Field(n), cty.GetAttrStep{Name: n.Name}, given, s.was.Find(n.Name), s.now.Find(n.Name)))
		configs[n.Name], proposals[n.Name] = amended.Config, amended.Proposed
	}
	return Values{cty.ObjectVal(configs), cty.ObjectVal(proposals)}
}

// keepsElements reports whether the entries or blocks of s stay which no config has set.
// Without an import, one that is missing from the config has been taken out of it.
func (a *amender) keepsElements(s site) bool {
	return s.Node.Keeps && a.origin == record.Imported && !a.table.Host.PlansAsConfigured
}

// remains returns the values of a collection that the config has emptied. They have the
// entries or blocks that it never set.
func (a *amender) remains(s site) Values {
	n, emptied := s.Node, s.values
	if !a.keepsElements(s) || !record.HasParts(n) || n.Kind == tree.Object || !tree.Present(s.Old) {
		return emptied
	}
	s.values = Values{n.Zero(), n.Zero()}
	if kept := a.parts(s); !tree.Empty(kept.Proposed) {
		return kept
	}
	return emptied
}

func (a *amender) entries(s site) Values {
	configs, proposals := map[string]cty.Value{}, map[string]cty.Value{}
	maps.Copy(configs, tree.Entries(s.values.Config))
	maps.Copy(proposals, tree.Entries(s.values.Proposed))
	if len(configs) != len(proposals) {
		return s.values
	}
	for _, entry := range s.Elements() {
		config, configured := configs[entry.Key]
		configured = configured && !config.IsNull()
		part := s.below(entry, cty.IndexStep{Key: cty.StringVal(entry.Key)}, Values{config, entry.New}, s.was.Find(entry.Key), s.now.Find(entry.Key))
		switch {
		case configured && s.Node.HoldsBlocks():
			part.values = a.amend(part)
		case !configured && part.was == nil && !entry.Old.IsNull() && a.keepsElements(s):
			part.values = a.keep(part, entry.Old)
		default:
			continue
		}
		configs[entry.Key], proposals[entry.Key] = part.values.Config, part.values.Proposed
	}
	return Values{s.Node.CollectMap(configs), s.Node.CollectMap(proposals)}
}

func (a *amender) blocks(s site) Values {
	n := s.Node
	olds, configs, proposals := tree.Values(s.Old), tree.Values(s.values.Config), tree.Values(s.values.Proposed)
	if n.IsSet() {
		proposals = slices.Clone(configs) // they cannot be lined up, and SDK v2 needs no more
	}
	if len(proposals) != len(configs) {
		return s.values
	}
	was := s.was.Blocks(s.Diff, olds)
	slots := a.withKept(s, a.partners(s, olds, configs, was), configs, was)
	a.pinKeys(s, olds, configs, slots)
	var amended struct{ configs, proposals []cty.Value }
	changed := len(slots) > len(configs)
	for position, slot := range slots {
		var values Values
		if j := slot.config; j < 0 {
			old := olds[slot.old]
			values = a.keep(s.below(s.Element(position, old, old), indexStep(position), Values{}, nil, nil), old)
		} else {
			given := Values{configs[j], proposals[j]}
			if slot.old != j && j < len(olds) {
				given = a.ignoredInPlace(s, j, given, olds[j], n.Nth(olds, slot.old), position == slot.old)
			}
			if position != j {
				given.Proposed = given.Config // Terraform filled it in from the old block at j
			}
			block := s.below(s.Element(j, n.Nth(olds, slot.old), given.Proposed), indexStep(position), given, nil, s.now.Find(record.NameOf(n, j, configs[j])))
			if slot.old >= 0 {
				block.was = was[slot.old]
			}
			values = a.amend(block)
			changed = changed || !values.Config.RawEquals(configs[j]) || !values.Proposed.RawEquals(proposals[j])
		}
		amended.configs, amended.proposals = append(amended.configs, values.Config), append(amended.proposals, values.Proposed)
	}
	if !changed {
		return s.values
	}
	return Values{n.Collect(amended.configs), n.Collect(amended.proposals)}
}

// ignoredInPlace mends the block at index j of a keyed list, which stands for another old
// block than the one there. Terraform has copied each ignored field from the one there, and
// does the same to the plan. So the block must be planned where its partner is.
func (a *amender) ignoredInPlace(s site, j int, given Values, there, partner cty.Value, atPartner bool) Values {
	if s.path == nil || s.Node.IsSet() || !tree.Present(given.Config) || !tree.Present(given.Proposed) {
		return given
	}
	written := ctyedit.Get(a.written[0], s.path.IndexInt(j))
	if !tree.Present(written) {
		return given
	}
	configs, proposals := given.Config.AsValueMap(), given.Proposed.AsValueMap()
	for _, n := range s.Node.Elem.Fields {
		if config := configs[n.Name]; config.RawEquals(n.In(written)) || !config.RawEquals(n.In(there)) {
			continue
		}
		meant := n.In(partner)
		if partner.IsNull() {
			meant = n.In(written)
		}
		switch {
		case atPartner:
			configs[n.Name], proposals[n.Name] = meant, meant
		case !tree.SameButForZero(meant, configs[n.Name]):
			a.fail(s, fmt.Errorf("ignore_changes names the %s of block %d, and would give it that of the block which is there in state; "+
				"take it out of ignore_changes for this apply", n.Name, j))
		}
	}
	return Values{cty.ObjectVal(configs), cty.ObjectVal(proposals)}
}

// A blockSlot is one block of an amended collection: its index in the config and in
// state, each -1 if it is not there.
type blockSlot struct{ config, old int }

// withKept returns the configured blocks, whose partners are given, with the old ones that
// are kept. Each of those goes before the first block that it was before in state.
func (a *amender) withKept(s site, partners []int, configs []cty.Value, was []*record.Part) []blockSlot {
	paired := make([]bool, len(was))
	for _, i := range partners {
		if i >= 0 {
			paired[i] = true
		}
	}
	if slices.Contains(paired, false) {
		a.doubtPairing(s, configs)
	}
	var slots []blockSlot
	next := 0
	keepUpTo := func(end int) {
		for ; next < end; next++ {
			if !paired[next] && was[next] == nil && a.keepsElements(s) {
				slots = append(slots, blockSlot{-1, next})
			}
		}
	}
	for j, i := range partners {
		keepUpTo(i)
		slots = append(slots, blockSlot{j, i})
	}
	keepUpTo(len(was))
	return slots
}

func indexStep(i int) cty.PathStep { return cty.IndexStep{Key: cty.NumberIntVal(int64(i))} }

// doubtPairing is for a collection with an old block that has no partner. If an unknown
// key may yet give it one, what is kept of it cannot be told before the apply.
func (a *amender) doubtPairing(s site, configs []cty.Value) {
	key := s.Node.Key
	if key == nil || s.path == nil || !s.Node.Keeps || a.origin == record.Created || a.table.Host.PlansAsConfigured {
		return
	}
	if slices.ContainsFunc(configs, func(block cty.Value) bool { return !key.In(block).IsKnown() }) {
		a.Doubtful = append(a.Doubtful, s.path)
	}
}

// partners returns the index of the old block that each configured one stands for, or -1.
func (a *amender) partners(s site, olds, configs []cty.Value, was []*record.Part) []int {
	key := s.Node.Key
	if key == nil {
		partners := make([]int, len(configs))
		for j := range partners {
			partners[j] = j
			if j >= len(olds) {
				partners[j] = -1
			}
		}
		return partners
	}
	if !key.IsOneWay() || a.table.Host.PlansAsConfigured {
		return s.Partners(olds, configs)
	}
	// A key such as "/32" fits several blocks. It means one that it was written for.
	rank := func(i int) int {
		switch {
		case was[i] == nil:
			return 1
		case s.now.Find(was[i].Name) != nil:
			return 0
		}
		return 2
	}
	order := make([]int, len(olds))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(rank(i), rank(j)) })
	ranked := make([]cty.Value, len(olds))
	for position, i := range order {
		ranked[position] = olds[i]
	}
	partners := s.Partners(ranked, configs)
	for j, position := range partners {
		if position >= 0 {
			partners[j] = order[position]
		}
	}
	a.checkPairing(s, olds, configs, partners)
	return partners
}

// checkPairing fails if a block is to go, and only a record could tell which.
func (a *amender) checkPairing(s site, olds, configs []cty.Value, partners []int) {
	if s.was != nil || a.keepsElements(s) {
		return
	}
	var going []cty.Value
	for i, old := range olds {
		if !slices.Contains(partners, i) {
			going = append(going, old)
		}
	}
	for j, i := range s.Partners(going, configs) {
		if i >= 0 && partners[j] >= 0 && !s.Node.Key.In(going[i]).RawEquals(s.Node.Key.In(olds[partners[j]])) {
			a.fail(s, errors.New("a block is removed, but the "+s.Node.Key.Name+" of one that stays also fits it; write that value in full, as state has it"))
		}
	}
}

// pinKeys plans the key of each block as its partner has it. The host's suppressor
// compares it with whichever block was at the same position.
func (a *amender) pinKeys(s site, olds, configs []cty.Value, slots []blockSlot) {
	key := s.Node.Key
	if key == nil || !key.IsOneWay() || a.table.Host.PlansAsConfigured || s.path == nil || s.Node.IsSet() {
		return
	}
	for position, slot := range slots {
		switch {
		case slot.old == position || slot.config < 0:
		case slot.old >= 0:
			a.pin(s.path.IndexInt(position).GetAttr(key.Name), key.In(olds[slot.old]), &s)
		default:
			a.pin(s.path.IndexInt(position).GetAttr(key.Name), key.In(configs[slot.config]), &s)
		}
	}
}
