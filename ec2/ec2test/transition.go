package ec2test

import (
	"time"
)

func (c *Cloud) enter(i *instance, state, reason string, at time.Time) {
	i.State, i.stateReason = state, reason
	i.transitions = append(i.transitions, Transition{state, at})
	switch state {
	case pending:
		i.startedAt = at
		if i.Placement.Tenancy == "host" && i.Placement.HostID == "" {
			i.Placement.HostID = c.newID("h")
		}
	case running:
		i.metadataAwaitsStart = false
	case terminated:
		c.release(i)
	}
	for _, n := range i.nics {
		c.refreshPublicIP(n)
	}
	c.publish(i, at)
}

// release lets go of all that a terminated instance held.
func (c *Cloud) release(i *instance) {
	for _, v := range i.disks {
		if v.DeleteOnTermination {
			delete(c.volumes, v.ID)
		}
		v.detach()
	}
	for _, n := range i.nics {
		if n.DeleteOnTermination {
			c.removeNIC(n)
		}
		c.unplug(n)
	}
	i.disks, i.nics, i.group = nil, nil, nil
	i.Profile, i.profileARN, i.associationID = "", "", ""
}
