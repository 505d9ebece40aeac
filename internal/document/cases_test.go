package document_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/document"
)

const same, differ = true, false

type row struct {
	reason, old, new string
	want             bool
}

func check(t *testing.T, e diffsuppress.Equivalence, rows []row) {
	t.Helper()
	for _, r := range rows {
		assert.NotEqual(t, r.old, r.new, "%s: identical text proves nothing", r.reason)
		assert.Equal(t, r.want, e.Equal(r.old, r.new), r.reason)
		consistent(t, e, r.old, r.new)
	}
}

// consistent checks that every way of asking gives one answer.
func consistent(t *testing.T, e diffsuppress.Equivalence, a, b string) {
	t.Helper()
	equal := e.Equal(a, b)
	d, differs := e.Difference(a, b)
	if e.Equal(b, a) != equal || (e.Hash(a) == e.Hash(b)) != equal || differs == equal || differs && d.Old == "" {
		t.Errorf("%s: Equal is %v, but its reverse, Hash or Difference disagrees on\n%.500q\n%.500q", e, equal, a, b)
	}
}

var jsonRows = []row{
	{"key order and spacing", `{"a":1,"b":[true,null]}`, "{\r\n\t\"b\": [ true, null ],\r\n\t\"a\": 1\r\n}\r\n", same},
	{"a byte-order mark from file()", `{"a":1}`, "\uFEFF{\"a\":1}", same},
	{"two spellings of a top-level array", `[1,2]`, `[1, 2]`, same},
	{"a top-level string", `"é/<😀"`, `"\u00e9\/\u003C\ud83d\ude00"`, same},
	{"spellings of numbers", `[1,100,0,0.5,1e40]`, `[1.0,1e2,-0,5E-1,10000000000000000000000000000000000000000]`, same},
	{"a huge exponent is not expanded", `1e999999999`, `10e999999998`, same},
	{"keys that differ in case are two keys", `{"a":1,"A":2}`, `{"A":2,"a":1}`, same},
	{"integers past 2^53 stay distinct", `9007199254740993`, `9007199254740992`, differ},
	{"also inside an object", `{"n":9007199254740993}`, `{"n":9007199254740992}`, differ},
	{"so do long fractions", `0.1`, `0.10000000000000000001`, differ},
	{"a duplicate key is not dropped", `{"a":1,"a":2}`, `{"a":2}`, differ},
	{"a duplicate key equals only itself", `{"a":1,"a":1}`, `{"a":1, "a":1}`, differ},
	{"even if escaped", `{"a":1,"\u0061":1}`, `{"a":1, "\u0061":1}`, differ},
	{"array order", `[1,2]`, `[2,1]`, differ},
	{"null is not a missing key", `{"a":null}`, `{}`, differ},
	{"a number is not its text", `1`, `"1"`, differ},
	{"empty containers", `[]`, `{}`, differ},
	{"no text is no document", ``, `{}`, differ},
	{"text after the value", `{} x`, `{}`, differ},
	{"a trailing comma", `[1,]`, `[1]`, differ},
	{"a leading zero", `[01]`, `[ 01]`, differ},
	{"NaN", `[NaN]`, `[ NaN]`, differ},
	{"a raw line break in a string", "\"a\nb\"", `"a\nb"`, differ},
	{"a raw line break in a long key", "{\"abcdefghi\n\":1}", "{\"abcdefghi\n\": 1}", differ},
	{"a raw line break before an escape", "\"a\nb\\t\"", `"a\nb\t"`, differ},
	{"an unknown escape", `"\q"`, `"\\q"`, differ},
	{"different halves of a surrogate pair", `"\ud800\u0041"`, `"\ud801\u0041"`, differ},
	{"half a pair is not its own spelling", `"\ud800"`, `"\\ud800"`, differ},
}

func TestJSON(t *testing.T) { check(t, diffsuppress.JSON(), jsonRows) }

