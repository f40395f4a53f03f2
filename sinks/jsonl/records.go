package jsonl

import (
	"bytes"
	"context"
	"errors"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// Records visits the records, revisions and tombstones too, whose lines pass a
// test. It changes nothing, and leaves damage for other readers to report.
func (l *Ledger) Records(ctx context.Context, wanted func(line []byte) bool, visit func(*envelope.HookEventEnvelope) error) error {
	refs, err := l.store.Sessions()
	if err != nil {
		return err
	}
	for _, ref := range refs {
		if err := l.sessionRecords(ctx, ref, wanted, visit); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) sessionRecords(
	ctx context.Context, ref store.Ref, wanted func([]byte) bool, visit func(*envelope.HookEventEnvelope) error,
) error {
	s, err := l.snapshot(ref)
	if err != nil {
		return err
	}
	defer s.close()
	err = s.scan(store.Position{}, func(ln *line) error { return visitRecord(ln.Text, wanted, visit) })
	if errors.As(err, new(unreadableError)) {
		err = nil
	}
	return errors.Join(err, ctx.Err())
}

func visitRecord(line []byte, wanted func([]byte) bool, visit func(*envelope.HookEventEnvelope) error) error {
	if !wanted(line) {
		return nil
	}
	var e envelope.HookEventEnvelope
	isRecord := decode(bytes.TrimSpace(line), &e) == nil
	if !isRecord {
		return nil
	}
	return visit(&e)
}
