package decide

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hashicorp/go-cty/cty"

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

func (a *amender) entries(s site) Values {
	if tree.Empty(s.values.Config) || tree.Empty(s.values.Proposed) {
		return s.values
	}
	configs, proposals := tree.Entries(s.values.Config), tree.Entries(s.values.Proposed)
	for _, entry := range s.Elements() {
		config, configured := configs[entry.Key]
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
	partners := a.partners(s, olds, configs, was)
	left := slices.Clone(olds)
	changed := false
	for j, i := range partners {
		given := Values{configs[j], proposals[j]}
		block := s.below(s.Element(j, n.Nth(olds, i), proposals[j]), indexStep(j), given, nil, s.now.Find(record.NameOf(n, j, configs[j])))
		if i >= 0 {
			block.was = was[i]
			left[i] = cty.NilVal
		}
		amended := a.amend(block)
		changed = changed || !amended.Config.RawEquals(given.Config) || !amended.Proposed.RawEquals(given.Proposed)
		configs[j], proposals[j] = amended.Config, amended.Proposed
	}
	for i, old := range left {
		if old == cty.NilVal {
			continue
		}
		a.doubtPairing(s, configs)
		if was[i] == nil && a.keepsElements(s) {
			kept := a.keep(s.below(s.Element(len(configs), old, old), indexStep(len(configs)), Values{}, nil, nil), old)
			configs, proposals = append(configs, kept.Config), append(proposals, kept.Proposed)
			changed = true
		}
	}
	if !changed {
		return s.values
	}
	return Values{n.Collect(configs), n.Collect(proposals)}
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
	a.pinKeys(s, olds, configs, partners)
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
func (a *amender) pinKeys(s site, olds, configs []cty.Value, partners []int) {
	key := s.Node.Key
	if s.path == nil || s.Node.IsSet() {
		return
	}
	for j, i := range partners {
		spelled := key.In(configs[j])
		if i >= 0 {
			spelled = key.In(olds[i])
		}
		if i != j {
			a.pin(s.path.IndexInt(j).GetAttr(key.Name), spelled, &s)
		}
	}
}
