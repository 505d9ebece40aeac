package diffsuppress

import (
	"context"
	"strconv"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/inplace/inplace/internal/document"
)

// A Difference is the first place where two values disagree.
type Difference struct {
	// Path locates it inside a document, as a JSON Pointer. It is empty when
	// the values differ as a whole.
	Path string
	// Old and New describe what each side has there. They quote the values,
	// which may be sensitive, and their wording may change.
	Old, New string
}

// String formats d as in: /Statement/0/Action: "s3:Get*" != "s3:*".
func (d Difference) String() string {
	if d.Path == "" {
		return d.Old + " != " + d.New
	}
	return d.Path + ": " + d.Old + " != " + d.New
}

// Difference returns the first difference between old and new, for an author
// chasing a diff that never goes away. It reports false if they are Equal.
func (e Equivalence) Difference(old, new string) (Difference, bool) {
	switch {
	case e.Equal(old, new):
		return Difference{}, false
	case opaque(old) || opaque(new):
	case e.format != nil:
		return Difference(e.format.Difference(old, new)), true
	case e.first != nil:
		a, okA := e.first.rewrite(old)
		b, okB := e.first.rewrite(new)
		if okA && okB {
			return e.next.Difference(a, b)
		}
		e = *e.first // the stage that could not read a value
	}
	return Difference{Old: e.describe(old), New: e.describe(new)}, true
}

// LogDifference writes to the provider's debug log where the attribute's old
// and new values differ, if they do. It logs the path and never a value. A
// suppressor has no context, so call it from CustomizeDiff or Read.
func (e Equivalence) LogDifference(ctx context.Context, attribute, old, new string) {
	if d, differ := e.Difference(old, new); differ {
		tflog.Debug(ctx, "values differ in meaning", map[string]any{"attribute": attribute, "path": d.Path})
	}
}

func (e Equivalence) describe(s string) string {
	quoted := strconv.Quote(document.Shorten(s))
	switch {
	case s == unknownPlaceholder:
		return "(unknown)"
	case len(s) > maxSize:
		return "(longer than " + strconv.Itoa(maxSize) + " bytes)"
	case e.canonical != nil && e.class(s)[0] == '!':
		return quoted + " (unreadable as " + e.name + ")"
	}
	return quoted
}
