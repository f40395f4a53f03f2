package importer

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters/history"
)

// A source is a transcript that is being read.
type source struct {
	*history.Transcript
	checkpointName string // empty for a stream
	from           history.Position

	// reached is where the events that have been dealt with end. If one had to be
	// left for another time, the next reading must start no later than left.
	reached history.Position
	left    *history.Position
	// faulty is the place before its first bad line, which may get repaired.
	faulty *history.Position
	// whole says that nothing more can come of it unless it changes.
	whole bool

	unknown history.UnknownKinds

	clock time.Time // the latest time so far, which never runs backwards
}

// changed returns a source for each transcript that has changed since it was read.
func (im *Importer) changed(transcripts []*history.Transcript, enriching *Session) (sources []*source) {
	for _, t := range transcripts {
		name := checkpointName(t.Name, enriching)
		if m := im.loadCheckpoint(name); m.Version == t.Version {
			im.Counts.Unchanged++
		} else {
			sources = append(sources, &source{Transcript: t, checkpointName: name, from: m.Resume, reached: m.Resume})
		}
	}
	return sources
}

func (s *source) isStream() bool { return s.checkpointName == "" }

func (s *source) leave(at history.Position) {
	if s.left == nil || at.Offset < s.left.Offset {
		s.left = &at
	}
}

func (s *source) checkpoint(finished bool) checkpoint {
	m := checkpoint{Resume: s.reached}
	for _, earlier := range [...]*history.Position{s.left, s.faulty} {
		if earlier != nil && earlier.Offset < m.Resume.Offset {
			m.Resume = *earlier
		}
	}
	if finished && s.whole && s.left == nil {
		m.Version = s.Version
	}
	return m
}

// An arrival is an event, or an error, from a source.
type arrival struct {
	*history.Event
	err    error
	source *source
}

func (s *source) arrivals(ctx context.Context) iter.Seq[arrival] {
	return func(yield func(arrival) bool) {
		for e, err := range s.Read(ctx, s.from, &s.unknown) {
			if e.Time.After(s.clock) {
				s.clock = e.Time
			}
			if !yield(arrival{e, err, s}) {
				return
			}
		}
	}
}

// merge yields the events of a session's sources in order of time, so that a
// subagent's come within its parent's turn. A source is open only while it runs.
func merge(ctx context.Context, sources []*source) iter.Seq[arrival] {
	if len(sources) == 1 {
		return sources[0].arrivals(ctx)
	}
	type head struct {
		arrival
		next func() (arrival, bool)
		stop func()
	}
	return func(yield func(arrival) bool) {
		waiting := slices.SortedStableFunc(slices.Values(sources), func(a, b *source) int { return a.Start.Compare(b.Start) })
		var open []*head
		defer func() {
			for _, h := range open {
				h.stop()
			}
		}()
		for len(open)+len(waiting) > 0 {
			var h *head
			if len(open) > 0 {
				h = slices.MinFunc(open, func(a, b *head) int { return a.source.clock.Compare(b.source.clock) })
			}
			if h == nil || len(waiting) > 0 && waiting[0].Start.Before(h.source.clock) {
				h = new(head)
				h.next, h.stop = iter.Pull(waiting[0].arrivals(ctx))
				open = append(open, h)
				waiting = waiting[1:]
			} else if !yield(h.arrival) {
				return
			}
			var more bool
			h.arrival, more = h.next()
			if !more {
				open = slices.DeleteFunc(open, func(other *head) bool { return other == h })
			}
		}
	}
}
