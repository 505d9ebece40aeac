package strategy

import (
	"context"
	"fmt"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/meta"
)

// A Ceiling turns a stop or a replacement into a plan-time error that says how
// to allow it. It does not hold against a stop that the config asks for, or
// one of a machine that is stopped already.
type Ceiling struct {
	limits   []decide.Limit
	imported bool
}

// Forbid forbids exactly the action a, Stop or Replace, while when holds. The
// condition is given the whole resource as its change, and advice tells the
// user what to do.
//
// While the condition is undecided a stop waits for the value, but a
// replacement is refused: Terraform would destroy before it asked again.
func Forbid(a Action, when Condition, advice string) Ceiling {
	return Ceiling{limits: []decide.Limit{{Action: decide.Action(a), When: when.inner.Required(), Advice: advice}}}
}

// ForbidDoomed forbids a replacement whose create is sure to fail, and would so leave
// nothing in the place of what it destroyed. The condition is given the new resource, and
// [Change.ID] is that of the old one. It should read [Change.Config] or New, and not Old.
// While it is undecided, the replacement goes ahead.
//
// Behind [Server] or [Wrap], and with the framework, the condition sees the config that
// the create will get, which ignore_changes does not touch. It then also covers a
// replacement that the user asks for with -replace.
func ForbidDoomed(when Condition, advice string) Ceiling {
	ceiling := Forbid(Replace, Surely(when), advice)
	ceiling.limits[0].OfCreate = true
	return ceiling
}

// AllowStop forbids stops unless the named bool attribute is true, as
// allow_stopping_for_update does. It has no bearing on replacement.
func AllowStop(attribute string) Ceiling {
	when := Not(SiblingIs(attribute, "true")).inner
	when.Check = decide.ABool.CheckSibling(attribute)
	return Ceiling{limits: []decide.Limit{{Action: decide.Stop, When: when, Advice: "set {name} = true to allow it", Attribute: attribute}}}
}

// MaxAction forbids whatever costs more than the named string attribute, which
// is read by [ParseCeiling].
func MaxAction(attribute string) Ceiling {
	return maxAction("{name}", attribute, func(c Change) (Action, error) {
		a, err := ParseCeiling(As[string](c.At(attribute).New))
		if err != nil {
			return None, fmt.Errorf("%s: %w", c.At(attribute).Path, err)
		}
		return a, nil
	})
}

// ProviderMaxAction forbids whatever costs more than the action that get finds
// in the provider's meta value, where the user put it with the named provider
// setting. None, like Replace, forbids nothing.
func ProviderMaxAction[M any](setting string, get func(meta M) Action) Ceiling {
	if get == nil {
		return Forbid(Replace, Condition{}, "")
	}
	return maxAction("the provider's "+setting, "", func(c Change) (Action, error) {
		typed, err := meta.As[M](c.inner.Scope.Meta)
		if err != nil {
			return None, err
		}
		return get(typed), nil
	})
}

// maxAction forbids what costs more than get returns. The user sets that with
// name, which is an attribute of the resource unless attribute is "".
func maxAction(name, attribute string, get func(Change) (Action, error)) Ceiling {
	var ceiling Ceiling
	for _, a := range []Action{Stop, Replace} {
		when := custom("the ceiling is below "+a.String(), func(_ context.Context, c Change) (bool, error) {
			most, err := get(c)
			return most != None && most < a, err
		}).inner
		if attribute != "" {
			when.Check = decide.AString.CheckSibling(attribute)
		}
		advice := fmt.Sprintf("set %s = %q to allow it", name, a)
		ceiling.limits = append(ceiling.limits, decide.Limit{Action: decide.Action(a), When: when, Advice: advice, Attribute: attribute})
	}
	return ceiling
}
