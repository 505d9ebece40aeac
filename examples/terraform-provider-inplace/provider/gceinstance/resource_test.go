package gceinstance_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/option"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/gceinstance"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

// The tests of package gce put this resource through every update.

type meta struct {
	service *compute.Service
	region  string
	ceiling strategy.Action
}

func (m meta) Compute() *compute.Service  { return m.service }
func (m meta) Project() string            { return "p" }
func (m meta) Region() string             { return m.region }
func (m meta) MaxAction() strategy.Action { return m.ceiling }

const config = `
name         = "web"
machine_type = "e2-small"
boot_disk {
  initialize_params { image = "debian-12" }
}
network_interface {}
`

func setUp(t *testing.T, m meta) (*gcetest.Cloud, *engine.Resource) {
	cloud := gcetest.New(gcetest.Options{})
	var err error
	m.service, err = compute.NewService(t.Context(), option.WithHTTPClient(&http.Client{Transport: cloud.Transport()}))
	require.NoError(t, err)
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{engine.TypeName: gceinstance.Resource()}}
	p.SetMeta(m)
	r, err := engine.New(t.Context(), strategy.Server(p), engine.TypeName, "")
	require.NoError(t, err)
	return cloud, r
}

func TestTheSchemaIsValid(t *testing.T) {
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_gce_instance": gceinstance.Resource()}}
	assert.NoError(t, p.InternalValidate())
}

func TestLifeCycle(t *testing.T) {
	cloud, r := setUp(t, meta{region: "europe-west1", ceiling: strategy.Live})
	created, err := r.Run(t.Context(), engine.State{}, config)
	require.NoError(t, err)
	assert.Equal(t, "projects/p/zones/europe-west1-b/instances/web", created.State.Get("id").AsString())

	again, err := r.Run(t.Context(), engine.State{}, config)
	assert.ErrorContains(t, err, "already exists")
	assert.False(t, again.State.Exists(), "it must not adopt, and later destroy, the other instance")

	_, err = r.RefreshAndPlan(t.Context(), created.State, config+`hostname = "web.example.com"`)
	assert.ErrorContains(t, err, "the provider's max_action")
	_, err = r.RefreshAndPlan(t.Context(), created.State, config+`max_action = "reboot"`)
	assert.ErrorIs(t, err, engine.ErrInvalidConfig)

	cloud.Inject(gcetest.Fault{Action: "instances.get", Status: http.StatusForbidden, Count: 1})
	_, err = r.Read(t.Context(), created.State)
	assert.ErrorContains(t, err, "403", "an instance that cannot be read is not gone")

	_, err = r.Destroy(t.Context(), created.State)
	require.NoError(t, err)
	assert.Nil(t, cloud.Instance("web"))
	assert.Nil(t, cloud.Disk("web"))
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	_, r := setUp(t, meta{})
	_, err := r.Run(t.Context(), engine.State{}, config)
	assert.ErrorContains(t, err, "set project and zone")
	_, err = r.Import(t.Context(), "web")
	assert.ErrorContains(t, err, "projects/PROJECT/zones/ZONE/instances/NAME")
}

func TestMistakesAreRefusedBeforeTheDestroy(t *testing.T) {
	cloud, r := setUp(t, meta{region: "europe-west1"})
	created, err := r.Run(t.Context(), engine.State{}, config)
	require.NoError(t, err)
	disk := func(params string) string {
		return strings.Replace(config, `{ image = "debian-12" }`, "{\n"+params+"\n}", 1)
	}
	for text, refusal := range map[string]string{
		strings.Replace(config, `"web"`, `"web_1"`, 1):                                     "lower-case letters",
		config + `hostname = "web"`:                                                        "fully qualified",
		config + `tags = ["Web"]`:                                                          "lower-case letters",
		config + `labels = { Env = "prod" }`:                                               `"Env"`,
		config + `labels = { env = "Prod" }`:                                               `"env"`,
		disk(`labels = { Env = "prod" }`):                                                  `"Env"`,
		disk("image = \"debian-12\"\nsize = 9"):                                            "smaller than its image",
		disk("image = \"projects/debian-cloud/global/images/family/debian-11\"\nsize = 9"): "smaller than its image",
		disk("image = \"debian-11\"\nsize = 10"):                                           "",
		disk("image = unknown\nsize = 9"):                                                  "",
		config + `labels = { a = unknown, b = "", c = null, "é" = 1 }`:                     "",
		config + `tags = [unknown, "a-1"]`:                                                 "",
		config + `hostname = ""`:                                                           "",
	} {
		_, err := r.RefreshAndPlan(t.Context(), created.State, text)
		if refusal == "" {
			assert.NoError(t, err, text)
		} else {
			assert.ErrorContains(t, err, refusal, text)
		}
	}

	cloud.Inject(gcetest.Fault{Action: "images.get", Status: http.StatusNotFound})
	cloud.Inject(gcetest.Fault{Action: "images.getFromFamily", Status: http.StatusNotFound})
	_, err = r.RefreshAndPlan(t.Context(), created.State, disk("image = \"base\"\nsize = 9"))
	assert.ErrorContains(t, err, "its image does not exist")
}
