package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServesAllThreeAPIs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	printed, stdout := io.Pipe()
	var log strings.Builder
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx, []string{"-listen", "127.0.0.1:0", "-pin-platform", "-stop-time", "1h", "-v"}, stdout, &log)
		stdout.Close()
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, `^http://127\.0\.0\.1:\d+\n$`, line)

	call := func(method, path, contentType, body string) string {
		req, err := http.NewRequestWithContext(ctx, method, strings.TrimSpace(line)+path, strings.NewReader(body))
		require.NoError(t, err)
		req.Header.Set("Content-Type", contentType)
		resp, err := http.DefaultClient.Do(req)
		require.NoError(t, err)
		defer resp.Body.Close()
		reply, err := io.ReadAll(resp.Body)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, resp.StatusCode, string(reply))
		return string(reply)
	}
	const form, instances = "application/x-www-form-urlencoded", "/compute/v1/projects/demo-project/zones/us-central1-a/instances"
	assert.Contains(t, call("POST", "/", form, "Version=2016-11-15&Action=RunInstances&ImageId=ami-1&InstanceType=t3.micro&MinCount=1&MaxCount=1"), "<instanceId>")
	assert.Contains(t, call("POST", "/", form, "Version=2011-01-01&Action=DescribeLaunchConfigurations"), "DescribeLaunchConfigurationsResult")
	call("POST", instances, "application/json", `{
		"name": "web", "machineType": "zones/us-central1-a/machineTypes/n2-standard-2", "networkInterfaces": [{}],
		"disks": [{"boot": true, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}]}`)
	call("POST", instances+"/web/stop", "application/json", "")
	instance := call("GET", instances+"/web", "", "")
	assert.Regexp(t, `"minCpuPlatform": ?"Intel Cascade Lake"`, instance)
	assert.Regexp(t, `"status": ?"STOPPING"`, instance)

	cancel()
	require.NoError(t, <-ended)
	assert.Regexp(t, `^\S+ RunInstances\n\S+ instances.insert.*\n\S+ instances.stop web\n$`, log.String())
}

func TestLoopbackOnly(t *testing.T) {
	for given, want := range map[string]string{
		"127.0.0.1:0": "127.0.0.1:0", "[::1]:80": "[::1]:80", "LocalHost:80": "127.0.0.1:80", ":80": "127.0.0.1:80",
		"0.0.0.0:80": "", "[::]:80": "", "192.0.2.1:80": "", "host.invalid:80": "", "80": "",
	} {
		got, err := loopback(given)
		assert.Equal(t, want, got, given)
		assert.Equal(t, want == "", err != nil, given)
	}
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{"-stop-time=-1s": "negative", "-start-time=soon": "invalid value", "serve": "unexpected", "-listen=80": "missing port"} {
		assert.ErrorContains(t, run(t.Context(), []string{args}, io.Discard, io.Discard), want)
	}
}
