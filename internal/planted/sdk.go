// Package planted has small providers with known bugs, for the tests of the audit, the
// explorer and the command. The CRUD functions of those for the audit panic, because it must
// only plan.
package planted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
)

type fields = map[string]*schema.Schema

// SDK returns a provider whose block needs a token, and may have a project.
func SDK() *schema.Provider {
	return &schema.Provider{
		Schema: fields{
			"token":   {Type: schema.TypeString, Required: true},
			"project": {Type: schema.TypeString, Optional: true},
		},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			if d.Get("token") == "expired-token" {
				return nil, diag.Errorf("%s is no longer valid", d.Get("token"))
			}
			return d.Get("project"), nil
		},
		ResourcesMap: map[string]*schema.Resource{
			"cloud_server":  server(),
			"cloud_sound":   sound(),
			"cloud_user":    user(),
			"cloud_admin":   user(),
			"cloud_crash":   withHook(func(string) error { panic("boom") }),
			"cloud_hang":    withHook(func(string) error { time.Sleep(time.Hour); return nil }),
			"cloud_offline": withHook(func(string) error { return errors.New("dial tcp 127.0.0.1:1: connection refused") }),
			"cloud_rude":    withHook(func(project string) error { return fmt.Errorf("no | *such* <b>thing</b>\x1b[2J\nin %s", project) }),
			"cloud_lease":   lease(),
			"cloud_address": address(),
			"cloud_huge":    huge(),
		},
	}
}

// NextSDK is a later release of [SDK].
func NextSDK() *schema.Provider {
	p := SDK()
	attributes := p.ResourcesMap["cloud_server"].Schema
	attributes["size"].ForceNew = true
	attributes["name"].ForceNew = false
	attributes["name"].ValidateFunc = validation.StringInSlice([]string{"old", "older"}, false)
	attributes["added"] = &schema.Schema{Type: schema.TypeString, Optional: true, ForceNew: true}
	p.ResourcesMap["cloud_admin"].Schema["password"].DiffSuppressFunc = nil
	p.ResourcesMap["cloud_new"] = sound()
	p.ResourcesMap["cloud_lease"].Schema["note"].DiffSuppressFunc = func(_, old, new string, _ *schema.ResourceData) bool {
		return old != "" && new != "" && old[len(old)] == 0
	}
	delete(p.ResourcesMap, "cloud_user")
	return p
}

func resource(attributes fields, hooks ...schema.CustomizeDiffFunc) *schema.Resource {
	crud := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { panic("a CRUD function was called") }
	return &schema.Resource{
		Schema: attributes, CustomizeDiff: customdiff.All(hooks...),
		CreateContext: crud, ReadContext: crud, UpdateContext: crud, DeleteContext: crud,
	}
}

func optional(typ schema.ValueType) *schema.Schema { return &schema.Schema{Type: typ, Optional: true} }

func hiding(s *schema.Schema, hides func(old, new string, d *schema.ResourceData) bool) *schema.Schema {
	s.DiffSuppressFunc = func(_, old, new string, d *schema.ResourceData) bool { return hides(old, new, d) }
	return s
}

func afterCreate(_, _ string, d *schema.ResourceData) bool { return d.Id() != "" }

func server() *schema.Resource {
	shrinks := func(_ context.Context, old, new, _ any) bool { return new.(int) < old.(int) }
	return resource(fields{
		"name": {Type: schema.TypeString, Required: true, ForceNew: true},
		"size": {Type: schema.TypeString, Optional: true, Default: "small", ValidateFunc: validation.StringInSlice([]string{"small", "large"}, false)},
		"gb":   {Type: schema.TypeInt, Required: true, ValidateFunc: validation.IntBetween(40, 4000)},
		"zone": {Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true},
		"tags": {Type: schema.TypeMap, Optional: true},
		"disk": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: fields{
			"kind": {Type: schema.TypeString, Required: true, ForceNew: true},
			"note": optional(schema.TypeString),
		}}},
		"rule": {
			Type: schema.TypeSet, Optional: true,
			Elem: &schema.Resource{Schema: fields{"name": {Type: schema.TypeString, Required: true}, "port": optional(schema.TypeInt)}},
			Set:  func(v any) int { return schema.HashString(v.(map[string]any)["name"]) },
		},
		"encrypted": optional(schema.TypeBool),
		"ttl":       hiding(optional(schema.TypeInt), func(_, new string, _ *schema.ResourceData) bool { return new == "0" }),
	}, customdiff.ForceNewIfChange("gb", shrinks), func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		if old, new := d.GetChange("encrypted"); old == true && new == false && d.NewValueKnown("encrypted") {
			return errors.New("encryption cannot be turned off")
		}
		return nil
	})
}

