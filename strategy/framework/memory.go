package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
)

// noteKey is where a plan's private state holds its note.
const noteKey = "inplace-note"

// A memory is what a plan has made of the record.
type memory struct {
	note record.Note
	kept []*tree.Node
}

func (b *binding) remembers() bool { return b.err == nil && b.strategy.Table.Remembers }

func (b *binding) noteValidated(config tftypes.Value) {
	if !b.remembers() {
		return
	}
	if v, err := tfcty.Value(config); err == nil { // the plan reports a config that does not fit
		b.validated.Add(v)
	}
}

// recall plans what the config leaves out, by the record.
func (b *binding) recall(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, seen []observation, meta any) (m memory, err error) {
	if !b.remembers() {
		return m, nil
	}
	r, err := request(req.State.Raw, resp.Plan.Raw, req.Config.Raw)
	if err != nil {
		return m, err
	}
	stored, _ := resp.Private.GetKey(ctx, record.Key) // the key is valid
	r.Meta, r.Record = meta, record.Decode(stored)
	amended, err := b.strategy.Table.Amend(ctx, r, b.validated.Written(r.Old, r.Config))
	if err != nil {
		return m, err
	}
	m = memory{record.Note{Record: r.Record, Next: amended.Sets}, amended.Kept}
	if err := m.note.Amend(r.Config, amended.Config); err != nil || amended.Proposed.RawEquals(r.New) {
		return m, err
	}
	planned := amended.Proposed
	if amended.Config.IsWhollyKnown() && fits(planned, r.Old, unknown) {
		planned = takeFrom(planned, r.Old, madeUnknown(seen)) // the framework made the rest unknown for nothing
	}
	resp.Plan.Raw, err = tfcty.ToProtocol(planned, req.Plan.Raw.Type())
	return m, err
}

// takeNote returns the note of the plan before this call, and removes it.
func takeNote(ctx context.Context, private privateState) record.Note {
	text, _ := private.GetKey(ctx, noteKey) // the key is valid
	note, found := record.DecodeNote(text)
	if found {
		private.SetKey(ctx, noteKey, nil)
	}
	return note
}

// checkCreate fails the plan of a new resource that is to replace another, if the table
// is sure that it cannot be created.
func (b *binding) checkCreate(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, meta any) error {
	note := takeNote(ctx, resp.Private)
	if !note.Exists {
		return nil
	}
	r, err := request(req.State.Raw, resp.Plan.Raw, req.Config.Raw)
	if err != nil {
		return err
	}
	r.Meta = meta
	return b.strategy.CheckCreate(ctx, r, note)
}

// recordCreate stores what the config of a new resource sets. An error would taint the
// resource, so a config that cannot be read is left off the record.
func (b *binding) recordCreate(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	created := record.Record{Origin: record.Created}
	if config, err := tfcty.Value(req.Config.Raw); err == nil {
		created.Config = record.Of(b.strategy.Table.Root, config)
	}
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, record.Key, created.Encode())...)
}
