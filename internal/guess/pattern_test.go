package guess

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPatternGivesTwoMatches(t *testing.T) {
	for _, pattern := range []string{`^[a-z]([-a-z0-9]*[a-z0-9])?$`, `^(vpc|subnet)-[0-9a-f]{17}$`, `^projects/.+/keys/\d+$`, `^[A-Z]{2}\.[_+]\w+$`} {
		for _, message := range []string{
			`"x" ("alpha") doesn't match regexp ` + strconv.Quote(pattern),
			"must match the pattern '" + pattern + "'",
			"it must be like " + pattern + ", as documented",
		} {
			texts := matching(message)
			require.Len(t, texts, 2, message)
			assert.NotEqual(t, texts[0], texts[1], message)
			for _, text := range texts {
				assert.Regexp(t, regexp.MustCompile(pattern), text, message)
			}
		}
	}
	assert.Less(t, len(matching(`^((a{30}){30})+(b{1000})+$`)[0]), 2*Longest)
}
