package ec2test

import (
	"encoding/xml"
	"strconv"
	"strings"
	"time"
)

// markup is well-formed XML. Text enters it only through escape.
type markup string

const returnTrue markup = "<return>true</return>"

func el(name string, children ...markup) markup {
	size := 2*len(name) + len("<></>")
	for _, c := range children {
		size += len(c)
	}
	var b strings.Builder
	b.Grow(size)
	b.WriteString("<" + name + ">")
	for _, c := range children {
		b.WriteString(string(c))
	}
	b.WriteString("</" + name + ">")
	return markup(b.String())
}

func escape(s string) markup {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder cannot fail
	return markup(b.String())
}

func text(name, s string) markup       { return el(name, escape(s)) }
func number(name string, n int) markup { return el(name, digits(n)) }
func digits(n int) markup              { return markup(strconv.Itoa(n)) }
func flag(name string, b bool) markup  { return el(name, markup(strconv.FormatBool(b))) }

func stamp(name string, t time.Time) markup {
	return el(name, markup(t.UTC().Format("2006-01-02T15:04:05.000Z")))
}

// optional is text, left out when empty.
func optional(name, s string) markup { return when(s != "", text(name, s)) }

// positive is number, left out when zero.
func positive(name string, n int) markup { return when(n > 0, number(name, n)) }

func when(ok bool, m markup) markup { return choose(ok, m, "") }

func choose[T any](ok bool, yes, no T) T {
	if ok {
		return yes
	}
	return no
}

// items is a list as EC2 writes it, and members as Auto Scaling does.
func items[T any](name string, values []T, render func(T) markup) markup {
	return sequence(name, "item", values, render)
}

func members[T any](name string, values []T, render func(T) markup) markup {
	return sequence(name, "member", values, render)
}

func sequence[T any](name, entry string, values []T, render func(T) markup) markup {
	children := make([]markup, len(values))
	for n, v := range values {
		children[n] = el(entry, render(v))
	}
	return el(name, children...)
}

func join(parts ...markup) markup {
	var b strings.Builder
	for _, p := range parts {
		b.WriteString(string(p))
	}
	return markup(b.String())
}
