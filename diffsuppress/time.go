package diffsuppress

import (
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/inplace/inplace/internal/decimal"
)

// Duration treats two lengths of time as equal however they are spelled: "90m",
// "1h 30m", "5400s" and "PT1H30M". A day ("1d", "P1D") is 24 hours and a week 7
// days. Months and years have no fixed length, so they equal only themselves,
// as do a number without a unit (except "0") and a fraction of a nanosecond.
func Duration() Equivalence { return parsed("length of time", parseDuration) }

// DurationIn is [Duration] for an API that counts a bare number in unit: under
// DurationIn(time.Second), "86400" equals "24h".
func DurationIn(unit time.Duration) Equivalence {
	must(unit > 0, "DurationIn(%v): the unit must be positive, such as time.Second", unit)
	return parsed("length of time, or a number of "+unit.String(), func(s string) (span, bool) {
		return parseDurationIn(s, unit)
	})
}

// Time compares RFC 3339 timestamps as instants, to any fraction of a second:
// "2024-05-01T12:00:00Z" equals "2024-05-01 14:00:00.000+02:00". Seconds may be
// left out. A timestamp without an offset never equals one that has one.
func Time() Equivalence { return parsed("timestamp", parseTime) }

// TimeOfDay compares times on a clock: "3:00", "03:00:00" and "3:00 AM". Two
// with offsets are compared in UTC; one without never equals one with.
func TimeOfDay() Equivalence { return parsed("time of day", parseTimeOfDay) }

// A span is a signed 128-bit count of nanoseconds: APIs accept durations far
// past the 292 years of a time.Duration.
type span struct {
	negative bool
	hi, lo   uint64
}

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// The units of each notation. ISO 8601 has two sets, before and after the "T".
var (
	shortUnits = map[string]time.Duration{
		"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond,
		"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": week,
	}
	isoDateUnits = []isoUnit{{'y', 0}, {'m', 0}, {'w', week}, {'d', day}}
	isoTimeUnits = []isoUnit{{'h', time.Hour}, {'m', time.Minute}, {'s', time.Second}}
)

type isoUnit struct {
	letter byte
	length time.Duration // zero if it has no fixed length
}

func parseDuration(s string) (span, bool) { return parseDurationIn(s, 0) }

// parseDurationIn counts a bare number in unit. If that is zero, only "0" may be bare.
func parseDurationIn(s string, unit time.Duration) (span, bool) {
	var total span
	s = trim(s)
	negative := strings.HasPrefix(s, "-")
	if negative || strings.HasPrefix(s, "+") {
		s = s[1:]
	}
	ok := s == "0"
	_, afterNumber := cutNumber(s)
	switch {
	case ok || s == "":
	case afterNumber == "":
		ok = unit != 0 && total.add(s, unit)
	case lowerASCII(s[0]) == 'p':
		date, clock := s[1:], ""
		if i := strings.IndexAny(s, "Tt"); i >= 0 {
			date, clock = s[1:i], s[i+1:]
		}
		ok = (clock != "" || date != "" && date == s[1:]) &&
			total.addISO(date, isoDateUnits) && total.addISO(clock, isoTimeUnits)
	default:
		ok = total.addShort(s)
	}
	total.negative = negative && total != span{}
	return total, ok
}

func (t *span) addShort(s string) bool {
	for s != "" {
		var number string
		number, s = cutNumber(s)
		end := strings.IndexAny(s, " .0123456789")
		if end < 0 {
			end = len(s)
		}
		unit, ok := shortUnits[s[:end]]
		if !ok || !t.add(number, unit) {
			return false
		}
		s = strings.TrimLeft(s[end:], " ")
	}
	return true
}

func (t *span) addISO(s string, units []isoUnit) bool {
	for _, unit := range units {
		if number, rest := cutNumber(s); rest != "" && lowerASCII(rest[0]) == unit.letter {
			if !t.add(number, unit.length) {
				return false
			}
			s = rest[1:]
		}
	}
	return s == ""
}

func cutNumber(s string) (number, rest string) {
	rest = strings.TrimLeft(s, ".0123456789")
	return s[:len(s)-len(rest)], rest
}

