package diffsuppress

// The SDK names a block of a set by its hash, so a block that gains a value looks
// like one block removed and another added. This file tells that from a new block.

import (
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A setting is a primitive that is set somewhere in a block, as "path=value".
// Its path leaves out indexes and hashes.
type setting = string

// fillsInSetBlock reports whether key is an attribute in a block of a set, and
// that block is one from state with only unset attributes filled in.
func fillsInSetBlock(key string, d *schema.ResourceData) bool {
	if !configured(d) || attributeKey(key, d) != key {
		return false
	}
	enclosing := levels(key, d)
	i := slices.IndexFunc(enclosing, func(l level) bool { return l.typ.IsSetType() })
	if i < 0 {
		return false
	}
	set, block := enclosing[i], enclosing[i+1]
	departed := departedBlocks.get(d, set.key, func() blockIndex { return indexDeparted(set.key, d) })
	planned := map[setting]bool{"": true}
	plannedSettings(d.Get(block.key), "", planned)
	for s := range planned {
		for _, settings := range departed[s] {
			if !slices.ContainsFunc(settings, func(s setting) bool { return !planned[s] }) {
				return true
			}
		}
	}
	return false
}

// A blockIndex files the settings of each block under the rarest of them, or
// under "" if it has none.
type blockIndex map[setting][][]setting

var departedBlocks memo[blockIndex]

// indexDeparted returns the blocks of a set that are in state and are not configured as they are.
func indexDeparted(key string, d *schema.ResourceData) blockIndex {
	state, was := lookup(d.GetRawState(), key)
	config, is := lookup(d.GetRawConfig(), key)
	if was != present || is != present {
		return nil
	}
	stays := map[string]bool{}
	for _, block := range elements(config) {
		stays[join(rawSettings(block))] = true
	}
	var departed [][]setting
	uses := map[setting]int{}
	for _, block := range elements(state) {
		settings := rawSettings(block)
		if stays[join(settings)] {
			continue
		}
		departed = append(departed, settings)
		for _, s := range settings {
			uses[s]++
		}
	}
	index := blockIndex{}
	for _, settings := range departed {
		var rarest setting
		if len(settings) > 0 {
			rarest = slices.MinFunc(settings, func(a, b setting) int { return uses[a] - uses[b] })
		}
		index[rarest] = append(index[rarest], settings)
	}
	return index
}

// rawSettings returns the settings of a block in the raw state or configuration, sorted.
func rawSettings(block cty.Value) []setting {
	found := map[setting]bool{}
	var walk func(v cty.Value, path string)
	walk = func(v cty.Value, path string) {
		switch t := v.Type(); {
		case !v.IsKnown() || v.IsNull():
		case t.IsObjectType() || t.IsMapType():
			for name, child := range v.AsValueMap() {
				walk(child, path+"."+name)
			}
		case t.IsCollectionType():
			for _, child := range elements(v) {
				walk(child, path)
			}
		case text(v) != "":
			found[path+"="+text(v)] = true
		}
	}
	walk(block, "")
	return slices.Sorted(maps.Keys(found))
}

// plannedSettings adds the settings of a result of d.Get to found.
func plannedSettings(v any, path string, found map[setting]bool) {
	switch v := v.(type) {
	case map[string]any:
		for name, child := range v {
			plannedSettings(child, path+"."+name, found)
		}
	case []any:
		for _, child := range v {
			plannedSettings(child, path, found)
		}
	case *schema.Set:
		plannedSettings(v.List(), path, found)
	default:
		found[path+"="+flatten(v)] = true
	}
}
