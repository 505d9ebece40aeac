package document

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/inplace/inplace/internal/decimal"
)

// YAML returns the format of YAML streams, with the rules applied to each document.
func YAML(rules []Rule) (*Format, error) { return (&Format{encode: encodeYAML}).withRules(rules) }

// maxDirectives bounds %TAG lines, which the parser tries one against another.
const maxDirectives = 1000

var (
	errDirectives = errors.New("too many %TAG directives")
	errNoDocument = errors.New("no document")
	errMerge      = errors.New("only mappings can be merged")
	errScript     = errors.New("the first line marks a script or a template")
	errLineBreak  = errors.New("versions of YAML disagree whether U+0085, U+2028 and U+2029 end a line")
	errBareTag    = errors.New(`parsers disagree about the tag "!"`)

	// First lines that are comments to YAML, but tell cloud-init what it is
	// reading: its configuration, or something that only happens to parse as YAML.
	// It does not see one behind a byte-order mark, so a mark is part of the header.
	yamlHeader  = regexp.MustCompile(`(?i)^[\s\x{FEFF}]*#cloud-config[^\r\n]*`)
	otherHeader = regexp.MustCompile(`(?i)^[\s\x{FEFF}]*#(?:!|include|cloud-boothook|part-handler|upstart-job|ps1|# *template:)`)
	// What would be the tag "!" if it stood before a value.
	bareTag = regexp.MustCompile(`\B!(?:<(?:!|%21)>)?([\s,\]}]|$)`)
	// Numbers that YAML 1.1 and 1.2 read alike.
	yamlInt   = regexp.MustCompile(`^[-+]?(?:0|[1-9][0-9]*)$`)
	yamlFloat = regexp.MustCompile(`^[-+]?[0-9]+\.[0-9]*(?:[eE][-+][0-9]+)?$`)
	// What some version of YAML reads as a number or a date.
	yamlNumeric = regexp.MustCompile(`^(?:[0-9]{4}-[0-9][0-9]?-[0-9][0-9]?(?:$|[Tt \t])|[-+]?(?:0[box][0-9a-fA-F_]+|` +
		`(?:[0-9][0-9_]*(?::[0-5]?[0-9])*(?:\.[0-9_]*)?|\.[0-9][0-9_]*)(?:[eE][-+]?[0-9]+)?)$)`)
)

type yamlWriter struct {
	*writer
	sizes   map[*yaml.Node]int // of each anchored node, expanded
	aliased int
}

func encodeYAML(w *writer, text string, at *scope) {
	if tooMany(text, ",", "[", "{", "\n", "\r", "- ") {
		w.fail(errValues)
		return
	}
	if strings.Count(text, "%TAG ")+strings.Count(text, "%TAG\t") > maxDirectives {
		w.fail(errDirectives)
		return
	}
	if otherHeader.MatchString(text) {
		w.fail(errScript)
		return
	}
	if strings.ContainsAny(text, "\u0085\u2028\u2029") {
		w.fail(errLineBreak)
		return
	}
	if header := yamlHeader.FindString(text); header != "" {
		defer w.close(w.open(kindTagged))
		writeScalar(w, kindString, strings.Join(strings.Fields(header), " "))
	}
	text = withoutMark(text)
	y, m := yamlWriter{writer: w, sizes: map[*yaml.Node]int{}}, w.open(kindStream)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for count := 0; w.err == nil; count++ {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case err == nil:
			y.measure(&document)
			y.node(document.Content[0], at)
		case !errors.Is(err, io.EOF):
			w.fail(err)
		case count == 0:
			w.fail(errNoDocument)
		case hasBareTag(text):
			w.fail(errBareTag)
		default:
			w.close(m)
			return
		}
	}
}

// hasBareTag reports whether a value in text has the tag "!". The parser keeps
// no trace of that tag, so it is asked about a copy in which the tag has a name.
func hasBareTag(text string) bool {
	const name = "tag:bare"
	if !strings.Contains(text, "!") || !bareTag.MatchString(text) {
		return false
	}
	var tagged func(*yaml.Node) bool
	tagged = func(n *yaml.Node) bool { return n.Tag == name || slices.ContainsFunc(n.Content, tagged) }
	named := bareTag.ReplaceAllString(text, "!<"+name+">$1")
	named = strings.ReplaceAll(named, "%TAG !<"+name+">", "%TAG !") // there it is a handle
	decoder := yaml.NewDecoder(strings.NewReader(named))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil || tagged(&document) {
			return !errors.Is(err, io.EOF)
		}
	}
}

// measure returns how many values n expands to, without expanding it, and fails
// if aliases account for too many. Long text counts as several values.
func (y *yamlWriter) measure(n *yaml.Node) int {
	if n.Kind == yaml.AliasNode {
		size, finished := y.sizes[n.Alias] // an anchor inside itself is not
		if y.aliased += size; !finished || y.aliased > MaxAliased {
			y.fail(errExpansion)
			y.aliased, size = MaxAliased, 0
		}
		return size
	}
	size := 1 + (len(n.Value)+len(n.Tag))/64
	for _, child := range n.Content {
		size += y.measure(child)
	}
	if n.Anchor != "" {
		y.sizes[n] = size
	}
	return size
}

