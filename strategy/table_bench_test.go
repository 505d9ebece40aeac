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

type tableRecorder struct {
	tfprotov5.ProviderServer
	req *tfprotov5.PlanResourceChangeRequest
}

func (s *tableRecorder) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	s.req = req
	return s.ProviderServer.PlanResourceChange(ctx, req)
}

// call returns a function that makes one PlanResourceChange call for r.
func (load tableLoad) call(b *testing.B, r *schema.Resource, wrap bool) func() {
	var s tableRecorder
	driver, err := engine.ForResource(b.Context(), r, nil, func(inner tfprotov5.ProviderServer) tfprotov5.ProviderServer {
		if s.ProviderServer = inner; wrap {
			s.ProviderServer = strategy.Wrap(inner)
		}
		return &s
	})
	require.NoError(b, err)
	plan, err := driver.PlanText(b.Context(), load.state, load.config)
	require.NoError(b, err)
	require.Equal(b, wrap, strings.Contains(plan.Diagnostics.Warnings(), "will be stopped"))
	return func() {
		_, err := s.ProviderServer.PlanResourceChange(b.Context(), s.req)
		require.NoError(b, err)
	}
}

// BenchmarkTableOverhead takes turns at PlanResourceChange for 200 attributes:
// with a table and the wrapper, with an empty CustomizeDiff, and with none. For
// any CustomizeDiff at all the SDK first copies the schema.
func BenchmarkTableOverhead(b *testing.B) {
	for _, changed := range []int{1, 20, 200} {
		b.Run(fmt.Sprint("changed=", changed), func(b *testing.B) {
			load := tableWide(200, 200/changed)
			empty := tableResource(load.fields)
			empty.CustomizeDiff = func(context.Context, *schema.ResourceDiff, any) error { return nil }
			calls := []func(){
				load.call(b, load.table.MustAttach(tableResource(load.fields)), true),
				load.call(b, empty, false),
				load.call(b, tableResource(load.fields), false),
			}
			var took [3]time.Duration
			for b.Loop() {
				for i, call := range calls {
					start := time.Now()
					call()
					took[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(took[0])/float64(b.N), "ns/op")
			b.ReportMetric(100*(took[0].Seconds()/took[1].Seconds()-1), "%over-empty")
			b.ReportMetric(100*(took[0].Seconds()/took[2].Seconds()-1), "%over-none")
			b.ReportMetric(100*(took[1].Seconds()/took[2].Seconds()-1), "%empty-over-none")
		})
	}
}

// BenchmarkTableScale times the table's CustomizeDiff alone, with a tenth of the
// attributes or blocks changed.
func BenchmarkTableScale(b *testing.B) {
	for _, c := range []struct {
		name string
		load tableLoad
	}{
		{"attributes=200", tableWide(200, 10)}, {"attributes=2000", tableWide(2000, 10)},
		{"list=20", tableDeep(schema.TypeList, 20)}, {"list=200", tableDeep(schema.TypeList, 200)},
		{"set=20", tableDeep(schema.TypeSet, 20)}, {"set=200", tableDeep(schema.TypeSet, 200)},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := c.load.table.MustAttach(tableResource(c.load.fields))
			decide := r.CustomizeDiff
			r.CustomizeDiff = func(ctx context.Context, d *schema.ResourceDiff, meta any) (err error) {
				b.ReportAllocs()
				for b.Loop() {
					err = decide(ctx, d, meta)
				}
				return err
			}
			c.load.call(b, r, true)
		})
	}
}
