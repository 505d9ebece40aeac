package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
)

// Details are what the cloud has said of strings for which state keeps a vaguer
// spelling: "1.2.7" for "1.2", or a link for a name. With them, a config that becomes
// as exact as the cloud is no change.
//
// The keys are a node's path, and then the spelling in state. Several elements may
// share that. A sensitive string is held only as its digest.
type Details map[string]map[string][]string

// note records the reply for each string at or below d that has a one-way relation.
func (details Details) note(d *Diff) {
	n := d.Node
	if !Present(d.Old) || !n.Has((*Node).IsOneWay) {
		return
	}
	for _, field := range n.Fields {
		details.note(d.Field(field))
	}
	for _, element := range d.Elements() {
		details.note(element)
	}
	if n.Kind != Scalar {
		return
	}
	if details[n.Path] == nil {
		details[n.Path] = map[string][]string{}
	}
	kept := n.noted(Text(d.restated()))
	details[n.Path][kept] = append(details[n.Path][kept], n.noted(Text(d.Old)))
}

// noted returns a string of n as details hold it.
func (n *Node) noted(text string) string {
	if !n.Sensitive {
		return text
	}
	digest := sha256.Sum256([]byte(text))
	return hex.EncodeToString(digest[:])
}

// dropPlain removes the entries that say no more than state does.
func (details Details) dropPlain() {
	for path, spellings := range details {
		maps.DeleteFunc(spellings, func(kept string, replies []string) bool {
			return !slices.ContainsFunc(replies, func(reply string) bool { return reply != kept })
		})
		if len(spellings) == 0 {
			delete(details, path)
		}
	}
}

// Satisfy reports whether the cloud's value satisfies the new string of d, and beside
// the new siblings still satisfies the old one. It is an [Input]'s Suppressed.
func (details Details) Satisfy(d *Diff) bool {
	n := d.Node
	if !n.HasSame() || !Present(d.Old) || !Present(d.New) {
		return false
	}
	old, new := Text(d.Old), Text(d.New)
	replies := details[n.Path][n.noted(old)]
	return len(replies) > 0 && !slices.ContainsFunc(replies, func(reply string) bool {
		if n.Sensitive { // a digest tells only whether the new string is the reply itself
			return reply != n.noted(new) || !n.Same.EqualBeside(new, old, d.siblingText)
		}
		return !n.Same.EqualBeside(reply, new, d.siblingText) || !n.Same.EqualBeside(reply, old, d.siblingText)
	})
}
