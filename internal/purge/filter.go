package purge

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// A CopyFilter finds copies of purged events in what a gateway or a stream brings:
// a fork's, and those that another home has read from the same transcript. It
// notices later purges, and is safe for concurrent use.
type CopyFilter struct {
	Dir    string
	Ledger *jsonl.Ledger

	mu      sync.Mutex
	copies  *Copies
	version string // of the tombstones that copies was made from
}

// KeepOut reports for each event of a batch whether it is such a copy. It stores
// tombstones for those, by which the embedded stream knows to erase them.
func (f *CopyFilter) KeepOut(ctx context.Context, batch []event) (isCopy []bool, err error) {
	isCopy, err = f.find(ctx, batch)
	if err != nil {
		return nil, err
	}
	var tombstones []event
	for i := range batch {
		if isCopy[i] {
			tombstones = append(tombstones, jsonl.Tombstone(&batch[i], ""))
		}
	}
	if len(tombstones) == 0 {
		return isCopy, nil
	}
	return isCopy, f.bury(ctx, tombstones)
}

// bury stores the tombstones whose keys are new. An event that a purge kept stays.
func (f *CopyFilter) bury(ctx context.Context, tombstones []event) error {
	known, err := f.Ledger.Has(ctx, tombstones)
	if err != nil {
		return err
	}
	var fresh []event
	latest := map[sessionName]time.Time{}
	for i := range tombstones {
		t := &tombstones[i]
		if known[i] {
			continue
		}
		fresh = append(fresh, *t)
		if t.OccurredAt.After(latest[sessionOf(t)]) {
			latest[sessionOf(t)] = t.OccurredAt
		}
	}
	for session, at := range latest {
		err := errors.Join(f.Ledger.MarkPurged(session.agent, session.id, at), privacy.NotePurged(f.Dir, session.agent, session.id, at))
		if err != nil {
			return err
		}
	}
	_, err = f.Ledger.Append(ctx, fresh)
	return err
}

func (f *CopyFilter) find(ctx context.Context, batch []event) ([]bool, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.refresh(ctx); err != nil {
		return nil, err
	}
	isCopy := make([]bool, len(batch))
	for i := range batch {
		isCopy[i] = f.copies.Covers(&batch[i])
	}
	return isCopy, nil
}

func (f *CopyFilter) refresh(ctx context.Context) error {
	version, err := os.ReadFile(tombstonesVersionPath(f.Dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if f.copies != nil && f.version == string(version) {
		return nil
	}
	copies, err := LoadCopies(ctx, f.Ledger)
	if err != nil {
		return err
	}
	f.copies, f.version = copies, string(version)
	return nil
}

func tombstonesVersionPath(home string) string {
	return filepath.Join(home, "state", "tombstones-version")
}

// noteTombstones tells the filters of all processes that the ledger has new tombstones.
func (h *Home) noteTombstones() error {
	return fsx.WriteFile(tombstonesVersionPath(h.Dir), []byte(store.RandomID()))
}