func TestOptions(t *testing.T) {
	for _, format := range []func(...diffsuppress.DocumentOption) diffsuppress.Equivalence{diffsuppress.JSON, diffsuppress.YAML} {
		check(t, format(diffsuppress.IgnorePaths("/etag", "/items/*/id", "/a~1b", "/list/1", "/meta/**")), []row{
			{"an ignored key may differ", `{"etag":1,"a":1}`, `{"etag":2,"a":1}`, same},
			{"or be missing", `{"etag":1}`, `{}`, same},
			{"a wildcard", `{"items":[{"id":1,"n":2}]}`, `{"items":[{"n":2}]}`, same},
			{"a slash in a key", `{"a/b":1}`, `{}`, same},
			{"a subtree", `{"meta":{"x":[1]}}`, `{}`, same},
			{"an element", `{"list":[1,2,3]}`, `{"list":[1,9,3]}`, same},
			{"an ignored element keeps its place", `{"list":[1,2,3]}`, `{"list":[1,3]}`, differ},
			{"the same name elsewhere counts", `{"x":{"etag":1}}`, `{"x":{"etag":2}}`, differ},
			{"a change beside an ignored one", `{"items":[{"id":1,"n":2}]}`, `{"items":[{"n":3}]}`, differ},
		})
		check(t, format(diffsuppress.UnorderedArrays("/tags")), []row{
			{"any order", `{"tags":[1,{"a":2}]}`, `{"tags":[{"a":2},1]}`, same},
			{"repeats count", `{"tags":[1,1,2]}`, `{"tags":[1,2,2]}`, differ},
			{"arrays inside keep their order", `{"tags":[[1,2]]}`, `{"tags":[[2,1]]}`, differ},
			{"so do others", `{"args":[1,2]}`, `{"args":[2,1]}`, differ},
		})
		check(t, format(diffsuppress.UnorderedArrays()), []row{{"at any depth", `[{"a":[1,2]},3]`, `[3,{"a":[2,1]}]`, same}})
		check(t, format(diffsuppress.UnorderedArrays("")), []row{
			{"the document itself", `[1,2]`, `[2,1]`, same},
			{"and nothing in it", `[[1,2]]`, `[[2,1]]`, differ},
		})
		check(t, format(diffsuppress.DefaultAt("/net/proto", `"tcp"`), diffsuppress.DefaultAt("/net", `{}`),
			diffsuppress.DefaultAt("/zones", `[1,2]`), diffsuppress.UnorderedArrays("/zones")), []row{
			{"a default may be left out", `{"net":{"proto":"tcp","n":1}}`, `{"net":{"n":1}}`, same},
			{"defaults nest", `{"net":{"proto":"tcp"}}`, `{}`, same},
			{"a default follows the other options", `{"zones":[2,1]}`, `{}`, same},
			{"another value may not", `{"net":{"proto":"udp"}}`, `{}`, differ},
			{"a change beside a default", `{"zones":[2,1],"a":1}`, `{"a":2}`, differ},
			{"a default does not excuse a duplicate", `{"net":{"proto":"tcp","proto":"udp"}}`, `{"net":{"proto":"udp"}}`, differ},
		})
	}
}

