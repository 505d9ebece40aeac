package framework_test

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// A generator writes random configs. Its two sources choose what a value means and how
// it is spelled.
type generator struct{ meaning, spelling *rand.Rand }

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func (g generator) word(choices ...string) string {
	word := oneOf(g.meaning, choices...)
	return strconv.Quote(oneOf(g.spelling, word, strings.ToUpper(word)))
}

// orEmpty returns text or, half the time, one of the ways to write nothing.
func (g generator) orEmpty(text, empty string) string {
	return oneOf(g.meaning, text, oneOf(g.spelling, empty, "null"))
}

// some returns an element for each of a few names, with no name twice.
func (g generator) some(element func(name string) string) []string {
	var elements []string
	for _, i := range g.meaning.Perm(4)[:1+g.meaning.IntN(3)] {
		elements = append(elements, element(g.word(string(rune('a'+i)))))
	}
	return elements
}

func (g generator) shuffled(elements []string) []string {
	g.spelling.Shuffle(len(elements), func(i, j int) { elements[i], elements[j] = elements[j], elements[i] })
	return elements
}

func (g generator) texts(attribute string) []string {
	list := func(elements []string) []string { return []string{"[" + strings.Join(elements, ", ") + "]"} }
	alone := func(name string) string { return name }
	device := func(name string) string { return fmt.Sprintf("name = %s; gb = %d", name, 1+g.meaning.IntN(2)) }
	entry := func(name string) string { return "name = " + name + "; note = " + g.orEmpty(`"n"`, `""`) }
	switch attribute {
	case "name":
		return []string{g.word("web", "api")}
	case "size":
		return []string{oneOf(g.meaning, `"small"`, `"big"`)}
	case "protocol":
		return []string{oneOf(g.meaning, g.word("udp"), oneOf(g.spelling, "null", g.word("tcp")))}
	case "query":
		return []string{strconv.Quote(oneOf(g.spelling, "", " ") + oneOf(g.meaning, "up", "UP"))}
	case "note":
		return []string{g.orEmpty(`"n"`, `""`)}
	case "port":
		return []string{g.orEmpty("80", "0")}
	case "tags":
		return []string{g.orEmpty("{team = "+g.word("ops", "dev")+"}", "{}")}
	case "zones":
		return list(g.shuffled(append(g.some(alone), g.word("a", "b"))))
	case "aliases", "hosts":
		return list(g.some(alone))
	case "disk", "listener":
		return g.some(device)
	}
	return g.shuffled(g.some(entry))
}

var gatewayAttributes = []string{
	"name", "size", "protocol", "query", "note", "port", "tags", "zones", "aliases", "hosts", "disk", "listener", "route", "rule",
}

// spell writes a config in which each attribute means what its seed says.
func spell(seeds map[string]uint64, spelling *rand.Rand) string {
	s := gatewaySettings()
	for _, name := range gatewayAttributes {
		s = s.with(name, generator{rand.New(rand.NewPCG(seeds[name], 0)), spelling}.texts(name)...)
	}
	return s.body(false)
}

