package provider

import (
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/strategy"
)

// meta satisfies the Meta interface of every resource. It makes each client on
// first use, so that a config for one cloud needs no credentials for the other.
type meta struct {
	ec2         func() *ec2.Client
	autoScaling func() *autoscaling.Client
	compute     func() *compute.Service
	project     func() string
	region      string
	ceiling     strategy.Action
}

func newMeta(c cloud, region string, ceiling strategy.Action) *meta {
	config := sync.OnceValue(c.aws)
	return &meta{
		ec2:         sync.OnceValue(func() *ec2.Client { return ec2.NewFromConfig(config()) }),
		autoScaling: sync.OnceValue(func() *autoscaling.Client { return autoscaling.NewFromConfig(config()) }),
		compute:     sync.OnceValue(c.compute),
		project:     sync.OnceValue(c.project),
		region:      region,
		ceiling:     ceiling,
	}
}

func (m *meta) EC2() *ec2.Client                 { return m.ec2() }
func (m *meta) AutoScaling() *autoscaling.Client { return m.autoScaling() }
func (m *meta) Compute() *compute.Service        { return m.compute() }
func (m *meta) Project() string                  { return m.project() }
func (m *meta) Region() string                   { return m.region }
func (m *meta) MaxAction() strategy.Action       { return m.ceiling }
