package ec2test

import "strings"

type action struct {
	handle func(*Cloud, request) markup
	params map[string]bool
}

// takes pairs a handler with the parameters it supports, separated by spaces.
func takes(handle func(*Cloud, request) markup, params ...string) action {
	a := action{handle, map[string]bool{}}
	for _, p := range strings.Fields(strings.Join(params, " ")) {
		a.params[p] = true
	}
	return a
}

// under puts a prefix on each of the parameters.
func under(prefix string, params ...string) string {
	return prefix + "." + strings.Join(strings.Fields(strings.Join(params, " ")), " "+prefix+".")
}

const (
	filtered    = "Filter.N.Name Filter.N.Value.N"
	paged       = filtered + " MaxResults NextToken"
	tagged      = "TagSpecification.N.ResourceType TagSpecification.N.Tag.N.Key TagSpecification.N.Tag.N.Value"
	profiled    = "IamInstanceProfile.Arn IamInstanceProfile.Name"
	metadata    = "HttpEndpoint HttpProtocolIpv6 HttpPutResponseHopLimit HttpTokens InstanceMetadataTags"
	dnsRecords  = "EnableResourceNameDnsARecord EnableResourceNameDnsAAAARecord"
	placed      = "Affinity GroupId GroupName HostId HostResourceGroupArn PartitionNumber Tenancy"
	ebs         = "DeleteOnTermination Encrypted Iops SnapshotId Throughput VolumeSize VolumeType"
	reservation = "CapacityReservationPreference CapacityReservationTarget.CapacityReservationId CapacityReservationTarget.CapacityReservationResourceGroupArn"
	newNIC      = "Description SecurityGroupId.N SubnetId Ipv6AddressCount Ipv6Addresses.N.Ipv6Address PrivateIpAddress " +
		"PrivateIpAddresses.N.Primary PrivateIpAddresses.N.PrivateIpAddress SecondaryPrivateIpAddressCount"
	groupSettings = "AutoScalingGroupName LaunchConfigurationName MinSize MaxSize DesiredCapacity AvailabilityZones AvailabilityZones.member.N VPCZoneIdentifier"
	processes     = "AutoScalingGroupName ScalingProcesses ScalingProcesses.member.N"
)

