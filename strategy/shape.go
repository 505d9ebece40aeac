package strategy

import (
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/gocty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/handle"
	"github.com/inplace/inplace/internal/sdkv2"
	"github.com/inplace/inplace/internal/tree"
)

// A Shape describes a resource's attributes for [Table.Bind] and
// [Planner.Bind]. Its paths are written as for [On], with "*" for elements.
type Shape struct {
	// Type is an object type.
	Type cty.Type
	// ReadOnly attributes cannot be configured, so they need no rule.
	ReadOnly []string
	// Computed attributes can be configured, and are the cloud's to choose if
	// they are not.
	Computed []string
	// Sensitive attributes never have their value or source line shown.
	Sensitive []string
	// ForceNew attributes replace the resource whatever the table says. They
	// need no rule, and a rule that promises an update is a mistake.
	ForceNew []string

	sdk map[string]*schema.Schema
	err error
	describeHandle
}

// A describeHandle lets an adapter add to a schema what a Shape cannot say.
type describeHandle = handle.To[func(*tree.Schema)]

// ShapeOf returns the shape of a struct whose fields have `cty:"name"` tags,
// for use with no Terraform at all. [Between] makes the requests.
func ShapeOf[S any]() Shape {
	ty, err := gocty.ImpliedType(new(S))
	return Shape{Type: ty, err: err}
}

// ResourceShape returns the shape of an SDK v2 resource.
func ResourceShape(r *schema.Resource) Shape {
	attributes := r.SchemaMap()
	return Shape{Type: sdkv2.TypeOf(attributes), sdk: attributes}
}

// bind checks a table against s. It returns an error only if s is unusable.
func (s Shape) bind(t Table) (*decide.Table, *decide.Mistakes, error) {
	var described tree.Schema
	switch {
	case s.err != nil:
		return nil, nil, s.err
	case !s.Type.IsObjectType():
		return nil, nil, errors.New("the shape's Type must be an object")
	case s.sdk != nil:
		described = sdkv2.Describe(s.sdk).Schema
	default:
		described.Root = tree.New(s.Type)
	}
	if describe := handle.Open(s.describeHandle); describe != nil {
		describe(&described)
	}
	marks := decide.Marks{ReadOnly: s.ReadOnly, Computed: s.Computed, Sensitive: s.Sensitive, ForceNew: s.ForceNew}
	table, mistakes := decide.Bind(t.spec(), described, marks)
	return table, mistakes, nil
}
