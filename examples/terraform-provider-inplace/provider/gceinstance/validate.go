package gceinstance

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
)

// Compute Engine checks these forms only when it creates the instance, by when
// a replacement has destroyed the old one.

const dnsLabel = `[a-z]([-a-z0-9]{0,61}[a-z0-9])?`

var (
	isName = validation.StringMatch(regexp.MustCompile(`^`+dnsLabel+`$`),
		"use up to 63 lower-case letters, digits and hyphens, with a letter first and no hyphen last")
	isHostname = validation.All(validation.StringLenBetween(0, 253), validation.StringMatch(regexp.MustCompile(`^(`+dnsLabel+`(\.`+dnsLabel+`)+)?$`),
		"use a fully qualified name in lower case, such as web.example.com"))

	labelKey   = regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$`)
	labelValue = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$`)
)

func areLabels(v any, key string) (_ []string, errs []error) {
	labels := v.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		value, _ := labels[name].(string)
		if !labelKey.MatchString(name) || !labelValue.MatchString(value) {
			errs = append(errs, fmt.Errorf("%s: %q: a label's key and value hold up to 63 lower-case letters, digits, _ and -, and the key starts with a letter", key, name))
		}
	}
	return nil, errs
}