// actions holds what the fake supports, by API version. Auto Scaling sends an
// empty list as its bare name.
var actions = map[string]map[string]action{
	ec2Version: {
		"RunInstances": takes((*Cloud).runInstances, tagged, profiled,
			"ClientToken MinCount MaxCount ImageId InstanceType KeyName UserData EbsOptimized Monitoring.Enabled",
			"DisableApiStop DisableApiTermination InstanceInitiatedShutdownBehavior CreditSpecification.CpuCredits",
			"SubnetId SecurityGroupId.N SecurityGroup.N PrivateIpAddress Ipv6AddressCount Ipv6Address.N.Ipv6Address EnablePrimaryIpv6",
			"EnclaveOptions.Enabled HibernationOptions.Configured MaintenanceOptions.AutoRecovery NetworkPerformanceOptions.BandwidthWeighting",
			under("BlockDeviceMapping.N", "DeviceName NoDevice VirtualName", under("Ebs", ebs, "KmsKeyId")),
			under("CapacityReservationSpecification", reservation),
			under("CpuOptions", "AmdSevSnp CoreCount ThreadsPerCore"),
			under("InstanceMarketOptions", "MarketType", under("SpotOptions", "InstanceInterruptionBehavior MaxPrice SpotInstanceType ValidUntil")),
			under("MetadataOptions", metadata),
			under("NetworkInterface.N", newNIC, "AssociatePublicIpAddress DeleteOnTermination DeviceIndex NetworkCardIndex NetworkInterfaceId PrimaryIpv6"),
			under("Placement", placed, "AvailabilityZone"),
			under("PrivateDnsNameOptions", dnsRecords, "HostnameType")),
		"StartInstances":            takes((*Cloud).startInstances, "InstanceId.N"),
		"StopInstances":             takes((*Cloud).stopInstances, "InstanceId.N Force Hibernate SkipOsShutdown"),
		"TerminateInstances":        takes((*Cloud).terminateInstances, "InstanceId.N Force SkipOsShutdown"),
		"DescribeInstances":         takes((*Cloud).describeInstances, paged, "InstanceId.N"),
		"DescribeInstanceStatus":    takes((*Cloud).describeInstanceStatus, paged, "InstanceId.N IncludeAllInstances"),
		"DescribeInstanceAttribute": takes((*Cloud).describeInstanceAttribute, "InstanceId Attribute"),
		"ModifyInstanceAttribute": takes((*Cloud).modifyInstanceAttribute,
			"InstanceId Attribute Value GroupId.N InstanceType.Value UserData.Value EbsOptimized.Value SourceDestCheck.Value",
			"DisableApiStop.Value DisableApiTermination.Value InstanceInitiatedShutdownBehavior.Value",
			under("BlockDeviceMapping.N", "DeviceName Ebs.DeleteOnTermination Ebs.VolumeId")),
		"MonitorInstances":                            takes((*Cloud).setMonitoring, "InstanceId.N"),
		"UnmonitorInstances":                          takes((*Cloud).setMonitoring, "InstanceId.N"),
		"ModifyInstancePlacement":                     takes((*Cloud).modifyPlacement, "InstanceId", placed),
		"ModifyInstanceCpuOptions":                    takes((*Cloud).modifyCPUOptions, "InstanceId CoreCount ThreadsPerCore"),
		"ModifyInstanceMetadataOptions":               takes((*Cloud).modifyMetadataOptions, "InstanceId", metadata),
		"ModifyInstanceMaintenanceOptions":            takes((*Cloud).modifyMaintenanceOptions, "InstanceId AutoRecovery"),
		"ModifyInstanceNetworkPerformanceOptions":     takes((*Cloud).modifyNetworkPerformance, "InstanceId BandwidthWeighting"),
		"ModifyInstanceCapacityReservationAttributes": takes((*Cloud).modifyCapacityReservation, "InstanceId", under("CapacityReservationSpecification", reservation)),
		"ModifyPrivateDnsNameOptions":                 takes((*Cloud).modifyPrivateDNS, "InstanceId PrivateDnsHostnameType", dnsRecords),

		"DescribeInstanceCreditSpecifications": takes((*Cloud).describeCredits, paged, "InstanceId.N"),
		"ModifyInstanceCreditSpecification":    takes((*Cloud).modifyCredits, "ClientToken", under("InstanceCreditSpecification.N", "InstanceId CpuCredits")),
		"GetDefaultCreditSpecification":        takes((*Cloud).getDefaultCredits, "InstanceFamily"),
		"ModifyDefaultCreditSpecification":     takes((*Cloud).modifyDefaultCredits, "InstanceFamily CpuCredits"),

		"GetEbsEncryptionByDefault":      takes((*Cloud).encryptionByDefault),
		"EnableEbsEncryptionByDefault":   takes((*Cloud).encryptionByDefault),
		"DisableEbsEncryptionByDefault":  takes((*Cloud).encryptionByDefault),
		"GetInstanceMetadataDefaults":    takes((*Cloud).getMetadataDefaults),
		"ModifyInstanceMetadataDefaults": takes((*Cloud).modifyMetadataDefaults, "HttpTokens HttpPutResponseHopLimit"),

		"AssociateIamInstanceProfile":            takes((*Cloud).associateProfile, "InstanceId", profiled),
		"DisassociateIamInstanceProfile":         takes((*Cloud).disassociateProfile, "AssociationId"),
		"ReplaceIamInstanceProfileAssociation":   takes((*Cloud).replaceProfile, "AssociationId", profiled),
		"DescribeIamInstanceProfileAssociations": takes((*Cloud).describeProfiles, paged, "AssociationId.N"),

		"DescribeInstanceTypes":         takes((*Cloud).describeInstanceTypes, paged, "InstanceType.N"),
		"DescribeInstanceTypeOfferings": takes((*Cloud).describeOfferings, paged, "LocationType"),
		"DescribeImages":                takes((*Cloud).describeImages, paged, "ImageId.N IncludeDeprecated IncludeDisabled"),
		"DescribeSpotInstanceRequests":  takes((*Cloud).describeSpotRequests, paged, "SpotInstanceRequestId.N"),
		"CancelSpotInstanceRequests":    takes((*Cloud).cancelSpotRequests, "SpotInstanceRequestId.N"),

		"CreateTags":   takes((*Cloud).createTags, "ResourceId.N Tag.N.Key Tag.N.Value"),
		"DeleteTags":   takes((*Cloud).deleteTags, "ResourceId.N Tag.N.Key Tag.N.Value"),
		"DescribeTags": takes((*Cloud).describeTags, paged),

		"CreateVolume":                 takes((*Cloud).createVolume, tagged, "ClientToken AvailabilityZone Encrypted Iops KmsKeyId Size SnapshotId Throughput VolumeType"),
		"DeleteVolume":                 takes((*Cloud).deleteVolume, "VolumeId"),
		"AttachVolume":                 takes((*Cloud).attachVolume, "VolumeId InstanceId Device"),
		"DetachVolume":                 takes((*Cloud).detachVolume, "VolumeId InstanceId Device Force"),
		"ModifyVolume":                 takes((*Cloud).modifyVolume, "VolumeId Iops Size Throughput VolumeType"),
		"DescribeVolumes":              takes((*Cloud).describeVolumes, paged, "VolumeId.N"),
		"DescribeVolumesModifications": takes((*Cloud).describeModifications, paged, "VolumeId.N"),

		"CreateNetworkInterface":    takes((*Cloud).createNIC, tagged, newNIC, "ClientToken EnablePrimaryIpv6"),
		"DeleteNetworkInterface":    takes((*Cloud).deleteNIC, "NetworkInterfaceId"),
		"AttachNetworkInterface":    takes((*Cloud).attachNIC, "NetworkInterfaceId InstanceId DeviceIndex NetworkCardIndex"),
		"DetachNetworkInterface":    takes((*Cloud).detachNIC, "AttachmentId Force"),
		"DescribeNetworkInterfaces": takes((*Cloud).describeNICs, paged, "NetworkInterfaceId.N"),
		"ModifyNetworkInterfaceAttribute": takes((*Cloud).modifyNIC, "NetworkInterfaceId AssociatePublicIpAddress Description.Value",
			"EnablePrimaryIpv6 SecurityGroupId.N SourceDestCheck.Value Attachment.AttachmentId Attachment.DeleteOnTermination"),
		"AssignIpv6Addresses":        takes((*Cloud).assignIPv6, "NetworkInterfaceId Ipv6AddressCount Ipv6Addresses.N"),
		"UnassignIpv6Addresses":      takes((*Cloud).unassignIPv6, "NetworkInterfaceId Ipv6Addresses.N"),
		"AssignPrivateIpAddresses":   takes((*Cloud).assignPrivateIPs, "NetworkInterfaceId PrivateIpAddress.N SecondaryPrivateIpAddressCount"),
		"UnassignPrivateIpAddresses": takes((*Cloud).unassignPrivateIPs, "NetworkInterfaceId PrivateIpAddress.N"),

		"AllocateAddress":     takes((*Cloud).allocateAddress, "Domain"),
		"ReleaseAddress":      takes((*Cloud).releaseAddress, "AllocationId"),
		"AssociateAddress":    takes((*Cloud).associateAddress, "AllocationId InstanceId NetworkInterfaceId AllowReassociation"),
		"DisassociateAddress": takes((*Cloud).disassociateAddress, "AssociationId"),
		"DescribeAddresses":   takes((*Cloud).describeAddresses, filtered, "AllocationId.N"),

		"DescribeVpcs":            takes((*Cloud).describeVPCs, paged, "VpcId.N"),
		"DescribeSubnets":         takes((*Cloud).describeSubnets, paged, "SubnetId.N"),
		"DescribeSecurityGroups":  takes((*Cloud).describeSecurityGroups, paged, "GroupId.N GroupName.N"),
		"DescribeKeyPairs":        takes((*Cloud).describeKeyPairs, "KeyName.N"),
		"DescribeSnapshots":       takes((*Cloud).describeSnapshots, "SnapshotId.N"),
		"CreatePlacementGroup":    takes((*Cloud).createPlacementGroup, "GroupName Strategy"),
		"DescribePlacementGroups": takes((*Cloud).describePlacementGroups, filtered, "GroupName.N GroupId.N"),
	},
	autoScalingVersion: {
		"CreateLaunchConfiguration": takes((*Cloud).createLaunchConfig,
			"LaunchConfigurationName ImageId InstanceType KeyName UserData IamInstanceProfile SpotPrice PlacementTenancy",
			"AssociatePublicIpAddress EbsOptimized InstanceMonitoring.Enabled SecurityGroups SecurityGroups.member.N BlockDeviceMappings",
			under("BlockDeviceMappings.member.N", "DeviceName NoDevice VirtualName", under("Ebs", ebs)),
			under("MetadataOptions", "HttpEndpoint HttpPutResponseHopLimit HttpTokens")),
		"DeleteLaunchConfiguration":    takes((*Cloud).deleteLaunchConfig, "LaunchConfigurationName"),
		"DescribeLaunchConfigurations": takes((*Cloud).describeLaunchConfigs, "LaunchConfigurationNames LaunchConfigurationNames.member.N MaxRecords NextToken"),

		"CreateAutoScalingGroup":    takes((*Cloud).createGroup, groupSettings),
		"UpdateAutoScalingGroup":    takes((*Cloud).updateGroup, groupSettings),
		"DeleteAutoScalingGroup":    takes((*Cloud).deleteGroup, "AutoScalingGroupName ForceDelete"),
		"DescribeAutoScalingGroups": takes((*Cloud).describeGroups, "AutoScalingGroupNames AutoScalingGroupNames.member.N MaxRecords NextToken"),
		"AttachInstances":           takes((*Cloud).attachInstances, "AutoScalingGroupName InstanceIds.member.N"),
		"SuspendProcesses":          takes((*Cloud).setProcesses, processes),
		"ResumeProcesses":           takes((*Cloud).setProcesses, processes),
	},
}
