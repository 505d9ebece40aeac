package gce

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/strategy"
)

const maintenancePath = "scheduling.*.on_host_maintenance"

const (
	spot      = "SPOT"
	standard  = "STANDARD"
	migrate   = "MIGRATE"
	terminate = "TERMINATE"
)

// applyScheduling applies the changes to the scheduling block. What the config leaves
// out is set as a new instance would get it.
func (v *view) applyScheduling(h *hardware) {
	c := v.changes.At("scheduling")
	s := &h.scheduling
	if !c.Changed() {
		return
	}
	wasSpot, wasPreemptible := s.ProvisioningModel == spot, s.Preemptible
	restart := s.AutomaticRestart == nil || *s.AutomaticRestart
	assignOr(&restart, c.Get("automatic_restart"), true)
	assign(&s.AvailabilityDomain, c.Get("availability_domain"))
	assign(&s.InstanceTerminationAction, c.Get("instance_termination_action"))
	assign(&s.MinNodeCpus, c.Get("min_node_cpus"))
	assign(&s.Preemptible, c.Get("preemptible"))
	assign(&s.ProvisioningModel, c.Get("provisioning_model"))
	assign(&s.TerminationTime, c.Get("termination_time"))
	if maintenance := c.Get("on_host_maintenance"); maintenance.Changed() {
		s.OnHostMaintenance = cmp.Or(newOf[string](maintenance), s.OnHostMaintenance)
	}
	assignDuration(&s.LocalSsdRecoveryTimeout, c.Get("local_ssd_recovery_timeout"))
	assignDuration(&s.MaxRunDuration, c.Get("max_run_duration"))
	if action := c.Get("on_instance_stop_action"); action.Changed() {
		s.OnInstanceStopAction = nil
		if hasElements(action.New) {
			s.OnInstanceStopAction = &compute.SchedulingOnInstanceStopAction{DiscardLocalSsd: newOf[bool](action.Get("discard_local_ssd"))}
		}
	}
	if affinities := c.Get("node_affinities"); affinities.Changed() {
		s.NodeAffinities = nodeAffinities(affinities)
	}

	s.ProvisioningModel = cmp.Or(s.ProvisioningModel, standard)
	switch {
	case s.ProvisioningModel == spot:
		s.Preemptible = true
		s.InstanceTerminationAction = cmp.Or(s.InstanceTerminationAction, "STOP")
	case wasSpot:
		s.Preemptible = s.Preemptible && configSets(c, "preemptible")
		if !configSets(c, "instance_termination_action") && s.MaxRunDuration == nil && s.TerminationTime == "" {
			s.InstanceTerminationAction = ""
		}
	}
	if (s.Preemptible || wasPreemptible) && !configSets(c, "automatic_restart") {
		restart = !s.Preemptible
	}
	s.AutomaticRestart = &restart
}

// setScheduling sends all of s, and names what it takes away: the API keeps an
// option that is left out, and the client leaves out false, 0 and "".
func (v *view) setScheduling(ctx context.Context, s compute.Scheduling) error {
	was := orZero(v.now.Scheduling)
	s.ForceSendFields = []string{"Preemptible", "NodeAffinities"}
	for field, gone := range map[string]bool{
		"AvailabilityDomain":        was.AvailabilityDomain != 0 && s.AvailabilityDomain == 0,
		"InstanceTerminationAction": was.InstanceTerminationAction != "" && s.InstanceTerminationAction == "",
		"LocalSsdRecoveryTimeout":   was.LocalSsdRecoveryTimeout != nil && s.LocalSsdRecoveryTimeout == nil,
		"MaxRunDuration":            was.MaxRunDuration != nil && s.MaxRunDuration == nil,
		"MinNodeCpus":               was.MinNodeCpus != 0 && s.MinNodeCpus == 0,
		"OnInstanceStopAction":      was.OnInstanceStopAction != nil && s.OnInstanceStopAction == nil,
		"TerminationTime":           was.TerminationTime != "" && s.TerminationTime == "",
	} {
		if gone {
			s.NullFields = append(s.NullFields, field)
		}
	}
	err := v.write(ctx, with(v.api.SetScheduling, &s))
	if statusOf(err) == http.StatusBadRequest && powers[v.now.Status] != strategy.Stopped {
		return fmt.Errorf("%w; if Compute Engine makes this change only to a stopped instance, stop it first and apply again", err)
	}
	return err
}

// configSets reports whether the config has a value for a field of the block.
func configSets(block strategy.Change, field string) bool { return !block.Get(field).Config().IsNull() }

func assignDuration(field **compute.Duration, c strategy.Change) {
	if !c.Changed() {
		return
	}
	*field = nil
	if hasElements(c.New) {
		*field = &compute.Duration{Seconds: newOf[int64](c.Get("seconds")), Nanos: newOf[int64](c.Get("nanos"))}
	}
}

func nodeAffinities(c strategy.Change) []*compute.SchedulingNodeAffinity {
	var list []*compute.SchedulingNodeAffinity
	for _, e := range c.Elements() {
		if !e.New.IsNull() {
			list = append(list, &compute.SchedulingNodeAffinity{
				Key:      newOf[string](e.Get("key")),
				Operator: newOf[string](e.Get("operator")),
				Values:   strategy.As[[]string](e.Get("values").New),
			})
		}
	}
	return list
}

// fitMaintenance chooses the host maintenance policy that h needs, if the config
// leaves the choice open.
func (v *view) fitMaintenance(h *hardware) {
	cannotMigrate := func(h hardware) bool {
		return h.scheduling.Preemptible || len(h.gpus) > 0 || v.hasGPUsBuiltIn(h.machineType)
	}
	switch was := v.hardware(); {
	case configSets(v.changes.At("scheduling"), "on_host_maintenance"):
	case cannotMigrate(*h):
		h.scheduling.OnHostMaintenance = terminate
	case isConfidential(v.now):
	case cannotMigrate(was), seriesOf(h.machineType) == "e2", v.changes.At(maintenancePath).Changed():
		h.scheduling.OnHostMaintenance = migrate
	}
}
