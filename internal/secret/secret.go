// Package secret cuts sensitive strings out of messages.
package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Mask stands in the place of a secret.
const Mask = "(sensitive value)"

// These keep a value such as "1", or a line such as "done", from blanking out half a
// message.
const (
	shortestSecret = 4
	shortestLine   = 8
)

// Cut puts [Mask] in the place of each secret in a message, however that quotes it.
func Cut(message string, secrets []string) string {
	var all []string
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			all = append(all, spellings(secret)...)
		}
	}
	slices.SortFunc(all, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, spelling := range all {
		pairs = append(pairs, spelling, Mask)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// spellings returns the ways in which an API or its client may quote a secret.
func spellings(secret string) []string {
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, _ := json.Marshal(secret) // a string always encodes
	all := []string{
		secret,
		unquote(strconv.Quote(secret)),
		unquote(string(inJSON)),
		url.QueryEscape(secret),
		url.PathEscape(secret),
		base64.RawStdEncoding.EncodeToString([]byte(secret)),
		base64.RawURLEncoding.EncodeToString([]byte(secret)),
	}
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine {
			all = append(all, line)
		}
	}
	return all
}
