package syncer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	// transcriptCursor is not in state/, so that deleting that adds no event. The
	// first release had another file, so its sessions are read once more.
	transcriptCursor = "data/cursors/transcripts.json"
	// sessionsAtOnce are dealt with before the cursor moves, so that a backlog
	// shrinks even if no one sync gets through it.
	sessionsAtOnce = 100
)

// readTranscripts adds to this origin's sessions what only the hosts' own
// records say, where a hook has reported a prompt or the end of some work, or a call is open.
func (s *Syncer) readTranscripts(ctx context.Context, settings *home.Settings) (added int, err error) {
	w := transcriptWorker{Syncer: s, importer: s.Importer(settings)}
	w.saved, _ = fsx.ReadSmall(s.Home.Path(transcriptCursor), 16<<20)
	if json.Unmarshal(w.saved, &w.progress) != nil {
		w.progress = transcriptProgress{} // from the start
	}
	err = s.Ledger.ReadHooked(ctx, w.progress.Cursor, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		w.progress.Cursor = next
		if err := w.observe(ctx, batch); err != nil || len(w.changed) < sessionsAtOnce {
			return err
		}
		return w.flush(ctx)
	})
	if err == nil {
		for _, open := range w.progress.Open {
			w.session(open.Agent, open.ID)
		}
		w.progress.Open.dropAbandoned(time.Now())
		err = w.flush(ctx)
	}
	return w.importer.Counts.Stored + w.importer.Counts.Revised, errors.Join(err, w.firstErr)
}

// A transcriptProgress is how far the worker has come.
type transcriptProgress struct {
	Cursor sinks.Cursor `json:"cursor"`
	Open   openCalls    `json:"open_calls,omitempty"`
}

type transcriptWorker struct {
	*Syncer
	importer *importer.Importer
	progress transcriptProgress
	saved    []byte // the progress, as it is on disk
	changed  []importer.Session
	firstErr error
}

func (w *transcriptWorker) observe(ctx context.Context, batch []envelope.HookEventEnvelope) error {
	for i := range batch {
		e := &batch[i]
		worthReading := e.Via == "" && transcriptMayAdd(e.Kind)
		isCall := e.Kind == taxonomy.ToolBefore || e.Kind == taxonomy.ToolAfter
		if e.Revision > 0 || !worthReading && !isCall {
			continue
		}
		if origin, err := w.Ledger.Origin(ctx); err != nil {
			return err
		} else if e.Author() != origin {
			continue // its transcript is on another machine, and its path is not to be trusted
		}
		w.progress.Open.observe(e)
		if !worthReading {
			continue
		}
		changed := w.session(e.Agent, e.SessionID)
		if e.Data.Transcript != "" && e.Kind != taxonomy.SubagentEnd {
			changed.Transcript = e.Data.Transcript
		}
	}
	return nil
}

// session returns a session's entry among the changed ones, which it adds if need be.
func (w *transcriptWorker) session(agent, id string) *importer.Session {
	at := slices.IndexFunc(w.changed, func(s importer.Session) bool { return s.ID == id && s.Agent == agent })
	if at < 0 {
		at = len(w.changed)
		w.changed = append(w.changed, importer.Session{Agent: agent, ID: id})
	}
	return &w.changed[at]
}

// transcriptMayAdd reports whether a transcript may have something to add after an event.
// Of a prompt it may say that no person typed it, which memory must know before the turn ends.
func transcriptMayAdd(kind taxonomy.Kind) bool {
	switch kind {
	case taxonomy.PromptSubmit, taxonomy.TurnEnd, taxonomy.SessionIdle, taxonomy.SessionEnd, taxonomy.SubagentEnd:
		return true
	}
	return false
}

// flush moves on past a session that fails, so that it holds up no other. Its
// next turn tries it again.
func (w *transcriptWorker) flush(ctx context.Context) error {
	if len(w.changed) > 0 && !w.homeIsMissing() {
		if err := w.importer.Enrich(ctx, w.changed); w.firstErr == nil {
			w.firstErr = err
		}
	}
	w.changed = nil
	progress, err := json.Marshal(w.progress)
	if err != nil {
		return err
	}
	unchanged := w.progress.Cursor == "" || bytes.Equal(progress, w.saved)
	if ctx.Err() != nil || unchanged || w.homeIsMissing() {
		return ctx.Err()
	}
	w.saved = progress
	return fsx.WriteFile(w.Home.Path(transcriptCursor), progress)
}
