package tree

import (
	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/secret"
)

// Redact hides the resource's sensitive strings in a message: a cloud may quote
// the value that it refuses.
func (d *Diff) Redact(message string) string {
	root := d.Root()
	var secrets []string
	for _, v := range []cty.Value{root.Old, root.New, root.Config()} {
		secrets = root.Node.appendSecrets(secrets, v)
	}
	return secret.Cut(message, secrets)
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

// appendSecrets appends each sensitive string in v.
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
	if n.Type != cty.String {
		return secrets
	}
	return append(secrets, Text(v))
}

type redactedError struct {
	message string
	cause   error
}

func (e *redactedError) Error() string { return e.message }
func (e *redactedError) Unwrap() error { return e.cause }
