package ec2test

import (
	"fmt"
	"net/url"
	"sync"
	"time"
)

// Options configure a [Cloud]. With the zero value it runs on the wall clock,
// reads are consistent, nothing is throttled, and whatever takes time is done
// by the next request.
type Options struct {
	// Now is the clock. The default is [time.Now].
	Now func() time.Time

	// StartTime is how long an instance is pending, at launch or start.
	StartTime time.Duration
	// StopTime is how long an instance is stopping or shutting down.
	StopTime time.Duration
	// VolumeTime is how long a volume is modifying, and reads as it was.
	VolumeTime time.Duration
	// OptimizeTime is how long it is then optimizing, and takes no new change.
	OptimizeTime time.Duration
	// CreateVolumeTime is how long CreateVolume's volume is creating, and
	// cannot be attached.
	CreateVolumeTime time.Duration
	// SettleTime is how long metadata options and monitoring are pending, an
	// instance profile is associating, and a Spot Instance that has just
	// stopped answers a start with IncorrectSpotRequestState.
	SettleTime time.Duration

	// ReadLag makes DescribeInstances, DescribeInstanceStatus and
	// DescribeInstanceAttribute answer as of that long ago, so a new instance
	// is not found at first. For as long after a resize, a start is refused
	// over its LaunchPlan.
	ReadLag time.Duration
	// ProtectionLag is how long stop protection holds after it is lifted.
	ProtectionLag time.Duration
	// ProfileLag is how long a profile from [Cloud.AddProfile] cannot be used:
	// it is unknown for the first half of that time, and then has no role.
	ProfileLag time.Duration
	// ReleaseLag is how long a launch configuration stays in use after a
	// group lets go of it.
	ReleaseLag time.Duration

	// RateLimits turns on EC2's documented token buckets.
	RateLimits bool

	// OlderRules applies two rules that older SDKs document and newer ones
	// relax: a volume takes one change in six hours, not four in a day; and
	// asking for the CPU credits of an instance that is not burstable is an
	// error, not "standard".
	OlderRules bool

	// Before and After are called around each request, on its goroutine and
	// with no lock held: they may block or use the Cloud. After runs once the
	// call has had its effect, before the client has the reply.
	Before, After func(Call)
}

// A Cloud is one account's EC2 and Auto Scaling. It is safe for concurrent
// use, starts no goroutine or timer, and needs no closing.
type Cloud struct {
	opts Options

	mu      sync.Mutex
	now     time.Time // of the request being served
	serial  int
	calls   []Call
	faults  []*fault
	buckets map[string]*bucket
	replays map[string]replay

	instances       map[string]*instance
	launched        []*instance // oldest first
	volumes         map[string]*volume
	nics            map[string]*nic
	elasticIPs      map[string]*elasticIP
	spotRequests    map[string]*spotRequest
	images          map[string]Image
	parameters      map[string]string // SSM name to image id
	profilePaths    map[string]string
	subnetZones     map[string]string
	securityGroups  map[string]string // id to name
	placementGroups map[string]string // name to strategy
	defaultCredits  map[string]string // family to mode
	soldOut         map[string]bool
	missing         map[string]bool      // by id or name
	newProfiles     map[string]time.Time // when IAM made each

	encryptsByDefault bool
	metadataDefaults  MetadataOptions

	launchConfigs map[string]*launchConfig
	groups        map[string]*group
}

// New returns an empty cloud.
func New(opts Options) *Cloud {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &Cloud{
		opts:            opts,
		buckets:         map[string]*bucket{},
		replays:         map[string]replay{},
		instances:       map[string]*instance{},
		volumes:         map[string]*volume{},
		nics:            map[string]*nic{},
		elasticIPs:      map[string]*elasticIP{},
		spotRequests:    map[string]*spotRequest{},
		images:          map[string]Image{},
		parameters:      map[string]string{},
		profilePaths:    map[string]string{},
		subnetZones:     map[string]string{},
		securityGroups:  map[string]string{},
		placementGroups: map[string]string{},
		defaultCredits:  map[string]string{},
		soldOut:         map[string]bool{},
		missing:         map[string]bool{},
		newProfiles:     map[string]time.Time{},
		launchConfigs:   map[string]*launchConfig{},
		groups:          map[string]*group{},
	}
}

// A Call is one request.
type Call struct {
	Action  string     // such as "StopInstances"
	Params  url.Values // as on the wire, without Action and Version
	Mutates bool       // whether the action is one that changes something
	Code    string     // the error code; empty on success, even if the reply was lost
	Time    time.Time
}

func (c *Cloud) due(t time.Time) bool { return !c.now.Before(t) }

// newID returns an id that sorts after every earlier one.
func (c *Cloud) newID(prefix string) string {
	c.serial++
	return fmt.Sprintf("%s-0%016x", prefix, c.serial)
}
