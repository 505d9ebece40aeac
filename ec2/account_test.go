package ec2_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/ec2instance"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

// What a real account does beside the documented happy path: it lags, denies and runs out.

func denied(actions ...string) func(*world) {
	return func(w *world) {
		for _, action := range actions {
			w.cloud.Inject(ec2test.Fault{Action: action, Code: "UnauthorizedOperation"})
		}
	}
}

func missing(name string) func(*world) { return func(w *world) { w.cloud.SetMissing(name, true) } }

// The AWS provider's client makes 25 attempts, and EC2 reports no capacity as an HTTP 500.
func TestTheCapacityLimitHoldsWithAClientThatRetries(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ec2test.Options{})
	client := sdk.New(w.client.Options(), func(o *sdk.Options) {
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts = 25
			o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) {
				w.pass(20 * time.Second)
				return 0, nil
			})
		})
	})
	w.engine = ok(engine.ForResource(w.ctx, ec2instance.Resource(), meta{client}, strategy.Wrap))
	w.apply("")
	w.cloud.SetSoldOut("m5.xlarge", true)
	w.cloud.Inject(ec2test.Fault{Action: "StartInstances", Code: "InternalError", Count: 1})

	began := w.clock.Now()
	_, err := w.run(typed("m5.xlarge"))
	require.ErrorContains(t, err, "InsufficientInstanceCapacity")
	assert.NotContains(t, err.Error(), "InternalError", "any other retry is still the client's")
	assert.Less(t, w.clock.Now().Sub(began), 2*time.Minute)
	assert.Equal(t, "running m5.large", w.truth().State+" "+w.truth().Type)
}

func TestANewProfileIsWaitedFor(t *testing.T) {
	lag := ec2test.Options{ProfileLag: 100 * time.Second}
	made := func(w *world) { w.cloud.AddProfile("web") }
	const profile = `iam_instance_profile = "web";`
	runScenarios(t,
		scenario{name: "by a replacement", options: lag, then: made, after: profile + `key_name = "k"`, want: replace},
		scenario{name: "by an update", options: lag, then: made, after: profile, want: update, writes: "AssociateIamInstanceProfile( AssociateIamInstanceProfile)+"},
	)
}

func TestOtherChangesDoNotWaitForAVolume(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ec2test.Options{OptimizeTime: 6 * time.Hour})
	w.apply("")
	w.apply(root("volume_size = 20"))
	began := w.clock.Now()
	_, err := w.run(typed("m5.xlarge") + `tags = {a = "1"};` + root("volume_size = 30"))
	require.ErrorContains(t, err, "optimizing")

	assert.Equal(t, "m5.xlarge", w.truth().Type)
	assert.Equal(t, "1", w.truth().Tags["a"])
	history := w.cloud.Transitions(w.id())
	assert.Equal(t, "running", w.truth().State)
	assert.Less(t, history[len(history)-1].Time.Sub(began), time.Minute)
	assert.Equal(t, "20", w.text("root_block_device.0.volume_size"))
}

func TestASlowSpotRequestStillStarts(t *testing.T) {
	runScenarios(t, scenario{
		name: "after three minutes", options: ec2test.Options{SettleTime: 3 * time.Minute},
		before: persistentSpot, after: persistentSpot + `; user_data = "a"`, want: update, writes: "Stop UserData Start...",
	})
}

func TestADisabledEndpointIsSentNoTokens(t *testing.T) {
	runScenarios(t, scenario{
		name: "by an update", after: `metadata_options { http_endpoint = "disabled" }`, want: update, writes: "MetadataOptions",
		then: fault(ec2test.Fault{Action: "ModifyInstanceMetadataOptions", Match: func(c ec2test.Call) bool {
			return c.Params.Has("HttpTokens") || c.Params.Has("HttpPutResponseHopLimit")
		}}),
	})
}

func TestAPartitionThatLacksACall(t *testing.T) {
	noStopProtection := ec2test.Fault{
		Action: "DescribeInstanceAttribute", Code: "InvalidParameterValue", Message: "Value (disableApiStop) for parameter attribute is invalid. Unknown attribute",
		Match: func(c ec2test.Call) bool { return c.Params.Get("Attribute") == "disableApiStop" },
	}
	noCredits := ec2test.Fault{Action: "DescribeInstanceCreditSpecifications", Code: "UnsupportedOperation"}
	runScenarios(t,
		scenario{name: "stop protection", setUp: fault(noStopProtection), after: typed("m5.xlarge"), want: update, writes: resize},
		scenario{name: "CPU credits", setUp: fault(noCredits), before: typed("t3.small"), after: typed("t3.large"), want: update, writes: resize},
	)
}

func TestADeniedCheckIsSkipped(t *testing.T) {
	const placed = `subnet_id = "subnet-1"; vpc_security_group_ids = ["sg-1"];`
	encrypts := func(w *world) {
		ok(w.client.EnableEbsEncryptionByDefault(w.ctx, &sdk.EnableEbsEncryptionByDefaultInput{}))
	}
	runScenarios(t,
		scenario{name: "offerings", then: denied("DescribeInstanceTypeOfferings"), after: typed("m5.xlarge"), want: update, writes: resize},
		scenario{
			name: "what a launch by ids does not need", then: denied("DescribeImages", "DescribeSubnets", "DescribeSecurityGroups", "DescribeVpcs"),
			before: placed, after: placed + `ami = "ami-2"`, want: replace,
		},
		scenario{name: "encryption", then: denied("GetEbsEncryptionByDefault"), before: root("encrypted = true"), after: root("encrypted = false"), want: replace},
		scenario{name: "which otherwise refuses", setUp: encrypts, before: root("encrypted = true"), after: root("encrypted = false"), message: "encrypts by default"},
		scenario{
			name: "but a root block needs its AMI", then: denied("DescribeImages"),
			before: root("volume_size = 10"), after: root("volume_size = 10") + `key_name = "k"`, message: "ec2:DescribeImages",
		},
	)
}

