package when

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

// A Length is a positive length of time. Its whole days, weeks, months and
// years are the calendar's, so a day before noon is noon, even if the clocks
// were changed in between.
type Length struct {
	months, days int
	rest         time.Duration
	fixed        time.Duration
}

// ParseLength reads a length of time, such as 90s, 1h30m, 2d or "3 weeks".
func ParseLength(text string) (Length, error) {
	s := newScanner(text)
	parts := s.lengthParts()
	if len(parts) == 0 || !s.done() {
		return Length{}, fmt.Errorf("%q is not a length of time; write it like 30m, 2h, 7d or 3w", text)
	}
	l, err := sum(parts)
	if err != nil {
		return Length{}, fmt.Errorf("%q %w", text, err)
	}
	return l, nil
}

// Duration reads a length of time that is counted from no particular date, such
// as a timeout. A month is then 30 days, and a year 365.
func Duration(text string) (time.Duration, error) {
	l, err := ParseLength(text)
	return l.fixed, err
}

// Before returns the time that lies so long before t.
func (l Length) Before(t time.Time) time.Time { return l.add(t, -1) }

// After returns the time that lies so long after t.
func (l Length) After(t time.Time) time.Time { return l.add(t, 1) }

func (l Length) add(t time.Time, sign int) time.Time {
	if l.months != 0 || l.days != 0 {
		t = wallOf(t).shift(sign*l.months, month).shift(sign*l.days, day).in(t.Location())
	}
	return t.Add(time.Duration(sign) * l.rest)
}

// A part is one number of a length, with its unit.
type part struct {
	count float64
	unit  unit
	name  string // of the unit, as it was written
}

func (s *scanner) lengthParts() (parts []part) {
	for {
		start := s.at
		count, counted := s.count()
		name := s.peek().text
		u := unitNamed(s.word())
		if !counted || u == noUnit {
			s.at = start
			return parts
		}
		s.at++
		parts = append(parts, part{count, u, name})
	}
}

// count takes a decimal number, or a small one that is spelled out.
func (s *scanner) count() (float64, bool) {
	if s.accept("a", "an") {
		return 1, true
	}
	spelled := []string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"}
	if i := slices.Index(spelled, s.word()); i >= 0 {
		s.at++
		return float64(i + 1), true
	}
	whole := s.peek()
	if whole.kind != digits {
		return 0, false
	}
	s.at++
	n, err := strconv.ParseFloat(whole.text+"."+s.fraction(), 64)
	return n, err == nil
}

func unitNamed(name string) unit {
	switch name {
	case "ms":
		return millisecond
	case "s", "sec", "secs", "second", "seconds":
		return second
	case "m", "min", "mins", "minute", "minutes":
		return minute
	case "h", "hr", "hrs", "hour", "hours":
		return hour
	case "d", "day", "days":
		return day
	case "w", "wk", "wks", "week", "weeks":
		return week
	case "mo", "mos", "month", "months":
		return month
	case "y", "yr", "yrs", "year", "years":
		return year
	}
	return noUnit
}

// sum adds the parts up. Like every error of the parser, its own reads on from the quoted text.
func sum(parts []part) (l Length, err error) {
	var total float64
	for _, p := range parts {
		if mayBeMonths(p, parts) {
			return Length{}, minutesOrMonths(p)
		}
		total += p.count * float64(p.unit.fixed())
		l.include(p)
	}
	switch {
	case total < 1:
		return Length{}, errors.New("is not a length of time, since it is zero")
	case total > 200*float64(year.fixed()):
		return Length{}, errors.New("is more than 200 years")
	}
	l.fixed = time.Duration(total)
	return l, nil
}

func (l *Length) include(p part) {
	whole, fraction := math.Modf(p.count)
	switch p.unit {
	case year:
		l.months += 12 * int(whole)
	case month:
		l.months += int(whole)
	case week:
		l.days += 7 * int(whole)
	case day:
		l.days += int(whole)
	default:
		fraction = p.count
	}
	l.rest += time.Duration(fraction * float64(p.unit.fixed()))
}

// mayBeMonths reports whether a part's "m" is in doubt: in 6M and 1y6m, but not in 1H30M.
func mayBeMonths(p part, all []part) bool {
	has := func(u unit) bool { return slices.ContainsFunc(all, func(other part) bool { return other.unit == u }) }
	if has(hour) || has(second) {
		return false
	}
	return p.name == "M" || p.name == "m" && has(year)
}

func minutesOrMonths(p part) error {
	return fmt.Errorf("may be minutes or months; write %[1]vmin or %[1]vmo", p.count)
}
