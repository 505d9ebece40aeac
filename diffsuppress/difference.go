package diffsuppress

// A Difference is the first place where two values disagree.
type Difference struct {
	// Path locates it inside a document, as a JSON Pointer. It is empty when
	// the values differ as a whole.
	Path string
	// Old and New describe what each side has there.
	Old, New string
}
