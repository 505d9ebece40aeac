package strategy_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
)

func TestPlanOrder(t *testing.T) {
	const disk, tag, typ, script = 0, 1, 2, 3
	type steps = []strategy.Step[*vm]
	all := vmSpec{Tag: "t", Type: "big", Script: "s", Disk: 2}
	wanting := func(s vmSpec, want string) vmSpec { s.Want = want; return s }
	for _, tt := range []struct {
		name  string
		edit  func(steps)
		found strategy.Power
		new   vmSpec
		want  string
	}{
		{"a live change needs no stop", nil, strategy.Running, vmSpec{Tag: "t"}, "tag"},
		{"a None change needs nothing", nil, strategy.Running, vmSpec{Allow: true}, ""},
		{"one stop holds all that needs it, and the irreversible goes last", nil, strategy.Running, all, "tag stop type script start disk"},
		{"a stopped machine stays stopped", nil, strategy.Stopped, all, "tag type script disk"},
		{"a suspended machine ends suspended", nil, strategy.Suspended, vmSpec{Type: "big"}, "stop type start suspend"},
		{"a suspended machine resumes", nil, strategy.Suspended, vmSpec{Want: "Running"}, "resume"},
		{"a config that wants it stopped gets no start", nil, strategy.Running, wanting(all, "terminated"), "tag stop type script disk"},
		{"nothing that can wait delays a start", nil, strategy.Stopped, wanting(all, "running"), "type script start tag disk"},
		{"After", func(s steps) { s[typ].After = []string{"script"} }, strategy.Running, all, "tag stop script type start disk"},
		{"an order holds through a step that does not run", func(s steps) { s[typ].After, s[tag].After = []string{"tag"}, []string{"script"} },
			strategy.Running, vmSpec{Type: "big", Script: "s"}, "stop script type start"},
		{"a live step between two stopped ones is inside", func(s steps) { s[tag].After, s[tag].Before = []string{"type"}, []string{"script"} },
			strategy.Running, all, "stop type tag script start disk"},
		{"before the downtime, even if irreversible", func(s steps) { s[disk].Before = []string{strategy.Downtime} }, strategy.Running, all, "tag disk stop type script start"},
		{"after the downtime", func(s steps) { s[tag].After = []string{strategy.Downtime} }, strategy.Running, all, "stop type script start tag disk"},
		{"a stopped machine is started for a step that needs it", func(s steps) { s[tag].Needs = strategy.Running }, strategy.Stopped, all, "type script start tag stop disk"},
		{"such a step goes first if the machine is to stay down", func(s steps) { s[disk].Needs = strategy.Running },
			strategy.Running, wanting(all, "stopped"), "tag disk stop type script"},
		{"a step that interrupts asks for no stop", func(s steps) { s[typ].Interrupts = true }, strategy.Running, vmSpec{Tag: "t", Type: "big"}, "tag type"},
		{"a step that may start the machine ends the stop", func(s steps) { s[typ].Interrupts, s[typ].Needs = true, strategy.Stopped },
			strategy.Running, all, "tag stop script type start disk"},
		{"of two irreversible steps, the one that holds nothing up goes last", func(s steps) { s[tag].Undo, s[4].After = nil, []string{"tag"} },
			strategy.Running, vmSpec{Tag: "t", Disk: 2, Password: "p"}, "tag password disk"},
		{"When", func(s steps) { s[script].When = func(cs strategy.Changes) bool { return !cs.At("type").Changed() } }, strategy.Running, all, "tag stop type start disk"},
		{"irreversible for these values", func(s steps) { s[typ].Irreversible = func(cs strategy.Changes) bool { return cs.Has("type") } },
			strategy.Running, all, "tag stop script type start disk"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			p := vmPlanner()
			if tt.edit != nil {
				tt.edit(p.Steps)
			}
			u, dec, err := vmDecide(t.Context(), t, p, vmSpec{}, tt.new)
			require.NoError(t, err)
			plan, err := u.Plan(dec, tt.found)
			require.NoError(t, err)
			assert.Equal(t, tt.want, strings.Join(plan.Steps(), " "))
		})
	}
}

func TestPlanDeeperStop(t *testing.T) {
	p := vmPlanner()
	p.Table.DeeperStops = []strategy.Power{"deallocated"}
	p.Table.Rules = append(p.Table.Rules, strategy.On("script").Stop("the host must be released").To("deallocated"))
	for found, want := range map[strategy.Power]string{
		strategy.Running: "stop (deallocated), type, script, start",
		strategy.Stopped: "stop (deallocated), type, script, start, stop",
		"deallocated":    "type, script",
	} {
		u, dec, err := vmDecide(t.Context(), t, p, vmSpec{}, vmSpec{Type: "big", Script: "s"})
		require.NoError(t, err)
		plan, err := u.Plan(dec, found)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(plan.Steps(), ", "), "found %s", found)
	}
	_, _, err := vmDecide(t.Context(), t, p, vmSpec{}, vmSpec{Script: "s", Want: "stopped"})
	assert.ErrorContains(t, err, "would take a second stop", "the plan fails, not the apply")
}