// sound has no bug, but is hard to write a config for, and easy to suspect.
func sound() *schema.Resource {
	validated := func(check schema.SchemaValidateFunc) *schema.Schema { //nolint:staticcheck // as providers do
		return &schema.Schema{Type: schema.TypeString, Optional: true, ValidateFunc: check}
	}
	within := func(inner *schema.Schema) *schema.Schema {
		return &schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: fields{"in": inner}}}
	}
	deep := fields{}
	for _, name := range []string{"north", "east", "south", "west"} {
		oneOf := validation.StringInSlice([]string{name + "1", name + "2"}, false)
		deep[name] = &schema.Schema{Type: schema.TypeString, Required: true, ValidateFunc: oneOf}
	}
	attributes := fields{
		"image":    {Type: schema.TypeString, Optional: true, ExactlyOneOf: []string{"image", "snapshot"}},
		"snapshot": {Type: schema.TypeString, Optional: true, ExactlyOneOf: []string{"image", "snapshot"}},
		"login":    {Type: schema.TypeString, Optional: true, RequiredWith: []string{"key"}},
		"key":      {Type: schema.TypeString, Optional: true, ConflictsWith: []string{"image"}},
		"kind":     validated(validation.StringInSlice([]string{"hdd", "ssd"}, false)),
		"network":  validated(validation.IsCIDR),
		"serial":   validated(validation.StringMatch(regexp.MustCompile(`^sn-[0-9]{4}$`), "")),
		"long":     validated(validation.StringLenBetween(40, 50)),
		"peers":    {Type: schema.TypeList, Optional: true, MinItems: 2, Elem: &schema.Schema{Type: schema.TypeString}},
		"pair":     {Type: schema.TypeSet, Optional: true, MinItems: 2, Elem: &schema.Resource{Schema: fields{"host": {Type: schema.TypeString, Required: true}}}},
		"ipv4":     {Type: schema.TypeBool, Optional: true, AtLeastOneOf: []string{"ipv4", "ipv6"}},
		"ipv6":     {Type: schema.TypeBool, Optional: true, AtLeastOneOf: []string{"ipv4", "ipv6"}},
		"quota_json": hiding(validated(validation.StringMatch(regexp.MustCompile(`^\{.*\}$`), "it must be a JSON object")), func(old, new string, _ *schema.ResourceData) bool {
			var a, b struct{ Cores int }
			return json.Unmarshal([]byte(old), &a) == nil && json.Unmarshal([]byte(new), &b) == nil && a == b
		}),
		"deep":  within(within(&schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: deep}})),
		"burst": optional(schema.TypeBool),
		"etag":  hiding(&schema.Schema{Type: schema.TypeString, Optional: true, Computed: true}, afterCreate),
		"iops":  hiding(optional(schema.TypeString), func(_, _ string, d *schema.ResourceData) bool { return d.Get("kind") != "ssd" }),
		"rules": hiding(optional(schema.TypeString), func(old, new string, d *schema.ResourceData) bool {
			var a, b any
			_, _ = json.Unmarshal([]byte(old), &a), json.Unmarshal([]byte(new), &b)
			return reflect.DeepEqual(a, b)
		}),
	}
	return resource(attributes, func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		if d.Get("burst") == true && d.Get("kind") != "ssd" {
			return errors.New(`burst can be set only if kind is "ssd"`)
		}
		return nil
	})
}

func user() *schema.Resource {
	return resource(fields{
		"password": hiding(&schema.Schema{Type: schema.TypeString, Required: true, Sensitive: true}, afterCreate),
		"link":     {Type: schema.TypeString, Computed: true},
	}, func(_ context.Context, d *schema.ResourceDiff, project any) error {
		return d.SetNew("link", fmt.Sprint("projects/", project))
	})
}

// withHook returns a resource whose plan calls f for a change to b.
func withHook(f func(project string) error) *schema.Resource {
	attributes := fields{"a": optional(schema.TypeString), "b": optional(schema.TypeString)}
	return resource(attributes, func(_ context.Context, d *schema.ResourceDiff, project any) error {
		if old, new := d.GetChange("b"); old != "" && new != "" && old != new {
			return f(project.(string))
		}
		return nil
	})
}

// lease needs a time in its state, replaces for only some changes to collections, and
// quotes a secret default.
func lease() *schema.Resource {
	strings := func(typ schema.ValueType) *schema.Schema {
		return &schema.Schema{Type: typ, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
	}
	shorter := func(_ context.Context, old, new, _ any) bool { return len(new.([]any)) < len(old.([]any)) }
	edited := func(_ context.Context, old, new, _ any) bool {
		was, is := old.(map[string]any)["key"], new.(map[string]any)["key"]
		return was != nil && is != nil && was != is
	}
	return resource(fields{
		"days":    {Type: schema.TypeInt, Required: true},
		"hours":   {Type: schema.TypeInt, Required: true},
		"pin":     {Type: schema.TypeString, Optional: true, Sensitive: true, Default: "default-pin"},
		"note":    optional(schema.TypeString),
		"holders": strings(schema.TypeList),
		"terms":   strings(schema.TypeMap),
		"begins":  {Type: schema.TypeString, Computed: true},
	}, customdiff.ForceNewIfChange("holders", shorter), customdiff.ForceNewIfChange("terms", edited), func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		switch _, err := time.Parse(time.RFC3339, d.Get("begins").(string)); {
		case d.Id() == "":
		case d.HasChange("days"):
			return err
		case d.HasChange("hours"):
			return fmt.Errorf("no lease begins at %q with the pin %s", d.Get("begins"), d.Get("pin"))
		}
		return nil
	})
}

// address has no Update, and yet plans one.
func address() *schema.Resource {
	r := resource(fields{
		"region": {Type: schema.TypeString, Required: true, ForceNew: true},
		"ip":     {Type: schema.TypeString, Optional: true, Computed: true},
	})
	r.UpdateContext = nil
	return r
}

func huge() *schema.Resource {
	many := fields{}
	for i := range 2001 {
		many[fmt.Sprint("f", i)] = optional(schema.TypeString)
	}
	return resource(fields{
		"many":  {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: many}},
		"token": hiding(optional(schema.TypeString), afterCreate),
	})
}
