package ec2

import (
	"crypto/sha1" //nolint:gosec // the digest that providers keep in state
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/inplace/inplace/diffsuppress"
)

// digestOfNothing is what a provider that hashes user data stores for none.
const digestOfNothing = "da39a3ee5e6b4b0d3255bfef95601890afd80709"

// UserData matches text with its base64, and either with its SHA-1 in state.
// The SHA-1 of nothing equals no user data, on either side. Otherwise bytes are
// exact: to a shell, a script with CRLF is another script.
func UserData() diffsuppress.Relation {
	return diffsuppress.OneWay("EC2 user data", func(old, new string) bool {
		data := UserDataBytes(new)
		if string(UserDataBytes(old)) == string(data) || old == digest(data) || old == digest([]byte(new)) {
			return true
		}
		// Other providers decode whatever decodes before they hash it.
		decoded, err := base64.StdEncoding.DecodeString(new)
		return err == nil && len(decoded) > 0 && old == digest(decoded)
	})
}

// UserDataBytes returns what a user_data attribute gives to the instance. That
// is the text itself, unless it is the base64 of text or of gzip data, which is
// decoded. A word such as "test" is valid base64 but of neither, so it stays.
func UserDataBytes(text string) []byte {
	if text == digestOfNothing {
		return nil
	}
	decoded, err := base64.StdEncoding.DecodeString(text)
	if s := string(decoded); err == nil && s != "" && (isText(s) || strings.HasPrefix(s, "\x1f\x8b")) {
		return decoded
	}
	return []byte(text)
}

func isText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool {
		return unicode.IsControl(r) && !unicode.IsSpace(r) && r != '\x1b'
	})
}

func digest(data []byte) string {
	sum := sha1.Sum(data) //nolint:gosec // see the import
	return hex.EncodeToString(sum[:])
}
