package ec2test_test

import (
	"encoding/base64"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
)

func (w *world) attribute(name types.InstanceAttributeName) *ec2.DescribeInstanceAttributeOutput {
	return must(w.ec2.DescribeInstanceAttribute(ctx, &ec2.DescribeInstanceAttributeInput{InstanceId: ptr(w.ids["i"]), Attribute: name}))
}

func TestLaunchReadsBack(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	w.SetProfilePath("web", "/system/")
	w.SetParameter("/images/arm", armAMI)
	const gzip, awkward = "\x1f\x8b\x00\xff", "<a & \"b\">\r\n é"
	id := w.launch(ec2.RunInstancesInput{
		ImageId: ptr("resolve:ssm:/images/arm"), InstanceType: "m8g.xlarge", KeyName: ptr("key"),
		UserData: ptr(base64.StdEncoding.EncodeToString([]byte(gzip))), EbsOptimized: ptr(true),
		DisableApiStop: ptr(true), DisableApiTermination: ptr(true), InstanceInitiatedShutdownBehavior: "terminate",
		IamInstanceProfile:        &types.IamInstanceProfileSpecification{Name: ptr("web")},
		Monitoring:                &types.RunInstancesMonitoringEnabled{Enabled: ptr(true)},
		CpuOptions:                &types.CpuOptionsRequest{CoreCount: ptr[int32](3), ThreadsPerCore: ptr[int32](1)},
		EnclaveOptions:            &types.EnclaveOptionsRequest{Enabled: ptr(true)},
		MaintenanceOptions:        &types.InstanceMaintenanceOptionsRequest{AutoRecovery: "disabled"},
		MetadataOptions:           &types.InstanceMetadataOptionsRequest{HttpTokens: "required"},
		NetworkPerformanceOptions: &types.InstanceNetworkPerformanceOptionsRequest{BandwidthWeighting: "vpc-1"},
		PrivateDnsNameOptions:     &types.PrivateDnsNameOptionsRequest{HostnameType: "resource-name", EnableResourceNameDnsARecord: ptr(true)},
		Placement:                 &types.Placement{AvailabilityZone: ptr("us-east-1b"), GroupName: ptr("p"), PartitionNumber: ptr[int32](2)},
		CapacityReservationSpecification: &types.CapacityReservationSpecification{
			CapacityReservationTarget: &types.CapacityReservationTarget{CapacityReservationId: ptr("cr-1")},
		},
		NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{{
			DeviceIndex: ptr[int32](0), SubnetId: ptr("subnet-1"), Groups: []string{"sg-2", "sg-1"}, AssociatePublicIpAddress: ptr(true),
			Ipv6Addresses: []types.InstanceIpv6Address{{Ipv6Address: ptr("2001:DB8:0::1")}}, PrimaryIpv6: ptr(true),
			PrivateIpAddresses: []types.PrivateIpAddressSpecification{
				{PrivateIpAddress: ptr("10.0.0.6")}, {PrivateIpAddress: ptr("10.0.0.5"), Primary: ptr(true)},
			},
		}},
		TagSpecifications: []types.TagSpecification{{ResourceType: "instance", Tags: []types.Tag{{Key: ptr(awkward), Value: ptr(awkward)}}}},
	})

	i := w.describe(id)
	assert.Equal(t, armAMI, *i.ImageId)
	assert.EqualValues(t, "arm64", i.Architecture)
	assert.Equal(t, "/dev/sda1", *i.RootDeviceName)
	assert.Equal(t, "key", *i.KeyName)
	assert.Equal(t, epoch, *i.LaunchTime)
	assert.Equal(t, "arn:aws:iam::123456789012:instance-profile/system/web", *i.IamInstanceProfile.Arn)
	assert.EqualValues(t, "enabled", i.Monitoring.State)
	assert.EqualValues(t, 3, *i.CpuOptions.CoreCount)
	assert.True(t, *i.EnclaveOptions.Enabled)
	assert.EqualValues(t, "disabled", i.MaintenanceOptions.AutoRecovery)
	assert.EqualValues(t, "required", i.MetadataOptions.HttpTokens)
	assert.EqualValues(t, "vpc-1", i.NetworkPerformanceOptions.BandwidthWeighting)
	assert.True(t, *i.PrivateDnsNameOptions.EnableResourceNameDnsARecord)
	assert.Equal(t, id+".ec2.internal", *i.PrivateDnsName)
	assert.Equal(t, "us-east-1b", *i.Placement.AvailabilityZone)
	assert.EqualValues(t, 2, *i.Placement.PartitionNumber)
	assert.Equal(t, "cr-1", *i.CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId)
	assert.Equal(t, []types.Tag{{Key: ptr(awkward), Value: ptr(awkward)}}, i.Tags)
	assert.Equal(t, "10.0.0.5", *i.PrivateIpAddress)
	assert.Equal(t, "2001:db8::1", *i.Ipv6Address)
	assert.Equal(t, "10.0.0.6", *i.NetworkInterfaces[0].PrivateIpAddresses[1].PrivateIpAddress)
	assert.Equal(t, "amazon", *i.NetworkInterfaces[0].Association.IpOwnerId)

	assert.Equal(t, gzip, string(must(base64.StdEncoding.DecodeString(*w.attribute("userData").UserData.Value))))
	assert.Equal(t, "m8g.xlarge", *w.attribute("instanceType").InstanceType.Value)
	assert.True(t, *w.attribute("disableApiStop").DisableApiStop.Value)
	assert.True(t, *w.attribute("disableApiTermination").DisableApiTermination.Value)
	assert.True(t, *w.attribute("ebsOptimized").EbsOptimized.Value)
	assert.True(t, *w.attribute("sourceDestCheck").SourceDestCheck.Value)
	assert.Equal(t, "terminate", *w.attribute("instanceInitiatedShutdownBehavior").InstanceInitiatedShutdownBehavior.Value)
	assert.Equal(t, "/dev/sda1", *w.attribute("rootDeviceName").RootDeviceName.Value)
	assert.Equal(t, "/dev/sda1", *w.attribute("blockDeviceMapping").BlockDeviceMappings[0].DeviceName)
	assert.Equal(t, "sg-1", *w.attribute("groupSet").Groups[0].GroupId)

	group := must(w.ec2.DescribePlacementGroups(ctx, &ec2.DescribePlacementGroupsInput{GroupIds: []string{*i.Placement.GroupId}}))
	assert.Equal(t, "p", *group.PlacementGroups[0].GroupName)
	subnet := must(w.ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: filter("subnet-id", "subnet-1")})).Subnets[0]
	assert.Equal(t, "us-east-1b", *subnet.AvailabilityZone)
	assert.True(t, *must(w.ec2.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{VpcIds: []string{*i.VpcId}})).Vpcs[0].IsDefault)
	status := must(w.ec2.DescribeInstanceStatus(ctx, nil)).InstanceStatuses[0]
	assert.EqualValues(t, "running", status.InstanceState.Name)
}

