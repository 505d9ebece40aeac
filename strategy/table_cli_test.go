package strategy_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

const tableAddress = "inplace_server.a"

func tableProvider() tfprotov5.ProviderServer {
	table := tableOf(
		strategy.On("size").Unless(strategy.Transition(map[string][]string{"small": {"small+"}})).Stop("only a stopped server is resized").Recomputes("address"),
		strategy.On("size").When(strategy.Transition(map[string][]string{"small": {"arm"}})).Refuse("the image cannot boot on {new}"),
		strategy.On("disk.*.gb").When(strategy.Shrinks).Replace("a disk cannot shrink"),
		strategy.On("tags.zone").When(strategy.WasSet).Replace("a server cannot move").EvenIfUnknown(),
		strategy.On("password").Stop("the password is read at boot"),
		strategy.On("password").When(strategy.Ask("it is weak", func(_ context.Context, _ string, c strategy.Change) (bool, error) {
			if p := strategy.As[string](c.New); p == "hunter4" {
				return false, fmt.Errorf("the API rejects %q", p)
			}
			return strategy.As[string](c.New) == "hunter3", nil
		})).Refuse("it is too weak"),
	)
	table.Noun, table.Ceilings = "server", []strategy.Ceiling{strategy.MaxAction("max_action")}
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_server": table.MustAttach(tableServer())}}
	p.SetMeta("client")
	return p.GRPCProvider()
}

// tableWorkspace creates a server. In the config given to the function that it
// returns, later is unknown until the apply.
func tableWorkspace(t *testing.T, server func() tfprotov5.ProviderServer, body string) (*clitest.Workspace, func(body, later string)) {
	t.Parallel()
	w := clitest.Serve(t, server)
	config := func(body, later string) {
		w.Config(fmt.Sprintf("resource \"terraform_data\" \"later\" { input = %q }\nlocals { later = terraform_data.later.output }\n"+
			"resource \"inplace_server\" \"a\" {\n%s\n}", later, tableLines(body)))
	}
	config(body, "")
	w.MustApply()
	return w, config
}

func tableWrapped() tfprotov5.ProviderServer { return strategy.Wrap(tableProvider()) }

func TestTableCLIMessages(t *testing.T) {
	w, config := tableWorkspace(t, tableWrapped, `size = "small"; password = "hunter1"; disk { gb = 20 }`)
	for _, c := range []struct {
		body   string
		action engine.Action
		says   []string
	}{
		{`size = "big"; password = "hunter2"; disk { gb = 20 }`, engine.Update, []string{
			"Warning: server i-1 will be stopped", "- password: the password is read at boot - size: only a stopped server is resized", "address = (known after apply)",
		}},
		{`size = "small"; password = "hunter2"; disk { gb = 10 }`, engine.Replace, []string{
			"Warning: server i-1 will be replaced", "- disk.*.gb: a disk cannot shrink", "20 -> 10 # forces replacement",
		}},
		{`size = "arm"; password = "hunter2"; disk { gb = 20 }`, "", []string{
			`Error: server i-1 cannot be changed this way (size: the image cannot boot on "arm")`, `size = "arm"`,
		}},
		{`size = "small"; password = "hunter2"; max_action = "live"; disk { gb = 20 }`, "", []string{
			`Error: server i-1 would have to be stopped (password: the password is read at boot): set max_action = "stop" to allow it`,
		}},
		{`size = "small"; password = "hunter3"; disk { gb = 20 }`, "", []string{"(password: it is too weak)"}},
		{`size = "small"; password = "hunter4"; disk { gb = 20 }`, "", []string{`password: the API rejects "(sensitive value)"`}},
	} {
		config(c.body, "")
		res := w.Plan()
		require.Equal(t, c.action, res.Action(tableAddress), res.Raw)
		for _, text := range c.says {
			require.Contains(t, res.Output, text)
		}
		require.NotContains(t, res.Output, "hunter")
	}
}

