package clitest_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
)

const asProvider = "CLITEST_AS_PROVIDER"

// TestMain lets the test binary stand in for a provider binary.
func TestMain(m *testing.M) {
	if os.Getenv(asProvider) != "" {
		plugin.Serve(&plugin.ServeOpts{GRPCProviderFunc: server})
		return
	}
	os.Exit(m.Run())
}

var longError = strings.Repeat("the cloud refuses this size and ", 6) + "that is final"

func server() tfprotov5.ProviderServer {
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	write := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("thing-1")
		if d.Get("size") == 13 {
			return diag.Diagnostics{{Summary: "unlucky", Detail: longError}}
		}
		return nil
	}
	return schema.NewGRPCProviderServer(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_thing": {
		Schema: map[string]*schema.Schema{
			"size":  {Type: schema.TypeInt, Optional: true},
			"zones": {Type: schema.TypeList, Optional: true, ForceNew: true, Elem: &schema.Schema{Type: schema.TypeString}},
		},
		CreateContext: write, ReadContext: nothing, UpdateContext: write, DeleteContext: nothing,
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}}})
}

func TestWorkspace(t *testing.T) {
	t.Parallel()
	w := clitest.Serve(t, server)
	require.Empty(t, w.State())
	w.Config(`
		resource "inplace_thing" "kept" { size = 1 }
		resource "inplace_thing" "edited" { size = 1 }
		resource "inplace_thing" "moved" { zones = ["a"] }
		resource "inplace_thing" "failed" { size = 13 }
		resource "inplace_thing" "keyed" { for_each = toset(["a b"]) }
		resource "inplace_thing" "counted" { count = 1 }`)
	res := w.Apply()
	require.Error(t, res.Err)
	require.NotContains(t, res.Raw, longError, "the CLI wraps it")
	require.Contains(t, res.Output, longError)
	require.Equal(t, engine.Create, res.Action("inplace_thing.kept"))
	require.Empty(t, res.Action("inplace_thing.other"), "a failed command does not pass for no change")
	require.Contains(t, w.State(), `inplace_thing.keyed["a b"]`)
	require.Contains(t, w.State(), `inplace_thing.counted[0]`)
	for path, want := range map[string]string{"zones.0": "a", "zones": `["a"]`, "zones.1": "", "size": ""} {
		require.Equal(t, want, w.Attr("inplace_thing.moved", path), path)
	}

	w.EditState("inplace_thing.edited", func(a clitest.Attributes) { a["size"] = json.Number("7") })
	require.Equal(t, "7", w.Attr("inplace_thing.edited", "size"))
	w.Config(`
		resource "inplace_thing" "kept" { size = 1 }
		resource "inplace_thing" "edited" { size = 1 }
		resource "inplace_thing" "moved" { zones = ["b"] }
		resource "inplace_thing" "failed" { size = 14 }
		resource "inplace_thing" "imported" {}`)
	require.NoError(t, w.Import("inplace_thing.imported", "thing-2").Err)
	res = w.MustApply()
	require.Equal(t, map[string]engine.Action{
		"inplace_thing.edited":       engine.Update,
		"inplace_thing.moved":        engine.Replace,
		"inplace_thing.failed":       engine.Replace,
		`inplace_thing.keyed["a b"]`: engine.Delete,
		"inplace_thing.counted[0]":   engine.Delete,
	}, res.Actions, res.Raw)
	require.Equal(t, engine.NoOp, res.Action("inplace_thing.kept"))
	w.RequireEmptyPlan()

	require.NoError(t, w.Destroy().Err)
	require.Empty(t, w.State())
}

// stopped records how a helper ends a test.
type stopped struct {
	testing.TB
	how string
}

func (s *stopped) Fatalf(format string, _ ...any) { s.how += "fatal: " + format }
func (s *stopped) Skipf(format string, _ ...any)  { s.how += "skip: " + format }

func TestBinary(t *testing.T) {
	t.Parallel()
	clitest.CLI(t)
	self, err := os.Executable()
	require.NoError(t, err)
	s := &stopped{TB: t}
	w := clitest.Binary(s, self)
	w.Env = append(w.Env, asProvider+"=1", "GORACE=atexit_sleep_ms=0")
	w.Config(`resource "inplace_thing" "a" {}`)
	res := clitest.NewResult(w.Command("plan").CombinedOutput())
	require.NoError(t, res.Err)
	require.Equal(t, engine.Create, res.Action("inplace_thing.a"))

	w.RequireEmptyPlan()
	require.Contains(t, s.how, "fatal: want an empty plan")
}

func TestWithoutCLI(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("TF_ACC", "")
	t.Setenv("TF_ACC_TERRAFORM_PATH", "")
	s := &stopped{TB: t}
	clitest.CLI(s)
	require.Regexp(t, "^skip: .*make test", s.how)

	t.Setenv("TF_ACC_TERRAFORM_PATH", "no-such-cli")
	s = &stopped{TB: t}
	clitest.CLI(s)
	require.Regexp(t, "^fatal: ", s.how, "a wrong path is not a reason to skip")
}
