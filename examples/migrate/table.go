package migrate

import (
	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
)

var volumeTable = strategy.Table{Noun: "volume", Rules: []strategy.Rule{
	strategy.Same("name", diffsuppress.CaseInsensitive()),
	strategy.On("name").Replace("a volume cannot be renamed"),

	strategy.On("snapshot").Replace("a snapshot is read only when the volume is made"),

	strategy.On("gb").Live(),
	strategy.On("gb").When(strategy.Shrinks).Replace("a volume cannot shrink"),

	strategy.Unordered("zones"),
	strategy.On("zones").Live(),

	strategy.EmptyIsNullIn(""),
	strategy.Stable("id"),
}}
