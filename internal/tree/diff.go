package tree

import "github.com/hashicorp/go-cty/cty"

// An Input is a resource before and after an update.
type Input struct {
	// Old and New are objects. New may hold unknown values.
	Old, New cty.Value
	// Config is the configuration behind New. The default is New itself.
	Config cty.Value

	// Applying says that what is still unknown is the cloud's to choose.
	Applying bool
	// MayDiffer, if set, rules out top-level attributes without comparing them.
	MayDiffer func(name string) bool
	// Suppressed, if set, applies the host's own suppressors to a scalar.
	Suppressed func(*Diff) bool
}

// A comparison is what the diffs of one Input share.
type comparison struct {
	Input
	host            Host
	reply           bool // Old is the cloud's reply, and New what it was expected to be
	root            *Diff
	unknownInConfig map[*Node]bool        // made on first use
	configured      map[*Node][]cty.Value // likewise
}

// A Diff is a node with its old and its new value. The diffs below it are made
// when they are first asked for, so it is not safe for concurrent use.
type Diff struct {
	Node     *Node
	Parent   *Diff
	Old, New cty.Value

	// Key tells the nearest enclosing element from the others: the value of its
	// key field, its key in a map, or its index in a list.
	Key string
	// Guessed says that an unknown value may pair the elements otherwise.
	Guessed bool
	// Missing says that a path led to an attribute that the schema lacks. Both
	// values are then null.
	Missing bool

	comparison *comparison
	index      int  // in the new list, or in the old one if removed
	oldIndex   int  // in the old list or set, if it was there
	phantom    bool // stands for whatever an unknown collection may add
	byValue    bool // pair the elements of a list as those of a set
	// skipsComputed leaves the computed fields out of the comparison.
	skipsComputed bool

	fields   map[*Node]*Diff
	configs  *configIndex
	elements cached[[]*Diff]
	unknown  cached[bool]
	differs  cached[bool]
	changes  []*Diff // set with differs
}

// A cached value is worked out on first use.
type cached[V any] struct {
	value V
	ready bool
}

func (c *cached[V]) get(compute func() V) V {
	if !c.ready {
		c.ready = true
		c.value = compute()
	}
	return c.value
}

// Compare returns the diff of the whole resource.
func (s Schema) Compare(in Input) *Diff {
	c := &comparison{Input: in, host: s.Host}
	c.root = &Diff{Node: s.Root, Old: in.Old, New: in.New, comparison: c}
	return c.root
}

// Root returns the diff of the whole resource.
func (d *Diff) Root() *Diff { return d.comparison.root }

func (d *Diff) below(n *Node, old, new cty.Value) *Diff {
	return &Diff{Node: n, Parent: d, Old: old, New: new, Key: d.Key, Guessed: d.Guessed, skipsComputed: d.skipsComputed, comparison: d.comparison}
}

// Field returns the diff of a field of an object. A computed field that is left
// to the cloud keeps its old value.
func (d *Diff) Field(n *Node) *Diff {
	if field, ok := d.fields[n]; ok {
		return field
	}
	field := d.below(n, n.In(d.Old), n.In(d.New))
	computed := n.Computed || n.ReadOnly
	if computed && Present(d.New) && field.leftToCloud() {
		field.New = field.Old
		if d.comparison.Applying && field.RevertsToEmpty() {
			field.New = field.Config() // the plan made it unknown, for the cloud to choose anew
		}
	}
	if d.fields == nil {
		d.fields = map[*Node]*Diff{}
	}
	d.fields[n] = field
	return field
}

// RevertsToEmpty reports whether the config, as amended, asks the cloud to let go of the
// computed value that it has.
func (d *Diff) RevertsToEmpty() bool {
	return d.Node.Reverts && Present(d.Config()) && Empty(d.Config()) && !Empty(d.Old)
}

// leftToCloud reports whether the planned value of a computed field says nothing
// of what the user wants.
func (d *Diff) leftToCloud() bool {
	c := d.comparison
	byPosition := c.host.PlansComputedByPosition
	switch {
	case c.reply:
		return !d.New.IsKnown()
	case byPosition && d.Parent == c.root:
		return false
	case !d.New.IsKnown():
		if c.Applying || d.Node.ReadOnly || d.Config().IsNull() {
			return true
		}
		if byPosition {
			return Empty(d.Config())
		}
		return !c.configHasUnknown(d.Node)
	case byPosition && d.Node.Inside((*Node).Unordered):
		return Empty(d.Config()) && !d.emptied() && !d.RevertsToEmpty() // the value may be another block's
	case d.Node.Inside((*Node).PairedByRule):
		return !d.Node.HasDefault && d.Config().IsNull() && d.keptByPosition(d.New)
	}
	return false
}

// emptied reports whether the config asks for a collection with no elements. It cannot
// ask that of blocks, where having none is leaving them out.
func (d *Diff) emptied() bool {
	ofValues := d.Node.Elem != nil && !d.Node.HoldsBlocks()
	return ofValues && Present(d.Config()) && Empty(d.New)
}

// keptByPosition reports whether a planned value is the old one at the same position,
// which in a keyed collection may be another block's.
func (d *Diff) keptByPosition(planned cty.Value) bool {
	path, exact := d.Location()
	if !exact {
		return !planned.IsNull() // a set has no positions to check
	}
	old, err := path.Apply(d.Root().Old)
	if err != nil {
		return planned.IsNull() // there was no block at that position
	}
	return old.RawEquals(planned)
}

// Location returns the path that Terraform knows the diff by. The path is not
// exact if it stops short: at a set, whose elements have no address, or at a
// collection that lost the element.
func (d *Diff) Location() (path cty.Path, exact bool) {
	if d.Parent == nil {
		return nil, true
	}
	path, exact = d.Parent.Location()
	outer := d.Parent.Node
	gone := d.New.IsNull() || !d.Parent.New.IsKnown()
	switch {
	case !exact, outer.IsSet(), outer.Elem != nil && gone:
		return path, false
	case outer.Kind == List:
		return path.IndexInt(d.index), true
	case outer.Kind == Map:
		return path.IndexString(d.Key), true
	}
	return path.GetAttr(d.Node.Name), true
}

// SafeLocation is Location for a diagnostic. It is nil if the source line that
// Terraform would print may show a secret.
func (d *Diff) SafeLocation() cty.Path {
	if d.Node.Top().HasSecret() {
		return nil
	}
	path, _ := d.Location()
	return path
}

// WasSet reports whether there was a value before.
func (d *Diff) WasSet() bool {
	if d.comparison.host.NullIsZero {
		return !Zero(d.Old)
	}
	return !Empty(d.Old)
}
