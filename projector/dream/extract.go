package dream

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// extract drains the queue, a batch at a time. A turn leaves it only once its
// events are recorded.
func (w *Worker) extract(ctx context.Context, until time.Time) error {
	var q queue
	if err := loadState(w.home, queueFile, &q); err != nil {
		return err
	}
	for changed := false; ; changed = true {
		// Scan each time, since a sync that started meanwhile has left its turns to this one.
		before := q.Cursor
		err := w.scan(ctx, &q)
		if changed || q.Cursor != before {
			err = errors.Join(err, saveState(w.home, queueFile, &q))
		}
		s, keys := q.next(w.config.Model.EveryTurns, w.Now())
		if err != nil || s == nil || w.Now().After(until) {
			return err
		}
		// Spare each sync the work of making a batch that cannot be sent.
		if u, err := w.Usage(); err != nil || w.Now().Before(u.Until) {
			return err
		}
		if err := w.extractFrom(ctx, &q, s, keys); err != nil {
			return errors.Join(err, saveState(w.home, queueFile, &q))
		}
	}
}

func (w *Worker) extractFrom(ctx context.Context, q *queue, s *session, keys []string) error {
	batch, dropped, err := w.batch(ctx, s, keys)
	q.remove(s, dropped)
	if err != nil || len(batch.Turns) == 0 {
		return err
	}
	sent := keysOf(batch)
	var events []adapters.Occurrence
	err = w.ask(ctx, batch.Request(), func(reply model.Reply) (err error) {
		events, err = batch.Events(reply.Text)
		return err
	})
	if isInputError(err) {
		u, _ := w.Usage() // the call has just read it
		q.strike(s, sent, w.Now(), u.LastGood)
	}
	if err != nil {
		return err
	}
	var stale bool
	err = w.Commit(ctx, func() ([]adapters.Occurrence, error) {
		// What was purged or forgotten during the call must not come back in the reply.
		current, _, err := w.batch(ctx, s, sent)
		stale = !slices.Equal(keysOf(current), sent) || current.Episode.Summary != batch.Episode.Summary
		if stale || err != nil {
			return nil, err
		}
		return events, nil
	})
	if err == nil && !stale {
		q.remove(s, sent)
	}
	return err
}

// stillCaptured applies today's rules, the repository's own included, which may
// be stricter than when the turn was recorded.
func (w *Worker) stillCaptured(e envelope.HookEventEnvelope) bool {
	options := w.config.Options(func(error) {}) // hooks and doctor report a repository's broken file
	return options.Review(&e, normalize.Locate(options.Files, e.Cwd)) == hookledger.CaptureFull
}

func keysOf(b *Batch) (keys []string) {
	for _, t := range b.Turns {
		keys = append(keys, t.Key)
	}
	return keys
}

// batch makes a batch of the turns that are in the first one's project. It names
// those that are never to be sent: read already, gone, or not to be learned from.
func (w *Worker) batch(ctx context.Context, s *session, keys []string) (b *Batch, dropped []string, err error) {
	b = &Batch{Episode: memory.Episode{Agent: s.Agent, SessionID: s.ID}}
	words, elsewhere := map[string]string{}, map[string]bool{}
	prompts := jsonl.Query{Agent: s.Agent, Session: s.ID, Kinds: []taxonomy.Kind{taxonomy.PromptSubmit, taxonomy.TurnEnd}}
	err = w.Ledger.Events(ctx, prompts, func(e *envelope.HookEventEnvelope) error {
		isWanted := slices.Contains(keys, e.IdempotencyKey) && w.stillCaptured(*e)
		w.config.Rename(e)
		switch {
		case !isWanted:
		case len(words) > 0 && e.Project != b.Episode.Project:
			elsewhere[e.IdempotencyKey] = true
		default:
			b.Episode.Project = e.Project
			words[e.IdempotencyKey] = OwnWords(e, w.config.Memory.Headless)
		}
		return nil
	})
	// A summary is the record that its turns were read.
	summaries := jsonl.Query{Agent: taxonomy.Product, Session: s.ID, Kinds: []taxonomy.Kind{taxonomy.MemorySummary}}
	err = errors.Join(err, w.Ledger.Events(ctx, summaries, func(e *envelope.HookEventEnvelope) error {
		for _, key := range e.Data.Targets {
			delete(words, key)
		}
		if w.config.Names().Of(e) == b.Episode.Project {
			b.SummaryKey = e.IdempotencyKey
		}
		return nil
	}))
	if err == nil && len(words) > 0 {
		err = w.withStore(ctx, func(store *memory.Store, tx *sql.Tx) (err error) {
			b.Episode, b.Turns, err = store.Episode(ctx, tx, b.Episode.Project, s.Agent, s.ID)
			return err
		})
	}
	if err != nil {
		return b, nil, err
	}
	b.Turns = slices.DeleteFunc(b.Turns, func(t memory.Turn) bool { return words[t.Key] == "" })
	for i := range b.Turns {
		b.Turns[i].Prompt = words[b.Turns[i].Key]
	}
	kept := keysOf(b)
	return b, slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return elsewhere[key] || slices.Contains(kept, key) }), nil
}
