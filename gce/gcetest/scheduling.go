package gcetest

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"
)

// putScheduling replaces the scheduling options: what is left out takes its default.
func putScheduling(spec *compute.Instance, in *compute.Scheduling) *failure {
	s := copyOf(in)
	s.ProvisioningModel = cmp.Or(s.ProvisioningModel, "STANDARD")
	if s.InstanceTerminationAction == "INSTANCE_TERMINATION_ACTION_UNSPECIFIED" {
		s.InstanceTerminationAction = ""
	}
	if s.ProvisioningModel == "SPOT" {
		s.Preemptible = true
		s.InstanceTerminationAction = cmp.Or(s.InstanceTerminationAction, "STOP")
	}
	if s.Preemptible {
		s.OnHostMaintenance = cmp.Or(s.OnHostMaintenance, "TERMINATE")
	}
	s.OnHostMaintenance = cmp.Or(s.OnHostMaintenance, "MIGRATE")
	s.AutomaticRestart = cmp.Or(s.AutomaticRestart, googleapi.Bool(!s.Preemptible))
	s.NodeAffinities = copyEach(s.NodeAffinities)
	spec.Scheduling = s
	return checkScheduling(s)
}

func checkScheduling(s *compute.Scheduling) *failure {
	const field = "resource.scheduling."
	const day = 24 * 60 * 60
	limited := s.MaxRunDuration != nil || s.TerminationTime != ""
	switch _, badTime := time.Parse(time.RFC3339, s.TerminationTime); {
	case s.Preemptible && *s.AutomaticRestart:
		return invalid(field+"preemptible", true, "Scheduling must have preemptible be false when AutomaticRestart is true.")
	case s.Preemptible && s.OnHostMaintenance != "TERMINATE":
		return invalid(field+"preemptible", true, "Scheduling must have preemptible be false when OnHostMaintenance isn't TERMINATE.")
	case s.InstanceTerminationAction != "" && !s.Preemptible && !limited:
		return invalid(field+"instanceTerminationAction", s.InstanceTerminationAction, "A termination action needs the Spot provisioning model or a limited run time.")
	case s.InstanceTerminationAction == "" && limited:
		return required(field + "instanceTerminationAction")
	case s.MaxRunDuration != nil && s.TerminationTime != "":
		return invalid(field+"terminationTime", s.TerminationTime, "Cannot be set together with maxRunDuration.")
	case s.MaxRunDuration != nil && (s.MaxRunDuration.Seconds < 30 || s.MaxRunDuration.Seconds > 120*day):
		return invalid(field+"maxRunDuration", s.MaxRunDuration.Seconds, "Must be between 30 seconds and 120 days.")
	case s.TerminationTime != "" && badTime != nil:
		return invalid(field+"terminationTime", s.TerminationTime, "Must be in RFC 3339 format.")
	case s.LocalSsdRecoveryTimeout != nil && (s.LocalSsdRecoveryTimeout.Seconds < 0 || s.LocalSsdRecoveryTimeout.Seconds > 7*day):
		return invalid(field+"localSsdRecoveryTimeout", s.LocalSsdRecoveryTimeout.Seconds, "Must be between 0 and 168 hours.")
	case s.HostErrorTimeoutSeconds != 0 && (s.HostErrorTimeoutSeconds < 90 || s.HostErrorTimeoutSeconds > 330 || s.HostErrorTimeoutSeconds%30 != 0):
		return invalid(field+"hostErrorTimeoutSeconds", s.HostErrorTimeoutSeconds, "Must be a multiple of 30 between 90 and 330.")
	}
	for _, affinity := range s.NodeAffinities {
		if f := oneOf(field+"nodeAffinities.operator", affinity.Operator, "IN", "NOT_IN"); f != nil {
			return f
		}
	}
	return cmp.Or(
		oneOf(field+"onHostMaintenance", s.OnHostMaintenance, "MIGRATE", "TERMINATE"),
		oneOf(field+"provisioningModel", s.ProvisioningModel, "STANDARD", "SPOT", "RESERVATION_BOUND"),
		oneOf(field+"instanceTerminationAction", s.InstanceTerminationAction, "STOP", "DELETE"),
	)
}

// checkSpot refuses a Spot VM that was expressly sent as not preemptible.
func checkSpot(s *compute.Scheduling, preemptible *bool) *failure {
	if s.ProvisioningModel == "SPOT" && preemptible != nil && !*preemptible {
		return invalid("resource.scheduling.preemptible", false, "Scheduling with preemptible=false and provisioning_model=SPOT is contradicting.")
	}
	return nil
}

// fixedWhileRunning names an option in which a and b differ and that only a
// stopped instance can change, or returns "".
func fixedWhileRunning(a, b *compute.Scheduling) string {
	switch {
	case a.ProvisioningModel != b.ProvisioningModel:
		return "provisioningModel"
	case a.Preemptible != b.Preemptible:
		return "preemptible"
	case a.MinNodeCpus != b.MinNodeCpus:
		return "minNodeCpus"
	case !slices.EqualFunc(a.NodeAffinities, b.NodeAffinities, same):
		return "nodeAffinities"
	case !same(a.MaxRunDuration, b.MaxRunDuration):
		return "maxRunDuration"
	case a.TerminationTime != b.TerminationTime:
		return "terminationTime"
	case a.AvailabilityDomain != b.AvailabilityDomain:
		return "availabilityDomain"
	case !same(a.OnInstanceStopAction, b.OnInstanceStopAction):
		return "onInstanceStopAction"
	case !same(a.LocalSsdRecoveryTimeout, b.LocalSsdRecoveryTimeout):
		return "localSsdRecoveryTimeout"
	}
	return ""
}

// setScheduling keeps each option that is left out, and clears one that is null.
func setScheduling(_ *Cloud, r *request, spec *compute.Instance) *failure {
	var sent struct{ Preemptible *bool }
	was := spec.Scheduling
	options := *decodeOwn[map[string]json.RawMessage](encode(was))
	if f := cmp.Or(decode(r, &options), decode(r, &sent), decode(r, new(compute.Scheduling))); f != nil {
		return f
	}
	merged, _ := json.Marshal(options) // each value has just been parsed
	in := decodeOwn[compute.Scheduling](merged)
	if f := cmp.Or(checkSpot(in, sent.Preemptible), putScheduling(spec, in)); f != nil {
		return f
	}
	if option := fixedWhileRunning(was, spec.Scheduling); option != "" && !stopped(spec.Status) {
		return badRequest("%s cannot be changed while the instance is running.", option)
	}
	return nil
}
