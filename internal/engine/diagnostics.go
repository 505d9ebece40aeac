package engine

import (
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// A Diagnostic is an error or a warning from the provider.
type Diagnostic struct {
	Warning         bool
	Summary, Detail string
	// Path is the attribute that the diagnostic points at, if any.
	Path string
}

// String returns the summary and the detail.
func (d Diagnostic) String() string {
	if d.Detail == "" {
		return d.Summary
	}
	return d.Summary + ": " + d.Detail
}

// Diagnostics are the errors and warnings of one operation, in order.
type Diagnostics []Diagnostic

// Err joins the errors. It is nil if there are only warnings.
func (ds Diagnostics) Err() error {
	var errs []error
	for _, d := range ds {
		if !d.Warning {
			errs = append(errs, errors.New(d.String()))
		}
	}
	return errors.Join(errs...)
}

// Warnings returns the text of the warnings, each on a new line.
func (ds Diagnostics) Warnings() string {
	var lines []string
	for _, d := range ds {
		if d.Warning {
			lines = append(lines, d.String())
		}
	}
	return strings.Join(lines, "\n")
}

func diagnostics(in []*tfprotov6.Diagnostic) Diagnostics {
	var out Diagnostics
	for _, d := range in {
		out = append(out, Diagnostic{
			Warning: d.Severity == tfprotov6.DiagnosticSeverityWarning,
			Summary: d.Summary,
			Detail:  d.Detail,
			Path:    strings.Join(steps(d.Attribute), "."),
		})
	}
	return out
}
