package document

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// XML returns the format of XML documents.
func XML() *Format { return &Format{encode: encodeXML} }

const (
	xmlSpace        = " \t\r\n"
	xmlNamespace    = "http://www.w3.org/XML/1998/namespace"
	schemaNamespace = "http://www.w3.org/2001/XMLSchema-instance"
)

var (
	errRoot = errors.New("a document has one root element and no text around it")

	// The declaration is cut off unread: Terraform's strings are UTF-8 whatever it
	// says, and the decoder would refuse version 1.1.
	xmlDeclaration     = regexp.MustCompile(`^\s*<\?xml\s[^<>?]*\?>`)
	characterReference = regexp.MustCompile(`&#(?:x([0-9a-fA-F]+)|([0-9]+));`)
)

// An xmlWriter resolves namespaces itself, as the decoder neither tells a
// prefix that is not declared from a namespace nor shows what is in scope.
type xmlWriter struct {
	*writer
	source     string
	decoder    *xml.Decoder
	namespaces map[string][]string // by prefix, innermost last
}

func encodeXML(w *writer, text string, _ *scope) {
	text = withoutMark(text)
	text = text[len(xmlDeclaration.FindString(text)):]
	if refersToSurrogate(text) {
		w.fail(errSurrogate)
	}
	x := xmlWriter{w, text, xml.NewDecoder(strings.NewReader(text)), map[string][]string{"xml": {xmlNamespace}}}
	m, roots := w.open(kindStream), 0
	for w.err == nil {
		token, raw, err := x.next()
		if errors.Is(err, io.EOF) {
			break
		}
		w.fail(err)
		switch t := token.(type) {
		case xml.StartElement:
			roots++
			x.element(t, raw, false)
		case xml.CharData, xml.EndElement:
			if strings.Trim(raw, xmlSpace) != "" {
				w.fail(errRoot)
			}
		default:
			x.markup(raw)
		}
	}
	if roots != 1 {
		w.fail(errRoot)
	}
	w.close(m)
}

// refersToSurrogate finds references such as "&#xD83D;", all of which the
// decoder would read as one character.
func refersToSurrogate(text string) bool {
	for {
		m := characterReference.FindStringSubmatchIndex(text)
		if m == nil {
			return false
		}
		digits, base := m[2:4], 16
		if digits[0] < 0 {
			digits, base = m[4:6], 10
		}
		if r, err := strconv.ParseInt(text[digits[0]:digits[1]], base, 32); err == nil && utf16.IsSurrogate(rune(r)) {
			return true
		}
		text = text[m[1]:]
	}
}

// next returns a token and its source text.
func (x *xmlWriter) next() (xml.Token, string, error) {
	start := x.decoder.InputOffset()
	token, err := x.decoder.RawToken()
	return token, x.source[start:x.decoder.InputOffset()], err
}

// markup writes a comment, processing instruction or document type.
func (x *xmlWriter) markup(raw string) {
	writeScalar(x.writer, kindLiteral, strings.ReplaceAll(raw, "\r\n", "\n"))
}

var attributeSpace = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")

func (x *xmlWriter) element(e xml.StartElement, raw string, preserve bool) {
	defer func() { x.depth-- }()
	if !x.descend() {
		return
	}
	if strings.ContainsAny(raw, "\t\r\n") {
		// In an attribute a line break is a space and "&#10;" is not. The decoder conflates them.
		token, err := xml.NewDecoder(strings.NewReader(attributeSpace.Replace(raw))).RawToken()
		x.fail(err)
		e, _ = token.(xml.StartElement)
	}
	for _, a := range e.Attr {
		if prefix, ok := declares(a); ok {
			x.namespaces[prefix] = append(x.namespaces[prefix], a.Value)
		}
	}

	// A value such as type="T" may be a name in the default namespace, which
	// then has to count even if the element's own name does not show it.
	hiddenDefault := x.lookup("") != x.lookup(e.Name.Space)

	m := x.open(kindElement)
	writeScalar(x.writer, kindString, x.expand(e.Name, true))
	attributes := x.open(kindMap)
	for _, a := range e.Attr {
		start := len(x.buf)
		if prefix, ok := declares(a); ok {
			writeScalar(x.writer, kindLiteral, prefix) // only to catch a duplicate
			x.add(start, true)
			continue
		}
		name := x.expand(a.Name, false)
		writeScalar(x.writer, kindString, "@"+name)
		if name == "{"+schemaNamespace+"}type" && !strings.Contains(a.Value, ":") || hiddenDefault && isName(a.Value) {
			a.Value = x.expand(xml.Name{Local: a.Value}, true)
		}
		if name == "{"+xmlNamespace+"}space" {
			preserve = a.Value == "preserve"
		}
		x.text(a.Value)
		x.add(start, false)
	}
	x.close(attributes)
	x.children(e.Name, preserve)
	x.close(m)

	for _, a := range e.Attr {
		if prefix, ok := declares(a); ok {
			x.namespaces[prefix] = x.namespaces[prefix][:len(x.namespaces[prefix])-1]
		}
	}
}

