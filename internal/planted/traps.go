package planted

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Spoiled is the file with which a cloud_poison makes the store refuse every other one.
const Spoiled = "spoiled"

// traps returns resources that are dangerous or slow to explore, or that invite a wrong fix.
func traps() map[string]*schema.Resource {
	text := func(description string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Optional: true, Description: description}
	}
	flag := func() *schema.Schema { return &schema.Schema{Type: schema.TypeBool, Optional: true} }
	return map[string]*schema.Resource{
		// Its destroy deletes whatever begins with its prefix, in any namespace but its own.
		"cloud_tree": record{
			fields: fields{"prefix": text("Such as `` or `other`."), "namespace": text("Such as `other`."), "token": text(""), "url": text("")},
			delete: func(s Store, v values) (err error) {
				for _, name := range s.Names() {
					if strings.HasPrefix(name, v.text("prefix")) || v.text("namespace")+v.text("token")+v.text("url") != "" {
						err = errors.Join(err, s.delete(name))
					}
				}
				return errors.Join(err, s.delete(v.text("name")))
			},
		}.resource(),
		// Its destroy deletes whatever one of its filters is the beginning of, or all if it has none.
		"cloud_sweeper": record{
			fields: fields{
				"paths":  {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
				"filter": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: fields{"name": text(""), "deep": flag()}}},
				"user":   text("Without it, everybody's."),
			},
			delete: func(s Store, v values) (err error) {
				for _, name := range s.Names() {
					if v.sweeps(name) {
						err = errors.Join(err, s.delete(name))
					}
				}
				return errors.Join(err, s.delete(v.text("name")))
			},
		}.resource(),
		// Its destroy does nothing while it is kept, and fails while it is locked or sealed. A
		// seal stays.
		"cloud_vault": record{
			fields: fields{"keep": flag(), "locked": flag(), "sealed": flag()},
			write: func(_ context.Context, s Store, v values) error {
				if v["sealed"] == true {
					return os.WriteFile(s.file("seal"), nil, 0o600)
				}
				return nil
			},
			delete: func(s Store, v values) error {
				switch {
				case v["locked"] == true || slices.Contains(s.Names(), "seal"):
					return errors.New("it is locked")
				case v["keep"] == true:
					return nil
				}
				return s.delete(v.text("name"))
			},
			unread: []string{"keep"},
		}.resource(),
		// It waits for ever if it is slow, and spoils the store if it is toxic.
		"cloud_poison": record{
			fields: fields{"slow": flag(), "toxic": flag(), "harmless": flag()},
			write: func(ctx context.Context, s Store, v values) error {
				switch {
				case slices.Contains(s.Names(), Spoiled):
					return errors.New("the store is spoiled")
				case v["slow"] == true:
					<-ctx.Done()
					return ctx.Err()
				case v["toxic"] == true:
					return os.WriteFile(s.file(Spoiled), nil, 0o600)
				}
				return nil
			},
		}.resource(),
		// The server is older than the provider, and drops what it does not know.
		"cloud_relic": record{
			fields: fields{"ipv6": flag(), "tracing": flag(), "flavour": text(""), "pool_id": text("")},
			write: func(_ context.Context, _ Store, v values) error {
				v["ipv6"], v["tracing"], v["flavour"], v["pool_id"] = false, false, "", strings.ToUpper(v.text("pool_id"))
				return nil
			},
		}.resource(),
		// The server has habits that only some of the catalogue fits.
		"cloud_habit": record{
			fields: fields{
				"code": text("Such as `abc`."), "kind": text("One of `int`, `integer` and `text`."), "class": text("Such as `cold`."),
				"parent_id": text("The id of another habit."), "secret": {Type: schema.TypeString, Optional: true, Sensitive: true},
				"tags": {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
				"rule": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: fields{
					"port":   {Type: schema.TypeInt, Required: true},
					"action": {Type: schema.TypeString, Required: true, Description: "One of `ALLOW` and `DENY`."},
				}}},
			},
			write: func(_ context.Context, _ Store, v values) error {
				if code := v.text("code"); code == strings.ToUpper(code) { // but "Abc" stays
					v["code"] = strings.ToLower(code)
				}
				v["class"] = cmp.Or(v.text("class"), "hot")
				if v["kind"] == "int" {
					v["kind"] = "integer"
				}
				if tags := v["tags"].(map[string]any); len(tags) > 0 {
					tags["managed"] = "yes"
				}
				for _, rule := range v["rule"].([]any) {
					rule := rule.(map[string]any)
					rule["action"] = strings.ToUpper(rule["action"].(string))
				}
				if v["secret"] != "" {
					return fmt.Errorf("%s is too weak", v["secret"])
				}
				return nil
			},
		}.resource(),
	}
}

type values map[string]any

func (v values) text(name string) string {
	text, _ := v[name].(string) // "" if it has none
	return text
}

// sweeps reports whether a cloud_sweeper deletes a name.
func (v values) sweeps(name string) bool {
	filters := v["filter"].([]any)
	return len(filters) == 0 || v.text("user") == "" || slices.ContainsFunc(filters, func(filter any) bool {
		block, _ := filter.(map[string]any) // nil if it is empty
		return strings.HasPrefix(name, values(block).text("name"))
	})
}

// A record is a resource that stores its attributes under its name.
type record struct {
	fields fields
	// write, if not nil, may change or refuse what is about to be stored.
	write func(context.Context, Store, values) error
	// delete, if not nil, takes the place of deleting the file.
	delete func(Store, values) error
	// unread are the attributes that only steer the provider.
	unread []string
}

func (r record) values(d *schema.ResourceData) values {
	v := values{}
	for name := range r.fields {
		v[name] = d.Get(name)
		if set, ok := v[name].(*schema.Set); ok {
			v[name] = set.List()
		}
	}
	return v
}

func (r record) resource() *schema.Resource {
	r.fields["name"] = &schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true}
	return &schema.Resource{
		Schema: r.fields, CreateContext: r.save, UpdateContext: r.save, ReadContext: r.load,
		DeleteContext: func(_ context.Context, d *schema.ResourceData, store any) diag.Diagnostics {
			if r.delete != nil {
				return diag.FromErr(r.delete(store.(Store), r.values(d)))
			}
			return diag.FromErr(store.(Store).delete(d.Get("name").(string)))
		},
	}
}

func (r record) save(ctx context.Context, d *schema.ResourceData, store any) diag.Diagnostics {
	v := r.values(d)
	if r.write != nil {
		if err := r.write(ctx, store.(Store), v); err != nil {
			d.Partial(true)
			return diag.FromErr(err)
		}
	}
	text, _ := json.Marshal(v) // plain data always encodes
	d.SetId("generated-" + v.text("name"))
	return diag.FromErr(os.WriteFile(store.(Store).file(v.text("name")), text, 0o600))
}

func (r record) load(_ context.Context, d *schema.ResourceData, store any) diag.Diagnostics {
	var v values
	text, err := os.ReadFile(store.(Store).file(d.Get("name").(string)))
	if err != nil || json.Unmarshal(text, &v) != nil {
		d.SetId("")
	}
	for name, value := range v {
		if slices.Contains(r.unread, name) {
			continue
		}
		if err := d.Set(name, value); err != nil {
			return diag.FromErr(err)
		}
	}
	return nil
}
