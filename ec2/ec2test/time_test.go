package ec2test_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/ec2/ec2test"
)

func TestPowerTakesTime(t *testing.T) {
	w := newWorld(t, ec2test.Options{StartTime: 10 * time.Second, StopTime: 30 * time.Second})
	id := w.launch(ec2.RunInstancesInput{})
	assert.Equal(t, badState, w.send(stop), "pending")
	w.wait(time.Minute)
	address := *w.describe(id).PublicIpAddress

	change := must(w.ec2.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{id}})).StoppingInstances[0]
	assert.EqualValues(t, "running", change.PreviousState.Name)
	assert.EqualValues(t, 64, *change.CurrentState.Code)
	w.wait(29 * time.Second)
	assert.Equal(t, badState, w.send(resize+"t3.small"), "stopping")
	assert.Equal(t, badState, w.send(start), "stopping")
	w.wait(5 * time.Second)
	assert.Nil(t, w.describe(id).PublicIpAddress, "a stop loses the address")
	w.do(start)
	w.wait(time.Minute)
	assert.NotEqual(t, address, *w.describe(id).PublicIpAddress)

	at := func(s time.Duration) time.Time { return epoch.Add(s * time.Second) }
	assert.Equal(t, []ec2test.Transition{
		{"pending", at(0)}, {"running", at(10)}, {"stopping", at(60)}, {"stopped", at(90)}, {"pending", at(94)}, {"running", at(104)},
	}, w.Transitions(id))

	w.do(terminate)
	w.wait(time.Minute)
	assert.EqualValues(t, "terminated", w.describe(id).State.Name)
	w.wait(time.Hour)
	assert.Equal(t, "InvalidInstanceID.NotFound", w.send("DescribeInstances InstanceId.1=$i"))
	assert.Equal(t, "terminated", w.truth(id).State)
}

func TestStartFailures(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	w.do(run + stopped)
	id := w.ids["i"]
	w.SetSoldOut("t3.micro", true)
	assert.Equal(t, "InsufficientInstanceCapacity", w.send(start))
	assert.Equal(t, 500, post(w, "Action=StartInstances&Version=2016-11-15&InstanceId.1="+id).Code)
	w.SetSoldOut("t3.micro", false)

	w.FailStarts(id, 1)
	w.do(start)
	assert.EqualValues(t, "stopped", w.describe(id).State.Name)
	assert.Equal(t, "Client.InvalidKMSKey.InvalidState", *w.describe(id).StateReason.Code)
	w.do(start)
	assert.Equal(t, "running", w.truth(id).State)
	assert.Panics(t, func() { w.FailStarts("i-404", 1) })
}

func TestReadsLag(t *testing.T) {
	w := newWorld(t, ec2test.Options{ReadLag: 2 * time.Second})
	id := w.launch(ec2.RunInstancesInput{})
	assert.Equal(t, "InvalidInstanceID.NotFound", w.send("DescribeInstances InstanceId.1=$i"))
	assert.Empty(t, must(w.ec2.DescribeInstances(ctx, nil)).Reservations)
	w.wait(2 * time.Second)
	w.do(stop + ";" + resize + "t3.small")
	w.wait(time.Second)
	assert.EqualValues(t, "running", w.describe(id).State.Name)
	assert.EqualValues(t, "t3.micro", w.describe(id).InstanceType)
	assert.Equal(t, "stopped", w.truth(id).State)
	_, err := w.ec2.StartInstances(ctx, &ec2.StartInstancesInput{InstanceIds: []string{id}})
	assert.ErrorContains(t, err, "InvalidParameterValue: LaunchPlan")
	w.wait(time.Second)
	assert.EqualValues(t, "stopped", w.describe(id).State.Name)
	assert.EqualValues(t, "t3.small", w.describe(id).InstanceType)
	w.do(start)
}

