package ctyedit_test

import (
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/ctyedit"
)

func TestUnknown(t *testing.T) {
	of := func(second cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"ips": cty.ListVal([]cty.Value{cty.StringVal("a"), second})})
	}
	v := of(cty.StringVal("b"))
	require.True(t, ctyedit.Unknown(v, nil).RawEquals(v))
	got := ctyedit.Unknown(v, []cty.Path{cty.GetAttrPath("ips").IndexInt(1), cty.GetAttrPath("absent")})
	require.True(t, got.RawEquals(of(cty.UnknownVal(cty.String))), "%#v", got)
}
