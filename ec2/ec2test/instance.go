package ec2test

import (
	"maps"
	"slices"
	"time"
)

// An Instance is a copy of what is true of an instance, whatever a lagging
// read says. Values are spelled as the API spells them.
type Instance struct {
	ID       string
	State    string // such as "running" or "stopping"
	Type     string
	ImageID  string
	KeyName  string
	UserData []byte // decoded
	Tags     map[string]string

	// CPUCredits is the mode that applies while the type is burstable. It is
	// empty if the type never was.
	CPUCredits string
	// Spot is "one-time" or "persistent", or empty for On-Demand.
	Spot string
	// Profile is the name of the IAM instance profile.
	Profile string

	EBSOptimized          bool
	Monitoring            bool
	DisableAPIStop        bool
	DisableAPITermination bool
	ShutdownBehavior      string
	AutoRecovery          string
	BandwidthWeighting    string
	Hibernation           bool
	Enclave               bool

	CoreCount      int
	ThreadsPerCore int
	SEVSNP         bool

	// CapacityReservation is the id or ARN of the target, if there is one.
	CapacityReservation           string
	CapacityReservationPreference string

	HostnameType  string
	DNSARecord    bool
	DNSAAAARecord bool

	Placement Placement
	Metadata  MetadataOptions

	Volumes    []Volume           // an EBS root first, the rest by device name
	Interfaces []NetworkInterface // by device index, so the primary first
}

// A Transition is an instance entering a state. Its time is when that
// happened, not when a client first saw it.
type Transition struct {
	State string
	Time  time.Time
}

type instance struct {
	Instance

	transitions []Transition

	kind  *instanceType
	image Image
	spot  *spotRequest
	group *group
	disks []*volume
	nics  []*nic

	reservationID, clientToken string
	stateReason                string
	profileARN, associationID  string
	customCPUs                 bool
	failStarts                 int
	fallingBack                bool

	startedAt, resizedAt time.Time
	protectedUntil       time.Time
	associatedAt         time.Time
	monitoringReady      time.Time
	metadataReady        time.Time
	metadataAwaitsStart  bool

	views []view // kept only under ReadLag
}

// A view is an instance as it was from some time on.
type view struct {
	from time.Time
	*instance
}

// Instance returns the instance with the given id, terminated or not.
func (c *Cloud) Instance(id string) (Instance, bool) {
	c.lock()
	defer c.mu.Unlock()
	i, ok := c.instances[id]
	if !ok {
		return Instance{}, false
	}
	return i.snapshot(), true
}

// Instances returns every instance ever launched, oldest first.
func (c *Cloud) Instances() []Instance {
	c.lock()
	defer c.mu.Unlock()
	var all []Instance
	for _, i := range c.launched {
		all = append(all, i.snapshot())
	}
	return all
}

// Transitions returns each state that an instance has entered, oldest first.
// A stop shows as stopping, then stopped; a launch or start as pending, then
// running.
func (c *Cloud) Transitions(id string) []Transition {
	c.lock()
	defer c.mu.Unlock()
	if i, ok := c.instances[id]; ok {
		return slices.Clone(i.transitions)
	}
	return nil
}

func (i *instance) snapshot() Instance {
	f := i.freeze()
	for _, v := range f.disks {
		f.Volumes = append(f.Volumes, v.Volume)
	}
	for _, n := range f.nics {
		f.Interfaces = append(f.Interfaces, n.NetworkInterface)
	}
	return f.Instance
}

// freeze returns a copy that later changes do not reach.
func (i *instance) freeze() *instance {
	f := *i
	f.UserData, f.Tags = slices.Clone(i.UserData), maps.Clone(i.Tags)
	f.disks, f.nics, f.views = nil, nil, nil
	for _, v := range i.disks {
		v := *v
		v.Tags = maps.Clone(v.Tags)
		f.disks = append(f.disks, &v)
	}
	for _, n := range i.nics {
		n := *n
		n.Tags, n.SecurityGroups = maps.Clone(n.Tags), slices.Clone(n.SecurityGroups)
		n.SecondaryIPs, n.IPv6Addresses = slices.Clone(n.SecondaryIPs), slices.Clone(n.IPv6Addresses)
		f.nics = append(f.nics, &n)
	}
	return &f
}

// publish records what lagging reads will come to see.
func (c *Cloud) publish(i *instance, at time.Time) {
	if c.opts.ReadLag <= 0 {
		return
	}
	for len(i.views) > 1 && c.due(i.views[1].from.Add(c.opts.ReadLag)) {
		i.views = i.views[1:]
	}
	i.views = append(i.views, view{at, i.freeze()})
}

// visible returns i as a read sees it, or nil if a read does not.
func (c *Cloud) visible(i *instance) *instance {
	if i.State == terminated && c.due(i.since().Add(time.Hour)) {
		return nil
	}
	if c.opts.ReadLag <= 0 {
		return i
	}
	for _, v := range slices.Backward(i.views) {
		if c.due(v.from.Add(c.opts.ReadLag)) {
			return v.instance
		}
	}
	return nil
}

func (c *Cloud) instance(id string) *instance {
	return mustExist(c.instances[checkID(id, "i", "InvalidInstanceID")], id)
}

func (c *Cloud) visibleInstance(id string) *instance {
	return mustExist(c.visible(c.instance(id)), id)
}

func mustExist(i *instance, id string) *instance {
	if i == nil {
		refuse("InvalidInstanceID.NotFound", "The instance ID '%s' does not exist", id)
	}
	return i
}

// target returns the request's instance, which must be in one of the states.
func (c *Cloud) target(q request, states ...string) *instance {
	i := c.instance(q.required("InstanceId"))
	i.mustBe(states...)
	return i
}
