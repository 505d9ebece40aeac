package launchconfig_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/launchconfig"
)

func TestCreateMakesUniqueNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	long := strings.Repeat("x", launchconfig.MaxPrefixLength)
	for _, c := range [][2]string{{"web-", "web-"}, {"web-", "web-"}, {"", "terraform-"}, {"v1", "v1"}, {long, long}} {
		name, err := launchconfig.Create(w.ctx, w.scaling, request(""), c[0])
		require.NoError(t, err)
		assert.Equal(t, c[1], launchconfig.NamePrefix(name))
	}
	assert.Len(t, w.cloud.LaunchConfigurations(), 5)
	assert.Empty(t, launchconfig.NamePrefix("web-20240101"))
}

func TestCreateUnderFaults(t *testing.T) {
	t.Parallel()
	const newProfile = "Invalid IamInstanceProfile: web"
	for _, c := range []struct {
		why, name, want string
		fault           ec2test.Fault
	}{
		{why: "a lost reply leaves no orphan", fault: ec2test.Fault{Mode: ec2test.LoseReply, Count: 1}},
		{why: "a chosen name may be someone else's", name: "web", fault: ec2test.Fault{Code: "AlreadyExists"}, want: "use a name prefix"},
		{why: "a new profile is waited for", fault: ec2test.Fault{Code: "ValidationError", Message: newProfile, Count: 4}},
		{why: "but not for ever", fault: ec2test.Fault{Code: "ValidationError", Message: newProfile}, want: newProfile},
		{why: "no other refusal is repeated", fault: ec2test.Fault{Code: "ValidationError", Count: 1}, want: "creating launch configuration"},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.cloud.Inject(c.fault)
			name, err := launchconfig.Create(w.ctx, w.scaling, request(c.name), "")
			if c.want != "" {
				assert.ErrorContains(t, err, c.want)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, name, w.only().Name)
		})
	}
}

func TestCreateWaitsForANewProfileAndItsRole(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.cloud = ec2test.New(ec2test.Options{Now: w.clock.Now, ProfileLag: 100 * time.Second})
	w.cloud.AddProfile("web")
	in := request("a")
	in.IamInstanceProfile = aws.String("web")
	_, err := launchconfig.Create(w.ctx, connect(w.cloud).scaling, in, "")
	require.NoError(t, err)
	assert.Equal(t, "web", w.only().Profile)
}

func TestAwait(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, err := launchconfig.Await(w.ctx, w.scaling, "web")
	require.ErrorContains(t, err, "cannot be found")

	reads := 0
	w.cloud.Inject(ec2test.Fault{Action: "DescribeLaunchConfigurations", Match: func(ec2test.Call) bool {
		if reads++; reads == 3 {
			w.create(request("web"))
		}
		return false
	}})
	found, err := launchconfig.Await(w.ctx, w.scaling, "web")
	require.NoError(t, err)
	assert.Equal(t, "web", aws.ToString(found.LaunchConfigurationName))
}

func TestFailedReadKeepsTheResource(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"DescribeLaunchConfigurations", "DescribeImages"} {
		w := newWorld(t)
		w.apply(base + ebs("/dev/sdb", "volume_size = 1"))
		w.cloud.Inject(ec2test.Fault{Action: action})
		_, err := w.resource.Import(w.ctx, w.name())
		assert.ErrorContains(t, err, "InjectedFault", action)
	}
}

func TestDeleteWaitsForAGroupToLetGo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(base)
	w.addGroup("web", w.name())
	w.create(request("next"))
	_, err := w.scaling.UpdateAutoScalingGroup(w.ctx, &autoscaling.UpdateAutoScalingGroupInput{AutoScalingGroupName: aws.String("web"), LaunchConfigurationName: aws.String("next")})
	require.NoError(t, err)
	w.cloud.ResetCalls()

	_, err = w.resource.Destroy(w.ctx, w.state)
	require.NoError(t, err)
	assert.Equal(t, "ResourceInUse", w.cloud.Calls()[0].Code)
	assert.Equal(t, "next", w.only().Name)
}

func TestDeleteNamesTheGroups(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create(request("old"))
	w.create(request("other"))
	for i := range 100 { // pushes the groups that matter onto the second page
		w.addGroup(fmt.Sprint("a", i), "other")
	}
	w.addGroup("web", "old")
	began := w.clock.Now()
	err := launchconfig.Delete(w.ctx, w.scaling, "old", time.Minute)
	assert.ErrorContains(t, err, "used by Auto Scaling group web. ")
	assert.ErrorContains(t, err, "create_before_destroy = true")
	assert.WithinRange(t, w.clock.Now(), began.Add(time.Minute), began.Add(time.Minute+16*time.Second))

	w.addGroup("worker", "old")
	assert.ErrorContains(t, launchconfig.Delete(w.ctx, w.scaling, "old", 0), "groups web, worker. ")
	w.cloud.Inject(ec2test.Fault{Action: "DescribeAutoScalingGroups"})
	assert.ErrorContains(t, launchconfig.Delete(w.ctx, w.scaling, "old", 0), "used by an Auto Scaling group. ")
}

func TestDeleteTellsGoneFromRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	assert.NoError(t, launchconfig.Delete(w.ctx, w.scaling, "gone", time.Minute))
	w.cloud.Inject(ec2test.Fault{Code: "ValidationError"})
	assert.ErrorContains(t, launchconfig.Delete(w.ctx, w.scaling, "gone", time.Minute), "deleting launch configuration gone")
}