func TestServerAdded(t *testing.T) {
	for _, format := range []func(...diffsuppress.DocumentOption) diffsuppress.Equivalence{diffsuppress.JSON, diffsuppress.YAML} {
		relation := diffsuppress.ServerAdded(format(diffsuppress.UnorderedArrays("/set")), "/uid", "/list/*/id", "/set/*/*")
		for _, r := range []row{
			{"an added key", `{"uid":1,"a":2}`, `{"a":2}`, same},
			{"in a list", `{"list":[{"id":1,"n":2}]}`, `{"list":[{"n":2}]}`, same},
			{"in any order", `{"set":[{"a":1,"b":2},{"a":1,"c":3}]}`, `{"set":[{"a":1},{"a":1,"b":2}]}`, same},
			{"one element cannot stand for two", `{"set":[{"a":1,"b":2},{"c":3}]}`, `{"set":[{"a":1},{"b":2}]}`, differ},
			{"a configured key is compared", `{"uid":1}`, `{"uid":2}`, differ},
			{"a key that only the config has", `{"a":2}`, `{"uid":1,"a":2}`, differ},
			{"a key added elsewhere", `{"b":1,"a":2}`, `{"a":2}`, differ},
			{"an added element", `{"list":[1,2]}`, `{"list":[1]}`, differ},
			{"a change beside an added key", `{"list":[{"id":1,"n":2}]}`, `{"list":[{"n":3}]}`, differ},
			{"unreadable state", `{`, `{}`, differ},
		} {
			assert.Equal(t, r.want, relation.Equal(r.old, r.new), r.reason)
		}
		assert.True(t, diffsuppress.ServerAdded(format()).Equal(`{"a":[{"b":1,"c":2}]}`, `{"a":[{"b":1}]}`), "with no path, anywhere")
	}
}

