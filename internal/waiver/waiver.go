// Package waiver reads the findings that a user has declared intended.
package waiver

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
)

// A Waiver accepts the findings of one class. A "*" in its attribute stands for any text.
type Waiver struct {
	Class     string `hcl:"class,label"`
	Attribute string `hcl:"attribute,label"`
	Reason    string `hcl:"reason"`

	// Used says that it has waived something.
	Used bool
}

// A List is the waivers of one run.
type List []*Waiver

// Read reads a file of HCL, or nothing if the name is empty.
func Read[C ~string](name string, classes []C) (List, error) {
	if name == "" {
		return nil, nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var file struct {
		Waivers List `hcl:"waiver,block"`
	}
	parsed, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if !diags.HasErrors() {
		diags = gohcl.DecodeBody(parsed.Body, nil, &file)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	return file.Waivers, Check(file.Waivers, classes)
}

// Check names the first waiver that has no reason, or could never match.
func Check[C ~string](waivers List, classes []C) error {
	for _, w := range waivers {
		_, errPattern := path.Match(w.Attribute, "")
		switch {
		case !slices.ContainsFunc(classes, func(class C) bool { return w.isFor(string(class)) }):
			return fmt.Errorf("there is no class %q; there are %v", w.Class, classes)
		case errPattern != nil:
			return fmt.Errorf("%q is not a valid pattern", w.Attribute)
		case strings.TrimSpace(w.Reason) == "":
			return fmt.Errorf("the waiver of %s for %s needs a reason", w.Class, w.Attribute)
		}
	}
	return nil
}

func (w *Waiver) isFor(class string) bool { return strings.EqualFold(w.Class, class) }

// Waive reports whether a finding is waived, and notes the waivers that do that. Its subject
// is the resource type and the path.
func (ws List) Waive(class, subject string) bool {
	waived := false
	for _, w := range ws {
		if match, _ := path.Match(w.Attribute, subject); match && w.isFor(class) {
			w.Used = true
			waived = true
		}
	}
	return waived
}

// Line returns the waiver of a finding, to paste into a file.
func Line(class, subject string) string {
	return fmt.Sprintf("waiver %q %s { reason = \"\" }\n", class, engine.Literal(cty.StringVal(subject)))
}
