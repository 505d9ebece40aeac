package strategy

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/sdkv2"
)

// Attach checks t against r as [Table.Bind] does, and makes it decide every plan
// of r, after the CustomizeDiff that r has. Call it once r is complete. On an
// error r is left as it was.
//
// A resource with no Update may have only rules that need none. Attach gives r a
// copy of its schema, in which it declares the implicit id attribute: that
// carries a replacement which the SDK cannot pin on the attribute itself. Each
// ForceNew flag becomes a rule, and is dropped where the SDK would obey it
// although the table sees no change. r's SchemaFunc is called once, here.
func (t Table) Attach(r *schema.Resource) error { return sdkv2.Attach(r, t.spec(), nil) }

// MustAttach is Attach for a provider's constructor: it returns r, and panics on
// an author's mistake.
func (t Table) MustAttach(r *schema.Resource) *schema.Resource { return must(r, t.Attach(r)) }

// Attach attaches p's table to r as [Table.Attach] does, and makes p update r
// within r's update timeout.
//
// If r has an Update, Live attributes need no step: that Update runs after the
// steps, whenever something has changed that no step ran for. It sees every
// change, so take out of it what the steps now do.
//
// Every update ends with r's Read. After a failure, the changes that were not
// made are first taken out of state, so that it holds what the cloud has. For
// sets that takes [Wrap], or else the next refresh.
func (p Planner[T]) Attach(r *schema.Resource) error {
	spec := p.spec()
	return sdkv2.Attach(r, p.Table.spec(), &spec)
}

// MustAttach is Attach for a provider's constructor: it returns r, and panics on
// an author's mistake.
func (p Planner[T]) MustAttach(r *schema.Resource) *schema.Resource { return must(r, p.Attach(r)) }

func must(r *schema.Resource, err error) *schema.Resource {
	if err != nil {
		panic(fmt.Errorf("strategy: %w", err))
	}
	return r
}
