package tree_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/internal/sibling"
	"github.com/inplace/inplace/internal/tree"
)

func TestAlikeHonoursTheRulesAboutValues(t *testing.T) {
	root := tree.New(cty.Object(map[string]cty.Type{"note": cty.String, "zones": cty.List(cty.String)}))
	note, zones := root.Field("note"), root.Field("zones")
	note.OwnEqual = func(old, new cty.Value, _ sibling.Find) bool {
		return strings.EqualFold(old.AsString(), new.AsString())
	}
	empty, text := "", "a"
	for _, ruled := range []bool{false, true} {
		note.EmptyIsNull = ruled
		note.SameByType = ruled
		zones.AnyOrder = ruled
		assert.Equal(t, ruled, tree.Alike(note, nil, &empty))
		assert.Equal(t, ruled, tree.Alike(note, "A", "a"))
		assert.Equal(t, ruled, tree.Alike(zones, []string{"a", "b"}, []string{"b", "a"}))
		assert.False(t, tree.Alike(note, nil, &text))
		assert.False(t, tree.Alike(note, "b", "a"))
	}
}
