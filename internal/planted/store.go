package planted

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Store is a server that keeps each queue as a file in a directory, and so outlives a
// provider that crashes. It has habits, as servers do, and no bugs.
type Store string

// A queue is what the server has of one.
type queue struct {
	Name, Tier, Policy, Owner, Engine, Label, Mode string
	Zones                                          []string
	Size, Retries                                  int64
	Urgent                                         bool
}

func (s Store) file(name string) string { return filepath.Join(string(s), name) }

// Names lists what the store holds.
func (s Store) Names() (names []string) {
	entries, _ := os.ReadDir(string(s)) // a missing directory holds nothing
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (s Store) create(q queue) (queue, error) {
	if _, found, _ := s.get(strings.ToLower(q.Name)); found {
		return q, fmt.Errorf("%s exists already", q.Name)
	}
	return s.put(q)
}

// put returns the queue as the server spells it.
func (s Store) put(q queue) (queue, error) {
	var policy bytes.Buffer
	switch {
	case q.Policy != "" && json.Compact(&policy, []byte(q.Policy)) != nil:
		return q, errors.New("the policy is no JSON")
	case !slices.Contains([]string{"", "alice", "bob"}, q.Owner):
		return q, fmt.Errorf("there is no user %s", q.Owner)
	}
	q.Name, q.Label, q.Tier, q.Policy = strings.ToLower(q.Name), strings.ToLower(q.Label), strings.ToUpper(q.Tier), policy.String()
	q.Zones = slices.Sorted(slices.Values(q.Zones))
	text, _ := json.Marshal(q) // plain data always encodes
	return q, os.WriteFile(s.file(q.Name), text, 0o600)
}

func (s Store) get(name string) (q queue, found bool, err error) {
	if !slices.Contains(s.Names(), name) { // whatever the file system makes of letter case
		return q, false, nil
	}
	text, err := os.ReadFile(s.file(name))
	if err == nil {
		err = json.Unmarshal(text, &q)
	}
	return q, err == nil, err
}

func (s Store) delete(name string) error {
	if err := os.Remove(s.file(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// The bugs that both providers of the queue share.

// readable fails for a mode that the provider's client does not know.
func readable(q queue, fixed bool) error {
	if q.Mode == "legacy" && !fixed {
		return errors.New("decoding the reply: unknown mode")
	}
	return nil
}

// backOff panics if there are no retries.
func backOff(retries int64, fixed bool) int64 {
	if fixed && retries == 0 {
		return 0
	}
	return 60 / retries
}

var descriptions = map[string]string{
	"tier":   "One of `BASIC` and `FAST`.",
	"owner":  "A user, such as `alice`.",
	"engine": "One of `classic` and `quorum`.",
	"mode":   "One of `modern` and `legacy`.",
	"zones":  "Such as `east` and `west`.",
}
