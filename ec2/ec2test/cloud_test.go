package ec2test_test

import (
	"context"
	"go/build"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
)

func TestImportsOnlyTheStandardLibrary(t *testing.T) {
	imports := must(build.ImportDir(".", 0)).Imports
	require.NotEmpty(t, imports)
	for _, path := range imports {
		assert.NotContains(t, path, ".", "a fake that shares code with its client checks less")
	}
}

func TestCallsAndHooks(t *testing.T) {
	var w *world
	var seen []string
	hook := func(c ec2test.Call) {
		if c.Action == "StopInstances" {
			seen = append(seen, w.truth(c.Params.Get("InstanceId.1")).State)
		}
	}
	w = newWorld(t, ec2test.Options{Before: hook, After: hook})
	id := w.launch(ec2.RunInstancesInput{})
	w.ResetCalls()
	w.do(stop)
	w.send("DescribeVolumes VolumeId.1=vol-404")
	assert.Equal(t, []string{"running", "stopped"}, seen)
	assert.Equal(t, []ec2test.Call{
		{Action: "StopInstances", Params: url.Values{"InstanceId.1": {id}}, Mutates: true, Time: epoch},
		{Action: "DescribeVolumes", Params: url.Values{"VolumeId.1": {"vol-404"}}, Code: "InvalidVolume.NotFound", Time: epoch},
	}, w.Calls())
}

func TestFaults(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	id := w.launch(ec2.RunInstancesInput{})
	w.Inject(ec2test.Fault{Action: "CreateTags", Count: 2, Code: "UnauthorizedOperation", Match: func(c ec2test.Call) bool {
		return c.Params.Get("Tag.1.Key") == "a"
	}})
	w.do(tag + "Tag.1.Key=b")
	assert.Equal(t, "UnauthorizedOperation", w.send(tag+"Tag.1.Key=a"))
	assert.Equal(t, "UnauthorizedOperation", w.send(tag+"Tag.1.Key=a"))
	assert.NotContains(t, w.truth(id).Tags, "a")
	w.do(tag + "Tag.1.Key=a")

	w.Inject(ec2test.Fault{Status: 502, Message: "a <b>"})
	for range 2 {
		_, err := w.as.DescribeLaunchConfigurations(ctx, &autoscaling.DescribeLaunchConfigurationsInput{})
		assert.ErrorContains(t, err, "StatusCode: 502")
		assert.ErrorContains(t, err, "InjectedFault: a <b>")
	}
	w.ClearFaults()

	w.Inject(ec2test.Fault{Mode: ec2test.LoseReply, Code: "InternalError", Count: 1})
	assert.Equal(t, "InternalError", w.send(stop))
	assert.Equal(t, "stopped", w.truth(id).State, "the call took effect")
	assert.Panics(t, func() { w.Inject(ec2test.Fault{Action: "StopInstance"}) })
}

func TestNoReply(t *testing.T) {
	for _, socket := range []bool{false, true} {
		for mode, launched := range map[ec2test.Mode]int{ec2test.LoseReply: 1, ec2test.Hang: 0} {
			ctx, cancel := context.WithCancel(ctx)
			cloud := ec2test.New(ec2test.Options{After: func(ec2test.Call) {
				if mode == ec2test.Hang {
					cancel()
				}
			}})
			cfg := config(cloud.Transport(), "http://127.0.0.1")
			if socket {
				server := httptest.NewServer(cloud)
				t.Cleanup(server.Close)
				cfg = config(server.Client().Transport, server.URL)
			}
			client := ec2.NewFromConfig(cfg)
			in := &ec2.RunInstancesInput{ImageId: ptr(ami), MinCount: ptr[int32](1), MaxCount: ptr[int32](1), ClientToken: ptr("t")}
			cloud.Inject(ec2test.Fault{Mode: mode, Count: 1})
			_, err := client.RunInstances(ctx, in)
			assert.Error(t, err)
			assert.Len(t, cloud.Instances(), launched)

			must(client.RunInstances(context.Background(), in))
			assert.Len(t, cloud.Instances(), 1, "a retry with the same token launches no other")
			cancel()
		}
	}
}

func TestMalformedRequests(t *testing.T) {
	cloud := ec2test.New(ec2test.Options{})
	for body, code := range map[string]string{
		"%zz": "MalformedQueryString",
		"":    "InvalidAction",
		"Action=DescribeInstances&Version=2011-01-01": "InvalidAction",
	} {
		reply := post(cloud, body)
		assert.Equal(t, http.StatusBadRequest, reply.Code)
		assert.Contains(t, reply.Body.String(), code)
	}
}

func TestConcurrentUse(t *testing.T) {
	cloud := ec2test.New(ec2test.Options{ReadLag: 1})
	cloud.Inject(ec2test.Fault{Action: "RunInstances", Count: 5})
	var wg sync.WaitGroup
	for range 20 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			post(cloud, "Action=RunInstances&Version=2016-11-15&MinCount=2&MaxCount=2&ImageId="+ami)
			post(cloud, "Action=DescribeInstances&Version=2016-11-15")
			cloud.Instances()
		}()
	}
	wg.Wait()
	assert.Len(t, cloud.Instances(), 30)
	assert.Len(t, cloud.Calls(), 40)
}

func TestSnapshotsAreCopies(t *testing.T) {
	w := newWorld(t, ec2test.Options{})
	w.do(run + "UserData=YQ== SecurityGroupId.1=sg-1;" + newConfig + "AssociatePublicIpAddress=true")
	i := w.Instances()[0]
	i.Tags["k"], i.Volumes[0].Tags["k"], i.UserData[0], i.Interfaces[0].SecurityGroups[0] = "v", "v", 'b', "sg-2"
	*w.LaunchConfigurations()[0].AssociatePublicIP = false

	i = w.Instances()[0]
	assert.Empty(t, i.Tags)
	assert.Empty(t, i.Volumes[0].Tags)
	assert.Equal(t, "a", string(i.UserData))
	assert.Equal(t, []string{"sg-1"}, i.Interfaces[0].SecurityGroups)
	assert.True(t, *w.LaunchConfigurations()[0].AssociatePublicIP)
}

func BenchmarkNewAndLaunch(b *testing.B) {
	for b.Loop() {
		post(ec2test.New(ec2test.Options{}), "Action=RunInstances&Version=2016-11-15&MinCount=1&MaxCount=1&ImageId="+ami)
	}
}

func BenchmarkDescribeInstances(b *testing.B) {
	cloud := ec2test.New(ec2test.Options{})
	post(cloud, "Action=RunInstances&Version=2016-11-15&MinCount=1&MaxCount=1&ImageId="+ami)
	body := "Action=DescribeInstances&Version=2016-11-15&InstanceId.1=" + cloud.Instances()[0].ID
	for b.Loop() {
		must(cloud.Transport().RoundTrip(must(http.NewRequest(http.MethodPost, "/", strings.NewReader(body)))))
		cloud.ResetCalls()
	}
}
