package probe

import (
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/internal/secret"
)

func TestEveryPartOfAProviderBlockIsCut(t *testing.T) {
	secrets := TextsIn(cty.ObjectVal(map[string]cty.Value{
		"keys":    cty.MapVal(map[string]cty.Value{"alice": cty.StringVal("value")}),
		"account": cty.NumberIntVal(123456789012),
		"retries": cty.NumberIntVal(1),
		"skip":    cty.StringVal("true"),
	}))
	assert.Equal(t,
		"keys: (sensitive value)=(sensitive value), (sensitive value) or (sensitive value), 1, true",
		secret.Cut("keys: alice=value, 123456789012 or 1.23456789e+11, 1, true", secrets))
}
