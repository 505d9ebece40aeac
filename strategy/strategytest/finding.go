package strategytest

import (
	"fmt"
)

// A Class is a kind of bug that the audit finds.
type Class string

const (
	// HiddenChange is a change that plans nothing, because of a StateFunc or
	// CustomizeDiff. Through the protocol, it is one with any cause but a set's hash.
	HiddenChange Class = "HiddenChange"
	// ForceNewChild is a child of a ForceNew block that does not replace.
	ForceNewChild Class = "ForceNewChild"
	// NoUpdate is a change that plans an update with nothing to carry it out.
	NoUpdate Class = "NoUpdate"
	// SuppressesAll is a suppressor that hides every change.
	SuppressesAll Class = "SuppressesAll"
	// SuppressesUnknown is a suppressor that hides an unknown value.
	SuppressesUnknown Class = "SuppressesUnknown"
	// SuppressorPanics is a suppressor that panics on a valid config.
	SuppressorPanics Class = "SuppressorPanics"
	// HashIgnoresField is a set hash that leaves out a configurable field.
	HashIgnoresField Class = "HashIgnoresField"
	// HashDisagrees is a set hash that disagrees with its element's suppressor.
	HashDisagrees Class = "HashDisagrees"
	// ServerDefault is an optional attribute with a default, going by its
	// description or by the provider's other resources, that the schema has no
	// way to keep.
	ServerDefault Class = "ServerDefault"
	// NotAudited is a resource whose schema is too large, or cannot be planned.
	NotAudited Class = "NotAudited"
	// InvalidPlan is a plan that Terraform would reject. Only [Auditor.Server] finds it.
	InvalidPlan Class = "InvalidPlan"
	// Crash is a panic in the provider. Only [Auditor.Server] and [Explore] find it.
	Crash Class = "Crash"
)

// A Finding is one bug that the audit found.
type Finding struct {
	Class Class
	// Attribute is the resource type and the path, with no indexes:
	// "cloud_server.disk.size".
	Attribute string
	// Consequence is what a user of the provider sees, and Fix what to do.
	Consequence, Fix string
	// State and Config are the plan that shows it, as the text of a [Change].
	State, Config string
	// Control describes a plan like it that comes out right. Only a finding through the
	// protocol has one.
	Control string
}

// String returns the attribute, the class, the consequence and the fix.
func (f Finding) String() string {
	return fmt.Sprintf("%s: %s: %s\nfix: %s", f.Attribute, f.Class, f.Consequence, f.Fix)
}

// A Waiver accepts the findings of one class.
type Waiver struct {
	Class Class
	// Attribute is as in a [Finding]. A "*" stands for any text, dots too.
	Attribute string
	// Reason says why this is no bug. It is required.
	Reason string
}
