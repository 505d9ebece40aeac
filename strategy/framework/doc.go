// Package framework gives a terraform-plugin-framework resource the equivalences
// of package diffsuppress and the tables and planners of package strategy.
//
// [Equivalent] makes an equivalence a plan modifier. [WithTable] and
// [WithPlanner] wrap a resource's constructor in the provider's Resources
// method. They work with protocol 5 and 6, and need no [strategy.Server].
//
// The framework keeps null apart from "", 0 and false, and so does a table here.
package framework
