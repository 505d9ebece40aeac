package strategytest

import (
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A callSorter tells the calls that write from those that only read.
type callSorter struct {
	// reads and writes are the author's patterns.
	reads, writes []*regexp.Regexp
	// refreshing holds the names of the calls that a refresh and a plan made.
	refreshing map[string]bool
}

func newCallSorter(reads, writes []string) *callSorter {
	return &callSorter{reads: compileWildcards(reads), writes: compileWildcards(writes), refreshing: map[string]bool{}}
}

// compileWildcards compiles patterns in which a "*" stands for any text.
func compileWildcards(patterns []string) []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for _, pattern := range patterns {
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		compiled = append(compiled, regexp.MustCompile("^"+expression+"$"))
	}
	return compiled
}

func (s *callSorter) isWrite(name string) bool {
	matchesName := func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) }
	switch {
	case slices.ContainsFunc(s.writes, matchesName):
		return true
	case slices.ContainsFunc(s.reads, matchesName), s.refreshing[name]:
		return false
	}
	return !soundsLikeRead(name)
}

var (
	readWords = []string{
		"check", "describe", "fetch", "find", "get", "inspect", "list", "lookup", "poll", "query",
		"read", "search", "show", "state", "status", "wait", "watch",
	}
	// writeWords overrule a read word that comes after them, as in "set status".
	writeWords = []string{
		"add", "attach", "change", "create", "delete", "detach", "disable", "edit", "enable", "modify",
		"patch", "promote", "put", "remove", "replace", "reset", "set", "update", "write",
	}

	// wordPattern finds the words of "get server", "get_server" and "API.GetServer".
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+\b`)
)

// soundsLikeRead guesses from a call's name alone.
func soundsLikeRead(name string) bool {
	if method, target, isRequest := strings.Cut(name, " /"); isRequest {
		switch method {
		case http.MethodGet, http.MethodHead, http.MethodOptions:
			return true
		case http.MethodPut, http.MethodPatch, http.MethodDelete:
			return false
		}
		name = path.Base(target) // some APIs read by POST, as in "POST /operations/1/wait"
	}
	for _, word := range wordPattern.FindAllString(name, -1) {
		switch word = strings.ToLower(word); {
		case slices.Contains(readWords, word):
			return true
		case slices.Contains(writeWords, word):
			return false
		}
	}
	return false
}
