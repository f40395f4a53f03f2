package jsonl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// A compressed part that cannot be read to its end is broken. Salvaging puts
// what can be read in its place, and keeps the file as it was beside it: a wreck.
// No purge can look into either, so each goes by the summary, which comes first
// in the file and mostly survives.
const (
	wreckName    = "damaged.%012d-%012d.%.8s.zst"
	wreckPattern = "damaged.*.zst"
)

// fault says why a segment is a broken part, or is nil.
func (g *segment) fault() error {
	if !g.Compressed() {
		return nil
	}
	if _, err := g.Summary(); err != nil {
		return err
	}
	return g.scan(line{number: g.First, segment: g}, 0, func(*line) error { return nil })
}

// salvageAll salvages a session's broken parts. The caller holds its lock.
func (l *Ledger) salvageAll(ref store.Ref) error {
	s, err := l.snapshot(ref)
	if err != nil {
		return err
	}
	defer s.close()
	for i := range s.segments {
		if g := &s.segments[i]; g.fault() != nil {
			if err := l.salvage(ref, g); err != nil {
				return fmt.Errorf("%s: %w", g.Path, err)
			}
		}
	}
	return nil
}

// salvage keeps the part's name, and so the numbers of the lines after it. Those
// in it may move up, so readers are given the session again.
func (l *Ledger) salvage(ref store.Ref, g *segment) error {
	err := fsx.Replace(l.store.SessionPath(ref, fmt.Sprintf(wreckName, g.First, g.End, store.RandomID())), fsx.FileMode, func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(g.file, 0, g.size))
		return err
	})
	if err := errors.Join(err, l.store.MarkAll(ref), fsx.Remove(l.store.IndexPath(ref))); err != nil {
		return err
	}
	return writeCompressed(g.Path, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 64<<10)
		return errors.Join(g.scanReadable(func(ln *line) error { return keep(ln, buffered) }), buffered.Flush())
	}, g.file)
}

// scanReadable visits each frame's lines as far as they can be read.
func (g *segment) scanReadable(visit func(*line) error) error {
	frames := append(g.frames(), frameStart{line: g.End - g.First})
	for i, start := range frames[:len(frames)-1] {
		err := g.scan(line{number: g.First + start.line, offset: start.offset, segment: g}, 0, func(ln *line) error {
			if ln.number >= g.First+frames[i+1].line {
				return errStop
			}
			return visit(ln)
		})
		if err != nil && !errors.Is(err, errStop) && !errors.As(err, new(unreadableError)) {
			return err
		}
	}
	return nil
}

func (l *Ledger) wrecks(ref store.Ref) []string {
	paths, _ := fs.Glob(os.DirFS(l.store.SessionPath(ref)), wreckPattern) // a valid pattern
	for i, name := range paths {
		paths[i] = l.store.SessionPath(ref, name)
	}
	return paths
}

// mayReach reports whether a broken part or a wreck may hold what is picked.
// Its events are taken to be in the projects of the session's others.
func (p *picker) mayReach(ref store.Ref, path string, found *picked) bool {
	if p.wholeSession() || len(found.keys) > 0 {
		return true
	}
	if p.Project != "" && len(found.projects) > 0 && !found.projects[p.Project] {
		return false
	}
	summary, err := store.Part{Path: path}.Summary()
	if err != nil {
		return true
	}
	if summary.Last.Before(p.Since) || !p.Until.IsZero() && !summary.Last.Before(p.Until) {
		return false
	}
	return p.Match == nil || slices.ContainsFunc(summary.Keys(), func(key string) bool {
		return p.Match(&envelope.HookEventEnvelope{IdempotencyKey: key, Agent: ref.Agent, Kind: taxonomy.Unknown})
	})
}

// pickUnreadable adds the broken parts and wrecks that go to what was found in
// the lines. Only the purge of a whole session takes a part that is still in use.
func (p *picker) pickUnreadable(s *snapshot, found *picked, broken []string) error {
	for _, path := range broken {
		if !p.wholeSession() && p.mayReach(s.ref, path, found) {
			return fmt.Errorf("%s cannot be read, so nothing in its session is erased; run hookledger check --repair, then purge again", path)
		}
	}
	found.skipped = len(broken) > 0 && !p.wholeSession()
	if found.skipped {
		return nil
	}
	for _, path := range append(broken, p.ledger.wrecks(s.ref)...) {
		if !p.mayReach(s.ref, path, found) {
			continue
		}
		found.unreadable = append(found.unreadable, path)
		if !p.wholeSession() {
			continue
		}
		summary, _ := store.Part{Path: path}.Summary() // without it, the keys are lost too
		for _, key := range summary.Keys() {
			if !found.keys[key] && !found.tombstones[key] {
				found.keys[key], found.lost = true, append(found.lost, lostEvent{key, summary.Last})
			}
		}
		if found.session == "" {
			found.agent, found.session = s.ref.Agent, p.Session
		}
	}
	return nil
}

// buryLost appends a tombstone for each event of which only the key is left, so
// that no replay brings it back. The caller holds the session's lock.
func (l *Ledger) buryLost(ctx context.Context, ref store.Ref, found *picked) error {
	if len(found.lost) == 0 {
		return nil
	}
	origin, err := l.Origin(ctx)
	if err != nil {
		return err
	}
	var lines []byte
	for _, lost := range found.lost {
		tombstone, err := (&envelope.HookEventEnvelope{
			SchemaVersion: envelope.SchemaVersion, ID: envelope.NewID(lost.at), IdempotencyKey: lost.key, Purged: true,
			Origin: origin, Seq: 1, Kind: taxonomy.Unknown, Agent: found.agent, SessionID: found.session,
			OccurredAt: lost.at, CapturedAt: lost.at,
		}).MarshalJSON()
		if err != nil {
			return err
		}
		lines = append(append(lines, tombstone...), '\n')
	}
	live := l.store.SessionPath(ref, store.LiveFile)
	return errors.Join(fsx.AppendLines(live, lines), fsx.SyncFile(live))
}

// Unreadable returns the files that a purge removes whole, because they cannot
// be read and may hold what it picks.
func (l *Ledger) Unreadable(sel Selection) (paths []string) {
	refs, _ := l.store.Find(sel.Agent, sel.Session) // the purge itself reports any failure
	p := newPicker(l, sel)
	for _, ref := range refs {
		if !p.wholeSession() && len(l.wrecks(ref)) == 0 {
			continue
		}
		if found, err := p.pick(ref); err == nil {
			paths = append(paths, found.unreadable...)
		}
	}
	return paths
}
