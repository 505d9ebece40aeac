package tree

import (
	"reflect"
	"slices"

	"github.com/hashicorp/go-cty/cty"
)

// Alike reports whether two Go values that [Node.Fits] mean the same as values of n. Nil
// is the same as empty, a set has no order, and the rules about values hold. Fields
// of a struct that have no tag are not compared.
func Alike[V any](n *Node, a, b V) bool {
	return n.alike(reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem())
}

func (n *Node) alike(a, b reflect.Value) bool {
	switch kind := a.Kind(); {
	case kind == reflect.Pointer:
		if n.EmptyIsNull {
			return n.alike(orZero(a), orZero(b))
		}
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return n.alike(a.Elem(), b.Elem())
	case kind == reflect.String && n.sameByType(a.String(), b.String()):
		return true
	case kind == reflect.String && n.HasSame():
		return a.String() == b.String() || n.Same.Equal(a.String(), b.String())
	case n.Kind == Scalar:
		return reflect.DeepEqual(a.Interface(), b.Interface())
	case kind == reflect.Slice:
		return a.Len() == b.Len() && n.alikeElements(a, b)
	case kind == reflect.Map:
		differs := func(key reflect.Value) bool {
			return !b.MapIndex(key).IsValid() || !n.Elem.alike(a.MapIndex(key), b.MapIndex(key))
		}
		return a.Len() == b.Len() && !slices.ContainsFunc(a.MapKeys(), differs)
	case n.Kind != Object:
		return n.Elem.alike(a, b) // a struct for a list of one block
	}
	return !slices.ContainsFunc(taggedFields(a.Type()), func(field reflect.StructField) bool {
		return !n.Field(field.Tag.Get("cty")).alike(a.FieldByIndex(field.Index), b.FieldByIndex(field.Index))
	})
}

// orZero returns what a pointer points to, or for nil the zero value.
func orZero(pointer reflect.Value) reflect.Value {
	if pointer.IsNil() {
		return reflect.Zero(pointer.Type().Elem())
	}
	return pointer.Elem()
}

// sameByType reports whether a SameByType rule finds two strings of n equal.
func (n *Node) sameByType(a, b string) bool {
	noSiblings := func(string) (string, bool) { return "", true }
	adopted := n.SameByType && n.OwnEqual != nil && n.Type == cty.String
	return adopted && n.OwnEqual(cty.StringVal(a), cty.StringVal(b), noSiblings)
}

// alikeElements compares two slices of one length. Where order does not count, the
// time is linear if they are in the same order, and quadratic at worst.
func (n *Node) alikeElements(a, b reflect.Value) bool {
	unmatched := make([]int, b.Len())
	for i := range unmatched {
		unmatched[i] = i
	}
	for i := range a.Len() {
		candidates := unmatched[:1]
		if n.Unordered() {
			candidates = unmatched
		}
		found := slices.IndexFunc(candidates, func(j int) bool { return n.Elem.alike(a.Index(i), b.Index(j)) })
		if found < 0 {
			return false
		}
		unmatched[found] = unmatched[0]
		unmatched = unmatched[1:]
	}
	return true
}
