package diffsuppress_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"

	ds "github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
)

// A hostStore is a cloud that keeps host names, lower-cased and sorted.
type hostStore struct {
	mu    sync.Mutex
	hosts []string
}

func (s *hostStore) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.hosts, " ")
}

// provider serves the store as the attribute "v": strings, or blocks with a host.
func (s *hostStore) provider(v *schema.Schema) *schema.Provider {
	_, isBlock := v.Elem.(*schema.Resource)
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		var elements []any
		for _, host := range strings.Fields(s.String()) {
			elements = append(elements, map[bool]any{false: host, true: map[string]any{"host": host}}[isBlock])
		}
		return diag.FromErr(d.Set("v", elements))
	}
	write := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		elements, isList := d.Get("v").([]any)
		if !isList {
			elements = d.Get("v").(*schema.Set).List()
		}
		var hosts []string
		for _, e := range elements {
			if isBlock {
				e = e.(map[string]any)["host"]
			}
			hosts = append(hosts, strings.ToLower(e.(string)))
		}
		slices.Sort(hosts)
		s.mu.Lock()
		s.hosts = hosts
		s.mu.Unlock()
		d.SetId("x")
		return read(ctx, d, meta)
	}
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_hosts": {
		Schema:        attributes{"v": v, "other": str(nil)},
		CreateContext: write, ReadContext: read, UpdateContext: write, DeleteContext: schema.NoopContext,
	}}}
}

func TestCollectionsThroughCLI(t *testing.T) {
	dns, rule := ds.DNSName(), block(attributes{"host": str(nil)})
	hashed := func(s *schema.Schema) *schema.Schema {
		s.Set = dns.Hash
		return s
	}
	rules := ds.UnorderedBlocks(rule, map[string]ds.Equivalence{"host": dns})
	for name, v := range map[string]*schema.Schema{
		"list":                       strs(list, ds.Unordered(dns)),
		"set":                        strs(set, ds.Unordered(dns)),
		"set with Hash":              hashed(strs(set, nil)),
		"set with Hash and Suppress": hashed(strs(set, dns.Suppress)),
		"list of blocks":             blocks(list, rule, rules),
		"set of blocks":              blocks(set, rule, rules),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var cloud hostStore
			w := clitest.Serve(t, cloud.provider(v).GRPCProvider)
			for _, step := range []struct {
				reason, hosts, other string
				action               engine.Action
				want                 string
			}{
				{"create", "B a", "1", engine.Create, "a b"},
				{"the cloud's spelling and order", "B A", "1", engine.NoOp, "a b"},
				{"a change elsewhere leaves it whole", "B a", "2", engine.Update, "a b"},
				{"adding loses no element", "C B a", "2", engine.Update, "a b c"},
				{"swapping one", "D B a", "2", engine.Update, "a b d"},
				{"removing one", "D a", "2", engine.Update, "a d"},
			} {
				body := `v = ["` + strings.ReplaceAll(step.hosts, " ", `", "`) + `"]`
				if v.Elem == rule {
					body = `v { host = "` + strings.ReplaceAll(step.hosts, " ", "\" }\nv { host = \"") + `" }`
				}
				w.Config("resource \"inplace_hosts\" \"a\" {\n" + body + "\nother = " + step.other + "\n}")
				assert.Equal(t, step.action, w.MustApply().Action("inplace_hosts.a"), step.reason)
				assert.Equal(t, step.want, cloud.String(), step.reason)
			}
			w.RequireEmptyPlan()
		})
	}
}

func TestWhatTheServerAddsThroughCLI(t *testing.T) {
	t.Parallel()
	logging := block(attributes{"level": str(nil)})
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_thing": {
		Schema: attributes{
			"labels":  strs(dict, ds.ServerKeys("owner")),
			"logging": blocks(list, logging, ds.MissingBlock(logging, map[string]string{"level": "info"})),
		},
		// The server adds a label and a block once; after that, state is what was planned.
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("x")
			labels := d.Get("labels").(map[string]any)
			labels["owner"] = "s"
			return diag.FromErr(errors.Join(d.Set("labels", labels), d.Set("logging", []any{map[string]any{"level": "info"}})))
		},
		ReadContext: schema.NoopContext, UpdateContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	}}}
	w := clitest.Serve(t, provider.GRPCProvider)
	for _, step := range [][2]string{
		{`labels = {a = "1"}`, `{"a":"1","owner":"s"}`},
		{`labels = {a = "1", b = "2"}`, `{"a":"1","b":"2","owner":"s"}`},
		{``, `{"owner":"s"}`},
	} {
		w.Config("resource \"inplace_thing\" \"a\" {\n" + step[0] + "\n}")
		w.MustApply()
		assert.JSONEq(t, step[1], w.Attr("inplace_thing.a", "labels"))
		assert.Equal(t, "info", w.Attr("inplace_thing.a", "logging.0.level"))
		w.RequireEmptyPlan()
	}
}
