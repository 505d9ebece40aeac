package launchconfig_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/launchconfig"
	"github.com/inplace/inplace/strategy"
)

var update = flag.Bool("update", false, "rewrite the table in docs/launchconfig-rules.md")

// A realBlock is a block as `providers schema -json` prints it.
type realBlock struct {
	Attributes map[string]struct {
		Type               cty.Type
		Optional, Required bool
	}
	Blocks map[string]struct {
		Nesting string `json:"nesting_mode"`
		Block   realBlock
	} `json:"block_types"`
}

// collect returns the block's type, and notes which paths can be configured.
func (b realBlock) collect(prefix string, configurable map[string]bool) cty.Type {
	types := map[string]cty.Type{}
	for name, a := range b.Attributes {
		types[name], configurable[prefix+name] = a.Type, (a.Optional || a.Required) && name != "id"
	}
	for name, nested := range b.Blocks {
		collection := map[string]func(cty.Type) cty.Type{"list": cty.List, "set": cty.Set}[nested.Nesting]
		types[name] = collection(nested.Block.collect(prefix+name+".*.", configurable))
	}
	return cty.Object(types)
}

func realShape(t *testing.T) (shape strategy.Shape, configurable []string) {
	data, err := os.ReadFile("testdata/aws_launch_configuration.json")
	require.NoError(t, err)
	var file struct{ Block realBlock }
	require.NoError(t, json.Unmarshal(data, &file))
	paths := map[string]bool{}
	shape.Type = file.Block.collect("", paths)
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if paths[path] {
			configurable = append(configurable, path)
		} else {
			shape.ReadOnly = append(shape.ReadOnly, path)
		}
	}
	return shape, configurable
}

func table() strategy.Table {
	return launchconfig.Table(func(c *clients) launchconfig.EC2API { return c.compute })
}

func TestEveryRealAttributeHasItsOwnRule(t *testing.T) {
	_, want := realShape(t)
	var replacing []string
	for _, r := range table().Rules {
		if r.Action() != strategy.None {
			assert.Equal(t, strategy.Replace, r.Action(), r.Path())
			replacing = append(replacing, r.Path())
		}
	}
	assert.ElementsMatch(t, want, replacing)
	assert.Zero(t, table().Default)
}

func TestTableNeedsAClient(t *testing.T) {
	assert.PanicsWithValue(t, "launchconfig: Table needs a function that returns the EC2 client", func() { launchconfig.Table[*clients](nil) })
}

func TestDocsAreCurrent(t *testing.T) {
	const path, begin, end = "../docs/launchconfig-rules.md", "<!-- begin table -->\n", "<!-- end table -->"
	shape, _ := realShape(t)
	decider, err := table().Bind(shape)
	require.NoError(t, err)
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	head, rest, _ := strings.Cut(string(page), begin)
	shown, tail, found := strings.Cut(rest, end)
	require.True(t, found, "the page lacks its markers")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(head+begin+decider.Markdown()+end+tail), 0o600))
		return
	}
	assert.Equal(t, decider.Markdown(), shown, "run go test ./launchconfig -run TestDocsAreCurrent -update")
}
