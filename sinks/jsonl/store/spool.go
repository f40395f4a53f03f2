package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
)

// The spool holds events that met a stuck lock, one to a file, named so that
// they sort by arrival. Whoever next gets the lock stores them first.
const (
	spoolSuffix      = ".json"
	repeatableSuffix = ".repeatable" + spoolSuffix
)

// SpoolDir returns the folder in which a session's events wait.
func (s *Store) SpoolDir(ref Ref) string { return s.Path("data", "spool", ref.Agent, ref.Folder) }

// Spooled lists the sessions that have a spool.
func (s *Store) Spooled() ([]Ref, error) { return listRefs(s.Path("data", "spool")) }

// HasSpool reports whether events may be waiting for a session.
func (s *Store) HasSpool(ref Ref) bool { return fsx.HasEntry(s.SpoolDir(ref)) }

func (s *Store) spool(ref Ref, e *envelope.HookEventEnvelope, repeatable bool) error {
	line, err := e.MarshalJSON()
	if err != nil {
		return err
	}
	suffix := spoolSuffix
	if repeatable {
		suffix = repeatableSuffix
	}
	path := filepath.Join(s.SpoolDir(ref), fmt.Sprintf("%020d-%s%s", s.nextInSpool(ref), RandomID()[:8], suffix))
	return fsx.WriteFile(path, append(line, '\n'))
}

// nextInSpool numbers an event after those that wait, whatever the clock does.
func (s *Store) nextInSpool(ref Ref) int64 {
	next := max(time.Now().UnixNano(), 0)
	if files, _ := fsx.ReadDir(s.SpoolDir(ref)); len(files) > 0 {
		digits, _, _ := strings.Cut(files[len(files)-1].Name(), "-")
		last, _ := strconv.ParseInt(digits, 10, 64) // 0 for a temporary file, which sorts first
		next = max(next, last+1)
	}
	return next
}

// DrainLocked stores what waits for a session whose lock the caller holds.
func (s *Store) DrainLocked(ctx context.Context, ref Ref) error {
	if !s.HasSpool(ref) {
		return nil
	}
	if _, err := s.Origin(ctx); err != nil {
		return err
	}
	return s.withLocked(ref, LongWait, (*session).drainSpool)
}

// DrainSpool finishes what writers had to leave: it stores the events in the
// spool, and completes the session index. What is still locked out stays.
func (s *Store) DrainSpool(ctx context.Context) error {
	if err := s.CheckFormat(); err != nil {
		return err
	}
	s.FinishListings(ctx)
	refs, err := s.Spooled()
	if err != nil || len(refs) == 0 {
		return err
	}
	if _, err := s.Origin(ctx); err != nil {
		return err
	}
	for _, ref := range refs {
		drainErr := s.withSession(ctx, ref, hookWait, (*session).drainSpool)
		if errors.Is(drainErr, errIndexing) {
			drainErr = s.withSession(ctx, ref, LongWait, (*session).drainSpool)
		}
		if !errors.Is(drainErr, fsx.ErrLocked) {
			err = errors.Join(err, drainErr)
		}
	}
	return err
}

// drainSpool stores and removes one event at a time. A kill in between then
// replays only the latest, which is dropped as a duplicate.
func (s *session) drainSpool() error {
	dir := s.store.SpoolDir(s.ref)
	files, err := fsx.ReadDir(dir)
	if err != nil || files == nil {
		return err
	}
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if !strings.HasSuffix(path, spoolSuffix) {
			removeIfAbandoned(path, file)
			continue
		}
		if err := s.storeSpooled(path); err != nil {
			return err
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	_ = os.Remove(dir) // it stays if another event has just come
	return nil
}

// storeSpooled appends the event in a spool file, or sets it aside if it is not valid.
func (s *session) storeSpooled(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	en := entry{event: new(envelope.HookEventEnvelope), fromHook: true, repeatable: strings.HasSuffix(path, repeatableSuffix)}
	if err := en.event.UnmarshalJSON(content); err != nil {
		en.refuse(err)
	} else if err := s.append(&en); err != nil {
		return err
	}
	if en.result.Outcome != sinks.Refused {
		return nil
	}
	return s.store.SetAside(s.ref, strings.NewReader(strings.TrimSpace(string(content))))
}

// removeIfAbandoned removes a temporary file that a killed hook left. It would keep
// the spool's folder alive, and so shorten every later hook's wait for the lock.
func removeIfAbandoned(path string, file os.DirEntry) {
	info, err := file.Info()
	if err != nil || !fsx.IsTemp(file.Name()) {
		return
	}
	if time.Since(info.ModTime()).Abs() > time.Minute {
		_ = os.Remove(path)
	}
}
