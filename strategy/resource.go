package strategy

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/meta"
	"github.com/inplace/inplace/internal/sdkv2"
	"github.com/inplace/inplace/internal/update"
)

// A Resource is the resource that is about to be updated, as a planner's OpenResource
// is given it. An [Attr] reads any of its attributes.
type Resource struct {
	inner update.Changes
}

// ID returns the attribute named id, as text. It is "" if there is none.
func (r Resource) ID() string { return r.change().ID() }

// At returns any attribute of the resource, as [Change.At].
func (r Resource) At(path string) Change { return r.change().At(path) }

// Data returns what SDK v2 gave the update, for a provider's existing waiters and
// helpers. It is nil with the framework. A helper that calls its Set overwrites a
// planned value: steps do not see that, but the resource's own Update does.
func (r Resource) Data() *schema.ResourceData { return sdkv2.DataOf(r.inner.Host) }

func (r Resource) change() Change { return newChange(r.inner.Resource, false) }

func (r Resource) meta() any { return r.inner.Resource.Scope.Meta }

// WithMeta makes a planner's OpenResource from a function that is also given the
// provider's meta value. The update fails, with nothing touched, if that is not an M.
func WithMeta[T Machine, M any](open func(context.Context, M, Resource) (T, error)) func(context.Context, Resource) (T, error) {
	if open == nil {
		return nil
	}
	return func(ctx context.Context, r Resource) (machine T, err error) {
		typed, err := meta.As[M](r.meta())
		if err != nil {
			return machine, err
		}
		return open(ctx, typed, r)
	}
}
