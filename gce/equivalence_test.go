package gce_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/gce"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

const equal, differ = true, false

type pair struct {
	reason, old, new string
	want             bool
}

func checkPairs(t *testing.T, c diffsuppress.Comparer, pairs []pair) {
	t.Helper()
	for _, p := range pairs {
		assert.Equal(t, p.want, c.Equal(p.old, p.new), "%s: %q, %q", p.reason, p.old, p.new)
	}
}

func TestSelfLink(t *testing.T) {
	const net, key = links + "projects/p/global/networks/default", "projects/p/locations/us/keyRings/r/cryptoKeys/k"
	checkPairs(t, gce.SelfLink(), []pair{
		{"a name", net, "default", equal},
		{"a partial path", net, "global/networks/default", equal},
		{"a path from the root", net, "/projects/p/global/networks/default", equal},
		{"host and version do not count", net, "https://compute.googleapis.com/compute/beta/projects/p/global/networks/default", equal},
		{"a full resource name", net, "//compute.googleapis.com/projects/p/global/networks/default", equal},
		{"state may hold the path", "projects/p/global/networks/default", net, equal},
		{"another host counts", net, "https://example.com/compute/v1/projects/p/global/networks/default", differ},
		{"a name in state says too little", "default", net, differ},
		{"the end of a name is not the name", net, "fault", differ},
		{"the kind counts", net, "global/images/default", differ},
		{"the same name in two projects", net, "projects/q/global/networks/default", differ},
		{"two project numbers", "projects/1234/global/networks/n", "projects/9999/global/networks/n", differ},
		{"a number may be any project's", "projects/1234/global/networks/n", "projects/p/global/networks/n", differ},
		{"the location counts", links + "projects/p/regions/us-east1/subnetworks/s", "regions/us-west1/subnetworks/s", differ},
		{"a key reads back with a version", key + "/cryptoKeyVersions/3", key, equal},
		{"a configured version counts", key + "/cryptoKeyVersions/3", key + "/cryptoKeyVersions/4", differ},
		{"removing it is a change", net, "", differ},
		{"a host alone is not nothing", links, "", differ},
	})
}

func TestImage(t *testing.T) {
	image := func(project, name string) string { return links + "projects/" + project + "/global/images/" + name }
	debian, own := image("debian-cloud", "debian-12-bookworm-v20250610"), image("p", "base-v20250610")
	checkPairs(t, gce.Image(), []pair{
		{"its name", own, "base-v20250610", equal},
		{"project and name", own, "p/base-v20250610", equal},
		{"a partial path", own, "global/images/base-v20250610", equal},
		{"the same name in two projects", own, "q/base-v20250610", differ},
		{"a private name proves no family", own, "family/base", differ},
		{"a family is not the image of its name", image("p", "base"), "family/base", differ},
		{"nor the reverse", image("p", "family/base"), "global/images/base", differ},
		{"two spellings of a family", image("p", "family/base"), "family/base", equal},
		{"a public family", debian, "debian-12", equal},
		{"with its project", debian, "debian-cloud/debian-12", equal},
		{"as a link", debian, image("debian-cloud", "family/debian-12"), equal},
		{"state has kept the short form", "debian-cloud/debian-12", image("debian-cloud", "family/debian-12"), equal},
		{"a family's name is no image", debian, image("debian-cloud", "debian-12"), differ},
		{"a newer image, named", debian, "debian-12-bookworm-v20250710", differ},
		{"another project's family", debian, "p/debian-12", differ},
		{"a prefix proves nothing", image("debian-cloud", "debian-12-bookworm-arm64-v20250610"), "debian-12", differ},
		{"nor does a shorter one", debian, "debian-1", differ},
		{"a name need not contain its family", image("ubuntu-os-cloud", "ubuntu-1404-trusty-v20171208"), "ubuntu-1404-lts", equal},
		{"an interim release is not LTS", image("ubuntu-os-cloud", "ubuntu-2304-lunar-amd64-v20230502"), "ubuntu-2304-amd64", equal},
		{"minimal is its own family", image("ubuntu-os-cloud", "ubuntu-minimal-2204-jammy-v20250610"), "ubuntu-2204-lts", differ},
		{"so is Server Core", image("windows-cloud", "windows-server-2022-dc-core-v20250610"), "windows-2022", differ},
		{"and an optimised build", image("rocky-linux-cloud", "rocky-linux-9-optimized-gcp-v20250610"), "rocky-linux-9", differ},
		{"SQL Server abbreviates", image("windows-sql-cloud", "sql-2019-standard-windows-2019-dc-v20250610"), "sql-std-2019-win-2019", equal},
		{"a milestone is not stable", image("cos-cloud", "cos-117-18613-263-49"), "cos-stable", differ},
		{"a deleted image is not known", "", "debian-12", differ},
		{"malformed values", "a/b/c", "a/b/d", differ},
	})
}

