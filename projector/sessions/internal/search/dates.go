package search

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/base/terms"
)

const (
	maxDates = 4
	// A date without a year is that date in each of these years, so that no clock is needed.
	firstYear, lastYear = 1970, 2100
	// aftermath is how long, in seconds, a day is still talked about.
	aftermath = 7 * 24 * 60 * 60
)

// A date is the periods that some words of a query stand for, in order.
type date []period

// A period is the Unix times from start up to end.
type period struct{ start, end int64 }

func lasting(start time.Time, u unit) period { return period{start.Unix(), u.after(start, 1).Unix()} }

// closeness is 1 for a time within one of the dates, and half in its aftermath.
func closeness(dates []date, t int64) (best float32) {
	for _, d := range dates {
		i, found := slices.BinarySearchFunc(d, t, func(p period, t int64) int { return cmp.Compare(p.start, t) })
		switch {
		case found || i > 0 && t < d[i-1].end:
			return 1
		case i > 0 && t < d[i-1].end+aftermath:
			best = 0.5
		}
	}
	return best
}

// findDates returns the dates in a query, in now's zone, and the stretches of
// text that name them. If now is zero, only absolute dates are read.
func findDates(text string, words []word, now time.Time) (dates []date, named []word) {
	words = slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.Width > 1 })
	r := dateReader{text: text, words: words, now: now}
	for r.at < len(words) && len(dates) < maxDates {
		d, n := r.absolute()
		if n == 0 && !now.IsZero() {
			d, n = r.relative()
		}
		if n > 0 {
			dates = append(dates, d)
			named = append(named, word{Word: terms.Word{Start: words[r.at].Start, End: words[r.at+n-1].End}})
		}
		r.at += max(n, 1)
	}
	return dates, named
}

// A dateReader looks at words by their distance from the current one. What
// reads a date also returns how many words it took.
type dateReader struct {
	text  string
	words []word
	at    int
	now   time.Time
}

func (r *dateReader) word(i int) string {
	if i += r.at; i < 0 || i >= len(r.words) {
		return ""
	}
	return strings.ToLower(r.words[i].text)
}

func (r *dateReader) is(i int, choices ...string) bool { return slices.Contains(choices, r.word(i)) }

// dashed reports whether only a dash or a slash comes before a word.
func (r *dateReader) dashed(i int) bool {
	if r.word(i) == "" {
		return false
	}
	between := r.text[r.words[r.at+i-1].End:r.words[r.at+i].Start]
	return between == "-" || between == "/"
}

// number returns 0 for anything but a number from least to most.
func number(word string, least, most int) int {
	if n, err := strconv.Atoi(word); err == nil && least <= n && n <= most {
		return n
	}
	return 0
}

func (r *dateReader) year(i int) int { return number(r.word(i), firstYear, lastYear) }

func (r *dateReader) day(i int) int {
	word := r.word(i)
	for _, ending := range []string{"st", "nd", "rd", "th"} {
		word = strings.TrimSuffix(word, ending)
	}
	word, _, _ = strings.Cut(word, "t") // 2026-03-04T09:00
	return number(word, 1, 31)
}

func (r *dateReader) month(i int) int {
	for m, word := 1, r.word(i); m <= 12; m++ {
		if name := strings.ToLower(time.Month(m).String()); word == name || word == name[:3] || word == "sept" && m == 9 {
			return m
		}
	}
	return 0
}

func (r *dateReader) absolute() (date, int) {
	var year, month, day, n int
	switch {
	case r.year(0) > 0:
		if year, n = r.year(0), 1; r.dashed(1) && number(r.word(1), 1, 12) > 0 {
			if month, n = number(r.word(1), 1, 12), 2; r.dashed(2) && r.day(2) > 0 {
				day, n = r.day(2), 3
			}
		}
	case r.day(0) > 0 && r.month(1) > 0:
		day, month, n = r.day(0), r.month(1), 2
	case r.day(0) > 0 && r.is(1, "of") && r.month(2) > 0:
		day, month, n = r.day(0), r.month(2), 3
	case r.month(0) > 0 && r.day(1) > 0:
		day, month, n = r.day(1), r.month(0), 2
	// By itself, "may" or "march" is just a word.
	case r.month(0) > 0 && (r.year(1) > 0 || r.is(-1, "in", "during", "of", "from", "since", "early", "mid", "late", "last")):
		month, n = r.month(0), 1
	default:
		return nil, 0
	}
	if year == 0 && r.year(n) > 0 {
		year, n = r.year(n), n+1
	}
	u := days
	if month == 0 {
		u = years
	} else if day == 0 {
		u = months
	}
	var d date
	for y := cmp.Or(year, firstYear); y <= cmp.Or(year, lastYear); y++ {
		d = append(d, lasting(time.Date(y, time.Month(max(month, 1)), max(day, 1), 0, 0, 0, 0, r.now.Location()), u))
	}
	return d, n
}

func (r *dateReader) relative() (date, int) {
	back := func(u unit, n int) date { return date{lasting(u.after(u.start(r.now), -n), u)} }
	switch {
	case r.is(0, "today"):
		return back(days, 0), 1
	case r.is(0, "yesterday"):
		return back(days, 1), 1
	case r.is(0, "this") && r.is(1, "morning", "afternoon", "evening"):
		return back(days, 0), 2
	case r.is(0, "last") && r.is(1, "night"):
		return back(days, 1), 2
	case r.is(0, "this") && r.unit(1) != "":
		return back(r.unit(1), 0), 2
	case r.is(0, "last") && r.unit(1) != "":
		return back(r.unit(1), 1), 2
	case r.is(0, "past") && r.unit(1) != "":
		return date{{r.unit(1).after(r.now, -1).Unix(), r.now.Unix() + 1}}, 2
	case r.is(0, "last", "past") && r.count(1) > 0 && r.unit(2) != "":
		return date{{r.unit(2).after(r.now, -r.count(1)).Unix(), r.now.Unix() + 1}}, 3
	case r.count(0) > 0 && r.unit(1) != "" && r.is(2, "ago"):
		return back(r.unit(1), r.count(0)), 3
	}
	for n := 1; n <= 7 && r.is(0, "last", "on"); n++ {
		if r.is(1, strings.ToLower(days.after(r.now, -n).Weekday().String())) {
			return back(days, n), 2
		}
	}
	return nil, 0
}

func (r *dateReader) count(i int) int {
	if r.is(i, "a") {
		return 1
	}
	spelled := []string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}
	return max(slices.Index(spelled, r.word(i))+1, number(r.word(i), 1, 999))
}

func (r *dateReader) unit(i int) unit {
	if u := unit(strings.TrimSuffix(r.word(i), "s")); slices.Contains([]unit{days, weeks, months, years}, u) {
		return u
	}
	return ""
}

// A unit is one of the calendar's.
type unit string

const (
	days   unit = "day"
	weeks  unit = "week"
	months unit = "month"
	years  unit = "year"
)

// start returns the start of the unit that t is in. A week starts on Monday.
func (u unit) start(t time.Time) time.Time {
	year, month, day := t.Date()
	switch u {
	case weeks:
		day -= (int(t.Weekday()) + 6) % 7
	case months:
		day = 1
	case years:
		month, day = time.January, 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, t.Location())
}

func (u unit) after(t time.Time, n int) time.Time {
	switch u {
	case weeks:
		return t.AddDate(0, 0, 7*n)
	case months:
		return t.AddDate(0, n, 0)
	case years:
		return t.AddDate(n, 0, 0)
	}
	return t.AddDate(0, 0, n)
}
