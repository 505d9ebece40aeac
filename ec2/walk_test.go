package ec2_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/internal/sweepsize"
	"github.com/inplace/inplace/strategy"
)

// A knob is one thing that a config can set, independently of the others.
type knob struct {
	name   string
	config string   // with ? for the value
	values []string // as the config and got spell them; one word for each ?
	got    func(ec2test.Instance) string
	cost   strategy.Action
	grows  bool // its values rise, and going back replaces
}

func (k knob) set(n int) string {
	text := k.config
	for word := range strings.FieldsSeq(k.values[n]) {
		text = strings.Replace(text, "?", word, 1)
	}
	return text + ";"
}

func words(values ...any) string { return strings.TrimSpace(fmt.Sprintln(values...)) }

type truth = ec2test.Instance

var offOn = []string{"false", "true"}

var knobs = []knob{
	{name: "type", cost: strategy.Stop, config: `instance_type = "?"`, values: []string{"t3.large", "t3.xlarge", "t3a.large"}, got: func(i truth) string { return i.Type }},
	{name: "user data", cost: strategy.Stop, config: `user_data = "?"`, values: []string{"#!a", "#!b", "test"}, got: func(i truth) string { return string(i.UserData) }},
	{name: "CPU options", cost: strategy.Stop, config: "cpu_options { threads_per_core = ? }", values: []string{"2", "1"}, got: func(i truth) string { return words(i.ThreadsPerCore) }},
	{name: "tenancy", cost: strategy.Stop, config: `tenancy = "?"`, values: []string{"default", "dedicated"}, got: func(i truth) string { return i.Placement.Tenancy }},
	{name: "placement group", cost: strategy.Stop, config: `placement_group = "?"`, values: []string{"a", "b"}, got: func(i truth) string { return i.Placement.Group }},
	{
		name: "capacity reservation", cost: strategy.Stop, config: `capacity_reservation_specification { capacity_reservation_preference = "?" }`,
		values: []string{"open", "none"}, got: func(i truth) string { return i.CapacityReservationPreference },
	},
	{
		name: "private DNS", cost: strategy.Stop, config: `private_dns_name_options { hostname_type = "?"; enable_resource_name_dns_a_record = ? }`,
		values: []string{"ip-name false", "resource-name true"}, got: func(i truth) string { return words(i.HostnameType, i.DNSARecord) },
	},
	{name: "credits", config: `credit_specification { cpu_credits = "?" }`, values: []string{"standard", "unlimited"}, got: func(i truth) string { return i.CPUCredits }},
	{name: "profile", config: `iam_instance_profile = "?"`, values: []string{"web", "db"}, got: func(i truth) string { return i.Profile }},
	{name: "monitoring", config: "monitoring = ?", values: offOn, got: func(i truth) string { return words(i.Monitoring) }},
	{name: "termination protection", config: "force_destroy = true; disable_api_termination = ?", values: offOn, got: func(i truth) string { return words(i.DisableAPITermination) }},
	{name: "shutdown", config: `instance_initiated_shutdown_behavior = "?"`, values: []string{"stop", "terminate"}, got: func(i truth) string { return i.ShutdownBehavior }},
	{name: "recovery", config: `maintenance_options { auto_recovery = "?" }`, values: []string{"default", "disabled"}, got: func(i truth) string { return i.AutoRecovery }},
	{
		name: "metadata", config: `metadata_options { http_tokens = "?"; http_put_response_hop_limit = ?; instance_metadata_tags = "?"; http_protocol_ipv6 = "?" }`,
		values: []string{"optional 1 disabled disabled", "required 2 enabled enabled", "required 3 disabled enabled"},
		got:    func(i truth) string { m := i.Metadata; return words(m.Tokens, m.HopLimit, m.Tags, m.ProtocolIPv6) },
	},
	{name: "tags", config: `tags = {? = "?"}`, values: []string{"a 1", "b 2", "b <&>"}, got: func(i truth) string { return pairs(i.Tags) }},
	{name: "volume tags", config: `volume_tags = {? = "?"}`, values: []string{"a 1", "b 2"}, got: func(i truth) string { return pairs(i.Volumes[1].Tags) }},
	{
		name: "groups", config: `vpc_security_group_ids = ["?", "?"]`, values: []string{"sg-1 sg-2", "sg-2 sg-3"},
		got: func(i truth) string { return strings.Join(i.Interfaces[0].SecurityGroups, " ") },
	},
	{name: "source check", config: "source_dest_check = ?", values: offOn, got: func(i truth) string { return words(i.Interfaces[0].SourceDestCheck) }},
	{name: "public address", config: "associate_public_ip_address = ?", values: offOn, got: func(i truth) string { return words(i.Interfaces[0].AssociatePublicIP) }},
	{name: "private addresses", config: `secondary_private_ips = ["?"]`, values: []string{"10.0.0.5", "10.0.0.6"}, got: func(i truth) string { return strings.Join(i.Interfaces[0].SecondaryIPs, " ") }},
	{name: "IPv6", config: "ipv6_address_count = ?", values: []string{"1", "3", "0"}, got: func(i truth) string { return words(len(i.Interfaces[0].IPv6Addresses)) }},
	{
		name: "root volume", grows: true, config: `root_block_device { volume_size = ?; volume_type = "?" }`, values: []string{"10 gp2", "20 gp3", "30 gp2"},
		got: func(i truth) string { return words(i.Volumes[0].Size, i.Volumes[0].Type) },
	},
	{
		name: "second volume", config: `ebs_block_device { device_name = "/dev/xvdb"; volume_size = 20; volume_type = "?"; iops = ?; delete_on_termination = ? }`,
		values: []string{"gp3 3000 true", "io2 4000 false", "gp3 5000 true"},
		got:    func(i truth) string { v := i.Volumes[1]; return words(v.Type, v.IOPS, v.DeleteOnTermination) },
	},
	{name: "AMI", cost: strategy.Replace, config: `ami = "?"`, values: []string{"ami-1", "ami-2"}, got: func(i truth) string { return i.ImageID }},
	{name: "key pair", cost: strategy.Replace, config: `key_name = "?"`, values: []string{"a", "b"}, got: func(i truth) string { return i.KeyName }},
}

