// Package meta gives a provider's meta value its type back.
package meta

import (
	"fmt"
	"reflect"
)

// As returns value, which both SDKs hand over untyped, as an M.
func As[M any](value any) (M, error) {
	typed, ok := value.(M)
	if !ok {
		return typed, fmt.Errorf("the provider's meta value is %T, want %v", value, reflect.TypeFor[M]())
	}
	return typed, nil
}
