package sessions

import (
	"cmp"
	"slices"
	"strings"
)

// A session's order is that of each stream by seq, with the streams merged by
// time. Where times are equal, hooks come before what a transcript adds.

// A cursor marks the last event that was replayed from one stream.
type cursor struct {
	Stream        stream
	Seq, SortTime int64
}

// cursors has one for each of a session's streams. The one that moved last comes last.
type cursors []cursor

func compareStreams(a, b stream) int {
	if a == b {
		return 0
	}
	return cmp.Or(strings.Compare(a.Via, b.Via), strings.Compare(a.Origin, b.Origin))
}

func (c cursors) index(s stream) int {
	return slices.IndexFunc(c, func(other cursor) bool { return other.Stream == s })
}

func (c *cursors) advance(e *event) {
	if i := c.index(e.Stream); i >= 0 {
		*c = slices.Delete(*c, i, i+1)
	}
	*c = append(*c, cursor{e.Stream, e.Seq, e.sortTime})
}

// sortEvents puts events in order, and reports whether they all come after the cursors.
func sortEvents(events []*event, from cursors) (allAfter bool) {
	slices.SortFunc(events, func(a, b *event) int {
		if order := cmp.Or(compareStreams(a.Stream, b.Stream), cmp.Compare(a.Seq, b.Seq)); order != 0 {
			return order
		}
		return cmp.Or(a.At.Compare(b.At), strings.Compare(a.Key, b.Key))
	})
	// Once no stream's clock runs backwards, a stable sort by time is the merge.
	allAfter = true
	for i, e := range events {
		e.sortTime = e.At.UnixMilli()
		if i > 0 && events[i-1].Stream == e.Stream {
			e.sortTime = max(e.sortTime, events[i-1].sortTime)
		} else if j := from.index(e.Stream); j >= 0 {
			e.sortTime = max(e.sortTime, from[j].SortTime)
			allAfter = allAfter && e.Seq > from[j].Seq
		}
	}
	slices.SortStableFunc(events, func(a, b *event) int { return cmp.Compare(a.sortTime, b.sortTime) })
	if len(from) == 0 || len(events) == 0 {
		return allAfter
	}
	last, next := from[len(from)-1], events[0]
	return allAfter && cmp.Or(cmp.Compare(next.sortTime, last.SortTime), compareStreams(next.Stream, last.Stream)) >= 0
}