func TestWhatALaunchNamesMustExist(t *testing.T) {
	const replacing = `ami = "ami-2";`
	runScenarios(t,
		scenario{name: "a group by id", then: missing("sg-1"), after: replacing + `vpc_security_group_ids = ["sg-1"]`, message: "a security group does not exist"},
		scenario{name: "a group by name", then: missing("web"), after: replacing + `security_groups = ["web"]`, message: "a security group does not exist"},
		scenario{name: "a placement group", then: missing("g"), after: replacing + `placement_group = "g"`, message: "the placement group does not exist"},
		scenario{name: "a snapshot", then: missing("snap-1"), after: replacing + disk("b", `snapshot_id = "snap-1"`), message: "snapshot does not exist"},
		scenario{name: "that fits", after: replacing + disk("b", `snapshot_id = "snap-1"; volume_size = 4`), message: "larger than the volume"},
		scenario{name: "an address that is free", after: `private_ip = "10.0.0.7"`, message: "another interface has the private address", setUp: func(w *world) {
			w.apply(`private_ip = "10.0.0.7"`)
			w.state = engine.State{}
		}},
		scenario{name: "or its own", before: `private_ip = "10.0.0.7"`, after: replacing + `private_ip = "10.0.0.7"`, want: replace},
		scenario{name: "the type, in the new zone", after: `availability_zone = "us-east-1e"`, message: "does not offer"},
	)
}

func TestTheTypeMustSuitTheInstance(t *testing.T) {
	runScenarios(t,
		scenario{name: "ENA", setUp: image("ami-1", ec2test.Image{NoENA: true}), before: typed("m4.large"), after: typed("m5.large"), message: "ENA"},
		scenario{name: "SEV-SNP", before: typed("m6a.large") + cpus(`amd_sev_snp = "enabled"`), after: cpus(`amd_sev_snp = "enabled"`), message: "SEV-SNP"},
		scenario{name: "addresses", before: "ipv6_address_count = 4", after: typed("t3.micro") + "ipv6_address_count = 4", message: "this many"},
		scenario{name: "a host", before: `host_id = "h-1"`, after: typed("m5a.large") + `host_id = "h-1"`, message: "dedicated host"},
	)
}

func TestDefaultsComeFromTheAccountAndTheAMI(t *testing.T) {
	const loose = `metadata_options { http_tokens = "optional"; http_put_response_hop_limit = 5 }`
	strict := func(w *world) {
		ok(w.client.ModifyInstanceMetadataDefaults(w.ctx, &sdk.ModifyInstanceMetadataDefaultsInput{HttpTokens: "required", HttpPutResponseHopLimit: aws.Int32(3)}))
	}
	has := func(tokens string, hops int) func(*world) {
		return func(w *world) {
			assert.Equal(w.t, tokens, w.truth().Metadata.Tokens)
			assert.Equal(w.t, hops, w.truth().Metadata.HopLimit)
		}
	}
	runScenarios(t,
		scenario{name: "the account", setUp: strict, before: loose, after: " ", want: update, writes: "MetadataOptions", check: has("required", 3)},
		scenario{name: "the AMI", setUp: image("ami-1", ec2test.Image{IMDSv2: true}), before: loose, after: " ", want: update, writes: "MetadataOptions", check: has("required", 2)},
		scenario{name: "with no answer it stays", then: denied("GetInstanceMetadataDefaults"), before: loose, after: " ", want: noOp, check: has("optional", 5)},
		scenario{name: "and where it would take a stop that cannot be made", before: oneTimeSpot + ";" + cpus("threads_per_core = 1"), after: oneTimeSpot, want: noOp},
		scenario{name: "as for a volume of an old type", before: typed("t1.micro") + oneTimeSpot + ";" + root(`volume_type = "gp3"`), after: typed("t1.micro") + oneTimeSpot, want: noOp},
	)
}

func TestDataVolumes(t *testing.T) {
	b := disk("b", "volume_size = 10")
	count := func(want int) func(*world) { return func(w *world) { assert.Len(w.t, w.cloud.Volumes(), want) } }
	runScenarios(t,
		scenario{name: "one that is slow to make", options: ec2test.Options{CreateVolumeTime: time.Minute}, after: b, want: update, writes: "CreateVolume AttachVolume BlockDeviceMapping"},
		scenario{name: "one that cannot be attached is deleted", then: fault(ec2test.Fault{Action: "AttachVolume"}), after: b, want: update, writes: "CreateVolume AttachVolume DeleteVolume", fails: "InjectedFault", check: count(1)},
		scenario{name: "an instance that cannot stop keeps its volume", before: oneTimeSpot + ";" + b, after: oneTimeSpot, message: "detach it yourself", check: count(2)},
		scenario{name: "a failed resize puts a volume back", before: b, then: func(w *world) { w.cloud.FailStarts(w.id(), 1) }, after: typed("m5.xlarge"), want: update,
			writes: "Stop DetachVolume InstanceType Start InstanceType AttachVolume BlockDeviceMapping Start", fails: "undone",
			check: equal(true, func(in ec2test.Instance) bool { return in.Volumes[1].DeleteOnTermination })},
	)
}
