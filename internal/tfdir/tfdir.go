// Package tfdir reads the provider block and the resources from a directory of .tf files.
package tfdir

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/inplace/inplace/internal/engine"
)

// A Dir is what a directory's files declare.
type Dir struct {
	path   string
	blocks hclsyntax.Blocks
	// values are those that the .tfvars files give to variables.
	values hclsyntax.Attributes
}

// Read parses the files of a directory that Terraform would. It refuses those that it
// cannot honour, since a setting that is lost may send calls to the wrong API.
func Read(path string) (*Dir, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fmt.Errorf("give a directory of .tf files: %w", err)
	}
	d := &Dir{path: path, values: hclsyntax.Attributes{}}
	automatic := hclsyntax.Attributes{} // these win
	for _, entry := range entries {
		name := entry.Name()
		if unsupported.MatchString(name) {
			return nil, fmt.Errorf("%s is not supported here; give a directory that has only plain .tf files", filepath.Join(path, name))
		}
		if !supported.MatchString(name) {
			continue
		}
		body, err := parse(filepath.Join(path, name))
		switch {
		case err != nil:
			return nil, err
		case name == "terraform.tfvars":
			d.values = body.Attributes
		case filepath.Ext(name) == ".tfvars":
			maps.Copy(automatic, body.Attributes)
		default:
			d.blocks = append(d.blocks, body.Blocks...)
		}
	}
	maps.Copy(d.values, automatic)
	return d, nil
}

// Editors hide their lock files with a dot.
var (
	supported   = regexp.MustCompile(`^([^.].*\.(tf|auto\.tfvars)|terraform\.tfvars)$`)
	unsupported = regexp.MustCompile(`^(([^.].*_)?override\.tf|[^.].*\.(tofu|tf\.json|auto\.tfvars\.json)|terraform\.tfvars\.json)$`)
)

func parse(name string) (*hclsyntax.Body, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, WithoutValues(diags)
	}
	return file.Body.(*hclsyntax.Body), nil
}

// WithoutValues keeps the place and the summary of an error. Its detail may quote a secret.
func WithoutValues(err error) error {
	var diags hcl.Diagnostics
	if !errors.As(err, &diags) {
		return err
	}
	return fmt.Errorf("%s: %s", diags[0].Subject, diags[0].Summary)
}

// Provider returns, as [engine.Parse] would, the provider block that has no alias and whose
// name begins the resource types. Another provider's block holds another's secrets.
func (d *Dir) Provider(resourceTypes []string) (cty.Value, error) {
	var found []*hclsyntax.Block
	for _, block := range d.blocks {
		if block.Type != "provider" || len(block.Labels) != 1 || block.Body.Attributes["alias"] != nil {
			continue
		}
		name, _, _ := strings.Cut(block.Labels[0], "-") // as in google-beta
		if slices.ContainsFunc(resourceTypes, func(typ string) bool { return NameOf(typ) == name }) {
			found = append(found, block)
		}
	}
	switch {
	case len(resourceTypes) == 0:
		return cty.NilVal, errors.New("the provider has no resource types")
	case len(found) == 0:
		return cty.NilVal, fmt.Errorf("no .tf file in %s has a block provider %q without an alias; add one", d.path, NameOf(resourceTypes[0]))
	case len(found) > 1:
		return cty.NilVal, fmt.Errorf("%s and %s both fit the provider; give a directory that has only one", found[0].TypeRange, found[1].TypeRange)
	}
	body := found[0].Body
	delete(body.Attributes, "version") // Terraform's own
	scope := d.newScope()
	if err := scope.prepare(body); err != nil {
		return cty.NilVal, err
	}
	v, err := engine.Evaluate(body, scope.context())
	return v, WithoutValues(err)
}

// NameOf returns the name of the provider that Terraform looks for to serve a resource type.
func NameOf(resourceType string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	return name
}
