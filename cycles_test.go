package inplace_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// largestCycle is how many files of a package may refer to each other in a ring.
const largestCycle = 3

// A fileGraph maps each file of a package to the files whose declarations it
// uses, with one such declaration for each.
type fileGraph map[string]map[string]string

// TestFileCycles keeps every package readable in one direction. Name a package
// to check it alone: go test -run TestFileCycles/gce$ .
func TestFileCycles(t *testing.T) {
	const format = `{{.ImportPath}}|{{.Dir}}|{{join .GoFiles " "}}`
	for _, line := range slices.Concat(goList(t, "-f", format, "./..."), goList(t, "-C", "dev", "-f", format, "./...")) {
		fields := strings.Split(line, "|")
		path, dir, files := fields[0], fields[1], strings.Fields(fields[2])
		if len(files) <= largestCycle {
			continue
		}
		name := strings.ReplaceAll(strings.TrimPrefix(path, module+"/"), "/", ".")
		t.Run(name, func(t *testing.T) {
			graph := referencesIn(t, path, dir, files)
			for _, cycle := range graph.cycles() {
				assert.LessOrEqual(t, len(cycle), largestCycle, "these files refer to each other in a ring:\n%s", graph.describe(cycle))
			}
		})
	}
}

func TestFileCyclesAreFound(t *testing.T) {
	graph := fileGraph{"a": {"b": "B"}, "b": {"c": "C"}, "c": {"a": "A", "d": "D"}, "d": {}}
	require.Equal(t, [][]string{{"a", "b", "c"}}, graph.cycles())
}

// referencesIn type-checks one package against its compiled imports.
func referencesIn(t *testing.T, path, dir string, names []string) fileGraph {
	t.Helper()
	compiled := map[string]string{}
	for _, line := range goList(t, "-C", dir, "-deps", "-export", "-f", "{{.ImportPath}}|{{.Export}}", path) {
		imported, file, _ := strings.Cut(line, "|")
		compiled[imported] = file
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(positions, filepath.Join(dir, name), nil, 0)
		require.NoError(t, err)
		files = append(files, file)
	}
	open := func(imported string) (io.ReadCloser, error) { return os.Open(compiled[imported]) }
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", open)}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	checked, err := config.Check(path, positions, files, info)
	require.NoError(t, err)

	graph := fileGraph{}
	for _, name := range names {
		graph[name] = map[string]string{}
	}
	for use, declared := range info.Uses {
		if declared.Pkg() != checked {
			continue
		}
		from := filepath.Base(positions.Position(use.Pos()).Filename)
		to := filepath.Base(positions.Position(declared.Pos()).Filename)
		if from != to {
			graph[from][to] = max(graph[from][to], declared.Name())
		}
	}
	return graph
}

// reach adds to reached every file that can be reached from file.
func (g fileGraph) reach(file string, reached map[string]bool) map[string]bool {
	for next := range g[file] {
		if !reached[next] {
			reached[next] = true
			g.reach(next, reached)
		}
	}
	return reached
}

// cycles returns each largest group of files that can all reach each other.
func (g fileGraph) cycles() [][]string {
	files := slices.Sorted(maps.Keys(g))
	reaches := map[string]map[string]bool{}
	for _, file := range files {
		reaches[file] = g.reach(file, map[string]bool{})
	}
	var cycles [][]string
	for _, file := range files {
		var cycle []string
		for _, other := range files {
			if reaches[file][other] && reaches[other][file] {
				cycle = append(cycle, other)
			}
		}
		if len(cycle) > 0 && cycle[0] == file {
			cycles = append(cycles, cycle)
		}
	}
	return cycles
}

func (g fileGraph) describe(cycle []string) string {
	var lines []string
	for _, from := range cycle {
		for _, to := range cycle {
			if name, ok := g[from][to]; ok {
				lines = append(lines, from+" uses "+name+" of "+to)
			}
		}
	}
	return strings.Join(lines, "\n")
}
