// Package history reads what the hosts themselves keep of their sessions:
// transcripts, databases, exports and Agent Host Protocol streams.
//
// It gives the occurrences that the host's hooks would have given, under the
// same session ids, with the host's own times. Injected context and the host's
// boilerplate are left out. Nothing is redacted yet. It never writes to a host's
// files, and in a database it can read only the tables that hold conversations.
package history

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/fsx"
)

// AHP is the agent of the events in an Agent Host Protocol stream.
const AHP = "ahp"

// ErrFormat says that an input is in none of the formats that this package reads.
var ErrFormat = errors.New("not a transcript, database or export of a known host")

// An Event is an occurrence in a transcript.
//
// Its kind, turn, subagent, call and EventID name it, whatever its content. It
// may therefore come again, saying more: a reply or a token count that has grown
// since. With no EventID, only its content and time tell it from others.
//
// Time is zero where the format has none. Unique says that the hooks give the
// same id, for a tool event to the call and for any other to the turn, and that
// it names only one in the session.
type Event struct {
	adapters.Occurrence
	// Branch is the git branch at the time, if the host noted it.
	Branch string
	// Line is the line that gave the event, from 1, or 0 in a database.
	Line int64
	// Resume is a place from which reading gives this event and all later ones.
	Resume Position
}

// A Position is a place in a transcript. It holds no content, and may be stored
// as JSON. The zero Position is the start.
type Position struct {
	// Offset grows as reading goes on. The other fields are only to be given back.
	Offset int64 `json:"offset,omitempty"`
	Line   int64 `json:"line,omitempty"`
	// Anchor is a hash of the record at Offset. If that has changed, reading
	// starts again.
	Anchor uint64 `json:"anchor,omitempty"`
	// Context holds the offsets of the earlier records on which later ones depend.
	Context []int64 `json:"context,omitempty"`
}

// A Transcript is one file, one stream, or one session in a database.
type Transcript struct {
	Agent string
	// Name is the file's path. In a database, # and the session's id follow.
	Name string
	// Session and Start are those of the first event. A stream has neither.
	Session string
	Start   time.Time
	// Size is the file's, or the session's share of its database.
	Size     int64
	Modified time.Time
	// Version changes whenever the content does. It is only to be compared.
	Version string

	read func(ctx context.Context, from Position, r *reading) error
}

// Open returns the transcripts in a regular file, whose format it detects. The
// agent, which may be empty, decides between hosts that share a format.
func Open(ctx context.Context, path, agent string) ([]*Transcript, error) {
	return open(ctx, path, agent, "")
}

// open takes only the one session from a database, if it is named.
func open(ctx context.Context, path, agent, session string) ([]*Transcript, error) {
	f, info, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if d, ok := asDatabase(f); ok {
		return openDatabase(ctx, d, info, session)
	}
	t, err := openFile(ctx, f, info, agent)
	if err != nil {
		return nil, err
	}
	return []*Transcript{t}, nil
}

// Events yields the transcript's events from a position on, in order. An error
// comes with the line at fault, and reading goes on if it can. A last line that
// is still being written is no error. A turn in progress has no end yet.
func (t *Transcript) Events(ctx context.Context, from Position) iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		r := &reading{agent: t.Agent, yield: yield}
		if err := t.read(ctx, from, r); err != nil {
			r.fail(err)
		}
	}
}

func openRegular(path string) (*os.File, os.FileInfo, error) {
	// Merely opening a device or a pipe can have an effect.
	if info, err := os.Stat(path); err != nil {
		return nil, nil, err
	} else if !info.Mode().IsRegular() {
		return nil, nil, ErrFormat
	}
	f, err := fsx.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, info, nil
}

func readerAt(f io.ReaderAt, offset int64) io.Reader {
	return io.NewSectionReader(f, offset, 1<<62)
}
