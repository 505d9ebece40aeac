package strategy_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

// A tableLoad is a resource, its table and a change that stops it.
type tableLoad struct {
	fields        tableFields
	table         strategy.Table
	state, config string
}

// tableWide has n attributes with two rules each, of which every step-th changes.
func tableWide(n, step int) tableLoad {
	load := tableLoad{fields: tableFields{}}
	var state, config strings.Builder
	for i := range n {
		name, size := fmt.Sprint("a", i), 1
		if i%step == 0 {
			size = 2
		}
		load.fields[name] = tableAttr(schema.TypeInt)
		load.table.Rules = append(load.table.Rules, strategy.On(name).Stop("x"), strategy.On(name).When(strategy.Shrinks).Replace("x"))
		fmt.Fprintf(&state, "%s = 1\n", name)
		fmt.Fprintf(&config, "%s = %d\n", name, size)
	}
	load.state, load.config = state.String(), config.String()
	return load
}

// tableDeep has n keyed blocks, of which every tenth changes.
func tableDeep(kind schema.ValueType, n int) tableLoad {
	var state, config strings.Builder
	for i := range n {
		fmt.Fprintf(&state, "disk {\nname = \"d%d\"\ngb = 1\n}\n", i)
		fmt.Fprintf(&config, "disk {\nname = \"d%d\"\ngb = %d\n}\n", i, 2-min(i%10, 1))
	}
	return tableLoad{
		tableFields{"disk": tableBlocks(kind, tableFields{"name": tableAttr(schema.TypeString), "gb": tableAttr(schema.TypeInt)})},
		tableOf(strategy.Key("disk", "name"), strategy.On("disk.*.gb").Stop("x"), strategy.On("disk.*.gb").When(strategy.Shrinks).Replace("x")),
		state.String(), config.String(),
	}
}

// tableNested has blocks four deep and four wide, with four strings in each. The
// config has one path through them, and changes a string at its end.
func tableNested() tableLoad {
	var level func(depth int) tableFields
	level = func(depth int) tableFields {
		fields := tableFields{}
		for i := range 4 {
			fields[fmt.Sprint("s", i)] = tableString()
			if depth > 0 {
				fields[fmt.Sprint("b", i)] = tableBlocks(schema.TypeList, level(depth-1))
			}
		}
		return fields
	}
	body := func(text string) string {
		return strings.Repeat("b0 {\n", 4) + fmt.Sprintf("s0 = %q\n", text) + strings.Repeat("}\n", 4)
	}
	return tableLoad{level(4), tableOf(strategy.On("b0.*.b0.*.b0.*.b0.*.s0").Stop("x")), body("a"), body("b")}
}

// tableSuppressedSet has a set of n strings that all change, and an author's own
// suppressor, which has no hash.
func tableSuppressedSet(n int) tableLoad {
	body := func(prefix string) string {
		var list strings.Builder
		for i := range n {
			fmt.Fprintf(&list, "\"%s%d\", ", prefix, i)
		}
		return "names = [" + list.String() + "]"
	}
	names := &schema.Schema{
		Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString},
		DiffSuppressFunc: func(_, old, new string, _ *schema.ResourceData) bool { return strings.EqualFold(old, new) },
	}
	return tableLoad{tableFields{"names": names}, tableOf(strategy.On("names").Stop("x")), body("a"), body("b")}
}

type tableRecorder struct {
	tfprotov5.ProviderServer
	req *tfprotov5.PlanResourceChangeRequest
}

func (s *tableRecorder) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	s.req = req
	return s.ProviderServer.PlanResourceChange(ctx, req)
}

// call returns a function that makes one PlanResourceChange call: for the plain
// resource, or with the table through Server.
func (load tableLoad) call(b *testing.B, withTable bool) func() {
	r := tableResource(load.fields)
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{engine.TypeName: r}}
	s := tableRecorder{ProviderServer: provider.GRPCProvider()}
	if withTable {
		load.table.MustAttach(r)
		s.ProviderServer = strategy.Server(provider)
	}
	driver, err := engine.New(b.Context(), &s, engine.TypeName, "")
	require.NoError(b, err)
	plan, err := driver.PlanText(b.Context(), load.state, load.config)
	require.NoError(b, err)
	require.Equal(b, withTable, strings.Contains(plan.Diagnostics.Warnings(), "will be stopped"))
	return func() {
		_, err := s.ProviderServer.PlanResourceChange(b.Context(), s.req)
		require.NoError(b, err)
	}
}

// BenchmarkTableOverhead takes turns at PlanResourceChange with and without a table,
// and reports the first as a multiple of the second.
func BenchmarkTableOverhead(b *testing.B) {
	for _, c := range []struct {
		name string
		load tableLoad
	}{
		{"flat=200/changed=1", tableWide(200, 200)},
		{"flat=200/changed=20", tableWide(200, 10)},
		{"flat=200/changed=200", tableWide(200, 1)},
		{"flat=2000/changed=200", tableWide(2000, 10)},
		{"nested", tableNested()},
		{"list=20", tableDeep(schema.TypeList, 20)},
		{"list=200", tableDeep(schema.TypeList, 200)},
		{"set=20", tableDeep(schema.TypeSet, 20)},
		{"set=200", tableDeep(schema.TypeSet, 200)},
		{"suppressed=1000", tableSuppressedSet(1000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			tabled, plain := c.load.call(b, true), c.load.call(b, false)
			var took [2]time.Duration
			for b.Loop() {
				for i, call := range []func(){tabled, plain} {
					start := time.Now()
					call()
					took[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(took[0])/float64(b.N), "ns/op")
			b.ReportMetric(took[0].Seconds()/took[1].Seconds(), "x-time")
			b.ReportMetric(testing.AllocsPerRun(1, tabled)/testing.AllocsPerRun(1, plain), "x-allocs")
		})
	}
}

// BenchmarkStart times what tables add to the start of a provider with 1,500
// resources, each with a SchemaFunc of 40 attributes.
func BenchmarkStart(b *testing.B) {
	table := tableWide(40, 1).table
	for name, attach := range map[string]func(*schema.Resource) *schema.Resource{"MustAttach": table.MustAttach, "AttachLazily": table.AttachLazily} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{}}
				for i := range 1500 {
					r := tableResource(nil)
					r.SchemaFunc = func() map[string]*schema.Schema {
						fields := make(tableFields, 40)
						for i := range 40 {
							fields[fmt.Sprint("a", i)] = tableAttr(schema.TypeInt)
						}
						return fields
					}
					provider.ResourcesMap[fmt.Sprint("test_", i)] = attach(r)
				}
				strategy.Server(provider)
			}
		})
	}
}
