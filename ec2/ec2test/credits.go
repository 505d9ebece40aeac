package ec2test

import (
	"cmp"
	"slices"
)

func (c *Cloud) familyCredits(family string) string {
	return cmp.Or(c.defaultCredits[family], choose(family == "t2", "standard", "unlimited"))
}

// fillCredits gives a burstable instance the default mode, if it has none.
func (c *Cloud) fillCredits(i *instance) {
	if i.CPUCredits == "" && i.kind.is(burstable) {
		i.CPUCredits = choose(i.Placement.Tenancy == "host", "standard", c.familyCredits(i.kind.family))
	}
}

func (c *Cloud) describeCredits(q request) markup {
	ids := q.list("InstanceId")
	all := selected(ids, c.instances, func(id string) *instance {
		i := c.instance(id)
		if c.opts.OlderRules && !i.kind.is(burstable) {
			refuse("InstanceCreditSpecification.NotSupported", "The instance '%s' is not a burstable performance instance.", id)
		}
		return i
	})
	if len(ids) == 0 {
		all = slices.DeleteFunc(all, func(i *instance) bool { return i.CPUCredits != "unlimited" })
	}
	return listing[*instance]{
		set: "instanceCreditSpecificationSet", ids: "InstanceId", maxPage: 1000,
		filters: map[string]func(*instance) string{"instance-id": instanceFilters["instance-id"]},
		render: func(i *instance) markup {
			return text("instanceId", i.ID) + text("cpuCredits", choose(len(ids) == 0 || i.kind.is(burstable), i.CPUCredits, "standard"))
		},
	}.reply(q, all)
}

// modifyCredits reports what is wrong with an instance inside a successful reply.
func (c *Cloud) modifyCredits(q request) markup {
	specs := q.each("InstanceCreditSpecification")
	if len(specs) == 0 {
		q.missing("InstanceCreditSpecification")
	}
	for _, spec := range specs {
		spec.required("InstanceId")
		if mode := spec.get("CpuCredits"); mode != "standard" && mode != "unlimited" {
			refuse("InvalidCpuCredits.Malformed", "The CpuCredit parameter requires a value of either standard or unlimited.")
		}
	}
	var done, failed []markup
	for _, spec := range specs {
		id := text("instanceId", spec.get("InstanceId"))
		refused := try(func() {
			i := c.target(spec, running, stopped)
			if !i.kind.is(burstable) {
				refuse("InstanceCreditSpecification.NotSupported", "The instance type %s does not support a credit specification.", i.Type)
			}
			if spec.get("CpuCredits") == "unlimited" && i.Placement.Tenancy == "host" && i.State == running {
				refuse("InstanceCreditSpecification.NotSupported", "The unlimited CPU credit option is not supported on Dedicated Hosts.")
			}
			i.CPUCredits = spec.get("CpuCredits")
		})
		if refused == nil {
			done = append(done, el("item", id))
		} else {
			failed = append(failed, el("item", id, el("error", text("code", refused.code), text("message", refused.message))))
		}
	}
	return el("successfulInstanceCreditSpecificationSet", done...) + el("unsuccessfulInstanceCreditSpecificationSet", failed...)
}

func readBurstableFamily(q request) string {
	q.required("InstanceFamily")
	return q.oneOf("InstanceFamily", "", "t2", "t3", "t3a", "t4g")
}

func (c *Cloud) getDefaultCredits(q request) markup {
	family := readBurstableFamily(q)
	return el("instanceFamilyCreditSpecification", text("instanceFamily", family), text("cpuCredits", c.familyCredits(family)))
}

func (c *Cloud) modifyDefaultCredits(q request) markup {
	q.required("CpuCredits")
	c.defaultCredits[readBurstableFamily(q)] = q.oneOf("CpuCredits", "", "standard", "unlimited")
	return c.getDefaultCredits(q)
}
