package tfdir

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// A scope evaluates variables and locals as they are needed, so that one which is
// not used can be anything.
type scope struct {
	variables map[string]*hclsyntax.Body
	given     hclsyntax.Attributes // to variables, by files
	locals    map[string]hclsyntax.Expression

	functions map[string]function.Function
	// resource returns the value of a resource by its address. It is nil where an expression
	// may not refer to one.
	resource func(address string) (cty.Value, error)

	values map[string]map[string]cty.Value // by "var", "local" or a resource type, and then by name
	begun  map[string]bool                 // locals
}

func (d *Dir) newScope() *scope {
	here := cty.StringVal(".")
	s := &scope{
		functions: functionsIn(d.path),
		given:     d.values,
		variables: map[string]*hclsyntax.Body{},
		locals:    map[string]hclsyntax.Expression{},
		values:    map[string]map[string]cty.Value{"path": {"module": here, "root": here}},
		begun:     map[string]bool{},
	}
	for _, block := range d.blocks {
		switch {
		case block.Type == "variable" && len(block.Labels) == 1:
			s.variables[block.Labels[0]] = block.Body
		case block.Type == "locals":
			for name, attribute := range block.Body.Attributes {
				s.locals[name] = attribute.Expr
			}
		}
	}
	return s
}

func (s *scope) context() *hcl.EvalContext {
	variables := map[string]cty.Value{}
	for kind, values := range s.values {
		variables[kind] = cty.ObjectVal(values)
	}
	return &hcl.EvalContext{Functions: s.functions, Variables: variables}
}

// prepare evaluates all that a body refers to, and refuses by name what it cannot.
func (s *scope) prepare(body *hclsyntax.Body) error {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if err := s.prepareExpression(body.Attributes[name].Expr); err != nil {
			return err
		}
	}
	for _, block := range body.Blocks {
		if block.Type == "dynamic" {
			return fmt.Errorf("%s: a dynamic block is not supported here; write its blocks out", block.TypeRange)
		}
		if err := s.prepare(block.Body); err != nil {
			return err
		}
	}
	return nil
}

func (s *scope) prepareExpression(expression hclsyntax.Expression) error {
	var unknownCall *hclsyntax.FunctionCallExpr
	_ = hclsyntax.VisitAll(expression, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			if _, known := s.functions[call.Name]; !known {
				unknownCall = call
			}
		}
		return nil
	})
	if unknownCall != nil {
		return fmt.Errorf("%s: the function %s is not supported here; these are: %s",
			unknownCall.NameRange, unknownCall.Name, strings.Join(slices.Sorted(maps.Keys(s.functions)), ", "))
	}
	for _, reference := range expression.Variables() {
		if err := s.resolve(reference); err != nil {
			return fmt.Errorf("%s: %w", reference.SourceRange(), err)
		}
	}
	return nil
}

func (s *scope) resolve(reference hcl.Traversal) (err error) {
	kind, name := reference.RootName(), ""
	if len(reference) > 1 {
		step, _ := reference[1].(hcl.TraverseAttr)
		name = step.Name
	}
	if _, done := s.values[kind][name]; done {
		return nil
	}
	var v cty.Value
	switch {
	case kind == "var":
		v, err = s.variable(name)
	case kind == "local":
		v, err = s.local(name)
	case s.resource != nil && !slices.Contains([]string{"data", "module", "each", "count", "self", "terraform", "path", "ephemeral"}, kind):
		v, err = s.resource(kind + "." + name)
	default:
		err = fmt.Errorf("%s.%s is not supported here; use a literal, a variable or a local", kind, name)
	}
	if s.values[kind] == nil {
		s.values[kind] = map[string]cty.Value{}
	}
	s.values[kind][name] = v
	return err
}

func (s *scope) variable(name string) (cty.Value, error) {
	declaration := s.variables[name]
	if declaration == nil {
		return cty.NilVal, fmt.Errorf("var.%s is not declared", name)
	}
	var expression hclsyntax.Expression
	text, inEnvironment := os.LookupEnv("TF_VAR_" + name)
	typ := declaration.Attributes["type"]
	switch {
	case s.given[name] != nil:
		expression = s.given[name].Expr
	case inEnvironment && (typ == nil || hcl.ExprAsKeyword(typ.Expr) == "string"):
		return cty.StringVal(text), nil
	case inEnvironment:
		var diags hcl.Diagnostics
		if expression, diags = hclsyntax.ParseExpression([]byte(text), "TF_VAR_"+name, hcl.InitialPos); diags.HasErrors() {
			return cty.NilVal, WithoutValues(diags)
		}
	case declaration.Attributes["default"] != nil:
		expression = declaration.Attributes["default"].Expr
	default:
		return cty.NilVal, fmt.Errorf("var.%s has no value; give it a default, or set TF_VAR_%[1]s", name)
	}
	v, err := evaluate(expression, nil)
	if err != nil || typ == nil {
		return v, err
	}
	want, defaults, diags := typeexpr.TypeConstraintWithDefaults(typ.Expr)
	if diags.HasErrors() {
		return cty.NilVal, WithoutValues(diags)
	}
	if defaults != nil {
		v = defaults.Apply(v)
	}
	if v, err = convert.Convert(v, want); err != nil {
		return cty.NilVal, fmt.Errorf("var.%s is not of its type", name)
	}
	return v, nil
}

func (s *scope) local(name string) (cty.Value, error) {
	expression := s.locals[name]
	switch {
	case expression == nil:
		return cty.NilVal, fmt.Errorf("local.%s is not declared", name)
	case s.begun[name]:
		return cty.NilVal, fmt.Errorf("local.%s depends on itself", name)
	}
	s.begun[name] = true
	if err := s.prepareExpression(expression); err != nil {
		return cty.NilVal, err
	}
	return evaluate(expression, s.context())
}

func evaluate(expression hclsyntax.Expression, context *hcl.EvalContext) (cty.Value, error) {
	v, diags := expression.Value(context)
	if diags.HasErrors() {
		return cty.NilVal, WithoutValues(diags)
	}
	return v, nil
}
