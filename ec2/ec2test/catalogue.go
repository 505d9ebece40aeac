package ec2test

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	arm traits = 1 << iota
	amd
	burstable
	xen         // not built on Nitro
	previous    // previous generation
	ebsOptional // EBS optimisation can be turned on
	noEBS       // it cannot
	localDisks
	storeRoot // can boot from an instance store
	weighting // has bandwidth weighting
	sevSNP
	oneThread
	fixedCPU // takes no CPU options
	noHosts  // does not run on Dedicated Hosts
	noDedicated
	rigidVolumes // its volumes change only while it is stopped
	cards        // several network cards: no resize to or from another family
)

const (
	burstSizes = "nano micro small medium large xlarge 2xlarge"
	usualSizes = "large xlarge 2xlarge 4xlarge 8xlarge 12xlarge 16xlarge"
	oldest     = xen | previous | localDisks | storeRoot | fixedCPU
	graviton   = arm | oneThread
)

var families = []struct {
	names, sizes string
	gibPerCPU    int
	traits       traits
}{
	{"t1", "micro", 1, xen | previous | noEBS | oneThread | fixedCPU | noHosts | noDedicated | rigidVolumes},
	{"t2", burstSizes, 4, burstable | xen | noEBS | oneThread | fixedCPU | noHosts | noDedicated},
	{"t3", burstSizes, 4, burstable},
	{"t3a", burstSizes, 4, burstable | amd | noHosts},
	{"t4g", burstSizes, 4, burstable | graviton | noHosts},
	{"a1", "medium large xlarge 2xlarge 4xlarge", 2, graviton | previous | fixedCPU},
	{"m1", "small medium", 2, oldest | noEBS | oneThread | noHosts},
	{"m2", "2xlarge 4xlarge", 8, oldest | ebsOptional | oneThread | noHosts | rigidVolumes},
	{"m3", "medium large", 4, oldest | noEBS},
	{"m3", "xlarge 2xlarge", 4, oldest | ebsOptional},
	{"c3", "large 8xlarge", 2, oldest | noEBS},
	{"c3", "xlarge 2xlarge 4xlarge", 2, oldest | ebsOptional},
	{"m4", "large xlarge 2xlarge 4xlarge 10xlarge 16xlarge", 4, xen | previous},
	{"c4", "large xlarge 2xlarge 4xlarge", 2, xen | previous},
	{"r4", "large xlarge 2xlarge 4xlarge 8xlarge 16xlarge", 8, xen | previous},
	{"i3", "large xlarge 2xlarge 4xlarge 8xlarge 16xlarge", 8, xen | localDisks | storeRoot},
	{"m5 m6i m7i", usualSizes + " 24xlarge", 4, 0},
	{"c5", "large xlarge 2xlarge 4xlarge 9xlarge 12xlarge 18xlarge 24xlarge", 2, 0},
	{"c6i c7i", usualSizes, 2, 0},
	{"r5 r6i r7i", usualSizes, 8, 0},
	{"m5d m6id", usualSizes, 4, localDisks},
	{"c5d", "large xlarge 2xlarge 4xlarge", 2, localDisks},
	{"r5d i4i", "large xlarge 2xlarge 4xlarge 8xlarge", 8, localDisks},
	{"m5a", usualSizes, 4, amd | noHosts},
	{"m6a", usualSizes, 4, amd | sevSNP},
	{"c6a", usualSizes, 2, amd | sevSNP},
	{"r6a", usualSizes, 8, amd | sevSNP},
	{"m7a", "medium " + usualSizes, 4, amd | oneThread},
	{"m8i", usualSizes, 4, weighting},
	{"r8i", usualSizes, 8, weighting},
	{"m6g m7g", "medium " + usualSizes, 4, graviton},
	{"c6g c7g", "medium " + usualSizes, 2, graviton},
	{"r6g r7g", "medium " + usualSizes, 8, graviton},
	{"m6gd", "medium " + usualSizes, 4, graviton | localDisks},
	{"m8g", "medium " + usualSizes, 4, graviton | weighting},
	{"c8g", "medium " + usualSizes, 2, graviton | weighting},
	{"g4dn", "xlarge 2xlarge 4xlarge 8xlarge", 4, localDisks},
	{"g5", "xlarge 2xlarge 4xlarge 8xlarge 12xlarge", 4, amd | localDisks},
	{"g5g", "xlarge 2xlarge 4xlarge", 2, graviton},
	{"p4d", "24xlarge", 12, localDisks | cards},
	{"trn1", "2xlarge", 4, localDisks},
}