func TestMinCPUPlatform(t *testing.T) {
	checkPairs(t, gce.MinCPUPlatform(), []pair{
		{"Automatic reads back as empty", "", "AUTOMATIC", equal},
		{"case and spacing", "Intel Ice Lake", " intel  ice lake\r\n", equal},
		{"releasing is a change", "Intel Ice Lake", "Automatic", differ},
		{"so is pinning", "", "AMD Milan", differ},
		{"the spelling in errors may not be valid input", "Intel Cascade Lake", "cascadelake", differ},
	})
}

func TestScope(t *testing.T) {
	const auth = "https://www.googleapis.com/auth/"
	checkPairs(t, gce.Scope(), []pair{
		{"an alias of the same name", auth + "cloud-platform", "cloud-platform", equal},
		{"an alias of another", auth + "devstorage.read_only", "storage-ro", equal},
		{"reading is not writing", auth + "devstorage.read_only", "storage-rw", differ},
		{"trace only appends", auth + "trace", "trace", differ},
		{"the end of a URL is no alias", auth + "compute", "compute", differ},
	})
}

func TestMachineType(t *testing.T) {
	checkPairs(t, gce.MachineType(), []pair{
		{"a shape that is predefined", "n1-highmem-32", "custom-32-212992", equal},
		{"no series means N1", "custom-2-4096", "n1-custom-2-4096", equal},
		{"and no other", "custom-2-4096", "n2-custom-2-4096", differ},
		{"a needless -ext", "n2-custom-2-4096", "n2-custom-2-4096-ext", equal},
		{"a needed one", "n2-custom-2-32768-ext", "n2-custom-2-32768", differ},
		{"a shared core", "e2-medium", "e2-custom-medium-4096", equal},
		{"is not two whole ones", "e2-medium", "e2-custom-2-4096", differ},
		{"a size that is not predefined", "n2-custom-6-24576", "n2-standard-6", differ},
		{"the largest highmem has less memory", "n2-highmem-128", "n2-custom-128-1048576", differ},
		{"a link", links + "projects/p/zones/z/machineTypes/e2-small", "e2-small", equal},
		{"a series we do not know", "z9-standard-2", "z9-custom-2-8192", differ},
	})
}

func TestSuppressFillsInFromSiblings(t *testing.T) {
	t.Parallel()
	text := func(suppress schema.SchemaDiffSuppressFunc) *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Optional: true, DiffSuppressFunc: suppress}
	}
	driver := strategytest.Driver{
		Resource: &schema.Resource{UpdateContext: schema.NoopContext, Schema: map[string]*schema.Schema{
			"project": text(nil), "zone": text(nil), "subnetwork_project": text(nil),
			"link": text(gce.SelfLink().Suppress), "image": text(gce.Image().Suppress),
		}},
		Base: "project = \"p\"\nzone = \"us-east1-b\"",
	}
	row := func(name, attribute, old, new string, want strategy.Action) strategytest.Change {
		return strategytest.Change{Name: name, State: fmt.Sprintf("%s = %q", attribute, links+old), Config: fmt.Sprintf("%s = %q", attribute, new), Want: want}
	}
	shared := row("a shared subnet", "link", "projects/host/regions/us-east1/subnetworks/s", "s", strategy.None)
	shared.State += "\nsubnetwork_project = \"host\""
	shared.Config += "\nsubnetwork_project = \"host\""
	driver.Check(t, shared,
		row("our network", "link", "projects/p/global/networks/default", "default", strategy.None),
		row("another project's", "link", "projects/q/global/networks/default", "default", strategy.Live),
		row("the zone's region", "link", "projects/p/regions/us-east1/subnetworks/s", "s", strategy.None),
		row("another region", "link", "projects/p/regions/us-west1/subnetworks/s", "s", strategy.Live),
		row("another zone", "link", "projects/p/zones/us-east1-c/disks/d", "d", strategy.Live),
		row("a name may be public", "image", "projects/debian-cloud/global/images/debian-12-bookworm-v20250610", "debian-12", strategy.None),
		row("a partial path may not", "image", "projects/debian-cloud/global/images/debian-12-bookworm-v20250610", "global/images/family/debian-12", strategy.Live),
		row("another project's image", "image", "projects/q/global/images/base", "base", strategy.Live),
	)
}

