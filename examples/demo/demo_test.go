package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachBugShowsAndIsGone(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	require.NoError(t, demo(t.Context(), &out, scenarios()), &out)
	assert.Equal(t, 6, strings.Count(out.String(), "BUG: "))
	assert.Equal(t, 6, strings.Count(out.String(), "OK: "))
	for line := range strings.Lines(out.String()) {
		assert.Less(t, len(line), 100, line)
	}
}

func TestFailsUnlessTheLibraryMakesTheDifference(t *testing.T) {
	t.Parallel()
	for _, s := range scenarios() {
		unfixed, neverBroken := s, s
		unfixed.ours, neverBroken.usual = s.usual, s.ours
		assert.ErrorContains(t, demo(t.Context(), io.Discard, []scenario{unfixed, neverBroken}), "2 of 2 cases", s.title)
	}
}
