package jsonl

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// AppendFinished is Append for a batch that has the last events of the sessions named.
// It stores compressed those of them that are new to the ledger and have been idle since
// a time, which is much less work than CompressIdle afterwards.
func (l *Ledger) AppendFinished(
	ctx context.Context, batch []envelope.HookEventEnvelope, since time.Time, finished ...store.Ref,
) ([]sinks.Result, error) {
	if err := l.store.CheckFormat(); err != nil {
		return nil, err
	}
	var (
		results = make([]sinks.Result, len(batch))
		writers errgroup.Group
		whole   []store.Ref
		others  []int
	)
	writers.SetLimit(compressAtOnce)
	for _, places := range placesBySession(batch) {
		last := &batch[places[len(places)-1]]
		ref := store.RefOf(last.Agent, last.SessionID)
		isOld := slices.Contains(finished, ref) && !last.OccurredAt.After(since)
		if !isOld || l.store.HasSession(last.Agent, last.SessionID) {
			others = append(others, places...)
			continue
		}
		whole = append(whole, ref)
		writers.Go(func() error { return l.appendWhole(ctx, ref, batch, places, results) })
	}
	if len(whole) == 0 {
		return l.Append(ctx, batch)
	}
	othersErr := l.appendSome(ctx, batch, others, results)
	if err := cmp.Or(writers.Wait(), othersErr); err != nil {
		return nil, err
	}
	l.store.FinishListings(ctx) // a writer may have found the list locked by the others
	return results, l.store.SyncFolders(whole)
}

// placesBySession returns the indexes of each session's events, the sessions in the batch's order.
func placesBySession(batch []envelope.HookEventEnvelope) (sessions [][]int) {
	numbers := map[[2]string]int{}
	for i := range batch {
		name := [2]string{batch[i].Agent, batch[i].SessionID}
		n, known := numbers[name]
		if !known {
			n = len(sessions)
			numbers[name], sessions = n, append(sessions, nil)
		}
		sessions[n] = append(sessions[n], i)
	}
	return sessions
}

// appendWhole stores the events at some places of a batch as a compressed session, and fills in their results.
func (l *Ledger) appendWhole(
	ctx context.Context, ref store.Ref, batch []envelope.HookEventEnvelope, places []int, results []sinks.Result,
) error {
	events := make([]*envelope.HookEventEnvelope, len(places))
	for i, place := range places {
		events[i] = &batch[place]
	}
	own, err := l.store.BeginWithPart(ctx, ref, events, compressLines)
	if errors.Is(err, store.ErrNotNew) { // another writer has just begun it
		return l.appendSome(ctx, batch, places, results)
	}
	for i, result := range own {
		results[places[i]] = result
	}
	return err
}

// appendSome is Append for the events at some places of a batch, and fills in their results.
func (l *Ledger) appendSome(ctx context.Context, batch []envelope.HookEventEnvelope, places []int, results []sinks.Result) error {
	events := make([]envelope.HookEventEnvelope, len(places))
	for i, place := range places {
		events[i] = batch[place]
	}
	own, err := l.Append(ctx, events)
	for i, result := range own {
		results[places[i]] = result
	}
	return err
}

// compressLines is a store.PartWriter.
func compressLines(path string, summary store.Summary, lines []byte) error {
	return writePart(path, summary, func(w io.Writer) error {
		_, err := w.Write(lines)
		return err
	})
}