var yamlRows = []row{
	{"a bare tag makes a string", `! 1`, `1`, differ},
	{"a bare tag after an anchor", "a: &x !\n  true", `a: true`, differ},
	{"a bare tag on nothing", `a: !`, `a: null`, differ},
	{"a bare tag written verbatim", `[!<!> 1]`, `[1]`, differ},
	{"a bare tag on a merge key", `{! <<: {b: 1}}`, `{b: 1}`, differ},
	{"a bare tag in a later document", "a\n--- ! 1", "a\n--- 1", differ},
	{"an exclamation mark in text is no tag", "a: | # ! b\n  if ! c\nd: e ! f", `{a: "if ! c\n", d: e ! f}`, same},
	{"nor is the handle in a directive", "%TAG ! tag:a,2000:\n---\n!x 1", "!<tag:a,2000:x> 1", same},
	{"the lines of a script are not folded", "#!/bin/sh\necho a\nreboot", "#!/bin/sh\necho a reboot", differ},
	{"nor those of a boot hook", "#cloud-boothook\necho a\nreboot", "#cloud-boothook\necho a reboot", differ},
	{"an include list is not folded", "#include\nhttp://a\nhttp://b", "#include\nhttp://a http://b", differ},
	{"a template's comments are live", "## template: jinja\n#{% if a %}\nb: 1\n#{% endif %}", "## template: jinja\n#{% if c %}\nb: 1\n#{% endif %}", differ},
	{"cloud-init finds its header after a blank line", "\n#cloud-config\na: 1", "a: 1", differ},
	{"and in any letter case", "#Cloud-Config\na: 1", "a: 1", differ},
	{"style, order and comments", "a: 1\nb: [x, z]\n", "# note\n---\nb:\n  - 'x'\n  - \"z\"\na: 1", same},
	{"CRLF and a byte-order mark", "a: |\n  x\n  z\n", "\uFEFFa: |\r\n  x\r\n  z\r\n", same},
	{"what yamlencode writes", "v: 1.2.3\nip: 10.0.0.1\nm: 5Gi", `{"v": "1.2.3", "ip": "10.0.0.1", "m": "5Gi"}`, same},
	{"anchors", "a: &x [1]\nb: *x", "a: [1]\nb: [1]", same},
	{"a key outranks a merged one", "a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}", "a: {p: 1, q: 2}\nb: {p: 1, q: 3}", same},
	{"the first merge wins", "{<<: [{p: 1, <<: {r: 5}}, {p: 2, q: 2, r: 6}]}", "{p: 1, q: 2, r: 5}", same},
	{"nulls, booleans and numbers", "[~, True, 0x10, +1, 1.50, -0, .INF]", "[null, true, 16, 1, 1.5, 0, +.inf]", same},
	{"standard tags", `!!seq [!!str 1, !!int "2"]`, `["1", 2]`, same},
	{"several documents", "a: 1\n---\nb: 2", "---\n{a: 1}\n---\n{b: 2}\n", same},
	{"a custom tag respelled", "a: !Ref x\nb: !If {c: 1}", "b: !If\n  c: 1\na: !Ref 'x'", same},
	{"the cloud-init header respelled", "#cloud-config\na: 1", "#cloud-config\r\n{a: 1}", same},
	{"a key that is a list", "? [a, b]\n: 1", "{[a, b]: 1}", same},
	{"the value of such a key", "{[a, b]: 1}", "{[a, b]: 2}", differ},
	{"the cloud-init header is not a comment", "#cloud-config\na: 1", "a: 1", differ},
	{"a later document", "a: 1\n---\nb: 2", "a: 1\n---\nb: 3", differ},
	{"a further document", "a: 1\n---\nb: 2", "a: 1", differ},
	{"the order of documents", "a\n---\nb", "b\n---\na", differ},
	{"a later document that is broken", "a: 1\n---\n[", "a: 1", differ},
	{"a tag", "a: !Ref x", "a: x", differ},
	{"another tag", "a: !Ref x", "a: !Sub x", differ},
	{"a tag on a list", "a: !Join [x]", "a: [x]", differ},
	{"a quoted number", "a: 1", "a: '1'", differ},
	{"a float is not an integer", "a: 1.0", "a: 1", differ},
	{"large integers", "a: 123456789012345678901234567890", "a: 123456789012345678901234567891", differ},
	{"yes is a boolean in YAML 1.1", "a: yes", "a: 'yes'", differ},
	{"and a string in YAML 1.2", "a: yes", "a: true", differ},
	{"010 is 8 in one and 10 in the other", "a: 010", "a: 8", differ},
	{"1:30 is 90 in YAML 1.1", "a: 1:30", "a: '1:30'", differ},
	{"a date", "a: 2024-05-01", "a: '2024-05-01'", differ},
	{"a block's last line break", "a: |\n  x\n", "a: |-\n  x\n", differ},
	{"a duplicate key", "a: 1\na: 2", "a: 2", differ},
	{"a duplicate merge", "{<<: {a: 1}, <<: {b: 1}}", "{b: 1}", differ},
	{"a quoted << merges nothing", "{'<<': {a: 1}}", "{a: 1}", differ},
	{"only mappings merge", "{<<: [[a, b]]}", "{a: b}", differ},
	{"an anchor inside itself", "&a [*a]", "&b [*b]", differ},
	{"a merge of itself", "&a {<<: *a}", "{}", differ},
	{"no document", "", "null", differ},
	{"cloud-init does not see a header behind a byte-order mark", "\uFEFF#cloud-config\na: 1", "#cloud-config\na: 1", differ},
	{"nor behind a mark and a blank line", "\uFEFF\r\n#cloud-config-archive\n- a", "#cloud-config-archive\n- a", differ},
	{"a marked configuration respelled", "\uFEFF#cloud-config\na: 1", "\uFEFF#cloud-config\r\n{a: 1}", same},
	{"a script behind a mark", "\uFEFF#!/bin/sh\necho a\nreboot", "\uFEFF#!/bin/sh\necho a reboot", differ},
	{"a question mark in a flow sequence", `u: ["http://h/p?q=1"]`, `u: [http://h/p?q=1]`, same},
	{"in a flow mapping", `{"a?b": "c?"}`, `{a?b: c?}`, same},
	{"at the start of a word it marks no key", `[?x]`, `[{x: null}]`, differ},
	{"a colon before a comma ends a key", `{a:, b: 1}`, `{"a:": null, b: 1}`, differ},
	{"a colon in an anchor is not text", `&a:b c`, `":b c"`, differ},
	{"an escaped slash, as JSON has it", `"\/"`, `/`, same},
	{"U+0085 folds only in YAML 1.1", "\"a\u0085b\"", `"a b"`, differ},
	{"a bare tag before a comma", `[!, a]`, `[null, a]`, differ},
	{"a bare tag before a bracket", `{a: !}`, `{a: null}`, differ},
}

