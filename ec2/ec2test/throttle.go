package ec2test

import (
	"strings"
)

type draw struct {
	bucket               string
	size, refill, tokens float64
}

// throttle takes a request's tokens: one from its action's bucket and, for
// the actions that have a second bucket, one from that for each instance.
func (c *Cloud) throttle(q request) {
	if !c.opts.RateLimits || q.version != ec2Version {
		return
	}
	calls := draw{q.action, 50, 5, 1}
	instances := draw{q.action + " instances", 1000, 20, 0}
	switch q.action {
	case "RunInstances":
		calls.size, calls.refill = 5, 2
		instances.refill, instances.tokens = 2, float64(q.integer("MaxCount", 1, 1, maxInt))
	case "StartInstances":
		calls.size, calls.refill = 5, 2
		instances.refill, instances.tokens = 2, float64(len(q.list("InstanceId")))
	case "StopInstances", "TerminateInstances":
		instances.tokens = float64(len(q.list("InstanceId")))
	case "CreateTags", "DeleteTags":
		calls.size, calls.refill = 100, 10
	default:
		if len(q.values) == 0 && (q.action == "DescribeInstances" || q.action == "DescribeVolumes") {
			calls = draw{q.action + " unfiltered", 50, 10, 1}
		} else if strings.HasPrefix(q.action, "Describe") || strings.HasPrefix(q.action, "Get") {
			calls.size, calls.refill = 100, 20
		}
	}
	draws := []draw{calls, instances}
	for _, d := range draws {
		b := c.buckets[d.bucket]
		if b == nil {
			b = &bucket{}
			c.buckets[d.bucket] = b
		}
		b.taken, b.at = max(0, b.taken-d.refill*c.now.Sub(b.at).Seconds()), c.now
		if b.taken+d.tokens > d.size {
			refuse("RequestLimitExceeded", "Request limit exceeded.")
		}
	}
	for _, d := range draws {
		c.buckets[d.bucket].taken += d.tokens
	}
}
