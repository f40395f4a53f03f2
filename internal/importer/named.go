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

// A namedCheckpoint says which of a session's events name a transcript, as far as the
// session has been read. Like a checkpoint it only saves time, and gives no path away.
type namedCheckpoint struct {
	Read jsonl.Place `json:"read"`
	Keys []string    `json:"keys"`
}

// A transcriptRef is an event that names a transcript.
type transcriptRef struct {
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
	var m namedCheckpoint
	checkpointPath := im.checkpointPath(checkpointName(im.Home.Path("sessions", target.Agent), &target))
	text, err := fsx.ReadSmall(checkpointPath, 1<<20)
	if err != nil || json.Unmarshal(text, &m) != nil {
		m = namedCheckpoint{}
	}
	var refs []transcriptRef
	observe := func(e *event) {
		path := e.Data.Transcript
		fromOwnHook := e.Via == "" && e.Author() == origin
		if path == "" || !fromOwnHook || slices.ContainsFunc(refs, func(n transcriptRef) bool { return n.path == path }) {
			return
		}
		if len(refs) == maxNamed {
			oldest := max(slices.IndexFunc(refs, func(n transcriptRef) bool { return n.subagents }), 0)
			refs = slices.Delete(refs, oldest, oldest+1)
		}
		ofSubagent := e.SubagentID != "" || e.Kind == taxonomy.SubagentEnd
		refs = append(refs, transcriptRef{strings.Clone(e.IdempotencyKey), strings.Clone(path), ofSubagent})
	}
	known, err := im.Ledger.Lookup(ctx, target.Agent, target.ID, m.Keys...)
	if err != nil {
		return nil, err
	}
	for _, key := range m.Keys {
		if e := known[key]; e != nil {
			observe(e)
		}
	}
	m.Read, err = im.Ledger.From(ctx, target.Agent, target.ID, m.Read, observe)
	if err != nil {
		return nil, err
	}
	m.Keys = nil
	for _, n := range refs {
		m.Keys = append(m.Keys, n.key)
		paths = append(paths, n.path)
	}
	writeCheckpoint(checkpointPath, m)
	return paths, nil
}
