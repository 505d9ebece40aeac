package bench

import (
	"fmt"
	"strings"
	"testing"

	awspolicy "github.com/hashicorp/awspolicyequivalence"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/structure"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
)

func call(f schema.SchemaDiffSuppressFunc, old, new string) func() bool {
	return func() bool { return f("document", old, new, nil) }
}

// BenchmarkJSON compares with the SDK's structure.SuppressJsonDiff.
func BenchmarkJSON(b *testing.B) {
	run := func(name, old, new string) {
		b.Run(name, func(b *testing.B) {
			race(b, call(diffsuppress.JSON().Suppress, old, new), call(structure.SuppressJsonDiff, old, new))
		})
	}
	for _, kb := range []int{1, 100} {
		old, new := generator(containers).pair(kb * 1000)
		run(fmt.Sprint(kb, "KB"), old, new)
	}
	run("4000keys", wideObject(4000, seeded(1)), wideObject(4000, seeded(2)))
}

// BenchmarkIAMPolicy compares with awspolicyequivalence.
func BenchmarkIAMPolicy(b *testing.B) {
	for _, kb := range []int{1, 100} {
		old, new := generator(policy).pair(kb * 1000)
		b.Run(fmt.Sprint(kb, "KB"), func(b *testing.B) {
			race(b, call(diffsuppress.IAMPolicy().Suppress, old, new), func() bool {
				equal, err := awspolicy.PoliciesAreEquivalent(old, new)
				return equal && err == nil
			})
		})
	}
}

// BenchmarkNoAllocation times what is documented to allocate nothing.
func BenchmarkNoAllocation(b *testing.B) {
	document, _ := generator(containers).pair(100_000)
	for _, c := range []struct {
		name     string
		e        diffsuppress.Equivalence
		old, new string
	}{
		{"Identical100KB", diffsuppress.JSON(), document, strings.Clone(document)},
		{"CaseInsensitive", diffsuppress.CaseInsensitive(), "Standard_LRS", "standard_lrs"},
		{"IP", diffsuppress.IP(), "2001:DB8:0:0:0:0:0:1", "2001:db8::1"},
		{"CIDR", diffsuppress.CIDR(), "2001:DB8:0::/48", "2001:db8::/48"},
		{"Duration", diffsuppress.Duration(), "PT1H30M", "5400s"},
		{"Time", diffsuppress.Time(), "2024-05-01T12:00:00Z", "2024-05-01T17:30:00.000+05:30"},
		{"DNSName", diffsuppress.DNSName(), "www.example.com.", "WWW.Example.com"},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if !c.e.Equal(c.old, c.new) {
					b.Fatal("wrong answer")
				}
			}
		})
	}
}

// BenchmarkDocumentGrowth goes from 100 KB to 1 MB, which is where a document
// outgrows the processor's nearer caches, and for JSON from there to 10 MB too.
func BenchmarkDocumentGrowth(b *testing.B) {
	for _, c := range []struct {
		name string
		e    diffsuppress.Equivalence
		g    generator
	}{
		{"JSON", diffsuppress.JSON(), containers},
		{"JSONOneObject", diffsuppress.JSON(), wideObject},
		{"JSONUnordered", diffsuppress.JSON(diffsuppress.UnorderedArrays()), containers},
		{"CompareAt", diffsuppress.JSON(diffsuppress.CompareAt("/**", diffsuppress.CaseInsensitive())), containers},
		{"IgnoreQuotes", diffsuppress.JSON(diffsuppress.IgnoreQuotes()), oneSideWith(`"cpu":256`, `"cpu":"256"`)},
		{"NullIsMissing", diffsuppress.JSON(diffsuppress.NullIsMissing()), oneSideWith(`"cpu":256`, `"cpu":256,"gpu":null`)},
		{"EmptyIsMissing", diffsuppress.JSON(diffsuppress.EmptyIsMissing()), oneSideWith(`"cpu":256`, `"cpu":256,"gpu":{"ids":[]}`)},
		{"Then", diffsuppress.Whitespace().Then(diffsuppress.JSON()), containers},
		{"IAMPolicy", diffsuppress.IAMPolicy(), policy},
		{"YAML", diffsuppress.YAML(), yamlList},
		{"XML", diffsuppress.XML(), xmlList},
	} {
		sized := func(size int) func() bool {
			old, new := c.g.pair(size)
			return call(c.e.Suppress, old, new)
		}
		b.Run(c.name, func(b *testing.B) { grow(b, sized(100_000), sized(1_000_000)) })
		if c.e.String() == "JSON" {
			b.Run(c.name+"To10MB", func(b *testing.B) { grow(b, sized(1_000_000), sized(10_000_000)) })
		}
	}
}

// BenchmarkServerAddedGrowth compares an unordered array of 100 elements, then of
// 1,000, with one in which the server has added a key to each.
func BenchmarkServerAddedGrowth(b *testing.B) {
	added := diffsuppress.ServerAdded(diffsuppress.JSON(diffsuppress.UnorderedArrays()))
	sized := func(n int) func() bool {
		config := containers(n, seeded(1))
		return call(added.Suppress, strings.ReplaceAll(config, `"cpu":256`, `"cpu":256,"status":"ready"`), config)
	}
	grow(b, sized(100), sized(1000))
}

