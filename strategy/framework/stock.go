package framework

import (
	"context"
	"reflect"
	"runtime"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
)

// A modifier is a plan modifier of any kind.
type modifier interface {
	Description(context.Context) string
	MarkdownDescription(context.Context) string
}

var requiresReplace = stringplanmodifier.RequiresReplace()

// isStock reports whether m comes from the framework or from this package, and so
// never makes a value unknown.
func isStock(m modifier) bool {
	_, ours := m.(equivalent)
	return ours || strings.HasPrefix(reflect.TypeOf(m).PkgPath(), "github.com/hashicorp/terraform-plugin-framework/resource/schema/")
}

// isUseState reports whether m is the framework's UseStateForUnknown, of any kind.
func isUseState(m modifier) bool {
	return isStock(m) && strings.HasPrefix(reflect.TypeOf(m).Name(), "useStateForUnknown")
}

// claimsToReplace reports whether m describes itself as RequiresReplace does. Some
// providers say that of a conditional replacement too.
func claimsToReplace(ctx context.Context, m modifier) bool {
	return m.Description(ctx) == requiresReplace.Description(ctx)
}

// isFlag reports whether m is the framework's RequiresReplace, of any kind. That is a
// RequiresReplaceIf whose condition was made inside RequiresReplace. A plan never
// rests on this alone: it lets the table count the attribute as covered, and cancel a
// request for a value that did not really change.
func isFlag(m modifier) bool {
	value := reflect.ValueOf(m)
	if !isStock(m) || value.Kind() != reflect.Struct {
		return false
	}
	for i := range value.NumField() {
		if condition := value.Field(i); condition.Kind() == reflect.Func {
			return strings.Contains(runtime.FuncForPC(condition.Pointer()).Name(), ".RequiresReplace.func")
		}
	}
	return false
}
