package tfdir

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hclcty "github.com/zclconf/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
)

// A Resource is a resource block.
type Resource struct {
	Type, Name string

	dir   *Dir
	body  *hclsyntax.Body
	needs []string // the addresses that it refers to, or has in depends_on
}

// Address returns the type and the name, as a reference has them.
func (r *Resource) Address() string { return r.Type + "." + r.Name }

// Resources returns the resource blocks, each after those that it needs and otherwise as
// the files have them. It refuses by name whatever would make Terraform apply something else.
func (d *Dir) Resources(types []string) ([]*Resource, error) {
	var all []*Resource
	byAddress := map[string]*Resource{}
	for _, block := range d.blocks {
		if slices.Contains([]string{"provider", "variable", "locals", "terraform", "output"}, block.Type) {
			continue
		}
		if block.Type != "resource" || len(block.Labels) != 2 {
			return nil, fmt.Errorf("%s: this %s block is not supported here; give only resources, variables, locals and the provider", block.TypeRange, block.Type)
		}
		r := &Resource{Type: block.Labels[0], Name: block.Labels[1], dir: d, body: block.Body}
		switch {
		case !slices.Contains(types, r.Type):
			return nil, fmt.Errorf("%s: the provider has no resource type %s, and no other provider is run", block.TypeRange, r.Type)
		case byAddress[r.Address()] != nil:
			return nil, fmt.Errorf("%s: %s is declared twice", block.TypeRange, r.Address())
		}
		all, byAddress[r.Address()] = append(all, r), r
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("no .tf file in %s has a resource", d.path)
	}
	for _, r := range all {
		if err := r.findNeeds(byAddress); err != nil {
			return nil, err
		}
	}
	return inOrder(all, byAddress)
}

// findNeeds also takes Terraform's own arguments out of the body.
func (r *Resource) findNeeds(byAddress map[string]*Resource) error {
	for _, name := range []string{"count", "for_each", "provider"} {
		if a := r.body.Attributes[name]; a != nil {
			return fmt.Errorf("%s: %s is not supported here; write each resource out, for the provider block that has no alias", a.NameRange, name)
		}
	}
	for _, block := range r.body.Blocks {
		if slices.Contains([]string{"lifecycle", "provisioner", "connection"}, block.Type) {
			return fmt.Errorf("%s: a %s block is not supported here; take it out", block.TypeRange, block.Type)
		}
	}
	s := r.dir.newScope()
	s.resource = func(address string) (hclcty.Value, error) {
		if byAddress[address] == nil {
			return hclcty.NilVal, fmt.Errorf("%s is not declared", address)
		}
		r.needs = append(r.needs, address)
		return hclcty.DynamicVal, nil
	}
	if err := s.prepare(r.body); err != nil {
		return err
	}
	body := *r.body
	body.Attributes = hclsyntax.Attributes{}
	for name, a := range r.body.Attributes {
		if name != "depends_on" {
			body.Attributes[name] = a
		}
	}
	r.body = &body
	return nil
}

func inOrder(all []*Resource, byAddress map[string]*Resource) (ordered []*Resource, err error) {
	placed := map[*Resource]bool{}
	var place func(r *Resource, waiting []string) error
	place = func(r *Resource, waiting []string) error {
		if placed[r] {
			return nil
		}
		if slices.Contains(waiting, r.Address()) {
			return fmt.Errorf("these resources need each other: %s", strings.Join(waiting, ", "))
		}
		for _, address := range r.needs {
			if err := place(byAddress[address], append(waiting, r.Address())); err != nil {
				return err
			}
		}
		ordered, placed[r] = append(ordered, r), true
		return nil
	}
	for _, r := range all {
		if err := place(r, nil); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// Config returns the block as [engine.Parse] would, given the value of each resource that
// it needs, by address.
func (r *Resource) Config(valueOf func(address string) cty.Value) (cty.Value, error) {
	s := r.dir.newScope()
	s.resource = func(address string) (hclcty.Value, error) { return engine.ToHCL(valueOf(address)), nil }
	if err := s.prepare(r.body); err != nil {
		return cty.NilVal, err
	}
	v, err := engine.Evaluate(r.body, s.context())
	return v, WithoutValues(err)
}

// Sensitive returns the values of the variables that are marked sensitive and have one.
func (d *Dir) Sensitive() (values []cty.Value) {
	s := d.newScope()
	for name, declaration := range s.variables {
		flag := declaration.Attributes["sensitive"]
		if flag == nil || hcl.ExprAsKeyword(flag.Expr) == "false" {
			continue
		}
		if v, err := s.variable(name); err == nil {
			values = append(values, engine.FromHCL(v))
		}
	}
	return values
}

// Functions returns a context with the functions that the directory's files may call.
func (d *Dir) Functions() *hcl.EvalContext { return &hcl.EvalContext{Functions: functionsIn(d.path)} }
