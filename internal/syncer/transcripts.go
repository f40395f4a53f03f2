package syncer

import (
	"context"
	"errors"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/base/fsx"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	// transcriptCursor is not in state/, so that deleting that adds no event.
	transcriptCursor = "data/cursors/transcripts"
	// sessionsAtOnce are dealt with before the cursor moves, so that a backlog
	// shrinks even if no one sync gets through it.
	sessionsAtOnce = 100
)

// readTranscripts adds to this origin's sessions what only the hosts' own
// records say, where a hook has reported the end of some work.
func (s *Syncer) readTranscripts(ctx context.Context, settings config.Settings) (added int, err error) {
	saved, _ := fsx.ReadSmall(s.Home.Path(transcriptCursor), 1<<10) // without it, from the start
	w := transcriptWorker{Syncer: s, importer: s.Importer(settings), saved: sinks.Cursor(saved), next: sinks.Cursor(saved)}
	err = s.Ledger.Read(ctx, w.saved, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		w.next = next
		if err := w.note(ctx, batch); err != nil || len(w.changed) < sessionsAtOnce {
			return err
		}
		return w.flush(ctx)
	})
	if err == nil {
		err = w.flush(ctx)
	}
	return w.importer.Counts.Stored + w.importer.Counts.Revised, errors.Join(err, w.failure)
}

type transcriptWorker struct {
	*Syncer
	importer    *importer.Importer
	saved, next sinks.Cursor
	changed     []importer.Session
	failure     error // the first
}

func (w *transcriptWorker) note(ctx context.Context, batch []envelope.HookEventEnvelope) error {
	for i := range batch {
		e := &batch[i]
		if e.Via != "" || e.Revision > 0 || !endsWork(e.Kind) {
			continue
		}
		if origin, err := w.Ledger.Origin(ctx); err != nil {
			return err
		} else if e.Author() != origin {
			continue // its transcript is on another machine, and its path is not to be trusted
		}
		at := slices.IndexFunc(w.changed, func(s importer.Session) bool { return s.ID == e.SessionID && s.Agent == e.Agent })
		if at < 0 {
			at, w.changed = len(w.changed), append(w.changed, importer.Session{Agent: e.Agent, ID: e.SessionID})
		}
		if e.Data.Transcript != "" && e.Kind != taxonomy.SubagentEnd {
			w.changed[at].Transcript = e.Data.Transcript
		}
	}
	return nil
}

// endsWork reports whether a transcript may have something to add after an event.
func endsWork(kind taxonomy.Kind) bool {
	switch kind {
	case taxonomy.TurnEnd, taxonomy.SessionIdle, taxonomy.SessionEnd, taxonomy.SubagentEnd:
		return true
	}
	return false
}

// flush moves on past a session that fails, so that it holds up no other. Its
// next turn tries it again.
func (w *transcriptWorker) flush(ctx context.Context) error {
	if len(w.changed) > 0 && !w.homeless() {
		if err := w.importer.Enrich(ctx, w.changed); w.failure == nil {
			w.failure = err
		}
	}
	if w.changed = nil; ctx.Err() != nil || w.next == w.saved || w.homeless() {
		return ctx.Err()
	}
	w.saved = w.next
	return fsx.WriteFile(w.Home.Path(transcriptCursor), []byte(w.saved))
}
