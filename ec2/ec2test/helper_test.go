package ec2test_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
)

const (
	ami      = "ami-0123456789abcdef0"
	armAMI   = "ami-a64"
	storeAMI = "ami-5704e"
	goneAMI  = "ami-dead"
)

var (
	ctx   = context.Background()
	epoch = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
)

// A world is a cloud on a virtual clock, and real clients that do not retry.
type world struct {
	*ec2test.Cloud
	t   *testing.T
	now time.Time
	ec2 *ec2.Client
	as  *autoscaling.Client
	ids map[string]string // the latest id seen with each prefix
}

func newWorld(t *testing.T, opts ec2test.Options) *world {
	w := &world{t: t, now: epoch, ids: map[string]string{}}
	opts.Now = func() time.Time { return w.now }
	w.Cloud = ec2test.New(opts)
	w.SetImage(armAMI, ec2test.Image{Architecture: "arm64", RootDeviceName: "/dev/sda1", RootSize: 20, RootType: "gp3"})
	w.SetImage(storeAMI, ec2test.Image{InstanceStore: true})
	w.SetImage(goneAMI, ec2test.Image{Deregistered: true})
	cfg := config(w.Transport(), "http://127.0.0.1")
	w.ec2, w.as = ec2.NewFromConfig(cfg), autoscaling.NewFromConfig(cfg)
	return w
}

func config(transport http.RoundTripper, endpoint string) aws.Config {
	return aws.Config{
		Region:       "us-east-1",
		BaseEndpoint: &endpoint,
		Credentials:  credentials.NewStaticCredentialsProvider("test", "test", ""),
		HTTPClient:   &http.Client{Transport: transport},
		Retryer:      func() aws.Retryer { return aws.NopRetryer{} },
	}
}

func ptr[T any](v T) *T { return &v }

// must fails the test, by panicking, if a call that sets it up fails.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func codeOf[T any](_ T, err error) string {
	var api smithy.APIError
	if errors.As(err, &api) {
		return api.ErrorCode()
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func (w *world) wait(d time.Duration) { w.now = w.now.Add(d) }

func (w *world) launch(in ec2.RunInstancesInput) string {
	in.MinCount, in.MaxCount = ptr[int32](1), ptr[int32](1)
	if in.ImageId == nil {
		in.ImageId = ptr(ami)
	}
	if in.InstanceType == "" {
		in.InstanceType = "t3.micro"
	}
	id := *must(w.ec2.RunInstances(ctx, &in)).Instances[0].InstanceId
	w.ids["i"] = id
	return id
}

func (w *world) describe(id string) types.Instance {
	return must(w.ec2.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}})).Reservations[0].Instances[0]
}

func (w *world) truth(id string) ec2test.Instance {
	i, ok := w.Instance(id)
	require.True(w.t, ok, id)
	return i
}

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

var (
	idPattern   = regexp.MustCompile(`>((i|vol|eni|eni-attach|sir|iip-assoc|eipalloc|eipassoc)-[0-9a-f]{17})<`)
	codePattern = regexp.MustCompile(`<[Cc]ode>([A-Z][\w.]+)</[Cc]ode><[Mm]essage>`)
	stateReason = regexp.MustCompile(`<stateReason>.*?</stateReason>`)
	autoScaling = regexp.MustCompile(`LaunchConfiguration|AutoScaling|AttachInstances|Processes`)
	variable    = regexp.MustCompile(`\$[a-z-]+`)
)

// send makes a call written as "Action Name=value ...", where $i stands for
// the latest instance id in a reply, $vol for the latest volume id, and so on.
// It returns the first error code in the reply.
func (w *world) send(line string) string {
	fields := strings.Fields(variable.ReplaceAllStringFunc(line, func(v string) string { return w.ids[v[1:]] }))
	form := url.Values{"Action": {fields[0]}, "Version": {"2016-11-15"}}
	if autoScaling.MatchString(fields[0]) {
		form.Set("Version", "2011-01-01")
	}
	for _, f := range fields[1:] {
		name, value, _ := strings.Cut(f, "=")
		form.Set(name, value)
	}
	reply := post(w.Cloud, form.Encode()).Body.String()
	for _, m := range idPattern.FindAllStringSubmatch(reply, -1) {
		w.ids[m[2]] = m[1]
	}
	if m := codePattern.FindStringSubmatch(stateReason.ReplaceAllString(reply, "")); m != nil {
		return m[1]
	}
	return ""
}

// do sends calls, separated by semicolons, that must succeed.
func (w *world) do(script string) {
	w.t.Helper()
	for line := range strings.SplitSeq(script, ";") {
		if strings.TrimSpace(line) != "" {
			require.Empty(w.t, w.send(line), line)
		}
	}
}

func post(h http.Handler, body string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	h.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
	return reply
}
