// Package probe learns how a resource plans from its schema and its answers alone.
// It validates and plans, and never reads, applies or imports.
//
// It first finds a config that the provider accepts, by mending a draft after each
// error. The plan to create that config, with its unknown values filled in, is the
// state. It then changes one attribute at a time. [Table] says what each change plans,
// [Diff] where two builds disagree, and [Audit] which plans are wrong.
package probe