var catalogue = buildCatalogue()

func buildCatalogue() map[string]*instanceType {
	types := map[string]*instanceType{}
	for _, f := range families {
		for _, family := range strings.Fields(f.names) {
			for _, size := range strings.Fields(f.sizes) {
				t := newInstanceType(family, size, f.gibPerCPU, f.traits)
				types[t.name] = t
			}
		}
	}
	return types
}

// newInstanceType derives sizes by the pattern that most families follow.
func newInstanceType(family, size string, gibPerCPU int, is traits) *instanceType {
	t := &instanceType{name: family + "." + size, family: family, traits: is}
	cpus := choose(size == "large", 2, 1)
	if times, ok := strings.CutSuffix(size, "xlarge"); ok {
		n, _ := strconv.Atoi(cmp.Or(times, "1"))
		cpus = 4 * n
	}
	t.memory = cpus * gibPerCPU << 10
	switch {
	case cpus > 48:
		t.nics, t.addresses = 15, 50
	case cpus > 8:
		t.nics, t.addresses = 8, 30
	case cpus > 2:
		t.nics, t.addresses = 4, 15
	default:
		t.nics, t.addresses = 3, 10
	}
	if n := slices.Index([]string{"nano", "micro", "small", "medium"}, size); n >= 0 && t.is(burstable) {
		t.memory, t.nics, t.addresses = 512<<n, []int{2, 2, 3, 3}[n], []int{2, 2, 4, 6}[n]
		cpus = choose(t.is(xen) && size != "medium", 1, 2)
	}
	t.threads = choose(t.is(oneThread) || cpus == 1, 1, 2)
	t.cores = cpus / t.threads
	return t
}

// is reports whether t has any of the traits.
func (t *instanceType) is(some traits) bool { return t.traits&some != 0 }

func (t *instanceType) architecture() string { return choose(t.is(arm), "arm64", "x86_64") }

// offeredIn mirrors us-east-1e: the fifth zone of a region has no Nitro types.
func (t *instanceType) offeredIn(zone string) bool {
	return t.is(xen) || !strings.HasSuffix(zone, "e")
}

func (t *instanceType) validCores() []int {
	var valid []int
	for n := 1; n <= t.cores && !t.is(fixedCPU); n++ {
		if t.is(xen|oneThread) || t.cores == 1 || n%2 == 0 {
			valid = append(valid, n)
		}
	}
	return valid
}

func (t *instanceType) validThreads() []int {
	return choose(t.is(fixedCPU), nil, []int{1, 2}[:t.threads])
}

func (t *instanceType) takesCPUs(cores, threads int) bool {
	return slices.Contains(t.validCores(), cores) && slices.Contains(t.validThreads(), threads)
}

