// Package framework gives a terraform-plugin-framework resource the equivalences
// of package diffsuppress and the tables and planners of package strategy.
//
// [WithTable] and [WithPlanner] wrap a resource's constructor in the provider's
// Resources method. They work with protocol 5 and 6, and need no [strategy.Server].
// With no table, [Equivalent] makes an equivalence a plan modifier, and
// [StringTypeOf] makes it a custom type.
//
// The framework keeps null apart from "", 0 and false, and so does a table here,
// unless it says [strategy.EmptyIsNull].
package framework
