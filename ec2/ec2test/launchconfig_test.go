package ec2test_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
)

func TestLaunchConfigurationReadsBack(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	in := &autoscaling.CreateLaunchConfigurationInput{
		LaunchConfigurationName: ptr("a"), ImageId: ptr(ami), InstanceType: ptr("t3.micro"), UserData: ptr("dGVzdA=="),
		SecurityGroups: []string{"sg-2", "sg-1"}, SpotPrice: ptr("0.50"), IamInstanceProfile: ptr("web"), AssociatePublicIpAddress: ptr(false),
		MetadataOptions: &types.InstanceMetadataOptions{HttpTokens: "required"},
		BlockDeviceMappings: []types.BlockDeviceMapping{
			{DeviceName: ptr("/dev/sdb"), VirtualName: ptr("ephemeral0")},
			{DeviceName: ptr("/dev/sdc"), NoDevice: ptr(true)},
			{DeviceName: ptr("/dev/sdf"), Ebs: &types.Ebs{VolumeType: ptr("gp3"), VolumeSize: ptr[int32](10), Iops: ptr[int32](4000), Throughput: ptr[int32](200)}},
			{DeviceName: ptr("/dev/xvda"), Ebs: &types.Ebs{Encrypted: ptr(true), DeleteOnTermination: ptr(false)}},
		},
	}
	must(w.as.CreateLaunchConfiguration(ctx, in))
	must(w.as.CreateLaunchConfiguration(ctx, &autoscaling.CreateLaunchConfigurationInput{
		LaunchConfigurationName: ptr("b"), ImageId: ptr(ami), InstanceType: ptr("t3.micro"),
		SecurityGroups: []string{}, BlockDeviceMappings: []types.BlockDeviceMapping{},
	}))
	query := &autoscaling.DescribeLaunchConfigurationsInput{LaunchConfigurationNames: []string{"a", "b", "gone"}, MaxRecords: ptr[int32](1)}
	pages := autoscaling.NewDescribeLaunchConfigurationsPaginator(w.as, query)
	a, b := must(pages.NextPage(ctx)).LaunchConfigurations[0], must(pages.NextPage(ctx)).LaunchConfigurations[0]
	assert.False(t, pages.HasMorePages())

	assert.Equal(t, in.BlockDeviceMappings, a.BlockDeviceMappings)
	assert.Equal(t, in.MetadataOptions, a.MetadataOptions)
	assert.Equal(t, in.UserData, a.UserData)
	assert.Equal(t, in.SpotPrice, a.SpotPrice)
	assert.Equal(t, in.IamInstanceProfile, a.IamInstanceProfile)
	assert.Equal(t, []string{"sg-1", "sg-2"}, a.SecurityGroups)
	assert.False(t, *a.AssociatePublicIpAddress)
	assert.Nil(t, b.AssociatePublicIpAddress, "unset is not false")
	assert.Nil(t, b.MetadataOptions)
	assert.True(t, *b.InstanceMonitoring.Enabled)

	truth, ok := w.LaunchConfiguration("a")
	require.True(t, ok)
	assert.Equal(t, "test", string(truth.UserData))
	must(w.as.DeleteLaunchConfiguration(ctx, &autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: ptr("a")}))
	_, ok = w.LaunchConfiguration("a")
	assert.False(t, ok)
}

func TestGroups(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	w.do(member)
	id := w.ids["i"]
	_, err := w.as.DeleteLaunchConfiguration(ctx, &autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: ptr("a")})
	var inUse *types.ResourceInUseFault
	assert.ErrorAs(t, err, &inUse)

	must(w.as.SuspendProcesses(ctx, &autoscaling.SuspendProcessesInput{AutoScalingGroupName: ptr("g"), ScalingProcesses: []string{"HealthCheck"}}))
	w.do(stop)
	g := must(w.as.DescribeAutoScalingGroups(ctx, nil)).AutoScalingGroups[0]
	assert.Equal(t, "a", *g.LaunchConfigurationName)
	assert.Equal(t, id, *g.Instances[0].InstanceId)
	assert.Equal(t, "stopped", w.truth(id).State)

	must(w.as.ResumeProcesses(ctx, &autoscaling.ResumeProcessesInput{AutoScalingGroupName: ptr("g")}))
	assert.Equal(t, badState, w.send(start), "the group took it for unhealthy")
	assert.Equal(t, "terminated", w.truth(id).State)
}
