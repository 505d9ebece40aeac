package engine

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/inplace/inplace/internal/tfcty"
)

// A Block is a protocol schema in cty's terms.
type Block struct {
	Type   cty.Type
	Fields []*Field // sorted by name
}

// A Field is an attribute or a kind of nested block.
type Field struct {
	Name string
	Type cty.Type
	// Elem describes the objects that the field holds, if it holds any.
	Elem *Block
	// IsBlock says that a config writes those objects as blocks. IsNested says that they
	// are an attribute whose fields have flags of their own. With neither, the schema
	// has only their type.
	IsBlock, IsNested bool

	Required, ReadOnly, Computed, WriteOnly, Sensitive, Deprecated bool

	MinItems, MaxItems int // of blocks; 0 is no limit
	Description        string
}

// Field returns the field of that name, or nil.
func (b *Block) Field(name string) *Field {
	i, found := slices.BinarySearchFunc(b.Fields, name, func(f *Field, name string) int { return strings.Compare(f.Name, name) })
	if !found {
		return nil
	}
	return b.Fields[i]
}

// hasOwnFields reports whether Terraform looks into the objects that f holds.
func (f *Field) hasOwnFields() bool { return f.IsBlock || f.IsNested }

func blockOfSchema(s *tfprotov6.Schema) *Block {
	if s == nil {
		return blockOf(nil)
	}
	return newBlock(s.Block)
}

func newBlock(s *tfprotov6.SchemaBlock) *Block {
	if s == nil {
		return blockOf(nil)
	}
	fields := attributeFields(s.Attributes)
	for _, b := range s.BlockTypes {
		f := &Field{Name: b.TypeName, Elem: newBlock(b.Block), IsBlock: true, MinItems: int(b.MinItems), MaxItems: int(b.MaxItems)}
		f.Type = nest(f.Elem.Type, tfprotov6.SchemaObjectNestingMode(b.Nesting))
		if b.Block != nil {
			f.Description = b.Block.Description
			f.Deprecated = b.Block.Deprecated
		}
		fields = append(fields, f)
	}
	return blockOf(fields)
}

func attributeFields(attributes []*tfprotov6.SchemaAttribute) []*Field {
	var fields []*Field
	for _, a := range attributes {
		f := &Field{
			Name: a.Name, Description: a.Description, Deprecated: a.Deprecated,
			Required: a.Required, ReadOnly: a.Computed && !a.Optional, Computed: a.Computed, WriteOnly: a.WriteOnly, Sensitive: a.Sensitive,
		}
		if a.NestedType != nil {
			f.IsNested = true
			f.Elem = blockOf(attributeFields(a.NestedType.Attributes))
			f.Type = nest(f.Elem.Type, a.NestedType.Nesting)
		} else {
			f.Type = tfcty.Type(a.Type)
			f.Elem = objectsIn(f.Type)
		}
		fields = append(fields, f)
	}
	return fields
}

// nest returns the type that holds objects in that way. Blocks number their ways alike.
func nest(object cty.Type, nesting tfprotov6.SchemaObjectNestingMode) cty.Type {
	switch nesting {
	case tfprotov6.SchemaObjectNestingModeList:
		return cty.List(object)
	case tfprotov6.SchemaObjectNestingModeSet:
		return cty.Set(object)
	case tfprotov6.SchemaObjectNestingModeMap:
		return cty.Map(object)
	}
	return object
}

// objectsIn describes the objects that an attribute of that type holds, or returns nil.
// Such an attribute can be written like a block, as the SDK's computed blocks are.
func objectsIn(typ cty.Type) *Block {
	if typ.IsCollectionType() {
		typ = typ.ElementType()
	}
	if !typ.IsObjectType() {
		return nil
	}
	var fields []*Field
	for name, t := range typ.AttributeTypes() {
		fields = append(fields, &Field{Name: name, Type: t, Elem: objectsIn(t)})
	}
	return blockOf(fields)
}

func blockOf(fields []*Field) *Block {
	slices.SortFunc(fields, func(a, b *Field) int { return strings.Compare(a.Name, b.Name) })
	types := make(map[string]cty.Type, len(fields))
	for _, f := range fields {
		types[f.Name] = f.Type
	}
	return &Block{Type: cty.Object(types), Fields: fields}
}