func TestYAML(t *testing.T) { check(t, diffsuppress.YAML(), yamlRows) }

const xsi = ` xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"`

var xmlRows = []row{
	{"the version is part of the declaration", "<?xml version='1.1' encoding='UTF-8'?>\n<a/>", `<a></a>`, same},
	{"references to surrogates are not characters", `<a>&#55357;&#56832;</a>`, `<a>&#55357;&#56833;</a>`, differ},
	{"nor in an attribute", `<a b="&#xD800;"/>`, `<a b="&#xd801;"/>`, differ},
	{"a reference to a whole character", `<a>&#x1F600;</a>`, `<a>😀</a>`, same},
	{"a bare name may be in the default namespace", `<s:e xmlns:s="s" xmlns="u" type="T"/>`, `<s:e xmlns:s="s" xmlns="v" type="T"/>`, differ},
	{"other values are in none", `<s:e xmlns:s="s" xmlns="u" v="a b"/>`, `<e xmlns="s" v="a b"/>`, same},
	{"declaration and indentation", "<a><b/><c>x</c></a>", "\uFEFF<?xml version=\"1.0\" encoding=\"utf-16\"?>\r\n<a>\r\n\t<b></b>\r\n\t<c>x</c>\r\n</a>\r\n", same},
	{"attributes", `<a x="1" y="&lt;"/>`, "<a\n  y='&#60;'\n  x = '1' />", same},
	{"CDATA", "<a>x &amp; z</a>", "<a>x <![CDATA[&]]> z</a>", same},
	{"prefixes", `<a xmlns="urn:n"><b/></a>`, `<p:a xmlns:p="urn:n"><p:b/></p:a>`, same},
	{"a comment indented", "<a><!--c--><b/></a>", "<a>\n <!--c-->\n <b/>\n</a>", same},
	{"a line break in an attribute is a space", "<a x='1\r\n2'/>", "<a x='1 2'/>", same},
	{"but an escaped one is not", "<a x='1\n2'/>", "<a x='1&#10;2'/>", differ},
	{"namespaces", `<p:a xmlns:p="urn:n"/>`, `<p:a xmlns:p="urn:m"/>`, differ},
	{"a binding ends with its element", `<r><a xmlns="n"/><b/></r>`, `<r><a xmlns="n"/><b xmlns="n"/></r>`, differ},
	{"a prefix that is not declared", `<p:a/>`, `<a xmlns="p"/>`, differ},
	{"attributes have no default namespace", `<a xmlns="n" x="1"/>`, `<a xmlns="n" xmlns:p="n" p:x="1"/>`, differ},
	{"a prefix used in a value", `<a xmlns:p="urn:n" t="p:T"/>`, `<a xmlns:p="urn:m" t="p:T"/>`, differ},
	{"a type in the default namespace", `<p:a xmlns="n"` + xsi + ` xsi:type="T"/>`, `<p:a xmlns="m"` + xsi + ` xsi:type="T"/>`, differ},
	{"space around text", "<a>x</a>", "<a> x </a>", differ},
	{"space alone in an element", "<a>\n</a>", "<a/>", differ},
	{"indentation alone in an element", "<a>\n\t</a>", "<a>\r\n  </a>", same},
	{"around a comment", "<a>\n\t<!--c-->\n\t</a>", "<a>\n  <!--c-->\n</a>", same},
	{"the comment still counts", "<a>\n\t<!--c-->\n</a>", "<a>\n  <!--d-->\n</a>", differ},
	{"so do line breaks", "<a>\n\n</a>", "<a>\n</a>", differ},
	{"space on one line is no indentation", "<a>\t</a>", "<a>  </a>", differ},
	{"preserved indentation", "<a xml:space='preserve'>\n\t</a>", "<a xml:space='preserve'>\n  </a>", differ},
	{"escaped indentation", "<a>\n&#9;</a>", "<a>\n</a>", differ},
	{"a space between words", "<p><b>x</b> <i>z</i></p>", "<p><b>x</b><i>z</i></p>", differ},
	{"a line break in mixed content", "<p><b>x</b>\n<i>z</i>.</p>", "<p><b>x</b><i>z</i>.</p>", differ},
	{"preserved space", "<a xml:space='preserve'><b>\n<c/></b></a>", "<a xml:space='preserve'><b><c/></b></a>", differ},
	{"space in CDATA", "<a><![CDATA[\n]]><b/></a>", "<a><b/></a>", differ},
	{"element order", "<a><b/><c/></a>", "<a><c/><b/></a>", differ},
	{"a comment", "<a><!--c--></a>", "<a/>", differ},
	{"a processing instruction", "<?style x?><a/>", "<a/>", differ},
	{"a document type", "<!DOCTYPE a><a/>", "<a/>", differ},
	{"a duplicate attribute", `<a x="1" x="1"/>`, `<a x="1"/>`, differ},
	{"a wrong end tag", "<a></b>", "<a></a>", differ},
	{"no end tag", "<a>", "<a/>", differ},
	{"a second root", "<a/><a/>", "<a/> <a/>", differ},
	{"text after the root", "<a/>x", "<a/>", differ},
}

