package dream

import (
	"cmp"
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
// events are recorded. One host's failure holds up no other, so those are
// returned apart from an error that ends the run.
func (w *Worker) extract(ctx context.Context, until time.Time) (failures, err error) {
	var q queue
	if err := w.State.Load(queueFile, &q); err != nil {
		return nil, err
	}
	failed := map[string]bool{}
	for changed := false; ; changed = true {
		// Scan each time, since a sync that started meanwhile has left its turns to this one.
		before := q.Cursor
		err := w.scan(ctx, &q)
		if changed || q.Cursor != before {
			err = errors.Join(err, w.State.Save(queueFile, &q))
		}
		usage, usageErr := w.Usage()
		if err := cmp.Or(err, usageErr); err != nil {
			return failures, err
		}
		// Spare each sync the work of making a batch that cannot be sent.
		isReady := func(agent string) bool {
			host, _ := w.Route(agent)
			return !failed[host] && w.IsReady(&usage, host)
		}
		s, keys := q.next(w.Settings.Model.EveryTurns, w.Now(), isReady)
		if s == nil || w.Now().After(until) {
			return failures, nil
		}
		err = w.extractFrom(ctx, &q, s, keys)
		if errors.Is(err, model.ErrResting) || ctx.Err() != nil {
			return failures, errors.Join(err, w.State.Save(queueFile, &q))
		}
		if err != nil {
			host, _ := w.Route(s.Agent)
			failed[host] = true
			failures = errors.Join(failures, err)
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
	var text string
	request := batch.Request()
	request.Agent = s.Agent
	err = w.Ask(ctx, request, func(reply model.Reply) error {
		text = reply.Text
		_, err := batch.Events(text)
		return err
	})
	if model.IsInputError(err) {
		u, _ := w.Usage() // the call has just read it
		host, _ := w.Route(s.Agent)
		q.strike(s, sent, w.Now(), u.Of(host).LastGood)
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
		return current.Events(text) // the user may have reviewed a suggestion meanwhile
	})
	if err == nil && !stale {
		q.remove(s, sent)
	}
	return err
}

// stillCaptured applies today's rules, the repository's own included, which may
// be stricter than when the turn was recorded.
func (w *Worker) stillCaptured(e envelope.HookEventEnvelope) bool {
	options := w.Settings.Options(func(error) {}) // hooks and doctor report a repository's broken file
	return options.Review(&e, normalize.Locate(options.Files, e.Cwd)) == hookledger.CaptureFull
}

func keysOf(b *Batch) (keys []string) {
	for _, t := range b.Turns {
		keys = append(keys, t.Key)
	}
	return keys
}

// batch makes a batch of the turns that are in the first one's project, as far as they fit. It names
// those that are never to be sent: read already, gone, or not to be learned from.
func (w *Worker) batch(ctx context.Context, s *session, keys []string) (b *Batch, dropped []string, err error) {
	b = &Batch{Episode: memory.Episode{Agent: s.Agent, SessionID: s.ID}}
	words, elsewhere := map[string]string{}, map[string]bool{}
	prompts := jsonl.Query{Agent: s.Agent, Session: s.ID, Kinds: []taxonomy.Kind{taxonomy.PromptSubmit, taxonomy.TurnEnd}}
	err = w.Ledger.Events(ctx, prompts, func(e *envelope.HookEventEnvelope) error {
		isWanted := slices.Contains(keys, e.IdempotencyKey) && w.stillCaptured(*e)
		w.Settings.Rename(e)
		switch {
		case !isWanted:
		case len(words) > 0 && e.Project != b.Episode.Project:
			elsewhere[e.IdempotencyKey] = true
		default:
			b.Episode.Project = e.Project
			if OwnWords(e, w.Settings.Memory.Headless) != "" {
				words[e.IdempotencyKey] = memory.TypedText(e, w.Settings.Memory.Headless)
			}
		}
		return nil
	})
	// A summary is the record that its turns were read.
	summaries := jsonl.Query{Agent: taxonomy.Product, Session: s.ID, Kinds: []taxonomy.Kind{taxonomy.MemorySummary}}
	err = errors.Join(err, w.Ledger.Events(ctx, summaries, func(e *envelope.HookEventEnvelope) error {
		for _, key := range e.Data.Targets {
			delete(words, key)
		}
		if w.Settings.Names().Of(e) == b.Episode.Project {
			b.SummaryKey = e.IdempotencyKey
		}
		return nil
	}))
	if err == nil && len(words) > 0 {
		err = w.withStore(ctx, func(store *memory.Store, tx *sql.Tx) (err error) {
			b.Store = store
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
	b.fit()
	return b, slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return elsewhere[key] || slices.Contains(kept, key) }), nil
}
