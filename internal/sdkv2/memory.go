package sdkv2

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tree"
)

// noteKey is where a plan's private state holds its note. The framework's adapter has
// another, since its resources may be behind the same wrapper.
const noteKey = "inplace-note-sdk"

// A memory is what one plan takes from private state, and what it leaves there.
type memory struct {
	earlier record.Note // of the plan before this one, in a replacement
	note    record.Note

	// These are set if a table remembers.
	keeper    *binding
	amendment *decide.Amendment
	kept      []*tree.Node // those of the amendment that the SDK would have changed
	unamended cty.Value    // the SDK's first answer, if it was asked again
}

// recall amends the config by the record. If the SDK must plan again for that, it returns
// the request. The resource's own flags and CustomizeDiff then see what is really planned.
func recall(ctx context.Context, c *call, req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) (*memory, *tfprotov5.PlanResourceChangeRequest, error) {
	m, v := new(memory), c.values
	if !slices.ContainsFunc(c.bindings, (*binding).leavesNotes) {
		return m, nil, nil
	}
	if exists(req.PriorState) {
		m.note = record.Note{Record: record.Decode(record.Get(req.PriorPrivate, record.Key)), Exists: true, ID: tree.Text(v.old.GetAttr("id"))}
	} else {
		v.old = cty.NullVal(v.config.Type())
		m.note.Record.Origin = record.Created
		m.earlier, _ = record.DecodeNote(record.Get(req.PriorPrivate, noteKey))
	}
	i := slices.IndexFunc(c.bindings, func(b *binding) bool { return b.Table.Remembers })
	if i < 0 {
		return m, nil, nil
	}
	m.keeper = c.bindings[i]
	proposed, err := msgpack.Unmarshal(req.ProposedNewState.MsgPack, v.config.Type())
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := v.context(ctx)
	defer cancel()
	request := decide.Request{Input: tree.Input{Old: v.old, New: proposed, Config: v.config}, ID: m.note.ID, Meta: v.meta, Record: m.note.Record}
	if m.amendment, err = m.keeper.Table.Amend(ctx, request, m.keeper.validated.Written(v.old, v.config)); err != nil {
		return nil, nil, err
	}
	m.note.Next = m.amendment.Sets
	if err := m.note.Amend(v.config, m.amendment.Config); err != nil || m.amendment.Proposed.RawEquals(proposed) {
		return m, nil, err
	}
	again := *req
	if again.Config, err = pack(m.amendment.Config); err != nil {
		return nil, nil, err
	}
	if again.ProposedNewState, err = pack(m.amendment.Proposed); err != nil {
		return nil, nil, err
	}
	m.unamended, err = msgpack.Unmarshal(resp.PlannedState.MsgPack, v.config.Type())
	return m, &again, err
}

// settle returns the SDK's plan with the amendment's pins in it.
func (m *memory) settle(old, planned cty.Value) cty.Value {
	pinned := m.amendment.Pin(planned)
	for _, n := range m.amendment.Kept {
		// A suppressor may hide the same, as it does a block of defaults.
		if top := n.Top(); !tree.SameButForZero(top.In(m.unamended), top.In(pinned)) {
			m.kept = append(m.kept, n)
		}
	}
	if !pinned.RawEquals(planned) && tree.SameButForZero(pinned, old) {
		return old // the SDK turns nulls into zeros in any plan that it takes for an update
	}
	return pinned
}

func (m *memory) keptBy(b *binding) []*tree.Node {
	if b != m.keeper {
		return nil
	}
	return m.kept
}

// checkCreate fails the plan of a new resource that is to replace another, if a table is
// sure that it cannot be created.
func checkCreate(ctx context.Context, c *call, m *memory, _ *tfprotov5.PlanResourceChangeResponse) error {
	if !m.earlier.Exists {
		return nil
	}
	ctx, cancel := c.values.context(ctx)
	defer cancel()
	config := c.values.config
	if m.amendment != nil {
		config = m.amendment.Config
	}
	for _, b := range c.bindings {
		input := tree.Input{Old: cty.NullVal(config.Type()), New: b.asStored(b.Root, config), Config: config}
		if err := b.CheckCreate(ctx, decide.Request{Input: input, Meta: c.values.meta}, m.earlier); err != nil {
			return err
		}
	}
	return nil
}

// amendConfig returns the config of an apply as its plan took it to be.
func amendConfig(config *tfprotov5.DynamicValue, t cty.Type, note record.Note) (*tfprotov5.DynamicValue, error) {
	v, err := msgpack.Unmarshal(config.MsgPack, t)
	if err != nil {
		return nil, err
	}
	if v, err = note.Config(v); err != nil {
		return nil, err
	}
	return pack(v)
}