func TestPlannerMistakes(t *testing.T) {
	type planner = strategy.Planner[*vm]
	for _, tt := range []struct {
		want string
		edit func(*planner)
	}{
		{"tag: the table changes it in place, but no step is for it", func(p *planner) { p.Steps[1].For = []string{"disk"} }},
		{`step "tag": no attribute "tagg"; did you mean "tag"?`, func(p *planner) { p.Steps[1].For = []string{"tag", "tagg"} }},
		{`no step is named "scrip"; did you mean "script"?`, func(p *planner) { p.Steps[1].After = []string{"scrip"} }},
		{`steps "tag", "type": their order is a cycle`, func(p *planner) { p.Steps[1].After, p.Steps[2].After = []string{"type"}, []string{"tag"} }},
		{`step "tag": the name is used twice`, func(p *planner) { p.Steps[0].Name = "tag" }},
		{`step "tag" for tag: Name, For and Do are required`, func(p *planner) { p.Steps[1].Do = nil }},
		{`step "stop": the name stands for`, func(p *planner) { p.Steps[1].Name = "stop" }},
		{`step "(downtime)": the name stands for`, func(p *planner) { p.Steps[1].Name = strategy.Downtime }},
		{`RecoveryTimeout: it is negative`, func(p *planner) { p.RecoveryTimeout = -1 }},
		{`Needs must be`, func(p *planner) { p.Steps[1].Needs = strategy.Suspended }},
		{`no Stop rule on tag warns of that`, func(p *planner) { p.Steps[1].Needs = strategy.Stopped }},
		{`no Stop rule on tag warns of that`, func(p *planner) { p.Steps[1].Interrupts = true }},
		{`step "tag" must run outside the stop`, func(p *planner) {
			p.Steps[1].Needs, p.Steps[1].After, p.Steps[1].Before = strategy.Running, []string{"type"}, []string{"script"}
		}},
		{`step "type" must run outside the stop`, func(p *planner) { p.Steps[2].Before = []string{strategy.Downtime} }},
	} {
		p := vmPlanner()
		tt.edit(&p)
		_, err := p.Bind(vmShape())
		assert.ErrorContains(t, err, tt.want)
	}

	_, err := strategy.Planner[strategy.Machine]{Table: vmPlanner().Table}.Bind(vmShape())
	assert.ErrorContains(t, err, "must implement strategy.Marker")
	assert.ErrorContains(t, err, "script: the table changes it in place", "all are reported at once")

	p := vmPlanner()
	absent := vmStep("absent", "no_such")
	absent.Optional = true
	p.Steps, p.Steps[1].After = append(p.Steps, absent), []string{"absent"}
	_, err = p.Bind(vmShape())
	assert.NoError(t, err, "an optional step may be for what the schema lacks")
}

func TestPlanRefuses(t *testing.T) {
	p := vmPlanner()
	p.Table.Rules = append(p.Table.Rules, strategy.On("disk").When(strategy.Shrinks).Replace("it cannot shrink"), strategy.On("tag").When(strategy.Unsets).Stop("x"))
	u, dec, err := vmDecide(t.Context(), t, p, vmSpec{Disk: 2}, vmSpec{Disk: 1})
	require.NoError(t, err)
	_, err = u.Plan(dec, strategy.Running)
	assert.ErrorContains(t, err, "instance i-1 cannot be updated in place (disk: it cannot shrink)")

	other, dec, err := vmDecide(t.Context(), t, p, vmSpec{}, vmSpec{Tag: "t"})
	require.NoError(t, err)
	_, err = u.Plan(dec, strategy.Running)
	assert.ErrorContains(t, err, "another table")
	_, err = other.Plan(dec, strategy.Changing)
	assert.ErrorContains(t, err, `is "changing"`)

	p.Steps[1].Needs = strategy.Stopped
	_, _, err = vmDecide(t.Context(), t, p, vmSpec{}, vmSpec{Tag: "t"})
	assert.ErrorContains(t, err, "a stop that the table did not announce")

	p.Steps[1].When = func(strategy.Changes) bool { panic("oops") }
	_, _, err = vmDecide(t.Context(), t, p, vmSpec{}, vmSpec{Tag: "t"})
	assert.ErrorContains(t, err, `step "tag": panic: oops`)

	_, _, err = vmDecide(t.Context(), t, p, vmSpec{}, vmSpec{Want: "asleep"})
	assert.ErrorContains(t, err, "want: the value is not a power state")
}