func TestXML(t *testing.T) { check(t, diffsuppress.XML(), xmlRows) }

func statement(members string) string { return `{"Statement":{` + members + `}}` }

var policyRows = []row{
	{"an empty condition is none", statement(`"Condition":{}`), statement(``), same},
	{"an empty operator is not", statement(`"Condition":{"Null":{}}`), statement(``), differ},
	{"one or many", statement(`"Action":"a","NotResource":"r"`), `{"Statement":[{"Action":["a"],"NotResource":["r"]}]}`, same},
	{"order of statements", `{"Statement":[{"Sid":"a"},{"Sid":"b"}]}`, `{"Statement":[{"Sid":"b"},{"Sid":"a"}]}`, same},
	{"order and repeats of values", statement(`"Resource":["a","b","a"]`), statement(`"Resource":["b","a"]`), same},
	{"the case of an action", statement(`"Action":"s3:GetObject"`), statement(`"Action":"S3:getobject"`), same},
	{"an empty Sid", statement(`"Sid":"","Effect":"Allow"`), statement(`"Effect":"Allow"`), same},
	{"an account and its root", statement(`"Principal":{"AWS":"123456789012"}`), statement(`"Principal":{"AWS":["arn:aws:iam::123456789012:root"]}`), same},
	{"one service or many", statement(`"NotPrincipal":{"Service":"s"}`), statement(`"NotPrincipal":{"Service":["s"]}`), same},
	{"quoted operands", statement(`"Condition":{"Bool":{"aws:Secure":false,"n":[10]}}`), statement(`"Condition":{"Bool":{"AWS:secure":["false"],"n":"10"}}`), same},
	{"everyone is not no one", statement(`"Principal":"*","Effect":"Allow"`), statement(`"Effect":"Allow"`), differ},
	{"everyone is not every account", statement(`"Principal":"*"`), statement(`"Principal":{"AWS":"*"}`), differ},
	{"an unknown key in a statement", statement(`"Effect":"Allow","Future":1`), statement(`"Effect":"Allow"`), differ},
	{"an unknown key at the top", `{"Statement":[],"Future":1}`, `{"Statement":[],"Future":2}`, differ},
	{"order under an unknown key", statement(`"Future":[1,2]`), statement(`"Future":[2,1]`), differ},
	{"a misspelled key", statement(`"action":"a"`), statement(`"Action":"a"`), differ},
	{"Action and NotAction", statement(`"Action":"a"`), statement(`"NotAction":"a"`), differ},
	{"the case of a resource", statement(`"Resource":"arn:aws:s3:::b/K"`), statement(`"Resource":"arn:aws:s3:::b/k"`), differ},
	{"the case of a tag in a key", statement(`"Condition":{"Null":{"aws:TagKey/A":true}}`), statement(`"Condition":{"Null":{"aws:TagKey/a":true}}`), differ},
	{"another account", statement(`"Principal":{"AWS":"123456789012"}`), statement(`"Principal":{"AWS":"arn:aws:iam::123456789013:root"}`), differ},
	{"another partition", statement(`"Principal":{"AWS":"arn:aws-cn:iam::123456789012:root"}`), statement(`"Principal":{"AWS":"arn:aws:iam::123456789012:root"}`), differ},
	{"a root outside a principal", statement(`"Resource":"123456789012"`), statement(`"Resource":"arn:aws:iam::123456789012:root"`), differ},
	{"a string operator sees the spelling", statement(`"Condition":{"StringEquals":{"k":1.0}}`), statement(`"Condition":{"StringEquals":{"k":1}}`), differ},
	{"one condition key twice", statement(`"Condition":{"Null":{"k":1,"K":1}}`), statement(`"Condition":{"Null":{"K":1,"k":1}}`), differ},
	{"an empty list is not a missing one", statement(`"Resource":[]`), statement(``), differ},
	{"an action that is no string", statement(`"Action":[1]`), statement(`"Action":["1"]`), differ},
	{"the version", `{"Version":"2012-10-17"}`, `{"Version":"2008-10-17"}`, differ},
}

