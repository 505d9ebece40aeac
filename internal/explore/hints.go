package explore

import (
	"os"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hclcty "github.com/zclconf/go-cty/cty"

	"github.com/inplace/inplace/internal/tfdir"
	"github.com/inplace/inplace/internal/waiver"
)

// Hints are what a person knows of the resources. The zero value knows nothing.
type Hints struct {
	Resources []typeHints `hcl:"resource,block"`
	Waivers   waiver.List `hcl:"waiver,block"`
}

type typeHints struct {
	Type     string         `hcl:"type,label"`
	Values   hclcty.Value   `hcl:"values,optional"`
	Leave    []string       `hcl:"leave,optional"`
	ImportID hcl.Expression `hcl:"import_id,optional"`
}

// ReadHints reads a file, or nothing if the name is empty.
func ReadHints(name string, dir *tfdir.Dir) (h Hints, err error) {
	if name == "" {
		return h, nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return h, err
	}
	parsed, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if !diags.HasErrors() {
		diags = gohcl.DecodeBody(parsed.Body, dir.Functions(), &h)
	}
	if diags.HasErrors() {
		return h, tfdir.WithoutValues(diags)
	}
	return h, waiver.Check(h.Waivers, Classes)
}

// boundHints are those of one resource, checked against its schema.
type boundHints struct {
	values   map[string][]cty.Value // by path
	leave    []string
	importID hcl.Expression // nil for the id in state
}
