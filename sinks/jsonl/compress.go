package jsonl

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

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
func (l *Ledger) Compress(ctx context.Context, idleSince time.Time) (Compressed, error) {
	refs, err := l.store.Sessions()
	if err != nil {
		return Compressed{}, err
	}
	return l.compress(ctx, refs, idleness{since: idleSince, orEnded: true})
}

// CompressIdle is Compress, but leaves a session that has ended until it has been idle
// as long as any other. If some sessions are named, it looks only at those.
func (l *Ledger) CompressIdle(ctx context.Context, since time.Time, only ...store.Ref) (done Compressed, err error) {
	refs := only
	if len(refs) == 0 {
		refs, err = l.store.Sessions()
	}
	if err != nil {
		return done, err
	}
	return l.compress(ctx, refs, idleness{since: since})
}

// compressAtOnce is how many sessions are compressed together. Most of the time
// for a small one is spent waiting for the disk.
const compressAtOnce = 8

// compress goes on past a session that fails.
func (l *Ledger) compress(ctx context.Context, refs []store.Ref, rule idleness) (total Compressed, errs error) {
	var (
		workers errgroup.Group
		mu      sync.Mutex
	)
	workers.SetLimit(compressAtOnce)
	for _, ref := range refs {
		if ctx.Err() != nil {
			break
		}
		workers.Go(func() error {
			idle := l.isIdle(ref, rule)
			if !idle && len(l.leftovers(ref, false)) == 0 {
				return nil
			}
			done, err := l.compressSession(ctx, ref, idle)
			mu.Lock()
			defer mu.Unlock()
			total = Compressed{total.Sessions + done.Sessions, total.Before + done.Before, total.After + done.After}
			errs = errors.Join(errs, err)
			return nil
		})
	}
	_ = workers.Wait() // their errors are in errs
	return total, cmp.Or(ctx.Err(), errs)
}

// An idleness says which sessions are due to be compressed.
type idleness struct {
	since   time.Time
	orEnded bool
}

func (l *Ledger) isIdle(ref store.Ref, rule idleness) bool {
	info, err := os.Stat(l.store.SessionPath(ref, store.LiveFile))
	if err != nil || info.Size() == 0 {
		return false
	}
	last := l.lastHead(ref)
	if rule.orEnded && last.Kind == taxonomy.SessionEnd {
		return true
	}
	return !last.Time.After(rule.since) || !info.ModTime().After(rule.since)
}

func (l *Ledger) compressSession(ctx context.Context, ref store.Ref, closeLive bool) (done Compressed, err error) {
	unlock, err := l.lockAndRecover(ctx, ref)
	if err != nil {
		return done, err
	}
	defer unlock()
	if closeLive {
		if err := l.closeLive(ref); err != nil {
			return done, err
		}
	}
	s, err := l.snapshot(ref)
	if err != nil {
		return done, err
	}
	defer s.close()
	for i := range s.segments {
		g := &s.segments[i]
		if g.live() || g.Compressed() {
			continue
		}
		path := g.Path + store.CompressedSuffix
		if err := writeCompressed(path, g.copyTo, g.file); err != nil {
			return done, err
		}
		info, err := os.Stat(path)
		if err != nil {
			return done, err
		}
		done.Sessions = 1
		done.Before += g.size
		done.After += info.Size()
	}
	return done, l.removeLeftovers(ref)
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
