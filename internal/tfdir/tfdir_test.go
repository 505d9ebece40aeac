package tfdir_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tfdir"
)

func providerIn(t *testing.T, text string) (string, error) {
	return providerAmong(t, map[string]string{"main.tf": text, "notes.txt": "{", ".#main.tf": "{"})
}

func providerAmong(t *testing.T, files map[string]string) (string, error) {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	d, err := tfdir.Read(dir)
	if err != nil {
		return "", err
	}
	v, err := d.Provider([]string{"cloud_server"})
	return engine.Literal(v), err
}

func TestProvider(t *testing.T) {
	t.Setenv("TF_VAR_text", "1 + 1")
	t.Setenv("TF_VAR_list", `["x"]`)
	for _, tt := range []struct{ why, text, want string }{
		{"saved on Windows", "\ufeffprovider \"cloud\" {\r\n  a = 1\r\n}\r\n", `{"a" = 1}`},
		{"nested blocks", "provider \"cloud\" {\nb { a = 1 }\n}", `{"b" = [{"a" = 1}]}`},
		{"Terraform's own argument", `provider "cloud" { version = "1" }`, `{}`},
		{"one of several", "provider \"other\" { a = 1 }\nprovider \"cloud-beta\" { a = 2 }\nprovider \"cloud-beta\" { alias = \"b\" }", `{"a" = 2}`},
		{"the rest may be anything", "provider \"cloud\" {}\nlocals { x = file(data.a.b) }\nresource \"a\" \"b\" { count = 2 }", `{}`},
		{
			"locals, variables and functions",
			"provider \"cloud\" { a = \"${local.b}${local.c}\" }\nlocals {\nb = upper(local.c)\nc = var.d\n}\nvariable \"d\" { default = \"x\" }", `{"a" = "Xx"}`,
		},
		{
			"the environment",
			"provider \"cloud\" { a = [var.text, var.list] }\nvariable \"text\" { default = \"\" }\nvariable \"list\" { type = list(string) }", `{"a" = ["1 + 1", ["x"]]}`,
		},
	} {
		got, err := providerIn(t, tt.text)
		require.NoError(t, err, tt.why)
		assert.Equal(t, tt.want, got, tt.why)
	}
}

func TestWhatIsNotSupportedIsRefusedByName(t *testing.T) {
	t.Setenv("TF_VAR_broken", "[hunter2")
	for want, text := range map[string]string{
		"main.tf:1,":                  `provider "cloud" { a = "hunter2 }`,
		"without an alias":            `provider "cloud" { alias = "b" }`,
		`a block provider "cloud"`:    `provider "other" { token = "hunter2" }`,
		"both fit":                    "provider \"cloud\" {}\nprovider \"cloud\" {}",
		"the function uuid is not":    `provider "cloud" { a = uuid() }`,
		"data.vault is not supported": `provider "cloud" { a = data.vault.x }`,
		"a dynamic block":             "provider \"cloud\" {\nb {\ndynamic \"c\" {}\n}\n}",
		"var.x is not declared":       `provider "cloud" { a = var.x }`,
		"local.x is not declared":     `provider "cloud" { a = local.x }`,
		"set TF_VAR_x":                "provider \"cloud\" { a = var.x }\nvariable \"x\" {}",
		"TF_VAR_broken:1,":            "provider \"cloud\" { a = var.broken }\nvariable \"broken\" { type = list(string) }",
		"local.x depends on itself":   "provider \"cloud\" { a = local.x }\nlocals { x = [local.x] }",
		"Invalid operand":             `provider "cloud" { a = "hunter2" + 1 }`,
		"Error in function call":      "provider \"cloud\" { a = local.x }\nlocals { x = format(\"%d\", \"hunter2\") }",
	} {
		_, err := providerIn(t, text)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestOtherFilesThatTerraformReads(t *testing.T) {
	t.Setenv("TF_VAR_a", "environment")
	files := map[string]string{
		"main.tf":          "provider \"cloud\" { x = [var.a, var.b] }\nvariable \"a\" {}\nvariable \"b\" {}",
		"terraform.tfvars": "a = 1\nb = 1",
		"a.auto.tfvars":    "b = 2",
		"staging.tfvars":   "b = 3",
	}
	got, err := providerAmong(t, files)
	require.NoError(t, err)
	assert.Equal(t, `{"x" = [1, 2]}`, got)

	for _, name := range []string{"override.tf", "a_override.tf", "main.tf.json", "main.tofu", "terraform.tfvars.json"} {
		_, err := providerAmong(t, map[string]string{"main.tf": `provider "cloud" {}`, name: ""})
		assert.ErrorContains(t, err, name+" is not supported")
	}
}

func TestResourcesComeAfterWhatTheyNeed(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "script.sh"), []byte("true"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`
		resource "cloud_server" "a" {
			depends_on = [cloud_server.c]
			peer       = local.peer
			size       = var.shape.size
			script     = base64encode(file("${path.module}/script.sh"))
			texts      = [coalesce("", "x"), length("ab"), length({ a = 1 }), length([]), replace("a.b", ".", "-"), replace("a.b", "/[a.]/", "")]
		}
		resource "cloud_server" "b" {}
		resource "cloud_server" "c" {}
		locals { peer = "${cloud_server.b.id}/${cloud_server.b.zones[0]}" }
		variable "shape" {
			type    = object({ size = optional(number, 2) })
			default = {}
		}
		output "a" { value = timestamp() }`), 0o600))
	d, err := tfdir.Read(dir)
	require.NoError(t, err)
	all, err := d.Resources([]string{"cloud_server"})
	require.NoError(t, err)
	assert.Equal(t, "c b a", all[0].Name+" "+all[1].Name+" "+all[2].Name)

	config, err := all[2].Config(func(address string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(address), "zones": cty.SetVal([]cty.Value{cty.NumberIntVal(1)})})
	})
	require.NoError(t, err)
	assert.Equal(t, `{"peer" = "cloud_server.b/1", "script" = "dHJ1ZQ==", "size" = 2, "texts" = ["x", 2, 1, 0, "a-b", "b"]}`, engine.Literal(config))
}
