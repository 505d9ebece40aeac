package framework

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/attr/xattr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/inplace/inplace/internal/comparer"
	"github.com/inplace/inplace/internal/sibling"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
)

// A semanticEquality is one of the framework's twelve interfaces for it.
type semanticEquality struct {
	declaredBy func(attr.Value) bool
	// equal is false if the type reports an error.
	equal func(ctx context.Context, old, new attr.Value) bool
}

// semanticEqualityOf makes one from the interface's method. The framework calls that on
// the cloud's reply, with what was expected. State stands for the reply in a plan.
func semanticEqualityOf[Old, New any](method func(Old, context.Context, New) (bool, diag.Diagnostics)) semanticEquality {
	return semanticEquality{
		declaredBy: func(v attr.Value) bool {
			_, ok := v.(Old)
			return ok
		},
		equal: func(ctx context.Context, old, new attr.Value) bool {
			equal, diags := method(old.(Old), ctx, new.(New))
			return equal && !diags.HasError()
		},
	}
}

var semanticEqualities = []semanticEquality{
	semanticEqualityOf(basetypes.BoolValuableWithSemanticEquals.BoolSemanticEquals),
	semanticEqualityOf(basetypes.DynamicValuableWithSemanticEquals.DynamicSemanticEquals),
	semanticEqualityOf(basetypes.Float32ValuableWithSemanticEquals.Float32SemanticEquals),
	semanticEqualityOf(basetypes.Float64ValuableWithSemanticEquals.Float64SemanticEquals),
	semanticEqualityOf(basetypes.Int32ValuableWithSemanticEquals.Int32SemanticEquals),
	semanticEqualityOf(basetypes.Int64ValuableWithSemanticEquals.Int64SemanticEquals),
	semanticEqualityOf(basetypes.ListValuableWithSemanticEquals.ListSemanticEquals),
	semanticEqualityOf(basetypes.MapValuableWithSemanticEquals.MapSemanticEquals),
	semanticEqualityOf(basetypes.NumberValuableWithSemanticEquals.NumberSemanticEquals),
	semanticEqualityOf(basetypes.ObjectValuableWithSemanticEquals.ObjectSemanticEquals),
	semanticEqualityOf(basetypes.SetValuableWithSemanticEquals.SetSemanticEquals),
	semanticEqualityOf(basetypes.StringValuableWithSemanticEquals.StringSemanticEquals),
}

// walkTypes visits n, whose type is t, and all below it, but for the whole resource.
func walkTypes(n *tree.Node, t attr.Type, visit func(*tree.Node, attr.Type)) {
	if object, ok := t.(attr.TypeWithAttributeTypes); ok {
		fieldTypes := object.AttributeTypes()
		for _, field := range n.Fields {
			walkTypes(field, fieldTypes[field.Name], visit)
		}
	}
	if collection, ok := t.(attr.TypeWithElementType); ok && n.Elem != nil {
		walkTypes(n.Elem, collection.ElementType(), visit)
	}
	if t != nil && !n.IsRoot() {
		visit(n, t)
	}
}

// refusesEmpty reports whether t, the type of n, finds the empty value invalid, as one
// for JSON or for a time does.
func refusesEmpty(ctx context.Context, n *tree.Node, t attr.Type) bool {
	empty, err := frameworkValue(ctx, t, n.Zero())
	if err != nil {
		return true
	}
	var resp xattr.ValidateAttributeResponse
	if validated, ok := empty.(xattr.ValidateableAttribute); ok {
		validated.ValidateAttribute(ctx, xattr.ValidateAttributeRequest{}, &resp)
	} else if validating, ok := t.(xattr.TypeWithValidate); ok { //nolint:staticcheck // The framework still calls it.
		raw, _ := empty.ToTerraformValue(ctx) // it was made from one
		resp.Diagnostics = validating.Validate(ctx, raw, path.Empty())
	}
	return resp.Diagnostics.HasError()
}

// noteSemanticEquality gives n the equality that its type t declares.
func noteSemanticEquality(ctx context.Context, n *tree.Node, t attr.Type) {
	if ours, ok := t.(StringType); ok && ours.comparer != nil {
		n.OwnHash = comparer.Full{Comparer: *ours.comparer}.Hash
	}
	null, _ := frameworkValue(ctx, t, n.Null()) // nil if the type has none
	for _, kind := range semanticEqualities {
		if !kind.declaredBy(null) {
			continue
		}
		n.OwnEqual = func(old, new cty.Value, _ sibling.Find) bool {
			oldValue, errOld := frameworkValue(ctx, t, old)
			newValue, errNew := frameworkValue(ctx, t, new)
			return errOld == nil && errNew == nil && kind.equal(ctx, oldValue, newValue)
		}
	}
}

func frameworkValue(ctx context.Context, t attr.Type, v cty.Value) (attr.Value, error) {
	raw, err := tfcty.ToProtocol(v, t.TerraformType(ctx))
	if err != nil {
		return nil, err
	}
	return t.ValueFromTerraform(ctx, raw)
}
