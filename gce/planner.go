package gce

import (
	"context"
	"slices"

	"github.com/inplace/inplace/internal/meta"
	"github.com/inplace/inplace/strategy"
)

// Planner returns [Table] with a step for each change that it makes in place.
// client finds the API in the provider's meta value. A step whose attributes the
// schema lacks is dropped.
//
// Each step reads the instance first, and changes only what the plan does: labels,
// metadata and tags that others have added since are kept.
func Planner[M any](client func(meta M) API) strategy.Planner[*Instance] {
	return strategy.Planner[*Instance]{
		Table: Table(client),
		Steps: slices.Concat(
			[]step{
				carry(labels, step{Name: "set labels", For: []string{"labels"}}),
				carry(metadata, step{Name: "set metadata", For: []string{"metadata"}}),
				carry(tags, step{Name: "set tags", For: []string{"tags"}}),
				carry(deletionProtection, step{Name: "set deletion protection", For: []string{"deletion_protection"}}),
				carry(otherProperties, step{Name: "update properties", For: []string{"description", "can_ip_forward"}}),
				carry(resourcePolicies, step{Name: "set resource policies", For: []string{"resource_policies"}}),
				resourceTagsStep(),
			},
			hardwareSteps(),
			[]step{
				carry(serviceAccount, step{Name: "set service account", For: []string{"service_account"}}),
				carry(shield, step{Name: "set Shielded VM options", For: []string{"shielded_instance_config"}}),
				carry(display, step{Name: "set display device", For: []string{"enable_display"}}),
			},
			diskSteps(),
			networkSteps(),
		),
		Open: func(_ context.Context, id string, untyped any) (*Instance, error) {
			m, err := meta.As[M](untyped)
			if err != nil {
				return nil, err
			}
			return open(client(m), id)
		},
	}
}
