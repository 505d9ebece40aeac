package engine

import (
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
)

func TestADynamicAttributeDiffersAtItsOwnPath(t *testing.T) {
	with := func(v cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal("a"), "data": v})
	}
	assert.Equal(t, []string{"data"}, differences(with(cty.NullVal(cty.DynamicPseudoType)), with(cty.StringVal("x")), "", same))
	assert.Empty(t, broken(with(cty.DynamicVal), with(cty.StringVal("x"))), "an unknown may turn out to be of any type")
}
