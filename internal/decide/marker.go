package decide

import (
	"errors"
	"strings"
)

// MarkerKey is strategy.MarkerKey.
const MarkerKey = "inplace-resume"

// markerVersion starts the marker's value. The marker is a stored format, so
// every later release must read what this one writes.
const markerVersion = "v1-"

var errUnreadableMarker = errors.New("the " + MarkerKey + " marker was edited, or written by a newer release of the provider: " +
	"upgrade the provider, or put the machine in the power state you want and remove the marker")

// BlankMarker takes the place of a marker that cannot be removed. It means none.
const BlankMarker = " "

// FormatMarker returns the marker of a machine that must return to resume.
func FormatMarker(resume Power) string { return markerVersion + string(resume) }

// ParseMarker returns the state that a marker says to return to, or "" for no
// marker.
func (s States) ParseMarker(value string) (Power, error) {
	value = strings.TrimSpace(value)
	if value == "" {
		return "", nil
	}
	if resume, ok := strings.CutPrefix(value, markerVersion); ok && s.Steady(Power(resume)) {
		return Power(resume), nil
	}
	return "", errUnreadableMarker
}
