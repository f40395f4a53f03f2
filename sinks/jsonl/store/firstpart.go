package store

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
)

// ErrNotNew says that a session has events already, or some that wait in the spool.
var ErrNotNew = errors.New("the session is not new")

// A PartWriter durably writes a compressed part with some lines.
type PartWriter func(path string, summary Summary, lines []byte) error

// lineBuffers holds the buffers of BeginWithPart, each as large as a session.
var lineBuffers = sync.Pool{New: func() any { return new([]byte) }}

// BeginWithPart is Append for the first events of one session, which become a compressed
// part without passing through the live file. It fails with ErrNotNew if they are not the
// first. The caller then makes the session's folder durable, with SyncFolders.
func (s *Store) BeginWithPart(
	ctx context.Context, ref Ref, events []*envelope.HookEventEnvelope, write PartWriter,
) ([]sinks.Result, error) {
	if _, err := s.Origin(ctx); err != nil {
		return nil, err
	}
	unlock, err := s.Lock(ctx, ref, LongWait)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if !s.isNew(ref) {
		return nil, ErrNotNew
	}
	entries := make([]*entry, len(events))
	for i, e := range events {
		entries[i] = &entry{event: e}
	}
	buffer := lineBuffers.Get().(*[]byte)
	defer lineBuffers.Put(buffer)
	inMemory := session{store: s, ref: ref, index: openKeyIndex(nil), reindexed: true}
	lines, firstStart, err := inMemory.prepare((*buffer)[:0], entries)
	if err != nil {
		return nil, err
	}
	*buffer = lines
	results, summary := outcomes(entries)
	if len(lines) == 0 {
		return results, nil
	}
	s.mark(ref, Position{Anchor: Anchor(lines)})
	if firstStart != nil {
		s.markPartUnlisted(ref, firstStart)
	}
	if err := write(s.PartPath(ref, 0, int64(summary.Lines()))+CompressedSuffix, summary, lines); err != nil {
		return nil, err
	}
	s.listPending(ref, firstStart)
	return results, nil
}

// isNew reports whether a session has nothing but its lock, which the caller holds.
func (s *Store) isNew(ref Ref) bool {
	files, err := os.ReadDir(s.SessionPath(ref))
	_, indexErr := os.Lstat(s.IndexPath(ref)) // one may outlive a folder that was removed by hand
	hasOnlyLock := err == nil && len(files) == 1
	return hasOnlyLock && isMissing(indexErr) && !s.HasSpool(ref)
}

// outcomes returns the results of prepared entries, and the summary of their lines.
func outcomes(entries []*entry) ([]sinks.Result, Summary) {
	results, summary := make([]sinks.Result, len(entries)), newSummary()
	for i, en := range entries {
		results[i] = en.result
		if en.result.Outcome == sinks.Stored {
			summary.add(&en.head)
		}
	}
	return results, summary
}

// SyncFolders makes the folders of new sessions durable.
func (s *Store) SyncFolders(refs []Ref) error {
	agents := map[string]bool{}
	for _, ref := range refs {
		if agents[ref.Agent] {
			continue
		}
		agents[ref.Agent] = true
		if err := s.syncNames(ref); err != nil {
			return err
		}
	}
	return nil
}
