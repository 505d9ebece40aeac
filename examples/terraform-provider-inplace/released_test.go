package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/internal/engine"
)

// The state files in testdata/released were written by the provider of release 0226522,
// from the configs beside them. It wrote those named "marked" in a refresh after interrupt.
// They must never be written again.

func released(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "released", name))
	require.NoError(t, err)
	return string(text)
}

// interrupt leaves the machine as an update of that release did that was killed in its stop.
func (r *run) interrupt() {
	const key, marker = "inplace-resume", "v1-running"
	vm := r.google.Instance("a")
	if vm == nil {
		_, err := r.ec2().CreateTags(r.t.Context(), &ec2.CreateTagsInput{Resources: []string{r.instance().ID}, Tags: []types.Tag{{Key: aws.String(key), Value: aws.String(marker)}}})
		require.NoError(r.t, err)
		r.stopInstance()
		return
	}
	vm.Labels[key] = marker
	instances := r.compute().Instances
	_, err := instances.SetLabels("example-project", "us-central1-a", "a", &compute.InstancesSetLabelsRequest{Labels: vm.Labels, LabelFingerprint: vm.LabelFingerprint}).Do()
	require.NoError(r.t, err)
	_, err = instances.Stop("example-project", "us-central1-a", "a").DiscardLocalSsd(false).Do()
	require.NoError(r.t, err)
}

func TestReleasedStateOpensWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	for name, address := range map[string]string{"ec2": ec2Address, "gce": gceAddress, "launch": launchAddress} {
		parallel(t, name, func(t *testing.T) {
			config := released(t, name+".tf")
			r := start(t, pinned, config) // the fake gives the same ids each time
			r.WriteFile("terraform.tfstate", released(t, name+".json"))
			assert.NotContains(t, r.expect(address, config, engine.NoOp).Output, "Warning")
		})
	}
}

func TestAReleasedMarkerIsFinished(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ address, start string }{"ec2": {ec2Address, restart}, "gce": {gceAddress, "start"}} {
		parallel(t, name, func(t *testing.T) {
			config := released(t, name+".tf")
			r := start(t, pinned, config)
			r.interrupt()
			r.WriteFile("terraform.tfstate", released(t, name+"-marked.json"))
			require.Equal(t, "v1-running", r.Attr(c.address, "unfinished_update"))
			r.expect(c.address, config, engine.Update, c.start)
			assert.Equal(t, "running", r.machine().Power)
			assert.False(t, r.machine().Marked)
		})
	}
}