func pairs(tags map[string]string) (text string) {
	for key, value := range tags {
		text += words(key, value)
	}
	return text
}

// configOf sets each knob to the value that choose picks.
func configOf(choose func(n int, k knob) int) (config string) {
	for n, k := range knobs {
		config += k.set(choose(n, k))
	}
	return config
}

var (
	allFirst  = configOf(func(int, knob) int { return 0 })
	allSecond = configOf(func(_ int, k knob) int {
		if k.cost == strategy.Replace {
			return 0
		}
		return 1
	})

	// sluggish has every delay that the fake knows.
	sluggish = ec2test.Options{
		StartTime: 3 * time.Second, StopTime: 3 * time.Second, VolumeTime: time.Second, OptimizeTime: 5 * time.Second,
		SettleTime: time.Second, ReadLag: time.Second, ProtectionLag: time.Second, RateLimits: true,
	}
)

func TestRandomWalk(t *testing.T) {
	t.Parallel()
	for seed, options := range []ec2test.Options{{}, sluggish} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w, random, at := newWorld(t, options), rand.New(rand.NewPCG(uint64(seed), 6)), make([]int, len(knobs))
			w.apply(allFirst)
			for range map[bool]int{false: 8, true: 300}[sweepsize.Full()] {
				if w.pass(24 * time.Hour); random.IntN(5) == 0 { // a volume takes four changes a day
					w.stop()
				}
				found, cost := w.truth(), strategy.None
				config := configOf(func(n int, k knob) int {
					next := random.IntN(len(k.values))
					if random.IntN(3+4*int(k.cost)) > 0 || next == at[n] {
						return at[n]
					}
					if cost = max(cost, k.cost, strategy.Live); k.grows && next < at[n] {
						cost = strategy.Replace
					}
					at[n] = next
					return next
				})
				result := w.apply(config)
				for n, k := range knobs {
					require.Equal(t, k.values[at[n]], k.got(w.truth()), k.name)
				}
				require.Equal(t, cost == strategy.Replace, w.id() != found.ID, "replaced for %v", result.Plan.Replace)
				stops := 0
				if cost == strategy.Stop && found.State == "running" {
					stops = 1
				}
				require.Equal(t, stops, w.count("StopInstances"))
				require.True(t, cost == strategy.Replace || found.State == w.truth().State)
			}
		})
	}
}

func TestImportThenPlanIsEmpty(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"nothing set":    "",
		"everything set": strings.Replace(allSecond, "force_destroy = true;", "", 1),
		"Spot":           persistentSpot,
		"volumes in another order, with their own tags": root(`encrypted = true; kms_key_id = "`+keyID+`"; tags = {a = "1"}`) +
			disk("c", `volume_size = 10; tags = {b = "2"}`) + disk("b", "volume_size = 20; delete_on_termination = false"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, ec2test.Options{})
			ok(w.run(config))
			w.attachVolume()
			w.state = ok(w.engine.Import(w.ctx, w.id()))
			w.settled(config)
		})
	}
}

func TestDriftIsRepaired(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sluggish)
	ok(w.run(allFirst))
	stale := w.state
	w.apply(strings.Replace(allSecond, "volume_size = 20; volume_type = \"gp3\"", "volume_size = 10; volume_type = \"gp3\"", 1))
	w.tag(w.truth().Volumes[0].ID, "only", "here")
	w.state = stale // as if someone else had made those changes
	assert.Equal(t, update, w.apply(allFirst).Plan.Action)
	for _, k := range knobs {
		assert.Equal(t, k.values[0], k.got(w.truth()), k.name)
	}
	assert.Equal(t, map[string]string{"a": "1"}, w.truth().Volumes[0].Tags)
}
