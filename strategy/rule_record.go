package strategy

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/gocty"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/meta"
	"github.com/inplace/inplace/internal/tree"
)

// Keep says that an import must not lose what lies at or below path. A value that the
// config leaves out stays as it is, until an applied config has set it. Taking it out of
// that config is a change as usual. The attribute need not be computed.
//
// After an import, the same goes for the entries of a map and the blocks of a list, and
// an empty string or collection in the config counts as left out. State with no record
// keeps only whole attributes. A resource that Terraform created keeps nothing, so its
// drift still shows. Until an apply changes the resource, each plan warns of what it keeps.
//
// others are attributes, found as by [Change.Sibling], that can say the same in another
// way. The value is not kept while the config changes one of them. It is always kept while
// ignore_changes holds one that is a top-level string, number or bool.
//
// The table records what each applied config sets, in the resource's private state. With
// SDK v2 that takes [Server] or [Wrap], without which this rule does nothing. With the
// framework, Terraform lets a plan keep only whole attributes, and no block. An optional
// attribute is served as computed too, as for [EmptyIsNull].
func Keep(path string, others ...string) Rule {
	return Rule{decide.Rule{Kind: decide.KeepRule, Path: path, Others: others}}
}

// RevertTo says that taking the computed attribute at path out of an applied config plans
// value for it. Rules and steps then see that as if the config had it. While no applied
// config has set the attribute, the cloud's value stays. It needs a record, as [Keep] does.
//
// V is a string, bool or number type, or a slice or map of them. To have the cloud choose
// a new string, revert to "" and name the attribute in its rule's [Rule.Recomputes].
func RevertTo[V any](path string, value V) Rule {
	return revert(path, func(context.Context, Change) (V, bool, error) { return value, true, nil })
}

// RevertToAnswer is [RevertTo] for a default that depends on the resource or on the API.
// The function gets the provider's meta value as client, and the attribute's change before
// anything is planned. It reports false to leave the value as it is, and its error fails
// the plan. If it looks at an unknown value, the attribute is planned as unknown.
func RevertToAnswer[C, V any](path string, ask func(ctx context.Context, client C, c Change) (V, bool, error)) Rule {
	if ask == nil {
		return revert[V](path, nil)
	}
	return revert(path, func(ctx context.Context, c Change) (value V, ok bool, err error) {
		client, err := meta.As[C](c.inner.Scope.Meta)
		if err != nil {
			return value, false, err
		}
		return ask(ctx, client, c)
	})
}

func revert[V any](path string, answer func(context.Context, Change) (V, bool, error)) Rule {
	check := func(n *tree.Node) error {
		if answer == nil {
			return errors.New("RevertToAnswer needs a function")
		}
		return n.Fits(reflect.TypeFor[V]())
	}
	to := func(ctx context.Context, c decide.Change) (cty.Value, bool, error) {
		value, ok, err := answer(ctx, newChange(c, false))
		if !ok || err != nil {
			return cty.NilVal, false, err
		}
		v, err := gocty.ToCtyValue(value, c.Node.Type)
		if err != nil {
			return v, false, fmt.Errorf("the value to revert to: %w", err)
		}
		if v.IsNull() {
			v = c.Node.Zero()
		}
		return v, true, nil
	}
	return Rule{decide.Rule{Kind: decide.RevertRule, Path: path, Revert: decide.Revert{Check: check, To: to}}}
}

// ZeroIsUnset says that 0, "", false or an empty collection in the config leaves the
// computed attribute at path to the cloud, as null does. Modules pass such a zero for an
// input that was not given. Do not use it where zero is a value that the cloud can have.
//
// With SDK v2 it takes [Server] or [Wrap]. With the framework, Create must still save the
// zero that was planned, and only later plans keep the cloud's value.
func ZeroIsUnset(path string) Rule {
	return Rule{decide.Rule{Kind: decide.ZeroIsUnsetRule, Path: path}}
}
