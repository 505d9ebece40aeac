// Package secret cuts sensitive strings out of messages.
package secret

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/url"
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

// Cut puts [Mask] in the place of each secret in a message, however that quotes it and in
// any letter case.
func Cut(message string, secrets []string) string {
	folded, covered := fold(message), make([]bool, len(message))
	for _, secret := range secrets {
		if len(secret) < shortestSecret {
			continue
		}
		for _, spelling := range spellings(secret) {
			cover(covered, folded, fold(spelling))
		}
	}
	var out strings.Builder
	for i := range len(message) {
		switch {
		case !covered[i]:
			out.WriteByte(message[i])
		case i == 0 || !covered[i-1]:
			out.WriteString(Mask)
		}
	}
	return out.String()
}

// fold puts ASCII letters in lower case, and so keeps each byte in its place.
func fold(text string) []byte {
	folded := []byte(text)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return folded
}

// cover marks the bytes of text that belong to an occurrence of part.
func cover(covered []bool, text, part []byte) {
	for i := bytes.Index(text, part); i >= 0; i = bytes.Index(text, part) {
		for j := range part {
			covered[i+j] = true
		}
		covered, text = covered[i+len(part):], text[i+len(part):]
	}
}

// spellings returns the ways in which an API or its client may quote a secret.
func spellings(secret string) []string {
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, _ := json.Marshal(secret) // a string always encodes
	all := []string{
		secret,
		strings.ToLower(secret),
		strings.ToUpper(secret),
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