// Each change goes through the SDK, and must change just what it names.
func TestChanges(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	id := w.launch(ec2.RunInstancesInput{InstanceType: "m8i.2xlarge", SubnetId: ptr("subnet-1")})
	w.do(stop)
	want := w.truth(id)
	changed := func(_ any, err error) {
		t.Helper()
		require.NoError(t, err)
		require.Equal(t, want, w.truth(id))
	}
	set := func(in ec2.ModifyInstanceAttributeInput) {
		t.Helper()
		in.InstanceId = &id
		changed(w.ec2.ModifyInstanceAttribute(ctx, &in))
	}
	on, off := &types.AttributeBooleanValue{Value: ptr(true)}, &types.AttributeBooleanValue{Value: ptr(false)}
	nic := &want.Interfaces[0]

	want.UserData = []byte("test")
	set(withUserData("test"))
	want.UserData = nil
	set(withUserData(""))
	assert.Nil(t, w.attribute("userData").UserData.Value)
	want.EBSOptimized = true
	set(ec2.ModifyInstanceAttributeInput{EbsOptimized: on})
	want.DisableAPIStop = true
	set(ec2.ModifyInstanceAttributeInput{DisableApiStop: on})
	want.ShutdownBehavior = "terminate"
	set(ec2.ModifyInstanceAttributeInput{InstanceInitiatedShutdownBehavior: &types.AttributeValue{Value: ptr("terminate")}})
	nic.SourceDestCheck = false
	set(ec2.ModifyInstanceAttributeInput{SourceDestCheck: off})
	nic.SecurityGroups = []string{"sg-1", "sg-2"}
	set(ec2.ModifyInstanceAttributeInput{Groups: []string{"sg-2", "sg-1"}})
	want.Volumes[0].DeleteOnTermination = false
	set(ec2.ModifyInstanceAttributeInput{BlockDeviceMappings: []types.InstanceBlockDeviceMappingSpecification{
		{DeviceName: ptr("/dev/xvda"), Ebs: &types.EbsInstanceBlockDeviceSpecification{DeleteOnTermination: ptr(false)}},
	}})

	want.CoreCount, want.ThreadsPerCore = 2, 1
	changed(w.ec2.ModifyInstanceCpuOptions(ctx, &ec2.ModifyInstanceCpuOptionsInput{InstanceId: &id, CoreCount: ptr[int32](2), ThreadsPerCore: ptr[int32](1)}))
	want.Type = "m5.4xlarge" // CPU options carry over where they fit
	set(ec2.ModifyInstanceAttributeInput{InstanceType: &types.AttributeValue{Value: &want.Type}})
	want.Type, want.CoreCount, want.ThreadsPerCore = "m8i.large", 1, 2
	set(ec2.ModifyInstanceAttributeInput{InstanceType: &types.AttributeValue{Value: &want.Type}})
	want.BandwidthWeighting = "ebs-1"
	changed(w.ec2.ModifyInstanceNetworkPerformanceOptions(ctx, &ec2.ModifyInstanceNetworkPerformanceOptionsInput{InstanceId: &id, BandwidthWeighting: "ebs-1"}))
	want.AutoRecovery = "disabled"
	changed(w.ec2.ModifyInstanceMaintenanceOptions(ctx, &ec2.ModifyInstanceMaintenanceOptionsInput{InstanceId: &id, AutoRecovery: "disabled"}))
	want.HostnameType, want.DNSAAAARecord = "resource-name", true
	changed(w.ec2.ModifyPrivateDnsNameOptions(ctx, &ec2.ModifyPrivateDnsNameOptionsInput{InstanceId: &id, PrivateDnsHostnameType: "resource-name", EnableResourceNameDnsAAAARecord: ptr(true)}))
	want.CapacityReservationPreference = "none"
	changed(w.ec2.ModifyInstanceCapacityReservationAttributes(ctx, &ec2.ModifyInstanceCapacityReservationAttributesInput{
		InstanceId: &id, CapacityReservationSpecification: &types.CapacityReservationSpecification{CapacityReservationPreference: "none"},
	}))

	want.Placement.Group, want.Placement.Tenancy = "p", "dedicated"
	changed(w.ec2.ModifyInstancePlacement(ctx, &ec2.ModifyInstancePlacementInput{InstanceId: &id, GroupName: ptr("p"), Tenancy: "dedicated"}))
	want.Placement.Group, want.Placement.Tenancy, want.Placement.HostID = "", "host", "h-1"
	changed(w.ec2.ModifyInstancePlacement(ctx, &ec2.ModifyInstancePlacementInput{InstanceId: &id, GroupName: ptr(""), Tenancy: "host", HostId: ptr("h-1")}))
	want.Placement.Tenancy, want.Placement.HostID = "default", ""
	changed(w.ec2.ModifyInstancePlacement(ctx, &ec2.ModifyInstancePlacementInput{InstanceId: &id, Tenancy: "default"}))

	want.Profile = "web"
	changed(w.ec2.AssociateIamInstanceProfile(ctx, &ec2.AssociateIamInstanceProfileInput{
		InstanceId: &id, IamInstanceProfile: &types.IamInstanceProfileSpecification{Arn: ptr("arn:aws:iam::123456789012:instance-profile/a/web")},
	}))
	association := must(w.ec2.DescribeIamInstanceProfileAssociations(ctx, &ec2.DescribeIamInstanceProfileAssociationsInput{Filters: filter("instance-id", id)})).IamInstanceProfileAssociations[0]
	assert.EqualValues(t, "associated", association.State)
	want.Profile = ""
	changed(w.ec2.DisassociateIamInstanceProfile(ctx, &ec2.DisassociateIamInstanceProfileInput{AssociationId: association.AssociationId}))

	nic.IPv6Addresses = []string{"2001:db8::1", "2001:db8::2"}
	changed(w.ec2.AssignIpv6Addresses(ctx, &ec2.AssignIpv6AddressesInput{NetworkInterfaceId: &nic.ID, Ipv6Addresses: nic.IPv6Addresses}))
	nic.IPv6Addresses = nic.IPv6Addresses[1:]
	changed(w.ec2.UnassignIpv6Addresses(ctx, &ec2.UnassignIpv6AddressesInput{NetworkInterfaceId: &nic.ID, Ipv6Addresses: []string{"2001:db8::1"}}))
	nic.SecondaryIPs = []string{"10.0.0.6", "10.0.0.7"}
	changed(w.ec2.AssignPrivateIpAddresses(ctx, &ec2.AssignPrivateIpAddressesInput{NetworkInterfaceId: &nic.ID, PrivateIpAddresses: nic.SecondaryIPs}))
	nic.SecondaryIPs = nic.SecondaryIPs[1:]
	changed(w.ec2.UnassignPrivateIpAddresses(ctx, &ec2.UnassignPrivateIpAddressesInput{NetworkInterfaceId: &nic.ID, PrivateIpAddresses: []string{"10.0.0.6"}}))
	nic.SecurityGroups = []string{"sg-3"}
	changed(w.ec2.ModifyNetworkInterfaceAttribute(ctx, &ec2.ModifyNetworkInterfaceAttributeInput{NetworkInterfaceId: &nic.ID, Groups: []string{"sg-3"}}))
	nic.SourceDestCheck = true
	changed(w.ec2.ModifyNetworkInterfaceAttribute(ctx, &ec2.ModifyNetworkInterfaceAttributeInput{NetworkInterfaceId: &nic.ID, SourceDestCheck: on}))
	attachment := must(w.ec2.DescribeNetworkInterfaces(ctx, &ec2.DescribeNetworkInterfacesInput{Filters: filter("attachment.instance-id", id)})).NetworkInterfaces[0].Attachment
	nic.DeleteOnTermination = false
	changed(w.ec2.ModifyNetworkInterfaceAttribute(ctx, &ec2.ModifyNetworkInterfaceAttributeInput{
		NetworkInterfaceId: &nic.ID, Attachment: &types.NetworkInterfaceAttachmentChanges{AttachmentId: attachment.AttachmentId, DeleteOnTermination: ptr(false)},
	}))
}

