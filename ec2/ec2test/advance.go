package ec2test

// lock takes the lock and finishes whatever has come due.
func (c *Cloud) lock() {
	now := c.opts.Now()
	c.mu.Lock()
	if now.After(c.now) {
		c.now = now
	}
	for _, v := range c.volumes {
		c.advanceVolume(v)
	}
	for _, i := range c.launched {
		c.advanceInstance(i)
	}
}

func (c *Cloud) advanceInstance(i *instance) {
	at := i.since().Add(choose(i.State == pending, c.opts.StartTime, c.opts.StopTime))
	if c.due(at) {
		switch {
		case i.State == pending && i.fallingBack:
			c.enter(i, stopped, "Client.InvalidKMSKey.InvalidState: The KMS key provided is in an incorrect state", at)
		case i.State == pending:
			c.enter(i, running, "", at)
		case i.State == stopping:
			c.enter(i, stopped, i.stateReason, at)
		case i.State == shuttingDown:
			c.enter(i, terminated, i.stateReason, at)
			c.refulfil(i.spot)
		}
	}
	if i.State == stopped && i.group != nil && i.group.replacesUnhealthy() {
		c.enter(i, shuttingDown, userShutdown, c.now)
	}
}

// refulfil launches another instance for a persistent request that was not
// cancelled before its instance was terminated. If the launch is refused, the
// request stays open.
func (c *Cloud) refulfil(s *spotRequest) {
	if s == nil || s.kind != "persistent" || s.cancelled || !s.validUntil.IsZero() && c.due(s.validUntil) {
		return
	}
	try(func() {
		i := c.launch(s.launch, c.newID("r"))
		delete(c.spotRequests, i.spot.id)
		i.spot, s.instance = s, i
		c.publish(i, c.now)
	})
}
