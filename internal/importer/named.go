package importer

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// maxNamed is how many of the paths that a session's hooks gave are tried at each turn.
const maxNamed = 8

// A namedMark says which of a session's events name a transcript, as far as the
// session has been read. Like a mark it only saves time, and gives no path away.
type namedMark struct {
	Read jsonl.Place `json:"read"`
	Keys []string    `json:"keys"`
}

// A naming is an event that names a transcript.
type naming struct {
	key, path string
	subagents bool
}

// locate finds a session's transcripts, and returns the paths that led to them.
// The end of a turn usually names one. Otherwise any earlier event may have.
func (im *Importer) locate(ctx context.Context, target Session) (found []*history.Transcript, hints []string, err error) {
	if target.Transcript != "" {
		hints = []string{target.Transcript}
	}
	found = im.machine().Session(ctx, target.Agent, target.ID, hints...)
	if len(found) > 0 {
		return found, hints, nil
	}
	named, err := im.namedTranscripts(ctx, target)
	more := slices.DeleteFunc(named, func(path string) bool { return path == target.Transcript })
	if err != nil || len(more) == 0 {
		return nil, nil, err
	}
	hints = append(hints, more...)
	return im.machine().Session(ctx, target.Agent, target.ID, hints...), hints, nil
}

// namedTranscripts returns the paths that this origin's hooks gave in a session.
// It reads only the events that have come since it was last called.
func (im *Importer) namedTranscripts(ctx context.Context, target Session) (paths []string, err error) {
	origin, err := im.Ledger.Origin(ctx)
	if err != nil {
		return nil, err
	}
	var m namedMark
	markPath := im.markPath(markName(im.Home.Path("sessions", target.Agent), &target))
	text, err := fsx.ReadSmall(markPath, 1<<20)
	if err != nil || json.Unmarshal(text, &m) != nil {
		m = namedMark{}
	}
	var namings []naming
	note := func(e *event) {
		path := e.Data.Transcript
		if path == "" || e.Via != "" || e.Author() != origin || slices.ContainsFunc(namings, func(n naming) bool { return n.path == path }) {
			return
		}
		if len(namings) == maxNamed {
			oldest := max(slices.IndexFunc(namings, func(n naming) bool { return n.subagents }), 0)
			namings = slices.Delete(namings, oldest, oldest+1)
		}
		namings = append(namings, naming{strings.Clone(e.IdempotencyKey), strings.Clone(path), e.SubagentID != "" || e.Kind == taxonomy.SubagentEnd})
	}
	known, err := im.Ledger.Lookup(ctx, target.Agent, target.ID, m.Keys...)
	if err != nil {
		return nil, err
	}
	for _, key := range m.Keys {
		if e := known[key]; e != nil {
			note(e)
		}
	}
	m.Read, err = im.Ledger.From(ctx, target.Agent, target.ID, m.Read, note)
	if err != nil {
		return nil, err
	}
	m.Keys = nil
	for _, n := range namings {
		m.Keys, paths = append(m.Keys, n.key), append(paths, n.path)
	}
	writeMark(markPath, m)
	return paths, nil
}
