package launchconfig_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/launchconfiguration"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/launchconfig"
)

// emptyFirstPage answers with a token and nothing else, until it is given the token.
type emptyFirstPage struct{ launchconfig.API }

func (e emptyFirstPage) DescribeLaunchConfigurations(ctx context.Context, in *autoscaling.DescribeLaunchConfigurationsInput, options ...func(*autoscaling.Options)) (*autoscaling.DescribeLaunchConfigurationsOutput, error) {
	if in.NextToken == nil {
		return &autoscaling.DescribeLaunchConfigurationsOutput{NextToken: aws.String("page-0")}, nil
	}
	return e.API.DescribeLaunchConfigurations(ctx, in, options...)
}

func TestFindFollowsPages(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create(request("web"))
	found, err := launchconfig.Find(w.ctx, emptyFirstPage{w.scaling}, "web")
	require.NoError(t, err)
	assert.NotNil(t, found)
}

func TestImageThatIsListedAsDeregistered(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(base)
	lagging := ec2test.New(ec2test.Options{Now: w.clock.Now, ReadLag: time.Minute})
	lagging.SetImage(ami, ec2test.Image{Deregistered: true})
	w.compute = connect(lagging).compute
	_, err := w.plan(base + `key_name = "k"`)
	assert.ErrorContains(t, err, "image that exists")
}

func TestTooMuchUserDataIsNeverSent(t *testing.T) {
	t.Parallel()
	r := launchconfiguration.Resource()
	r.Schema["user_data"].ValidateFunc = nil
	w := worldOf(t, r)
	_, err := w.resource.Run(w.ctx, w.state, base+`user_data = "`+strings.Repeat("#", 16385)+`"`)
	assert.ErrorContains(t, err, "the limit is 16384")
	assert.NotContains(t, w.actions(), "CreateLaunchConfiguration")
}

func TestSuppressorsHideNothingTheyDoNotKnow(t *testing.T) {
	t.Parallel()
	var names launchconfig.Names
	disks := func(field string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeList, Optional: true, DiffSuppressFunc: names.SuppressDevices, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			field: {Type: schema.TypeInt, Optional: true},
		}}}
	}
	for _, c := range []struct {
		name, from, to string
		schema         *schema.Schema
	}{
		{"script", `script = "a"`, `script = "b"`, &schema.Schema{Type: schema.TypeString, Optional: true, DiffSuppressFunc: names.SuppressUserData}},
		{"disk", block("disk", "volume_size = 1"), block("disk", "volume_size = 2"), disks("volume_size")},
		{"root_block_device", root("gb = 1"), root("gb = 2"), disks("gb")},
	} {
		r := &schema.Resource{
			Schema:        map[string]*schema.Schema{c.name: c.schema},
			CreateContext: schema.NoopContext, ReadContext: schema.NoopContext, UpdateContext: schema.NoopContext, DeleteContext: schema.NoopContext,
		}
		plan, err := worldOf(t, r).resource.PlanText(t.Context(), c.from, c.to)
		require.NoError(t, err)
		assert.Equal(t, engine.Update, plan.Action, c.name)
	}
}
