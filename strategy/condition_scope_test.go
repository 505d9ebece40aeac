package strategy_test

import (
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
)

func TestSurelyAndOfResource(t *testing.T) {
	spot := strategy.If("it is Spot", func(c strategy.Change) bool { return strategy.As[bool](c.At("spot").Old) })
	for _, tt := range []struct {
		name      string
		when      strategy.Condition
		want      strategy.Action
		undecided bool
	}{
		{"a condition waits for its own attribute", spot, strategy.Live, true},
		{"OfResource does not", strategy.OfResource(spot), strategy.Replace, false},
		{"Surely takes undecided for false", strategy.Surely(spot), strategy.Live, false},
		{"Surely passes on what is decided", strategy.Surely(strategy.OfResource(spot)), strategy.Replace, false},
	} {
		old := cty.ObjectVal(map[string]cty.Value{"spot": cty.True, "script": cty.StringVal("a")})
		new := cty.ObjectVal(map[string]cty.Value{"spot": cty.True, "script": cty.UnknownVal(cty.String)})
		table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.On("script").When(tt.when).Replace("it cannot stop")}}
		d, err := table.Bind(strategy.Shape{Type: old.Type()})
		require.NoError(t, err, tt.name)
		dec, err := d.Decide(t.Context(), strategy.Request{Old: old, New: new})
		require.NoError(t, err, tt.name)
		assert.Equal(t, tt.want, dec.Action, tt.name)
		assert.Equal(t, tt.undecided, dec.Reasons[0].Undecided, tt.name)
	}
}
