package ec2

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/ebs"
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// Table returns what each change to an instance costs, under the attribute names
// of aws_instance. What the schema lacks is dropped. client finds the EC2 client
// in the provider's meta value, and is called only for a plan with a change whose
// cost depends on the instance.
//
// An import loses nothing that the config leaves out, and removing a computed attribute
// from a config returns it to its default. See [strategy.Keep] and [strategy.RevertTo].
func Table[M any](client func(meta M) API) strategy.Table { return table(client, false) }

func table[M any](client func(meta M) API, attaches bool) strategy.Table {
	if client == nil {
		panic("ec2: the client function is nil")
	}
	open := func(meta M, id string) (*Instance, error) { return &Instance{API: client(meta), ID: id}, nil }
	b := &builder{ask: rules.NewAsker(open), attaches: attaches}
	b.cannotStop = strategy.OfResource(b.ask("the instance cannot stop", cannotStop))
	b.Noun = "instance"
	b.Power.Actual = "instance_state"
	b.launchRules()
	b.hardwareRules()
	b.userDataRules()
	b.placementRules()
	b.networkRules()
	b.volumeRules("root_block_device")
	b.volumeRules("ebs_block_device")
	b.dataVolumeRules()
	b.launchVolumeRules()
	b.optionRules()
	b.fitRules()
	b.referenceRules()
	b.stopEffects()
	b.importRules()
	b.Add(defaultRules(open)...)
	return b.WherePresent()
}

func (b *builder) launchRules() {
	b.Each(strategy.Match.None, "id", "ami", "force_destroy", "get_password_data", "user_data_replace_on_change")
	otherAMI := b.ask("it is not the AMI that the instance runs", ofInstance(func(in *types.Instance, c strategy.Change) bool {
		return orZero(in.ImageId) != newText(c)
	}))
	b.Add(
		strategy.Same("ami", AMI()),
		on("ami").When(otherAMI).Replace("an instance keeps the AMI that it was launched from").EvenIfUnknown(),
		strategy.Notice("ami", strategy.If("an SSM parameter takes the place of an id", func(c strategy.Change) bool {
			return strings.HasPrefix(oldText(c), "ami-") && isParameter(configured[string](c))
		}), "EC2 does not say which AMI an SSM parameter names, so it cannot be checked against the AMI that the instance runs; "+
			"give the AMI's id, or replace the instance to launch from the parameter"),
		strategy.Same("instance_market_options.*.spot_options.*.max_price", diffsuppress.Number()),
		strategy.Same("instance_market_options.*.spot_options.*.valid_until", diffsuppress.Time()),
	)
	b.impossible(b.check("the AMI is gone", noSuchImage), "the AMI does not exist, or has been deregistered")
	b.impossible(b.check("the root is smaller than the AMI", rootTooSmall), "the root volume is smaller than the AMI's snapshot")
	b.impossible(strategy.If("a volume lacks its IOPS", lacksIOPS), "an io1, io2 or io2a volume needs iops")
	b.impossible(strategy.If("a persistent Spot Instance would terminate", terminatesPersistently),
		"a persistent Spot request needs an instance_interruption_behavior of stop or hibernate")
	b.impossible(strategy.If("a one-time Spot request has options of a persistent one", outlivesOneTime),
		"a one-time Spot request cannot stop its instance, and takes no valid_until")
	b.Each(rules.Replace("the EC2 client of this version cannot change it"), "enclave_options")
	b.Each(rules.Replace("an instance cannot move"), "region", "availability_zone", "subnet_id")
	b.Each(rules.Replace("EC2 sets it only at launch"), "key_name", "private_ip", "hibernation", "ephemeral_block_device", "instance_market_options",
		"launch_template", "network_interface", "primary_network_interface", "secondary_network_interface", "cpu_options.*.amd_sev_snp")

	protected := strategy.If("the instance is protected", func(c strategy.Change) bool {
		hadProtection := wasOn(c.At("disable_api_termination")) || wasOn(c.At("disable_api_stop"))
		return hadProtection && !wasOn(c.At("force_destroy"))
	})
	b.Forbid(strategy.Replace, protected,
		"it has termination protection (disable_api_termination) or stop protection (disable_api_stop); lift that, or set force_destroy, in an apply of its own first")
}

