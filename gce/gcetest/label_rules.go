package gcetest

import (
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"
)

var (
	labelKeyPattern    = regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]*$`)
	labelValuePattern  = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]*$`)
	metadataKeyPattern = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
)

// checkLabels returns the fingerprint of a valid set of labels.
func checkLabels(labels map[string]string) (string, *failure) {
	if len(labels) > 64 {
		return "", invalid("labels", "", "A resource can have at most 64 labels.")
	}
	var contents []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		value := labels[key]
		if !labelKeyPattern.MatchString(key) || utf8.RuneCountInString(key) > 63 {
			return "", invalid("labels", "", "Label key '"+key+"' violates format constraints. The key must start with a lowercase character, can only contain lowercase letters, numeric characters, underscores and dashes. The key can be at most 63 characters long. International characters are allowed.")
		}
		if !labelValuePattern.MatchString(value) || utf8.RuneCountInString(value) > 63 {
			return "", invalid("labels", "", "Label value '"+value+"' violates format constraints. The value can only contain lowercase letters, numeric characters, underscores and dashes. The value can be at most 63 characters long. International characters are allowed.")
		}
		contents = append(contents, key, value)
	}
	return fingerprint(hash(contents...)), nil
}
