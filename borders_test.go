package inplace_test

import (
	"os/exec"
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

// TestBorders holds each package to what a provider may be made to link by it.
func TestBorders(t *testing.T) {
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
		"ec2":                   {google, framework},
		"launchconfig":          {google, framework},
		"gce":                   {aws, framework},
		"ec2/ec2test":           {google, framework, library}, // a fake that shared our logic would check nothing
		"gce/gcetest":           {aws, framework, library},
	}
	seen := 0
	for _, line := range goList(t, "-f", `{{.ImportPath}}|{{join .Imports " "}}|{{join .Deps " "}}`, "./...") {
		fields := strings.Split(line, "|")
		name := strings.TrimPrefix(fields[0], module+"/")
		imports, deps := strings.Fields(fields[1]), strings.Fields(fields[2])
		if strings.HasPrefix(name, "examples/terraform-provider-inplace") {
			for _, path := range imports {
				assert.NotContains(t, path, module+"/internal/", "%s must use the public API only", name)
			}
		}
		if name == module || strings.HasPrefix(name, "examples/") || strings.Contains(name, "internal/") {
			continue
		}
		groups, listed := forbidden[name]
		require.True(t, listed, "give the public package %s its borders", name)
		seen++
		for _, group := range groups {
			for _, prefix := range group {
				for _, path := range deps {
					assert.False(t, strings.HasPrefix(path, prefix), "%s links %s", name, path)
				}
			}
		}
		if strings.HasSuffix(name, "test") {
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
