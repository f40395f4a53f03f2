package jsonl

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// A Selection picks events to erase: those that meet all of its conditions. If
// one revision of an event is picked, all are.
type Selection struct {
	// Query's Prefix, Last and Original are ignored.
	Query
	// Text, if set, must occur in a value of the event or its blob, with any JSON
	// escapes and line endings. It also picks damaged lines that hold it.
	Text string
	// Secrets, if set, must find one in the event or its blob. It also picks
	// damaged lines in which it finds one.
	Secrets *normalize.Redactor
	// Match, if set, must be true of the event.
	Match func(*envelope.HookEventEnvelope) bool
	// Spared holds the keys of events that are not picked, whatever else says so.
	Spared map[string]bool
	// Outlines holds, by key, what the tombstones are to have as their outlines.
	Outlines map[string]string
}

// Erased lists the keys of one session's events that a Selection picks.
type Erased struct {
	Agent, SessionID string
	Keys             []string
}

// PlanPurge returns what Purge would erase now.
func (l *Ledger) PlanPurge(ctx context.Context, sel Selection) ([]Erased, error) {
	return l.purge(ctx, sel, nil)
}

// Purge erases events from the ledger, with their blobs and whatever was set
// aside in their sessions. Each line gives way to a tombstone that holds its key
// and no content, so cursors stay valid and the event is never stored again.
//
// It is safe beside writers and readers. After a kill, run it again. What has
// been derived from the events is the caller's to discard. upTo becomes their
// sessions' PurgedAt.
func (l *Ledger) Purge(ctx context.Context, sel Selection, upTo time.Time) ([]Erased, error) {
	return l.purge(ctx, sel, func(ref store.Ref, p *picker) (*picked, error) { return l.purgeSession(ctx, ref, p, upTo) })
}

func (l *Ledger) purge(ctx context.Context, sel Selection, erase func(store.Ref, *picker) (*picked, error)) (all []Erased, err error) {
	if err := l.store.DrainSpool(ctx); err != nil {
		return nil, err
	}
	refs, err := l.store.Find(sel.Agent, sel.Session)
	if err != nil {
		return nil, err
	}
	p := newPicker(l, sel)
	for _, ref := range refs {
		if ctx.Err() != nil {
			return all, ctx.Err()
		}
		found, sessionErr := p.pick(ref)
		if sessionErr == nil && erase != nil && l.needsErasing(ref, found, p) {
			found, sessionErr = erase(ref, p)
		}
		err = errors.Join(err, sessionErr)
		if sessionErr == nil && len(found.keys) > 0 {
			all = append(all, Erased{found.agent, found.session, slices.Sorted(maps.Keys(found.keys))})
		}
	}
	return all, err
}

// needsErasing reports whether a session may hold anything for a purge to remove.
func (l *Ledger) needsErasing(ref store.Ref, found *picked, p *picker) bool {
	if found.skipped {
		return false
	}
	if len(found.keys) > 0 || found.damaged {
		return true
	}
	return l.store.HasSpool(ref) || len(l.filesToRemove(ref, found, p)) > 0
}

func (l *Ledger) purgeSession(ctx context.Context, ref store.Ref, p *picker, upTo time.Time) (*picked, error) {
	unlock, err := l.lockAndRecover(ctx, ref)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := l.store.DrainLocked(ctx, ref); err != nil {
		return nil, err
	}
	if p.wholeSession() {
		if err := l.salvageAll(ref); err != nil {
			return nil, err
		}
	}
	s, err := l.snapshot(ref)
	if err != nil {
		return nil, err
	}
	defer s.close()
	found, err := p.pickIn(s)
	if err != nil || found.skipped {
		return found, err
	}
	if len(found.keys) > 0 {
		if err := l.markPurged(ref, upTo); err != nil {
			return nil, err
		}
	}
	if found.damaged || len(found.lost) > 0 {
		if err := l.store.MarkAll(ref); err != nil {
			return nil, err
		}
	}
	if err := l.relistFirstStart(ctx, ref, found); err != nil {
		return nil, err
	}
	if err := l.eraseLines(s, found, p.Outlines); err != nil {
		return nil, err
	}
	if err := l.appendLostTombstones(ctx, ref, found); err != nil {
		return nil, err
	}
	for _, path := range l.filesToRemove(ref, found, p) {
		err = errors.Join(err, fsx.Remove(path))
	}
	return found, errors.Join(err, fsx.SyncDir(l.store.SessionPath(ref)))
}

// eraseLines rewrites the segments that hold picked lines.
func (l *Ledger) eraseLines(s *snapshot, found *picked, outlines map[string]string) error {
	erase := func(ln *line, w io.Writer) error { return found.erase(ln, w, outlines) }
	for i := range s.segments {
		g := &s.segments[i]
		if !found.in[g] {
			continue
		}
		if err := l.rewrite(s.ref, g, erase); err != nil {
			return err
		}
	}
	return nil
}

// erase writes a line as it is, as a tombstone, or not at all.
func (f *picked) erase(ln *line, w io.Writer, outlines map[string]string) error {
	if !f.lines[ln.number] {
		return copyLine(ln, w)
	}
	var e envelope.HookEventEnvelope
	if decode(ln.Text, &e) != nil {
		return nil //nolint:nilerr // a damaged line has no key to leave behind
	}
	return writeTombstone(w, &e, outlines[e.IdempotencyKey])
}

// filesToRemove lists the other files that must go: blobs that no event names any
// more, what killed writers left, and what was set aside and may hold what is erased.
func (l *Ledger) filesToRemove(ref store.Ref, found *picked, p *picker) []string {
	paths := append(l.leftovers(ref, true), found.unreadable...)
	blobs, _ := fsx.ReadDir(l.store.BlobDir(ref)) // what cannot be listed cannot be removed
	for _, blob := range blobs {
		if sum, _, _ := strings.Cut(blob.Name(), "."); !found.keptBlobs[sum] {
			paths = append(paths, filepath.Join(l.store.BlobDir(ref), blob.Name()))
		}
	}
	spooled, _ := fs.Glob(os.DirFS(l.store.SpoolDir(ref)), fsx.TempPattern)
	aside := []string{l.store.SessionPath(ref, store.DamagedFile)}
	for _, name := range spooled {
		aside = append(aside, filepath.Join(l.store.SpoolDir(ref), name))
	}
	removeAll := len(found.keys) > 0 || p.wholeSession()
	for _, path := range aside {
		content, err := os.ReadFile(path)
		if err == nil && (removeAll || p.picksContent(content)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// relistFirstStart takes the session's line out of the session index if the event
// that it came from is erased, and gives the next session.start its place.
func (l *Ledger) relistFirstStart(ctx context.Context, ref store.Ref, found *picked) error {
	i := slices.IndexFunc(found.starts, func(e envelope.HookEventEnvelope) bool { return !found.keys[e.IdempotencyKey] })
	if i == 0 || len(found.starts) == 0 && len(found.unreadable) == 0 {
		return nil
	}
	if err := l.filterSessionIndex(ctx, func(_ int64, listed store.Ref, _ bool) bool { return listed != ref }); err != nil || i < 0 {
		return err
	}
	return l.store.IndexSession(&found.starts[i])
}
