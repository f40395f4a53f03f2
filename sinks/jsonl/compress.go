package jsonl

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// Compressed says what Compress did.
type Compressed struct {
	Sessions int   `json:"sessions"`
	Before   int64 `json:"bytes_before"`
	After    int64 `json:"bytes_after"`
}

// Compress compresses, with zstd, the sessions that have ended or have been
// idle since the given time. They can still be read and appended to, and are
// still deduplicated. It is safe beside writers and readers, and under a kill.
// A session with a line that is too long is left for Repair.
func (l *Ledger) Compress(ctx context.Context, idleSince time.Time) (done Compressed, err error) {
	refs, err := l.store.Sessions()
	for _, ref := range refs {
		if ctx.Err() != nil {
			return done, ctx.Err()
		}
		if idle := l.isIdle(ref, idleSince); idle || len(l.leftovers(ref, false)) > 0 {
			err = errors.Join(err, l.compressSession(ctx, ref, idle, &done))
		}
	}
	return done, err
}

func (l *Ledger) isIdle(ref store.Ref, since time.Time) bool {
	info, err := os.Stat(l.store.SessionPath(ref, store.LiveFile))
	if err != nil || info.Size() == 0 {
		return false
	}
	last := l.lastHead(ref)
	return last.Kind == taxonomy.SessionEnd || !last.Time.After(since) || !info.ModTime().After(since)
}

func (l *Ledger) compressSession(ctx context.Context, ref store.Ref, closeLive bool, done *Compressed) error {
	unlock, err := l.lockAndRecover(ctx, ref)
	if err != nil {
		return err
	}
	defer unlock()
	if closeLive {
		if err := l.closeLive(ref); err != nil {
			return err
		}
	}
	s, err := l.snapshot(ref)
	if err != nil {
		return err
	}
	defer s.close()
	before := done.Before
	for i := range s.segments {
		g := &s.segments[i]
		if g.live() || g.Compressed() {
			continue
		}
		path := g.Path + store.CompressedSuffix
		if err := writeCompressed(path, g.copyTo, g.file); err != nil {
			return err
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		done.Before += g.size
		done.After += info.Size()
	}
	if done.Before > before {
		done.Sessions++
	}
	return l.removeLeftovers(ref)
}

func (g *segment) copyTo(w io.Writer) error {
	_, err := io.Copy(w, io.NewSectionReader(g.file, 0, g.size))
	return err
}

// closeLive turns the live file into a plain part, with one rename.
func (l *Ledger) closeLive(ref store.Ref) error {
	s, err := l.snapshot(ref)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(s.segments, func(g segment) bool { return g.live() })
	if i < 0 {
		s.close()
		return nil
	}
	live := s.segments[i]
	end := live.First
	err = s.scan(store.Position{Line: end}, func(ln *line) error {
		end++
		if ln.TooLong {
			return errors.New(ln.damage(nil).Error() + "; run hookledger check --repair")
		}
		return nil
	})
	s.close()
	if err != nil || end == live.First {
		return err
	}
	if err := errors.Join(fsx.Remove(l.store.IndexPath(ref)), fsx.SyncFile(live.Path)); err != nil {
		return err
	}
	return fsx.Rename(live.Path, l.store.PartPath(ref, live.First, end))
}

// leftovers lists what killed writers left in a session's folder: temporary
// files, and plain parts. With spareOnly, it leaves out those parts that have
// no compressed copy yet.
func (l *Ledger) leftovers(ref store.Ref, spareOnly bool) (paths []string) {
	dir := l.store.SessionPath(ref)
	for _, pattern := range [...]string{fsx.TempPattern, "blobs/" + fsx.TempPattern, "events.*-*.jsonl"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // a valid pattern
		for _, name := range names {
			path := filepath.Join(dir, name)
			_, err := os.Stat(path + store.CompressedSuffix)
			isSpare := err == nil || strings.HasSuffix(name, ".tmp")
			if isSpare || !spareOnly {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// removeLeftovers is called with the session's lock held.
func (l *Ledger) removeLeftovers(ref store.Ref) (err error) {
	for _, path := range l.leftovers(ref, true) {
		err = errors.Join(err, fsx.Remove(path))
	}
	return err
}
