package when

import (
	"errors"
	"fmt"
	"strconv"
	"time"
)

// unixTime reads seconds since 1970, which have ten digits in our age.
func (p *parser) unixTime() (reading, bool) {
	seconds, ok := p.number(10, 10)
	t := time.Unix(int64(seconds), 0).In(p.now.Location())
	return reading{Span: moment(t), prose: notInProse}, ok
}

// clockToday reads a time with no day.
func (p *parser) clockToday() (reading, bool) {
	r := p.withClock(p.whole(p.today(), day))
	r.relative, r.prose = true, notInProse
	return r, r.hasClock
}

// withClock reads the time and the zone that may follow a day.
func (p *parser) withClock(r reading) reading {
	date := wallOf(r.Start).floor(day)
	sinceMidnight, hasClock := p.clock()
	zone, hasZone := p.zone(hasClock)
	if r.err != nil || !hasClock && !hasZone {
		return r
	}
	r.recurs = never
	if !hasClock {
		r.Span = date.span(day, zone)
		return r
	}
	r.hasClock, r.unit = true, noUnit
	instants := date.plus(sinceMidnight).instants(zone)
	switch len(instants) {
	case 0:
		r.err = errors.New("is a time that the clocks skipped when they were put forward; write an offset after it, or UTC")
	case 1:
		r.Span = moment(instants[0])
	default:
		r.err = fmt.Errorf("could be %s or %s, since the clocks were put back; write it as one of those",
			instants[0].Format(time.RFC3339), instants[1].Format(time.RFC3339))
	}
	return r
}

// clock reads 09:05, T09:05:00.250, T090500, "at 9:05 pm" and 9pm, as the time since midnight.
func (s *scanner) clock() (time.Duration, bool) {
	start := s.at
	h, m, sec, ok := s.clockNumbers()
	inRange := h <= 23 && m <= 59 && sec < time.Minute
	if !ok || !inRange {
		s.at = start
		return 0, false
	}
	return time.Duration(h)*time.Hour + time.Duration(m)*time.Minute + sec, true
}

func (s *scanner) clockNumbers() (h, m int, sec time.Duration, ok bool) {
	if s.acceptJoined("t") {
		if n, ok := s.number(6, 6); ok {
			return n / 10000, n / 100 % 100, s.withFraction(n % 100), true
		}
	}
	s.accept("at")
	h, ok = s.number(1, 2)
	if !ok {
		return 0, 0, 0, false
	}
	m, hasMinutes := s.numberAfter(":", 2, 2)
	if seconds, ok := s.numberAfter(":", 2, 2); ok {
		sec = s.withFraction(seconds)
	}
	onDial := 1 <= h && h <= 12
	switch {
	case s.accept("am"):
		return h % 12, m, sec, onDial
	case s.accept("pm"):
		return h%12 + 12, m, sec, onDial
	}
	return h, m, sec, hasMinutes
}

// withFraction reads the decimals that may follow whole seconds.
func (s *scanner) withFraction(seconds int) time.Duration {
	nanoseconds, _ := strconv.Atoi((s.fraction() + "000000000")[:9]) // nine digits always fit
	return time.Duration(seconds)*time.Second + time.Duration(nanoseconds)
}

// zone reads UTC or GMT and, after a time, Z or an offset. Without one it gives now's zone.
func (p *parser) zone(afterClock bool) (*time.Location, bool) {
	if p.accept("utc", "gmt") || afterClock && p.accept("z") {
		return time.UTC, true
	}
	start := p.at
	if afterClock {
		if offset, ok := p.offset(); ok {
			return time.FixedZone("", offset), true
		}
	}
	p.at = start
	return p.now.Location(), false
}

// offset reads +01, +01:00 or +0100, as seconds.
func (s *scanner) offset() (int, bool) {
	sign := 1
	if s.accept("-") {
		sign = -1
	} else if !s.accept("+") {
		return 0, false
	}
	n, ok := s.number(4, 4)
	h, m := n/100, n%100
	if !ok {
		h, ok = s.number(2, 2)
		m, _ = s.numberAfter(":", 2, 2)
	}
	return sign * (h*60 + m) * 60, ok && h < 24 && m < 60
}
