package when

import (
	"strings"
	"time"
)

// present reads "now".
func (p *parser) present() (reading, bool) {
	return reading{Span: moment(p.now), relative: true, prose: notInProse}, p.accept("now")
}

// namedDay reads "today", "yesterday" or a weekday, with or without a time.
func (p *parser) namedDay() (r reading, ok bool) {
	switch {
	case p.accept("today"):
		r = p.whole(p.today(), day)
	case p.accept("yesterday"):
		r = p.whole(p.today().shift(-1, day), day)
	default:
		r, ok = p.dayOfWeek()
		if !ok {
			return r, false
		}
	}
	r.relative = true
	return p.withClock(r), true
}

// dayOfWeek reads "monday" or "last monday", the latest before today, or "this monday".
func (p *parser) dayOfWeek() (reading, bool) {
	thisWeek := p.accept("this")
	last := !thisWeek && p.accept("last")
	abbreviated := len(p.word()) == len("mon")
	weekday, ok := p.weekday()
	if !ok {
		return reading{}, false
	}
	date := p.today().floor(week).shift(daysSinceMonday(weekday), day)
	if !thisWeek && !date.Before(p.today().Time) {
		date = date.shift(-1, week)
	}
	r := p.whole(date, day)
	if !thisWeek && !last {
		r.recurs = weekly
		if abbreviated {
			r.prose = afterPreposition
		}
	}
	return r, true
}

func (s *scanner) weekday() (time.Weekday, bool) {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if s.acceptName(d.String()) {
			return d, true
		}
	}
	return 0, false
}

// acceptName takes the name of a month or a weekday, or its first three letters.
func (s *scanner) acceptName(name string) bool {
	text := s.peek().text
	found := strings.EqualFold(text, name) || strings.EqualFold(text, name[:3])
	if found {
		s.at++
	}
	return found
}

// partOfDay reads "this morning", "yesterday evening", "last night" and the like.
func (p *parser) partOfDay() (reading, bool) {
	date := p.today()
	which := p.word()
	if !p.accept("this", "yesterday", "last") {
		return reading{}, false
	}
	if which != "this" {
		date = date.shift(-1, day)
	}
	var from, to time.Duration // after midnight
	switch {
	case which == "last":
		if !p.accept("night") {
			return reading{}, false
		}
		from, to = 18*time.Hour, 30*time.Hour
	case p.accept("morning"):
		from, to = 0, 12*time.Hour
	case p.accept("afternoon"):
		from, to = 12*time.Hour, 18*time.Hour
	case p.accept("evening"):
		from, to = 18*time.Hour, 24*time.Hour
	default:
		return reading{}, false
	}
	zone := p.now.Location()
	span := Span{date.plus(from).in(zone), date.plus(to).in(zone)}
	return reading{Span: span, relative: true}, true
}

// period reads "this week" and "last month", which are the calendar's, and
// "last 3 days", "past week" and "the last month", which end now.
func (p *parser) period(afterThe bool) (reading, bool) {
	which := p.word()
	if !p.accept("this", "last", "past") {
		return reading{}, false
	}
	if which != "this" {
		if parts := p.lengthParts(); len(parts) > 0 {
			return p.endingNow(parts), true
		}
	}
	name := p.word()
	u := unitNamed(name)
	// Neither "last m" nor "last days" says how long.
	if !p.accept("minute", "hour", "day", "week", "month", "year") {
		return reading{}, false
	}
	var r reading
	switch {
	case which == "this" && u < day:
		return reading{}, false
	case which == "this":
		r = p.whole(p.today(), u)
	case which == "last" && !afterThe && u > day:
		r = p.whole(p.today().shift(-1, u), u)
	default:
		r = p.endingNow([]part{{1, u, name}})
	}
	r.relative = true
	return r, true
}

func (p *parser) endingNow(parts []part) reading {
	length, err := sum(parts)
	return reading{Span: Span{length.Before(p.now), p.now}, err: err, length: parts, relative: true}
}

// lengthBack reads "2d" and "2 hours ago", which are moments, and "3 days ago", which is a day.
func (p *parser) lengthBack() (reading, bool) {
	parts := p.lengthParts()
	if len(parts) == 0 {
		return reading{}, false
	}
	length, err := sum(parts)
	r := reading{Span: moment(length.Before(p.now)), err: err, length: parts, relative: true}
	switch {
	case !p.accept("ago"):
		r.prose = notInProse
	case length.rest == 0:
		r.Span = wallOf(r.Start).span(day, p.now.Location())
		r.unit = parts[len(parts)-1].unit
	}
	return r, true
}