func (b *builder) hardwareRules() {
	const (
		instanceType = "instance_type"
		optimized    = "ebs_optimized"
		cores        = "cpu_options.*.core_count"
		threads      = "cpu_options.*.threads_per_core"
	)
	cannotResize := b.ask("it is a Spot Instance or its root is an instance store", ofInstance(func(in *types.Instance, _ strategy.Change) bool {
		return isSpot(in) || hasStoreRoot(in)
	}))
	b.Add(
		on(instanceType).Stop("EC2 resizes only a stopped instance").Recomputes(cores, threads),
		on(instanceType).When(strategy.OfResource(cannotResize)).Replace("EC2 cannot resize a Spot Instance, or one whose root is an instance store").EvenIfUnknown(),
		on(instanceType).When(b.check("the zone does not offer the type", notOffered)).Refuse("the instance's zone does not offer this type"),
	)
	b.impossible(b.ask("there is no such type", noSuchType), "EC2 has no such instance type in this region", instanceType)
	b.impossible(b.check("the type cannot boot the AMI", cannotBoot), "the AMI is built for another architecture or kind of root device than the instance type", instanceType)

	b.Add(on(optimized).None())
	matters := b.ask("the type is not always optimised", ofNewType(func(t *types.InstanceTypeInfo, _ strategy.Change) bool {
		return ebsSupport(t) != types.EbsOptimizedSupportDefault
	}))
	b.stop(optimized, "EC2 changes EBS optimisation only on a stopped instance", nil, strategy.OfResource(matters))
	const noEBS = "the instance type has no EBS optimisation; set ebs_optimized to false"
	lacksEBS := func(wanted func(strategy.Change) bool) strategy.Condition {
		return b.ask("the type has no EBS optimisation and that is on", ofNewType(func(t *types.InstanceTypeInfo, c strategy.Change) bool {
			return ebsSupport(t) == types.EbsOptimizedSupportUnsupported && wanted(c.At(optimized))
		}))
	}
	b.impossible(lacksEBS(configured[bool]), noEBS, optimized)
	b.Add(on(instanceType).When(lacksEBS(isOn)).Refuse(noEBS)) // also when only state has it on

	b.stop(cores, "EC2 changes CPU options only on a stopped instance", nil)
	b.stop(threads, "EC2 changes CPU options only on a stopped instance", nil)
	b.impossible(b.ask("the CPU options do not fit the type", ofNewType(func(t *types.InstanceTypeInfo, c strategy.Change) bool {
		return !configuredCPUs(c.At).fit(t)
	})), "the instance type does not allow this number of cores or threads", instanceType, cores, threads)
	b.Add(on("cpu_options.*.nested_virtualization").Refuse("the EC2 client of this version cannot change it"))

	b.Add(on("credit_specification").Live())
	b.impossible(strategy.If("a T3 on a dedicated host would be unlimited", func(c strategy.Change) bool {
		return configured[string](c.At(cpuCredits)) == "unlimited" && newText(c.At("tenancy")) == "host" && isT3(newText(c.At(instanceType)))
	}), "a T3 instance on a dedicated host needs standard CPU credits", "credit_specification", instanceType, "tenancy")
}

func (b *builder) userDataRules() {
	differs := strategy.If("the bytes change", func(c strategy.Change) bool {
		old, new := scripts(c.At)
		return !old.is(new)
	})
	paths := []string{"user_data", "user_data_base64"}
	b.Add(strategy.Same("user_data", UserData()))
	for _, path := range paths {
		b.Add(on(path).None())
		b.stop(path, "EC2 changes user data only on a stopped instance", nil, differs)
		replaceOnChange := strategy.SiblingIs("user_data_replace_on_change", "true")
		b.Add(on(path).When(replaceOnChange).When(differs).Replace("user_data_replace_on_change is set").EvenIfUnknown())
	}
	b.impossible(strategy.If("it is over 16 KB, or is not base64 where it should be", func(c strategy.Change) bool {
		_, s := scripts(c.At)
		data, err := s.bytes()
		return err != nil || len(data) > 16<<10
	}), "user data is 16,384 bytes at most, and user_data_base64 must be base64", paths...)
}

