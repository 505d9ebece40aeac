package probe

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// A draft is a config. It has the text of each attribute that is set, by path, and an
// empty text for each block. A block has one element, or as many copies as it must have.
type draft map[string]string

const (
	// separator stands between the elements of a collection.
	separator = "\x00"
	// unknown is the text of a value that is known only after apply.
	unknown = "\x01"
)

func (d draft) has(a *attribute) bool {
	_, ok := d[a.path]
	return ok || a.parent == nil
}

// with returns a copy of d in which a has that text.
func (d draft) with(a *attribute, text string) draft {
	d = maps.Clone(d)
	d[a.path] = text
	for outer := a.parent; outer.parent != nil; outer = outer.parent {
		d[outer.path] = ""
	}
	return d
}

// without returns a copy of d that leaves out a.
func (d draft) without(a *attribute) draft {
	d = maps.Clone(d)
	maps.DeleteFunc(d, func(path, _ string) bool { return path == a.path || strings.HasPrefix(path, a.path+".") })
	return d
}

func (d draft) key() string { return fmt.Sprintf("%q", map[string]string(d)) }

// setIn returns the attributes and blocks that d sets in a block, at any depth.
func (d draft) setIn(block *attribute) []*attribute {
	var all []*attribute
	for _, field := range block.fields() {
		if d.has(field) {
			all = append(append(all, field), d.setIn(field)...)
		}
	}
	return all
}

// object returns the fields that d sets in a block, as [engine.Parse] would.
func (d draft) object(block *attribute) cty.Value {
	fields := map[string]cty.Value{}
	for _, field := range block.fields() {
		if d.has(field) {
			fields[field.Name] = d.value(field)
		}
	}
	return cty.ObjectVal(fields)
}

func (d draft) value(a *attribute) cty.Value {
	text := d[a.path]
	switch {
	case text == unknown:
		return cty.DynamicVal
	case !a.isBlock():
		return valueOf(a.Type, text)
	case a.Type.IsObjectType():
		return d.object(a)
	}
	blocks := []cty.Value{d.object(a)}
	for i := 1; i < max(a.MinItems, a.values.length); i++ {
		blocks = append(blocks, d.numbered(a, i).object(a))
	}
	return collection(a.Type, blocks)
}

// numbered returns d with a number after the first free text in a block. A set would take
// exact copies of the block for one.
func (d draft) numbered(block *attribute, number int) draft {
	for _, field := range d.setIn(block) {
		if text := d[field.path]; field.Type == cty.String && !field.values.closed && text != unknown {
			return d.with(field, text+strconv.Itoa(number))
		}
	}
	return d
}

// valueOf returns a value that the engine can convert to the type.
func valueOf(typ cty.Type, text string) cty.Value {
	if !typ.IsCollectionType() {
		return cty.StringVal(text)
	}
	var elements []cty.Value
	for part := range strings.SplitSeq(text, separator) {
		elements = append(elements, valueOf(typ.ElementType(), part))
	}
	return collection(typ, elements)
}

func collection(typ cty.Type, elements []cty.Value) cty.Value {
	if !typ.IsMapType() {
		return cty.TupleVal(elements)
	}
	entries := map[string]cty.Value{"key": elements[0]}
	for i, element := range elements[1:] {
		entries["key"+strconv.Itoa(i+2)] = element
	}
	return cty.ObjectVal(entries)
}
