package diffsuppress

import (
	"encoding/base64"
	"encoding/binary"
	"regexp"
	"strings"
)

// SSHPublicKey compares keys in authorized_keys form, ignoring comments, blank
// lines, spacing and line wrapping. Options before a key, further keys and
// their order count. A certificate equals only the identical text.
func SSHPublicKey() Equivalence { return Canonical("SSH public keys", canonicalSSH) }

// maxWrappedLines bounds the lines that one key may be wrapped over.
const maxWrappedLines = 100

func canonicalSSH(s string) (string, bool) {
	var parts, pending []string
	for _, line := range lines(s) {
		if line[0] == '#' && pending == nil {
			continue
		}
		if pending = append(pending, line); len(pending) > maxWrappedLines {
			return "", false
		}
		// If there is no whole key yet, it may go on in the next line.
		if words := throughKey(strings.Join(pending, "")); words != nil {
			parts, pending = append(parts, join(words)), nil
		}
	}
	return join(parts), parts != nil && pending == nil
}

// sshWord is text between spaces, which an option may hold within quotes.
var sshWord = regexp.MustCompile(`(?:"(?:\\"|[^"])*"|[^ \t])+`)

// throughKey returns the options, type and key of an entry, or nil.
func throughKey(entry string) []string {
	words := sshWord.FindAllString(entry, 3)
	for i := 1; i < len(words); i++ {
		if wholeKey(words[i]) {
			return words[:i+1]
		}
	}
	return nil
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
