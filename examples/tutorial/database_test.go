package main

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// A databaseClient is a cloud with one database, which is never stopped.
type databaseClient struct{ size string }

type database struct {
	strategy.NoPower
	client *databaseClient
}

func openDatabase(_ context.Context, client *databaseClient, _ strategy.Resource) (database, error) {
	return database{client: client}, nil
}

func (db database) size(context.Context) (string, error) { return db.client.size, nil }

func (db database) resize(_ context.Context, size string) error {
	db.client.size = size
	return nil
}

var databasePlanner = strategy.Planner[database]{
	Table: strategy.Table{
		Noun: "database",
		Rules: []strategy.Rule{
			strategy.On("size").Live().Warn("a resize drops open connections"),
		},
	},
	OpenResource: strategy.WithMeta(openDatabase),
	Steps: []strategy.Step[database]{
		strategy.Setting[database, string]{
			Attr:  strategy.Attr[string]("size"),
			Read:  database.size,
			Write: database.resize,
		}.Step("resize"),
	},
}

func resourceDatabase() *schema.Resource {
	return databasePlanner.MustAttach(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"size": {Type: schema.TypeString, Required: true},
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(d.Set("size", meta.(*databaseClient).size))
		},
	})
}

func TestDatabaseIsResizedWithNoStop(t *testing.T) {
	driver := strategytest.Driver{Resource: resourceDatabase(), Meta: &databaseClient{size: "small"}}
	driver.Check(t, strategytest.Change{
		Name:    "new size",
		State:   `size = "small"`,
		Config:  `size = "large"`,
		Want:    strategy.Live,
		Message: "a resize drops open connections",
		Apply:   true,
	})
}
