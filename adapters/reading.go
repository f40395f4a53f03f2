package adapters

import (
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A Reading is one pass over a transcript: where it is, and where its events go.
type Reading struct {
	Agent string
	Path  string // empty for a stream or a database
	Yield func(*HistoryEvent, error) bool
	// FilePath returns the path in a file: URI, and anything else as it is. Package
	// history supplies it, so that the hook does not link net/url.
	FilePath func(uri string) string
	// WithDatabase lets a file's parser look into one of the host's databases. It is nil unless Path is set.
	WithDatabase func(path string, use func(DB) error) error
	// CountUnknown, which may be nil, is told what Unknown is.
	CountUnknown func(kind string)

	// Line, Offset and Text are those of the current record. A database's reader
	// sets the last two itself.
	Line, Offset int64
	Text         []byte
	// Resume is the latest checkpoint.
	Resume Position

	Muted   bool // the kept records are being read again, for no events
	Stopped bool // nobody wants more

	kept    map[string]int64
	threads []Thread
}

// A Thread is one agent's side of a conversation; see package transcript.
type Thread interface {
	// Busy reports whether a turn or a call is in progress.
	Busy() bool
	// Flush gives what is held back.
	Flush()
}

// Emit gives an event, at the current record.
func (r *Reading) Emit(e *HistoryEvent) {
	if !r.Muted && !r.Stopped {
		e.Line, e.Resume = r.Line, r.Resume
		r.Stopped = !r.Yield(e, nil)
	}
}

// Fail reports a fault in the current record. Reading goes on.
func (r *Reading) Fail(err error) {
	if !r.Stopped {
		r.Stopped = !r.Yield(&HistoryEvent{Line: r.Line, Resume: r.Resume}, err)
	}
}

// Unknown reports that the current record, or a part of it, is of a kind that the
// reader does not know. A kind that is known to hold nothing of use is not reported.
func (r *Reading) Unknown(kind string) {
	if !r.Muted && r.CountUnknown != nil {
		r.CountUnknown(kind)
	}
}

// Keep says that later records depend on this one, until another takes its
// slot. It is read again, for no events, before reading resumes.
func (r *Reading) Keep(slot string) {
	if r.kept == nil {
		r.kept = map[string]int64{}
	}
	r.kept[slot] = r.Offset
}

// Checkpoint makes the current record the place to resume at, unless a thread is busy.
func (r *Reading) Checkpoint() {
	if !slices.ContainsFunc(r.threads, Thread.Busy) {
		kept := slices.Compact(slices.Sorted(maps.Values(r.kept)))
		r.Resume = Position{Offset: r.Offset, Line: r.Line, Anchor: xxhash.Sum64(r.Text), Context: kept}
	}
}

// Finish gives what the threads are holding back.
func (r *Reading) Finish() {
	for _, t := range r.threads {
		t.Flush()
	}
}

// Track adds a thread to those that Checkpoint and Finish consider.
func (r *Reading) Track(t Thread) { r.threads = append(r.threads, t) }

// Untrack removes a thread to which nothing more will come.
func (r *Reading) Untrack(t Thread) {
	r.threads = slices.DeleteFunc(r.threads, func(other Thread) bool { return other == t })
}
