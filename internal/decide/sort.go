package decide

import (
	"fmt"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// A Sort is a sort of attribute that a condition or a table's setting needs.
type Sort struct {
	Name     string
	Includes func(*tree.Node) bool
}

// The sorts.
var (
	AString     = Sort{"a string", func(n *tree.Node) bool { return n.Type == cty.String }}
	ANumber     = Sort{"a number, or a string that holds one", func(n *tree.Node) bool { return n.Type == cty.Number || n.Type == cty.String }}
	ABool       = Sort{"a bool", func(n *tree.Node) bool { return n.Type == cty.Bool }}
	AScalar     = Sort{"a string, number or bool", func(n *tree.Node) bool { return n.Kind == tree.Scalar }}
	ACollection = Sort{"a list, set or map", func(n *tree.Node) bool { return n.Elem != nil }}
	ABlock      = Sort{"a block", func(n *tree.Node) bool { return n.Kind == tree.Object || n.HoldsBlocks() }}
)

// Check fails unless n is of the sort.
func (s Sort) Check(n *tree.Node) error {
	if s.Includes(n) {
		return nil
	}
	return fmt.Errorf("needs %s, but %s is of type %s", s.Name, n.Path, n.Type.FriendlyName())
}

// CheckSibling returns a check that an attribute has such a sibling at path.
func (s Sort) CheckSibling(path string) func(*tree.Node) error {
	return func(n *tree.Node) error {
		sibling, err := n.Sibling(path)
		if err != nil {
			return err
		}
		return s.Check(sibling)
	}
}
