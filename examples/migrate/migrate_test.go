package migrate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

func TestBothTakeTheSameActions(t *testing.T) {
	const before = `name = "data"; gb = 10; zones = ["b", "a"]`
	changes := []struct {
		name, config string
		want         engine.Action
	}{
		{"nothing", before, engine.NoOp},
		{"a respelled name", `name = "Data"; gb = 10; zones = ["b", "a"]`, engine.NoOp},
		{"reordered zones", `name = "data"; gb = 10; zones = ["a", "b"]`, engine.NoOp},
		{"no zones", `name = "data"; gb = 10`, engine.Update},
		{"growth", `name = "data"; gb = 20; zones = ["b", "a"]`, engine.Update},
		{"shrinking", `name = "data"; gb = 5; zones = ["b", "a"]`, engine.Replace},
		{"another name", `name = "logs"; gb = 10; zones = ["b", "a"]`, engine.Replace},
		{"a snapshot", before + `; snapshot = "monday"`, engine.Replace},
	}
	body := func(config string) string { return strings.ReplaceAll(config, ";", "\n") }
	for _, c := range changes {
		for host, server := range map[string]tfprotov5.ProviderServer{
			"SDK v2":    sdkServer(&fakeCloud{}),
			"framework": frameworkServer(&fakeCloud{}, FrameworkResource()),
		} {
			t.Run(c.name+"/"+host, func(t *testing.T) {
				r, err := engine.New(t.Context(), server, "inplace_volume", "")
				require.NoError(t, err)
				created, err := r.Run(t.Context(), engine.State{}, body(before))
				require.NoError(t, err)
				changed, err := r.Run(t.Context(), created.State, body(c.config))
				require.NoError(t, err)
				assert.Equal(t, c.want, changed.Plan.Action)
				again, err := r.RefreshAndPlan(t.Context(), changed.State, body(c.config))
				require.NoError(t, err)
				assert.Equal(t, engine.NoOp, again.Action, again.Changed)
			})
		}
	}
}

func TestTheSDKsStateGivesAnEmptyPlan(t *testing.T) {
	const (
		address = "inplace_volume.a"
		config  = `
			resource "inplace_volume" "a" {
				name = "data"
				gb   = 10
			}`
	)
	cloud := &fakeCloud{}
	old := clitest.Serve(t, func() tfprotov5.ProviderServer { return sdkServer(cloud) })
	old.Config(config)
	old.MustApply()
	old.MustApply("-refresh-only")
	written := clitest.Attributes{"id": "v-1", "name": "DATA", "snapshot": "", "zones": []any{}}
	require.Subset(t, old.State()[address], written)
	state, err := os.ReadFile(filepath.Join(old.Dir, "terraform.tfstate"))
	require.NoError(t, err)

	moveTo := func(newResource func() resource.Resource) *clitest.Workspace {
		w := clitest.Serve(t, func() tfprotov5.ProviderServer { return frameworkServer(cloud, newResource) })
		w.Config(config)
		w.WriteFile("terraform.tfstate", string(state))
		return w
	}
	moved := moveTo(FrameworkResource())
	moved.RequireEmptyPlan()
	assert.Equal(t, engine.NoOp, moved.Plan("-refresh=false").Action(address))

	// The guide warns of this.
	careless := volumeTable
	careless.Rules = slices.DeleteFunc(slices.Clone(volumeTable.Rules), func(r strategy.Rule) bool {
		return r.Path() == "" // the EmptyIsNullIn rule
	})
	plan := moveTo(framework.WithTable(newVolumeResource, careless)).Plan()
	assert.Equal(t, engine.Replace, plan.Action(address), plan.Raw)
}

func sdkServer(client Client) tfprotov5.ProviderServer {
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_volume": SDKResource()}}
	p.SetMeta(client)
	return strategy.Server(p)
}

func frameworkServer(client Client, newResource func() resource.Resource) tfprotov5.ProviderServer {
	return providerserver.NewProtocol5(testProvider{client, newResource})()
}

// testProvider has one resource, and gives it the client.
type testProvider struct {
	client      Client
	newResource func() resource.Resource
}

func (testProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "inplace"
}

func (testProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (p testProvider) Configure(_ context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.ResourceData = p.client
}

func (testProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p testProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{p.newResource}
}

// fakeCloud has one volume at most.
type fakeCloud struct {
	mu     sync.Mutex
	id     string
	volume Volume
}

func (c *fakeCloud) Put(_ context.Context, id string, v Volume) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if id != c.id {
		return "", fmt.Errorf("the volume is %q, not %q", c.id, id)
	}
	v.Name = strings.ToUpper(v.Name)
	v.Zones = slices.Sorted(slices.Values(v.Zones))
	c.id = "v-1"
	c.volume = v
	return c.id, nil
}

func (c *fakeCloud) Get(context.Context, string) (Volume, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.volume, nil
}

func (c *fakeCloud) Delete(context.Context, string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.id = ""
	return nil
}
