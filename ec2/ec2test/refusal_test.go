package ec2test_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/ec2/ec2test"
)

// Pieces of scripts. A later parameter overrides an earlier one.
const (
	run        = "RunInstances MinCount=1 MaxCount=1 InstanceType=t3.micro ImageId=" + ami + " "
	m5         = run + "InstanceType=m5.xlarge "
	store      = run + "InstanceType=m3.xlarge ImageId=" + storeAMI + " "
	spot       = run + "InstanceMarketOptions.MarketType=spot "
	spotOption = " InstanceMarketOptions.SpotOptions."
	persistent = spot + spotOption + "SpotInstanceType=persistent" + spotOption + "InstanceInterruptionBehavior=stop "
	stop       = "StopInstances InstanceId.1=$i "
	start      = "StartInstances InstanceId.1=$i "
	terminate  = "TerminateInstances InstanceId.1=$i "
	stopped    = ";" + stop + ";"
	modify     = "ModifyInstanceAttribute InstanceId=$i "
	resize     = modify + "InstanceType.Value="
	place      = "ModifyInstancePlacement InstanceId=$i "
	credits    = "ModifyInstanceCreditSpecification InstanceCreditSpecification.1.InstanceId=$i InstanceCreditSpecification.1.CpuCredits="
	root       = " BlockDeviceMapping.1.DeviceName=/dev/xvda"
	data       = " BlockDeviceMapping.1.DeviceName=/dev/sdf"
	ebs        = " BlockDeviceMapping.1.Ebs."
	grow       = "ModifyVolume VolumeId=$vol "
	newVolume  = "CreateVolume AvailabilityZone=us-east-1a Size=10 "
	attach     = "AttachVolume VolumeId=$vol InstanceId=$i Device=/dev/sdf "
	newNIC     = "CreateNetworkInterface SubnetId=subnet-1 "
	plug       = "AttachNetworkInterface InstanceId=$i NetworkInterfaceId=$eni DeviceIndex=1 "
	twoNICs    = run + ";" + newNIC + ";" + plug
	eth0       = " NetworkInterface.1.DeviceIndex=0 NetworkInterface.1."
	modifyNIC  = "ModifyNetworkInterfaceAttribute NetworkInterfaceId=$eni "
	elastic    = "AllocateAddress; AssociateAddress AllocationId=$eipalloc InstanceId=$i "
	tag        = "CreateTags ResourceId.1=$i "
	newConfig  = "CreateLaunchConfiguration LaunchConfigurationName=a InstanceType=t3.micro ImageId=" + ami + " "
	mapping    = " BlockDeviceMappings.member.1.DeviceName=/dev/sdf BlockDeviceMappings.member.1."
	newGroup   = "CreateAutoScalingGroup AutoScalingGroupName=g LaunchConfigurationName=a MinSize=0 MaxSize=1 VPCZoneIdentifier=subnet-1 "
	member     = newConfig + ";" + newGroup + ";" + run + "; AttachInstances AutoScalingGroupName=g InstanceIds.member.1=$i"

	badValue       = "InvalidParameterValue"
	badCombination = "InvalidParameterCombination"
	badAttribute   = "InvalidInstanceAttributeValue"
	badState       = "IncorrectInstanceState"
	unsupported    = "UnsupportedOperation"
	validation     = "ValidationError"
	accepted       = ""
)

func repeat(format string, n int) string {
	var b strings.Builder
	for k := 1; k <= n; k++ {
		fmt.Fprintf(&b, format, k)
	}
	return b.String()
}

func encoded(size int) string { return base64.StdEncoding.EncodeToString(make([]byte, size)) }

