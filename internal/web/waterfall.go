package web

import (
	"cmp"
	"slices"
	"time"
)

// arrange finds the section's waterfall, and places its bars.
func (s *section) arrange() {
	first, last := slices.IndexFunc(s.Rows, isWork), len(s.Rows)
	if first < 0 {
		s.Before = s.Rows
		return
	}
	for !isWork(s.Rows[last-1]) {
		last--
	}
	s.Before, s.Work, s.After = s.Rows[:first], s.Rows[first:last], s.Rows[last:]
	start, end := extent(s.Work)
	s.Length = end.UnixMilli() - start.UnixMilli()
	placeBars(s.Work, start.UnixMilli(), s.Length)
}

func isWork(r *row) bool { return r.Kind == callRow || r.Kind == subagentRow }

// extent returns the time that rows' bars span, and gives each subagent its own.
func extent(rows []*row) (start, end time.Time) {
	for _, r := range rows {
		if !isWork(r) {
			continue
		}
		if from, to := extent(r.Rows); !from.IsZero() {
			r.At, r.end = earlier(r.At, from), later(r.end, to)
		}
		r.end = later(r.end, r.At)
		if r.Kind == subagentRow {
			r.Duration = r.end.UnixMilli() - r.At.UnixMilli()
		}
		start, end = earlier(cmp.Or(start, r.At), r.At), later(end, r.end)
	}
	return start, end
}

func placeBars(rows []*row, start, length int64) {
	// In thousandths, with room for the shortest bar at the very end.
	const whole, least = 1000, 12
	at := func(t time.Time) int64 { return (t.UnixMilli() - start) * (whole - least) / max(length, 1) }
	for _, r := range rows {
		r.X, r.Width = percent(at(r.At), whole), percent(at(r.end)-at(r.At)+least, whole)
		placeBars(r.Rows, start, length)
	}
}

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
func later(a, b time.Time) time.Time   { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
