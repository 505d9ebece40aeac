package framework_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// twin is serverSchema in SDK v2.
func twin() *sdk.Resource {
	text := &sdk.Schema{Type: sdk.TypeString, Optional: true}
	disk := &sdk.Resource{Schema: map[string]*sdk.Schema{"name": text, "gb": {Type: sdk.TypeInt, Optional: true}}}
	return &sdk.Resource{
		Schema: map[string]*sdk.Schema{
			"size": text, "policy": text, "max_action": text, "note": text,
			"address":  {Type: sdk.TypeString, Computed: true},
			"image":    {Type: sdk.TypeString, Optional: true, ForceNew: true},
			"password": {Type: sdk.TypeString, Optional: true, Sensitive: true},
			"tags":     {Type: sdk.TypeMap, Optional: true},
			"hosts":    {Type: sdk.TypeSet, Optional: true, Elem: &sdk.Schema{Type: sdk.TypeString}},
			"disk":     {Type: sdk.TypeList, Optional: true, Elem: disk},
			"volume":   {Type: sdk.TypeSet, Optional: true, Elem: disk},
			"rule":     {Type: sdk.TypeSet, Optional: true, Elem: &sdk.Resource{Schema: map[string]*sdk.Schema{"host": text}}},
		},
		CreateContext: func(_ context.Context, d *sdk.ResourceData, _ any) diag.Diagnostics {
			d.SetId("i-2")
			return nil
		},
		ReadContext: sdk.NoopContext, UpdateContext: sdk.NoopContext, DeleteContext: sdk.NoopContext,
	}
}

func TestOneTableDrivesBothThroughTheCLI(t *testing.T) {
	t.Parallel()
	table := serverTable()
	old := &sdk.Provider{ResourcesMap: map[string]*sdk.Resource{"inplace_twin": table.MustAttach(twin())}}
	hosts := []struct {
		id, resource string
		w            *clitest.Workspace
	}{
		{"i-1", "inplace_server", clitest.Serve(t, func() tfprotov5.ProviderServer { return serve(framework.WithTable(newServer, table), nil) })},
		{"i-2", "inplace_twin", clitest.Serve(t, func() tfprotov5.ProviderServer { return strategy.Wrap(old.GRPCProvider()) })},
	}

	body := `size = "small"; policy = "[1]"; hosts = ["h"]; tags = {zone = "z"}; image = "x"; rule { host = "r" }; ` +
		`disk { name = "a"; gb = 10 }; disk { name = "b"; gb = 11 }; volume { name = "v"; gb = 20 }`
	for _, c := range []struct {
		edits []string
		want  engine.Action
		says  string
	}{
		{nil, engine.Create, ""},
		{[]string{`[1]`, `[ 1]`, `"h"`, `"H"`, `"z"`, `"Z"`}, engine.NoOp, ""},
		{[]string{`20`, `21`, `"r"`, `"R"`, `"Z"}`, `"Z", a = "b"}`}, engine.Update, ""},
		{[]string{`"small"`, `"arm"`}, "", "cannot be changed this way (size: the image cannot boot)"},
		{[]string{`"small"`, `"big"; max_action = "live"`}, "", "would have to be stopped (size: it is resized)"},
		{[]string{`"small"`, `"big"`}, engine.Update, "will be stopped"},
		{[]string{`"a";`, `"b";`, `"b";`, `"a";`}, engine.Replace, "will be replaced"},
		{[]string{`21`, `19`}, engine.Replace, "will be replaced"},
		{[]string{`"x"`, `"y"`}, engine.Replace, "will be replaced"},
	} {
		next := strings.NewReplacer(c.edits...).Replace(body)
		for _, host := range hosts {
			host.w.Config(fmt.Sprintf("resource %q \"a\" {\n%s\n}", host.resource, lines(next)))
			res := host.w.Apply()
			require.Equal(t, c.want == "", res.Err != nil, res.Raw)
			require.Equal(t, c.want, res.Action(host.resource+".a"), res.Raw)
			require.Equal(t, c.says != "", strings.Contains(res.Output, "server "+host.id+" "+c.says), res.Raw)
		}
		if c.want != "" {
			body = next
		}
	}
	for _, host := range hosts {
		host.w.RequireEmptyPlan()
	}
}

func TestTheCLIAcceptsARespelledSetOfBlocks(t *testing.T) {
	t.Parallel()
	w := clitest.Serve(t, func() tfprotov5.ProviderServer { return serve(framework.WithTable(newServer, serverTable()), nil) })
	const config = `resource "inplace_server" "a" { rule { host = %q }; disk { name = %[1]q } }`
	w.Config(lines(fmt.Sprintf(config, "a")))
	w.MustApply()
	w.Config(lines(fmt.Sprintf(config, "A")))
	w.RequireEmptyPlan()
}

func TestPlannerThroughTheCLI(t *testing.T) {
	t.Parallel()
	m, newResource := planned()
	w := clitest.Serve(t, func() tfprotov5.ProviderServer { return serve(newResource, m) })
	config := func(body string) { w.Config("resource \"inplace_server\" \"a\" {\n" + lines(body) + "\n}") }
	m.fail["resize big"] = 1
	config(before)
	w.MustApply()

	config(after)
	res := w.Apply()
	require.ErrorContains(t, res.Err, "resize big failed")
	require.Contains(t, res.Output, "running again")
	require.Equal(t, []string{"small", "b"}, []string{w.Attr("inplace_server.a", "size"), w.Attr("inplace_server.a", "note")})

	w.MustApply()
	require.Equal(t, "111", w.Attr("inplace_server.a", "address"))
	w.RequireEmptyPlan()
}
