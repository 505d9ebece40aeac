package strategy_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

type (
	attrTier string
	attrDisk struct {
		Name string `cty:"name"`
		GB   *int32 `cty:"gb"`
		note string // a field with no tag is left alone
	}
	attrBoot struct {
		Secure bool `cty:"secure"`
	}
)

func attrResource() *schema.Resource {
	boot := tableBlocks(schema.TypeList, tableFields{"secure": tableAttr(schema.TypeBool), "mode": tableAttr(schema.TypeString)})
	boot.MaxItems = 1
	return tableResource(tableFields{
		"tier":   {Type: schema.TypeString, Optional: true, Default: "basic"},
		"count":  tableAttr(schema.TypeInt),
		"weight": tableAttr(schema.TypeFloat),
		"groups": tableStrings(schema.TypeSet),
		"tags":   tableStrings(schema.TypeMap),
		"disk":   tableBlocks(schema.TypeList, tableFields{"name": tableAttr(schema.TypeString), "gb": tableAttr(schema.TypeInt)}),
		"boot":   boot,
	})
}

// attrPlan plans a change of count, whose rule has a condition that calls read.
func attrPlan(t *testing.T, state, config string, want strategy.Action, message string, read func(strategy.Change)) {
	t.Helper()
	ran := false
	condition := strategy.If("it is read", func(c strategy.Change) bool {
		ran = true
		read(c)
		return true
	})
	r := tableOf(strategy.On("count").When(condition).Stop("x")).MustAttach(attrResource())
	strategytest.Driver{Resource: r}.Check(t, strategytest.Change{Name: "plan", State: state + "\ncount = 1", Config: config + "\ncount = 300", Want: want, Message: message})
	assert.True(t, ran)
}

func TestAttrReadsEveryKindOfValue(t *testing.T) {
	state := "tier = \"gold\"\ntags = {a = \"1\"}\ndisk {\nname = \"a\"\ngb = 1\n}"
	config := "weight = 0.5\ngroups = [\"b\", \"a\"]\ntags = {\"a.b\" = \"2\"}\ndisk {\nname = \"a\"\ngb = 2\n}\ndisk { name = \"b\" }\nboot { secure = true }"
	attrPlan(t, state, config, strategy.Stop, "will be stopped", func(c strategy.Change) {
		tier := strategy.Attr[attrTier]("tier")
		assert.Equal(t, []attrTier{"gold", "basic", ""}, []attrTier{tier.Old(c), tier.New(c), tier.Config(c)})
		assert.True(t, tier.Changed(c))
		assert.Nil(t, strategy.Attr[*string]("tier").Config(c))
		assert.Equal(t, uint16(300), strategy.Attr[uint16]("count").New(c))
		assert.Equal(t, 0.5, strategy.Attr[float64]("weight").New(c))
		assert.Equal(t, []string{"a", "b"}, strategy.Attr[[]string]("groups").New(c))
		assert.Equal(t, map[attrTier]string{"a": "1"}, strategy.Attr[map[attrTier]string]("tags").Old(c))
		assert.Equal(t, "2", strategy.Attr[string]("tags.a.b").New(c))
		assert.Equal(t, "b", strategy.Attr[string]("disk.1.name").New(c))
		assert.Empty(t, strategy.Attr[string]("disk.1.name").Old(c))

		two := int32(2)
		assert.Equal(t, []attrDisk{{Name: "a", GB: &two}, {Name: "b"}}, strategy.Attr[[]attrDisk]("disk").Config(c))
		assert.Equal(t, attrBoot{Secure: true}, strategy.Attr[attrBoot]("boot").New(c))
		assert.Nil(t, strategy.Attr[*attrBoot]("boot").Old(c))
		for _, secure := range []strategy.Attr[bool]{"boot.secure", "boot.*.secure", "boot.0.secure"} {
			assert.True(t, secure.New(c), secure)
		}
		var names []string
		for _, disk := range c.At("disk").Elements() {
			names = append(names, strategy.Attr[string]("disk.*.name").New(disk.Get("gb")), strategy.Attr[string]("disk.name").New(disk))
		}
		assert.Equal(t, []string{"a", "a", "b", "b"}, names)
	})
}

func TestAttrMisuseIsAnError(t *testing.T) {
	for want, read := range map[string]func(strategy.Change){
		`no attribute "teir"; did you mean "tier"?`:                    func(c strategy.Change) { strategy.Attr[string]("teir").New(c) },
		"tier is of type string, and cannot be read as int":            func(c strategy.Change) { strategy.Attr[int]("tier").New(c) },
		"disk.*.gb has a value in each element of disk":                func(c strategy.Change) { strategy.Attr[int]("disk.*.gb").New(c) },
		"count: the number is too large, too small or too precise for": func(c strategy.Change) { strategy.Attr[int8]("count").New(c) },
	} {
		attrPlan(t, "", "", strategy.Refuse, want, read)
	}
}

