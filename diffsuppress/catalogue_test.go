package diffsuppress_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryHelperIsDocumented(t *testing.T) {
	catalogue, err := os.ReadFile("../docs/catalogue.md")
	require.NoError(t, err)
	names, err := filepath.Glob("*.go")
	require.NoError(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(positions, name, nil, parser.ParseComments)
		require.NoError(t, err)
		files = append(files, file)
	}
	p, err := doc.NewFromFiles(positions, files, "diffsuppress")
	require.NoError(t, err)

	helpers := p.Funcs
	for _, typ := range p.Types {
		helpers = append(helpers, typ.Funcs...)
	}
	require.NotEmpty(t, helpers)
	for _, f := range helpers {
		assert.True(t, slices.ContainsFunc(f.Examples, func(e *doc.Example) bool { return e.Output != "" }), "%s has no checked example", f.Name)
		assert.True(t, regexp.MustCompile("[`(]"+f.Name+"[`(]").Match(catalogue), "%s is not in the catalogue", f.Name)
	}
}
