// Package embedded keeps the JetStream store of "hookledger serve", in data/nats,
// and erases from it what is purged from the ledger.
//
// One process has the store open at a time. A purge asks for it, serve stops its
// NATS server and lets go, and the purge opens the store on a server with no port.
// So a purge works alike whether serve runs or not, and its text stays in memory.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const (
	// releaseWait is how long serve may take to let go of the store.
	releaseWait = time.Minute
	// returnWait is how long a purge waits for serve to take it back.
	returnWait = 5 * time.Second
	// probeWait outlasts another process's look at a lock.
	probeWait = 20 * time.Millisecond
)

// A Store is one home's.
type Store struct {
	Home   string
	Ledger *jsonl.Ledger
}

// Dir returns the store's folder.
func (s Store) Dir() string { return filepath.Join(s.Home, "data", "nats") }

// openLock is held by whoever has the store open.
func (s Store) openLock() string { return filepath.Join(s.Home, "data", "serve.lock") }

// turnLock is held by whoever waits for the store, until it is done with it or,
// for serve, until it listens.
func (s Store) turnLock() string { return filepath.Join(s.Home, "data", "nats.lock") }

// unsweptMark says that a purge has begun and has not reached the store.
func (s Store) unsweptMark() string { return filepath.Join(s.Dir(), "unswept") }

// Exists reports whether serve has ever made the store.
func (s Store) Exists() bool { return fsx.MayExist(s.Dir()) }

// BeginPurge must come before the ledger is purged. If Erase then does not run,
// as after a kill, the next Open does its work.
func (s Store) BeginPurge() error {
	if !s.Exists() {
		return nil
	}
	return fsx.WriteFile(s.unsweptMark(), nil)
}

// Erase takes out of every stream, and out of its files, the events that the
// ledger has tombstones for and whatever sel picks. It returns the number of messages.
func (s Store) Erase(ctx context.Context, sel jsonl.Selection) (erased int, err error) {
	if !s.Exists() {
		return 0, nil
	}
	wasServed := isLocked(ctx, s.openLock())
	release, err := s.acquire(ctx, func() (err error) {
		erased, err = s.sweepClosed(ctx, sel, cursors{})
		return err
	})
	if err != nil {
		return erased, fmt.Errorf("the embedded stream may still hold what was purged: %w", err)
	}
	release()
	if wasServed {
		s.awaitServe(ctx)
	}
	return erased, nil
}

// Open takes the store for serve. It erases what is due, and what sel picks among
// the messages that are new since the last sweep, and only then calls start.
func (s Store) Open(ctx context.Context, sel jsonl.Selection, start func() error) (release func(), err error) {
	return s.acquire(ctx, func() error {
		if !s.Exists() {
			return start()
		}
		from := s.readCursors()
		if fsx.MayExist(s.unsweptMark()) {
			from = cursors{}
		}
		if _, err := s.sweepClosed(ctx, sel, from); err != nil {
			return fmt.Errorf("erase purged events from %s: %w; deleting that folder erases them too", s.Dir(), err)
		}
		return start()
	})
}

// Wanted reports whether a purge is waiting for serve to release the store.
func (s Store) Wanted(ctx context.Context) bool { return isLocked(ctx, s.turnLock()) }

// acquire waits for its turn and for the store, and calls use before the next turn.
func (s Store) acquire(ctx context.Context, use func() error) (release func(), err error) {
	endTurn, err := fsx.Lock(ctx, s.turnLock(), math.MaxInt64)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	release, err = fsx.Lock(ctx, s.openLock(), releaseWait)
	if errors.Is(err, fsx.ErrLocked) {
		return nil, fmt.Errorf("a running hookledger serve is still using %s; stop it, and try again", s.Dir())
	} else if err != nil {
		return nil, err
	}
	if err := use(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// awaitServe returns once serve listens again, so that the next command finds it.
// It may have been stopped meanwhile.
func (s Store) awaitServe(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, returnWait)
	defer cancel()
	for ctx.Err() == nil && (!isLocked(ctx, s.openLock()) || s.Wanted(ctx)) {
		time.Sleep(probeWait)
	}
}

func isLocked(ctx context.Context, path string) bool {
	unlock, err := fsx.Lock(ctx, path, probeWait)
	if err == nil {
		unlock()
	}
	return errors.Is(err, fsx.ErrLocked)
}
