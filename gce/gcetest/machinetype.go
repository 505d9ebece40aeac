package gcetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/api/compute/v1"
)

const (
	x86 = "X86_64"
	arm = "ARM64"

	cascadeLake    = "Intel Cascade Lake"
	iceLake        = "Intel Ice Lake"
	sapphireRapids = "Intel Sapphire Rapids"
	emeraldRapids  = "Intel Emerald Rapids"
	rome           = "AMD Rome"
	milan          = "AMD Milan"
	genoa          = "AMD Genoa"
)

var (
	n1Platforms = []string{"Intel Haswell", "Intel Sandy Bridge", "Intel Ivy Bridge", "Intel Broadwell", "Intel Skylake"}
	platforms   = append([]string{cascadeLake, iceLake, sapphireRapids, emeraldRapids, rome, milan, genoa, "Ampere Altra", "Google Axion"}, n1Platforms...)

	// The disk types of each generation; the first is the default.
	earlyDisks  = []string{"pd-standard", "pd-balanced", "pd-ssd"}
	n2Disks     = []string{"pd-standard", "pd-balanced", "pd-ssd", "pd-extreme", "hyperdisk-extreme", "hyperdisk-throughput"}
	thirdDisks  = []string{"pd-balanced", "pd-ssd", "hyperdisk-balanced", "hyperdisk-extreme", "hyperdisk-throughput", "hyperdisk-ml"}
	fourthDisks = []string{"hyperdisk-balanced", "hyperdisk-extreme", "hyperdisk-throughput"}

	// attachableGPUs holds how many of each GPU an N1 machine can have.
	attachableGPUs = map[string][]int64{
		"nvidia-tesla-t4":     {1, 2, 4},
		"nvidia-tesla-t4-vws": {1, 2, 4},
		"nvidia-tesla-p4":     {1, 2, 4},
		"nvidia-tesla-p100":   {1, 2, 4},
		"nvidia-tesla-v100":   {1, 2, 4, 8},
		"nvidia-tesla-k80":    {1, 2, 4, 8},
	}
)

// A series is what machine types of one kind share.
type series struct {
	name         string
	arm          bool
	platforms    []string // that may be the minimum; the first is the default
	diskTypes    []string
	modern       bool // has only gVNIC and NVMe
	localSSD     bool
	pins         bool     // under Options.PinPlatform
	confidential []string // the technologies it offers
	custom       *customLimits
}

type customLimits struct {
	cpus         func(n int64) bool
	minMB, maxMB float64 // for each vCPU
	extended     bool    // whether memory may exceed maxMB
}

var allSeries = map[string]*series{
	"n1": {name: "n1", platforms: n1Platforms, diskTypes: earlyDisks, localSSD: true,
		custom: &customLimits{func(n int64) bool { return n == 1 || n%2 == 0 && n <= 96 }, 921.6, 6656, true}},
	"e2": {name: "e2", diskTypes: earlyDisks,
		custom: &customLimits{func(n int64) bool { return n%2 == 0 && n <= 32 }, 512, 8192, false}},
	"n2": {name: "n2", platforms: []string{cascadeLake, iceLake}, diskTypes: n2Disks, localSSD: true, pins: true,
		custom: &customLimits{func(n int64) bool { return n%2 == 0 && n <= 32 || n%4 == 0 && n <= 128 }, 512, 8192, true}},
	"n2d": {name: "n2d", platforms: []string{rome, milan}, diskTypes: earlyDisks, localSSD: true, pins: true, confidential: []string{"SEV", "SEV_SNP"},
		custom: &customLimits{func(n int64) bool { return n == 2 || n == 4 || n == 8 || n%16 == 0 && n <= 96 }, 512, 8192, true}},
	"n4": {name: "n4", platforms: []string{emeraldRapids}, diskTypes: fourthDisks, modern: true,
		custom: &customLimits{func(n int64) bool { return n%2 == 0 && n <= 80 }, 2048, 8192, true}},
	"f1":  {name: "f1", diskTypes: earlyDisks},
	"g1":  {name: "g1", diskTypes: earlyDisks},
	"c2":  {name: "c2", platforms: []string{cascadeLake}, diskTypes: earlyDisks, localSSD: true, pins: true},
	"c2d": {name: "c2d", platforms: []string{milan}, diskTypes: earlyDisks, localSSD: true, pins: true, confidential: []string{"SEV"}},
	"t2d": {name: "t2d", platforms: []string{milan}, diskTypes: earlyDisks},
	"t2a": {name: "t2a", platforms: []string{"Ampere Altra"}, diskTypes: earlyDisks, modern: true, arm: true},
	"m1":  {name: "m1", platforms: []string{"Intel Broadwell", "Intel Skylake"}, diskTypes: thirdDisks},
	"c3":  {name: "c3", platforms: []string{sapphireRapids}, diskTypes: thirdDisks, modern: true, confidential: []string{"TDX"}},
	"c3d": {name: "c3d", platforms: []string{genoa}, diskTypes: thirdDisks, modern: true, confidential: []string{"SEV"}},
	"c4":  {name: "c4", platforms: []string{emeraldRapids}, diskTypes: fourthDisks, modern: true},
	"c4a": {name: "c4a", platforms: []string{"Google Axion"}, diskTypes: fourthDisks, modern: true, arm: true},
	"a2":  {name: "a2", platforms: []string{cascadeLake}, diskTypes: earlyDisks, localSSD: true},
	"a3":  {name: "a3", platforms: []string{sapphireRapids}, diskTypes: thirdDisks, localSSD: true, modern: true},
	"g2":  {name: "g2", platforms: []string{cascadeLake}, diskTypes: []string{"pd-balanced", "pd-ssd", "hyperdisk-ml", "hyperdisk-throughput"}, localSSD: true},
}

