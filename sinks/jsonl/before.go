package jsonl

import (
	"context"
	"errors"
	"io/fs"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
)

// ReadBefore delivers what Read had delivered when it gave out a cursor. It
// writes nothing, so it works on a home that cannot be written.
func (l *Ledger) ReadBefore(ctx context.Context, until sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	j, err := l.openJournal()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer j.file.Close()
	end := j.resume(until)
	r := batcher[envelope.HookEventEnvelope]{ledger: l, parse: decodeUnpurged, deliver: deliver}
	err = j.each(j.start, func(s span, at int64) error {
		if at > end.offset {
			return errStop
		}
		if at == end.offset {
			s.end = end.line
		}
		r.at.line = 0
		return errors.Join(ctx.Err(), r.readSpan(s))
	})
	if err != nil && !errors.Is(err, errStop) {
		return err
	}
	return r.flush()
}
