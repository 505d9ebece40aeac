package document

import (
	"bytes"
	"slices"

	"github.com/valyala/fastjson"
)

// IAMPolicy returns the format of AWS policies, in which an account id equals
// its root ARN in each of the partitions. Whatever the grammar does not
// describe is compared as plain JSON.
func IAMPolicy(partitions []string) *Format {
	var roots [][]byte
	for _, p := range partitions {
		roots = append(roots, []byte("arn:"+p+":iam::"))
	}
	return jsonFormat(func(w *writer, v *fastjson.Value, _ *scope) { policy{w, roots}.document(v) })
}

type policy struct {
	*writer
	roots [][]byte // what precedes the account id in a root ARN
}

func (p policy) document(v *fastjson.Value) {
	p.jsonObject(v, func(key []byte, v *fastjson.Value) bool {
		writeScalar(p.writer, kindString, key)
		if string(key) == "Statement" {
			p.oneOrMany(v, p.statement)
		} else {
			p.plain(v)
		}
		return true
	})
}

func (p policy) statement(v *fastjson.Value) {
	p.jsonObject(v, func(key []byte, v *fastjson.Value) bool {
		writeScalar(p.writer, kindString, key)
		switch string(key) {
		case "Action", "NotAction":
			p.oneOrMany(v, p.action)
		case "Resource", "NotResource":
			p.oneOrMany(v, p.plain)
		case "Principal", "NotPrincipal":
			p.jsonObject(v, p.principals)
		case "Condition":
			p.jsonObject(v, p.operator)
			return v.Type() != fastjson.TypeObject || v.GetObject().Len() > 0
		case "Sid":
			p.plain(v)
			return v.Type() != fastjson.TypeString || len(p.stringBytes(v)) > 0
		default:
			p.plain(v)
		}
		return true
	})
}

func (p policy) plain(v *fastjson.Value) { p.json(v, nil) }

func (p policy) action(v *fastjson.Value) {
	if v.Type() == fastjson.TypeString {
		p.name(p.stringBytes(v))
	} else {
		p.plain(v)
	}
}

func (p policy) principals(key []byte, v *fastjson.Value) bool {
	writeScalar(p.writer, kindString, key)
	if string(key) == "AWS" {
		p.oneOrMany(v, p.account)
	} else {
		p.oneOrMany(v, p.plain)
	}
	return true
}

// account writes a root ARN as its account id.
func (p policy) account(v *fastjson.Value) {
	const idLength = 12
	if arn, ok := bytes.CutSuffix(v.GetStringBytes(), []byte(":root")); ok && len(arn) > idLength {
		prefix, id := arn[:len(arn)-idLength], arn[len(arn)-idLength:]
		if slices.ContainsFunc(p.roots, func(root []byte) bool { return bytes.Equal(root, prefix) }) &&
			!slices.ContainsFunc(id, func(c byte) bool { return c < '0' || c > '9' }) {
			writeScalar(p.writer, kindString, id)
			return
		}
	}
	p.plain(v)
}

func (p policy) operator(key []byte, v *fastjson.Value) bool {
	writeScalar(p.writer, kindString, key)
	p.jsonObject(v, func(key []byte, v *fastjson.Value) bool {
		p.name(key)
		p.oneOrMany(v, p.operand)
		return true
	})
	return true
}

// operand writes a boolean or number as its quoted form. A string operator
// sees the spelling, so 1.0 is not 1.
func (p policy) operand(v *fastjson.Value) {
	switch v.Type() {
	case fastjson.TypeTrue, fastjson.TypeFalse, fastjson.TypeNumber:
		start := p.open(kindString).start
		p.buf = v.MarshalTo(p.buf)
		p.seal(start)
		p.suspect = p.suspect || v.Type() == fastjson.TypeNumber
	default:
		p.plain(v)
	}
}

// oneOrMany writes an array, or a lone value, as a set.
func (p policy) oneOrMany(v *fastjson.Value, write func(*fastjson.Value)) {
	m := p.open(kindSet)
	if v.Type() != fastjson.TypeArray {
		write(v)
	}
	for _, v := range v.GetArray() {
		start := len(p.buf)
		write(v)
		p.add(start, false)
	}
	p.close(m)
}