func (b *builder) placementRules() {
	const reason = "EC2 moves only a stopped instance"
	host := []string{"tenancy", "host_id", "host_resource_group_arn"}
	for _, path := range host {
		b.stop(path, reason, host)
		b.Add(on(path).When(b.ask("a T3 moves to or from a dedicated host", ofInstance(movesT3))).Replace("a T3 instance cannot move to or from host tenancy"))
	}
	const name, id, partition = "placement_group", "placement_group_id", "placement_partition_number"
	for _, path := range []string{name, id} {
		b.Add(on(path).None())
		b.stop(path, reason, []string{name, id, partition}, b.ask("it is another group", ofInstance(changesPlace)))
	}
	b.stop(partition, reason, nil)
	clash := b.check("the group cannot hold the tenancy", groupRefuses)
	b.Each(rules.RefuseWhen(clash, "host tenancy allows no placement group, and dedicated tenancy no spread group"), slices.Concat(host, []string{name, id})...)
	b.impossible(strategy.If("host tenancy is set with a placement group", func(c strategy.Change) bool {
		if configured[string](c.At("tenancy")) != "host" {
			return false
		}
		groupName, groupID := configured[string](c.At(name)), configured[string](c.At(id))
		return groupName != "" || groupID != ""
	}), "host tenancy allows no placement group")
	b.stop("capacity_reservation_specification", "EC2 changes the capacity reservation only on a stopped instance",
		[]string{"capacity_reservation_specification.*.capacity_reservation_preference"})
}

func (b *builder) networkRules() {
	const (
		byID   = "vpc_security_group_ids"
		byName = "security_groups"
		count  = "ipv6_address_count"
		list   = "ipv6_addresses"
		dns    = "private_dns_name_options.*."
	)
	b.Each(strategy.Match.Live, "source_dest_check", "secondary_private_ips", "enable_primary_ipv6")
	b.Under(dns, strategy.Match.Live, "enable_resource_name_dns_a_record", "enable_resource_name_dns_aaaa_record")
	b.Add(
		on(byID).Live().Recomputes(byName),
		on(byName).Live().Recomputes(byID),
		on("associate_public_ip_address").Live().Recomputes("public_ip", "public_dns"),
		on(count).Live().Recomputes(list),
		on(list).Live().Recomputes(count),
		strategy.Same(list, diffsuppress.IP()),
		on("enable_primary_ipv6").When(strategy.TurnsOff).Replace("a primary IPv6 address stays until the instance is terminated"),
	)
	b.Each(rules.RefuseWhen(strategy.Unsets, needsGroup), byID, byName)
	loses := b.ask("the primary IPv6 address would go", ofInstance(losesPrimaryIPv6))
	b.Each(func(m strategy.Match) strategy.Rule {
		return m.When(loses).Replace("a primary IPv6 address stays until the instance is terminated")
	}, count, list)
	b.stop(dns+"hostname_type", "EC2 changes the hostname type only on a stopped instance", []string{"private_dns"})
}

func (b *builder) volumeRules(block string) {
	at := block + ".*."
	var (
		size       = at + "volume_size"
		kind       = at + "volume_type"
		iops       = at + "iops"
		throughput = at + "throughput"
		key        = at + "kms_key_id"
	)
	if block == "ebs_block_device" {
		b.Each(rules.Replace("a volume keeps the snapshot that it was made from"), at+"snapshot_id")
	}
	hasIOPS := strategy.If("the type has IOPS", func(c strategy.Change) bool { return allows(c, ebs.TakesIOPS) })
	hasThroughput := strategy.If("the type has throughput", func(c strategy.Change) bool { return allows(c, ebs.TakesThroughput) })
	becomesAlias := strategy.If("an alias takes the place of a key", func(c strategy.Change) bool {
		return isAlias(newText(c)) && oldText(c) != "" && !isAlias(oldText(c))
	})
	b.Each(strategy.Match.Live, size, at+"delete_on_termination", at+"tags", at+"tags_all")
	b.Each(strategy.Match.None, iops, throughput, key)
	b.Add(
		on(size).When(strategy.Shrinks).Replace("a volume cannot shrink"),
		on(size).When(strategy.SiblingIs("volume_type", "gp2")).Live().Recomputes(iops),
		on(kind).Live().Recomputes(iops, throughput),
		on(iops).When(hasIOPS).Live(),
		on(throughput).When(hasThroughput).Live(),
		strategy.Same(key, KMSKey()),
		on(key).When(b.ask("it is another key", otherKey)).Replace("a volume keeps the key that it was made with").EvenIfUnknown(),
		on(key).When(becomesAlias).Refuse("an alias may name the key that the volume has already; give the key's id or ARN"),
	)
	mustEncrypt := strategy.And(strategy.TurnsOff, b.check("EC2 would encrypt a new volume too", encryptsAnyway))
	b.Add(
		on(at+"encrypted").Replace("a volume is encrypted only when it is made"),
		on(at+"encrypted").When(mustEncrypt).Refuse("EC2 encrypts this volume whatever the config says, because the account encrypts by default "+
			"or the volume's snapshot is encrypted; leave encrypted out, or set it to true"),
	)
	b.Under(at, rules.RefuseWhen(strategy.If("the volume cannot have its new shape", badShape), shapeLimits), "volume_size", "volume_type", "iops", "throughput")

	const reason = "on this instance type a volume changes only while the instance is stopped"
	rigid := strategy.OfResource(b.ask("the instance type has no Elastic Volumes", ofNewType(rigidVolumes)))
	b.stop(size, reason, nil, rigid)
	b.stop(kind, reason, nil, rigid)
	b.stop(iops, reason, nil, hasIOPS, rigid)
	b.stop(throughput, reason, nil, hasThroughput, rigid)
}

