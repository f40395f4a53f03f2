package jsonl

import (
	"context"
	"errors"
	"io"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// Superseded is the data.reason of a tombstone that no purge left. Its event is
// still in the session, under another key.
const Superseded = "superseded"

// Supersede replaces events by tombstones, because the session has them under
// other keys too. What has been derived from them is the caller's to discard.
func (l *Ledger) Supersede(ctx context.Context, agent, session string, keys map[string]bool) error {
	ref := store.RefOf(agent, session)
	unlock, err := l.lockAndRecover(ctx, ref)
	if err != nil {
		return err
	}
	defer unlock()
	s, err := l.snapshot(ref)
	if err != nil {
		return err
	}
	defer s.close()
	var (
		tombstones = map[int64][]byte{} // by line
		changed    = map[*segment]bool{}
		blobSums   []string
	)
	err = s.scan(store.Position{}, func(ln *line) (err error) {
		var e envelope.HookEventEnvelope
		if decode(ln.Text, &e) != nil || e.Purged || !keys[e.IdempotencyKey] {
			return nil //nolint:nilerr // a damaged line stays as it is
		}
		if e.Blob.SHA256 != "" {
			blobSums = append(blobSums, e.Blob.SHA256)
		}
		changed[ln.segment] = true
		tombstones[ln.number], err = supersededLine(&e)
		return err
	})
	if err != nil {
		return err
	}
	replace := func(ln *line, w io.Writer) error {
		if tombstones[ln.number] == nil {
			return copyLine(ln, w)
		}
		_, err := w.Write(tombstones[ln.number])
		return err
	}
	for g := range changed {
		err = l.rewrite(ref, g, replace)
		if err != nil {
			return err
		}
	}
	for _, sum := range blobSums {
		err = errors.Join(err, fsx.Remove(store.BlobPath(l.store.SessionPath(ref), sum)))
	}
	return err
}

func supersededLine(e *envelope.HookEventEnvelope) ([]byte, error) {
	tombstone := Tombstone(e, "")
	tombstone.Data.Reason = Superseded
	text, err := tombstone.MarshalJSON()
	return append(text, '\n'), err
}
