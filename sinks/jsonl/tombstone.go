package jsonl

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/records"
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

// Tombstones visits those of purges that q picks. It reads only the sessions that have a PurgedAt.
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

func (l *Ledger) sessionRecords(ctx context.Context, ref store.Ref, wanted func([]byte) bool, visit func(*envelope.HookEventEnvelope) error) error {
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

// Records is [Ledger.Records] for a file, in any form that import reads.
func (f *File) Records(ctx context.Context, wanted func(line []byte) bool, visit func(*envelope.HookEventEnvelope) error) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	for record, damage := range records.All(file) {
		if damage != nil {
			continue
		}
		if err := errors.Join(ctx.Err(), visitRecord(record.Text, wanted, visit)); err != nil {
			return err
		}
	}
	return nil
}

// Purge puts tombstones in the place of the events that pick chooses, which gives
// each one's outline too. It returns the number of events. Every other line stays
// as it is, and where it is.
func (f *File) Purge(ctx context.Context, pick func(*envelope.HookEventEnvelope) (outline string, picked bool)) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	unlock, err := fsx.Lock(ctx, f.path+".lock", store.LongWait)
	if err != nil {
		return 0, err
	}
	defer unlock()
	outlines := map[string]string{}
	err = f.Records(ctx, func([]byte) bool { return true }, func(e *envelope.HookEventEnvelope) error {
		outline, picked := pick(e)
		if picked && !e.Purged {
			outlines[strings.Clone(e.IdempotencyKey)] = outline
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil || len(outlines) == 0 {
		return 0, err
	}
	f.known, f.indexed = map[variant]bool{}, 0
	return len(outlines), f.bury(outlines)
}

// bury writes the file again, with tombstones for some keys.
func (f *File) bury(outlines map[string]string) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	return fsx.Replace(path, info.Mode().Perm(), func(w io.Writer) error {
		in, out := bufio.NewReader(file), bufio.NewWriter(w)
		for {
			line, err := in.ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			if len(line) == 0 {
				// Windows cannot replace a file that is open.
				return errors.Join(out.Flush(), file.Close())
			}
			var e envelope.HookEventEnvelope
			isRecord := decode(bytes.TrimSpace(line), &e) == nil
			outline, picked := outlines[e.IdempotencyKey]
			if isRecord && picked {
				err = writeTombstone(out, &e, outline)
			} else {
				_, err = out.Write(line)
			}
			if err != nil {
				return err
			}
		}
	})
}
