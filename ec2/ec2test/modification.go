package ec2test

import (
	"slices"
	"time"
)

func (v *volume) latest() modification { return v.modifications[len(v.modifications)-1] }

func (c *Cloud) advanceVolume(v *volume) {
	v.creating = v.creating && !c.due(v.createdAt.Add(c.opts.CreateVolumeTime))
	if v.Modification == "" || v.Modification == "completed" {
		return
	}
	if m := v.latest(); c.due(m.usable) {
		v.Type, v.Size, v.IOPS, v.Throughput = m.to.Type, m.to.Size, m.to.IOPS, m.to.Throughput
		v.Modification = choose(c.due(m.settled), "completed", "optimizing")
	}
}

func (c *Cloud) modifyVolume(q request) markup {
	v := c.volume(q.required("VolumeId"))
	if len(q.values) == 1 {
		refuse("InvalidParameterValue", "Invalid input: Must specify at least one of size, type, iops or throughput.")
	}
	if v.Modification == "modifying" || v.Modification == "optimizing" {
		refuse("IncorrectModificationState", "Cannot modify volume '%s' while its modification is %s.", v.ID, v.Modification)
	}
	allowed, window := 4, 24*time.Hour
	if c.opts.OlderRules {
		allowed, window = 1, 6*time.Hour
	}
	if n := len(v.modifications) - allowed; n >= 0 && !c.due(v.modifications[n].start.Add(window)) {
		refuse("VolumeModificationRateExceeded", "You've reached the maximum modification rate per volume limit: %d in %.0f hours.", allowed, window.Hours())
	}
	if q.integer("Size", v.Size, 1, maxInt) < v.Size {
		refuse("InvalidParameterValue", "New size cannot be smaller than existing size")
	}
	to := reshape(q, "Size", v.Volume)
	if v.isRoot() {
		checkBootable(to.Type)
	}
	if i := v.instance; i != nil && i.kind.is(rigidVolumes) && i.State != stopped {
		refuse("IncorrectState", "Cannot modify volume '%s' while the %s instance '%s' is not stopped.", v.ID, i.Type, i.ID)
	}
	usable := c.now.Add(c.opts.VolumeTime)
	v.modifications = append(v.modifications, modification{v.Volume, to, c.now, usable, usable.Add(c.opts.OptimizeTime)})
	v.Modification = "modifying"
	return el("volumeModification", v.renderModification())
}

func (v *volume) renderModification() markup {
	m, done := v.latest(), v.Modification == "completed"
	shape := func(prefix string, v Volume) markup {
		return join(text(prefix+"VolumeType", v.Type), number(prefix+"Size", v.Size),
			positive(prefix+"Iops", v.IOPS), positive(prefix+"Throughput", v.Throughput))
	}
	return join(text("volumeId", v.ID), text("modificationState", v.Modification), shape("original", m.from), shape("target", m.to),
		number("progress", choose(done, 100, 0)), stamp("startTime", m.start), when(done, stamp("endTime", m.settled)))
}

func (c *Cloud) describeModifications(q request) markup {
	all := selected(q.list("VolumeId"), c.volumes, func(id string) *volume {
		v := c.volume(id)
		if v.Modification == "" {
			refuse("InvalidVolumeModification.NotFound", "Modification for volume '%s' does not exist.", id)
		}
		return v
	})
	return listing[*volume]{
		set: "volumeModificationSet", maxPage: 500, render: (*volume).renderModification,
		filters: map[string]func(*volume) string{
			"volume-id":          func(v *volume) string { return v.ID },
			"modification-state": func(v *volume) string { return v.Modification },
		},
	}.reply(q, slices.DeleteFunc(all, func(v *volume) bool { return v.Modification == "" }))
}
