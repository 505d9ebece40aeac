package clitest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const stateFile = "terraform.tfstate"

// Attributes are one resource's attributes in the state file, as encoding/json
// decodes them, with json.Number for numbers.
type Attributes = map[string]any

// State returns the attributes of each managed resource of the root module, by
// address. It reads the state file and runs no command.
func (w *Workspace) State() map[string]Attributes {
	w.t.Helper()
	_, resources := w.readState()
	return resources
}

// Attr returns the text of the value in the state at a path such as
// "disk.0.size": "" if it is null or absent, and JSON for a collection. The
// resource must be in the state.
func (w *Workspace) Attr(address, path string) string {
	w.t.Helper()
	var v any = w.resource(w.State(), address)
	for step := range strings.SplitSeq(path, ".") {
		parent := v
		v = nil
		switch parent := parent.(type) {
		case map[string]any:
			v = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(parent) {
				v = parent[i]
			}
		}
	}
	if s, ok := v.(string); ok || v == nil {
		return s
	}
	data, err := json.Marshal(v)
	w.check(err)
	return string(data)
}

// EditState lets edit change one resource's attributes, and saves the state.
func (w *Workspace) EditState(address string, edit func(Attributes)) {
	w.t.Helper()
	file, resources := w.readState()
	edit(w.resource(resources, address))
	data, err := json.Marshal(file)
	w.check(err)
	w.WriteFile(stateFile, string(data))
}

func (w *Workspace) resource(resources map[string]Attributes, address string) Attributes {
	w.t.Helper()
	attrs, ok := resources[address]
	if !ok {
		w.t.Fatalf("%s is not in the state", address)
	}
	return attrs
}

// readState returns the whole file, and the resources as parts of it.
func (w *Workspace) readState() (file map[string]any, resources map[string]Attributes) {
	w.t.Helper()
	resources = map[string]Attributes{}
	data, err := os.ReadFile(filepath.Join(w.Dir, stateFile))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil, resources
	}
	w.check(err)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	w.check(decoder.Decode(&file))
	for _, r := range file["resources"].([]any) {
		r := r.(map[string]any)
		if r["mode"] != "managed" || r["module"] != nil {
			continue
		}
		for _, instance := range r["instances"].([]any) {
			instance := instance.(map[string]any)
			address := fmt.Sprintf("%s.%s", r["type"], r["name"])
			switch key := instance["index_key"].(type) {
			case string:
				address += fmt.Sprintf("[%q]", key)
			case json.Number:
				address += fmt.Sprintf("[%s]", key)
			}
			if instance["deposed"] == nil {
				resources[address] = instance["attributes"].(Attributes)
			}
		}
	}
	return file, resources
}
