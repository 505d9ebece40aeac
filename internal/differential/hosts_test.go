package differential

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

// A host serves a random resource, with a table unless that is nil.
type host struct {
	name      string
	wrapped   bool
	framework bool
	serve     func([]attribute, *strategy.Table) (tfprotov5.ProviderServer, error)
}

var hosts = []host{
	{name: "Server", wrapped: true, serve: serveSDK(strategy.Server)},
	{name: "Wrap", wrapped: true, serve: serveSDK(func(p *schema.Provider) tfprotov5.ProviderServer { return strategy.Wrap(p.GRPCProvider()) })},
	{name: "no wrapper", serve: serveSDK((*schema.Provider).GRPCProvider)},
	{name: "framework", wrapped: true, framework: true, serve: serveFramework},
}

func serveSDK(wrap func(*schema.Provider) tfprotov5.ProviderServer) func([]attribute, *strategy.Table) (tfprotov5.ProviderServer, error) {
	return func(attributes []attribute, table *strategy.Table) (tfprotov5.ProviderServer, error) {
		r := sdkResource(attributes)
		p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{engine.TypeName: r}}
		if table == nil {
			return p.GRPCProvider(), nil
		}
		err := table.Attach(r)
		return wrap(p), err
	}
}

func sdkResource(attributes []attribute) *schema.Resource {
	r := &schema.Resource{
		Schema:        sdkSchema(attributes),
		ReadContext:   schema.NoopContext,
		UpdateContext: schema.NoopContext,
		DeleteContext: schema.NoopContext,
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("i-1")
			// The cloud chooses every other computed scalar, and state lacks the rest.
			for i, a := range attributes {
				if d.GetRawConfig().GetAttr(a.name).IsNull() && i%2 == 0 && a.scalar() && (a.is(computed) || a.is(readOnly)) {
					_ = d.Set(a.name, goValue(a.kind, literals[a.kind][1]))
				}
			}
			return nil
		},
	}
	for _, a := range attributes {
		if a.is(replacesIf) || a.is(recomputedIf) || a.is(keepsState) || a.is(setByHook) {
			r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error { return runHooks(attributes, d) }
		}
	}
	return r
}

func runHooks(attributes []attribute, d *schema.ResourceDiff) error {
	if d.Id() == "" {
		return nil
	}
	for _, a := range attributes {
		var err error
		switch triggered := d.Get("trigger") == "b"; {
		case a.is(recomputedIf) && triggered:
			err = d.SetNewComputed(a.name)
		case a.is(keepsState) && triggered:
			err = d.Clear(a.name)
		case a.is(setByHook) && triggered && a.scalar():
			err = d.SetNew(a.name, goValue(a.kind, defaultOf(a.kind)))
		}
		if err != nil {
			return err
		}
		if !a.is(replacesIf) || !d.HasChange(a.name) {
			continue
		}
		if old, new := d.GetChange(a.name); !a.scalar() || fmt.Sprint(new) < fmt.Sprint(old) {
			err = d.ForceNew(a.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func goValue(k kind, literal string) any {
	var v any
	_ = json.Unmarshal([]byte(literal), &v)
	if k == number {
		return int(v.(float64))
	}
	return v
}

func sdkSchema(attributes []attribute) map[string]*schema.Schema {
	types := map[kind]schema.ValueType{
		text: schema.TypeString, number: schema.TypeInt, flag: schema.TypeBool,
		textList: schema.TypeList, textSet: schema.TypeSet, textMap: schema.TypeMap,
		blockList: schema.TypeList, blockSet: schema.TypeSet, oneItem: schema.TypeList,
	}
	all := map[string]*schema.Schema{}
	for _, a := range attributes {
		s := &schema.Schema{
			Type: types[a.kind], Optional: !a.is(readOnly), Computed: a.is(computed) || a.is(readOnly),
			ForceNew: a.is(forceNew), WriteOnly: a.is(writeOnly),
		}
		switch {
		case a.blocks():
			s.Elem = &schema.Resource{Schema: sdkSchema(a.fields)}
		case !a.scalar():
			s.Elem = &schema.Schema{Type: schema.TypeString}
		}
		if a.kind == oneItem {
			s.MaxItems = 1
		}
		if a.is(withDefault) {
			s.Default = goValue(a.kind, defaultOf(a.kind))
		}
		if a.is(lowerCased) {
			s.StateFunc = func(v any) string { return strings.ToLower(v.(string)) }
		}
		if a.is(suppressed) {
			s.DiffSuppressFunc = func(_, old, new string, _ *schema.ResourceData) bool {
				return old != new && strings.EqualFold(old, new)
			}
		}
		all[a.name] = s
	}
	return all
}
