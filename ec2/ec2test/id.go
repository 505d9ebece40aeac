package ec2test

import (
	"fmt"
	"hash/fnv"
	"strings"
)

const account = "123456789012"

// derivedID returns the id of something that is known only by name.
func derivedID(prefix, name string) string {
	h := fnv.New64a()
	h.Write([]byte(name))
	return fmt.Sprintf("%s-0%016x", prefix, h.Sum64())
}

func wellFormed(id, prefix string) bool {
	digits, ok := strings.CutPrefix(id, prefix+"-")
	return ok && digits != "" && len(digits) <= 17 && strings.Trim(digits, "0123456789abcdef") == ""
}

// checkID refuses a malformed id. Kind is the first part of the error code.
func checkID(id, prefix, kind string) string {
	if !wellFormed(id, prefix) {
		refuse(kind+".Malformed", "Invalid id: %q (expecting \"%s-...\")", id, prefix)
	}
	return id
}