func TestCredits(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	mode := func(ids ...string) string {
		return *must(w.ec2.DescribeInstanceCreditSpecifications(ctx, &ec2.DescribeInstanceCreditSpecificationsInput{InstanceIds: ids})).InstanceCreditSpecifications[0].CpuCredits
	}
	assert.Equal(t, "standard", mode(w.launch(ec2.RunInstancesInput{InstanceType: "t2.micro"})))
	id := w.launch(ec2.RunInstancesInput{})
	assert.Equal(t, "unlimited", mode(id))
	w.do(stop + ";" + resize + "m5.large")
	assert.Equal(t, "standard", mode(id), "by id, what is not burstable reads standard")
	assert.Equal(t, "unlimited", mode(), "but a listing has its old mode")

	out := must(w.ec2.ModifyInstanceCreditSpecification(ctx, &ec2.ModifyInstanceCreditSpecificationInput{
		InstanceCreditSpecifications: []types.InstanceCreditSpecificationRequest{{InstanceId: &id, CpuCredits: ptr("standard")}},
	}))
	assert.EqualValues(t, "InstanceCreditSpecification.NotSupported", out.UnsuccessfulInstanceCreditSpecifications[0].Error.Code)
	w.do(resize + "t2.micro")
	assert.Equal(t, "unlimited", mode(id), "the mode survives resizes")
	w.do(credits + "standard")
	assert.Equal(t, "standard", mode(id))

	must(w.ec2.ModifyDefaultCreditSpecification(ctx, &ec2.ModifyDefaultCreditSpecificationInput{InstanceFamily: "t3", CpuCredits: ptr("standard")}))
	assert.Equal(t, "standard", mode(w.launch(ec2.RunInstancesInput{})))

	older := newWorld(t, ec2test.Options{OlderRules: true})
	older.do(m5)
	assert.Equal(t, "InstanceCreditSpecification.NotSupported", older.send("DescribeInstanceCreditSpecifications InstanceId.1=$i"))
}

