package diffsuppress

// Then returns the Equivalence that rewrites each value as e does, and compares
// the results by next: Base64().Then(JSON()) compares encoded documents. Order
// matters, as next sees only what e hands on. It hides what either of them does.
//
// A value that e cannot read equals only itself. One whose result next cannot
// read equals only what e alone says it does.
//
// These hand on text, and so can come before another:
//   - [Whitespace], [CollapseWhitespace], [OptionalPrefix] and [OptionalSuffix]:
//     the value without what they ignore
//   - [CaseInsensitive], [IgnoreCaseAnd] and [DNSName]: the same, in lower case
//   - [Aliases]: the name that an alias stands for
//   - [Base64]: the decoded bytes
//   - [Canonical]: the form that its function returns
//
// Any other helper of this package must come last, or Then panics.
func (e Equivalence) Then(next Equivalence) Equivalence {
	switch {
	case e.canonical == nil:
		return next
	case next.canonical == nil:
		return e
	case e.first != nil:
		return e.first.Then(e.next.Then(next))
	}
	must(e.rewrite != nil, "Equivalence.Then: %q hands on no text for %q to read; put it last", e, next)
	chain := encoded(e.name+", then "+next.name, func(s string) (string, bool) {
		text, ok := e.rewrite(s)
		if !ok {
			return "", false
		}
		return next.class(text), true
	})
	chain.first = &e
	chain.next = &next
	return chain
}
