package framework_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// This file has a gateway resource that stores whatever its cloud replies, and a cloud
// that replies in spellings of its own.

func gatewayTable() strategy.Table {
	fold := diffsuppress.CaseInsensitive()
	return strategy.Table{Noun: "gateway", Default: strategy.Live, Rules: []strategy.Rule{
		strategy.Stable("id"),
		strategy.Stable("address"),
		strategy.On("size").Stop("it is resized").Recomputes("address", "listener.*.serial"),
		strategy.Same("name", fold),
		strategy.Same("protocol", fold),
		strategy.SameByType("query"),
		strategy.Unordered("zones"), strategy.Same("zones", fold),
		strategy.Same("aliases", fold),
		strategy.Same("hosts", fold),
		strategy.Same("tags", fold), strategy.EmptyIsNull("tags"),
		strategy.EmptyIsNull("note"),
		strategy.EmptyIsNull("port"),
		strategy.Key("disk", "name"), strategy.Same("disk.*.name", fold), strategy.Stable("disk"),
		strategy.On("disk.*.gb").When(strategy.Shrinks).Replace("a disk cannot shrink"),
		strategy.Key("listener", "name"), strategy.Same("listener.*.name", fold), strategy.Stable("listener.*.serial"),
		strategy.Unordered("route"), strategy.Same("route.*.name", fold), strategy.EmptyIsNull("route.*.note"),
		strategy.On("route").Stop("routes are read at boot"),
		strategy.Same("rule.*.name", fold), strategy.EmptyIsNull("rule.*.note"),
		strategy.On("rule").Replace("rules are fixed"),
	}}
}

// gatewaySchema has blocks, or in their place the nested attributes of protocol 6.
func gatewaySchema(nested bool) schema.Schema {
	replaces := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	required := schema.StringAttribute{Required: true}
	gb := schema.Int64Attribute{Required: true}
	s := schema.Schema{Attributes: attributes{
		"id": computed, "address": computed, "revision": computed, "size": optional,
		"name":     schema.StringAttribute{Required: true, PlanModifiers: replaces},
		"protocol": schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("tcp"), PlanModifiers: replaces},
		"query":    schema.StringAttribute{Optional: true, CustomType: trimmedType{}, PlanModifiers: replaces},
		"note":     schema.StringAttribute{Optional: true, PlanModifiers: replaces},
		"port":     schema.Int64Attribute{Optional: true},
		"zones":    schema.ListAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{listplanmodifier.RequiresReplace()}},
		"aliases":  schema.ListAttribute{Optional: true, ElementType: types.StringType},
		"hosts":    schema.SetAttribute{Optional: true, ElementType: types.StringType},
		"tags":     schema.MapAttribute{Optional: true, ElementType: types.StringType},
	}}
	device := attributes{"name": required, "gb": gb, "serial": computed}
	entry := attributes{"name": required, "note": optional}
	if !nested {
		s.Blocks = map[string]schema.Block{
			"disk":     schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: device}},
			"listener": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: device}},
			"route":    schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: entry}},
			"rule":     schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: entry}},
		}
		return s
	}
	maps.Copy(s.Attributes, attributes{
		"disk":     schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: device}},
		"listener": schema.SetNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: device}},
		"route":    schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: entry}},
		"rule":     schema.SetNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: entry}},
		"backend":  schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: device}},
		"health":   schema.SingleNestedAttribute{Optional: true, Attributes: entry},
	})
	return s
}

func newGateway(c *cloud, nested bool) func() resource.Resource {
	table := gatewayTable()
	if nested {
		fold := diffsuppress.CaseInsensitive()
		table.Rules = append(table.Rules,
			strategy.Same("backend.*.name", fold), strategy.Stable("backend"),
			strategy.Same("health.name", fold), strategy.EmptyIsNull("health.note"))
	}
	return framework.WithTable(func() resource.Resource { return &gateway{&server{schema: gatewaySchema(nested)}, c} }, table)
}