func TestOnlyANewValueThatIsReadMakesAConditionWait(t *testing.T) {
	const unknowns = "tier = unknown\nboot {\nsecure = true\nmode = unknown\n}"
	attrPlan(t, "", unknowns, strategy.Stop, "will be stopped", func(c strategy.Change) {
		strategy.Attr[string]("tier").Old(c)
		strategy.Attr[attrBoot]("boot").New(c)
	})
	attrPlan(t, "", unknowns, strategy.Stop, "may be stopped", func(c strategy.Change) { strategy.Attr[string]("tier").New(c) })
}

func TestAttrIf(t *testing.T) {
	doubles := strategy.Attr[int]("disk.*.gb").If("it doubles", func(old, new int) bool { return new >= 2*old })
	disks := func(a, b string) string { return "disk { gb = " + a + " }\ndisk { gb = " + b + " }" }
	strategytest.Driver{Resource: tableOf(strategy.On("disk.*.gb").When(doubles).Stop("x")).MustAttach(attrResource())}.Check(t,
		strategytest.Change{Name: "the second doubles", State: disks("10", "1"), Config: disks("10", "2"), Want: strategy.Stop},
		strategytest.Change{Name: "neither does", State: disks("1", "10"), Config: disks("1", "11"), Want: strategy.Live},
	)
}

func TestAttrsAreCheckedAtConstruction(t *testing.T) {
	type unexported struct {
		name string `cty:"name"` //nolint:unused // it is the mistake
	}
	for want, attr := range map[string]strategy.AnyAttr{
		`no attribute "teir"; did you mean "tier"?`:              strategy.Attr[string]("teir"),
		"count is of type number, and cannot be read as string":  strategy.Attr[string]("count"),
		"weight is of type float, and cannot be read as int":     strategy.Attr[int]("weight"),
		"groups.* is of type string, and cannot be read as bool": strategy.Attr[[]bool]("groups"),
		"tags is of type map of string, and cannot be read as":   strategy.Attr[[]string]("tags"),
		"disk is of type list of object, and cannot be read as":  strategy.Attr[attrDisk]("disk"),
		`disk.* has no field "secure"`:                           strategy.Attr[[]attrBoot]("disk"),
		"which is not exported":                                  strategy.Attr[[]unexported]("disk"),
		"an attribute in Reads is nil":                           nil,
	} {
		condition := strategy.If("x", func(strategy.Change) bool { return true }).Reads(attr)
		assert.ErrorContains(t, tableOf(strategy.On("tier").Unless(condition).Stop("x")).Attach(attrResource()), want)

		step := clusterStep("set tier", "tier")
		step.Reads = []strategy.AnyAttr{attr}
		_, err := strategy.Planner[*cluster]{Table: tableOf(), Steps: []strategy.Step[*cluster]{step}}.Bind(strategy.ResourceShape(attrResource()))
		assert.ErrorContains(t, err, want)
	}
	wrong := strategy.Attr[bool]("tier").If("x", func(_, _ bool) bool { return true })
	assert.ErrorContains(t, tableOf(strategy.On("count").When(wrong).Stop("x")).Attach(attrResource()), "rule on count: tier is of type string")
}

func TestAStepIsTestedFromABeforeAndAnAfter(t *testing.T) {
	step := clusterStep("resize", "size")
	cs, err := step.Changes(strategy.Between(clusterSpec{Size: "s", Region: "a"}, clusterSpec{Size: "l", Region: "b"}))
	require.NoError(t, err)
	assert.True(t, cs.Has("size"))
	assert.False(t, cs.Has("region"), "the step is not for it")
	c := new(cluster)
	require.NoError(t, step.Do(context.Background(), c, cs))
	require.NoError(t, step.Undo(context.Background(), c, cs))
	assert.Equal(t, []string{"resize l", "resize s"}, c.log)

	_, err = step.Changes(strategy.Between(attrBoot{}, attrBoot{}))
	assert.ErrorContains(t, err, `step "resize": no attribute "size"`)
	_, err = step.Changes(strategy.Request{})
	assert.ErrorContains(t, err, "object")
}

func TestANumberTooLargeForAFloat32IsAMistake(t *testing.T) {
	type spec struct {
		Ratio float64 `cty:"ratio"`
	}
	changes, err := strategy.Step[*vm]{For: []string{"ratio"}}.Changes(strategy.Between(spec{1}, spec{1e40}))
	require.NoError(t, err)
	assert.PanicsWithError(t, "ratio: the number is too large, too small or too precise for the type float32", func() {
		strategy.Attr[float32]("ratio").New(changes)
	})
}
