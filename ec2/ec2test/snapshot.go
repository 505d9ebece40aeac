package ec2test

import (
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

// A NetworkInterface is an elastic network interface.
type NetworkInterface struct {
	ID                  string
	DeviceIndex         int
	SubnetID            string
	SecurityGroups      []string // ids, sorted
	SourceDestCheck     bool
	DeleteOnTermination bool
	Tags                map[string]string

	PrivateIP     string
	SecondaryIPs  []string
	IPv6Addresses []string
	PrimaryIPv6   bool // the first IPv6 address is the primary one

	// AssociatePublicIP is whether EC2 lends it an address while the instance
	// runs. No Describe action reveals this.
	AssociatePublicIP bool
	PublicIP          string // the address it has now, lent or Elastic
	ElasticIP         bool
}

// A Volume is an EBS volume.
type Volume struct {
	ID                  string
	Device              string
	Type                string
	Size                int // GiB
	IOPS                int // for gp2, the baseline that its size gives
	Throughput          int // MiB/s
	Encrypted           bool
	KMSKey              string // an ARN
	SnapshotID          string
	DeleteOnTermination bool
	Tags                map[string]string

	// Modification is the state of the latest change: "modifying",
	// "optimizing" or "completed", or empty if there was none. The other
	// fields take their new values at "optimizing".
	Modification string
}

// A Placement is where an instance runs.
type Placement struct {
	Zone              string
	Tenancy           string // "default", "dedicated" or "host"
	Affinity          string
	HostID            string
	HostResourceGroup string // an ARN
	Group             string // the placement group's name
	Partition         int
}

// MetadataOptions are the settings of the instance metadata service.
type MetadataOptions struct {
	Endpoint     string // "enabled" or "disabled"
	Tokens       string // "optional" or "required"
	HopLimit     int
	ProtocolIPv6 string // "enabled" or "disabled"
	Tags         string // "enabled" or "disabled"
}

// An Image is an AMI. The zero value is what every id stands for until
// [Cloud.SetImage] says otherwise.
type Image struct {
	Architecture   string // default "x86_64"
	RootDeviceName string // default "/dev/xvda"
	RootSize       int    // of the root's snapshot, in GiB; default 8
	RootType       string // default "gp2"
	InstanceStore  bool   // the root device is an instance store
	NoENA          bool   // it lacks the network driver that Nitro types need
	Encrypted      bool   // the root's snapshot is, and so is every volume made from it
	IMDSv2         bool   // its instances need tokens, unless the account or the launch says otherwise

	// A deprecated image launches, but DescribeImages leaves it out unless
	// asked to include such images.
	Deprecated bool
	// A deregistered image launches nothing. DescribeImages lists it as
	// deregistered for [Options].ReadLag, leaves it out while an instance still
	// uses it, and then gives InvalidAMIID.NotFound.
	Deregistered bool

	listedUntil time.Time
}

// A LaunchConfiguration is a copy of a launch configuration. What its request
// left out is zero, except Monitoring, which defaults to true.
type LaunchConfiguration struct {
	Name              string
	ImageID           string
	InstanceType      string
	KeyName           string
	Profile           string   // a name or ARN, as given
	SecurityGroups    []string // sorted
	UserData          []byte   // decoded
	SpotPrice         string
	Tenancy           string
	Monitoring        bool
	EBSOptimized      bool
	AssociatePublicIP *bool
	Metadata          MetadataOptions
	BlockDevices      []BlockDevice // by name
	Created           time.Time
}

// A BlockDevice is a mapping in a launch configuration. It is an EBS volume
// unless it has NoDevice or a VirtualName.
type BlockDevice struct {
	Name        string
	NoDevice    bool
	VirtualName string

	Type                string
	Size                int
	IOPS                int
	Throughput          int
	SnapshotID          string
	Encrypted           *bool
	DeleteOnTermination *bool
}

// A Fault makes calls fail. The AWS clients retry some errors by themselves,
// and each attempt is a call.
type Fault struct {
	Action string          // such as "StartInstances"; empty matches all
	Match  func(Call) bool // if not nil, narrows the match; it may call the Cloud
	Count  int             // how many calls fail; zero means all that match
	Mode   Mode

	Status  int    // the default is the one AWS gives Code, which is mostly 400
	Code    string // the default is "InjectedFault"
	Message string
}

// A Mode says how a [Fault] strikes.
type Mode int

const (
	// Refuse answers with the error, and changes nothing.
	Refuse Mode = iota
	// LoseReply serves the call, then drops the connection or, if the fault
	// has a Status or Code, answers with the error.
	LoseReply
	// Hang changes nothing, and gives no answer until the client gives up.
	Hang
)
