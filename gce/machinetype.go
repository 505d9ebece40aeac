package gce

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inplace/inplace/diffsuppress"
)

// MachineType treats the names of one machine type as equal: a link and its last
// part, a custom shape and the predefined type that it reads back as
// ("custom-32-212992" and "n1-highmem-32"), a custom N1 with and without "n1-",
// and a shape with and without an "-ext" that it does not need. Any other name
// equals only itself.
func MachineType() diffsuppress.Equivalence { return machineType }

var machineType = diffsuppress.Canonical("machine type", func(s string) (string, bool) { return typeName(s), true })

// A shapes lists the predefined types that a custom shape can coincide with. It
// does not say which types exist: the API does.
type shapes struct {
	mbPerCPU map[string]int // by class; that of highmem is the most without -ext
	cpus     []int
}

var (
	customSeries = map[string]shapes{
		"n1":  {map[string]int{"standard": 3840, "highmem": 6656}, []int{1, 2, 4, 8, 16, 32, 64, 96}},
		"e2":  {map[string]int{"standard": 4096, "highmem": 8192, "highcpu": 1024}, []int{2, 4, 8, 16, 32}},
		"n2":  {map[string]int{"standard": 4096, "highmem": 8192, "highcpu": 1024}, []int{2, 4, 8, 16, 32, 48, 64, 80, 96, 128}},
		"n2d": {map[string]int{"standard": 4096, "highmem": 8192, "highcpu": 1024}, []int{2, 4, 8, 16, 32, 48, 64, 80, 96}},
		"n4":  {map[string]int{"standard": 4096, "highmem": 8192, "highcpu": 2048}, []int{2, 4, 8, 16, 32, 48, 64, 80}},
	}
	// irregular names fit the table above, but have another shape or none.
	irregular = []string{"n1-highmem-1", "e2-highmem-32", "n2-highmem-128", "n2-highcpu-128"}

	sharedCore = map[string]string{"e2-custom-micro-1024": "e2-micro", "e2-custom-small-2048": "e2-small", "e2-custom-medium-4096": "e2-medium"}
	customType = regexp.MustCompile(`^(?:([a-z0-9]+)-)?custom-([1-9]\d{0,2})-([1-9]\d{0,7})(-ext)?$`)
)

// typeName returns the one name that stands for all of a machine type's.
func typeName(s string) string {
	name := bareType(s)
	m := customType.FindStringSubmatch(name)
	if m == nil {
		return cmp.Or(sharedCore[name], name)
	}
	series, ext := cmp.Or(m[1], "n1"), m[4]
	cpus, _ := strconv.Atoi(m[2]) // the pattern has checked both
	mb, _ := strconv.Atoi(m[3])
	known := customSeries[series]
	for class, perCPU := range known.mbPerCPU {
		predefined := fmt.Sprintf("%s-%s-%d", series, class, cpus)
		if mb == cpus*perCPU && slices.Contains(known.cpus, cpus) && !slices.Contains(irregular, predefined) {
			return predefined
		}
	}
	if mb <= cpus*known.mbPerCPU["highmem"] {
		ext = ""
	}
	return fmt.Sprintf("%s-custom-%d-%d%s", series, cpus, mb, ext)
}

// bareType returns the name in a machine type's link.
func bareType(s string) string {
	if name := nameOf(s); name != "" && strings.HasSuffix(s, "machineTypes/"+name) {
		return name
	}
	return s
}

func seriesOf(machineType string) string {
	series, _, _ := strings.Cut(typeName(machineType), "-")
	return series
}
