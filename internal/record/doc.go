// Package record remembers what an applied config has set, so that a later plan can
// tell a value that was removed from one that was never set.
//
// A [Record] is stored in a resource's private state. A [Note] carries it, and what
// else a plan has learnt, to the calls that follow that plan. [Validated] finds the
// config as the user wrote it, before ignore_changes copied state into it.
package record
