package diffsuppress

import (
	"strconv"
	"strings"

	"github.com/inplace/inplace/internal/document"
)

// JSON compares JSON texts by value, whatever their spacing, key order, escapes
// and byte-order mark. Any value may be at the top. Numbers are exact: 1.0
// equals 1, and integers past 2^53 stay distinct. The order of an array counts,
// and null is not a missing key. A text with a duplicate key, or one that is
// not strict JSON, equals only itself.
func JSON(options ...DocumentOption) Equivalence { return withOptions("JSON", document.JSON, options) }

// YAML compares YAML streams by value, whatever their style, key order and
// comments, with anchors and merge keys expanded. Every document and every tag
// counts, and 1.0 is not 1. A "#cloud-config" first line is not a mere comment,
// and a byte-order mark before it counts, because cloud-init then ignores the text.
// An unquoted scalar that YAML 1.1 and 1.2 read differently (yes, 010, 1e3)
// equals only the same spelling. Options apply to each document.
//
// A text equals only itself if it starts as a script or a template does ("#!",
// "## template:"), or holds what parsers disagree on: the bare tag "!", or an
// unescaped U+0085, U+2028 or U+2029.
func YAML(options ...DocumentOption) Equivalence { return withOptions("YAML", document.YAML, options) }

// XML compares XML documents, ignoring the declaration, indentation between
// elements, the order and quoting of attributes, escapes, CDATA and the choice
// of namespace prefixes. All other text counts, as do comments, the order of
// elements, and white space beside text or under xml:space="preserve". In an
// element that holds only white space, line breaks count and their indentation
// does not.
func XML() Equivalence { return ofFormat("XML", document.XML()) }

// IAMPolicy compares AWS policies by their grammar. One value equals a list of
// it; the order of statements and values, repeats, an empty Sid or Condition,
// and the letter case of actions and of condition keys up to any "/" do not
// count; a boolean or number in a condition equals its quoted form. Everything
// else, unknown keys included, is compared as by [JSON].
//
// In a principal, an account id equals its root ARN in the partition "aws", and
// in any others that are given, such as "aws-us-gov".
func IAMPolicy(partitions ...string) Equivalence {
	for _, p := range partitions {
		must(p != "" && !strings.Contains(p, ":"), `IAMPolicy(%q): give a partition, such as "aws-cn"`, p)
	}
	return ofFormat("IAM policy", document.IAMPolicy(append([]string{"aws"}, partitions...)))
}

// A DocumentOption makes [JSON] or [YAML] overlook something.
//
// Its paths are JSON Pointers ("/metadata/name", with "~1" for a slash in a
// key), in which "*" is any one key or index, and a final "**" is that place
// and everything below it.
type DocumentOption struct {
	name  string
	rules []document.Rule
}

// IgnorePaths leaves the values at the paths out of the comparison, so a change
// to one alone is hidden. For keys that the server adds, [ServerAdded] hides less.
func IgnorePaths(paths ...string) DocumentOption {
	must(len(paths) > 0, "IgnorePaths: give at least one path")
	return pathOption("ignoring", document.Ignore, paths)
}

// UnorderedArrays ignores the order of the arrays at the paths, or of all
// arrays if none is given. How often an element occurs still counts. The path
// "" is the document itself.
func UnorderedArrays(paths ...string) DocumentOption {
	return pathOption("in any order at", document.Unordered, orEverywhere(paths))
}

// DefaultAt treats a missing key at path as equal to one with the value, which
// is written in the document's own format: DefaultAt("/protocol", `"TCP"`).
func DefaultAt(path, value string) DocumentOption {
	return DocumentOption{
		name:  strconv.Quote(path) + " defaulting to " + value,
		rules: []document.Rule{{Effect: document.Default, Path: path, Value: value}},
	}
}

// NullIsMissing treats a key whose value is null as a missing key: at the paths,
// or at any depth if none is given. An element of an array keeps its place. It
// does not suit a merge patch, in which null deletes.
func NullIsMissing(paths ...string) DocumentOption {
	return pathOption("null as missing at", document.Null, orEverywhere(paths))
}

// EmptyIsMissing is [NullIsMissing] that also takes [] and {} for a missing key,
// and so an object that holds only such keys. It hides adding or removing one
// that means something, such as a selector {} that matches everything. "", 0 and
// false count, and so do [] and {} where [DefaultAt] gives another default.
func EmptyIsMissing(paths ...string) DocumentOption {
	return pathOption("empty as missing at", document.Empty, orEverywhere(paths))
}

// IgnoreQuotes treats a number or boolean as the string that spells it: at the
// paths, or anywhere if none is given. 2 equals "2", and true equals "true". It
// hides a change of type alone.
//
// A number's spelling then counts, so that the version "1.10" is not "1.1". To
// compare by value at a path, add [CompareAt] with [Number]. A null is not
// "null", and a scalar that versions of YAML read differently keeps its quotes.
func IgnoreQuotes(paths ...string) DocumentOption {
	return pathOption("ignoring quotes at", document.Quoted, orEverywhere(paths))
}

// CompareAt compares the strings, numbers and booleans at path by e, and hides
// what e does there: CompareAt("/rules/*/for", Duration()). For the elements of
// an array, end the path in "/*". A string still differs from a number, unless
// [IgnoreQuotes] holds there too. Where paths overlap, the last option decides.
func CompareAt(path string, e Equivalence) DocumentOption {
	return DocumentOption{
		name:  strconv.Quote(path) + " as " + e.String(),
		rules: []document.Rule{{Effect: document.Compare, Path: path, Class: e.class}},
	}
}

// ServerAdded is the one-way form of a [JSON], [YAML] or [IAMPolicy]
// comparison, in which state may have keys that the configuration lacks: at the
// given paths (see [DocumentOption]), or anywhere if none is given. A key that
// is configured is compared, but taking one out of the configuration is hidden.
func ServerAdded(e Equivalence, paths ...string) Relation {
	must(e.format != nil, "ServerAdded: %s is not a kind of document; use JSON, YAML or IAMPolicy", e)
	paths = orEverywhere(paths)
	match, err := e.format.AllowAdded(paths)
	must(err == nil, "ServerAdded: %v", err)
	return OneWay(e.name+", "+pathOption("allowing added keys at", document.Added, paths).name, match)
}

func orEverywhere(paths []string) []string {
	if len(paths) == 0 {
		return []string{"/**"}
	}
	return paths
}

func pathOption(verb string, effect document.Effect, paths []string) DocumentOption {
	o := DocumentOption{name: verb}
	for _, path := range paths {
		o.name += " " + strconv.Quote(path)
		o.rules = append(o.rules, document.Rule{Effect: effect, Path: path})
	}
	return o
}

func withOptions(kind string, newFormat func([]document.Rule) (*document.Format, error), options []DocumentOption) Equivalence {
	name, rules := kind, []document.Rule(nil)
	for _, o := range options {
		must(o.rules != nil, "%s: an option is the zero DocumentOption", kind)
		name, rules = name+", "+o.name, append(rules, o.rules...)
	}
	format, err := newFormat(rules)
	must(err == nil, "%s: %v", kind, err)
	return ofFormat(name, format)
}

func ofFormat(name string, f *document.Format) Equivalence {
	return Equivalence{name: name, canonical: f.Canonical, same: f.Equal, format: f}
}
