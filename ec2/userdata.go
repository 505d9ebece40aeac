package ec2

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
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
	gzipped := strings.HasPrefix(string(decoded), "\x1f\x8b")
	if err == nil && len(decoded) > 0 && (gzipped || isText(string(decoded))) {
		return decoded
	}
	return []byte(text)
}

// UserDataText is the inverse of [UserDataBytes], for Read. It reports false for
// data that belongs in a base64 attribute, because a Terraform string would not
// give the same bytes back.
func UserDataText(data []byte) (string, bool) {
	text := string(data)
	if !isText(text) || cty.NormalizeString(text) != text || string(UserDataBytes(text)) != text {
		return "", false
	}
	return text, true
}

// SuppressUserData is the suppressor for both of two top-level attributes that hold
// user data, one as [UserData] reads it and one as base64. It hides their
// changes while the instance would get the same bytes, so moving those from one
// attribute to the other is no diff. The schema may lack one of the two. On any
// other attribute it hides nothing.
func SuppressUserData(textAttribute, base64Attribute string) schema.SchemaDiffSuppressFunc {
	return func(key, old, new string, d *schema.ResourceData) bool {
		state, config := d.GetRawState(), d.GetRawConfig()
		ours := key == textAttribute || key == base64Attribute
		updating := d.Id() != "" && !state.IsNull() && !config.IsNull()
		if !ours || !updating || old == new {
			return false
		}
		text, encoded := attributeOf(config, textAttribute), attributeOf(config, base64Attribute)
		return text.IsKnown() && encoded.IsKnown() &&
			scriptOf(attributeOf(state, textAttribute), attributeOf(state, base64Attribute)).is(scriptOf(text, encoded))
	}
}

func attributeOf(resource cty.Value, name string) cty.Value {
	if !resource.Type().HasAttribute(name) {
		return cty.NullVal(cty.String)
	}
	return resource.GetAttr(name)
}

// A script is user data as a pair of attributes holds it.
type script struct{ text, encoded string }

func scriptOf(text, encoded cty.Value) script {
	return script{strategy.As[string](text), strategy.As[string](encoded)}
}

// scripts returns the user data before and after a change. A computed base64
// attribute keeps its old value when the config moves to text, so the config
// says which of the two counts.
func scripts(at func(string) strategy.Change) (old, new script) {
	text, encoded := at("user_data"), at("user_data_base64")
	old, new = scriptOf(text.Old, encoded.Old), scriptOf(text.New, encoded.New)
	if text.Changed() && encoded.Config().IsNull() {
		new.encoded = ""
	}
	return old, new
}

func (s script) bytes() ([]byte, error) {
	if s.encoded == "" {
		return UserDataBytes(s.text), nil
	}
	return base64.StdEncoding.DecodeString(s.encoded)
}

// is reports whether s, from state, holds the same data as new.
func (s script) is(new script) bool {
	if s.encoded == "" && new.encoded == "" {
		return UserData().Equal(s.text, new.text)
	}
	before, errBefore := s.bytes()
	after, errAfter := new.bytes()
	return errBefore == nil && errAfter == nil && (string(before) == string(after) || s == script{text: digest(after)})
}

var userData = setting[string]{
	Read: func(ctx context.Context, i *Instance, _ strategy.Changes) (string, error) {
		out, err := i.attribute(ctx, types.InstanceAttributeNameUserData)
		if err != nil {
			return "", err
		}
		data, err := base64.StdEncoding.DecodeString(orZero(orZero(out.UserData).Value))
		return string(data), err
	},
	Want: fromChanges(func(cs strategy.Changes, _ string) string {
		_, s := scripts(cs.At)
		data, _ := s.bytes() // the table refuses what does not decode
		return string(data)
	}),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to string) error {
		var in sdk.ModifyInstanceAttributeInput
		allocate(&in.UserData).Value = []byte(to)
		return i.modify(ctx, in)
	},
}

// allocate fills a field whose type has another name in newer versions of the SDK.
func allocate[T any](field **T) *T {
	*field = new(T)
	return *field
}

func isText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool {
		return unicode.IsControl(r) && !unicode.IsSpace(r) && r != '\x1b'
	})
}

func digest(data []byte) string {
	sum := sha1.Sum(data)
	return hex.EncodeToString(sum[:])
}
