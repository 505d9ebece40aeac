package ec2test

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A request is a call's parameters, or those of one structure inside it.
// Its getters refuse a value of the wrong form.
type request struct {
	action, version, region string
	values                  url.Values
}

func (q request) get(name string) string { return q.values.Get(name) }
func (q request) has(name string) bool   { return q.values.Has(name) }

// code returns the error code of EC2, or the one Auto Scaling has for all bad input.
func (q request) code(ec2 string) string {
	if q.version == autoScalingVersion {
		return "ValidationError"
	}
	return ec2
}

func (q request) invalid(name string) {
	refuse(q.code("InvalidParameterValue"), "Value (%s) for parameter %s is invalid.", q.get(name), name)
}

func (q request) missing(name string) {
	refuse(q.code("MissingParameter"), "The request must contain the parameter %s", name)
}

func (q request) required(name string) string {
	if q.get(name) == "" {
		q.missing(name)
	}
	return q.get(name)
}

// exclusive refuses a request that has both parameters.
func (q request) exclusive(a, b string) {
	if q.mentions(a) && q.mentions(b) {
		refuse(q.code("InvalidParameterCombination"), "The parameter %s cannot be used with the parameter %s", a, b)
	}
}

// mentions reports whether name is present, as a value, list or structure.
func (q request) mentions(name string) bool {
	for k := range q.values {
		if rest, ok := strings.CutPrefix(k, name); ok && (rest == "" || rest[0] == '.') {
			return true
		}
	}
	return false
}

func (q request) oneOf(name, absent string, allowed ...string) string {
	if !q.has(name) {
		return absent
	}
	if !slices.Contains(allowed, q.get(name)) {
		q.invalid(name)
	}
	return q.get(name)
}

func (q request) boolean(name string, absent bool) bool {
	return q.oneOf(name, strconv.FormatBool(absent), "true", "false") == "true"
}

const maxInt = 1<<31 - 1

func (q request) integer(name string, absent, lowest, highest int) int {
	if !q.has(name) {
		return absent
	}
	n, err := strconv.Atoi(q.get(name))
	if err != nil || n < lowest || n > highest {
		q.invalid(name)
	}
	return n
}

// price returns a Spot price as it was written.
func (q request) price(name string) string {
	if q.has(name) {
		if p, err := strconv.ParseFloat(q.get(name), 64); err != nil || !(p >= 0.001) {
			q.invalid(name)
		}
	}
	return q.get(name)
}

func (q request) userData(name string) []byte {
	data, err := base64.StdEncoding.DecodeString(q.get(name))
	switch {
	case err != nil:
		refuse(q.code("InvalidParameterValue"), "Invalid BASE64 encoding of user data.")
	case len(data) > 16384:
		refuse(q.code("InvalidParameterValue"), "User data is limited to 16384 bytes")
	case len(data) == 0:
		return nil
	}
	return data
}

// list returns name.1, name.2 and so on.
func (q request) list(name string) []string {
	var values []string
	for {
		v, ok := q.values[name+"."+strconv.Itoa(len(values)+1)]
		if !ok {
			return values
		}
		values = append(values, v[0])
	}
}

func (q request) requiredList(name string) []string {
	values := q.list(name)
	if len(values) == 0 {
		q.missing(name)
	}
	return values
}

// sub returns the structure called name.
func (q request) sub(name string) request {
	inner := url.Values{}
	for k, v := range q.values {
		if rest, ok := strings.CutPrefix(k, name+"."); ok {
			inner[rest] = v
		}
	}
	q.values = inner
	return q
}

// each returns the structures name.1, name.2 and so on.
func (q request) each(name string) []request {
	byIndex := map[string]url.Values{}
	for k, v := range q.sub(name).values {
		index, rest, _ := strings.Cut(k, ".")
		if byIndex[index] == nil {
			byIndex[index] = url.Values{}
		}
		byIndex[index][rest] = v
	}
	items := make([]request, len(byIndex))
	for n := range items {
		index := strconv.Itoa(n + 1)
		if byIndex[index] == nil {
			q.missing(name + "." + index)
		}
		items[n] = q
		items[n].values = byIndex[index]
	}
	return items
}

// checkNames refuses a parameter that is not in known, where N stands for an index.
func (q request) checkNames(known map[string]bool) {
	for name := range q.values {
		parts := strings.Split(name, ".")
		for n, p := range parts {
			if p != "" && strings.Trim(p, "0123456789") == "" {
				parts[n] = "N"
			}
		}
		if !known[strings.Join(parts, ".")] && (name != "DryRun" || q.version != ec2Version) {
			refuse(q.code("UnknownParameter"), "The parameter %s is not recognized", name)
		}
	}
}

const (
	ec2Version         = "2016-11-15"
	autoScalingVersion = "2011-01-01"

	contentType = "text/xml;charset=UTF-8"
	maxBody     = 10 << 20
)

// soleAttribute returns the one attribute that a Modify call names, leaving
// aside the id of its subject.
func soleAttribute(q request, id string) string {
	var names []string
	for k := range q.values {
		if name, _, _ := strings.Cut(k, "."); name != id && name != "DryRun" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	if len(names) == 0 {
		refuse("InvalidParameterCombination", "No attributes specified.")
	}
	if len(names) > 1 {
		refuse("InvalidParameterCombination", "Fields for multiple attribute types specified: %s", strings.Join(names, ", "))
	}
	return names[0]
}
