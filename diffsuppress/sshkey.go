package diffsuppress

import (
	"encoding/base64"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
)

// SSHPublicKey compares keys in authorized_keys form, ignoring comments, blank
// lines, spacing and line wrapping. Options before a key, further keys and
// their order count, and so does a comment that holds another key or Compute
// Engine's "google-ssh" expiry. A certificate equals only the identical text.
func SSHPublicKey() Equivalence { return encoded("SSH public keys", canonicalSSH) }

// A wrapped key is read afresh at each of its lines, so it is bounded.
const (
	maxWrappedLines = 100
	maxWrappedSize  = 16 << 10
)

func canonicalSSH(s string) (string, bool) {
	var parts []string
	entry, wrapped := "", 0
	for _, line := range lines(s) {
		if line[0] == '#' && entry == "" {
			continue
		}
		entry += line
		if key, comment, ok := cutKey(entry); ok {
			if slices.ContainsFunc(comment, func(word string) bool { return word == "google-ssh" || wholeKey(word) }) {
				key = append(key, comment...)
			}
			parts, entry, wrapped = append(parts, join(key)), "", 0
			continue
		}
		// With no whole key yet, the entry may go on in the next line.
		if wrapped++; wrapped >= maxWrappedLines || len(entry) > maxWrappedSize {
			return "", false
		}
		if sshFields[entry[strings.LastIndexAny(entry, " \t:")+1:]] > 0 {
			entry += " " // it was wrapped at the space after the type
		}
	}
	return join(parts), parts != nil && entry == ""
}

// sshWord is text between spaces, which an option may hold within quotes.
var sshWord = regexp.MustCompile(`(?:"(?:\\"|[^"])*"|[^ \t])+`)

// cutKey splits the words of an entry after its options, type and key.
func cutKey(entry string) (key, comment []string, ok bool) {
	for i, span := range sshWord.FindAllStringIndex(entry, 3) {
		word := entry[span[0]:span[1]]
		if key = append(key, word); i > 0 && wholeKey(word) {
			return key, strings.Fields(entry[span[1]:]), true
		}
	}
	return nil, nil, false
}

// sshFields is how many length-prefixed fields each type of key has, its name
// included. Package x/crypto/ssh knows this too, but importing it would raise
// versions in a provider's module graph.
var sshFields = map[string]int{
	"ssh-ed25519": 2, "ssh-rsa": 3, "ssh-dss": 5,
	"ecdsa-sha2-nistp256": 3, "ecdsa-sha2-nistp384": 3, "ecdsa-sha2-nistp521": 3,
	"sk-ssh-ed25519@openssh.com": 3, "sk-ecdsa-sha2-nistp256@openssh.com": 4,
}

func wholeKey(word string) bool {
	blob, err := base64.StdEncoding.DecodeString(word)
	if err != nil {
		return false
	}
	var fields []string
	for len(blob) >= 4 && uint64(binary.BigEndian.Uint32(blob)) <= uint64(len(blob)-4) {
		end := 4 + int(binary.BigEndian.Uint32(blob))
		fields, blob = append(fields, string(blob[4:end])), blob[end:]
	}
	return len(blob) == 0 && len(fields) > 0 && len(fields) == sshFields[fields[0]]
}