func TestPublicAddresses(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	w.do(run + "SubnetId=subnet-1")
	id := w.ids["i"]
	assert.Nil(t, w.describe(id).PublicIpAddress, "only a default subnet lends one unasked")
	w.do(modifyNIC + "AssociatePublicIpAddress=true")
	assert.NotNil(t, w.describe(id).PublicIpAddress)

	w.do(elastic + stopped)
	address := must(w.ec2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{Filters: filter("instance-id", id)})).Addresses[0]
	association := w.describe(id).NetworkInterfaces[0].Association
	assert.Equal(t, address.PublicIp, association.PublicIp, "an Elastic IP survives a stop")
	assert.Equal(t, "123456789012", *association.IpOwnerId)
	w.do(start + "; DisassociateAddress AssociationId=$eipassoc")
	assert.NotEqual(t, *address.PublicIp, *w.describe(id).PublicIpAddress)

	w.do(newNIC + ";" + plug + stopped + start)
	assert.Nil(t, w.describe(id).PublicIpAddress, "none is lent to an instance with two interfaces")
	assert.EqualValues(t, 1, *w.describe(id).NetworkInterfaces[0].Attachment.DeviceIndex, "the primary is not listed first")
	w.do(terminate)
	assert.Len(t, must(w.ec2.DescribeNetworkInterfaces(ctx, nil)).NetworkInterfaces, 1, "the outside interface survives")
}

