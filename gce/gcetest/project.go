package gcetest

import (
	"encoding/json"

	"google.golang.org/api/compute/v1"
)

func getProject(_ *Cloud, r *request) (json.Marshaler, *failure) {
	return &compute.Project{
		Kind:                  "compute#project",
		Id:                    projectNumber,
		Name:                  r.project,
		SelfLink:              base + "projects/" + r.project,
		DefaultServiceAccount: defaultAccount,
		DefaultNetworkTier:    "PREMIUM",
	}, nil
}

func getZone(_ *Cloud, r *request) (json.Marshaler, *failure) {
	return &compute.Zone{
		Kind:                  "compute#zone",
		Name:                  r.zone,
		Status:                "UP",
		SelfLink:              base + r.zonePath(),
		Region:                base + "projects/" + r.project + "/" + r.inRegion(),
		AvailableCpuPlatforms: platforms,
	}, nil
}
