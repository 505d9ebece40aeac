// Package bench measures diffsuppress beside the helpers it replaces.
//
//	go test -run '^$' -bench .
//
// Each benchmark alternates between the things it compares and reports a ratio
// of their median times, which holds up on a busy machine where times do not.
package bench
