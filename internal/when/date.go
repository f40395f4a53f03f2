package when

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

var (
	days = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "2006-1",
		"2 Jan 2006", "2 January 2006", "2. January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006",
		"Mon 2 Jan 2006", "Monday January 2 2006", "Monday 2 January 2006",
	}
	clocks = []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", " 3:04PM", " 3PM", "T150405"}
	zones  = []string{"Z07:00", "", "Z0700", "Z07", " Z07:00", " Z0700"}
)

// date reads text, which is s in capitals, as a day with or without a time.
func date(s, text string, zone *time.Location) (time.Time, error) {
	for _, name := range [...]string{" UTC", " GMT"} {
		if rest, found := strings.CutSuffix(text, name); found {
			text, zone = rest, time.UTC
		}
	}
	if t, ok := parse(text, zone, days...); ok {
		return t, nil
	}
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && seconds >= 1e9 && seconds < 1e10 {
		return time.Unix(seconds, 0).In(zone), nil
	}
	dayFirst, european := parse(text, zone, "2/1/2006", "2-1-2006")
	monthFirst, american := parse(text, zone, "1/2/2006", "1-2-2006")
	switch {
	case european && american && !dayFirst.Equal(monthFirst):
		return time.Time{}, fmt.Errorf("%q could be %s or %s; write it as one of those", s, dayFirst.Format(time.DateOnly), monthFirst.Format(time.DateOnly))
	case european:
		return dayFirst, nil
	case american:
		return monthFirst, nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write it like 2h, 3d, yesterday, 2026-01-31 or 2026-01-31T09:00", s)
}

func parse(text string, zone *time.Location, days ...string) (time.Time, bool) {
	for _, day := range days {
		if t, err := time.ParseInLocation(day, text, zone); err == nil {
			return t, true
		}
		for _, clock := range clocks {
			for _, offset := range zones {
				if t, err := time.ParseInLocation(day+clock+offset, text, zone); err == nil {
					return t, true
				}
			}
		}
	}
	return time.Time{}, false
}
