package update

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/decide"
)

// A Host is an SDK's side of one update of one resource.
type Host interface {
	// Update runs the resource's own update.
	Update(ctx context.Context) Diagnostics
	// Save makes the planned values the new state, but for the top-level
	// attributes in pending, which keep their old ones.
	Save(pending []string) Diagnostics
	// Read runs the resource's Read on the new state.
	Read(ctx context.Context) Diagnostics
}

// A Diagnostic is an error or a warning for Terraform to show.
type Diagnostic struct {
	Warning         bool
	Summary, Detail string
	Location        cty.Path
}

// Diagnostics are in the order in which they arose.
type Diagnostics []Diagnostic

// HasError reports whether one of them is an error.
func (ds Diagnostics) HasError() bool {
	return slices.ContainsFunc(ds, func(d Diagnostic) bool { return !d.Warning })
}

// beforeDestroy is for the user whose destroy failed. Terraform makes an ordinary plan
// first, and a provider cannot tell that one from any other.
const beforeDestroy = "If you meant to destroy it, run the destroy with -refresh=false."

// Diagnose returns err, if there is one, at the attribute that it is about.
func Diagnose(err error) Diagnostics {
	if err == nil {
		return nil
	}
	var d Diagnostic
	d.Summary, d.Detail, _ = strings.Cut(err.Error(), "\n")
	var failure *Failure
	var refusal *decide.Refusal
	if errors.As(err, &failure) {
		d.Location = failure.Location
	} else if errors.As(err, &refusal) {
		d.Location = refusal.Location
		if refusal.ByCeiling {
			d.Detail = strings.TrimSpace(d.Detail + "\n" + beforeDestroy)
		}
	}
	return Diagnostics{d}
}