func (t *instanceType) render() markup {
	words := func(name, s string) markup { return items(name, strings.Fields(s), escape) }
	return join(
		text("instanceType", t.name),
		flag("currentGeneration", !t.is(previous)),
		flag("bareMetal", false),
		flag("burstablePerformanceSupported", t.is(burstable)),
		flag("dedicatedHostsSupported", !t.is(noHosts)),
		flag("instanceStorageSupported", t.is(localDisks)),
		text("nitroEnclavesSupport", choose(t.is(xen|burstable), "unsupported", "supported")),
		text("hypervisor", choose(t.is(xen), "xen", "nitro")),
		words("supportedRootDeviceTypes", choose(t.is(storeRoot), "ebs instance-store", "ebs")),
		words("supportedUsageClasses", "on-demand spot"),
		words("supportedVirtualizationTypes", "hvm"),
		el("processorInfo",
			words("supportedArchitectures", choose(t.is(xen) && t.cores*t.threads == 1, "i386 ", "")+t.architecture()),
			when(t.is(sevSNP), words("supportedFeatures", "amd-sev-snp")),
			text("manufacturer", choose(t.is(arm), "AWS", choose(t.is(amd), "AMD", "Intel")))),
		el("vCpuInfo",
			number("defaultVCpus", t.cores*t.threads), number("defaultCores", t.cores), number("defaultThreadsPerCore", t.threads),
			when(!t.is(fixedCPU), items("validCores", t.validCores(), digits)+items("validThreadsPerCore", t.validThreads(), digits))),
		el("memoryInfo", number("sizeInMiB", t.memory)),
		el("ebsInfo",
			text("ebsOptimizedSupport", choose(t.is(noEBS), "unsupported", choose(t.is(ebsOptional), "supported", "default"))),
			text("nvmeSupport", choose(t.is(xen), "unsupported", "required"))),
		el("networkInfo",
			number("maximumNetworkInterfaces", t.nics), number("maximumNetworkCards", choose(t.is(cards), 4, 1)),
			number("ipv4AddressesPerInterface", t.addresses), number("ipv6AddressesPerInterface", t.addresses), flag("ipv6Supported", true),
			text("enaSupport", choose(t.is(xen), "unsupported", "required")),
			when(t.is(weighting), words("bandwidthWeightings", "default vpc-1 ebs-1"))),
		el("placementGroupInfo", words("supportedStrategies", choose(t.is(burstable), "partition spread", "cluster partition spread"))),
	)
}

func (c *Cloud) describeInstanceTypes(q request) markup {
	names := q.list("InstanceType")
	if unknown := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return catalogue[n] != nil }); len(unknown) > 0 {
		refuse("InvalidInstanceType", "The following supplied instance types do not exist: [%s]", strings.Join(unknown, ", "))
	}
	return listing[*instanceType]{
		set: "instanceTypeSet", page: 100, maxPage: 100, render: (*instanceType).render,
		filters: map[string]func(*instanceType) string{
			"instance-type":                         func(t *instanceType) string { return t.name },
			"burstable-performance-supported":       func(t *instanceType) string { return strconv.FormatBool(t.is(burstable)) },
			"processor-info.supported-architecture": (*instanceType).architecture,
		},
	}.reply(q, selected(names, catalogue, func(n string) *instanceType { return catalogue[n] }))
}

var typesByName = sorted(catalogue)

func (c *Cloud) describeOfferings(q request) markup {
	type offering struct{ name, location string }
	kind := q.oneOf("LocationType", "region", "region", "availability-zone")
	wanted := filterValues(q, "instance-type")
	matches := matcher(wanted)
	var all []offering
	for _, t := range typesByName {
		switch {
		case len(wanted) > 0 && !matches(t.name):
		case kind == "region":
			all = append(all, offering{t.name, q.region})
		default:
			for _, zone := range zones(q.region) {
				if t.offeredIn(zone) {
					all = append(all, offering{t.name, zone})
				}
			}
		}
	}
	return listing[offering]{
		set: "instanceTypeOfferingSet", page: 1000, maxPage: 1000,
		filters: map[string]func(offering) string{
			"instance-type": func(o offering) string { return o.name },
			"location":      func(o offering) string { return o.location },
		},
		render: func(o offering) markup {
			return text("instanceType", o.name) + text("location", o.location) + text("locationType", kind)
		},
	}.reply(q, all)
}

func zones(region string) []string {
	return []string{region + "a", region + "b", region + "c", region + "d", region + "e", region + "f"}
}
