package projector

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
)

// commitEvents is how many events share a transaction while more are waiting.
// Each commit costs a full-text index a new segment.
const commitEvents = 16 << 10

// queuedBatches lets the other projections go on while one finishes a transaction.
const queuedBatches = 4

type delivery struct {
	batch []envelope.HookEventEnvelope
	next  sinks.Cursor
}

var errAllFailed = errors.New("no projector is left")

// feed brings projections up to date, and leaves in each what stopped it. Those
// at one cursor share one reading of the source.
func feed(ctx context.Context, source sinks.Source, projections []*projection) {
	groups := map[sinks.Cursor][]*projection{}
	sessions, hasSessions := source.(SessionSource)
	for _, p := range projections {
		if rereader, ok := p.Projector.(Rereader); ok && hasSessions {
			p.Projector = rereader.WithSource(sessions)
		}
		groups[p.cursor] = append(groups[p.cursor], p)
	}
	for from, group := range groups {
		feedGroup(ctx, source, from, group)
	}
}

// feedGroup reads the next batch while the projections apply the last.
func feedGroup(ctx context.Context, source sinks.Source, from sinks.Cursor, group []*projection) {
	var (
		running sync.WaitGroup
		failed  atomic.Int64
		queues  []chan delivery
	)
	for _, p := range group {
		queue := make(chan delivery, queuedBatches)
		queues = append(queues, queue)
		running.Go(func() {
			p.err = p.consume(ctx, queue)
			if p.err != nil {
				failed.Add(1)
			}
			for range queue { //nolint:revive // the others go on, and the reader must not block
			}
		})
	}
	err := source.Read(ctx, from, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		if failed.Load() == int64(len(group)) {
			return errAllFailed
		}
		for _, queue := range queues {
			queue <- delivery{batch, next}
		}
		return nil
	})
	for _, queue := range queues {
		close(queue)
	}
	running.Wait()
	for _, p := range group {
		if p.err == nil {
			p.err = err
		}
	}
}

// begin returns what applies a transaction's batches, and what comes after the last.
func (p *projection) begin(ctx context.Context, tx *sql.Tx) (apply func([]envelope.HookEventEnvelope) error, finish func() error) {
	if g, ok := p.Projector.(Gatherer); ok {
		return g.Gather(ctx, tx)
	}
	return func(batch []envelope.HookEventEnvelope) error { return p.Apply(ctx, tx, batch) }, func() error { return nil }
}

// consume applies deliveries until the queue is closed.
func (p *projection) consume(ctx context.Context, queue <-chan delivery) error {
	for first := range queue {
		var cursor sinks.Cursor
		err := p.inTx(ctx, nil, func(tx *sql.Tx) (err error) {
			cursor, err = p.applyDeliveries(ctx, tx, first, queue)
			return err
		})
		if err != nil {
			return err
		}
		p.cursor, p.published = cursor, false
	}
	return nil
}

// applyDeliveries applies d, and then more from the queue until the transaction is
// full. It stores and returns the cursor after the last.
func (p *projection) applyDeliveries(ctx context.Context, tx *sql.Tx, d delivery, queue <-chan delivery) (sinks.Cursor, error) {
	apply, finish := p.begin(ctx, tx)
	applied := 0
	for {
		if len(d.batch) > 0 {
			if err := catchPanic(func() error { return apply(d.batch) }); err != nil {
				return "", err
			}
		}
		applied += len(d.batch)
		if applied >= commitEvents {
			break
		}
		next, ok := <-queue
		if !ok {
			break
		}
		d = next
	}
	if err := catchPanic(finish); err != nil {
		return "", err
	}
	_, err := tx.ExecContext(ctx, `UPDATE _projection SET cursor = ?, published = 0`, string(d.next))
	return d.next, err
}