// allows reports whether a volume's type has a setting. Where the schema has no
// type, the step finds out.
func allows(c strategy.Change, takes func(volumeType string) bool) bool {
	kind := newText(c.Sibling("volume_type"))
	return kind == "" || takes(kind)
}

func (b *builder) optionRules() {
	const stopProtection, terminationProtection = "disable_api_stop", "disable_api_termination"
	b.Each(strategy.Match.Live, stopProtection, terminationProtection, "instance_initiated_shutdown_behavior", "monitoring", "maintenance_options",
		"metadata_options", "iam_instance_profile", "tags", "tags_all", "volume_tags")
	storeRoot := b.ask("the root is an instance store", ofInstance(func(in *types.Instance, _ strategy.Change) bool { return hasStoreRoot(in) }))
	b.Add(
		strategy.Same("iam_instance_profile", InstanceProfile()),
		on(stopProtection).When(strategy.TurnsOn).When(storeRoot).Refuse("an instance whose root is an instance store cannot have stop protection"),
	)
	b.impossible(strategy.If("a Spot Instance would be protected", func(c strategy.Change) bool {
		protected := configured[bool](c.At(stopProtection)) || configured[bool](c.At(terminationProtection))
		return protected && rules.Length(c.At("instance_market_options").New) > 0
	}), "a Spot Instance can have neither stop nor termination protection", stopProtection, terminationProtection)
	b.Forbid(strategy.Stop, strategy.If("stop protection stays on", func(c strategy.Change) bool {
		return wasOn(c.At(stopProtection)) && isOn(c.At(stopProtection))
	}), "it has stop protection; set disable_api_stop to false, which can be done in the same apply")

	for _, path := range []string{"tags", "volume_tags"} {
		b.impossible(strategy.If("a tag is past EC2's limits or is reserved", func(c strategy.Change) bool {
			return illegalTags(strategy.As[tagSet](c.At(path).New))
		}), tagLimits, path)
	}
	b.impossible(strategy.If("the metadata service would serve a tag key that it cannot", func(c strategy.Change) bool {
		if newText(c.At(metadataTags)) != "enabled" {
			return false
		}
		keys := slices.Collect(maps.Keys(strategy.As[tagSet](c.At("tags").New)))
		return slices.ContainsFunc(keys, unservable)
	}), "with instance_metadata_tags enabled, a tag key may hold only letters, digits and +-=.,_:@", "tags", "metadata_options.*.instance_metadata_tags")
}

func (b *builder) importRules() {
	b.GuardAllBut("id", "force_destroy", "get_password_data", "user_data_replace_on_change", "tags_all")
	b.Add(
		strategy.Keep("user_data", "user_data_base64"),
		strategy.Keep("user_data_base64", "user_data"),
		strategy.Keep("placement_group", "placement_group_id"),
		strategy.Keep("placement_group_id", "placement_group"),
		strategy.Keep("capacity_reservation_specification.*.capacity_reservation_target", "capacity_reservation_preference"),
	)
}

func (b *builder) stopEffects() {
	address := []string{"public_ip", "public_dns"}
	b.OnStop = []strategy.StopEffect{
		{When: b.ask("the instance type has instance-store volumes", hasLocalDisks), Loses: "the data on its instance-store volumes"},
		{
			When:  b.ask("the public address is not an Elastic IP", ofInstance(func(in *types.Instance, _ strategy.Change) bool { return autoAssigned(in) })),
			Loses: "its auto-assigned public IPv4 address", Recomputes: address,
		},
		{
			When: b.ask("the instance is not running", ofInstance(func(in *types.Instance, _ strategy.Change) bool {
				return assignsPublicIP(in) == nil && primary(in).Association == nil
			})),
			Recomputes: address,
		},
		{When: b.ask("the instance is in an Auto Scaling group", ofInstance(inScalingGroup)), Loses: "its health in its Auto Scaling group, which may then terminate it"},
	}
}
