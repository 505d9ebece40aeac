package ec2_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/ec2"
)

func TestUserData(t *testing.T) {
	const digestOfTest = "a94a8fe5ccb19ba61c4c0873d391e987982fbbd3"
	for _, tt := range []struct {
		reason, old, new string
		same             bool
	}{
		{"text is its base64", "test", "dGVzdA==", true},
		{"in both directions", "dGVzdA==", "test", true},
		{"base64 may be wrapped", "test", "dGVz\r\ndA==\n", true},
		{"state may hold the digest of text that looks like base64", digestOfTest, "test", true},
		{"or of what base64 decodes to", digestOfTest, "dGVzdA==", true},
		{"even if that is binary", "85e53271e14006f0265921d02d4d736cdc580b0b", "/w==", true},
		{"a digest in the config is just text", "test", digestOfTest, false},
		{"but that of nothing is nothing", "", digestOfNothing, true},
		{"in state too", digestOfNothing, "", true},
		{"removing a script shows", digestOfTest, "", false},
		{"a line end is not nothing, though it decodes to that", "", "\n", false},
		{"nor is it the digest of nothing", digestOfNothing, "\n", false},
		{"base64 is decoded once", "dGVzdA==", "ZEdWemRBPT0=", false},
		{"line ends count", "a b\n", "a b\r\n", false},
	} {
		assert.Equal(t, tt.same, ec2.UserData().Equal(tt.old, tt.new), tt.reason)
	}
}

func TestUserDataText(t *testing.T) {
	for data, isText := range map[string]bool{
		"": true, "#!/bin/sh\r\n\techo é": true, "test": true,
		"\x1f\x8b\x08": false, // gzip
		"dGVzdA==":     false, // would be decoded on the way back
		"e\u0301":      false, // Terraform would compose it
	} {
		text, ok := ec2.UserDataText([]byte(data))
		if assert.Equal(t, isText, ok, "%q", data) && ok {
			assert.Equal(t, data, string(ec2.UserDataBytes(text)))
		}
	}
}
