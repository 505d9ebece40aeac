package framework

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// An observation is what one plan modifier did.
type observation struct {
	Path        []pathStep
	Replaces    bool
	Cause       decide.Cause
	MadeUnknown bool // on purpose
	Respelled   bool // it is an Equivalent, and kept the spelling in state
}

// A pathStep is a cty.PathStep that JSON can hold.
type pathStep struct {
	Attribute string
	Key       *string
	Index     int
}

func stepsOf(path cty.Path) []pathStep {
	steps := make([]pathStep, len(path))
	for i, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			steps[i].Attribute = step.Name
		case cty.IndexStep:
			if step.Key.Type() == cty.String {
				key := step.Key.AsString()
				steps[i].Key = &key
			} else {
				steps[i].Index = tree.As[int](step.Key)
			}
		}
	}
	return steps
}

func (o observation) location() cty.Path {
	var path cty.Path
	for _, step := range o.Path {
		switch {
		case step.Attribute != "":
			path = path.GetAttr(step.Attribute)
		case step.Key != nil:
			path = path.IndexString(*step.Key)
		default:
			path = path.IndexInt(step.Index)
		}
	}
	return path
}

// madeUnknown returns the paths that a modifier planned as unknown on purpose.
func madeUnknown(seen []observation) []cty.Path {
	var paths []cty.Path
	for _, o := range seen {
		if o.MadeUnknown {
			paths = append(paths, o.location())
		}
	}
	return paths
}

// privateState is the one thing that a plan modifier and ModifyPlan share: they run
// on different instances of the resource, and a context flows only downward.
// ModifyPlan takes out all that was put in, so nothing is stored.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// countKey holds the number of observations. Each is under this key and its index.
const countKey = "inplace-observed"

func countIn(ctx context.Context, private privateState) int {
	text, _ := private.GetKey(ctx, countKey) // the key is valid
	count, _ := strconv.Atoi(string(text))   // 0 if there is none
	return count
}

func putObservation(ctx context.Context, private privateState, seen observation) diag.Diagnostics {
	count := countIn(ctx, private)
	text, _ := json.Marshal(seen) // plain data always encodes
	diags := private.SetKey(ctx, countKey+strconv.Itoa(count), text)
	return append(diags, private.SetKey(ctx, countKey, []byte(strconv.Itoa(count+1)))...)
}

// takeObservations returns what was recorded, and removes it.
func takeObservations(ctx context.Context, private privateState) ([]observation, error) {
	all := make([]observation, countIn(ctx, private))
	for i := range all {
		key := countKey + strconv.Itoa(i)
		text, _ := private.GetKey(ctx, key)
		if err := json.Unmarshal(text, &all[i]); err != nil {
			return nil, err
		}
		private.SetKey(ctx, key, nil)
		private.SetKey(ctx, countKey, nil)
	}
	return all, nil
}
