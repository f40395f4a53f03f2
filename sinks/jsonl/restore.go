package jsonl

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// A tombstone keeps a purged event out. But a session that has lost lines may
// have lost tombstones too, and a purge after the loss could leave none for the
// lost events. A backup must restore neither.

type appender func(context.Context, []envelope.HookEventEnvelope) ([]sinks.Result, error)

// appendUnpurged reports such events as duplicates, as it would if they had their tombstones.
func (l *Ledger) appendUnpurged(ctx context.Context, batch []envelope.HookEventEnvelope, appendAll appender) ([]sinks.Result, error) {
	purged, err := l.lostAndPurged(ctx, batch)
	if err != nil {
		return nil, err
	}
	if len(purged) == 0 {
		return appendAll(ctx, batch)
	}
	var rest []envelope.HookEventEnvelope
	for i := range batch {
		if !purged[i] {
			rest = append(rest, batch[i])
		}
	}
	results, err := appendAll(ctx, rest)
	if err != nil {
		return nil, err
	}
	for i := range batch {
		if purged[i] {
			results = slices.Insert(results, i, sinks.Result{Outcome: sinks.Duplicate})
		}
	}
	return results, nil
}

// lostAndPurged returns the places of those events in a batch.
func (l *Ledger) lostAndPurged(ctx context.Context, batch []envelope.HookEventEnvelope) (map[int]bool, error) {
	places, earlier := l.fromBeforeAPurge(batch)
	if len(earlier) == 0 {
		return nil, nil
	}
	has, err := l.store.Has(ctx, earlier) // which also notices a loss
	if err != nil {
		return nil, err
	}
	purged := map[int]bool{}
	var named map[string]bool
	for i := range earlier {
		if has[i] {
			continue
		}
		lost, purgedSince := l.store.LossHistory(store.RefOf(earlier[i].Agent, earlier[i].SessionID))
		if lost && !purgedSince && named == nil {
			named, err = l.purgedKeys(ctx)
			if err != nil {
				return nil, err
			}
		}
		if lost && (purgedSince || named[earlier[i].IdempotencyKey]) {
			purged[places[i]] = true
		}
	}
	return purged, nil
}

// fromBeforeAPurge returns the events that are older than their session's last purge, and their places.
func (l *Ledger) fromBeforeAPurge(batch []envelope.HookEventEnvelope) (places []int, events []envelope.HookEventEnvelope) {
	purgedAt := map[[2]string]time.Time{}
	for i := range batch {
		e := &batch[i]
		session := [2]string{e.Agent, e.SessionID}
		at, known := purgedAt[session]
		if !known {
			at, _ = l.PurgedAt(e.Agent, e.SessionID) // a time that cannot be read holds nothing back
			purgedAt[session] = at
		}
		if !e.Purged && e.CapturedAt.Before(at) {
			places, events = append(places, i), append(events, *e)
		}
	}
	return places, events
}

// purgedKeys returns the keys that the records of purges name.
func (l *Ledger) purgedKeys(ctx context.Context) (map[string]bool, error) {
	keys := map[string]bool{}
	records := Query{Agent: taxonomy.Product, Kinds: []taxonomy.Kind{taxonomy.LedgerPurge}}
	err := l.Events(ctx, records, func(e *envelope.HookEventEnvelope) error {
		for _, key := range e.Data.Targets {
			keys[strings.Clone(key)] = true
		}
		return nil
	})
	return keys, err
}