// add adds number units, if that is a whole number of nanoseconds and fits.
func (t *span) add(number string, unit time.Duration) bool {
	whole, fraction, _ := strings.Cut(number, ".")
	if whole == "" && fraction == "" {
		return false
	}
	w, okWhole := parseDigits(whole)
	fraction = strings.TrimRight(fraction, "0")
	f, okFraction := parseDigits(fraction)
	if !okWhole || !okFraction || len(fraction) > 19 || unit == 0 && w|f != 0 {
		return false
	}
	scale := uint64(1)
	for range len(fraction) {
		scale *= 10
	}
	hi, lo := bits.Mul64(f, uint64(unit))
	part, remainder := bits.Div64(hi, lo, scale) // less than one unit, so it fits
	hi, lo = bits.Mul64(w, uint64(unit))
	lo, carry := bits.Add64(lo, part, 0)
	hi += carry
	t.lo, carry = bits.Add64(t.lo, lo, 0)
	t.hi, carry = bits.Add64(t.hi, hi, carry)
	return remainder == 0 && carry == 0
}

// parseDigits reads an unsigned number, of which no digits make zero.
func parseDigits(s string) (uint64, bool) {
	if s == "" {
		return 0, true
	}
	n, err := strconv.ParseUint(s, 10, 64)
	return n, err == nil
}

// A moment keeps its fraction as digits, since time.Parse drops all past the ninth.
type moment struct {
	seconds  int64
	fraction string
	zoned    bool
}

func parseTime(s string) (moment, bool) {
	const n = len(time.DateOnly)
	if s = trim(s); len(s) <= n || !strings.Contains("Tt ", s[n:n+1]) {
		return moment{}, false
	}
	date, err := time.Parse(time.DateOnly, s[:n])
	m, ok := parseClock(s[n+1:])
	m.seconds += date.Unix()
	return m, ok && err == nil
}

func parseTimeOfDay(s string) (moment, bool) {
	const hour, halfDay = 3600, 12 * 3600
	s = trim(s)
	if n := len(s) - 2; n > 0 && lowerASCII(s[n+1]) == 'm' {
		half := strings.IndexByte("ap", lowerASCII(s[n]))
		m, ok := parseClock(strings.TrimSuffix(s[:n], " "))
		ok = ok && half >= 0 && !m.zoned && hour <= m.seconds && m.seconds < halfDay+hour
		m.seconds = m.seconds%halfDay + int64(half)*halfDay
		return m, ok
	}
	m, ok := parseClock(s)
	m.seconds = (m.seconds + 2*halfDay) % (2 * halfDay)
	return m, ok
}

// parseClock reads H[H]:MM[:SS[.F]][Z|±HH[[:]MM]] as seconds since midnight UTC.
func parseClock(s string) (m moment, ok bool) {
	ok = true
	// field takes a number below limit from s: two digits, or one if there is no second.
	field := func(least int, limit int64) int64 {
		digits, _ := decimal.CutDigits(s[:min(2, len(s))])
		n, _ := parseDigits(digits)
		s, ok = s[len(digits):], ok && len(digits) >= least && int64(n) < limit
		return int64(n)
	}
	take := func(prefix string) (found bool) {
		s, found = strings.CutPrefix(s, prefix)
		return found
	}
	m.seconds = field(1, 24) * 3600
	if !take(":") {
		return m, false
	}
	m.seconds += field(2, 60) * 60
	if take(":") {
		m.seconds += field(2, 60)
		if take(".") {
			m.fraction, s = decimal.CutDigits(s)
			ok = ok && m.fraction != ""
			m.fraction = strings.TrimRight(m.fraction, "0")
		}
	}
	m.zoned = s != ""
	if east := take("+"); east || take("-") {
		offset := field(2, 24) * 3600
		if take(":") || s != "" {
			offset += field(2, 60) * 60
		}
		if east {
			offset = -offset
		}
		m.seconds += offset
		return m, ok && s == ""
	}
	return m, ok && (s == "" || s == "Z" || s == "z")
}