func TestTableCLIUndecidedStop(t *testing.T) {
	w, config := tableWorkspace(t, tableWrapped, `size = "small"`)
	config(`size = local.later; max_action = "live"`, "big")
	refused := w.Apply()
	require.Equal(t, engine.Update, refused.Actions[tableAddress], "the ceiling waits for the value")
	require.Contains(t, refused.Output, "would have to be stopped")
	require.NotContains(t, refused.Output, "inconsistent")
	require.Equal(t, "small", w.Attr(tableAddress, "size"))

	config(`size = local.later; max_action = "live"`, "small+")
	res := w.MustApply()
	require.Contains(t, res.Output, "Warning: server i-1 may be stopped")
	require.Contains(t, res.Output, "address = (known after apply)")
	require.NotContains(t, res.Output, "will be stopped", "the value needed no stop")
	w.RequireEmptyPlan()
}

func TestTableCLIUndecidedRefusal(t *testing.T) {
	w, config := tableWorkspace(t, tableWrapped, `size = "small"`)
	config(`size = local.later`, "arm")
	for _, planned := range []bool{true, false} { // the second run knows the value
		res := w.Apply()
		require.Error(t, res.Err)
		require.Contains(t, res.Output, `the image cannot boot on "arm"`)
		require.NotContains(t, res.Output, "inconsistent")
		require.Equal(t, planned, res.Actions[tableAddress] == engine.Update)
		require.Equal(t, "small", w.Attr(tableAddress, "size"))
	}
}

func TestTableCLIUndecidedReplacement(t *testing.T) {
	w, config := tableWorkspace(t, tableWrapped, `disk { gb = 20 }`)
	config(`disk { gb = local.later }`, "30")
	res := w.MustApply()
	require.Equal(t, engine.Update, res.Action(tableAddress))
	require.Contains(t, res.Output, "Warning: server i-1 may need to be replaced")
	require.Contains(t, res.Output, "the next run will replace it")

	config(`disk { gb = local.later }`, "10")
	res = w.Apply()
	require.Error(t, res.Err)
	require.Contains(t, res.Output, "inconsistent final plan")
	require.Equal(t, "30", w.Attr(tableAddress, "disk.0.gb"), "nothing is touched")
	require.Equal(t, engine.Replace, w.MustApply().Action(tableAddress))
	require.Equal(t, "10", w.Attr(tableAddress, "disk.0.gb"))
}

func TestTableCLIReplacesAtOnce(t *testing.T) {
	for name, server := range map[string]func() tfprotov5.ProviderServer{"wrapped": tableWrapped, "bare": tableProvider} {
		t.Run(name, func(t *testing.T) {
			w, config := tableWorkspace(t, server, `tags = {zone = "a"}`)
			config(`tags = {zone = local.later}`, "b")
			res := w.MustApply()
			require.Equal(t, engine.Replace, res.Action(tableAddress), "the rule is EvenIfUnknown")
			if name == "wrapped" {
				require.Contains(t, res.Output, "tags.zone: a server cannot move")
				require.NotContains(t, res.Output, `"i-1" -> (known after apply) # forces replacement`)
				config(`tags = {zone = "b"}; image = local.later`, "c")
				require.Equal(t, engine.Replace, w.MustApply().Action(tableAddress), "the rule has no condition")
			}
			w.RequireEmptyPlan()
		})
	}
}

func TestTableCLILifecycle(t *testing.T) {
	w, config := tableWorkspace(t, tableWrapped, `size = "small"; tags = {zone = "a"}; disk { gb = 20 }`)
	config(`size = sensitive("secret"); tags = {zone = "b"}; disk { gb = 10 }; lifecycle { ignore_changes = [tags["zone"], disk[0].gb] }`, "")
	res := w.Plan("-out=saved")
	require.Equal(t, engine.Update, res.Action(tableAddress), "ignored changes cost nothing: %s", res.Raw)
	require.Contains(t, res.Output, "will be stopped")
	require.NotContains(t, res.Output, "secret")
	require.NoError(t, w.Run("apply", "saved").Err)
	require.Equal(t, "secret", w.Attr(tableAddress, "size"))

	config(`size = "secret"; tags = {zone = "b"}; disk { gb = 20 }; lifecycle { create_before_destroy = true }`, "")
	res = w.MustApply()
	require.Equal(t, engine.Replace, res.Action(tableAddress))
	require.Contains(t, res.Output, "tags.zone: a server cannot move")
	require.Equal(t, "b", w.Attr(tableAddress, "tags.zone"))
}
