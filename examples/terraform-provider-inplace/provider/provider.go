// Package provider is the example provider: its settings and its cloud clients.
// Each resource is in a package of its own.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/ec2instance"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/gceinstance"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/launchconfiguration"
	"github.com/inplace/inplace/strategy"
)

// New returns the provider.
func New() *schema.Provider {
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"endpoint": {
				Type: schema.TypeString, Optional: true, ValidateFunc: validation.IsURLWithHTTPorHTTPS,
				Description: "The URL of a fake cloud. With it, the provider uses dummy credentials and contacts nothing else.",
			},
			"region":  {Type: schema.TypeString, Optional: true, Description: "The AWS or Google Cloud region."},
			"project": {Type: schema.TypeString, Optional: true, Description: "The Google Cloud project."},
			"max_action": {
				Type: schema.TypeString, Optional: true,
				Description: `The costliest change that a plan may make to any resource: "live", "stop" or "replace".`,
			},
		},
		ResourcesMap: map[string]*schema.Resource{
			"inplace_ec2_instance":         ec2instance.Resource(),
			"inplace_gce_instance":         gceinstance.Resource(),
			"inplace_launch_configuration": launchconfiguration.Resource(),
		},
		ConfigureContextFunc: configure,
	}
}

func configure(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
	// An unknown value reads as "", which here means the real cloud, or no limit.
	for _, name := range []string{"endpoint", "max_action"} {
		if config := d.GetRawConfig(); !config.IsNull() && !config.GetAttr(name).IsKnown() {
			return nil, diag.Errorf("the provider's %s must be known before the plan; apply what it depends on first", name)
		}
	}
	ceiling, err := strategy.ParseCeiling(d.Get("max_action").(string))
	if err != nil {
		return nil, diag.Errorf("the provider's max_action: %v", err)
	}
	region, project := d.Get("region").(string), d.Get("project").(string)
	if endpoint := d.Get("endpoint").(string); endpoint != "" {
		return newMeta(fakeCloud(endpoint, region, project), region, ceiling), nil
	}
	return newMeta(realCloud(region, project), region, ceiling), nil
}
