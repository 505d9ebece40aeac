package adoptframework

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
)

const (
	address = "inplace_server.a"
	config  = `
		variable "image" { default = "debian" }
		variable "size" { default = "small" }
		variable "policy" { default = "{\"a\":1}" }

		resource "inplace_server" "a" {
			image  = var.image
			size   = var.size
			policy = var.policy == "none" ? null : var.policy
		}`
)

// workspace serves a resource to the real CLI.
func workspace(t *testing.T, newResource func() resource.Resource) (*clitest.Workspace, *fakeCloud) {
	t.Helper()
	t.Parallel()
	cloud := &fakeCloud{}
	w := clitest.Serve6(t, providerserver.NewProtocol6(testProvider{cloud, newResource}))
	w.Config(config)
	return w, cloud
}

func TestThePlainResourceFailsOnTheCloudsSpelling(t *testing.T) {
	w, _ := workspace(t, newServerResource)
	assert.Contains(t, w.Apply().Output, "Provider produced inconsistent result after apply")
}

func TestPlans(t *testing.T) {
	w, _ := workspace(t, Resource())
	w.MustApply()
	assert.Equal(t, `{"a":1}`, w.Attr(address, "policy"), "state keeps the spelling of the config")

	for _, c := range []struct {
		name, variable string
		want           engine.Action
		output         string
	}{
		{"respelled JSON", `policy={ "a": 1.0 }`, engine.NoOp, "No changes"},
		{"other JSON, and the id stays known", `policy={"a":2}`, engine.Update, `id = "s-1" ~ policy`},
		{"a resize", "size=large", engine.Update, "server s-1 will be stopped"},
		{"RequiresReplace still works", "image=alpine", engine.Replace, "server s-1 will be replaced"},
	} {
		plan := w.Plan("-var", c.variable)
		assert.Equal(t, c.want, plan.Action(address), c.name)
		assert.Contains(t, plan.Output, c.output, c.name)
	}
}

func TestOnlyTheResizeIsInsideTheStop(t *testing.T) {
	w, cloud := workspace(t, Resource())
	w.MustApply()
	changes := []string{"-var", "size=large", "-var", `policy={"a":2}`}
	w.MustApply(changes...)
	assert.Equal(t, []string{"create", "switch off", "resize large", "switch on", "set policy"}, cloud.log())
	assert.Equal(t, engine.NoOp, w.Plan(changes...).Action(address))
}

func TestAFailedResizeLeavesTheServerRunning(t *testing.T) {
	w, cloud := workspace(t, Resource())
	w.MustApply()
	require.ErrorContains(t, w.Apply("-var", "size="+soldOut).Err, "sold out")
	assert.Equal(t, []string{"create", "switch off", "switch on"}, cloud.log())
	assert.Equal(t, "small", w.Attr(address, "size"))
}

func TestThePolicyCanBeRemoved(t *testing.T) {
	w, cloud := workspace(t, Resource())
	w.MustApply()
	w.MustApply("-var", "policy=none")
	assert.Equal(t, []string{"create", "set policy"}, cloud.log())
	assert.Equal(t, engine.NoOp, w.Plan("-var", "policy=none").Action(address))
}

func TestImport(t *testing.T) {
	w, cloud := workspace(t, Resource())
	id, err := cloud.Create(t.Context(), Server{Image: "debian", Size: "small", Policy: `{"a":1}`})
	require.NoError(t, err)
	require.NoError(t, w.Import(address, id).Err)
	w.RequireEmptyPlan()
}