func TestIAMPolicy(t *testing.T) {
	check(t, diffsuppress.IAMPolicy(), policyRows)
	check(t, diffsuppress.IAMPolicy("aws-cn"), []row{
		{"a further partition", statement(`"Principal":{"AWS":"arn:aws-cn:iam::123456789012:root"}`), statement(`"Principal":{"AWS":"123456789012"}`), same},
	})
}

func TestDifference(t *testing.T) {
	json, yaml, xml, iam := diffsuppress.JSON(), diffsuppress.YAML(), diffsuppress.XML(), diffsuppress.IAMPolicy()
	for _, c := range []struct {
		e              diffsuppress.Equivalence
		old, new, want string
	}{
		{json, `{"z":1,"a/b":[1,2.0,3]}`, `{"a/b":[1,2,4],"z":2}`, `/a~1b/2: 3 != 4`},
		{json, `{"a":{}}`, `{}`, `/a: {…} != (missing)`},
		{json, `[]`, `[[]]`, `/0: (missing) != […]`},
		{json, `{"a":1,"a":2}`, `{}`, `(unreadable: duplicate key) != (a valid document)`},
		{json, `"` + strings.Repeat("é", 99) + `"`, `1`, `"` + strings.Repeat("é", 60) + `…" != 1`},
		{diffsuppress.JSON(diffsuppress.UnorderedArrays()), `[1,1,2]`, `[2,1,2]`, `1 != 2`},
		{yaml, "a: !Ref x", "a: !Sub x", `/a: !Ref "x" != !Sub "x"`},
		{yaml, "a: 1\n---\nb: 2", "a: 1\n---\nb: '2'", `/1/b: 2 != "2"`},
		{xml, `<a><b/><c id="1"/></a>`, `<a><b/><c id="2"/></a>`, `/a/1/c/@id: "1" != "2"`},
		{xml, `<a><b/></a>`, `<a><c/></a>`, `/a/0: <b> != <c>`},
		{iam, statement(`"Action":"s3:Get*"`), statement(`"Action":["s3:*"]`), `/Statement/0/Action: "s3:Get*" != "s3:*"`},
		{iam, `{"Statement":[{"Sid":"b","Resource":"r"},{"Sid":"a"}]}`, `{"Statement":[{"Sid":"a"},{"Sid":"b"}]}`, `/Statement/1/Resource: "r" != (missing)`},
	} {
		d, _ := c.e.Difference(c.old, c.new)
		assert.Equal(t, c.want, d.String())
	}
}

