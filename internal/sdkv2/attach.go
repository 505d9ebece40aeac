package sdkv2

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/update"
)

// Attach checks a table and a planner, which may be nil, against r, and makes them
// take part in its plans and updates. On an error r is left as it was.
func Attach(r *schema.Resource, table decide.Spec, planner *update.Spec) error {
	s := spec{table: table, planner: planner, ownUpdate: updateOf(r), follows: remembers(r)}
	b, err := s.bindTo(r, r.SchemaMap())
	if err != nil {
		return err
	}
	r.Schema = b.attributes
	r.SchemaFunc = nil
	if b.needsStandIn {
		r.UpdateContext = schema.NoopContext
	}
	install(r, s, func() (*binding, error) { return b, nil })
	return nil
}

// AttachLazily is Attach, but it leaves r's SchemaFunc uncalled and its mistakes
// unreported until r is used.
func AttachLazily(r *schema.Resource, table decide.Spec, planner *update.Spec) {
	s := spec{table: table, planner: planner, ownUpdate: updateOf(r), lazy: true, follows: remembers(r)}
	original := r.SchemaFunc
	if original == nil { // there is nothing to wait for
		if err := Attach(r, table, planner); err != nil {
			install(r, s, func() (*binding, error) { return nil, err })
		}
		return
	}
	var bound atomic.Pointer[binding]
	bind := sync.OnceValues(func() (*binding, error) {
		b, err := s.bindTo(r, original())
		bound.Store(b)
		return b, err
	})
	// Of what a table writes into a schema, only descriptions show before a plan.
	r.SchemaFunc = func() map[string]*schema.Schema {
		if table.Describe {
			_, _ = bind() // the first use reports a mistake
		}
		if b := bound.Load(); b != nil {
			return maps.Clone(b.attributes) // a caller may add to it
		}
		return original()
	}
	install(r, s, bind)
}

func install(r *schema.Resource, s spec, bind func() (*binding, error)) {
	a := &attachment{spec: s, ownDiff: r.CustomizeDiff, bind: bind}
	r.CustomizeDiff = a.customizeDiff
	r.ValidateRawResourceConfigFuncs = append(slices.Clip(r.ValidateRawResourceConfigFuncs), a.validate)
	if s.table.Remembers() && r.Importer != nil {
		r.Importer = announcing(*r.Importer)
	}
	if s.planner != nil {
		r.Update = nil //nolint:staticcheck // the resource may use the deprecated field
		r.UpdateContext = nil
		r.UpdateWithoutTimeout = a.update
	}
}

// The same method of every attachment has the same code, which tells it from an
// author's function without calling that.
var (
	validateCode      = reflect.ValueOf(new(attachment).validate).Pointer()
	customizeDiffCode = reflect.ValueOf(new(attachment).customizeDiff).Pointer()
)

func inquire(ask func(context.Context)) *attachment {
	var i inquiry
	ask(context.WithValue(context.Background(), inquiryKey{}, &i))
	return i.found
}

// attachmentsOf returns what was attached to r, first to last.
func attachmentsOf(r *schema.Resource) []*attachment {
	var all []*attachment
	for _, validate := range r.ValidateRawResourceConfigFuncs {
		if reflect.ValueOf(validate).Pointer() == validateCode {
			all = append(all, inquire(func(ctx context.Context) { validate(ctx, schema.ValidateResourceConfigFuncRequest{}, nil) }))
		}
	}
	return all
}

// remembers reports whether a table of r keeps a record.
func remembers(r *schema.Resource) bool {
	return slices.ContainsFunc(attachmentsOf(r), func(a *attachment) bool { return a.table.Remembers() })
}

// announcing returns an importer that tells the wrapper to record the import.
func announcing(importer schema.ResourceImporter) *schema.ResourceImporter {
	plain, own := importer.State, importer.StateContext //nolint:staticcheck // the resource may use the deprecated field
	importer.State = nil                                //nolint:staticcheck // as above
	importer.StateContext = func(ctx context.Context, d *schema.ResourceData, meta any) ([]*schema.ResourceData, error) {
		if call := callOf(ctx); call != nil {
			call.remembers = true
		}
		switch {
		case own != nil:
			return own(ctx, d, meta)
		case plain != nil:
			return plain(d, meta)
		}
		return []*schema.ResourceData{d}, nil
	}
	return &importer
}

// onlyOurs reports whether a CustomizeDiff does nothing but call tables.
func onlyOurs(customizeDiff schema.CustomizeDiffFunc) bool {
	for customizeDiff != nil {
		if reflect.ValueOf(customizeDiff).Pointer() != customizeDiffCode {
			return false
		}
		customizeDiff = inquire(func(ctx context.Context) { _ = customizeDiff(ctx, nil, nil) }).ownDiff
	}
	return true
}

// Mistakes returns what is wrong with the tables of r, although r could be served.
func Mistakes(r *schema.Resource) []string {
	var mistakes []string
	for _, a := range attachmentsOf(r) {
		b, err := a.bind()
		if err != nil {
			mistakes = append(mistakes, strings.Split(err.Error(), "\n")...)
			continue
		}
		mistakes = append(mistakes, b.Table.Doubts...)
		if !reachable(r, b) {
			mistakes = append(mistakes, "its CustomizeDiff was assigned after Attach, so only strategy.Server finds the table; assign it before")
		}
	}
	return mistakes
}

// reachable reports whether a plan of r can be expected to get to b. It plans an
// unchanged resource, with no client. If that fails there is no telling.
func reachable(r *schema.Resource, b *binding) bool {
	if r.CustomizeDiff == nil {
		return false
	}
	if onlyOurs(r.CustomizeDiff) && len(attachmentsOf(r)) == 1 {
		return true
	}
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	ctx, call := withCall(ctx)
	block := r.CoreConfigSchema()
	empty := block.EmptyValue()
	state := &terraform.InstanceState{ID: "test", RawState: empty, RawPlan: empty, RawConfig: empty}
	err := guard.Call(func() error {
		_, err := r.SimpleDiff(ctx, state, terraform.NewResourceConfigShimmed(empty, block), nil)
		return err
	})
	return err != nil || slices.Contains(call.bindings, b)
}
