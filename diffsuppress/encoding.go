package diffsuppress

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"hash"
	"strings"
)

// Base64 treats two base64 texts as equal if they decode to the same bytes,
// whatever their line wrapping, padding and alphabet (standard or URL-safe).
func Base64() Equivalence { return Canonical("base64", decodeBase64) }

func decodeBase64(s string) (string, bool) {
	s = strings.Join(strings.Fields(trim(s)), "")
	encoding := base64.StdEncoding
	if strings.ContainsAny(s, "-_") {
		encoding = base64.URLEncoding
	}
	if len(s)%4 != 0 {
		encoding = encoding.WithPadding(base64.NoPadding)
	}
	data, err := encoding.Strict().DecodeString(s)
	return string(data), err == nil
}

// PEM compares certificates and keys by the type, headers and bytes of each
// block, whatever the line wrapping and indentation. The order of blocks
// counts, and so does any text between them.
func PEM() Equivalence { return encoded("PEM blocks", canonicalPEM) }

func canonicalPEM(s string) (string, bool) {
	// pem.Decode skips whatever it cannot read, so it gets one block at a time.
	var parts, block []string
	found := false
	for _, line := range lines(s) {
		begins := strings.HasPrefix(line, "-----BEGIN ")
		switch {
		case begins && block != nil:
			return "", false
		case !begins && block == nil:
			parts = append(parts, "text "+line)
			continue
		case strings.Contains(line, ":"):
			parts = append(parts, "header "+line)
		}
		if block = append(block, line); strings.HasPrefix(line, "-----END ") {
			decoded, _ := pem.Decode([]byte(strings.Join(block, "\n")))
			if decoded == nil {
				return "", false
			}
			parts, block, found = append(parts, "block "+decoded.Type, string(decoded.Bytes)), nil, true
		}
	}
	return join(parts), found && block == nil
}

// lines returns the lines of s that are not blank, trimmed.
func lines(s string) []string {
	var out []string
	for line := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = trim(line); line != "" {
			out = append(out, line)
		}
	}
	return out
}

// Hashed matches a configured value with its digest in state, in hexadecimal or
// base64: Hashed(sha256.New). It is one-way.
func Hashed(newHash func() hash.Hash) Relation {
	must(newHash != nil, "Hashed: the function is nil")
	return OneWay("value, or its digest", func(old, new string) bool {
		h := newHash()
		h.Write([]byte(new))
		sum := h.Sum(nil)
		decoded, ok := decodeBase64(old)
		return strings.EqualFold(old, hex.EncodeToString(sum)) || ok && decoded == string(sum)
	})
}
