// Package when is the one grammar for times and lengths of time, as people type
// them in flags, settings, addresses and queries. docs/reference/times.md describes it.
//
// An expression names a [Span]. What could mean two things is refused, and the
// error says which two. The hook links this package, so it does no work at start-up.
package when

import (
	"fmt"
	"time"
)

// A Span is the time from Start up to, and not including, End. For a moment
// the two are equal.
type Span struct{ Start, End time.Time }

func moment(t time.Time) Span { return Span{t, t} }

// Parse reads an expression. Days are those of now's zone.
func Parse(text string, now time.Time) (Span, error) {
	r, err := parseWhole(text, now)
	return r.Span, err
}

// Range returns the start of since and the end of until. An empty text gives
// the zero time. An error starts with "since" or "until".
func Range(since, until string, now time.Time) (Span, error) {
	var first, last reading
	var err error
	if since != "" {
		first, err = parseWhole(since, now)
		if err != nil {
			return Span{}, fmt.Errorf("since: %w", err)
		}
	}
	if until != "" {
		last, err = parseWhole(until, now)
		if err != nil {
			return Span{}, fmt.Errorf("until: %w", err)
		}
	}
	if since == "" || until == "" {
		return Span{first.Start, last.End}, nil
	}
	// On a Wednesday, "monday" to "friday" ends on the Friday to come.
	if last.recurs != never && !last.End.After(first.Start) {
		last.Span = last.next()
	}
	reversed := last.Start.Before(first.Start) && !last.End.After(first.Start)
	if reversed {
		return Span{}, fmt.Errorf("until: %q is over before %q begins", until, since)
	}
	return Span{first.Start, last.End}, nil
}

// Cutoff returns the start of an expression before which something is erased.
// It refuses "6m", since whoever meant months would lose everything.
func Cutoff(text string, now time.Time) (time.Time, error) {
	r, err := parseWhole(text, now)
	if err == nil && len(r.length) == 1 && r.length[0].name == "m" {
		return time.Time{}, fmt.Errorf("%q %w", text, minutesOrMonths(r.length[0]))
	}
	return r.Start, err
}

func parseWhole(text string, now time.Time) (reading, error) {
	p := parser{scanner: newScanner(text), now: now}
	r, found := p.expression()
	switch {
	case found && p.done() && r.err != nil:
		return reading{}, fmt.Errorf("%q %w", text, r.err)
	case found && p.done():
		return r, nil
	case found && r.hasClock && p.atLastWord():
		return reading{}, fmt.Errorf("%q ends in an unknown time zone; write UTC, or an offset such as -05:00", text)
	}
	return reading{}, fmt.Errorf(`%q is not a time; write it like 2h, 3d, yesterday, "last week", 2026-01-31 or 2026-01-31T09:00`, text)
}
