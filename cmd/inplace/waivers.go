package main

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/probe"
)

// A waiver accepts the findings of one class. A "*" in its attribute stands for any text.
type waiver struct {
	Class     string `hcl:"class,label"`
	Attribute string `hcl:"attribute,label"`
	Reason    string `hcl:"reason"`

	used bool
}

type waivers []*waiver

// readWaivers reads a file of HCL, or nothing if the name is empty.
func readWaivers(name string) (waivers, error) {
	if name == "" {
		return nil, nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var file struct {
		Waivers []*waiver `hcl:"waiver,block"`
	}
	parsed, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if !diags.HasErrors() {
		diags = gohcl.DecodeBody(parsed.Body, nil, &file)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	for _, w := range file.Waivers {
		_, errPattern := path.Match(w.Attribute, "")
		switch {
		case !slices.ContainsFunc(probe.Classes, w.isFor):
			return nil, fmt.Errorf("there is no class %q; there are %v", w.Class, probe.Classes)
		case errPattern != nil:
			return nil, fmt.Errorf("%q is not a valid pattern", w.Attribute)
		case strings.TrimSpace(w.Reason) == "":
			return nil, fmt.Errorf("the waiver of %s for %s needs a reason", w.Class, w.Attribute)
		}
	}
	return file.Waivers, nil
}

func (w *waiver) isFor(class probe.Class) bool { return strings.EqualFold(w.Class, string(class)) }

// waive reports whether a finding is waived, and notes the waivers that do that.
func (ws waivers) waive(f probe.Finding) bool {
	waived := false
	for _, w := range ws {
		if match, _ := path.Match(w.Attribute, f.Subject()); match && w.isFor(f.Class) {
			w.used = true
			waived = true
		}
	}
	return waived
}

// waiverFor returns the line to paste into the file.
func waiverFor(f probe.Finding) string {
	return fmt.Sprintf("waiver %q %s { reason = \"\" }\n", f.Class, engine.Literal(cty.StringVal(f.Subject())))
}
