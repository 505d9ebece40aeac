package strategy

import (
	"context"
	"fmt"
)

// A Ceiling turns a stop or a replacement into a plan-time error that says how
// to allow it. It does not hold against a stop that the config asks for, or
// one of a machine that is stopped already.
type Ceiling struct {
	limits   []limit
	optional bool
}

type limit struct {
	action Action
	when   Condition
	advice string
	needs  string // the attribute without which an optional ceiling is dropped
}

// Forbid forbids exactly the action a, Stop or Replace, while when holds. The
// condition is given the whole resource as its change, and advice tells the
// user what to do.
//
// While the condition is undecided a stop waits for the value, but a
// replacement is refused: Terraform would destroy before it asked again.
func Forbid(a Action, when Condition, advice string) Ceiling {
	return Ceiling{limits: []limit{{action: a, when: when.orInvalid(), advice: advice}}}
}

// AllowStop forbids stops unless the named bool attribute is true, as
// allow_stopping_for_update does. It has no bearing on replacement.
func AllowStop(attribute string) Ceiling {
	return Ceiling{limits: []limit{{
		action: Stop,
		when:   Not(isTrue(attribute)),
		advice: "set {name} = true to allow it",
		needs:  attribute,
	}}}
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
		meta, err := metaAs[M](c.place.scope.Meta)
		if err != nil {
			return None, err
		}
		return get(meta), nil
	})
}

func maxAction(name, attribute string, get func(Change) (Action, error)) Ceiling {
	var c Ceiling
	for _, a := range []Action{Stop, Replace} {
		when := custom("the ceiling is below "+a.String(), func(_ context.Context, c Change) (bool, error) {
			most, err := get(c)
			return most != None && most < a, err
		})
		if attribute != "" {
			when.check = hasSibling(attribute, aString)
		}
		c.limits = append(c.limits, limit{a, when, fmt.Sprintf("set %s = %q to allow it", name, a), attribute})
	}
	return c
}

func isTrue(attribute string) Condition {
	c := SiblingIs(attribute, "true")
	c.check = hasSibling(attribute, aBool)
	return c
}
