package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCutTakesAnyLetterCase(t *testing.T) {
	for message, want := range map[string]string{
		"no user adminsecret":          "no user " + Mask,
		"AdminSecret, or ADMINSECRET?": Mask + ", or " + Mask + "?",
		"\xff İ GRÜNE wiese":           "\xff İ " + Mask + " wiese",
		"adminSecretAgent overlaps":    Mask + " overlaps",
		"a ONE is too short":           "a ONE is too short",
	} {
		assert.Equal(t, want, Cut(message, []string{"adminSecret", "secretAgent", "grüne", "one"}))
	}
}
