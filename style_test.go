package inplace_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// bareMixes returns where source has an && directly inside an ||, so that a reader
// must know which binds tighter.
func bareMixes(t *testing.T, name, source string) []string {
	t.Helper()
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, source, 0)
	require.NoError(t, err)
	is := func(node ast.Node, op token.Token) bool {
		binary, ok := node.(*ast.BinaryExpr)
		return ok && binary.Op == op
	}
	var found []string
	for node := range ast.Preorder(file) {
		if !is(node, token.LOR) {
			continue
		}
		if or := node.(*ast.BinaryExpr); is(or.X, token.LAND) || is(or.Y, token.LAND) {
			found = append(found, positions.Position(or.OpPos).String())
		}
	}
	return found
}

func TestConditionsAreNamedOrBracketed(t *testing.T) {
	require.Len(t, bareMixes(t, "sample.go", "package p\nvar x, y = a || b && c, a || (b && c)"), 1)

	held := []string{"strategy/", "ec2/", "gce/", "launchconfig/", "internal/tree/", "internal/decide/", "internal/update/", "internal/sdkv2/"}
	for name, source := range filesEnding(t, ".go") {
		testCode := strings.HasSuffix(name, "_test.go") || strings.Contains(name, "test/")
		for _, prefix := range held {
			if strings.HasPrefix(name, prefix) && !testCode {
				assert.Empty(t, bareMixes(t, name, source), "name a part of the condition, or bracket it")
			}
		}
	}
}