func (s *series) architecture() string {
	if s.arm {
		return arm
	}
	return x86
}

func (s *series) defaultPlatform() string {
	if len(s.platforms) == 0 {
		return "Intel Broadwell"
	}
	return s.platforms[0]
}

type machineType struct {
	name           string
	series         *series
	cpus, memoryMB int64
	shared         bool
	gpu            string // built in
	gpus           int64
}

var predefined = func() map[string]*machineType {
	types := map[string]*machineType{}
	add := func(name string, cpus, memoryMB int64) *machineType {
		seriesName, _, _ := strings.Cut(name, "-")
		types[name] = &machineType{name: name, series: allSeries[seriesName], cpus: cpus, memoryMB: memoryMB}
		return types[name]
	}
	class := func(prefix string, gbPerCPU float64, sizes ...int64) {
		for _, n := range sizes {
			add(fmt.Sprint(prefix, "-", n), n, int64(math.Round(gbPerCPU*1024*float64(n))))
		}
	}
	classes := func(series string, standard, highmem, highcpu float64, sizes ...int64) {
		class(series+"-standard", standard, sizes...)
		class(series+"-highmem", highmem, sizes...)
		class(series+"-highcpu", highcpu, sizes...)
	}
	withGPUs := func(name string, cpus, memoryGB int64, gpu string, gpus int64) {
		t := add(name, cpus, memoryGB*1024)
		t.gpu, t.gpus = gpu, gpus
	}

	add("f1-micro", 1, 614).shared = true
	add("g1-small", 1, 1740).shared = true
	add("e2-micro", 2, 1024).shared = true
	add("e2-small", 2, 2048).shared = true
	add("e2-medium", 2, 4096).shared = true
	classes("e2", 4, 8, 1, 2, 4, 8, 16)
	class("e2-standard", 4, 32)
	class("e2-highcpu", 1, 32)
	class("n1-standard", 3.75, 1)
	classes("n1", 3.75, 6.5, 0.9, 2, 4, 8, 16, 32, 64, 96)
	classes("n2", 4, 8, 1, 2, 4, 8, 16, 32, 48, 64, 80, 96)
	class("n2-standard", 4, 128)
	classes("n2d", 4, 8, 1, 2, 4, 8, 16, 32, 48, 64, 80, 96)
	class("n2d-standard", 4, 128, 224)
	classes("n4", 4, 8, 2, 2, 4, 8, 16, 32, 48, 64, 80)
	class("c2-standard", 4, 4, 8, 16, 30, 60)
	classes("c2d", 4, 8, 2, 2, 4, 8, 16, 32, 56, 112)
	classes("c3", 4, 8, 2, 4, 8, 22, 44, 88, 176)
	classes("c3d", 4, 8, 2, 4, 8, 16, 30, 60, 90, 180, 360)
	class("c4-standard", 3.5, 2)
	class("c4-standard", 3.75, 4, 8, 16, 32, 48, 96, 192)
	class("c4-highmem", 7.75, 4, 8, 16, 32, 48, 96, 192)
	class("c4-highcpu", 2, 2, 4, 8, 16, 32, 48, 96, 192)
	classes("c4a", 4, 8, 2, 1, 2, 4, 8, 16, 32, 48, 64, 72)
	class("t2d-standard", 4, 1, 2, 4, 8, 16, 32, 48, 60)
	class("t2a-standard", 4, 1, 2, 4, 8, 16, 32, 48)
	class("m1-ultramem", 24.025, 40, 80, 160)
	for _, n := range []int64{1, 2, 4, 8} {
		withGPUs(fmt.Sprintf("a2-highgpu-%dg", n), 12*n, 85*n, "nvidia-tesla-a100", n)
		withGPUs(fmt.Sprintf("a3-highgpu-%dg", n), 26*n, 234*n, "nvidia-h100-80gb", n)
	}
	for cpus, gpus := range map[int64]int64{4: 1, 8: 1, 12: 1, 16: 1, 24: 2, 32: 1, 48: 4, 96: 8} {
		withGPUs(fmt.Sprint("g2-standard-", cpus), cpus, 4*cpus, "nvidia-l4", gpus)
	}
	return types
}()

