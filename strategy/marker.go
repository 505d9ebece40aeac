package strategy

import "context"

// MarkerKey is the tag or label that records an unfinished update. It is written
// before the machine is stopped, so that after a hard kill the next plan knows that
// it was not the user who stopped it. It is removed after the last step, or once
// recovery has restored the power state.
//
// Its value is "v1-" and the power state to return to: "v1-running". Read should
// move it from the user's tags to the [Table].Recovery attribute.
const MarkerKey = "inplace-resume"

// A Marker keeps the [MarkerKey] tag of a [Machine]. A planner needs its
// machines to be Markers if the table names a Recovery attribute.
type Marker interface {
	// ReadMarker returns the tag's value, or "" if there is none.
	ReadMarker(ctx context.Context) (string, error)
	// WriteMarker sets the tag, or removes it if value is "". If that removal keeps
	// failing, the planner writes " ", which also means that there is no marker.
	WriteMarker(ctx context.Context, value string) error
}
