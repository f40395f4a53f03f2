// Package when reads times and durations as people type them.
package when

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

var units = map[string]time.Duration{
	"ms": time.Millisecond, "s": time.Second, "sec": time.Second, "second": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute, "h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"d": day, "day": day, "w": 7 * day, "week": 7 * day, "mo": 30 * day, "month": 30 * day, "y": 365 * day, "year": 365 * day,
}

// Duration reads a positive length of time, such as 90s, 1h30m, 2d or "3 weeks".
func Duration(s string) (time.Duration, error) {
	const digits, longest = "0123456789.", 200 * 365 * day
	var total float64
	for rest := strings.ToLower(strings.Join(strings.Fields(s), "")); rest != ""; {
		afterNumber := strings.TrimLeft(rest, digits)
		n, err := strconv.ParseFloat(rest[:len(rest)-len(afterNumber)], 64)
		rest = strings.TrimLeft(afterNumber, "abcdefghijklmnopqrstuvwxyz")
		name := afterNumber[:len(afterNumber)-len(rest)]
		unit, ok := units[name]
		if !ok {
			unit, ok = units[strings.TrimSuffix(name, "s")]
		}
		if total += n * float64(unit); err != nil || !ok {
			total = 0
			break
		}
	}
	if total < 1 || total > float64(longest) {
		return 0, fmt.Errorf("%q is not a length of time; write it like 30m, 2h, 7d or 3w", s)
	}
	return time.Duration(total), nil
}

// Past reads a moment in the past: a length of time before now, a day by name,
// or a date with or without a time. A day means its start, in now's zone.
func Past(s string, now time.Time) (time.Time, error) {
	text := strings.Join(strings.Fields(strings.ReplaceAll(s, ",", " ")), " ")
	word := strings.TrimSuffix(strings.ToLower(text), " ago")
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch word {
	case "now":
		return now, nil
	case "today":
		return today, nil
	case "yesterday":
		return today.AddDate(0, 0, -1), nil
	}
	for back := 1; back <= 7; back++ {
		t := today.AddDate(0, 0, -back)
		if name := strings.ToLower(t.Weekday().String()); word == name || word == name[:3] || word == "last "+name {
			return t, nil
		}
	}
	if d, err := Duration(strings.Replace(word, "last ", "1", 1)); err == nil {
		return now.Add(-d), nil
	}
	return date(s, strings.ToUpper(text), now.Location())
}
