package tree

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// These keep a value such as "1", or a line such as "done", from blanking out half a
// message.
const (
	shortestSecret = 4
	shortestLine   = 8
)

// Redact hides the resource's sensitive strings in a message: a cloud may quote
// the value that it refuses.
func (d *Diff) Redact(message string) string {
	root := d.Root()
	var secrets []string
	for _, v := range []cty.Value{root.Old, root.New, root.Config()} {
		secrets = root.Node.appendSecrets(secrets, v)
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		message = strings.ReplaceAll(message, secret, "(sensitive value)")
	}
	return message
}

// RedactError is Redact for an error, which may be nil.
func (d *Diff) RedactError(err error) error {
	if err == nil {
		return nil
	}
	if message := d.Redact(err.Error()); message != err.Error() {
		return &redactedError{message, err}
	}
	return err
}

// appendSecrets appends each sensitive string in v, in each of its spellings.
func (n *Node) appendSecrets(secrets []string, v cty.Value) []string {
	if !Present(v) || !n.HasSecret() {
		return secrets
	}
	for _, field := range n.Fields {
		secrets = field.appendSecrets(secrets, field.In(v))
	}
	if n.Elem != nil {
		for _, element := range Values(v) {
			secrets = n.Elem.appendSecrets(secrets, element)
		}
	}
	if n.Type != cty.String || len(Text(v)) < shortestSecret {
		return secrets
	}
	return append(secrets, spellings(Text(v))...)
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

type redactedError struct {
	message string
	cause   error
}

func (e *redactedError) Error() string { return e.message }
func (e *redactedError) Unwrap() error { return e.cause }