// children writes the content of an element, up to its end tag.
func (x *xmlWriter) children(name xml.Name, preserve bool) {
	m := x.open(kindList)
	var text []byte
	spaceOnly, hasElements, hasText := true, false, false
	for x.err == nil {
		token, raw, err := x.next()
		x.fail(err)
		if data, ok := token.(xml.CharData); ok {
			text, spaceOnly = append(text, data...), spaceOnly && strings.Trim(raw, xmlSpace) == ""
			continue
		}
		if start := len(x.buf); len(text) > 0 {
			x.text(string(text))
			x.add(start, spaceOnly && strings.Contains(string(text), "\n"))
			hasText = hasText || !spaceOnly
		}
		text, spaceOnly = text[:0], true

		start := len(x.buf)
		switch t := token.(type) {
		case xml.StartElement:
			hasElements = true
			x.element(t, raw, preserve)
		case xml.EndElement:
			if t.Name != name {
				x.fail(fmt.Errorf("<%s> is closed by </%s>", name.Local, t.Name.Local))
			}
			if preserve || hasText {
				x.items = x.items[:m.items] // what looked like indentation is text
			} else if !hasElements {
				x.keepLineBreaks(m)
			}
			x.close(m)
			return
		default:
			x.markup(raw)
		}
		x.add(start, false)
	}
}

// keepLineBreaks cuts the indentation among the children at m down to its line
// breaks. In an element that holds no others, those may be its text.
func (x *xmlWriter) keepLineBreaks(m mark) {
	start := m.start + headerSize
	children := bytes.Clone(x.buf[start:])
	x.buf = x.buf[:start]
	for _, it := range x.items[m.items:] {
		child := first(children[int(it.start)-start:])
		if it.dropped {
			breaks := bytes.Count(child.payload(), []byte("\n"))
			writeScalar(x.writer, kindString, strings.Repeat("\n", breaks))
		} else {
			x.buf = append(x.buf, child...)
		}
	}
	x.items = x.items[:m.items]
}

// text writes s with the namespace of each prefix that it seems to use, as in
// type="xs:string". Declarations are otherwise no part of the form.
func (x *xmlWriter) text(s string) {
	var used strings.Builder
	for before, after, ok := strings.Cut(s, ":"); ok && x.err == nil; before, after, ok = strings.Cut(after, ":") {
		prefix := before[len(strings.TrimRightFunc(before, isNameRune)):]
		if namespace := x.lookup(prefix); prefix != "" && namespace != "" {
			used.WriteString("{" + namespace + "}")
		}
		if len(x.buf)+used.Len() > maxForm {
			x.fail(errExpansion)
		}
	}
	if used.Len() > 0 {
		defer x.close(x.open(kindTagged))
		writeScalar(x.writer, kindString, used.String())
	}
	writeScalar(x.writer, kindString, s)
}

func isName(s string) bool { return s != "" && strings.TrimFunc(s, isNameRune) == "" }

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' || r == '.'
}

// expand spells a name as "{namespace}local". The default namespace does not apply to attributes.
func (x *xmlWriter) expand(n xml.Name, useDefault bool) string {
	if len(x.buf) > maxForm {
		x.fail(errExpansion)
		return ""
	}
	switch namespace := x.lookup(n.Space); {
	case namespace != "" && (n.Space != "" || useDefault):
		return "{" + namespace + "}" + n.Local
	case n.Space != "":
		return n.Space + ":" + n.Local
	}
	return n.Local
}

func (x *xmlWriter) lookup(prefix string) string {
	if stack := x.namespaces[prefix]; len(stack) > 0 {
		return stack[len(stack)-1]
	}
	return ""
}

// declares returns the prefix that a binds to a namespace, if it does.
func declares(a xml.Attr) (string, bool) {
	if a.Name.Space == "xmlns" {
		return a.Name.Local, true
	}
	return "", a.Name == xml.Name{Local: "xmlns"}
}
