package inplace_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/inplace/inplace"

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

// TestBorders holds each package to what it may import, and so to what a provider
// may be made to link by it.
func TestBorders(t *testing.T) {
	t.Run("layers", testLayers)
	t.Run("public packages", testPublicPackages)
}

// testLayers holds the arrows of docs/architecture.md to one direction.
func testLayers(t *testing.T) {
	layers := []string{"strategy/framework", "strategy", "internal/sdkv2", "internal/update", "internal/decide", "internal/tree"}
	firstWithoutSDK := slices.Index(layers, "internal/update")
	sdks := []string{"github.com/hashicorp/terraform-plugin-sdk", "github.com/hashicorp/terraform-plugin-framework", "github.com/hashicorp/terraform-plugin-go"}
	for i, layer := range layers {
		deps := goList(t, "-deps", "./"+layer)
		for j, other := range layers {
			assert.Equal(t, j >= i, slices.Contains(deps, module+"/"+other), "whether %s links %s", layer, other)
		}
		if i < firstWithoutSDK {
			continue
		}
		for _, path := range deps {
			for _, sdk := range sdks {
				assert.False(t, strings.HasPrefix(path, sdk), "%s links %s", layer, path)
			}
		}
	}
	// The cloud packages need nothing that another author's cannot have.
	for _, cloud := range []string{"ec2", "gce", "launchconfig"} {
		for _, path := range goList(t, "-f", `{{join .Imports "\n"}}`, "./"+cloud) {
			assert.NotContains(t, layers[2:], strings.TrimPrefix(path, module+"/"), "%s imports a layer below the API", cloud)
		}
	}
	// No library code, public or not, leans on a fake.
	for _, line := range goList(t, "-f", `{{.ImportPath}}|{{join .Imports " "}}`, "./internal/...") {
		importer, imports, _ := strings.Cut(line, "|")
		assert.NotRegexp(t, `/(ec2test|gcetest)\b`, imports, "%s imports a fake", importer)
	}
}

func testPublicPackages(t *testing.T) {
	var (
		aws       = []string{"github.com/aws/"}
		google    = []string{"google.golang.org/api", "cloud.google.com/", "github.com/googleapis/"}
		framework = []string{"github.com/hashicorp/terraform-plugin-framework"}
		tests     = []string{"testing", "github.com/stretchr/", "github.com/hashicorp/terraform-plugin-testing", module + "/strategy/strategytest", module + "/internal/engine"}
		library   = []string{module + "/strategy", module + "/diffsuppress"}
	)
	forbidden := map[string][][]string{
		"diffsuppress":          {aws, google, framework, {module + "/strategy"}},
		"strategy":              {aws, google, framework},
		"strategy/framework":    {aws, google},
		"strategy/strategytest": {aws, google, framework},
		"cmd/inplace":           {aws, google, framework},
		"ec2":                   {google, framework},
		"launchconfig":          {google, framework},
		"gce":                   {aws, framework},
		"ec2/ec2test":           {google, framework, library}, // a fake that shared our logic would check nothing
		"gce/gcetest":           {aws, framework, library},
		"examples/tutorial":     {aws, google, framework},
	}
	// Authors copy these.
	models := []string{"examples/terraform-provider-inplace", "examples/adopt", "examples/adoptframework", "examples/migrate", "examples/quickstart"}
	seen := 0
	for _, line := range goList(t, "-f", `{{.ImportPath}}|{{join .Imports " "}}|{{join .Deps " "}}`, "./...") {
		fields := strings.Split(line, "|")
		name := strings.TrimPrefix(fields[0], module+"/")
		imports, deps := strings.Fields(fields[1]), strings.Fields(fields[2])
		if slices.ContainsFunc(models, func(dir string) bool { return strings.HasPrefix(name+"/", dir+"/") }) {
			for _, path := range imports {
				assert.NotContains(t, path, module+"/internal/", "%s must use the public API only", name)
			}
		}
		groups, listed := forbidden[name]
		isPublic := name != module && !strings.HasPrefix(name, "examples/") && !strings.Contains(name, "internal/")
		if !isPublic && !listed {
			continue
		}
		require.True(t, listed, "give the public package %s its borders", name)
		seen++
		for _, group := range groups {
			for _, prefix := range group {
				for _, path := range deps {
					assert.False(t, strings.HasPrefix(path, prefix), "%s links %s", name, path)
				}
			}
		}
		if strings.HasSuffix(name, "test") || name == "cmd/inplace" {
			continue
		}
		// The SDK links go-cmp and package testing itself, so look at our own imports.
		for _, path := range goList(t, "-deps", "-f", `{{if and .Module .Module.Main}}{{join .Imports "\n"}}{{end}}`, "./"+name) {
			for _, prefix := range append(tests, "github.com/google/go-cmp") {
				assert.False(t, strings.HasPrefix(path, prefix), "%s imports %s, which is for tests", name, path)
			}
		}
	}
	assert.Equal(t, len(forbidden), seen)
}
