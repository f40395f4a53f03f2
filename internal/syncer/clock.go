package syncer

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/taxonomy"
)

// Redate corrects the clears and forgets that are dated in the future, so that
// they take back nothing that was said after them.
func (s *Syncer) Redate(ctx context.Context) error {
	now := time.Now()
	var due []memory.Redating
	err := s.Read(ctx, memory.Name, func(tx *sql.Tx) (err error) {
		due, err = memory.Misdated(ctx, tx, now)
		return err
	})
	if err != nil || len(due) == 0 {
		return err
	}
	var batch []envelope.HookEventEnvelope
	for _, r := range due {
		found, err := s.Ledger.Lookup(ctx, taxonomy.Product, "memory", r.Key)
		if err != nil {
			return err
		}
		if e := found[r.Key]; e != nil {
			batch = append(batch, redated(*e, r, now)...)
		}
	}
	results, err := s.Ledger.Append(ctx, batch)
	for _, result := range results {
		err = errors.Join(err, result.Reason)
	}
	return err
}

// redated returns the revision of an event, after further events for the targets that it has no room for.
func redated(e envelope.HookEventEnvelope, r memory.Redating, now time.Time) (events []envelope.HookEventEnvelope) {
	targets := slices.Concat(e.Data.Targets, r.Targets)
	e.OccurredAt, e.CapturedAt = r.At, r.At
	for len(targets) > memory.MaxTargets {
		more := e
		more.ID, more.Revision = envelope.NewID(now), 0
		more.IdempotencyKey = envelope.Identity{EventID: more.ID}.Key(&more)
		more.Data.Targets, targets = targets[:memory.MaxTargets], targets[memory.MaxTargets:]
		events = append(events, more)
	}
	e.ID = envelope.NewID(now)
	e.Revision++
	e.Data.Targets = targets
	return append(events, e)
}
