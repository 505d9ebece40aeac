package sdkv2

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/tree"
)

var host = tree.Host{
	NullIsZero:              true,
	DropsBlankBlocks:        true,
	PlansComputedByPosition: true,
	FlagCountsBlocks:        true,
	ImplicitID:              true,
	FlagName:                "ForceNew",
}

// A Schema is the tree of a resource, with the SDK's schema of each node.
type Schema struct {
	tree.Schema
	// of has no entry for a block, nor for elements that the schema leaves implied.
	of map[*tree.Node]*schema.Schema
	// twinsBelow has the nodes that enclose a field of a set's block with a StateFunc.
	twinsBelow map[*tree.Node]bool
}

// TypeOf returns the type of a resource with these attributes.
func TypeOf(attributes map[string]*schema.Schema) cty.Type {
	return schema.InternalMap(attributes).CoreConfigSchema().ImpliedType()
}

// Describe returns the tree of a resource with these attributes.
func Describe(attributes map[string]*schema.Schema) Schema {
	s := Schema{tree.Schema{Root: tree.New(TypeOf(attributes)), Host: host}, map[*tree.Node]*schema.Schema{}, map[*tree.Node]bool{}}
	s.describeFields(s.Root, attributes)
	return s
}

func (s Schema) describeFields(block *tree.Node, attributes map[string]*schema.Schema) {
	for _, field := range block.Fields {
		s.describe(field, attributes[field.Name])
	}
}

func (s Schema) describe(n *tree.Node, attribute *schema.Schema) {
	s.of[n] = attribute
	n.Computed = attribute.Computed && !n.IsElement()
	n.Required = attribute.Required
	n.HasDefault = attribute.Default != nil || attribute.DefaultFunc != nil
	if n.HasDefault {
		n.Default = func() cty.Value { return s.asStored(n, s.defaultValue(n)) }
	}
	n.ForceNew = attribute.ForceNew
	n.WriteOnly = attribute.WriteOnly
	n.MaxItems = attribute.MaxItems
	n.Float = attribute.Type == schema.TypeFloat
	n.HasSuppressor = attribute.DiffSuppressFunc != nil
	switch elem := attribute.Elem.(type) {
	case *schema.Resource:
		if n.HoldsBlocks() {
			s.describeFields(n.Elem, elem.SchemaMap())
		}
	case *schema.Schema:
		if n.Elem != nil {
			s.describe(n.Elem, elem)
		}
	}
	if hash := attribute.Set; hash != nil && n.IsSet() {
		n.HashIgnores = func(field *tree.Node) bool { return field.Parent.Kind == tree.Object && hashIgnores(hash, field) }
		if n.Elem.Kind == tree.Scalar {
			n.Elem.Hash = func(v cty.Value) int { return hash(toSDK(n.Elem, v)) }
		}
	}

	if attribute.StateFunc != nil && !n.IsElement() && n.Inside((*tree.Node).IsSet) {
		for outer := n.Parent; outer != nil; outer = outer.Parent {
			s.twinsBelow[outer] = true
		}
	}

	computedOnly := n.Computed && !attribute.Optional
	// A write-only value is never in state, so it is never a change.
	readOnly := computedOnly || n.Path == "id" || n.WriteOnly
	sensitive := attribute.Sensitive || n.WriteOnly
	n.Walk(func(part *tree.Node) {
		part.ReadOnly = part.ReadOnly || readOnly
		part.Sensitive = part.Sensitive || sensitive
	})
}

// copyAttributes copies a schema, parts of which other resources may share.
func copyAttributes(attributes map[string]*schema.Schema) map[string]*schema.Schema {
	own := make(map[string]*schema.Schema, len(attributes))
	for name, attribute := range attributes {
		own[name] = copyAttribute(attribute)
	}
	return own
}

func copyAttribute(attribute *schema.Schema) *schema.Schema {
	own := *attribute
	switch elem := attribute.Elem.(type) {
	case *schema.Resource:
		block := *elem
		block.Schema = copyAttributes(elem.SchemaMap())
		block.SchemaFunc = nil
		own.Elem = &block
	case *schema.Schema:
		own.Elem = copyAttribute(elem)
	}
	return &own
}
