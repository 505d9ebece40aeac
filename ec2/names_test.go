package ec2_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// change updates the world's instance through a schema that has only the
// attributes of S.
func change[S any](w *world, names map[string]string, old, new S) error {
	planner := ec2.Planner(clientOf)
	planner.Table.Names = names
	updater, err := planner.Bind(strategy.ShapeOf[S]())
	require.NoError(w.t, err)
	req := strategy.Between(old, new)
	req.ID, req.Meta = w.id(), meta{w.client}
	decision, err := updater.Decide(w.ctx, req)
	if err != nil {
		return err
	}
	w.cloud.ResetCalls()
	_, err = updater.Update(w.ctx, &ec2.Instance{API: w.client, ID: w.id()}, decision)
	return err
}

func created(t *testing.T, config string) *world {
	t.Parallel()
	w := newWorld(t, ec2test.Options{})
	ok(w.run(config))
	return w
}

func TestOwnNamesAtAnyDepth(t *testing.T) {
	type volume struct {
		Device string `cty:"device"`
		GB     int    `cty:"gb"`
	}
	type server struct {
		Script  string            `cty:"script"`
		Labels  map[string]string `cty:"labels"`
		Volumes []volume          `cty:"disk"`
	}
	names := map[string]string{
		"user_data": "script", "tags": "labels", "ebs_block_device": "disk",
		"ebs_block_device.*.device_name": "device", "ebs_block_device.*.volume_size": "gb",
	}
	w := created(t, `tags = {theirs = "1"};`+disk("b", "volume_size = 10"))
	require.NoError(t, change(w, names, server{Volumes: []volume{{"/dev/xvdb", 10}}}, server{"#!a", map[string]string{"ours": "2"}, []volume{{"/dev/xvdb", 20}}}))
	assert.Equal(t, "CreateTags Stop UserData Start ModifyVolume", w.writes())
	in := w.truth()
	assert.Equal(t, "#!a map[ours:2 theirs:1] 20", words(string(in.UserData), in.Tags, in.Volumes[1].Size))
}

func TestDefaultTagsOutliveTheResourcesOwn(t *testing.T) {
	type tags = map[string]string
	type server struct {
		Own tags `cty:"tags"`
		All tags `cty:"tags_all"`
	}
	w := created(t, `tags = {a = "1"}`)
	require.NoError(t, change(w, nil, server{tags{"a": "1"}, tags{"a": "1"}}, server{nil, tags{"a": "1"}}))
	assert.Empty(t, w.writes(), "the tag has become a default one")
	require.NoError(t, change(w, nil, server{nil, tags{"a": "1"}}, server{nil, tags{"b": "2"}}))
	assert.Equal(t, tags{"b": "2"}, w.truth().Tags)
}

func TestCreditErrorInsideASuccess(t *testing.T) {
	type block struct {
		Mode string `cty:"cpu_credits"`
	}
	type server struct {
		Credits []block `cty:"credit_specification"`
	}
	w := created(t, typed("t3.micro")+`host_id = "h-1"`) // which this schema cannot show the table
	assert.ErrorContains(t, change(w, nil, server{[]block{{"standard"}}}, server{[]block{{"unlimited"}}}), "not supported on Dedicated Hosts")
}

func TestUndoRestoresWhatStateNeverHeld(t *testing.T) {
	type server struct {
		UserData string `cty:"user_data"`
	}
	w := created(t, `user_data = "a"`)
	w.cloud.FailStarts(w.id(), 1)
	assert.ErrorContains(t, change(w, nil, server{"86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"}, server{"b"}), "undone: set user data")
	hasUserData("a")(w)
}

func TestTheExampleResizes(t *testing.T) {
	cloud := ec2test.New(ec2test.Options{})
	strategytest.Driver{Resource: server(), Meta: newClient(cloud.Transport()), Base: `image = "ami-1"`}.Check(t,
		strategytest.Change{Name: "under its own names", Create: `size = "t3.small"`, Config: `size = "t3.large"`, Want: strategy.Stop, Apply: true})
	resized := cloud.Instances()[0]
	assert.Equal(t, []string{"t3.large", "running"}, []string{resized.Type, resized.State})
}
