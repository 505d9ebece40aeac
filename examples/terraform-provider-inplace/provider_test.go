package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy/strategytest"
)

func TestInternalValidate(t *testing.T) {
	t.Parallel()
	require.NoError(t, provider.New().InternalValidate())
}

func TestAudit(t *testing.T) {
	t.Parallel()
	strategytest.Audit(t, provider.New())
}

func TestImportThenPlanIsEmpty(t *testing.T) {
	t.Parallel()
	for address, config := range map[string]string{
		ec2Address:    ec2Instance("t3.micro", oldScript, `tags = { Name = "web" }`, "root_block_device { volume_size = 20 }"),
		gceAddress:    gceInstance("n2-standard-2", `labels = { tier = "db" }`),
		launchAddress: launchConfiguration(`["sg-0a", "sg-0b"]`, "50"),
	} {
		parallel(t, address, func(t *testing.T) {
			r := newRun(t, pinned)
			require.NoError(t, r.apply(config).Err)
			id := r.Attr(address, "id")
			require.NoError(t, r.Run("state", "rm", address).Err)
			require.NoError(t, r.Import(address, id).Err)
			r.RequireEmptyPlan()
		})
	}
}

func TestSettings(t *testing.T) {
	t.Parallel()
	endpoint := fmt.Sprintf("endpoint = %q\n", newCloud(t, ec2test.Options{}, unpinned).url)
	for settings, want := range map[string]string{
		`endpoint = "127.0.0.1:4599"`:       "endpoint",
		`endpoint = ""`:                     "endpoint",
		"endpoint = unknown":                "endpoint must be known",
		endpoint + "max_action = unknown":   "max_action must be known",
		endpoint + `max_action = "restart"`: "the provider's max_action",
	} {
		_, err := engine.New(t.Context(), server(), "inplace_ec2_instance", settings)
		assert.ErrorContains(t, err, want, settings)
	}
}

// The checked-in main.tf is applied and changed as examples/README.md does it,
// in an environment that tries to send the provider elsewhere.
func TestExampleConfigContactsOnlyTheEndpoint(t *testing.T) {
	t.Parallel()
	var strays atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		strays.Add(1)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer elsewhere.Close()
	c := newCloud(t, ec2test.Options{}, pinned)
	w, _ := childWorkspace(t)
	for _, name := range []string{"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_EC2", "AWS_ENDPOINT_URL_AUTO_SCALING", "AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_CONTAINER_CREDENTIALS_FULL_URI"} {
		w.Env = append(w.Env, name+"="+elsewhere.URL)
	}
	w.Env = append(w.Env, "GCE_METADATA_HOST="+elsewhere.Listener.Addr().String(), "GOOGLE_APPLICATION_CREDENTIALS="+w.Dir+"/missing",
		"AWS_PROFILE=missing", "AWS_USE_FIPS_ENDPOINT=true", "TF_VAR_endpoint="+c.url+"/")
	config, err := os.ReadFile("../main.tf")
	require.NoError(t, err)
	w.Config(string(config))
	w.WriteFile("required_providers.tf", "") // main.tf has its own

	w.MustApply()
	change := []string{"-var=instance_type=t3.large", "-var=machine_type=e2-standard-2", "-var=volume_size=100"}
	refused := w.Plan(append(change, "-var=max_action=live")...)
	require.Error(t, refused.Err)
	assert.Contains(t, refused.Output, `set the provider's max_action = "stop"`)
	assert.Equal(t, map[string]engine.Action{
		"inplace_ec2_instance.web": engine.Update, "inplace_gce_instance.db": engine.Update, "inplace_launch_configuration.workers": engine.Replace,
	}, w.MustApply(change...).Actions)
	require.NoError(t, w.Destroy().Err)
	assert.Zero(t, strays.Load())
}
