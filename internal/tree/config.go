package tree

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"
)

// Config returns the value as the config has it. Where an element cannot be
// found in the config, as in a set with no key, it returns the new value.
func (d *Diff) Config() cty.Value {
	if d.Parent == nil {
		if d.comparison.Config == cty.NilVal {
			return d.New
		}
		return d.comparison.Config
	}
	outer := d.Parent.Node
	if outer.Kind == Object && !d.Missing {
		return d.Node.In(d.Parent.Config())
	}
	noAddress := outer.IsSet() && outer.Key == nil && !outer.IsSingle()
	if d.Missing || noAddress || !Present(d.New) {
		return d.New
	}
	if d.Parent.configs == nil {
		d.Parent.configs = indexConfig(outer, d.Parent.Config())
	}
	index := d.Parent.configs
	if v := index.byKey[d.Key]; v != cty.NilVal {
		return v
	}
	if d.index < len(index.byPosition) {
		return index.byPosition[d.index]
	}
	if Empty(d.Parent.Config()) {
		return d.Node.Null() // a computed collection that the config leaves out
	}
	return d.New
}

// A configIndex finds the elements of a configured collection.
type configIndex struct {
	byKey      map[string]cty.Value // cty.NilVal for a key that several share
	byPosition []cty.Value          // nil where position means nothing
}

func indexConfig(collection *Node, config cty.Value) *configIndex {
	if collection.Kind == Map {
		return &configIndex{byKey: Entries(config)}
	}
	elements := Values(config)
	index := &configIndex{byKey: map[string]cty.Value{}}
	if !collection.IsSet() || collection.IsSingle() {
		index.byPosition = elements
	}
	if collection.Key == nil {
		return index
	}
	for _, element := range elements {
		key := collection.Key.In(element)
		if !key.IsKnown() {
			continue
		}
		if _, shared := index.byKey[Text(key)]; shared {
			element = cty.NilVal
		}
		index.byKey[Text(key)] = element
	}
	return index
}

// configHasUnknown reports whether the config has an unknown value at n, in any
// element. In a set with no key, that is all there is to tell the user's unknown
// values from the cloud's.
func (c *comparison) configHasUnknown(n *Node) bool {
	if c.unknownInConfig == nil {
		c.unknownInConfig = map[*Node]bool{}
		c.noteUnknown(c.root.Node, c.root.Config())
	}
	return c.unknownInConfig[n]
}

func (c *comparison) noteUnknown(n *Node, config cty.Value) {
	if !config.IsKnown() {
		n.Walk(func(below *Node) { c.unknownInConfig[below] = true })
		return
	}
	for _, field := range n.Fields {
		c.noteUnknown(field, field.In(config))
	}
	if n.Elem != nil {
		for _, element := range Values(config) {
			c.noteUnknown(n.Elem, element)
		}
	}
}

// configuredAt returns each value but null that the config has at n, in any element.
func (c *comparison) configuredAt(n *Node) []cty.Value {
	if n.IsRoot() {
		return []cty.Value{c.root.Config()}
	}
	if values, ok := c.configured[n]; ok {
		return values
	}
	var values []cty.Value
	for _, outer := range c.configuredAt(n.Parent) {
		if n.IsElement() {
			values = append(values, Values(outer)...)
		} else {
			values = append(values, n.In(outer))
		}
	}
	if c.configured == nil {
		c.configured = map[*Node][]cty.Value{}
	}
	c.configured[n] = slices.DeleteFunc(values, cty.Value.IsNull)
	return c.configured[n]
}
