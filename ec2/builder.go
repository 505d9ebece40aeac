package ec2

import (
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

type builder struct {
	rules.Builder
	ask        rules.Asker[*Instance]
	cannotStop strategy.Condition
	// attaches says that the steps will attach and detach data volumes.
	attaches bool
}

// check is ask for a reason to refuse. It is no reason that EC2 will not answer.
func (b *builder) check(description string, holds fact) strategy.Condition {
	return b.ask(description, rules.Excusing(unanswered, holds))
}

var on = strategy.On

const cannotLaunch = "the new instance could not be launched: "

// stop adds a Stop rule, which holds under the given conditions, and the rule
// that replaces instead an instance that cannot stop.
func (b *builder) stop(path, reason string, recomputes []string, when ...strategy.Condition) {
	m := on(path)
	if len(when) > 0 {
		m = m.When(strategy.And(when...))
	}
	b.Add(
		m.Stop(reason).Recomputes(recomputes...),
		m.When(b.cannotStop).Replace("one-time Spot and instance-store instances cannot be stopped").EvenIfUnknown(),
	)
}

// impossible refuses a change of the paths after which EC2 would not run the
// instance. It refuses a replacement too, which would destroy and then fail to
// launch. The condition must reach attributes only through Change.At, and must not
// rest on old values: the new instance has none.
func (b *builder) impossible(when strategy.Condition, reason string, paths ...string) {
	b.Each(rules.RefuseWhen(when, reason), paths...)
	b.ForbidDoomed(when, cannotLaunch+reason)
}