// TestRules gives each refusal, and for a limit what is just within it.
// A refused call must change nothing.
func TestRules(t *testing.T) {
	for _, tc := range []struct{ why, setup, call, want string }{
		{"an unknown action", "", "RebuildInstances", "InvalidAction"},
		{"an unsupported parameter", "", run + "LaunchTemplate.LaunchTemplateName=x", "UnknownParameter"},
		{"an unknown filter", "", "DescribeInstances Filter.1.Name=colour Filter.1.Value.1=red", badValue},
		{"a gap in a list", "", "DescribeInstances Filter.2.Name=instance-id", "MissingParameter"},
		{"ids cannot be paged", run, "DescribeInstances InstanceId.1=$i MaxResults=5", badCombination},
		{"a page holds five at least", "", "DescribeInstances MaxResults=4", badValue},
		{"a made-up page token", "", "DescribeInstances NextToken=x", "InvalidPaginationToken"},
		{"a dry run", run, stop + "DryRun=true", "DryRunOperation"},
		{"a token used for another request", run + "ClientToken=t", m5 + "ClientToken=t", "IdempotentParameterMismatch"},
		{"a token is short", "", run + "ClientToken=" + strings.Repeat("t", 65), badValue},
		{"a malformed instance id", "", "StopInstances InstanceId.1=web", "InvalidInstanceID.Malformed"},
		{"one unknown id fails the whole call", run, stop + "InstanceId.2=i-404", "InvalidInstanceID.NotFound"},
		{"an unknown attribute", run, "DescribeInstanceAttribute InstanceId=$i Attribute=colour", badValue},

		{"launch of an unknown type", "", run + "InstanceType=t3.smalle", badValue},
		{"describing an unknown type", "", "DescribeInstanceTypes InstanceType.1=t3.smalle", "InvalidInstanceType"},
		{"a malformed image", "", run + "ImageId=ubuntu", "InvalidAMIID.Malformed"},
		{"a deregistered image", "", run + "ImageId=" + goneAMI, "InvalidAMIID.NotFound"},
		{"a1 is Arm", "", run + "InstanceType=a1.large", badValue},
		{"g5 is x86", "", run + "InstanceType=g5.xlarge", accepted},
		{"an instance-store image needs a type that boots one", "", run + "ImageId=" + storeAMI, badValue},
		{"16 KB of user data", "", run + "UserData=" + encoded(16384), accepted},
		{"a byte more", "", run + "UserData=" + encoded(16385), badValue},
		{"user data that is not encoded", "", run + "UserData=#!/bin/sh", badValue},
		{"credits for a type that has none", "", run + "InstanceType=trn1.2xlarge CreditSpecification.CpuCredits=standard", badCombination},
		{"hibernation needs an encrypted root", "", m5 + "HibernationOptions.Configured=true", "UnsupportedHibernationConfiguration"},
		{"hibernation excludes enclaves", "", m5 + "HibernationOptions.Configured=true EnclaveOptions.Enabled=true", badCombination},
		{"burstable types have no enclaves", "", run + "EnclaveOptions.Enabled=true", badValue},
		{"Intel has no SEV-SNP", "", m5 + "CpuOptions.AmdSevSnp=enabled", unsupported},
		{"a zone of another region", "", run + "Placement.AvailabilityZone=eu-west-1a", badValue},
		{"a subnet stays in its zone", run + "SubnetId=subnet-1", run + "SubnetId=subnet-1 Placement.AvailabilityZone=us-east-1b", badValue},
		{"one address for two instances", "", run + "MaxCount=2 PrivateIpAddress=10.0.0.5", badCombination},
		{"past the quota", "", run + "MaxCount=1001", "InstanceLimitExceeded"},

		{"resize while running", run, resize + "t3.small", badState},
		{"resize when stopped", run + stopped, resize + "t3.small", accepted},
		{"resize to an unknown type", run + stopped, resize + "t3.smalle", badAttribute},
		{"resize to another architecture", run + stopped, resize + "t4g.micro", badAttribute},
		{"g5 to p4d", run + "InstanceType=g5.4xlarge" + stopped, resize + "p4d.24xlarge", badAttribute},
		{"resize away from EBS optimisation", run + "InstanceType=m4.xlarge EbsOptimized=true" + stopped, resize + "t2.medium", badCombination},
		{"the same with the flag cleared first", run + "InstanceType=m4.xlarge EbsOptimized=true" + stopped + modify + "EbsOptimized.Value=false", resize + "t2.medium", accepted},
		{"EBS optimisation on a t2", run + "InstanceType=t2.micro" + stopped, modify + "EbsOptimized.Value=true", badCombination},
		{"EBS optimisation while running", m5, modify + "EbsOptimized.Value=true", badState},
		{"resize away from a weighting", run + "InstanceType=m8i.large NetworkPerformanceOptions.BandwidthWeighting=ebs-1" + stopped, resize + "m5.large", badCombination},
		{"the same with it reset first", run + "InstanceType=m8i.large NetworkPerformanceOptions.BandwidthWeighting=ebs-1" + stopped + "ModifyInstanceNetworkPerformanceOptions InstanceId=$i BandwidthWeighting=default", resize + "m5.large", accepted},
		{"a weighting on a type with none", m5 + stopped, "ModifyInstanceNetworkPerformanceOptions InstanceId=$i BandwidthWeighting=vpc-1", badCombination},
		{"resize to too few addresses", m5 + "Ipv6AddressCount=3" + stopped, resize + "t3.micro", "PrivateIpAddressLimitExceeded"},
		{"resize while hibernated", m5 + "HibernationOptions.Configured=true" + root + ebs + "Encrypted=true;" + stop + "Hibernate=true", resize + "m5.large", badState},
		{"user data while running", run, modify + "UserData.Value=YQ==", badState},
		{"two attributes in one call", run + stopped, resize + "t3.small UserData.Value=YQ==", badCombination},
		{"no attribute, which is how an empty list of groups is sent", run, modify, badCombination},
		{"an attribute by name and value", run, modify + "Attribute=disableApiTermination Value=true", accepted},
		{"an attribute by name alone", run, modify + "Attribute=groupSet", "MissingParameter"},
		{"a device that is not mapped", run, modify + data + ebs + "DeleteOnTermination=false", badAttribute},
		{"CPU options while running", m5, "ModifyInstanceCpuOptions InstanceId=$i CoreCount=2 ThreadsPerCore=1", badState},
		{"cores without threads", m5 + stopped, "ModifyInstanceCpuOptions InstanceId=$i CoreCount=2", "MissingParameter"},
		{"more cores than the type has", m5 + stopped, "ModifyInstanceCpuOptions InstanceId=$i CoreCount=4 ThreadsPerCore=1", badValue},
		{"CPU options on a t2", "", run + "InstanceType=t2.large CpuOptions.CoreCount=1 CpuOptions.ThreadsPerCore=1", unsupported},
		{"a reservation while running", m5, "ModifyInstanceCapacityReservationAttributes InstanceId=$i CapacityReservationSpecification.CapacityReservationPreference=none", badState},
		{"a reservation both open and targeted", "", m5 + "CapacityReservationSpecification.CapacityReservationPreference=open CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId=cr-1", badCombination},
		{"the hostname type while running", run, "ModifyPrivateDnsNameOptions InstanceId=$i PrivateDnsHostnameType=resource-name", badState},
		{"a hop limit past 64", run, "ModifyInstanceMetadataOptions InstanceId=$i HttpPutResponseHopLimit=65", badValue},
		{"credits of a type that has none", m5, credits + "unlimited", "InstanceCreditSpecification.NotSupported"},
		{"an unknown credit mode", run, credits + "Unlimited", "InvalidCpuCredits.Malformed"},

		{"stop under stop protection", run + "DisableApiStop=true", stop, "OperationNotPermitted"},
		{"it blocks termination too", run + "DisableApiStop=true", terminate, "OperationNotPermitted"},
		{"termination protection", run + "DisableApiTermination=true", terminate, "OperationNotPermitted"},
		{"which allows a stop", run + "DisableApiTermination=true", stop, accepted},
		{"terminating twice", run + ";" + terminate, terminate, accepted},
		{"starting what runs", run, start, accepted},
		{"stopping what is stopped", run + stopped, stop, accepted},
		{"starting what is terminated", run + ";" + terminate, start, badState},
		{"hibernating unprepared", run, stop + "Hibernate=true", "UnsupportedHibernationConfiguration"},
		{"an instance store cannot stop", store, stop, unsupported},
		{"nor start", store, start, unsupported},
		{"nor have stop protection", store, modify + "DisableApiStop.Value=true", unsupported},
		{"start with no root", run + stopped + "DetachVolume VolumeId=$vol", start, badValue},
		{"start as a type that the zone lacks", run + "InstanceType=t2.micro Placement.AvailabilityZone=us-east-1e" + stopped + resize + "t3.micro", start, "Unsupported"},

		{"one-time Spot cannot stop", spot, stop, unsupported},
		{"persistent Spot can", persistent, stop, accepted},
		{"unless its request is cancelled", persistent + "; CancelSpotInstanceRequests SpotInstanceRequestId.1=$sir", stop, "IncorrectSpotRequestState"},
		{"Spot keeps its type", persistent + stopped, resize + "t3.small", unsupported},
		{"Spot takes no stop protection", spot, modify + "DisableApiStop.Value=true", unsupported},
		{"nor termination protection", spot, modify + "DisableApiTermination.Value=true", unsupported},
		{"nor either at launch", "", spot + "DisableApiTermination=true", badCombination},
		{"persistent Spot cannot terminate on interruption", "", spot + spotOption + "SpotInstanceType=persistent", badCombination},
		{"one-time Spot has no end date", "", spot + spotOption + "ValidUntil=2030-01-01T00:00:00Z", badCombination},
		{"a price below a tenth of a cent", "", spot + spotOption + "MaxPrice=0.0009", badValue},

		{"placement while running", m5, place + "Tenancy=dedicated", badState},
		{"placement that asks nothing", m5 + stopped, place, "MissingParameter"},
		{"a T3 cannot move to a host", run + stopped, place + "Tenancy=host", "InvalidRequest"},
		{"nor off one", run + "Placement.Tenancy=host" + stopped, place + "Tenancy=default", "InvalidRequest"},
		{"a T3 on a host cannot start unlimited", run + "Placement.Tenancy=host" + stopped + credits + "unlimited", start, badCombination},
		{"a t2 has no dedicated tenancy", "", run + "InstanceType=t2.micro Placement.Tenancy=dedicated", "Unsupported"},
		{"a host needs host tenancy", m5 + stopped, place + "HostId=h-1", badCombination},
		{"host tenancy allows no group", m5 + "Placement.GroupName=p" + stopped, place + "Tenancy=host", badCombination},
		{"dedicated allows no spread group", "CreatePlacementGroup GroupName=p Strategy=spread", m5 + "Placement.GroupName=p Placement.Tenancy=dedicated", badCombination},
		{"a cluster has no partitions", "CreatePlacementGroup GroupName=p", m5 + "Placement.GroupName=p Placement.PartitionNumber=1", badCombination},
		{"nor burstable types", "CreatePlacementGroup GroupName=p", run + "Placement.GroupName=p", badCombination},
		{"a placement group twice", "CreatePlacementGroup GroupName=p", "CreatePlacementGroup GroupName=p", "InvalidPlacementGroup.Duplicate"},

		{"a second profile", run + "IamInstanceProfile.Name=a", "AssociateIamInstanceProfile InstanceId=$i IamInstanceProfile.Name=b", "IncorrectState"},
		{"replacing a profile when stopped", run + "IamInstanceProfile.Name=a; DescribeIamInstanceProfileAssociations" + stopped, "ReplaceIamInstanceProfileAssociation AssociationId=$iip-assoc IamInstanceProfile.Name=b", "IncorrectState"},
		{"an ARN is no profile name", "", run + "IamInstanceProfile.Name=arn:aws:iam::123456789012:instance-profile/a", badValue},
		{"nor a name an ARN", "", run + "IamInstanceProfile.Arn=a", badValue},
		{"an unknown association", "", "DisassociateIamInstanceProfile AssociationId=iip-assoc-1", "InvalidAssociationID.NotFound"},

		{"groups of an instance with two interfaces", twoNICs, modify + "GroupId.1=sg-1", "InvalidInstanceID"},
		{"its source check", twoNICs, modify + "SourceDestCheck.Value=false", "InvalidInstanceID"},
		{"groups go by id", run, modify + "GroupId.1=web", "InvalidGroupId.Malformed"},
		{"six groups", run, modifyNIC + repeat(" SecurityGroupId.%[1]d=sg-%[1]d", 6), "SecurityGroupsPerInterfaceLimitExceeded"},
		{"group names with a subnet", "", run + "SubnetId=subnet-1 SecurityGroup.1=web", badCombination},
		{"a subnet beside an interface", "", run + "SubnetId=subnet-1" + eth0 + "SubnetId=subnet-1", badCombination},
		{"no primary interface", "", run + "NetworkInterface.1.DeviceIndex=1", badValue},
		{"two primary interfaces", "", run + "NetworkInterface.1.DeviceIndex=0 NetworkInterface.2.DeviceIndex=0", badValue},
		{"launch with an existing interface", newNIC, run + eth0 + "NetworkInterfaceId=$eni", accepted},
		{"which takes no public address", newNIC, run + eth0 + "NetworkInterfaceId=$eni" + eth0 + "AssociatePublicIpAddress=true", badCombination},
		{"and is not deleted with it", newNIC, run + eth0 + "NetworkInterfaceId=$eni" + eth0 + "DeleteOnTermination=true", badCombination},
		{"an interface in use", run, "DeleteNetworkInterface NetworkInterfaceId=$eni", "InvalidNetworkInterface.InUse"},
		{"a deleted interface", newNIC + "; DeleteNetworkInterface NetworkInterfaceId=$eni", modifyNIC + "Description.Value=x", "InvalidNetworkInterfaceID.NotFound"},
		{"a taken device index", twoNICs + ";" + newNIC, plug, badValue},
		{"more interfaces than the type holds", twoNICs + ";" + newNIC, plug + "DeviceIndex=2", "AttachmentLimitExceeded"},
		{"an interface from another zone", run + "Placement.AvailabilityZone=us-east-1b;" + newNIC, plug, badCombination},
		{"detaching the primary", run, "DetachNetworkInterface AttachmentId=$eni-attach", "OperationNotPermitted"},
		{"detaching twice", twoNICs + "; DetachNetworkInterface AttachmentId=$eni-attach", "DetachNetworkInterface AttachmentId=$eni-attach", "InvalidAttachmentID.NotFound"},
		{"a private address in use", run + "PrivateIpAddress=10.0.0.5", run + "PrivateIpAddress=10.0.0.5", "InvalidIPAddress.InUse"},
		{"IPv4 where IPv6 belongs", run, "AssignIpv6Addresses NetworkInterfaceId=$eni Ipv6Addresses.1=10.0.0.5", badValue},
		{"addresses and a count", run, "AssignIpv6Addresses NetworkInterfaceId=$eni Ipv6Addresses.1=2001:db8::1 Ipv6AddressCount=1", badCombination},
		{"neither", run, "AssignIpv6Addresses NetworkInterfaceId=$eni", "MissingParameter"},
		{"more addresses than the type holds", run, "AssignPrivateIpAddresses NetworkInterfaceId=$eni SecondaryPrivateIpAddressCount=2", "PrivateIpAddressLimitExceeded"},
		{"unassigning what is not assigned", run, "UnassignPrivateIpAddresses NetworkInterfaceId=$eni PrivateIpAddress.1=10.0.0.5", badValue},
		{"primary IPv6 with no address", run, modifyNIC + "EnablePrimaryIpv6=true", badValue},
		{"primary IPv6 cannot be turned off", run + "Ipv6AddressCount=1 EnablePrimaryIpv6=true", modifyNIC + "EnablePrimaryIpv6=false", badValue},
		{"nor unassigned", run + "Ipv6Address.1.Ipv6Address=2001:db8::1 EnablePrimaryIpv6=true", "UnassignIpv6Addresses NetworkInterfaceId=$eni Ipv6Addresses.1=2001:db8::1", badValue},
		{"releasing an address in use", run + ";" + elastic, "ReleaseAddress AllocationId=$eipalloc", "InvalidIPAddress.InUse"},
		{"a released address", "AllocateAddress; ReleaseAddress AllocationId=$eipalloc", "DescribeAddresses AllocationId.1=$eipalloc", "InvalidAllocationID.NotFound"},
		{"moving an address without leave", run + ";" + elastic + ";" + newNIC, "AssociateAddress AllocationId=$eipalloc NetworkInterfaceId=$eni AllowReassociation=false", "Resource.AlreadyAssociated"},

		{"fifty tags", run, tag + repeat(" Tag.%[1]d.Key=k%[1]d", 50), accepted},
		{"one more", run + ";" + tag + repeat(" Tag.%[1]d.Key=k%[1]d", 50), tag + "Tag.1.Key=K1", "TagLimitExceeded"},
		{"overwriting takes no slot", run + ";" + tag + repeat(" Tag.%[1]d.Key=k%[1]d", 50), tag + "Tag.1.Key=k1 Tag.1.Value=v", accepted},
		{"limits count characters", run, tag + "Tag.1.Key=" + strings.Repeat("é", 127) + " Tag.1.Value=" + strings.Repeat("é", 256), accepted},
		{"a longer key", run, tag + "Tag.1.Key=" + strings.Repeat("k", 128), badValue},
		{"a longer value", run, tag + "Tag.1.Key=k Tag.1.Value=" + strings.Repeat("v", 257), badValue},
		{"an empty key", run, tag + "Tag.1.Key=", badValue},
		{"a key twice", run, tag + "Tag.1.Key=k Tag.2.Key=k", badValue},
		{"no tags", run, tag, "MissingParameter"},
		{"a reserved key", run, tag + "Tag.1.Key=AWS:x", badValue},
		{"deleting one", run, "DeleteTags ResourceId.1=$i Tag.1.Key=aws:x", badValue},
		{"a key that metadata cannot serve", run + "MetadataOptions.InstanceMetadataTags=enabled", tag + "Tag.1.Key=a/b", badValue},
		{"serving such a key", run + ";" + tag + "Tag.1.Key=_index", "ModifyInstanceMetadataOptions InstanceId=$i InstanceMetadataTags=enabled", badValue},
		{"tags on what is not a resource", "", "CreateTags ResourceId.1=x Tag.1.Key=k", "InvalidID"},
		{"tags for what a launch does not create", "", run + "TagSpecification.1.ResourceType=vpc TagSpecification.1.Tag.1.Key=k", badValue},

		{"a volume cannot shrink", run, grow + "Size=7", badValue},
		{"IOPS for gp2", run, grow + "Iops=3000", badCombination},
		{"IOPS for gp2 at launch", "", run + root + ebs + "Iops=100", badCombination},
		{"throughput for io2", run, grow + "VolumeType=io2 Throughput=125", badCombination},
		{"io1 has 50 IOPS a GiB", run, grow + "VolumeType=io1 Iops=400", accepted},
		{"so the default of 3,000 is too many", run, grow + "VolumeType=io1", badValue},
		{"throughput past a quarter of IOPS", run, grow + "VolumeType=gp3 Throughput=751", badValue},
		{"the largest and fastest gp3", run, grow + "VolumeType=gp3 Size=65536 Iops=80000 Throughput=2000", accepted},
		{"gp3a has a lower floor", run, grow + "VolumeType=gp3a Iops=1000 Throughput=250", accepted},
		{"an unknown volume type", run, grow + "VolumeType=gp4", badValue},
		{"st1 is large", newVolume, grow + "VolumeType=st1", badValue},
		{"and cannot boot", run, grow + "VolumeType=st1 Size=125", badCombination},
		{"a change that asks nothing", run, grow, badValue},
		{"a fourth change in a day", run + repeat(";"+grow+"Size=1%d", 3), grow + "Size=20", accepted},
		{"a fifth", run + repeat(";"+grow+"Size=1%d", 4), grow + "Size=20", "VolumeModificationRateExceeded"},
		{"an old type needs a stop", run + "InstanceType=t1.micro", grow + "Size=20", "IncorrectState"},
		{"asking after a change that never was", run, "DescribeVolumesModifications VolumeId.1=$vol", "InvalidVolumeModification.NotFound"},
		{"a root smaller than its snapshot", "", run + root + ebs + "VolumeSize=7", "InvalidBlockDeviceMapping"},
		{"a root that is no device", "", run + root + " BlockDeviceMapping.1.NoDevice=", "InvalidBlockDeviceMapping"},
		{"a device twice", "", run + data + ebs + "VolumeSize=1 BlockDeviceMapping.2.DeviceName=/dev/sdf", "InvalidBlockDeviceMapping"},
		{"a bad virtual name", "", run + data + " BlockDeviceMapping.1.VirtualName=disk0", "InvalidBlockDeviceMapping"},
		{"a volume with no size", "", run + data + ebs + "VolumeType=gp3", "MissingParameter"},
		{"a snapshot gives one", "", run + data + ebs + "SnapshotId=snap-1", accepted},
		{"io1 with no IOPS", "", newVolume + "VolumeType=io1", "MissingParameter"},
		{"a key with no encryption", "", newVolume + "KmsKeyId=alias/a", "InvalidParameterDependency"},
		{"deleting an attached volume", run, "DeleteVolume VolumeId=$vol", "VolumeInUse"},
		{"a deleted volume", newVolume + "; DeleteVolume VolumeId=$vol", grow + "Size=20", "InvalidVolume.NotFound"},
		{"a volume from another zone", run + ";" + newVolume + "AvailabilityZone=us-east-1b", attach, "InvalidVolume.ZoneMismatch"},
		{"a taken device", run + ";" + newVolume, attach + "Device=/dev/xvda", badValue},
		{"detaching a running root", run, "DetachVolume VolumeId=$vol", "IncorrectState"},
		{"detaching what is not attached", newVolume, "DetachVolume VolumeId=$vol", "IncorrectState"},

		{"a launch configuration twice", newConfig, newConfig, "AlreadyExists"},
		{"a name of 255", "", newConfig + "LaunchConfigurationName=" + strings.Repeat("n", 255), accepted},
		{"a longer one", "", newConfig + "LaunchConfigurationName=" + strings.Repeat("n", 256), validation},
		{"an empty key name", "", newConfig + "KeyName=", validation},
		{"its type is checked", "", newConfig + "InstanceType=t3.smalle", validation},
		{"and its image", "", newConfig + "ImageId=" + goneAMI, validation},
		{"its volumes take no key", "", newConfig + mapping + "Ebs.KmsKeyId=k", validation},
		{"nor zero IOPS", "", newConfig + mapping + "Ebs.VolumeSize=1" + mapping + "Ebs.Iops=0", validation},
		{"a mapping of two kinds", "", newConfig + mapping + "NoDevice=true" + mapping + "VirtualName=ephemeral0", validation},
		{"a mapping of none", "", newConfig + mapping + "NoDevice=false", validation},
		{"deleting one that is not there", "", "DeleteLaunchConfiguration LaunchConfigurationName=a", validation},
		{"deleting one in use", newConfig + ";" + newGroup, "DeleteLaunchConfiguration LaunchConfigurationName=a", "ResourceInUse"},
		{"after its group is gone", newConfig + ";" + newGroup + "; DeleteAutoScalingGroup AutoScalingGroupName=g", "DeleteLaunchConfiguration LaunchConfigurationName=a", accepted},
		{"51 names", "", "DescribeLaunchConfigurations" + repeat(" LaunchConfigurationNames.member.%d=a", 51), validation},
		{"a group with no launch configuration", "", newGroup, validation},
		{"a group twice", newConfig + ";" + newGroup, newGroup, "AlreadyExists"},
		{"a group with crossed bounds", newConfig, newGroup + "MinSize=2", validation},
		{"a group that is nowhere", newConfig, newGroup + "VPCZoneIdentifier=", validation},
		{"an unknown group", "", "UpdateAutoScalingGroup AutoScalingGroupName=g", validation},
		{"deleting a group with members", member, "DeleteAutoScalingGroup AutoScalingGroupName=g", "ResourceInUse"},
		{"a member past the maximum", member + ";" + run, "AttachInstances AutoScalingGroupName=g InstanceIds.member.1=$i", validation},
	} {
		t.Run(tc.why, func(t *testing.T) {
			w := newWorld(t, ec2test.Options{})
			w.do(tc.setup)
			instances, configs := w.Instances(), w.LaunchConfigurations()
			assert.Equal(t, tc.want, w.send(tc.call))
			if tc.want != accepted {
				assert.Equal(t, instances, w.Instances())
				assert.Equal(t, configs, w.LaunchConfigurations())
			}
		})
	}
}