// A trimmedType is a custom type that knows nothing of this library.
type trimmedType struct{ basetypes.StringType }

type trimmed struct{ basetypes.StringValue }

func (trimmedType) Equal(other attr.Type) bool { return other == trimmedType{} }

func (t trimmedType) ValueFromTerraform(ctx context.Context, raw tftypes.Value) (attr.Value, error) {
	v, err := t.StringType.ValueFromTerraform(ctx, raw)
	text, _ := v.(basetypes.StringValue)
	return trimmed{text}, err
}

func (trimmedType) ValueFromString(_ context.Context, v basetypes.StringValue) (basetypes.StringValuable, diag.Diagnostics) {
	return trimmed{v}, nil
}

func (trimmed) Type(context.Context) attr.Type { return trimmedType{} }
func (v trimmed) Equal(other attr.Value) bool  { return other == v }

func (v trimmed) StringSemanticEquals(_ context.Context, other basetypes.StringValuable) (bool, diag.Diagnostics) {
	return strings.TrimSpace(v.ValueString()) == strings.TrimSpace(other.(trimmed).ValueString()), nil
}

// A cloud holds gateways as it was sent them, with the computed values filled in.
type cloud struct {
	// respells says whether to take the next chance to reply in another way.
	respells func() bool

	mu       sync.Mutex
	gateways map[string]cty.Value
	writes   int
}

func newCloud() *cloud {
	return &cloud{respells: func() bool { return true }, gateways: map[string]cty.Value{}}
}

// attributeAt returns the name of the attribute that a path leads to or into.
func attributeAt(p cty.Path) string {
	for _, step := range slices.Backward(p) {
		if attribute, ok := step.(cty.GetAttrStep); ok {
			return attribute.Name
		}
	}
	return ""
}

func transform(v cty.Value, edit func(name string, v cty.Value) cty.Value) cty.Value {
	out, _ := cty.Transform(v, func(p cty.Path, v cty.Value) (cty.Value, error) { return edit(attributeAt(p), v), nil })
	return out
}

func withField(object cty.Value, name string, v cty.Value) cty.Value {
	fields := object.AsValueMap()
	fields[name] = v
	return cty.ObjectVal(fields)
}

// write creates a gateway if id is "", and returns the id. It takes no computed value
// from the request. The address and a listener's serial depend on the size.
func (c *cloud) write(id string, v cty.Value) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writes++
	if id == "" {
		id = fmt.Sprint("g-", c.writes)
	}
	size := tree.Text(v.GetAttr("size"))
	v = transform(v, func(name string, part cty.Value) cty.Value {
		if !part.Type().IsObjectType() || !part.Type().HasAttribute("serial") || part.IsNull() {
			return part
		}
		serial := id + "/" + strings.ToLower(tree.Text(part.GetAttr("name")))
		if name == "listener" {
			serial += "/" + size
		}
		return withField(part, "serial", cty.StringVal(serial))
	})
	v = withField(v, "id", cty.StringVal(id))
	v = withField(v, "address", cty.StringVal(id+"/"+size))
	c.gateways[id] = withField(v, "revision", cty.StringVal(fmt.Sprint(c.writes)))
	return id
}

func (c *cloud) read(id string) cty.Value {
	c.mu.Lock()
	defer c.mu.Unlock()
	return transform(c.gateways[id], func(name string, v cty.Value) cty.Value {
		if !c.respells() {
			return v
		}
		return respelled(name, v)
	})
}

// drift changes an attribute behind Terraform's back.
func (c *cloud) drift(id, name string, v cty.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.gateways[id] = withField(c.gateways[id], name, v)
}

var (
	foldedAttributes = []string{"name", "protocol", "zones", "aliases", "hosts", "tags"}
	emptyValues      = map[string]cty.Value{"note": cty.StringVal(""), "port": cty.Zero, "tags": cty.MapValEmpty(cty.String)}
)