// target returns n, or what n is an alias of.
func target(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (y *yamlWriter) node(n *yaml.Node, at *scope) {
	if n = target(n); n.Kind == yaml.ScalarNode {
		start := len(y.buf)
		y.scalar(n, at)
		y.endScalar(start, at)
		return
	}
	if n.Kind == yaml.MappingNode && n.Tag != "!!map" || n.Kind == yaml.SequenceNode && n.Tag != "!!seq" {
		defer y.close(y.open(kindTagged))
		writeScalar(y.writer, kindString, n.Tag)
	}
	if n.Kind == yaml.MappingNode {
		m := y.open(kindMap)
		y.members(n, at, nil)
		y.close(m)
		return
	}
	if y.descend() {
		m := y.open(at.listKind())
		for i, child := range n.Content {
			start, element := len(y.buf), at.element(i)
			y.node(child, element)
			y.endElement(start, at, element)
		}
		y.close(m)
	}
	y.depth--
}

// members writes the keys of a mapping, then those it merges with "<<". taken
// holds the keys that outrank these; it is nil until something is merged.
func (y *yamlWriter) members(n *yaml.Node, at *scope, taken map[string]bool) {
	defer func() { y.depth-- }()
	if !y.descend() {
		return
	}
	var merged *yaml.Node
	own := len(y.items)
	for i := 0; i < len(n.Content); i += 2 {
		key, val, start := n.Content[i], n.Content[i+1], len(y.buf)
		if key.Kind == yaml.ScalarNode && key.Tag == "!!merge" {
			if merged != nil {
				y.fail(errDuplicate)
			}
			merged = val
			continue
		}
		if y.node(key, nil); y.err != nil {
			return
		}
		if taken[string(y.buf[start:])] {
			y.buf = y.buf[:start]
			continue
		}
		valueStart, member := len(y.buf), at.member(value(y.buf[start:]).payload())
		y.node(val, member)
		y.add(start, member != nil && y.endMember(valueStart, member))
	}
	if y.err != nil || merged == nil && taken == nil {
		return
	}
	if taken == nil {
		taken = map[string]bool{}
	}
	for _, it := range y.items[own:] {
		taken[string(first(y.buf[it.start:]))] = true
	}
	if merged == nil {
		return
	}
	sources := []*yaml.Node{merged}
	if merged.Kind == yaml.SequenceNode {
		sources = merged.Content
	}
	for _, source := range sources {
		if source = target(source); source.Kind != yaml.MappingNode || source.Tag != "!!map" {
			y.fail(errMerge)
		}
		y.members(source, at, taken)
	}
}

func (y *yamlWriter) scalar(n *yaml.Node, at *scope) {
	tagged := n.Style&yaml.TaggedStyle != 0
	if tagged && n.Tag == "!!str" || !tagged && n.Style != 0 {
		writeScalar(y.writer, kindString, n.Value)
		return
	}
	switch tag, text := resolveYAML(n.Value); {
	case tagged && tag != n.Tag:
		m := y.open(kindTagged)
		writeScalar(y.writer, kindString, n.Tag)
		writeScalar(y.writer, kindString, n.Value)
		y.close(m)
	case tag == "!!str" && n.Tag == "!!str", tag == "!!bool" && at.ignoresQuotes():
		writeScalar(y.writer, kindString, text)
	case (tag == "!!int" || tag == "!!float") && at.ignoresQuotes():
		writeScalar(y.writer, kindString, n.Value)
	default:
		writeScalar(y.writer, kindLiteral, text)
	}
}

// resolveYAML returns the tag and canonical text of an unquoted scalar. Where
// versions of YAML disagree (yes, 010, 1:30) there is no tag, and the scalar
// equals only the same spelling.
func resolveYAML(s string) (tag, text string) {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return "!!null", "null"
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return "!!bool", strings.ToLower(s)
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN":
		return "!!float", strings.ToLower(strings.TrimPrefix(s, "+"))
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "n", "N", "no", "No", "NO", "off", "Off", "OFF", "=":
		return "", s
	}
	switch {
	case !strings.Contains("+-.0123456789", s[:1]) || !yamlNumeric.MatchString(s):
		return "!!str", s
	case s == "-0":
		return "!!int", "0"
	case yamlInt.MatchString(s):
		return "!!int", strings.TrimPrefix(s, "+")
	case strings.HasPrefix(s, "0x"):
		if n, err := strconv.ParseUint(s[2:], 16, 64); err == nil {
			return "!!int", strconv.FormatUint(n, 10)
		}
	case yamlFloat.MatchString(s):
		if n, ok := decimal.Parse(s); ok {
			if text = n.String(); !strings.Contains(text, ".") {
				text += ".0" // a float is not an integer
			}
			return "!!float", text
		}
	}
	return "", s
}