func TestRefusalsThatPass(t *testing.T) {
	const d = time.Minute
	for _, tc := range []struct {
		why               string
		opts              ec2test.Options
		setup, call, code string
		lasts             time.Duration
	}{
		{"lifted stop protection", ec2test.Options{ProtectionLag: d}, run + "DisableApiStop=true;" + modify + "DisableApiStop.Value=false", stop, "OperationNotPermitted", d},
		{"a Spot request after a stop", ec2test.Options{SettleTime: d}, persistent + stopped, start, "IncorrectSpotRequestState", d},
		{"a new association", ec2test.Options{SettleTime: d}, run + "; AssociateIamInstanceProfile InstanceId=$i IamInstanceProfile.Name=a",
			"ReplaceIamInstanceProfileAssociation AssociationId=$iip-assoc IamInstanceProfile.Name=b", "IncorrectState", d},
		{"an optimizing volume", ec2test.Options{VolumeTime: d, OptimizeTime: d}, run + ";" + grow + "Size=9", grow + "Size=10", "IncorrectModificationState", 2 * d},
		{"four changes a day", ec2test.Options{}, run + repeat(";"+grow+"Size=1%d", 4), grow + "Size=20", "VolumeModificationRateExceeded", 24 * time.Hour},
		{"the older cooldown", ec2test.Options{OlderRules: true}, run + ";" + grow + "Size=9", grow + "Size=10", "VolumeModificationRateExceeded", 6 * time.Hour},
		{"a repointed group", ec2test.Options{ReleaseLag: d},
			newConfig + ";" + newGroup + ";" + newConfig + "LaunchConfigurationName=b; UpdateAutoScalingGroup AutoScalingGroupName=g LaunchConfigurationName=b",
			"DeleteLaunchConfiguration LaunchConfigurationName=a", "ResourceInUse", d},
	} {
		t.Run(tc.why, func(t *testing.T) {
			w := newWorld(t, tc.opts)
			w.do(tc.setup)
			w.wait(tc.lasts - time.Millisecond)
			assert.Equal(t, tc.code, w.send(tc.call))
			w.wait(time.Millisecond)
			w.do(tc.call)
		})
	}
}

func TestSettingsArePendingAtFirst(t *testing.T) {
	w := newWorld(t, ec2test.Options{SettleTime: time.Second})
	id := w.launch(ec2.RunInstancesInput{})
	states := func() string {
		i := w.describe(id)
		return string(i.MetadataOptions.State) + " " + string(i.Monitoring.State)
	}
	w.do("ModifyInstanceMetadataOptions InstanceId=$i HttpTokens=required; MonitorInstances InstanceId.1=$i")
	assert.Equal(t, "pending pending", states())
	w.wait(time.Second)
	assert.Equal(t, "applied enabled", states())
	w.do(stop + "; ModifyInstanceMetadataOptions InstanceId=$i HttpPutResponseHopLimit=2; UnmonitorInstances InstanceId.1=$i")
	w.wait(time.Hour)
	assert.Equal(t, "pending disabled", states(), "metadata options wait for the start")
	w.do(start)
	assert.Equal(t, "applied disabled", states())
	assert.Equal(t, ec2test.MetadataOptions{Endpoint: "enabled", Tokens: "required", HopLimit: 2, ProtocolIPv6: "disabled", Tags: "disabled"}, w.truth(id).Metadata)
}

func TestRateLimits(t *testing.T) {
	for _, tc := range []struct {
		why, call    string
		size, refill int
	}{
		{"describe", "DescribeVolumes VolumeId.1=$vol", 100, 20},
		{"describe with no filter", "DescribeVolumes", 50, 10},
		{"stop", stop, 50, 5},
		{"tags", tag + "Tag.1.Key=k", 100, 10},
		{"start", start, 5, 2},
		{"the second bucket counts instances", stop + repeat(" InstanceId.%d=$i", 100), 10, 0},
	} {
		t.Run(tc.why, func(t *testing.T) {
			w := newWorld(t, ec2test.Options{RateLimits: true})
			w.do(run)
			drain := func() (n int) {
				for n < 200 && w.send(tc.call) == "" {
					n++
				}
				return n
			}
			assert.Equal(t, tc.size, drain())
			assert.Equal(t, "RequestLimitExceeded", w.send(tc.call))
			w.do("DescribeTags") // each action has its own bucket
			w.wait(time.Second)
			assert.Equal(t, tc.refill, drain())
		})
	}
}
