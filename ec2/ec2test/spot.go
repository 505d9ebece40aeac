package ec2test

import (
	"cmp"
	"strconv"
	"time"
)

// readSpot returns a launch's Spot request, or nil for On-Demand.
func readSpot(q request, i *instance, tags map[string]string) *spotRequest {
	if !q.mentions("InstanceMarketOptions") {
		if len(tags) > 0 {
			refuse("InvalidParameterValue", "'spot-instances-request' is not a valid taggable resource type for this operation.")
		}
		return nil
	}
	q.required("InstanceMarketOptions.MarketType")
	q.oneOf("InstanceMarketOptions.MarketType", "", "spot")
	o := q.sub("InstanceMarketOptions.SpotOptions")
	s := &spotRequest{
		kind:         o.oneOf("SpotInstanceType", "one-time", "one-time", "persistent"),
		interruption: o.oneOf("InstanceInterruptionBehavior", choose(i.Hibernation, "hibernate", "terminate"), "terminate", "stop", "hibernate"),
		price:        o.price("MaxPrice"),
		tags:         mergeTags(nil, tags),
		launch:       q,
	}
	if o.has("ValidUntil") {
		var err error
		if s.validUntil, err = time.Parse(time.RFC3339, o.get("ValidUntil")); err != nil {
			o.invalid("ValidUntil")
		}
	}
	switch {
	case (s.kind == "one-time") != (s.interruption == "terminate"):
		refuse("InvalidParameterCombination", "The request with type '%s' is not supported when instanceInterruptionBehavior is set to '%s'.", s.kind, s.interruption)
	case s.kind == "one-time" && o.has("ValidUntil"):
		refuse("InvalidParameterCombination", "ValidUntil is not supported for a one-time request.")
	case i.DisableAPIStop || i.DisableAPITermination:
		refuse("InvalidParameterCombination", "Stop protection and termination protection are not supported for spot instances.")
	}
	i.Spot = s.kind
	return s
}

func (s *spotRequest) state() string {
	switch {
	case s.cancelled:
		return "cancelled"
	case s.instance.State == terminated:
		return choose(s.kind == "persistent", "open", "closed")
	case s.instance.State == stopped:
		return "disabled"
	}
	return "active"
}

func (s *spotRequest) status() string {
	switch s.instance.State {
	case stopping:
		return "marked-for-stop"
	case stopped:
		return "instance-stopped-by-user"
	case shuttingDown, terminated:
		return "instance-terminated-by-user"
	}
	return choose(s.cancelled, "request-canceled-and-instance-running", "fulfilled")
}

func (c *Cloud) describeSpotRequests(q request) markup {
	return listing[*spotRequest]{
		set: "spotInstanceRequestSet", ids: "SpotInstanceRequestId",
		filters: map[string]func(*spotRequest) string{
			"instance-id":              func(s *spotRequest) string { return s.instance.ID },
			"spot-instance-request-id": func(s *spotRequest) string { return s.id },
			"state":                    (*spotRequest).state,
		},
		tags: func(s *spotRequest) map[string]string { return s.tags },
		render: func(s *spotRequest) markup {
			return join(text("spotInstanceRequestId", s.id), text("instanceId", s.instance.ID), text("state", s.state()),
				text("type", s.kind), text("instanceInterruptionBehavior", s.interruption), text("spotPrice", sixPlaces(cmp.Or(s.price, "0.1"))),
				el("status", text("code", s.status())),
				when(!s.validUntil.IsZero(), stamp("validUntil", s.validUntil)), renderTags(s.tags))
		},
	}.reply(q, selected(q.list("SpotInstanceRequestId"), c.spotRequests, c.spotRequest))
}

// sixPlaces writes a price as EC2 reports it.
func sixPlaces(price string) string {
	p, _ := strconv.ParseFloat(price, 64) // checked at launch
	return strconv.FormatFloat(p, 'f', 6, 64)
}

func (c *Cloud) cancelSpotRequests(q request) markup {
	return items("spotInstanceRequestSet", lookup(q.requiredList("SpotInstanceRequestId"), c.spotRequest), func(s *spotRequest) markup {
		s.cancelled = true
		if s.instance.State == stopped { // it could never start again
			c.enter(s.instance, shuttingDown, userShutdown, c.now)
		}
		return text("spotInstanceRequestId", s.id) + text("state", s.state())
	})
}
