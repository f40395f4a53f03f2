package when

import "time"

// A unit is a unit of time, from the shortest to the longest.
type unit int

const (
	noUnit unit = iota
	millisecond
	second
	minute
	hour
	day
	week
	month
	year
)

// fixed returns the unit's length where there is no calendar to count in.
func (u unit) fixed() time.Duration {
	const fixedDay = 24 * time.Hour
	return [...]time.Duration{
		millisecond: time.Millisecond, second: time.Second, minute: time.Minute, hour: time.Hour,
		day: fixedDay, week: 7 * fixedDay, month: 30 * fixedDay, year: 365 * fixedDay,
	}[u]
}

// A wall is what a calendar and a clock on the wall show, in no zone. It is
// held as a time in UTC, where every day has 24 hours.
type wall struct{ time.Time }

func wallDate(y int, m time.Month, d int) wall { return wall{time.Date(y, m, d, 0, 0, 0, 0, time.UTC)} }

func wallOf(t time.Time) wall {
	_, offset := t.Zone()
	return wall{t.UTC().Add(time.Duration(offset) * time.Second)}
}

func (w wall) plus(d time.Duration) wall { return wall{w.Add(d)} }

// shift adds whole days, weeks, months or years. A day that the month lacks
// becomes its last: a month before 31 March is 28 February.
func (w wall) shift(n int, u unit) wall {
	switch u {
	case week:
		return w.shift(7*n, day)
	case year:
		return w.shift(12*n, month)
	case month:
		shifted := w.AddDate(0, n, 0)
		if shifted.Day() != w.Day() {
			shifted = shifted.AddDate(0, 0, -shifted.Day())
		}
		return wall{shifted}
	default:
		return wall{w.AddDate(0, 0, n)}
	}
}

// floor returns the start of the day, week, month or year. A week starts on Monday.
func (w wall) floor(u unit) wall {
	y, m, d := w.Date()
	switch u {
	case week:
		return wallDate(y, m, d-daysSinceMonday(w.Weekday()))
	case month:
		return wallDate(y, m, 1)
	case year:
		return wallDate(y, time.January, 1)
	default:
		return wallDate(y, m, d)
	}
}

// StartOfDay returns the first moment of the day that is so many after t's, in t's zone.
// Unlike time.Date, it stays on that day where the clocks skip midnight.
func StartOfDay(t time.Time, daysLater int) time.Time {
	return wallOf(t).floor(day).shift(daysLater, day).in(t.Location())
}

func daysSinceMonday(d time.Weekday) int { return (int(d) + 6) % 7 }

// span returns the whole day, week, month or year that w is in.
func (w wall) span(u unit, zone *time.Location) Span {
	start := w.floor(u)
	return Span{start.in(zone), start.shift(1, u).in(zone)}
}

// instants returns the times at which a zone's clocks show w, in order. Where
// the clocks are changed there may be none, or two.
func (w wall) instants(zone *time.Location) (found []time.Time) {
	for _, near := range [...]time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := w.Add(near).In(zone).Zone()
		t := w.Add(-time.Duration(offset) * time.Second).In(zone)
		isNew := len(found) == 0 || !found[0].Equal(t)
		if isNew && wallOf(t).Equal(w.Time) {
			found = append(found, t)
		}
	}
	return found
}

// in returns the first time at which a zone's clocks show w. If they skip it,
// it is the time at which they would have shown it.
func (w wall) in(zone *time.Location) time.Time {
	if found := w.instants(zone); len(found) > 0 {
		return found[0]
	}
	_, offsetBefore := w.Add(-24 * time.Hour).In(zone).Zone()
	return w.Add(-time.Duration(offsetBefore) * time.Second).In(zone)
}
