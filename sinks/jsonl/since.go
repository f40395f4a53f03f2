package jsonl

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// EventsSince is Events for a query with a Since, in no order of sessions. It is
// faster, because it does not read a session that has been idle since then.
func (l *Ledger) EventsSince(ctx context.Context, q Query, visit func(*envelope.HookEventEnvelope) error) error {
	refs, err := l.store.Find(q.Agent, q.Session)
	if err != nil {
		return err
	}
	o := orderer{ledger: l, query: &q}
	for _, ref := range refs {
		if err := ctx.Err(); err != nil {
			return err
		}
		if l.isIdleSince(ref, q.Since) {
			continue
		}
		if err := o.read(ref, decoding(visit)); err != nil {
			return err
		}
	}
	return nil
}

// isIdleSince also asks the last event, since a host's clock may be ahead of the disk's.
func (l *Ledger) isIdleSince(ref store.Ref, since time.Time) bool {
	files, err := os.ReadDir(l.store.SessionPath(ref))
	written := slices.ContainsFunc(files, func(file os.DirEntry) bool {
		info, err := file.Info()
		return err != nil || !info.ModTime().Before(since)
	})
	return err == nil && !written && l.lastHead(ref).Time.Before(since)
}
