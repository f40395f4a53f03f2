package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// An importedSession holds a session's events from transcripts, for matching hook events
// that are imported after them. Matching works as in the other order, but here it is the
// hook event that is not stored again.
type importedSession struct {
	items   []*item         // those that no firing has been found to be
	counted map[string]bool // the turns that have token counts
	// purged is the time of the session's latest purge, if one took a transcript's events.
	purged time.Time
}

// mayBePurged reports whether a firing may be one of the purged events. One with
// a turn's id has been judged by that.
func (t *importedSession) mayBePurged(e *event) bool {
	hasOwnTime := !e.OccurredAt.Equal(e.CapturedAt)
	mayPrecedePurge := !hasOwnTime || !e.OccurredAt.After(t.purged)
	return !t.purged.IsZero() && e.TurnID == "" && mayPrecedePurge
}

// dropImported takes the firings out of the batch that a transcript has given
// already, keeping only their payloads, and fits the rest in among its events.
func (im *Importer) dropImported(ctx context.Context) error {
	firings := map[sessionName][]*event{}
	for i := range im.batch {
		if e := &im.batch[i]; im.sources[i].purpose == firing {
			name := sessionName{e.Agent, e.SessionID}
			firings[name] = append(firings[name], e)
		}
	}
	repeated := map[*event]bool{}
	var revisions []*event
	for name, events := range firings {
		t, err := im.importedSessionOf(ctx, name)
		if err != nil {
			return fmt.Errorf("read the ledger: %w", err)
		}
		for _, e := range events {
			repeated[e] = t.mayBePurged(e)
		}
		if len(t.items) == 0 {
			continue
		}
		more, err := im.withPayloads(ctx, name, t.match(events, repeated))
		if err != nil {
			return fmt.Errorf("read the ledger: %w", err)
		}
		revisions = append(revisions, more...)
	}
	dropped := im.dropFromBatch(func(i int) bool { return repeated[&im.batch[i]] })
	im.Counts.Duplicates += dropped - len(revisions)
	for _, e := range revisions {
		im.queue(e, provenance{purpose: revising})
	}
	return nil
}

// withPayloads returns revisions that give a transcript's events, by key, the
// payloads and durations of their firings.
func (im *Importer) withPayloads(ctx context.Context, name sessionName, firings map[string]*event) (revisions []*event, err error) {
	keys := slices.Sorted(maps.Keys(firings))
	stored, err := im.Ledger.Lookup(ctx, name.agent, name.id, keys...)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		e, fired := stored[key], firings[key]
		if e == nil || e.Partial {
			continue
		}
		hasPayload := len(e.Raw) > 0 || e.Blob.SHA256 != ""
		if hasPayload || len(fired.Raw) == 0 {
			continue
		}
		e.Raw, e.NativeEvent = fired.Raw, fired.NativeEvent
		e.Data.Tool.DurationMS = cmp.Or(fired.Data.Tool.DurationMS, e.Data.Tool.DurationMS)
		im.markRevised(e)
		revisions = append(revisions, e)
	}
	return revisions, nil
}

func (im *Importer) importedSessionOf(ctx context.Context, name sessionName) (*importedSession, error) {
	if t := im.importedSession[name]; t != nil {
		return t, nil
	}
	if im.importedSession == nil {
		im.importedSession = map[sessionName]*importedSession{}
	}
	t := &importedSession{counted: map[string]bool{}}
	query := jsonl.Query{Agent: name.agent, Session: name.id}
	err := im.Ledger.Tombstones(ctx, query, func(e *event) (err error) {
		if e.Via == envelope.ViaHistory && t.purged.IsZero() {
			t.purged, err = im.Ledger.PurgedAt(name.agent, name.id)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = im.Ledger.Events(ctx, query, func(e *event) error {
		switch {
		case e.Via != envelope.ViaHistory:
		case e.Kind == taxonomy.TurnUsage:
			t.counted[strings.Clone(e.TurnID)] = true
		default:
			t.items = append(t.items, storedItem(e))
		}
		return nil
	})
	markUniqueCalls(t.items)
	im.importedSession[name] = t
	return t, err
}

// match marks the firings that the transcript has too as repeated. It returns them by the keys
// of the transcript's events, but for those that were marked before.
func (t *importedSession) match(firings []*event, repeated map[*event]bool) map[string]*event {
	byKey := map[string]*event{}
	var h hooks
	for _, e := range firings {
		h.observe(e, false)
	}
	h.match(t.items, t.items)
	twins, turns, at := t.matches() // at becomes the time of the latest firing that the transcript has too
	for i, e := range firings {
		r := h.records[i]
		turn, known := turns[r.turn]
		switch twin := twins[r]; {
		case twin != nil:
			if !repeated[e] {
				byKey[twin.e.IdempotencyKey] = e
			}
			repeated[e], at = true, twin.e.OccurredAt
		case e.Kind == taxonomy.TurnUsage && t.counted[turn]:
			repeated[e] = true
		case !at.IsZero() && (known || r.turn == nil):
			// Without a time of its host's, it would stand after everything.
			if e.OccurredAt.Equal(e.CapturedAt) {
				e.OccurredAt = at
			}
			if known && e.SubagentID == "" {
				e.TurnID = turn
				e.Trace = envelope.NewTrace(e, "")
			}
		}
	}
	t.items = slices.DeleteFunc(t.items, func(it *item) bool { return it.match != nil })
	return byKey
}

// matches returns the item that each matched hook record is, the transcript's id for
// each of the hooks' turns, and the time of the first match.
func (t *importedSession) matches() (twins map[*record]*item, turnIDs map[*hookTurn]string, first time.Time) {
	twins, turnIDs = map[*record]*item{}, map[*hookTurn]string{}
	for _, it := range t.items {
		if it.match != nil {
			twins[it.match] = it
			if first.IsZero() {
				first = it.e.OccurredAt
			}
		}
		if turn := it.turn.hooked(); turn != nil && turnIDs[turn] == "" && it.e.SubagentID == "" {
			turnIDs[turn] = it.e.TurnID
		}
	}
	return twins, turnIDs, first
}
