package guess

import (
	"iter"
	"regexp"
	"slices"
)

// A format is a kind of string that providers ask for.
type format struct {
	// name matches the names of attributes that tend to have the format, and word the
	// errors and descriptions that ask for it. Either may be nil.
	name, word *regexp.Regexp
	// first and second have different meanings.
	first, second string
	// parsed says that a suppressor may well parse it, and take all other text for equal.
	parsed bool
}

func newFormat(name, word, first, second string) format {
	f := format{first: first, second: second}
	if name != "" {
		f.name = regexp.MustCompile(`(^|_)(` + name + `)(s|es)?$`)
	}
	if word != "" {
		f.word = regexp.MustCompile(`(?i)\b(` + word + `)\b`)
	}
	return f
}

func (f format) isParsed() format {
	f.parsed = true
	return f
}

// Word is the value for a string of which nothing is known.
const Word = "alpha"

// formats has the commonest first. Its addresses are reserved for examples.
var formats = []format{
	newFormat("", "", Word, "bravo"),
	newFormat("policy|policy_document", "policy",
		`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}`,
		`{"Version":"2012-10-17","Statement":[{"Effect":"Deny","Action":"s3:PutObject","Resource":"*"}]}`).isParsed(),
	newFormat("policy_data", "",
		`{"bindings":[{"role":"roles/viewer","members":["user:a@example.com"]}]}`,
		`{"bindings":[{"role":"roles/editor","members":["user:b@example.org"]}]}`),
	newFormat("json|document|definition", "json", `{"a":1}`, `{"b":2}`).isParsed(),
	newFormat("arn|role", "arn", "arn:aws:iam::111111111111:role/alpha", "arn:aws:iam::222222222222:role/bravo").isParsed(),
	newFormat("kms_key_id|kms_key_arn", "kms",
		"arn:aws:kms:us-west-2:111111111111:key/0a1b2c3d-0000-4000-8000-000000000001",
		"arn:aws:kms:us-west-2:111111111111:key/9f8e7d6c-0000-4000-8000-000000000002"),
	newFormat("account|account_id|owner", "account id|12 digits", "111111111111", "222222222222"),
	newFormat("", "integer|numeric|number|atoi|parseint|parsefloat|float", "10", "20").isParsed(),
	newFormat("", "boolean|parsebool", "true", "false").isParsed(),
	newFormat("ipv6_cidr|ipv6_cidr_block", "ipv6 cidr", "2001:db8::/56", "2001:db8:1::/56"),
	newFormat("cidr|cidr_block|cidr_range|range", "cidr", "10.0.0.0/24", "10.1.0.0/24").isParsed(),
	newFormat("ipv6|ipv6_address", "ipv6", "2001:db8::1", "2001:db8::2"),
	newFormat("ip|ip_address", "ip|ipv4", "192.0.2.1", "192.0.2.2").isParsed(),
	newFormat("url|uri|endpoint", "url|uri|https", "https://example.com/a", "https://example.org/b").isParsed(),
	newFormat("s3_uri|s3_path", "s3", "s3://alpha/a", "s3://bravo/b"),
	newFormat("time|date|at|timestamp|rfc3339", "rfc ?3339|iso ?8601|timestamp|time", "2030-01-02T03:04:05Z", "2031-06-07T08:09:10Z").isParsed(),
	newFormat("duration|timeout|ttl|period|interval", "duration", "600s", "7200s").isParsed(),
	newFormat("", "duration|iso ?8601", "PT1H", "PT2H"),
	newFormat("", "duration", "P1D", "P2D"),
	newFormat("domain|domain_name|hostname|fqdn|dns_name", "domain|dns|hostname", "a.example.com", "b.example.org").isParsed(),
	newFormat("", "dot|period", "a.example.com.", "b.example.org."),
	newFormat("email|email_address", "e-?mail", "a@example.com", "b@example.org"),
	newFormat("member", "iam member", "user:a@example.com", "user:b@example.org"),
	newFormat("uuid|guid", "uuid|guid", "0a1b2c3d-0000-4000-8000-000000000001", "9f8e7d6c-0000-4000-8000-000000000002"),
	newFormat("region", "region", "eu-west-1", "eu-west-2"),
	newFormat("version", "version|semver", "1.2.3", "4.5.6").isParsed(),
	newFormat("", "version", "7.1", "8.2"),
	newFormat("base64", "base64", "YWxwaGE=", "YnJhdm8=").isParsed(),
	newFormat("", "hh:mm|hh24|hour", "03:00", "17:30"),
	newFormat("backup_window|snapshot_window", "hh24", "03:00-04:00", "17:00-18:00"),
	newFormat("maintenance_window", "ddd", "mon:03:00-mon:04:00", "tue:17:00-tue:18:00"),
	newFormat("", "date|yyyy", "2030-01-02", "2031-06-07"),
	newFormat("", "quantity|quantities", "1Gi", "2Gi").isParsed(),
	newFormat("yaml", "yaml", "a: 1\n", "b: 2\n").isParsed(),
	newFormat("xml", "xml", "<a/>", "<b/>").isParsed(),
	newFormat("", "array", `[{"name":"a"}]`, `[{"name":"b"}]`).isParsed(),
	newFormat("pem|certificate", "pem", "-----BEGIN CERTIFICATE-----\nYQ==\n-----END CERTIFICATE-----\n", "-----BEGIN CERTIFICATE-----\nYg==\n-----END CERTIFICATE-----\n"),
	newFormat("mac|mac_address", "mac", "02:00:00:00:00:0a", "02:00:00:00:00:0b"),
	newFormat("self_link", "projects", "projects/alpha/locations/alpha/things/alpha", "projects/bravo/locations/bravo/things/bravo").isParsed(),
	newFormat("path", "slash|absolute|path", "/alpha/", "/bravo/"),
	newFormat("", "slash|absolute|path", "/alpha", "/bravo"),
	newFormat("", "upper ?case", "ALPHA", "BRAVO"),
	newFormat("", "", "AA", "BB"),
	newFormat("asn", "asn", "64512", "64513"),
	newFormat("phone_number", "phone", "+12025550100", "+12025550101"),
	newFormat("", "cron", "0 1 * * *", "0 2 * * *"),
	newFormat("password", "password", "Alpha-123456789012", "Bravo-123456789012"),
	newFormat("", "hex|hexadecimal", "0123456789abcdef0123456789abcdef", "fedcba9876543210fedcba9876543210"),
}

// Partner returns the other value of text's format, or "" if it has none.
func Partner(text string) string {
	i := slices.IndexFunc(formats, func(f format) bool { return f.first == text })
	if i < 0 {
		return ""
	}
	return formats[i].second
}

// firsts returns a value of each format that the test accepts.
func firsts(test func(format) bool) []string {
	var texts []string
	for _, f := range formats {
		if test(f) {
			texts = append(texts, f.first)
		}
	}
	return texts
}

// Every returns a value of each format, the commonest first.
func Every() []string { return firsts(func(format) bool { return true }) }

// Parsed yields two values of each format that a suppressor may well parse.
func Parsed() iter.Seq2[string, string] {
	return func(yield func(first, second string) bool) {
		for _, f := range formats {
			if f.parsed && !yield(f.first, f.second) {
				return
			}
		}
	}
}

// ForName returns a value of each format that an attribute of that name tends to have.
func ForName(name string) []string {
	return firsts(func(f format) bool { return f.name != nil && f.name.MatchString(name) })
}

// ForWords returns a value of each format that a text speaks of.
func ForWords(text string) []string {
	return firsts(func(f format) bool { return f.word != nil && f.word.MatchString(text) })
}
