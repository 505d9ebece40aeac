package engine

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hclcty "github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var scope = &hcl.EvalContext{
	Variables: map[string]hclcty.Value{"unknown": hclcty.DynamicVal},
	Functions: map[string]function.Function{"jsonencode": stdlib.JSONEncodeFunc},
}

// Parse reads an HCL body without a schema. The result is an object that has
// only what the text names, with a tuple of objects for each kind of block.
func Parse(text string) (cty.Value, error) {
	file, diags := hclsyntax.ParseConfig([]byte(text+"\n"), "body", hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	return Evaluate(file.Body.(*hclsyntax.Body), scope)
}

// Evaluate is [Parse] for a body whose expressions may use what is in scope.
func Evaluate(body *hclsyntax.Body, scope *hcl.EvalContext) (cty.Value, error) {
	attrs := map[string]cty.Value{}
	for name, a := range body.Attributes {
		v, diags := a.Expr.Value(scope)
		if diags.HasErrors() {
			return cty.NilVal, diags
		}
		attrs[name] = FromHCL(v)
	}
	blocks := map[string][]cty.Value{}
	for _, b := range body.Blocks {
		if _, ok := attrs[b.Type]; ok {
			return cty.NilVal, fmt.Errorf("%s: %s is given as both an attribute and a block", b.TypeRange, b.Type)
		}
		if len(b.Labels) > 0 {
			return cty.NilVal, fmt.Errorf("%s: %s has a label: give only the body of the block", b.TypeRange, b.Type)
		}
		v, err := Evaluate(b.Body, scope)
		if err != nil {
			return cty.NilVal, err
		}
		blocks[b.Type] = append(blocks[b.Type], v)
	}
	for name, elems := range blocks {
		attrs[name] = cty.TupleVal(elems)
	}
	return cty.ObjectVal(attrs), nil
}

// FromHCL converts from the cty that HCL uses to the fork that the SDK uses.
func FromHCL(v hclcty.Value) cty.Value {
	switch t := v.Type(); {
	case !v.IsKnown():
		return cty.DynamicVal
	case v.IsNull():
		return cty.NullVal(cty.DynamicPseudoType)
	case t == hclcty.String:
		return cty.StringVal(v.AsString())
	case t == hclcty.Number:
		return cty.NumberVal(v.AsBigFloat())
	case t == hclcty.Bool:
		return cty.BoolVal(v.True())
	case t.IsObjectType() || t.IsMapType():
		attrs := map[string]cty.Value{}
		for name, e := range v.AsValueMap() {
			attrs[name] = FromHCL(e)
		}
		return cty.ObjectVal(attrs)
	}
	var elems []cty.Value
	for _, e := range v.AsValueSlice() {
		elems = append(elems, FromHCL(e))
	}
	return cty.TupleVal(elems)
}

// ToHCL converts a value to the cty that HCL uses. Like a parsed value, the result has
// tuples and objects for collections.
func ToHCL(v cty.Value) hclcty.Value {
	switch t := v.Type(); {
	case !v.IsKnown():
		return hclcty.DynamicVal
	case v.IsNull():
		return hclcty.NullVal(hclcty.DynamicPseudoType)
	case t == cty.String:
		return hclcty.StringVal(v.AsString())
	case t == cty.Number:
		return hclcty.NumberVal(v.AsBigFloat())
	case t == cty.Bool:
		return hclcty.BoolVal(v.True())
	case keyed(t):
		attrs := map[string]hclcty.Value{}
		for name, e := range v.AsValueMap() {
			attrs[name] = ToHCL(e)
		}
		return hclcty.ObjectVal(attrs)
	}
	var elems []hclcty.Value
	for _, e := range v.AsValueSlice() {
		elems = append(elems, ToHCL(e))
	}
	return hclcty.TupleVal(elems)
}

var escapeTemplates = strings.NewReplacer("${", "$${", "%{", "%%{")

// Literal writes a value as an HCL expression.
func Literal(v cty.Value) string {
	switch t := v.Type(); {
	case v.IsNull():
		return "null"
	case !v.IsKnown():
		return "unknown"
	case t == cty.String:
		return escapeTemplates.Replace(strconv.Quote(v.AsString()))
	case t == cty.Number:
		return v.AsBigFloat().Text('f', -1)
	case t == cty.Bool:
		return strconv.FormatBool(v.True())
	}
	var parts []string
	for it := v.ElementIterator(); it.Next(); {
		if key, e := it.Element(); keyed(v.Type()) {
			parts = append(parts, Literal(key)+" = "+Literal(e))
		} else {
			parts = append(parts, Literal(e))
		}
	}
	if keyed(v.Type()) {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