func TestLimits(t *testing.T) {
	json, yaml, xml := diffsuppress.JSON(), diffsuppress.YAML(), diffsuppress.XML()
	nest := func(open, end string, n int) string { return strings.Repeat(open, n) + "1" + strings.Repeat(end, n) }
	laughs := func(levels int, format string) string {
		text := "l0: &l0 {k: 1}\n"
		for i := 1; i <= levels; i++ {
			text += fmt.Sprintf("l%d: &l%[1]d "+format+"\n", i, strings.Repeat(fmt.Sprintf("*l%d,", i-1), 10))
		}
		return text
	}
	big := strings.Repeat("x", 1<<20)
	for _, c := range []struct {
		reason string
		e      diffsuppress.Equivalence
		text   string
		want   bool
	}{
		{"JSON at the limit of depth", json, nest("[", "]", document.MaxDepth), same},
		{"JSON past it", json, nest(`{"a":`, "}", document.MaxDepth+1), differ},
		{"JSON far past it", json, nest("[", "]", 1<<20), differ},
		{"JSON of several MB", json, "[" + strings.Repeat(`"`+big[:100]+`",`, 50_000) + "1]", same},
		{"JSON with too many values", json, "[" + strings.Repeat("1,", document.MaxValues) + "1]", differ},
		{"past the limit of size", json, `"` + strings.Repeat("x", 32<<20) + `"`, differ},
		{"YAML at the limit of depth", yaml, nest("[", "]", document.MaxDepth), same},
		{"YAML past it", yaml, nest("{a: ", "}", document.MaxDepth+1), differ},
		{"YAML far past it", yaml, nest("[", "]", 1<<20), differ},
		{"YAML with too many values", yaml, strings.Repeat("- 1\n", document.MaxValues), differ},
		{"aliases in ordinary use", yaml, laughs(3, "[%s]"), same},
		{"aliases that expand to a billion values", yaml, laughs(9, "[%s]"), differ},
		{"merges that do", yaml, laughs(9, "{<<: [%s]}"), differ},
		{"aliases of a long text", yaml, "- &a " + big[:1<<16] + strings.Repeat("\n- *a", 2000), differ},
		{"XML at the limit of depth", xml, nest("<a>", "</a>", document.MaxDepth), same},
		{"XML past it", xml, nest("<a>", "</a>", document.MaxDepth+1), differ},
		{"a namespace that expands too far", xml, `<a xmlns="` + big + `">` + strings.Repeat("<b/>", 1000) + "</a>", differ},
	} {
		t.Run(c.reason, func(t *testing.T) { assert.Equal(t, c.want, c.e.Equal(c.text, c.text+"\n")) })
	}
}

func TestServerAddedInALongUnorderedArray(t *testing.T) {
	var config strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&config, `{"k":%d},`, i)
	}
	text := "[" + config.String() + "0]"
	added := diffsuppress.ServerAdded(diffsuppress.JSON(diffsuppress.UnorderedArrays()))
	assert.True(t, added.Equal(strings.Replace(text, `"k":7}`, `"k":7,"x":1}`, 1), text), "elements that gained nothing need no trial")
	assert.False(t, added.Equal(strings.Replace(text, `"k":7}`, `"k":8,"x":1}`, 1), text), "an element pairs once")
}

func TestTagDirectivesAreBounded(t *testing.T) {
	var directives strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&directives, "%%TAG !a%d! x\n", i)
	}
	difference, _ := diffsuppress.YAML().Difference(directives.String()+"--- a", "a")
	assert.Contains(t, difference.Old, "too many %TAG directives")
}
