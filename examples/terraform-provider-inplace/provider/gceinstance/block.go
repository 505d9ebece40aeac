package gceinstance

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

// A block holds attributes as the SDK gets and sets them. Its methods give the
// zero value for one that is missing.
type block map[string]any

func (b block) text(name string) string {
	s, _ := b[name].(string)
	return s
}

func (b block) flag(name string) bool {
	on, _ := b[name].(bool)
	return on
}

func (b block) number(name string) int64 {
	n, _ := b[name].(int)
	return int64(n)
}

func (b block) elements(name string) []any {
	if set, ok := b[name].(*schema.Set); ok {
		return set.List()
	}
	list, _ := b[name].([]any)
	return list
}

func (b block) texts(name string) (list []string) {
	for _, e := range b.elements(name) {
		s, _ := e.(string)
		list = append(list, s)
	}
	return list
}

func (b block) entries(name string) map[string]string {
	entries := map[string]string{}
	m, _ := b[name].(map[string]any)
	for key := range m {
		entries[key] = block(m).text(key)
	}
	return entries
}

func (b block) blocks(name string) (list []block) {
	for _, e := range b.elements(name) {
		m, _ := e.(map[string]any) // an empty block is nil
		list = append(list, m)
	}
	return list
}

func (b block) first(name string) block {
	if list := b.blocks(name); len(list) > 0 {
		return list[0]
	}
	return nil
}

// pick returns the named attributes of a resource.
func pick(d *schema.ResourceData, names ...string) block {
	b := block{}
	for _, name := range names {
		b[name] = d.Get(name)
	}
	return b
}

// expand makes an API value of each block.
func expand[T any](blocks []block, f func(block) *T) (list []*T) {
	for _, b := range blocks {
		list = append(list, f(b))
	}
	return list
}

// expandOne is expand for one block at most.
func expandOne[T any](blocks []block, f func(block) *T) *T {
	if len(blocks) == 0 {
		return nil
	}
	return f(blocks[0])
}

// flatten makes a block of each API value that is not nil.
func flatten[T any](f func(*T) block, values ...*T) (list []any) {
	for _, v := range values {
		if v != nil {
			list = append(list, map[string]any(f(v)))
		}
	}
	return list
}
