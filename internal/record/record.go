package record

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"

	"github.com/inplace/inplace/internal/tree"
)

// Key is where private state holds a record. The record is a stored format, so every
// later release must read what this one writes.
const Key = "inplace-record"

const version = 1

// An Origin says how a resource came into state.
type Origin string

// The origins. State from before there were records has the empty one.
const (
	Created  Origin = "created"
	Imported Origin = "imported"
)

// A Record says what the config of the last apply has set. The zero Record is that of
// state which has none: nothing was ever set.
type Record struct {
	Origin Origin `json:"origin,omitempty"`
	// Config is nil until a config is applied.
	Config *Part `json:"config,omitempty"`
}

// A Part is an attribute, a block or an entry that a config sets. It holds no value,
// other than the keys that tell entries and blocks apart.
type Part struct {
	// Name is an attribute's name, a map's key, a block's Key as the config spelled it,
	// or else a block's index.
	Name  string `json:"name,omitempty"`
	Parts []Part `json:"parts,omitempty"`
}

type stored struct {
	Version int `json:"version"`
	Record
}

// Encode returns the record as JSON.
func (r Record) Encode() []byte {
	text, _ := json.Marshal(stored{version, r}) // plain data always encodes
	return text
}

// Decode reads what Encode wrote. Anything else, such as the record of a newer
// release, counts as no record: that loses nothing.
func Decode(text []byte) Record {
	var s stored
	if json.Unmarshal(text, &s) != nil || s.Version != version {
		return Record{}
	}
	return s.Record
}

// Find returns the first part of p with that name, or nil. So does a nil Part.
func (p *Part) Find(name string) *Part {
	if p == nil {
		return nil
	}
	i, found := slices.BinarySearchFunc(p.Parts, Part{Name: name}, byName)
	if !found {
		return nil
	}
	return &p.Parts[i]
}

// Of returns what config, a value of n, sets. It returns nil if that is nothing.
func Of(n *tree.Node, config cty.Value) *Part {
	if n.ReadOnly || tree.Empty(config) || (n.ZeroIsUnset && tree.Zero(config)) {
		return nil
	}
	p := new(Part)
	add := func(name string, below *tree.Node, v cty.Value) {
		part := Of(below, v)
		if part == nil && n.Kind == tree.Map && !v.IsNull() {
			part = new(Part) // an entry is there even if its value is empty
		}
		if part != nil {
			p.Parts = append(p.Parts, Part{name, part.Parts})
		}
	}
	switch {
	case !config.IsKnown(), !HasParts(n):
	case n.Kind == tree.Object:
		for _, field := range n.Fields {
			add(field.Name, field, field.In(config))
		}
	case n.Kind == tree.Map:
		entries := tree.Entries(config)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			add(key, n.Elem, entries[key])
		}
	default:
		for i, block := range tree.Values(config) {
			add(NameOf(n, i, block), n.Elem, block)
		}
		slices.SortStableFunc(p.Parts, byName)
	}
	return p
}

// HasParts reports whether a record tells the parts of n apart. Any other attribute is
// set or left out as a whole.
func HasParts(n *tree.Node) bool {
	switch {
	case n.Kind == tree.Object:
		return true
	case n.Kind == tree.Map:
		return !n.Sensitive
	case n.Key != nil:
		return !n.Key.Sensitive
	}
	return n.HoldsBlocks() && (!n.Unordered() || n.IsSingle())
}

// NameOf returns the name in a record of the block at index i of the collection n.
func NameOf(n *tree.Node, i int, block cty.Value) string {
	if n.Key != nil {
		return tree.Text(n.Key.In(block))
	}
	return strconv.Itoa(i)
}

// At returns the part of p that stands for the old value of d, or nil.
func (p *Part) At(d *tree.Diff) *Part {
	if d.Parent == nil {
		return p
	}
	outer, collection := p.At(d.Parent), d.Parent.Node
	switch {
	case outer == nil || d.Missing:
		return nil
	case !HasParts(collection):
		return outer
	case collection.Kind == tree.Object:
		return outer.Find(d.Node.Name)
	case collection.Key == nil:
		return outer.Find(d.Key)
	}
	olds := tree.Values(d.Parent.Old)
	if i := slices.IndexFunc(olds, d.Old.RawEquals); i >= 0 {
		return outer.Blocks(d.Parent, olds)[i]
	}
	return nil
}

// union returns all that p or q sets.
func union(p, q *Part) *Part {
	if p == nil || q == nil {
		return cmp.Or(p, q)
	}
	both := &Part{Name: p.Name}
	left, right := p.Parts, q.Parts
	for len(left) > 0 && len(right) > 0 {
		switch order := byName(left[0], right[0]); {
		case order < 0:
			both.Parts = append(both.Parts, left[0])
			left = left[1:]
		case order > 0:
			both.Parts = append(both.Parts, right[0])
			right = right[1:]
		default:
			both.Parts = append(both.Parts, *union(&left[0], &right[0]))
			left, right = left[1:], right[1:]
		}
	}
	both.Parts = slices.Concat(both.Parts, left, right)
	return both
}

// common returns all that both p and q set.
func common(p, q *Part) *Part {
	if p == nil || q == nil {
		return nil
	}
	both := &Part{Name: p.Name}
	left, right := p.Parts, q.Parts
	for len(left) > 0 && len(right) > 0 {
		switch order := byName(left[0], right[0]); {
		case order < 0:
			left = left[1:]
		case order > 0:
			right = right[1:]
		default:
			both.Parts = append(both.Parts, *common(&left[0], &right[0]))
			left, right = left[1:], right[1:]
		}
	}
	return both
}

// Next returns what to record of a plan's config, given those that it may be written as.
// A part that is on record stays while the config has it, if only because it is ignored.
// Any other must be in each of them: a wrong entry would lead to a removal.
func (r Record) Next(root *tree.Node, config cty.Value, written []cty.Value) *Part {
	next := Of(root, written[0])
	for _, other := range written[1:] {
		next = common(next, Of(root, other))
	}
	return union(next, common(r.Config, Of(root, config)))
}

func byName(a, b Part) int { return cmp.Compare(a.Name, b.Name) }

// Blocks returns, for each of the old blocks of a collection, the part of p that it was
// made from, or nil.
func (p *Part) Blocks(collection *tree.Diff, olds []cty.Value) []*Part {
	n := collection.Node
	parts := make([]*Part, len(olds))
	switch {
	case p == nil:
	case n.Key == nil:
		for i := range olds {
			parts[i] = p.Find(strconv.Itoa(i))
		}
	default:
		blocks := make([]cty.Value, len(p.Parts))
		for j, part := range p.Parts {
			blocks[j] = withKey(n, part.Name)
		}
		for j, i := range collection.Partners(olds, blocks) {
			if i >= 0 {
				parts[i] = &p.Parts[j]
			}
		}
	}
	return parts
}

// withKey returns a block of the collection n that has only its key set.
func withKey(n *tree.Node, text string) cty.Value {
	fields := map[string]cty.Value{}
	for _, field := range n.Elem.Fields {
		fields[field.Name] = field.Null()
	}
	if key, err := convert.Convert(cty.StringVal(text), n.Key.Type); err == nil && text != "" {
		fields[n.Key.Name] = key
	}
	return cty.ObjectVal(fields)
}
