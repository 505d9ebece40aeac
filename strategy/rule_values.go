package strategy

import "github.com/inplace/inplace/internal/decide"

// SameByType is [Same] by the equality that the attribute at path has already.
//
// With the framework, that is the semantic equality of its custom type, or else of
// its elements' type. The framework itself never consults it in a plan. With SDK v2,
// it is the attribute's DiffSuppressFunc. An attribute with neither is a mistake.
func SameByType(path string) Rule {
	return Rule{decide.Rule{Kind: decide.SameByTypeRule, Path: path}}
}

// Unordered says that the order of the list at path does not count, in the config
// or in the cloud's reply. How often an element occurs does count. A set is
// unordered already.
//
// Blocks are paired as those of a set are: editing one removes it and adds another,
// unless they have a [Key].
func Unordered(path string) Rule {
	return Rule{decide.Rule{Kind: decide.UnorderedRule, Path: path}}
}

// EmptyIsNull says that leaving out the attribute at path is the same as setting it
// to "", 0, false or an empty collection. Going from one to the other matches no
// rule, trips no flag and runs no step. SDK v2 treats every attribute so.
//
// With the framework, an optional attribute is served as computed too, with a
// default of null. Only then does Terraform let a plan keep an empty value that the
// config leaves out.
func EmptyIsNull(path string) Rule {
	return Rule{decide.Rule{Kind: decide.EmptyIsNullRule, Path: path}}
}

// EmptyIsNullIn is [EmptyIsNull] for every attribute that the config may leave out, at
// any depth of the blocks or the object at path. The path "" is the whole resource.
// It passes over those that cannot be empty, and write-only ones.
//
// A resource that moves from SDK v2 to the framework needs EmptyIsNullIn("").
func EmptyIsNullIn(path string) Rule {
	return Rule{decide.Rule{Kind: decide.EmptyIsNullInRule, Path: path}}
}

// Stable says that an update does not alter the computed attribute at path, or any
// in the blocks there. It is planned as it was, and not as "known after apply",
// unless the config sets it or a matching rule names it in [Rule.Recomputes].
//
// In blocks that have a [Key], each value stays with its block wherever that moves,
// and those of a new block are unknown. With SDK v2, that needs [Server].
func Stable(path string) Rule {
	return Rule{decide.Rule{Kind: decide.StableRule, Path: path}}
}
