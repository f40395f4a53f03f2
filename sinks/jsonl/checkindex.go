package jsonl

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// checkSessionIndex holds data/session_index.jsonl to one good line for each
// session that has started.
func (c *checker) checkSessionIndex(ctx context.Context, sessions []store.Ref) error {
	if !c.store.KeepsSessionIndex() {
		return nil
	}
	c.store.FinishListings(ctx, sessions...) // also for sessions that began while the others were read
	path := c.store.SessionIndexPath()
	problem := func(line int64, message string) {
		p := Problem{Path: path, Line: line, Message: message, Repairable: true, Repaired: c.repair}
		c.report.Problems = append(c.report.Problems, p)
	}
	listed := map[store.Ref]bool{}
	err := c.filterSessionIndex(ctx, func(number int64, ref store.Ref, ok bool) bool {
		ok = ok && !listed[ref]
		if !ok {
			problem(number, "the line is damaged or repeated")
		}
		listed[ref] = true
		return ok || !c.repair
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(c.starts, func(a, b envelope.HookEventEnvelope) int { return a.CapturedAt.Compare(b.CapturedAt) })
	for _, e := range c.starts {
		if ref := store.RefOf(e.Agent, e.SessionID); !listed[ref] {
			problem(0, "no line for session "+ref.String())
			if c.repair {
				err = errors.Join(err, c.store.IndexSession(&e))
			}
		}
	}
	return err
}

// filterSessionIndex takes out of the session index the lines for which keep is
// false. keep is told whether the line could be read.
func (l *Ledger) filterSessionIndex(ctx context.Context, keep func(number int64, ref store.Ref, ok bool) bool) error {
	path := l.store.SessionIndexPath()
	unlock, lockErr := l.store.LockSessionIndex(ctx, store.LongWait) // a read-only home has no lock to take
	if lockErr == nil {
		defer unlock()
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var kept []byte
	var number int64
	for text := range bytes.Lines(content) {
		ref, ok := store.ListedIn(text)
		number++
		if keep(number, ref, ok) {
			kept = append(kept, text...)
		}
	}
	if len(kept) == len(content) {
		return nil
	}
	if lockErr != nil {
		return lockErr
	}
	return fsx.WriteFile(path, kept)
}