// BenchmarkSetSuppressor plans a set of 1,000 strings that all change, with a
// suppressor and with none.
func BenchmarkSetSuppressor(b *testing.B) {
	for _, c := range []struct {
		name          string
		comparer      diffsuppress.Comparer
		state, config string
		want          engine.Action
	}{
		{"Respelled", diffsuppress.CaseInsensitive(), `"host-%[1]d",`, `"HOST-%[1]d",`, engine.NoOp},
		{"Changed", diffsuppress.CaseInsensitive(), `"host-%[1]d",`, `"node-%[1]d",`, engine.Update},
		{"References", diffsuppress.Reference(), `"projects/p/networks/n%[1]d",`, `"n%[1]d",`, engine.NoOp},
		{"ProjectNumbers", diffsuppress.Reference(diffsuppress.NumberForName("projects")), `"projects/7%[2]d/networks/n%[1]d",`, `"n%[1]d",`, engine.NoOp},
		{"Versions", diffsuppress.Version(), `"1.%[1]d.7",`, `"1.%[1]d",`, engine.NoOp},
		{"NamesInAZone", diffsuppress.DNSNameIn("zone"), `"h%[1]d.example.com.",`, `"h%[1]d",`, engine.NoOp},
	} {
		b.Run(c.name, func(b *testing.B) {
			body := func(format string) string {
				items := times(1000, func(i int) string { return fmt.Sprintf(format, i, 999-i) }) // the second number sorts in reverse
				return "zone = \"example.com\"\nitems = [" + strings.Join(items, "") + "]"
			}
			planner := func(suppress schema.SchemaDiffSuppressFunc, want engine.Action) func() bool {
				r, err := engine.ForResource(b.Context(), &schema.Resource{Schema: map[string]*schema.Schema{
					"zone":  {Type: schema.TypeString, Optional: true},
					"items": {Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}, DiffSuppressFunc: suppress},
				}}, nil, nil)
				require.NoError(b, err)
				state, err := r.State(body(c.state))
				require.NoError(b, err)
				config, err := r.Config(body(c.config))
				require.NoError(b, err)
				return func() bool {
					plan, err := r.Plan(b.Context(), state, config)
					return err == nil && plan.Action == want
				}
			}
			cost := measure(b, planner(diffsuppress.Unordered(c.comparer), c.want), planner(nil, engine.Update))
			b.ReportMetric(cost[0]/cost[1], "times-plain")
		})
	}
}

// BenchmarkListGrowth plans a reordered list of 200 elements, then of 2,000.
// The rows named Floor have a suppressor that does no work: they are the SDK's own cost.
func BenchmarkListGrowth(b *testing.B) {
	element := &schema.Schema{Type: schema.TypeString}
	block := &schema.Resource{Schema: map[string]*schema.Schema{"name": {Type: schema.TypeString, Required: true}}}
	floor := func(string, string, string, *schema.ResourceData) bool { return true }
	for _, c := range []struct {
		name          string
		elem          any
		suppress      schema.SchemaDiffSuppressFunc
		state, config string
	}{
		{"Strings", element, diffsuppress.Unordered(diffsuppress.CaseInsensitive()), `"host-%d",`, `"HOST-%d",`},
		{"References", element, diffsuppress.Unordered(diffsuppress.Reference()), `"projects/p/networks/n%d",`, `"n%d",`},
		{"StringsFloor", element, floor, `"host-%d",`, `"HOST-%d",`},
		{"Blocks", block, diffsuppress.UnorderedBlocks(block, nil), `items { name = "n%d" }`, `items { name = "n%d" }`},
		{"BlocksFloor", block, floor, `items { name = "n%d" }`, `items { name = "n%d" }`},
	} {
		b.Run(c.name, func(b *testing.B) {
			r, err := engine.ForResource(b.Context(), &schema.Resource{Schema: map[string]*schema.Schema{
				"items": {Type: schema.TypeList, Optional: true, Elem: c.elem, DiffSuppressFunc: c.suppress},
			}}, nil, nil)
			if err != nil {
				b.Fatal(err)
			}
			body := func(format string, n int, seed uint64) string {
				text := shuffled(seeded(seed), "\n", times(n, func(i int) string { return fmt.Sprintf(format, i) })...)
				if c.elem == element {
					return "items = [" + text + "]"
				}
				return text
			}
			sized := func(n int) func() bool {
				state, err := r.State(body(c.state, n, 1))
				if err != nil {
					b.Fatal(err)
				}
				config, err := r.Config(body(c.config, n, 2))
				if err != nil {
					b.Fatal(err)
				}
				return func() bool {
					plan, err := r.Plan(b.Context(), state, config)
					return err == nil && plan.Action == engine.NoOp
				}
			}
			grow(b, sized(200), sized(2000))
		})
	}
}
