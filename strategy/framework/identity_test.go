package framework_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// A numbered resource is known by a number that the cloud gives it.
type numbered struct {
	server
	key string
}

const theNumber int64 = 9007199254740993 // no float64 holds it

func (n *numbered) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{n.key: schema.Int64Attribute{Computed: true}, "size": schema.StringAttribute{Required: true}}
}

func (n *numbered) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(n.key), theNumber)...)
}

func (*numbered) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func TestAPlannerOpensAResourceWithNoStringID(t *testing.T) {
	var opened string
	for key, planner := range map[string]strategy.Planner[*machine]{
		"id": {Open: func(_ context.Context, id string, meta any) (*machine, error) {
			opened = id
			return meta.(*machine), nil
		}},
		"server_id": {OpenResource: strategy.WithMeta(func(_ context.Context, m *machine, r strategy.Resource) (*machine, error) {
			assert.Equal(t, theNumber, strategy.Attr[int64]("server_id").Old(r))
			assert.Empty(t, r.ID())
			assert.Nil(t, r.Data())
			opened = strategy.As[string](r.At("server_id").Old)
			return m, nil
		})},
	} {
		t.Run(key, func(t *testing.T) {
			opened = ""
			m := &machine{size: "small", power: strategy.Running}
			planner.Table.Rules = []strategy.Rule{strategy.On("size").Stop("it is resized")}
			planner.Steps = []strategy.Step[*machine]{strategy.Setting[*machine, string]{
				Attr: "size",
				Read: func(m *machine, _ context.Context) (string, error) { return m.size, nil },
				Write: func(m *machine, _ context.Context, size string) error {
					return m.call("resize", func() { m.size = size })
				},
			}.Step("resize")}
			r := drive(t, framework.WithPlanner(func() resource.Resource { return &numbered{key: key} }, planner), m)
			plan, err := change(t, r, `size = "small"`, `size = "big"`)
			require.NoError(t, err)
			result, err := r.Apply(t.Context(), plan)
			require.NoError(t, err)
			assert.Equal(t, "9007199254740993", opened)
			assert.Equal(t, []string{"stopped", "resize", "running"}, m.calls)
			assert.Equal(t, []string{"big", opened}, texts(result.State, "size", key))
		})
	}
}
