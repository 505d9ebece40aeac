package explore

import (
	"bytes"
	"encoding/json"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// respellings returns v, a value of a, as other people would write it.
func (s *subject) respellings(a *attribute, v cty.Value) (all []cty.Value) {
	if !v.IsWhollyKnown() || tree.Empty(v) {
		return nil
	}
	if v.Type() == cty.String {
		for _, text := range s.respelled(a, v.AsString()) {
			all = append(all, cty.StringVal(text))
		}
		return all
	}
	if !a.Type.IsCollectionType() {
		return nil
	}
	elements, keys := v.AsValueSlice(), keysOf(v)
	if a.Type.IsListType() && len(elements) > 1 {
		reversed := slices.Clone(elements)
		slices.Reverse(reversed)
		all = append(all, a.collect(reversed, nil))
	}
	if a.elementType() != cty.String || elements[0].IsNull() {
		return all
	}
	for _, text := range s.respelled(a, elements[0].AsString()) {
		all = append(all, a.collect(append([]cty.Value{cty.StringVal(text)}, elements[1:]...), keys))
	}
	if len(keys) > 0 && s.roleOf(a) == plain {
		all = append(all, a.collect(elements, append([]string{capitalised(keys[0])}, keys[1:]...)))
	}
	return all
}

// respelled keeps to the spellings that cannot lead to anything else than text does, or
// only to something inside it.
func (s *subject) respelled(a *attribute, text string) (texts []string) {
	switch s.roleOf(a) {
	case guarded:
	case location:
		texts = []string{strings.TrimSuffix(text, "/") + "/"}
	case address:
		texts = slices.Concat(asURL(text), asHost(text), asIP(text))
	case ownName:
		if strings.Contains(text, s.word) { // the config's name in another case may be someone else's
			texts = slices.Concat(asWord(text), asHost(text))
		}
	case reference:
		texts = slices.Concat(asWord(text), asHost(text))
	default:
		for _, respell := range []func(string) []string{asJSON, asTime, asDuration, asQuantity, asNumber, asIP, asURL, asHost, asList} {
			texts = append(texts, respell(text)...)
		}
		if len(texts) == 0 && !prose.MatchString(a.Name) {
			texts = asWord(text)
		}
		if prose.MatchString(a.Name) || strings.Contains(text, "\n") {
			texts = append(texts, asLines(text)...)
		}
	}
	return slices.DeleteFunc(texts, func(other string) bool { return other == text })
}

var (
	wordLike = regexp.MustCompile(`^[A-Za-z][\w.-]*( [A-Za-z]+){0,2}$`)
	// idLike matches what people copy, and do not type.
	idLike   = regexp.MustCompile(`[0-9a-f]{8}|\d{6}`)
	hostLike = regexp.MustCompile(`^([a-zA-Z0-9-]+\.)+[a-zA-Z]{2,}\.?$`)
	quantity = regexp.MustCompile(`^(\d{1,9})([MGT])(i?B?)$`)
	decimal  = regexp.MustCompile(`^\d+\.\d+$`)
	listLike = regexp.MustCompile(`^[\w.:/-]+(, ?[\w.:/-]+)+$`)
)

func capitalised(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + strings.ToLower(text[1:])
}

func asWord(text string) []string {
	switch {
	case !wordLike.MatchString(text) || idLike.MatchString(text):
		return nil
	case text == strings.ToLower(text):
		return []string{capitalised(text), strings.ToUpper(text)}
	}
	return []string{strings.ToLower(text), strings.ToUpper(text)}
}

func asHost(text string) []string {
	if !hostLike.MatchString(text) {
		return nil
	}
	return []string{toggled(text, "."), capitalised(text)}
}

func asURL(text string) []string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.RawQuery != "" {
		return nil
	}
	slashed := strings.TrimSuffix(text, "/") + "/"
	if u.Path == "/" {
		slashed = strings.TrimSuffix(text, "/")
	}
	return []string{slashed, strings.Replace(text, u.Host, capitalised(u.Host), 1)}
}

func toggled(text, suffix string) string {
	if bare, had := strings.CutSuffix(text, suffix); had {
		return bare
	}
	return text + suffix
}

// asJSON lays a document out as in a heredoc, and with its keys sorted as by jsonencode.
func asJSON(text string) []string {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var document any
	var indented bytes.Buffer
	if !strings.ContainsAny(text, "{[") || json.Indent(&indented, []byte(strings.TrimSpace(text)), "", "  ") != nil || decoder.Decode(&document) != nil {
		return nil
	}
	sorted, _ := json.Marshal(document) // it was JSON
	return []string{indented.String() + "\n", string(sorted)}
}

func asTime(text string) []string {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return nil
	}
	return []string{t.In(time.FixedZone("", 2*60*60)).Format(time.RFC3339)}
}

func asDuration(text string) []string {
	d, err := time.ParseDuration(text)
	if err != nil || d < time.Minute || d%time.Minute != 0 {
		return nil
	}
	return []string{strconv.Itoa(int(d.Minutes())) + "m", strconv.Itoa(int(d.Seconds())) + "s"}
}

// asQuantity writes a size in the next smaller unit.
func asQuantity(text string) []string {
	m := quantity.FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	n, _ := strconv.Atoi(m[1]) // the pattern has checked it
	factor, smaller := 1024, map[string]string{"M": "K", "G": "M", "T": "G"}[m[2]]
	if m[3] == "" {
		factor, smaller = 1000, strings.Replace(smaller, "K", "k", 1)
	}
	return []string{strconv.Itoa(n*factor) + smaller + m[3]}
}

func asNumber(text string) []string {
	if !decimal.MatchString(text) {
		return nil
	}
	return []string{text + "0"}
}

// asIP writes an IPv6 address or block in capitals, and in full.
func asIP(text string) []string {
	host, _, _ := strings.Cut(text, "/")
	ip, err := netip.ParseAddr(host)
	if err != nil || ip.Is4() {
		return nil
	}
	return []string{strings.ToUpper(text), strings.Replace(text, host, ip.StringExpanded(), 1)}
}

func asList(text string) []string {
	if !listLike.MatchString(text) {
		return nil
	}
	items := strings.Split(strings.ReplaceAll(text, " ", ""), ",")
	spaced := strings.Join(items, ", ")
	slices.Reverse(items)
	return []string{spaced, strings.Join(items, ",")}
}

// asLines ends a text as a heredoc does, and its lines as Windows does.
func asLines(text string) []string {
	return []string{toggled(text, "\n"), strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")}
}
