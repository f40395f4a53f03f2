package search

import (
	"cmp"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/when"
)

const (
	maxDates = 4
	// aftermath is how long, in seconds, a day is still talked about.
	aftermath = 7 * 24 * 60 * 60
)

// A date is the periods that some words of a query stand for, in order.
type date []period

// A period is the Unix times from start up to end.
type period struct{ start, end int64 }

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

// findDates returns the dates that some of a query's words name, and the
// stretches of text that name them.
func findDates(text string, words []word, now time.Time) (dates []date, named []word) {
	for _, mention := range when.Find(text, now) {
		stretch := word{Word: terms.Word{Start: mention.Start, End: mention.End}}
		amongWords := slices.ContainsFunc(words, func(w word) bool { return w.within(stretch) })
		if mention.Err != nil || !amongWords || len(dates) == maxDates {
			continue
		}
		var d date
		for _, span := range mention.Spans {
			// Turns are dated to the second, so the end is rounded up.
			d = append(d, period{span.Start.Unix(), span.End.Add(time.Second - 1).Unix()})
		}
		dates = append(dates, d)
		named = append(named, stretch)
	}
	return dates, named
}
