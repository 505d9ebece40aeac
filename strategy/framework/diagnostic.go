package framework

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/inplace/inplace/internal/update"
)

// failed reports err, if there is one, at the attribute that it is about.
func failed(to *diag.Diagnostics, err error) bool {
	report(to, update.Diagnose(err))
	return err != nil
}

func report(to *diag.Diagnostics, diags update.Diagnostics) {
	for _, d := range diags {
		var converted diag.Diagnostic = diag.NewErrorDiagnostic(d.Summary, d.Detail)
		if d.Warning {
			converted = diag.NewWarningDiagnostic(d.Summary, d.Detail)
		}
		if d.Location != nil {
			converted = diag.WithPath(frameworkPath(d.Location), converted)
		}
		to.Append(converted)
	}
}

func fromDiagnostics(diags diag.Diagnostics) update.Diagnostics {
	var out update.Diagnostics
	for _, d := range diags {
		converted := update.Diagnostic{Warning: d.Severity() == diag.SeverityWarning, Summary: d.Summary(), Detail: d.Detail()}
		if located, ok := d.(diag.DiagnosticWithPath); ok {
			converted.Location = ctyPath(located.Path())
		}
		out = append(out, converted)
	}
	return out
}
