package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/guard"
)

// A StringType is a custom type for strings that have several spellings. Use it as
// an attribute's CustomType or a collection's ElementType, and [String] in the model.
// The zero StringType compares exact text.
//
// After Create, Update and Read, the framework then keeps the spelling that it had
// wherever the cloud's reply means the same. It does not consult a type in a plan:
// for a config that is respelled, add [Equivalent] or a [strategy.SameByType] rule.
type StringType struct {
	basetypes.StringType
	comparer *diffsuppress.Comparer // a pointer, so that == never panics
}

// StringTypeOf returns the type whose values mean the same when c says so. A
// [diffsuppress.Relation] is asked whether the cloud's reply satisfies the value
// that was there, and is given no siblings.
func StringTypeOf(c diffsuppress.Comparer) StringType {
	if c == nil {
		panic("framework.StringTypeOf: the comparer is nil")
	}
	return StringType{comparer: &c}
}

// Equal reports whether other is a StringType, of any comparer. So any [String] fits
// in any collection of them. It is the schema's type that decides what is the same.
func (StringType) Equal(other attr.Type) bool {
	_, ok := other.(StringType)
	return ok
}

// String names the type in the framework's messages.
func (StringType) String() string { return "framework.StringType" }

// ValueType returns the null [String].
func (t StringType) ValueType(context.Context) attr.Value { return String{of: t} }

// ValueFromString returns a [String].
func (t StringType) ValueFromString(_ context.Context, v basetypes.StringValue) (basetypes.StringValuable, diag.Diagnostics) {
	return String{v, t}, nil
}

// ValueFromTerraform returns a [String].
func (t StringType) ValueFromTerraform(ctx context.Context, raw tftypes.Value) (attr.Value, error) {
	v, err := t.StringType.ValueFromTerraform(ctx, raw)
	if err != nil {
		return nil, err
	}
	return String{v.(basetypes.StringValue), t}, nil
}

// A String is a value of any [StringType]. The zero String is null.
type String struct {
	basetypes.StringValue
	of StringType
}

var (
	_ basetypes.StringTypable                    = StringType{}
	_ basetypes.StringValuableWithSemanticEquals = String{}
)

// NewString returns a known value, for an attribute of any [StringType].
func NewString(text string) String { return String{StringValue: basetypes.NewStringValue(text)} }

// Type returns a [StringType].
func (s String) Type(context.Context) attr.Type { return s.of }

// Equal reports whether other is a String with exactly the same text, or is null or
// unknown as s is.
func (s String) Equal(other attr.Value) bool {
	same, ok := other.(String)
	return ok && s.StringValue.Equal(same.StringValue)
}

// StringSemanticEquals reports whether s, as the cloud's reply, means the same as
// expected. One of them must come from a plan, a config or a state, which gives it its
// type's comparer. Otherwise only the same text is equal.
func (s String) StringSemanticEquals(ctx context.Context, expected basetypes.StringValuable) (bool, diag.Diagnostics) {
	other, diags := expected.ToStringValue(ctx)
	comparer := s.of.comparer
	if typed, ok := expected.(String); ok && comparer == nil {
		comparer = typed.of.comparer
	}
	if comparer == nil || !hasText(s.StringValue) || !hasText(other) {
		return s.StringValue.Equal(other), diags
	}
	equal, err := guard.Value(func() bool { return (*comparer).Equal(s.ValueString(), other.ValueString()) })
	if err != nil {
		// The panic is left out, because it may quote a sensitive value.
		diags.AddWarning("A comparer panicked", "The two values are taken to differ. This is a bug in the provider.")
	}
	return equal, diags
}

func hasText(v basetypes.StringValue) bool { return !v.IsNull() && !v.IsUnknown() }
