package strategy

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/sdkv2"
)

// Attach checks t against r as [Table.Bind] does, and makes it take part in every
// plan of r. On an error r is left as it was. Serve the provider through [Server].
//
// The table changes only what it speaks of. r's ForceNew flags and CustomizeDiff run
// as they did, and the rules are added to their answer. Only a flag that a [Key] or
// a [Same] bears on becomes a rule.
//
// A resource with no Update may have only rules that need none. Attach gives r a
// copy of its schema, so r's SchemaFunc is called once, here. If the table can
// replace, the copy declares the implicit id attribute.
func (t Table) Attach(r *schema.Resource) error { return sdkv2.Attach(r, t.spec(), nil) }

// MustAttach is Attach for a provider's constructor: it returns r, and panics on
// an author's mistake.
func (t Table) MustAttach(r *schema.Resource) *schema.Resource { return must(r, t.Attach(r)) }

// AttachLazily is MustAttach for a provider with many resources that have a
// SchemaFunc. It does not call that function until r is first validated or planned,
// or t.Describe needs it. A mistake is then an error of r alone. Find them all
// beforehand with [Check], in a test.
func (t Table) AttachLazily(r *schema.Resource) *schema.Resource {
	sdkv2.AttachLazily(r, t.spec(), nil)
	return r
}

// Attach attaches p's table to r as [Table.Attach] does, and makes p update r
// within r's update timeout.
//
// If r has an Update, Live attributes need no step: that Update runs after the
// steps, whenever something has changed that no step ran for. It sees every
// change, so take out of it what the steps now do.
//
// Every update ends with r's Read. After a failure, the changes that were not
// made are first taken out of state, so that it holds what the cloud has. For
// sets that takes [Server] or [Wrap], or else the next refresh.
func (p Planner[T]) Attach(r *schema.Resource) error {
	spec := p.spec()
	return sdkv2.Attach(r, p.Table.spec(), &spec)
}

// MustAttach is Attach for a provider's constructor: it returns r, and panics on
// an author's mistake.
func (p Planner[T]) MustAttach(r *schema.Resource) *schema.Resource { return must(r, p.Attach(r)) }

// AttachLazily is [Table.AttachLazily] for a planner.
func (p Planner[T]) AttachLazily(r *schema.Resource) *schema.Resource {
	spec := p.spec()
	sdkv2.AttachLazily(r, p.Table.spec(), &spec)
	return r
}

// Check reports, by resource, the mistakes in the tables and planners of p that did
// not stop it from starting: those that were attached lazily, an unknown placeholder
// in a reason, and a table whose CustomizeDiff was overwritten. Call it in a test.
func Check(p *schema.Provider) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(p.ResourcesMap)) {
		for _, mistake := range sdkv2.Mistakes(p.ResourcesMap[name]) {
			errs = append(errs, fmt.Errorf("%s: %s", name, mistake))
		}
	}
	return errors.Join(errs...)
}

func must(r *schema.Resource, err error) *schema.Resource {
	if err != nil {
		panic(fmt.Errorf("strategy: %w", err))
	}
	return r
}
