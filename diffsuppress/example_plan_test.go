package diffsuppress_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// printPlan prints what Terraform would do to take a resource from state to config.
func printPlan(attributes map[string]*schema.Schema, state, config string) {
	driver := strategytest.Driver{Resource: &schema.Resource{Schema: attributes}}
	outcome, err := driver.Plan(context.Background(), state, config)
	if err != nil {
		log.Fatal(err)
	}
	plans := map[strategy.Action]string{strategy.None: "no-op", strategy.Live: "update", strategy.Replace: "replace"}
	fmt.Println(plans[outcome.Action])
}

func Example() {
	attributes := map[string]*schema.Schema{
		"policy": {
			Type:                  schema.TypeString,
			Optional:              true,
			DiffSuppressOnRefresh: true,
			DiffSuppressFunc:      diffsuppress.JSON().Suppress,
		},
	}
	printPlan(attributes, `policy = "[1,2]"`, `policy = "[1, 2]"`)
	printPlan(attributes, `policy = "[1,2]"`, `policy = "[2, 1]"`)
	printPlan(attributes, `policy = "[1,2]"`, `policy = unknown`)
	// Output:
	// no-op
	// update
	// update
}

func ExampleReference() {
	attributes := map[string]*schema.Schema{
		"project": {Type: schema.TypeString, Optional: true},
		"topic": {
			Type:             schema.TypeString,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.Reference().Suppress,
		},
	}
	printPlan(attributes,
		"project = \"shop\"\ntopic = \"projects/shop/topics/t\"",
		"project = \"shop\"\ntopic = \"t\"")
	printPlan(attributes,
		"project = \"shop\"\ntopic = \"projects/test/topics/t\"",
		"project = \"shop\"\ntopic = \"t\"")
	// Output:
	// no-op
	// update
}

func ExampleScopedBy() {
	attributes := map[string]*schema.Schema{
		"group": {Type: schema.TypeString, Optional: true},
		"vault": {
			Type:             schema.TypeString,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.Reference(diffsuppress.ScopedBy("resourceGroups", "group")).Suppress,
		},
	}
	printPlan(attributes,
		"group = \"shop\"\nvault = \"/resourceGroups/shop/vaults/v\"",
		"group = \"shop\"\nvault = \"v\"")
	printPlan(attributes,
		"group = \"shop\"\nvault = \"/resourceGroups/test/vaults/v\"",
		"group = \"shop\"\nvault = \"v\"")
	// Output:
	// no-op
	// update
}

func ExampleWhen() {
	attributes := map[string]*schema.Schema{
		"type": {Type: schema.TypeString, Optional: true},
		"value": {
			Type:             schema.TypeString,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.When(diffsuppress.SiblingIs("type", "CNAME", "NS"), diffsuppress.DNSName().Suppress),
		},
	}
	printPlan(attributes, "type = \"NS\"\nvalue = \"a.\"", "type = \"NS\"\nvalue = \"A\"")
	printPlan(attributes, "type = \"TXT\"\nvalue = \"a.\"", "type = \"TXT\"\nvalue = \"A\"")
	// Output:
	// no-op
	// update
}

func ExampleSiblingIs() {
	attributes := map[string]*schema.Schema{
		"autoscale": {Type: schema.TypeBool, Optional: true},
		"nodes": {
			Type:             schema.TypeInt,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.When(diffsuppress.SiblingIs("autoscale", "true"), diffsuppress.AfterCreate()),
		},
	}
	printPlan(attributes, "autoscale = true\nnodes = 7", "autoscale = true\nnodes = 3")
	printPlan(attributes, `nodes = 7`, `nodes = 3`)
	// Output:
	// no-op
	// update
}

func ExampleSiblingIsNot() {
	attributes := map[string]*schema.Schema{
		"snapshot": {Type: schema.TypeString, Optional: true},
		"engine": {
			Type:             schema.TypeString,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.When(diffsuppress.SiblingIsNot("snapshot", ""), diffsuppress.UnsetKeeps()),
		},
	}
	printPlan(attributes, "snapshot = \"s\"\nengine = \"pg\"", `snapshot = "s"`)
	printPlan(attributes, `engine = "pg"`, "")
	// Output:
	// no-op
	// update
}

func ExampleSiblingMatches() {
	caseless := diffsuppress.SiblingMatches("engine", func(engine string) bool { return strings.HasPrefix(engine, "oracle") })
	attributes := map[string]*schema.Schema{
		"engine": {Type: schema.TypeString, Optional: true},
		"database": {
			Type:             schema.TypeString,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.When(caseless, diffsuppress.CaseInsensitive().Suppress),
		},
	}
	printPlan(attributes,
		"engine = \"oracle-ee\"\ndatabase = \"SHOP\"",
		"engine = \"oracle-ee\"\ndatabase = \"shop\"")
	// Output:
	// no-op
}