func TestSecurityGroupNames(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	for _, in := range []ec2.RunInstancesInput{{}, {SecurityGroups: []string{"web"}}, {SecurityGroupIds: []string{"sg-1"}}} {
		group := w.describe(w.launch(in)).SecurityGroups[0]
		byName := must(w.ec2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: filter("group-name", *group.GroupName)})).SecurityGroups
		require.Len(t, byName, 1)
		assert.Equal(t, group.GroupId, byName[0].GroupId)
	}
}

func TestPersistentSpotOutlivesItsInstance(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	w.do(persistent + spotOption + "MaxPrice=0.05" + spotOption + "ValidUntil=2030-01-01T00:00:00Z")
	first := w.describe(w.ids["i"])
	assert.EqualValues(t, "spot", first.InstanceLifecycle)
	w.do(terminate)
	request := must(w.ec2.DescribeSpotInstanceRequests(ctx, &ec2.DescribeSpotInstanceRequestsInput{
		SpotInstanceRequestIds: []string{*first.SpotInstanceRequestId},
	})).SpotInstanceRequests[0]
	assert.Equal(t, "0.050000", *request.SpotPrice)
	assert.EqualValues(t, "persistent", request.Type)
	assert.Equal(t, "fulfilled", *request.Status.Code)
	assert.Equal(t, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), *request.ValidUntil)
	assert.Equal(t, "running", w.truth(*request.InstanceId).State)

	w.ids["i"] = *request.InstanceId
	w.do(stop + "; CancelSpotInstanceRequests SpotInstanceRequestId.1=$sir")
	assert.Equal(t, "terminated", w.truth(*request.InstanceId).State)
	assert.Len(t, w.Instances(), 2)
}

func TestTags(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	w.do(member + ";" + tag + "ResourceId.2=$vol Tag.1.Key=a Tag.1.Value=x*y Tag.2.Key=b Tag.2.Value=2 Tag.3.Key=c")
	id := w.ids["i"]
	for pattern, want := range map[string]int{"x*": 1, "x?y": 1, `x\*y`: 1, `x\?y`: 0, "x.y": 0, "X*": 0} {
		found := must(w.ec2.DescribeInstances(ctx, &ec2.DescribeInstancesInput{Filters: filter("tag:a", pattern)}))
		assert.Len(t, found.Reservations, want, pattern)
	}
	assert.Len(t, must(w.ec2.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{Filters: filter("tag-key", "c")})).Volumes, 1)

	must(w.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: ptr("a")}, {Key: ptr("b"), Value: ptr("")}}}))
	assert.Equal(t, map[string]string{"aws:autoscaling:groupName": "g", "b": "2", "c": ""}, w.truth(id).Tags, "a value must match")
	must(w.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{id}, Tags: []types.Tag{}}))
	left := must(w.ec2.DescribeTags(ctx, &ec2.DescribeTagsInput{Filters: filter("resource-id", id)})).Tags
	require.Len(t, left, 1, "naming no tag deletes all of the user's")
	assert.Equal(t, "aws:autoscaling:groupName", *left[0].Key)
}

// withUserData does not name the field's type, which newer SDKs have changed.
func withUserData(data string) (in ec2.ModifyInstanceAttributeInput) {
	in.UserData = fresh(in.UserData)
	in.UserData.Value = []byte(data)
	return in
}

func fresh[T any](*T) *T { return new(T) }
