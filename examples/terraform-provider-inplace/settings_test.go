//go:build !race

package main

import (
	"maps"
	"slices"
	"strings"
)

// Settings are a config: an HCL expression for each path, such as "disk.0.size".
type settings map[string]string

func parse(text string) settings {
	s := settings{}
	for setting := range strings.SplitSeq(text, "; ") {
		path, value, _ := strings.Cut(setting, " = ")
		s[path] = value
	}
	return s
}

func (s settings) and(more settings) settings {
	both := maps.Clone(s)
	maps.Copy(both, more)
	return both
}

// without returns s less all that lies at or below path.
func (s settings) without(path string) settings {
	less := maps.Clone(s)
	maps.DeleteFunc(less, func(p, _ string) bool { return strings.HasPrefix(p+".", path+".") })
	return less
}

// only returns all that lies at or below path.
func (s settings) only(path string) settings {
	some := maps.Clone(s)
	maps.DeleteFunc(some, func(p, _ string) bool { return !strings.HasPrefix(p+".", path+".") })
	return some
}

// hcl writes the body of a block. NAME stands for the name of the resource.
func (s settings) hcl(name string) string {
	var text string
	blocks := map[string]settings{}
	for _, path := range slices.Sorted(maps.Keys(s)) {
		if outer, inner, nested := strings.Cut(path, ".0."); nested {
			blocks[outer] = settings{inner: s[path]}.and(blocks[outer])
		} else {
			text += path + " = " + s[path] + "\n"
		}
	}
	for _, outer := range slices.Sorted(maps.Keys(blocks)) {
		text += block(outer, blocks[outer].hcl(name))
	}
	return strings.NewReplacer("NAME", name, `name = "vm"`, `name = "`+name+`"`).Replace(text)
}