var (
	customPattern = regexp.MustCompile(`^(?:([a-z0-9]+)-)?custom-([1-9]\d{0,2})-([1-9]\d{0,6})(-ext)?$`)
	sharedPattern = regexp.MustCompile(`^e2-custom-(micro|small|medium)-([1-9]\d{0,3})$`)
)

// findMachineType returns the type of that name, or nil. A custom shape comes
// back under the name the cloud reports for it.
func findMachineType(name string) *machineType {
	if t := predefined[name]; t != nil {
		return t
	}
	if m := sharedPattern.FindStringSubmatch(name); m != nil {
		return sharedCoreType(predefined["e2-"+m[1]], name, digits(m[2]))
	}
	m := customPattern.FindStringSubmatch(name)
	if m == nil {
		return nil
	}
	s, cpus, memory := allSeries[cmp.Or(m[1], "n1")], digits(m[2]), digits(m[3])
	if s == nil || s.custom == nil || !s.custom.cpus(cpus) || memory%256 != 0 {
		return nil
	}
	perCPU, extended := float64(memory)/float64(cpus), m[4] != ""
	if perCPU < s.custom.minMB || perCPU > s.custom.maxMB && !extended || extended && !s.custom.extended {
		return nil
	}
	for _, class := range []string{"-standard-", "-highmem-", "-highcpu-"} {
		if t := predefined[s.name+class+m[2]]; t != nil && t.memoryMB == memory {
			return t
		}
	}
	name = strings.TrimPrefix(name, "n1-")
	if perCPU <= s.custom.maxMB {
		name = strings.TrimSuffix(name, "-ext")
	}
	return &machineType{name: name, series: s, cpus: cpus, memoryMB: memory}
}

// sharedCoreType returns a shared-core type with up to twice its usual memory.
func sharedCoreType(usual *machineType, name string, memory int64) *machineType {
	if memory == usual.memoryMB {
		return usual
	}
	if memory%256 != 0 || memory < 1024 || memory > 2*usual.memoryMB {
		return nil
	}
	t := *usual
	t.name, t.memoryMB = name, memory
	return &t
}

// digits converts what a pattern has shown to be a short number.
func digits(s string) int64 {
	n, _ := strconv.ParseInt(s, 10, 64)
	return n
}

func typeOf(spec *compute.Instance) *machineType { return findMachineType(nameOf(spec.MachineType)) }

// machineTypeLink returns the link that a machine type's URL reads back as.
func (p place) machineTypeLink(url string) (string, *failure) {
	const field = "resource.machineType"
	ref, f := p.parseRef(field, url, p.inZone(), "machineTypes")
	if f != nil {
		return "", f
	}
	t := findMachineType(ref.name)
	if t == nil {
		return "", invalid(field, url, fmt.Sprintf("Machine type with name '%s' does not exist in zone '%s'.", ref.name, p.zone))
	}
	return base + p.zonal("machineTypes", t.name), nil
}

// platformName returns what a minimum CPU platform reads back as.
func platformName(name string) (string, *failure) {
	if name == "" || strings.EqualFold(name, "Automatic") {
		return "", nil
	}
	i := slices.IndexFunc(platforms, func(p string) bool { return strings.EqualFold(p, name) })
	if i < 0 {
		return "", invalid("resource.minCpuPlatform", name, "Invalid CPU platform.")
	}
	return platforms[i], nil
}

func getMachineType(_ *Cloud, r *request) (json.Marshaler, *failure) {
	t := findMachineType(r.Name)
	if t == nil {
		return nil, notFound(r.path())
	}
	reply := &compute.MachineType{
		Kind:         "compute#machineType",
		Name:         t.name,
		SelfLink:     base + r.zonal("machineTypes", t.name),
		Zone:         r.zone,
		Architecture: t.series.architecture(),
		GuestCpus:    t.cpus,
		MemoryMb:     t.memoryMB,
		IsSharedCpu:  t.shared,
	}
	if t.gpus > 0 {
		reply.Accelerators = []*compute.MachineTypeAccelerators{{GuestAcceleratorType: t.gpu, GuestAcceleratorCount: t.gpus}}
	}
	return reply, nil
}
