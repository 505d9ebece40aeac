package framework_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/strategy"
)

func TestPrivateStateHoldsNoSensitiveReply(t *testing.T) {
	const asked, reply = `{"user":"admin"}`, `{"user":"admin","token":"hunter2"}`
	r := withRules(t, with(attributes{"login": schema.StringAttribute{Optional: true, Sensitive: true}}, attributes{"name": optional}),
		map[string]string{asked: reply}, strategy.Same("login", diffsuppress.ServerAdded(diffsuppress.JSON())))
	config := func(login string) string { return `login = "` + strings.ReplaceAll(login, `"`, `\"`) + `"` }
	created, err := r.Run(t.Context(), engine.State{}, config(asked))
	require.NoError(t, err)
	require.Equal(t, asked, tree.Text(created.State.Get("login")))

	var private map[string]string
	require.NoError(t, json.Unmarshal(created.State.Private, &private))
	for _, encoded := range private {
		text, err := base64.StdEncoding.DecodeString(encoded)
		require.NoError(t, err)
		require.NotContains(t, string(text), "hunter2")
		require.NotContains(t, string(text), "admin")
	}
	for login, want := range map[string]engine.Action{reply: engine.NoOp, `{"user":"admin","token":"other"}`: engine.Update} {
		plan, err := r.RefreshAndPlan(t.Context(), created.State, config(login))
		require.NoError(t, err)
		require.Equal(t, want, plan.Action, login)
	}
}
