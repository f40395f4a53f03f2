// Package history reads what the hosts themselves keep of their sessions:
// transcripts, databases, exports and Agent Host Protocol streams.
//
// It gives the occurrences that the host's hooks would have given, under the
// same session ids, with the host's own times. Injected context and the host's
// boilerplate are left out. Nothing is redacted yet. It never writes to a host's
// files, and in a database it can read only the tables that hold conversations.
//
// A host takes part by setting adapters.Adapter.History.
package history

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/taxonomy"
)

// AHP is the agent of the events in an Agent Host Protocol stream.
const AHP = adapters.AHP

// ErrFormat says that an input is in none of the formats that this package reads.
var ErrFormat = errors.New("not a transcript, database or export of a known agent")

// ErrUnsupported is why the files that Machine.Unsupported lists are left out.
var ErrUnsupported = errors.New("a database of sessions in a format that hookledger does not read")

// An Event is an occurrence in a transcript.
type Event = adapters.HistoryEvent

// A Position is a place in a transcript. The zero Position is the start.
type Position = adapters.Position

// A Transcript is one file, one stream, or one session in a database.
type Transcript struct {
	Agent string
	// Name is the file's path. In a database, # and the session's id follow.
	Name string
	// Session, Subagent and Start are those of the first event. A stream has none of them.
	Session, Subagent string
	Start             time.Time
	// Size is the file's, or the session's share of its database.
	Size     int64
	Modified time.Time
	// Version changes whenever the content does. It is only to be compared.
	Version string

	format *adapters.History
	read   func(ctx context.Context, from Position, r *adapters.Reading) error
}

// Open returns the transcripts in a regular file, whose format it detects. The
// agent, which may be empty, decides between hosts that share a format.
func (m Machine) Open(ctx context.Context, path, agent string) ([]*Transcript, error) {
	return m.open(ctx, path, agent, "")
}

// OpenOwn is Open for a path that Files gave. A file that has no record yet holds no
// transcript, and anything else that is not one is an error that names the cause.
func (m Machine) OpenOwn(ctx context.Context, path, agent string) ([]*Transcript, error) {
	transcripts, err := m.Open(ctx, path, agent)
	if errors.Is(err, ErrFormat) {
		return nil, whyUnreadable(path, agent)
	}
	return transcripts, err
}

// open takes only the one session from a database, if it is named.
func (m Machine) open(ctx context.Context, path, agent, session string) ([]*Transcript, error) {
	f, info, err := transcript.OpenRegular(path)
	if errors.Is(err, transcript.ErrNotRegular) {
		return nil, ErrFormat
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if d, ok := asDatabase(f, m.hosts()); ok {
		return openDatabase(ctx, d, info, session)
	}
	t, err := m.openFile(ctx, f, info, agent)
	if err != nil {
		return nil, err
	}
	return []*Transcript{t}, nil
}

// IsScript reports whether a tool runs a script whose calls the hooks record one by one.
func (t *Transcript) IsScript(tool string) bool { return tool != "" && tool == t.format.ScriptTool }

// Events yields the transcript's events from a position on, in order. An error
// comes with the line at fault, and reading goes on if it can. A last line that
// is still being written is no error. A turn in progress has no end yet.
func (t *Transcript) Events(ctx context.Context, from Position) iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		for e, err := range t.Read(ctx, from, new(UnknownKinds)) {
			if !e.Replayed && !yield(e, err) {
				return
			}
		}
	}
}

// Read is Events, but also yields the events that are replayed, and counts the
// records that the reader does not know.
func (t *Transcript) Read(ctx context.Context, from Position, unknown *UnknownKinds) iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		r := &adapters.Reading{Agent: t.Agent, FilePath: protocol.FilePath}
		r.Yield = func(e *Event, err error) bool {
			e.Replayed = e.Replayed && e.Kind != taxonomy.SessionStart
			if e.Kind == taxonomy.TurnUsage && t.format.ForksKeepIDs {
				e.Data.ResponseID = e.EventID
			}
			return yield(e, err)
		}
		r.CountUnknown = func(kind string) {
			unknown.Add(UnknownKind{Agent: t.Agent, Kind: printableKind(kind), Records: 1, Path: t.Name})
		}
		if err := t.read(ctx, from, r); err != nil {
			r.Fail(err)
		}
	}
}

func readerAt(f io.ReaderAt, offset int64) io.Reader {
	return io.NewSectionReader(f, offset, 1<<62)
}
