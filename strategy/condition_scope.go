package strategy

import "context"

// Surely holds when c is known to, and is false where c is undecided. It suits a
// [Forbid] that must not refuse every replacement with an unknown value.
func Surely(c Condition) Condition {
	c = c.orInvalid()
	return Condition{text: c.text, check: c.check, test: func(ctx context.Context, ch Change) (truth, error) {
		t, err := c.test(ctx, ch)
		return truthOf(t == yes), err
	}}
}

// OfResource gives c the whole resource as its change. A condition that does not
// look at the rule's own attribute is then decided even while that is unknown.
func OfResource(c Condition) Condition {
	c = c.orInvalid()
	return Condition{
		text: c.text,
		check: func(n *node) error {
			for n.parent != nil {
				n = n.parent
			}
			return c.suits(n)
		},
		test: func(ctx context.Context, ch Change) (truth, error) { return c.holds(ctx, ch.place.scope.root) },
	}
}
