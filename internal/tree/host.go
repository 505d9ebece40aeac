package tree

// A Host is what an adapter knows of the SDK that plans a resource. The zero Host
// suits plain Go values.
type Host struct {
	// NullIsZero says that state cannot tell null from "", 0 and false.
	NullIsZero bool

	// NullIsNotEmpty says that a collection changes when it goes from null to empty.
	NullIsNotEmpty bool

	// DropsBlankBlocks says that state does not keep a block of a set that has only
	// collections, all of them empty.
	DropsBlankBlocks bool

	// PlansComputedByPosition says that a computed field which the config leaves
	// out is planned as its old value, taken from the block at the same position.
	// An unknown value is then one that the user or the provider asked for.
	// Otherwise the host plans every such field as unknown.
	PlansComputedByPosition bool

	// FlagCountsBlocks says that ForceNew on a collection of blocks looks only at
	// their number, and that ForceNew on an element does nothing.
	FlagCountsBlocks bool

	// ImplicitID says that a resource has an id which its schema need not declare, and
	// which an update keeps.
	ImplicitID bool

	// PlansAsConfigured says that Terraform holds the plan to the config: an attribute
	// that is set must be planned as it is set or as it was, and no block can be added.
	PlansAsConfigured bool

	// FlagName is what authors call ForceNew. The default is "RequiresReplace".
	FlagName string
}

// A Schema is the tree of a resource, and its host.
type Schema struct {
	Root *Node
	Host Host
}