// respelled returns another way to write a value of the named attribute.
func respelled(name string, v cty.Value) cty.Value {
	empty, mayBeEmpty := emptyValues[name]
	text := v.Type() == cty.String && !v.IsNull()
	switch {
	case mayBeEmpty && v.IsNull():
		return empty
	case mayBeEmpty && v.RawEquals(empty):
		return cty.NullVal(v.Type())
	case text && name == "query":
		return cty.StringVal(v.AsString() + " ")
	case text && slices.Contains(foldedAttributes, name):
		return cty.StringVal(strings.ToUpper(v.AsString()))
	case (name == "zones" || name == "route") && v.Type().IsListType() && !tree.Empty(v):
		elements := v.AsValueSlice()
		return cty.ListVal(append(elements[1:], elements[0]))
	}
	return v
}

// A gateway does nothing about spellings.
type gateway struct {
	*server
	cloud *cloud
}

func (g *gateway) send(id string, plan tfsdk.Plan, state *tfsdk.State) {
	planned, err := tfcty.Value(plan.Raw)
	if err != nil {
		panic(err)
	}
	g.fetch(g.cloud.write(id, planned), state)
}

func (g *gateway) fetch(id string, state *tfsdk.State) {
	var err error
	reply := g.cloud.read(id)
	for name, t := range tfcty.Type(state.Raw.Type()).AttributeTypes() {
		if !reply.Type().HasAttribute(name) { // a twin made it
			reply = withField(reply, name, cty.NullVal(t))
		}
	}
	if state.Raw, err = tfcty.ToProtocol(reply, state.Raw.Type()); err != nil {
		panic(err)
	}
}

func idIn(ctx context.Context, state tfsdk.State) (id string) {
	state.GetAttribute(ctx, path.Root("id"), &id)
	return id
}

func (g *gateway) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	g.send("", req.Plan, &resp.State)
}

func (g *gateway) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	g.send(idIn(ctx, req.State), req.Plan, &resp.State)
}

func (g *gateway) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	g.fetch(idIn(ctx, req.State), &resp.State)
}

func (*gateway) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// A settings is the config of a gateway. It has the text of each attribute, and for
// blocks the text of each one's body.
type settings struct {
	attributes map[string]string
	blocks     map[string][]string
}

func gatewaySettings() settings {
	return settings{
		attributes: map[string]string{
			"name": `"web"`, "size": `"small"`, "query": `"up"`, "zones": `["a", "b", "c"]`,
			"aliases": `["x", "y"]`, "hosts": `["h", "i"]`, "tags": `{team = "ops"}`,
		},
		blocks: map[string][]string{
			"disk":     {`name = "a"; gb = 1`, `name = "b"; gb = 2`},
			"listener": {`name = "k"; gb = 1`, `name = "l"; gb = 2`},
			"route":    {`name = "p"; note = "n"`, `name = "q"`},
			"rule":     {`name = "r"`, `name = "s"; note = "n"`},
		},
	}
}

// with sets an attribute, or with no text leaves it out. For blocks it sets them all.
func (s settings) with(name string, texts ...string) settings {
	s = settings{maps.Clone(s.attributes), maps.Clone(s.blocks)}
	switch _, isBlock := s.blocks[name]; {
	case isBlock:
		s.blocks[name] = texts
	case len(texts) == 0:
		delete(s.attributes, name)
	default:
		s.attributes[name] = texts[0]
	}
	return s
}

func (s settings) body(nested bool) string {
	var out []string
	for _, name := range slices.Sorted(maps.Keys(s.attributes)) {
		out = append(out, name+" = "+s.attributes[name])
	}
	for _, name := range slices.Sorted(maps.Keys(s.blocks)) {
		bodies := s.blocks[name]
		if nested && len(bodies) > 0 {
			out = append(out, name+" = [{ "+strings.Join(bodies, " }, { ")+" }]")
			continue
		}
		for _, body := range bodies {
			out = append(out, name+" { "+body+" }")
		}
	}
	return lines(strings.Join(out, "; "))
}
