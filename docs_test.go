package inplace_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// filesEnding returns the text of the project's files with that extension.
func filesEnding(t *testing.T, ext string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && path != "." && (strings.HasPrefix(d.Name(), ".") || d.Name() == "testdata"):
			return fs.SkipDir
		case filepath.Ext(path) != ext:
			return nil
		}
		text, err := os.ReadFile(path)
		files[path] = string(text)
		return err
	}))
	return files
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// TestDocsCodeIsCompiled requires each Go block in the docs to be an excerpt of
// a Go file, which go vet and the tests compile.
func TestDocsCodeIsCompiled(t *testing.T) {
	var sources []string
	for _, text := range filesEnding(t, ".go") {
		sources = append(sources, squeeze(text))
	}
	blocks, goBlock := 0, regexp.MustCompile("(?s)```go\r?\n(.*?)```")
	for path, text := range filesEnding(t, ".md") {
		for _, m := range goBlock.FindAllStringSubmatch(text, -1) {
			blocks++
			found := slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, squeeze(m[1])) })
			assert.True(t, found, "%s: no Go file has this code:\n%s", path, m[1])
		}
	}
	assert.Positive(t, blocks)
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#\s]+)(#[^)]*)?\)`)
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	for path, text := range filesEnding(t, ".md") {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), m[1]))
			assert.NoError(t, err, "a link in %s", path)
		}
	}
}
