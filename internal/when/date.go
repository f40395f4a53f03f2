package when

import (
	"errors"
	"fmt"
	"time"
)

// A number by itself is a year only within these.
const firstYear, lastYear = 1970, 2100

var errNoSuchDate = errors.New("is a date that the calendar does not have")

// date reads a day, a month or a year. A day may have its weekday before it, and a time after it.
func (p *parser) date() (reading, bool) {
	weekday, hasWeekday := p.weekday()
	start := p.at
	for _, form := range [...]func() (reading, bool){p.yearFirst, p.yearLast, p.compactDate, p.dayThenMonth, p.monthFirst} {
		p.at = start
		r, ok := form()
		if !ok {
			continue
		}
		if r.unit != day {
			return r, !hasWeekday
		}
		if hasWeekday && r.err == nil && r.Start.Weekday() != weekday {
			r.err = fmt.Errorf("names a %s, but %s is a %s", weekday, r.Start.Format(time.DateOnly), r.Start.Weekday())
		}
		return p.withClock(r), true
	}
	return reading{}, false
}

// dayOf returns the reading of a date, which may not exist.
func (p *parser) dayOf(y, m, d int) reading {
	date := wallDate(y, time.Month(m), d)
	exists := y >= 1000 && int(date.Month()) == m && date.Day() == d
	if !exists {
		return reading{unit: day, err: errNoSuchDate}
	}
	return p.whole(date, day)
}

func (p *parser) monthOf(y, m int) reading {
	if y < 1000 || m < 1 || m > 12 {
		return reading{unit: month, err: errNoSuchDate}
	}
	return p.whole(wallDate(y, time.Month(m), 1), month)
}

// yearFirst reads 2026-01-31, 2026/1/31, 2026.1.31, 2026-01 and 2026.
func (p *parser) yearFirst() (reading, bool) {
	y, ok := p.number(4, 4)
	if !ok {
		return reading{}, false
	}
	separator := p.word()
	if separator == "-" || separator == "/" || separator == "." {
		if m, ok := p.numberAfter(separator, 1, 2); ok {
			if d, ok := p.numberAfter(separator, 1, 2); ok {
				return p.dayOf(y, m, d), true
			}
			return p.monthOf(y, m), separator != "."
		}
	}
	return p.whole(wallDate(y, time.January, 1), year), firstYear <= y && y <= lastYear
}

// yearLast reads 31.01.2026, where the day always comes first, and 31/01/2026
// or 1-31-2026, where the numbers must show which is the day.
func (p *parser) yearLast() (reading, bool) {
	first, ok := p.number(1, 2)
	separator := p.word()
	isSeparator := separator == "." || separator == "/" || separator == "-"
	if !ok || !isSeparator {
		return reading{}, false
	}
	middle, hasMiddle := p.numberAfter(separator, 1, 2)
	y, hasYear := p.numberAfter(separator, 4, 4)
	if !hasMiddle || !hasYear {
		return reading{}, false
	}
	dayFirst, monthFirst := p.dayOf(y, middle, first), p.dayOf(y, first, middle)
	switch {
	case separator == "." || first == middle || monthFirst.err != nil:
		return dayFirst, true
	case dayFirst.err != nil:
		return monthFirst, true
	}
	err := fmt.Errorf("could be %s or %s; write it as one of those",
		dayFirst.Start.Format(time.DateOnly), monthFirst.Start.Format(time.DateOnly))
	return reading{unit: day, err: err}, true
}

// compactDate reads 20260131.
func (p *parser) compactDate() (reading, bool) {
	n, ok := p.number(8, 8)
	r := p.dayOf(n/10000, n/100%100, n%100)
	r.prose = notInProse
	return r, ok
}

// dayThenMonth reads "8 May 2026", "8th of May", "8. May 2026" and "8-May-2026".
func (p *parser) dayThenMonth() (reading, bool) {
	d, ok := p.dayNumber()
	if !ok {
		return reading{}, false
	}
	dashed := p.acceptJoined("-")
	p.acceptJoined(".")
	p.accept("of")
	m, ok := p.monthName()
	if !ok {
		return reading{}, false
	}
	if dashed {
		y, ok := p.numberAfter("-", 4, 4)
		return p.dayOf(y, m, d), ok
	}
	return p.dayInYear(m, d), true
}

// monthFirst reads "May 8th, 2026", "May 8", "May 2026", "May" and "last May".
func (p *parser) monthFirst() (reading, bool) {
	last := p.accept("last")
	m, ok := p.monthName()
	if !ok {
		return reading{}, false
	}
	if !last {
		if d, ok := p.dayNumber(); ok {
			return p.dayInYear(m, d), true
		}
		if y, ok := p.year(); ok {
			return p.monthOf(y, m), true
		}
	}
	y, thisMonth := p.today().Year(), int(p.today().Month())
	if m > thisMonth || last && m == thisMonth {
		y--
	}
	r := p.monthOf(max(y, firstYear), m)
	if last {
		r.relative = true
	} else {
		r.recurs, r.prose = yearly, afterPreposition
	}
	return r, true
}

// dayInYear reads the year after a day and month. Without one, it is the latest such day so far.
func (p *parser) dayInYear(m, d int) reading {
	if y, ok := p.year(); ok {
		return p.dayOf(y, m, d)
	}
	const leapCycle = 8 // years, at most
	thisYear := max(p.today().Year(), firstYear+leapCycle)
	for y := thisYear; y >= thisYear-leapCycle; y-- {
		r := p.dayOf(y, m, d)
		hasBegun := p.now.IsZero() || !r.Start.After(p.now)
		if r.err == nil && hasBegun {
			r.recurs = yearly
			return r
		}
	}
	return reading{unit: day, err: errNoSuchDate}
}

func (s *scanner) year() (int, bool) {
	start := s.at
	y, ok := s.number(4, 4)
	if !ok || y < firstYear || y > lastYear {
		s.at = start
		return 0, false
	}
	return y, true
}

func (s *scanner) dayNumber() (int, bool) {
	d, ok := s.number(1, 2)
	if ok {
		s.acceptJoined("st", "nd", "rd", "th")
	}
	return d, ok
}

func (s *scanner) monthName() (int, bool) {
	if s.accept("sept") {
		return int(time.September), true
	}
	for m := time.January; m <= time.December; m++ {
		if s.acceptName(m.String()) {
			return int(m), true
		}
	}
	return 0, false
}
