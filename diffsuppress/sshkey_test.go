package diffsuppress_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rsa"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	ds "github.com/inplace/inplace/diffsuppress"
)

func TestSSHKeyWrappedAnywhere(t *testing.T) {
	curve := elliptic.P384().Params()
	for _, public := range []crypto.PublicKey{
		&rsa.PublicKey{N: new(big.Int).Lsh(big.NewInt(3), 2046), E: 65537},
		&ecdsa.PublicKey{Curve: elliptic.P384(), X: curve.Gx, Y: curve.Gy},
	} {
		key, err := ssh.NewPublicKey(public)
		require.NoError(t, err)
		line := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
		for i := len(key.Type()) + 2; i < len(line); i++ {
			assert.True(t, ds.SSHPublicKey().Equal(line, line[:i]+"\r\n"+line[i:]+" me"), "%s wrapped at %d", key.Type(), i)
			assert.False(t, ds.SSHPublicKey().Equal(line[:i], line[:i]+" me"), "%s cut at %d is no key", key.Type(), i)
		}
	}
}

// FuzzSSHPublicKey checks that what equals a key is that key to OpenSSH's rules.
func FuzzSSHPublicKey(f *testing.F) {
	line := `command="a b" ssh-ed25519 ` + sshKey(1)
	want, _, wantOptions, _, err := ssh.ParseAuthorizedKey([]byte(line))
	require.NoError(f, err)
	f.Add(line + " me")
	f.Add(`command="a  b"	ssh-ed25519 ` + sshKey(1))
	f.Fuzz(func(t *testing.T, s string) {
		if s = strings.TrimSpace(s); !ds.SSHPublicKey().Equal(line, s) || strings.ContainsAny(s, "\r\n\uFEFF") {
			return
		}
		got, _, options, _, err := ssh.ParseAuthorizedKey([]byte(s))
		require.NoError(t, err)
		assert.Equal(t, want.Marshal(), got.Marshal())
		assert.Equal(t, wantOptions, options)
	})
}

func TestSSHCommentsAndWrapping(t *testing.T) {
	a, b, c := "ssh-ed25519 "+sshKey(1), "ssh-ed25519 "+sshKey(2), "ssh-ed25519 "+sshKey(3)
	for _, row := range []struct {
		reason, old, new string
		equal            bool
	}{
		{"Compute Engine reads an expiry from the comment", a + ` google-ssh {"expireOn":"2030"}`, a + ` google-ssh {"expireOn":"2031"}`, false},
		{"keys joined by spaces are further keys", a + " me " + b, a + " me " + c, false},
		{"a line wrapped at the space", strings.Replace(a, " ", "\n", 1), a + " me", true},
		{"a wrapped key past the limit", `command="` + strings.Repeat("x", 16<<10) + "\n\" " + a, `command="` + strings.Repeat("x", 16<<10) + `" ` + a, false},
	} {
		assert.Equal(t, row.equal, ds.SSHPublicKey().Equal(row.old, row.new), row.reason)
	}
}
