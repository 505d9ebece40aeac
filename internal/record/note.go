package record

import (
	"encoding/json"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
)

// A Note is what a plan leaves in private state for the call that follows it: the
// apply, or the plan of the new resource in a replacement. It never reaches state.
type Note struct {
	// Record is the one that the plan found, and Next is what its config sets.
	Record Record
	Next   *Part
	// Amended has the top-level attributes that the plan took the config to have
	// otherwise, as MessagePack.
	Amended map[string][]byte

	// Exists says that the plan was for a resource that exists, with this ID.
	Exists bool
	ID     string
	// Reasons are why the plan replaces the resource, if it does.
	Reasons []Reason
}

// A Reason names an attribute, and says why it replaces the resource.
type Reason struct{ Path, Text string }

// Encode returns the note as JSON.
func (n Note) Encode() []byte {
	text, _ := json.Marshal(n) // plain data always encodes
	return text
}

// DecodeNote reads what Encode wrote, and reports whether text is a note.
func DecodeNote(text []byte) (n Note, ok bool) {
	err := json.Unmarshal(text, &n)
	return n, err == nil
}

// Applied returns the record to store after the apply. If that failed, what the config
// no longer sets may still be there, so it stays on record.
func (n Note) Applied(failed bool) Record {
	if failed {
		return Record{n.Record.Origin, union(n.Record.Config, n.Next)}
	}
	return Record{n.Record.Origin, n.Next}
}

// Amend notes where amended differs from config.
func (n *Note) Amend(config, amended cty.Value) (err error) {
	n.Amended = map[string][]byte{}
	for name, v := range amended.AsValueMap() {
		if v.RawEquals(config.GetAttr(name)) {
			continue
		}
		if n.Amended[name], err = msgpack.Marshal(v, v.Type()); err != nil {
			return err
		}
	}
	return nil
}

// Config returns config as the plan took it to be.
func (n Note) Config(config cty.Value) (_ cty.Value, err error) {
	values := config.AsValueMap()
	for name, packed := range n.Amended {
		if values[name], err = msgpack.Unmarshal(packed, config.Type().AttributeType(name)); err != nil {
			return config, err
		}
	}
	return cty.ObjectVal(values), nil
}

// Get returns what private state holds under key, or nil.
func Get(private []byte, key string) (value []byte) {
	_ = json.Unmarshal(entries(private)[key], &value) // what cannot be read is not ours
	return value
}

// Put returns private state with value under key, as the framework would store it. A nil
// value removes the key.
func Put(private []byte, key string, value []byte) []byte {
	all := entries(private)
	delete(all, key)
	if value != nil {
		all[key], _ = json.Marshal(value) // bytes always encode
	}
	text, _ := json.Marshal(all) // each entry was read as JSON
	return text
}

func entries(private []byte) (all map[string]json.RawMessage) {
	if json.Unmarshal(private, &all) != nil || all == nil {
		return map[string]json.RawMessage{}
	}
	return all
}