// meaning spells a value of the named attribute so that equal meanings read alike. It
// uses nothing of the table.
func meaning(name string, v cty.Value) string {
	switch t := v.Type(); {
	case slices.Contains([]string{"id", "address", "revision", "serial"}, name):
		return ""
	case name == "protocol":
		return strings.ToLower(cmp.Or(tree.Text(v), "tcp"))
	case tree.Zero(v):
		return ""
	case t == cty.String && slices.Contains(foldedAttributes, name):
		return strings.ToLower(v.AsString())
	case t.IsPrimitiveType():
		return strings.TrimSpace(tree.Text(v))
	}
	var parts []string
	for it := v.ElementIterator(); it.Next(); {
		key, part := it.Element()
		if v.Type().IsObjectType() {
			parts = append(parts, meaning(key.AsString(), part))
		} else {
			parts = append(parts, meaning(name, part))
		}
	}
	unordered := v.Type().IsListType() && (name == "zones" || name == "route")
	if unordered || v.Type().IsSetType() {
		slices.Sort(parts)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// plannedGateway makes its updates through a planner.
func plannedGateway(c *cloud) func() resource.Resource {
	return framework.WithPlanner(func() resource.Resource { return &gateway{&server{schema: gatewaySchema(false)}, c} }, strategy.Planner[*machine]{
		Table: gatewayTable(),
		Steps: []strategy.Step[*machine]{framework.OwnUpdate[*machine]("size", "port", "tags", "aliases", "hosts", "disk", "listener", "route")},
		Open:  func(context.Context, string, any) (*machine, error) { return &machine{power: strategy.Running}, nil },
	})
}

func TestACloudThatRespellsAtRandom(t *testing.T) {
	rounds := 12
	if cases, err := strconv.Atoi(os.Getenv("INPLACE_CASES")); err == nil {
		rounds = cases / 30 // a round makes about as many calls as 30 cases do
	}
	seed := fnv.New64a()
	seed.Write([]byte(os.Getenv("INPLACE_CASES_SEED")))
	for host, newServer := range map[string]func(*cloud) tfprotov5.ProviderServer{
		"table":   func(c *cloud) tfprotov5.ProviderServer { return serve(newGateway(c, false), nil) },
		"planner": func(c *cloud) tfprotov5.ProviderServer { return serve(plannedGateway(c), nil) },
		"SDK v2":  func(c *cloud) tfprotov5.ProviderServer { return strategy.Server(gatewayTwin(c)) },
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed.Sum64(), 1))
			c := newCloud()
			c.respells = func() bool { return random.IntN(2) == 0 }
			r, err := engine.New(t.Context(), newServer(c), "inplace_server", "")
			require.NoError(t, err)
			life := &lifetime{T: t, r: r, cloud: c, random: random, seeds: map[string]uint64{}}
			for range rounds {
				life.edit()
				life.apply()
				life.drift()
				life.apply()
				life.importAgain()
			}
		})
	}
}

// A lifetime is one gateway, edited again and again.
type lifetime struct {
	*testing.T
	r      *engine.Resource
	cloud  *cloud
	random *rand.Rand

	seeds  map[string]uint64
	config string
	state  engine.State
}

func (l *lifetime) id() string { return tree.Text(l.state.Get("id")) }

func (l *lifetime) parse(config string) cty.Value {
	v, err := l.r.Config(config)
	require.NoError(l, err)
	return v
}

func (l *lifetime) cloudIsAsConfigured() bool {
	return l.state.Exists() && meaning("", l.cloud.gateways[l.id()]) == meaning("", l.parse(l.config))
}

// edit respells the whole config, and gives up to two attributes a new meaning.
func (l *lifetime) edit() {
	for range l.random.IntN(3) {
		l.seeds[oneOf(l.random, gatewayAttributes...)] = l.random.Uint64()
	}
	l.config = spell(l.seeds, l.random)
}

func (l *lifetime) drift() {
	name := oneOf(l.random, gatewayAttributes...)
	other := l.parse(spell(map[string]uint64{name: l.random.Uint64()}, l.random)).GetAttr(name)
	if name == "protocol" && other.IsNull() {
		other = cty.StringVal("tcp")
	}
	l.cloud.write(l.id(), withField(l.cloud.gateways[l.id()], name, other))
}

func (l *lifetime) apply() {
	unchanged := l.cloudIsAsConfigured()
	res, err := l.r.Run(l.Context(), l.state, l.config)
	require.NoError(l, err, l.config)
	l.state = res.State
	if unchanged {
		require.NotEqual(l, engine.Replace, res.Plan.Action, "%v\n%s", res.Plan.Replace, l.config)
		require.Empty(l, res.Plan.Diagnostics, l.config)
	}
	require.Equal(l, meaning("", l.parse(l.config)), meaning("", l.cloud.gateways[l.id()]), "a change was hidden")
	require.Equal(l, meaning("", l.cloud.gateways[l.id()]), meaning("", l.state.Value), "state is untrue")
	l.requireEmptyPlan(l.state)
}

func (l *lifetime) importAgain() {
	imported, err := l.r.Import(l.Context(), l.id())
	require.NoError(l, err)
	require.NotContains(l, string(imported.Private), "inplace")
	l.requireEmptyPlan(imported)
	if l.random.IntN(4) == 0 {
		l.state = imported
	}
}

func (l *lifetime) requireEmptyPlan(state engine.State) {
	plan, err := l.r.RefreshAndPlan(l.Context(), state, l.config)
	require.NoError(l, err)
	require.Equal(l, engine.NoOp, plan.Action, "%v\n%s\n%#v", plan.Changed, l.config, plan.Prior.Value)
}
