package strategy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// KeyChanges holds when one key of a map is added, removed or changed. On a
// string it does the same for a JSON document, where further keys and array
// indexes lead inward; a new value that is not JSON fails the plan.
func KeyChanges(key string, within ...string) Condition {
	keys := append([]string{key}, within...)
	inDocument := custom("", func(_ context.Context, c Change) (bool, error) {
		before, _ := member(As[string](c.Old), keys) // what is not JSON has no keys
		after, err := member(As[string](c.New), keys)
		return !diffsuppress.JSON().Equal(before, after), err
	})
	suitable := decide.Sort{Name: "a map, or a string of JSON", Includes: func(n *tree.Node) bool {
		keyOfMap := n.Kind == tree.Map && len(within) == 0
		return keyOfMap || decide.AString.Includes(n)
	}}
	return Condition{decide.Condition{
		Text:  fmt.Sprintf("its key `%s` changes", strings.Join(keys, ".")),
		Check: suitable.Check,
		Test: func(ctx context.Context, c decide.Change) (decide.Truth, error) {
			if c.Node.Kind != tree.Map {
				return inDocument.inner.Test(ctx, c)
			}
			entry := c.Child(key)
			if entry.Unknown() {
				return decide.Undecided, nil
			}
			return decide.TruthOf(entry.Differs()), nil
		},
	}}
}

// member returns the JSON text at keys in document, or "" if there is none.
func member(document string, keys []string) (string, error) {
	raw := json.RawMessage(strings.TrimSpace(strings.TrimPrefix(document, "\uFEFF")))
	if len(raw) > 0 && !json.Valid(raw) {
		return "", errors.New("the value is not valid JSON")
	}
	for _, key := range keys {
		raw = memberAt(raw, key)
	}
	return string(raw), nil
}

// memberAt returns a member of an object or an element of an array, or nil.
func memberAt(raw json.RawMessage, key string) json.RawMessage {
	var object map[string]json.RawMessage
	if json.Unmarshal(raw, &object) == nil {
		return object[key]
	}
	var array []json.RawMessage
	i, err := strconv.Atoi(key)
	if err != nil || json.Unmarshal(raw, &array) != nil || i < 0 || i >= len(array) {
		return nil
	}
	return array[i]
}
