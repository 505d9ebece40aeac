// Package tfdir reads the provider block from a directory of .tf files.
package tfdir

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/inplace/inplace/internal/engine"
)

// A Dir is the top-level blocks of a directory's files.
type Dir struct {
	path   string
	blocks hclsyntax.Blocks
}

// Read parses the .tf files of a directory.
func Read(path string) (*Dir, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fmt.Errorf("give a directory of .tf files: %w", err)
	}
	d := &Dir{path: path}
	for _, entry := range entries {
		// Editors hide their lock files with a dot.
		if filepath.Ext(entry.Name()) != ".tf" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		name := filepath.Join(path, entry.Name())
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		file, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
		if diags.HasErrors() {
			return nil, withoutValues(diags)
		}
		d.blocks = append(d.blocks, file.Body.(*hclsyntax.Body).Blocks...)
	}
	return d, nil
}

// withoutValues keeps the place and the summary of an error. Its detail may quote a secret.
func withoutValues(err error) error {
	var diags hcl.Diagnostics
	if !errors.As(err, &diags) {
		return err
	}
	return fmt.Errorf("%s: %s", diags[0].Subject, diags[0].Summary)
}

// Provider returns the provider block that has no alias, as [engine.Parse] would. If there
// are several, it takes the one whose name the resource types begin with.
func (d *Dir) Provider(resourceTypes []string) (cty.Value, error) {
	byName := map[string]*hclsyntax.Block{}
	for _, block := range d.blocks {
		if block.Type == "provider" && len(block.Labels) == 1 && block.Body.Attributes["alias"] == nil {
			byName[block.Labels[0]] = block
		}
	}
	names := slices.Sorted(maps.Keys(byName))
	fitting := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		prefix, _, _ := strings.Cut(name, "-") // as in google-beta
		return len(names) > 1 && !slices.ContainsFunc(resourceTypes, func(typ string) bool { return strings.HasPrefix(typ+"_", prefix+"_") })
	})
	switch {
	case len(names) == 0:
		return cty.NilVal, fmt.Errorf("no .tf file in %s has a provider block without an alias; add one", d.path)
	case len(fitting) != 1:
		return cty.NilVal, fmt.Errorf("%s configures the providers %s; give a directory that has only this one", d.path, strings.Join(names, ", "))
	}
	body := byName[fitting[0]].Body
	delete(body.Attributes, "version") // Terraform's own
	scope := newScope(d.blocks)
	if err := scope.prepare(body); err != nil {
		return cty.NilVal, err
	}
	v, err := engine.Evaluate(body, scope.context())
	return v, withoutValues(err)
}