// TestPlanProperties checks plans for random graphs against the definitions,
// which it works out for itself by depth-first search.
func TestPlanProperties(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 4))
	planned, refused := 0, 0
	for round := range 1500 {
		n := 1 + rng.IntN(8)
		needs, runs, after := make([]strategy.Power, n), make([]bool, n), make([][]int, n)
		types, old, new := map[string]cty.Type{}, map[string]cty.Value{}, map[string]cty.Value{}
		p, rank := strategy.Planner[*vm]{}, rng.Perm(n)
		for i := range n {
			name := fmt.Sprint("a", i)
			runs[i] = rng.IntN(4) > 0
			types[name], old[name], new[name] = cty.Bool, cty.False, cty.BoolVal(runs[i])
			step, rule := vmStep(name, name), strategy.On(name).Live()
			switch rng.IntN(6) {
			case 0, 1:
				needs[i], rule = strategy.Stopped, strategy.On(name).Stop("x")
			case 2:
				needs[i], step.Needs = strategy.Running, strategy.Running
			}
			if rng.IntN(4) == 0 {
				step.Undo = nil
			}
			for j := range n {
				if rank[j] < rank[i] && rng.IntN(4) == 0 {
					after[i], step.After = append(after[i], j), append(step.After, fmt.Sprint("a", j))
				}
			}
			p.Steps, p.Table.Rules = append(p.Steps, step), append(p.Table.Rules, rule)
		}
		var follows func(i, j int) bool
		follows = func(i, j int) bool {
			return slices.ContainsFunc(after[i], func(k int) bool { return k == j || follows(k, j) })
		}
		some := func(test func(j int) bool) bool { return slices.ContainsFunc(rank, test) }
		between := func(i int, counts func(int) bool) bool {
			return some(func(j int) bool { return counts(j) && needs[j] == strategy.Stopped && follows(i, j) }) &&
				some(func(j int) bool { return counts(j) && needs[j] == strategy.Stopped && follows(j, i) })
		}

		u, err := p.Bind(strategy.Shape{Type: cty.Object(types)})
		impossible := some(func(i int) bool { return needs[i] == strategy.Running && between(i, func(int) bool { return true }) })
		require.Equal(t, impossible, err != nil, "round %d: %v", round, err)
		if impossible {
			refused++
			continue
		}
		planFor := func(found strategy.Power) ([]string, error) {
			dec, err := u.Decide(t.Context(), strategy.Request{Old: cty.ObjectVal(old), New: cty.ObjectVal(new)})
			require.NoError(t, err)
			plan, err := u.Plan(dec, found)
			if err != nil {
				return nil, err
			}
			return plan.Steps(), nil
		}
		for _, found := range []strategy.Power{strategy.Running, strategy.Stopped} {
			steps, err := planFor(found)
			about := fmt.Sprintf("round %d from %s: %v", round, found, steps)
			if err != nil {
				// Running, stopped, running, and then stopped again.
				up := func(test func(int) bool) bool {
					return some(func(j int) bool { return runs[j] && needs[j] == strategy.Running && test(j) })
				}
				down := func(test func(int) bool) bool {
					return some(func(j int) bool { return runs[j] && needs[j] == strategy.Stopped && test(j) })
				}
				require.Equal(t, strategy.Stopped, found, about)
				require.True(t, up(func(i int) bool { return down(func(j int) bool { return follows(j, i) }) }), about)
				require.True(t, up(func(i int) bool { return down(func(j int) bool { return follows(i, j) }) }), about)
				continue
			}
			planned++
			again, _ := planFor(found)
			require.Equal(t, steps, again, about)

			power, stops, at := found, 0, map[int]int{}
			for position, name := range steps {
				var i int
				switch name {
				case "stop":
					power, stops = strategy.Stopped, stops+1
				case "start":
					power = strategy.Running
				default:
					_, err := fmt.Sscanf(name, "a%d", &i)
					require.NoError(t, err)
					at[i] = position
					require.True(t, needs[i] == "" || needs[i] == power, "%s: %s is in the wrong power state", about, name)
					if found == strategy.Running && power == strategy.Stopped && needs[i] == "" {
						require.True(t, between(i, func(j int) bool { return runs[j] }), "%s: %s could be outside the stop", about, name)
					}
				}
			}
			require.LessOrEqual(t, stops, 1, about)
			require.Equal(t, found, power, about)
			require.Equal(t, slices.Contains(steps, "start"), some(func(j int) bool { return runs[j] && needs[j] != "" && needs[j] != found }), about)
			for i := range n {
				_, ran := at[i]
				require.Equal(t, runs[i], ran, about)
				for j := range at {
					require.False(t, ran && follows(i, j) && at[i] < at[j], "%s: a%d must follow a%d", about, i, j)
				}
			}
		}
	}
	assert.Greater(t, planned, 2000)
	assert.Positive(t, refused)
}

func TestStepForOneKeyCarriesOnlyThatKey(t *testing.T) {
	shape := strategy.Shape{Type: cty.Object(map[string]cty.Type{"tags": cty.Map(cty.String)})}
	for _, tt := range []struct {
		name, step string
		other      strategy.Rule
		carried    bool
	}{
		{"the other keys need no call", "tags.role", strategy.On("tags").None(), true},
		{"the step is for another key", "tags.name", strategy.On("tags").None(), false},
		{"the other keys change in place too", "tags.role", strategy.On("tags").Live(), false},
	} {
		_, err := strategy.Planner[*vm]{
			Table: strategy.Table{Rules: []strategy.Rule{strategy.On("tags.role").Live(), tt.other}},
			Steps: []strategy.Step[*vm]{vmStep("tag", tt.step)},
		}.Bind(shape)
		if tt.carried {
			assert.NoError(t, err, tt.name)
		} else {
			assert.ErrorContains(t, err, "no step is for it", tt.name)
		}
	}
}
