package jsonl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// Tombstone returns what takes the place of an erased event.
func Tombstone(e *envelope.HookEventEnvelope, outline string) envelope.HookEventEnvelope {
	// Kind and Via stay because they decide the repeat counts of later events.
	return envelope.HookEventEnvelope{
		SchemaVersion: e.SchemaVersion, ID: e.ID, IdempotencyKey: e.IdempotencyKey, Revision: e.Revision, Purged: true,
		Origin: e.Origin, Seq: e.Seq, Kind: e.Kind, Agent: e.Agent, Via: e.Via, SessionID: e.SessionID,
		OccurredAt: e.OccurredAt, CapturedAt: e.CapturedAt, Outline: outline,
		User: e.UserHash(), Gateway: envelope.Stamp{User: e.Gateway.User}, // whose session this is
	}
}

func writeTombstone(w io.Writer, e *envelope.HookEventEnvelope, outline string) error {
	tombstone := Tombstone(e, outline)
	line, err := tombstone.MarshalJSON()
	if err != nil {
		return err
	}
	_, err = w.Write(append(line, '\n'))
	return err
}

// PurgedAt returns the time up to which anything was purged from a session, or the
// zero time. Tombstones keep out events with the same keys, but a transcript gives
// other keys, so its reader must leave out whatever happened before this time.
func (l *Ledger) PurgedAt(agent, session string) (time.Time, error) {
	return l.purgedAt(store.RefOf(agent, session))
}

func (l *Ledger) purgedAt(ref store.Ref) (time.Time, error) {
	path := l.store.SessionPath(ref, store.PurgedFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	at, err := time.Parse(time.RFC3339, string(bytes.TrimSpace(text)))
	if err == nil {
		return at, nil
	}
	// The content is lost, but the purge was no later than the file.
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// MarkPurged raises a session's PurgedAt to a time.
func (l *Ledger) MarkPurged(agent, session string, at time.Time) error {
	earlier, err := l.PurgedAt(agent, session)
	if err == nil && !earlier.Before(at) {
		return nil
	}
	return l.markPurged(store.RefOf(agent, session), at)
}

// markPurged always changes the file, and never to an earlier time.
func (l *Ledger) markPurged(ref store.Ref, at time.Time) error {
	earlier, err := l.purgedAt(ref)
	if err == nil && !earlier.Before(at) {
		at = earlier.Add(time.Nanosecond)
	}
	return fsx.WriteFile(l.store.SessionPath(ref, store.PurgedFile), []byte(at.UTC().Format(time.RFC3339Nano)+"\n"))
}

// MayBeTombstone is a quick test of a line, which is false for nearly all others.
func MayBeTombstone(line []byte) bool { return bytes.Contains(line, []byte(`"purged"`)) }

// WasPurged reports whether e is a tombstone that a purge left.
func WasPurged(e *envelope.HookEventEnvelope) bool { return e.Purged && e.Data.Reason != Superseded }

// Tombstones visits the tombstones that purges left and q picks. It reads only the sessions that have a PurgedAt.
func (l *Ledger) Tombstones(ctx context.Context, q Query, visit func(*envelope.HookEventEnvelope) error) error {
	refs, err := l.store.Find(q.Agent, q.Session)
	if err != nil {
		return err
	}
	for _, ref := range refs {
		_, err := os.Stat(l.store.SessionPath(ref, store.PurgedFile))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		err = l.sessionRecords(ctx, ref, MayBeTombstone, func(e *envelope.HookEventEnvelope) error {
			if !WasPurged(e) || !q.Matches(e) {
				return nil
			}
			return visit(e)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
