package framework

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
)

// A restating resource keeps the spelling of the plan, or of the earlier state,
// wherever the cloud's reply means the same. Terraform would take another spelling for
// a failed apply, or for drift.
type restating struct {
	resource.Resource
	schema     tree.Schema
	attributes []*tree.Node // the top-level ones that can be respelled
}

func (r restating) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.Resource.Create(ctx, req, resp)
	resp.Diagnostics.Append(r.restate(ctx, reply{state: &resp.State, private: resp.Private, expected: req.Plan.Raw})...)
}

func (r restating) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.Resource.Update(ctx, req, resp)
	resp.Diagnostics.Append(r.restate(ctx, reply{state: &resp.State, private: resp.Private, expected: req.Plan.Raw})...)
}

func (r restating) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	note, _ := resp.Private.GetKey(ctx, importKey) // the key is valid
	imported := len(note) > 0
	if imported {
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, importKey, nil)...)
	}
	r.Resource.Read(ctx, req, resp)
	resp.Diagnostics.Append(r.restate(ctx, reply{&resp.State, resp.Private, req.State.Raw, imported})...)
}

// importKey is in private state from an import to the read that follows it.
const importKey = "inplace-imported"

// noteImport tells the next read that the nulls in state are not the config's.
func (r restating) noteImport(ctx context.Context, resp *resource.ImportStateResponse) {
	if r.schema.Root.Has(emptyIsNull) && resp.Private != nil {
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, importKey, []byte("true"))...)
	}
}

// A reply is what a resource has set, and what it was expected to set.
type reply struct {
	state    *tfsdk.State
	private  privateState
	expected tftypes.Value
	imported bool
}

// restate rewrites the state that the resource has set. If it cannot, it leaves that
// state and warns: an error would taint a resource that was created.
func (r restating) restate(ctx context.Context, reply reply) (diags diag.Diagnostics) {
	raw := reply.state.Raw
	if raw.IsNull() || reply.expected.IsNull() || !raw.IsFullyKnown() {
		return nil
	}
	replied, errReplied := tfcty.Value(raw)
	expected, errExpected := tfcty.Value(reply.expected)
	if errReplied != nil || errExpected != nil {
		return nil // the framework reports a state that does not fit the schema
	}
	var details tree.Details
	err := guard.Call(func() (err error) {
		var restated cty.Value
		restated, details = r.schema.Restate(replied, expected, r.attributes)
		if reply.imported {
			restated = emptyForNull(r.schema.Root, restated, r.mustStayNull(ctx, reply.state.Schema.Type()))
		}
		if !restated.RawEquals(replied) {
			raw, err = tfcty.ToProtocol(restated, raw.Type())
		}
		return err
	})
	if err != nil {
		whole := r.schema.Compare(tree.Input{Old: replied, New: expected})
		diags.AddWarning("The cloud's reply could not be compared with what was expected", whole.Redact(err.Error()))
		details = nil
	} else {
		reply.state.Raw = raw
	}
	saveDetails(ctx, reply.private, details)
	return diags
}

// detailsKey holds, in private state, the [tree.Details] of the last reply.
const detailsKey = "inplace-details-v1"

// saveDetails and loadDetails report no error. A plan that lacks the details only shows
// a change that it could have hidden.
func saveDetails(ctx context.Context, private privateState, details tree.Details) {
	var text []byte // none removes the key
	if len(details) > 0 {
		text, _ = json.Marshal(details) // plain data always encodes
	}
	private.SetKey(ctx, detailsKey, text)
}

func loadDetails(ctx context.Context, private privateState) (details tree.Details) {
	text, _ := private.GetKey(ctx, detailsKey)
	if json.Unmarshal(text, &details) != nil {
		return nil
	}
	return details
}

// mustStayNull returns the nodes that state cannot hold the empty value of, in a resource
// of type t.
func (r restating) mustStayNull(ctx context.Context, t attr.Type) map[*tree.Node]bool {
	nodes := map[*tree.Node]bool{}
	walkTypes(r.schema.Root, t, func(n *tree.Node, t attr.Type) { nodes[n] = n.EmptyIsNull && refusesEmpty(ctx, n, t) })
	return nodes
}

// emptyForNull returns v, a value of n, with the empty value for each null that means
// the same. A plan can keep that whichever the config has. It cannot keep a null.
func emptyForNull(n *tree.Node, v cty.Value, except map[*tree.Node]bool) cty.Value {
	switch {
	case n.ReadOnly || !n.Has(emptyIsNull):
		return v
	case v.IsNull() && n.EmptyIsNull && !except[n]:
		return n.Zero()
	case v.IsNull() || n.Kind == tree.Scalar:
		return v
	case n.Kind == tree.Object:
		fields := v.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = emptyForNull(field, field.In(v), except)
		}
		return cty.ObjectVal(fields)
	case n.Kind == tree.Map:
		entries := tree.Entries(v)
		for key, entry := range entries {
			entries[key] = emptyForNull(n.Elem, entry, except)
		}
		return n.CollectMap(entries)
	}
	elements := tree.Values(v)
	for i, element := range elements {
		elements[i] = emptyForNull(n.Elem, element, except)
	}
	return n.Collect(elements)
}