func ExampleAny() {
	attributes := map[string]*schema.Schema{
		"tier": {
			Type:             schema.TypeString,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.Any(diffsuppress.UnsetIs("STANDARD"), diffsuppress.CaseInsensitive().Suppress),
		},
	}
	printPlan(attributes, `tier = "STANDARD"`, "")
	printPlan(attributes, `tier = "STANDARD"`, `tier = "standard"`)
	printPlan(attributes, `tier = "STANDARD"`, `tier = "premium"`)
	// Output:
	// no-op
	// no-op
	// update
}

func ExampleAll() {
	hasMinor := func(_, _, new string, _ *schema.ResourceData) bool { return strings.Contains(new, ".") }
	attributes := map[string]*schema.Schema{
		"version": {
			Type:             schema.TypeString,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.All(hasMinor, diffsuppress.Version().Suppress),
		},
	}
	printPlan(attributes, `version = "1.2.7"`, `version = "1.2"`)
	printPlan(attributes, `version = "1.2.7"`, `version = "1"`)
	// Output:
	// no-op
	// update
}

func ExampleUnsetIs() {
	attributes := map[string]*schema.Schema{
		"ttl": {
			Type:             schema.TypeInt,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.UnsetIs("300"),
		},
	}
	printPlan(attributes, `ttl = 300`, "")
	printPlan(attributes, `ttl = 60`, "")
	printPlan(attributes, `ttl = 300`, `ttl = 0`)
	// Output:
	// no-op
	// update
	// update
}

func ExampleUnsetKeeps() {
	attributes := map[string]*schema.Schema{
		"window": {
			Type:             schema.TypeString,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.UnsetKeeps(),
		},
	}
	printPlan(attributes, `window = "03:00"`, "")
	printPlan(attributes, `window = "03:00"`, `window = ""`)
	// Output:
	// no-op
	// update
}

func ExampleAfterCreate() {
	attributes := map[string]*schema.Schema{
		"initial_nodes": {
			Type:             schema.TypeInt,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.AfterCreate(),
		},
	}
	printPlan(attributes, `initial_nodes = 3`, `initial_nodes = 5`)
	// Output:
	// no-op
}

func ExampleMasked() {
	attributes := map[string]*schema.Schema{
		"token": {
			Type:             schema.TypeString,
			Optional:         true,
			DiffSuppressFunc: diffsuppress.Masked("****"),
		},
	}
	printPlan(attributes, `token = "********42"`, `token = "secret-42"`)
	printPlan(attributes, `token = "********42"`, `token = "secret-43"`)
	// Output:
	// no-op
	// update
}

func ExampleServerKeys() {
	attributes := map[string]*schema.Schema{
		"labels": {
			Type:             schema.TypeMap,
			Optional:         true,
			Elem:             &schema.Schema{Type: schema.TypeString},
			DiffSuppressFunc: diffsuppress.ServerKeys("goog-*"),
		},
	}
	printPlan(attributes, `labels = {app = "web", goog-id = "7"}`, `labels = {app = "web"}`)
	printPlan(attributes, `labels = {app = "web", team = "ops"}`, `labels = {app = "web"}`)
	// Output:
	// no-op
	// update
}

func ExampleUnordered() {
	attributes := map[string]*schema.Schema{
		"hosts": {
			Type:             schema.TypeSet,
			Optional:         true,
			Elem:             &schema.Schema{Type: schema.TypeString},
			DiffSuppressFunc: diffsuppress.Unordered(diffsuppress.DNSName()),
		},
	}
	printPlan(attributes, `hosts = ["a.", "b."]`, `hosts = ["B", "A"]`)
	printPlan(attributes, `hosts = ["a.", "b."]`, `hosts = ["B", "A", "C"]`)
	// Output:
	// no-op
	// update
}

func ExampleUnorderedBlocks() {
	rule := &schema.Resource{Schema: map[string]*schema.Schema{
		"ports": {Type: schema.TypeString, Required: true},
	}}
	attributes := map[string]*schema.Schema{
		"rule": {
			Type:             schema.TypeList,
			Optional:         true,
			Elem:             rule,
			DiffSuppressFunc: diffsuppress.UnorderedBlocks(rule, map[string]diffsuppress.Equivalence{"ports": diffsuppress.PortRange()}),
		},
	}
	printPlan(attributes,
		"rule { ports = \"22-22\" }\nrule { ports = \"80-80\" }",
		"rule { ports = \"80\" }\nrule { ports = \"22\" }")
	// Output:
	// no-op
}

func ExampleMissingBlock() {
	logging := &schema.Resource{Schema: map[string]*schema.Schema{
		"level": {Type: schema.TypeString, Optional: true},
	}}
	attributes := map[string]*schema.Schema{
		"logging": {
			Type:             schema.TypeList,
			Optional:         true,
			MaxItems:         1,
			Elem:             logging,
			DiffSuppressFunc: diffsuppress.MissingBlock(logging, map[string]string{"level": "info"}),
		},
	}
	printPlan(attributes, `logging { level = "info" }`, "")
	printPlan(attributes, `logging { level = "debug" }`, "")
	// Output:
	// no-op
	// update
}