func oneOf[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// checkSpellings draws pairs of values. Each has a meaning, and the state's and
// the config's spelling of it; they must be equal just if the meanings are.
func checkSpellings(t *testing.T, c diffsuppress.Comparer, draw func(*rand.Rand) (meaning, state, config string)) {
	t.Helper()
	r, equals := rand.New(rand.NewPCG(1, 2)), 0
	for range 1000 {
		meaning, state, config := draw(r)
		otherMeaning, _, other := draw(r)
		require.True(t, c.Equal(state, config), "%q, %q", state, config)
		require.Equal(t, meaning == otherMeaning, c.Equal(state, other), "%q, %q", state, other)
		if e, ok := c.(diffsuppress.Equivalence); ok {
			require.Equal(t, meaning == otherMeaning, e.Equal(other, config), "%q, %q", other, config)
			require.Equal(t, e.Hash(state), e.Hash(config))
		}
		if meaning == otherMeaning {
			equals++
		}
		// No text is too mangled, and none is equal to being unset.
		cut := r.IntN(len(state) + 1)
		c.Equal(state[:cut]+other, config[:r.IntN(len(config)+1)]+state[cut:])
		require.Equal(t, meaning == "", c.Equal(state, ""))
	}
	assert.NotZero(t, equals)
}

func TestSelfLinkProperties(t *testing.T) {
	checkSpellings(t, gce.SelfLink(), func(r *rand.Rand) (string, string, string) {
		path := "projects/" + oneOf(r, "p", "pp", "1234", "9999") + oneOf(r, "/global/networks/", "/regions/r/subnetworks/", "/regions/s/subnetworks/") + oneOf(r, "a", "aa", "global")
		spell := func() string {
			return oneOf(r, "", "/", links, "https://compute.googleapis.com/compute/beta/", "https://www.googleapis.com/compute/alpha/") + path
		}
		return path, spell(), spell()
	})
}

// The fake, which shares no code with the package, says which image a family has.
func TestImageProperties(t *testing.T) {
	service := connect(gcetest.New(gcetest.Options{}).Transport()).service
	var images []*compute.Image
	for project, families := range map[string]string{
		"debian-cloud": "debian-9 debian-11 debian-12 debian-12-arm64", "centos-cloud": "centos-7 centos-stream-9", "rhel-cloud": "rhel-8 rhel-9",
		"ubuntu-os-cloud": "ubuntu-1404-lts ubuntu-2204-lts ubuntu-2204-lts-arm64 ubuntu-2404-lts-amd64 ubuntu-minimal-2404-lts-amd64",
		"cos-cloud":       "cos-stable cos-117-lts cos-arm64-stable", "suse-cloud": "sles-15", "rocky-linux-cloud": "rocky-linux-9",
		"windows-cloud": "windows-2019 windows-2022 windows-2022-core",
	} {
		for family := range strings.FieldsSeq(families) {
			image, err := service.Images.GetFromFamily(project, family).Do()
			require.NoError(t, err)
			image.Description = project
			images = append(images, image)
		}
	}
	slices.SortFunc(images, func(a, b *compute.Image) int { return strings.Compare(a.Name, b.Name) })
	checkSpellings(t, gce.Image(), func(r *rand.Rand) (string, string, string) {
		i := oneOf(r, images...)
		project := i.Description
		return i.Name, i.SelfLink, oneOf(r, i.Name, i.Family, "family/"+i.Family, project+"/"+i.Name, project+"/"+i.Family,
			"projects/"+project+"/global/images/"+i.Name, links+"projects/"+project+"/global/images/family/"+i.Family)
	})
}

func TestMinCPUPlatformProperties(t *testing.T) {
	checkSpellings(t, gce.MinCPUPlatform(), func(r *rand.Rand) (string, string, string) {
		name := oneOf(r, "", "Intel Ice Lake", "Intel Cascade Lake", "Intel Skylake", "AMD Rome", "AMD Milan")
		written := strings.ReplaceAll(cmp.Or(name, "Automatic"), " ", oneOf(r, " ", "  ", "\t"))
		return name, name, oneOf(r, strings.ToLower, strings.ToUpper)(written) + oneOf(r, "", " ", "\r\n")
	})
}

func TestScopeProperties(t *testing.T) {
	checkSpellings(t, gce.Scope(), func(r *rand.Rand) (string, string, string) {
		alias, name, _ := strings.Cut(oneOf(r, strings.Fields(`
			cloud-platform=cloud-platform datastore=datastore monitoring=monitoring pubsub=pubsub taskqueue=taskqueue
			compute-ro=compute.readonly compute-rw=compute storage-ro=devstorage.read_only storage-rw=devstorage.read_write
			storage-full=devstorage.full_control logging-write=logging.write monitoring-read=monitoring.read
			monitoring-write=monitoring.write userinfo-email=userinfo.email service-control=servicecontrol
			service-management=service.management.readonly sql=sqlservice sql-admin=sqlservice.admin trace=trace.append
			useraccounts-ro=cloud.useraccounts.readonly useraccounts-rw=cloud.useraccounts`)...), "=")
		url := "https://www.googleapis.com/auth/" + name
		return name, url, oneOf(r, alias, url)
	})
}

// The fake says which name a shape reads back under.
func TestMachineTypeProperties(t *testing.T) {
	service := connect(gcetest.New(gcetest.Options{}).Transport()).service
	checkSpellings(t, gce.MachineType(), func(r *rand.Rand) (string, string, string) {
		for {
			cpus := oneOf(r, 1, 2, 4, 6, 8, 32, 48, 96)
			name := fmt.Sprintf("%scustom-%d-%d%s", oneOf(r, "", "n1-", "n2-", "n2d-", "e2-", "n4-"), cpus, cpus*oneOf(r, 1024, 2048, 3840, 4096, 6656, 8192, 9216), oneOf(r, "", "", "-ext"))
			if found, err := service.MachineTypes.Get("p", zone, name).Do(); err == nil {
				return found.Name, found.Name, name
			}
		}
	})
}
