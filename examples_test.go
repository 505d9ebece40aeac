package inplace_test

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/doc"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A program is a godoc example as its reader copies it.
type program struct{ name, source, output string }

func godocExamples(t *testing.T) []program {
	var programs []program
	for name, source := range filesEnding(t, ".go") {
		if !strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "dev/") {
			continue
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, name, source, parser.ParseComments)
		require.NoError(t, err)
		for _, example := range doc.Examples(file) {
			title := name + ": Example" + example.Name
			if !assert.NotNil(t, example.Play, "%s needs another file", title) {
				continue
			}
			example.Play.Name = ast.NewIdent("example")
			var text bytes.Buffer
			require.NoError(t, format.Node(&text, positions, example.Play))
			programs = append(programs, program{title, text.String(), example.Output})
		}
	}
	return programs
}

// TestExamplesRunOutsideTheModule builds each example in another module, where
// nothing internal can be imported. They share one executable, to link only once.
func TestExamplesRunOutsideTheModule(t *testing.T) {
	programs := godocExamples(t)
	require.Greater(t, len(programs), 50)
	dir := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	run := func(command ...string) string {
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		var stderr strings.Builder
		cmd.Dir = dir
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		require.NoError(t, err, stderr.String())
		return string(out)
	}

	var imports, mains string
	for i, p := range programs {
		write(fmt.Sprintf("e%d/example.go", i), p.source+"\nfunc Main() { main() }\n")
		imports += fmt.Sprintf("import e%d \"outside/e%[1]d\"\n", i)
		mains += fmt.Sprintf("\"%d\": e%[1]d.Main,\n", i)
	}
	write("main.go", "package main\nimport \"os\"\n"+imports+"func main() { map[string]func(){\n"+mains+"}[os.Args[1]]() }\n")
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		write(name, string(text))
	}
	root, err := os.Getwd()
	require.NoError(t, err)
	run("go", "mod", "edit", "-module=outside", "-require="+module+"@v0.0.0", "-replace="+module+"="+root)
	run("go", "build", "-o", "examples", ".")

	for i, p := range programs {
		assert.Equal(t, strings.TrimSpace(p.output), strings.TrimSpace(run(filepath.Join(dir, "examples"), fmt.Sprint(i))), p.name)
	}
}
