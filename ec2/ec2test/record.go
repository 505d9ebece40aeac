package ec2test

import (
	"time"
)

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

type nic struct {
	NetworkInterface
	region, zone, description string
	instance                  *instance
	attachmentID              string
	attachedAt                time.Time
}

type volume struct {
	Volume
	zone                  string
	createdAt, attachedAt time.Time
	instance              *instance
	modifications         []modification
	creating              bool
}

type modification struct {
	from, to               Volume
	start, usable, settled time.Time
}

type elasticIP struct {
	id, address, associationID string
	nic                        *nic
}

// A group is an Auto Scaling group. It launches nothing: its members are the
// instances attached to it.
type group struct {
	name, arn, subnets string
	zones              []string
	config             *launchConfig
	least, most, want  int
	suspended          map[string]bool
	created            time.Time
}

type launchConfig struct {
	LaunchConfiguration
	arn       string
	heldBy    string // the group that last let go of it
	heldUntil time.Time
}

type spotRequest struct {
	id, kind, interruption, price string
	validUntil                    time.Time
	tags                          map[string]string
	cancelled                     bool
	launch                        request
	instance                      *instance
}

type fault struct {
	Fault
	left int // negative for no end
}

// A bucket counts the tokens taken and not yet refilled, so it starts full.
type bucket struct {
	taken float64
	at    time.Time
}

// A replay is the first use of a client token.
type replay struct {
	params string
	body   markup
}

// traits are what sets a family of instance types apart.
type traits uint

type instanceType struct {
	name, family    string
	traits          traits
	cores, threads  int
	memory          int // MiB
	nics, addresses int // interfaces, and addresses of one kind on each
}
