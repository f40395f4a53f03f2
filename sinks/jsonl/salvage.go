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

// A compressed part that cannot be read to its end is broken. Salvaging replaces it
// by its readable lines, and keeps the original beside it as a quarantined file.
// A purge cannot search either, so it decides by the summary, which comes first in
// the file and usually survives.
const (
	quarantineName    = "damaged.%012d-%012d.%.8s.zst"
	quarantinePattern = "damaged.*.zst"
)

// breakage says why a segment is a broken part, or is nil.
func (g *segment) breakage() error {
	if !g.Compressed() {
		return nil
	}
	if _, err := g.Summary(); err != nil {
		return err
	}
	return g.scanAll(func(*line) error { return nil })
}

// brokenParts returns the paths of the segments that are broken parts.
func (s *snapshot) brokenParts() (paths []string) {
	for i := range s.segments {
		if g := &s.segments[i]; g.breakage() != nil {
			paths = append(paths, g.Path)
		}
	}
	return paths
}

// salvageAll salvages a session's broken parts. The caller holds its lock.
func (l *Ledger) salvageAll(ref store.Ref) error {
	s, err := l.snapshot(ref)
	if err != nil {
		return err
	}
	defer s.close()
	for i := range s.segments {
		if g := &s.segments[i]; g.breakage() != nil {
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
	quarantined := l.store.SessionPath(ref, fmt.Sprintf(quarantineName, g.First, g.End, store.RandomID()))
	err := fsx.Replace(quarantined, fsx.FileMode, g.copyTo)
	if err := errors.Join(err, l.store.MarkAll(ref), fsx.Remove(l.store.IndexPath(ref))); err != nil {
		return err
	}
	return writeCompressed(g.Path, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 64<<10)
		return errors.Join(g.scanReadable(func(ln *line) error { return copyLine(ln, buffered) }), buffered.Flush())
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

func (l *Ledger) quarantinedFiles(ref store.Ref) []string {
	paths, _ := fs.Glob(os.DirFS(l.store.SessionPath(ref)), quarantinePattern) // a valid pattern
	for i, name := range paths {
		paths[i] = l.store.SessionPath(ref, name)
	}
	return paths
}

// mayHoldPicked reports whether a broken part or a quarantined file may hold what is picked.
// It assumes that the file's events are in the same projects as the rest of the session.
func (p *picker) mayHoldPicked(ref store.Ref, path string, found *picked) bool {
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
	if !p.inPeriod(summary.Last) {
		return false
	}
	return p.Match == nil || slices.ContainsFunc(summary.Keys(), func(key string) bool {
		return p.Match(&envelope.HookEventEnvelope{IdempotencyKey: key, Agent: ref.Agent, Kind: taxonomy.Unknown})
	})
}

// pickUnreadable adds to found the broken parts and quarantined files that must be
// removed. Only the purge of a whole session removes a part that is still in use.
func (p *picker) pickUnreadable(s *snapshot, found *picked, broken []string) error {
	for _, path := range broken {
		if !p.wholeSession() && p.mayHoldPicked(s.ref, path, found) {
			const advice = "run hookledger check --repair, then purge again"
			return fmt.Errorf("%s cannot be read, so nothing in its session is erased; %s", path, advice)
		}
	}
	found.skipped = len(broken) > 0 && !p.wholeSession()
	if found.skipped {
		return nil
	}
	for _, path := range append(broken, p.ledger.quarantinedFiles(s.ref)...) {
		if !p.mayHoldPicked(s.ref, path, found) {
			continue
		}
		found.unreadable = append(found.unreadable, path)
		if !p.wholeSession() {
			continue
		}
		summary, _ := store.Part{Path: path}.Summary() // without it, the keys are lost too
		for _, key := range summary.Keys() {
			if !found.keys[key] && !found.tombstones[key] {
				found.keys[key] = true
				found.lost = append(found.lost, lostEvent{key, summary.Last})
			}
		}
		if found.session == "" {
			found.agent, found.session = s.ref.Agent, p.Session
		}
	}
	return nil
}

// appendLostTombstones appends a tombstone for each event of which only the key is left, so
// that no replay brings it back. The caller holds the session's lock.
func (l *Ledger) appendLostTombstones(ctx context.Context, ref store.Ref, found *picked) error {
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
		if !p.wholeSession() && len(l.quarantinedFiles(ref)) == 0 {
			continue
		}
		if found, err := p.pick(ref); err == nil {
			paths = append(paths, found.unreadable...)
		}
	}
	return paths
}
