package main

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/gce/gcetest"
)

// A cloud is both fakes behind one handler, on the wall clock.
type cloud struct {
	http.Handler
	ec2 *ec2test.Cloud
	gce *gcetest.Cloud
}

func newCloud(stopTime, startTime time.Duration) *cloud {
	mux := http.NewServeMux()
	c := &cloud{
		Handler: mux,
		ec2:     ec2test.New(ec2test.Options{StopTime: stopTime, StartTime: startTime}),
		gce: gcetest.New(gcetest.Options{
			StopTime: stopTime, SuspendTime: stopTime, StartTime: startTime, ResumeTime: startTime,
			OperationTime: time.Second, PinPlatform: true,
		}),
	}
	mux.Handle("/", c.ec2)
	mux.Handle("/compute/", c.gce)
	return c
}

func (c *cloud) clearFaults() {
	c.ec2.ClearFaults()
	c.gce.ClearFaults()
}

// A kind is a resource that both providers have.
type kind struct {
	realType, ourType string
	config            string // shared by all its scenarios; NAME stands for a unique name
	idAttribute       string
	powerAttribute    string // empty if it is no machine

	// look asks the fake itself, not its API.
	look func(c *cloud, id string) snapshot
}

// A snapshot is what is true of a resource. The zero value is one that is gone.
type snapshot struct {
	attributes attributes
	history    []transition
}

// A transition is a machine entering a power state, which has EC2's name.
type transition struct {
	state string
	time  time.Time
}

const (
	starting  = "pending"
	running   = "running"
	stopping  = "stopping"
	stopped   = "stopped"
	suspended = "suspended"
	gone      = "gone"
)

// power is empty for a resource that exists and is no machine.
func (s snapshot) power() string {
	switch {
	case s.attributes == nil:
		return gone
	case len(s.history) == 0:
		return ""
	}
	return s.history[len(s.history)-1].state
}

func (s snapshot) moving() bool {
	p := s.power()
	return p == starting || p == stopping || p == "suspending"
}

var ec2Instance = &kind{
	realType: "aws_instance", ourType: "inplace_ec2_instance",
	config:      `ami = "ami-0123456789abcdef0"`,
	idAttribute: "id", powerAttribute: "instance_state",
	look: func(c *cloud, id string) (s snapshot) {
		vm, ok := c.ec2.Instance(id)
		if !ok || vm.State == "shutting-down" || vm.State == "terminated" {
			return s
		}
		s.attributes = attributes{
			"instance_state":                     vm.State,
			"instance_type":                      vm.Type,
			"user_data":                          string(vm.UserData),
			"ami":                                vm.ImageID,
			"cpu_options.0.threads_per_core":     fmt.Sprint(vm.ThreadsPerCore),
			"user_data_base64":                   base64.StdEncoding.EncodeToString(vm.UserData),
			"volume_tags.env":                    vm.Volumes[0].Tags["env"],
			"ebs_optimized":                      fmt.Sprint(vm.EBSOptimized),
			"disable_api_stop":                   fmt.Sprint(vm.DisableAPIStop),
			"credit_specification.0.cpu_credits": vm.CPUCredits,
			"tags.env":                           vm.Tags["env"],
			"root_block_device.0.volume_size":    fmt.Sprint(vm.Volumes[0].Size),
		}
		if len(vm.Volumes) > 1 {
			s.attributes["ebs_block_device.0.volume_size"] = fmt.Sprint(vm.Volumes[1].Size)
		}
		for _, t := range c.ec2.Transitions(id) {
			s.history = append(s.history, transition{t.State, t.Time})
		}
		return s
	},
}

var launchConfiguration = &kind{
	realType: "aws_launch_configuration", ourType: "inplace_launch_configuration",
	config: `
		name_prefix   = "NAME-"
		image_id      = "ami-0123456789abcdef0"
		instance_type = "t3.micro"
		lifecycle { create_before_destroy = true }`,
	idAttribute: "name",
	look: func(c *cloud, name string) (s snapshot) {
		lc, ok := c.ec2.LaunchConfiguration(name)
		if !ok {
			return s
		}
		s.attributes = attributes{"key_name": lc.KeyName, "spot_price": lc.SpotPrice}
		if len(lc.BlockDevices) > 0 {
			s.attributes["root_block_device.0.volume_size"] = fmt.Sprint(lc.BlockDevices[0].Size)
		}
		return s
	},
}

var gceInstance = &kind{
	realType: "google_compute_instance", ourType: "inplace_gce_instance",
	config: `
		name = "NAME"
		zone = "us-central1-a"
		network_interface { network = "default" }`,
	idAttribute: "name", powerAttribute: "current_status",
	look: func(c *cloud, name string) (s snapshot) {
		vm := c.gce.Instance(name)
		if vm == nil {
			return s
		}
		s.attributes = attributes{
			"current_status":   vm.Status,
			"machine_type":     path.Base(vm.MachineType),
			"min_cpu_platform": vm.MinCpuPlatform,
			"shielded_instance_config.0.enable_secure_boot": fmt.Sprint(vm.ShieldedInstanceConfig.EnableSecureBoot),
			"labels.env":                           vm.Labels["env"],
			"scheduling.0.provisioning_model":      vm.Scheduling.ProvisioningModel,
			"boot_disk.0.initialize_params.0.size": strconv.FormatInt(c.gce.Disk(path.Base(vm.Disks[0].Source)).SizeGb, 10),
		}
		for _, item := range vm.Metadata.Items {
			s.attributes["metadata."+item.Key] = *item.Value
		}
		for _, t := range c.gce.Transitions(name) {
			state := strings.ToLower(t.Status)
			switch state {
			case "provisioning", "staging":
				state = starting
			case "terminated":
				state = stopped
			}
			s.history = append(s.history, transition{state, t.Time})
		}
		return s
	},
}
