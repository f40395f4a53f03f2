package jsonl

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// sortByActivity puts the most recently active session last.
func (l *Ledger) sortByActivity(refs []store.Ref) {
	type session struct {
		ref  store.Ref
		last time.Time
	}
	sessions := make([]session, len(refs))
	var readers sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for first := range cores {
		readers.Go(func() {
			for i := first; i < len(refs); i += cores {
				sessions[i] = session{refs[i], l.lastHead(refs[i]).Time}
			}
		})
	}
	readers.Wait()
	slices.SortStableFunc(sessions, func(a, b session) int {
		return cmp.Or(a.last.Compare(b.last), cmp.Compare(a.ref.Folder, b.ref.Folder))
	})
	for i := range sessions {
		refs[i] = sessions[i].ref
	}
}

// lastHead returns what can be read of the head of a session's last line. Of a
// compressed one that is only the time.
func (l *Ledger) lastHead(ref store.Ref) store.Head {
	live := &snapshot{ref: ref}
	defer live.close()
	err := live.open(nil, l.store.SessionPath(ref, store.LiveFile))
	if h, found := live.lastHead(); err == nil && found {
		return h // which spares a look for parts
	}
	whole, err := l.snapshot(ref)
	if err != nil {
		return store.Head{}
	}
	defer whole.close()
	h, _ := whole.lastHead()
	return h
}

func (s *snapshot) lastHead() (h store.Head, found bool) {
	for _, g := range slices.Backward(s.segments) {
		if g.Compressed() {
			summary, _ := g.Summary()
			return store.Head{Time: summary.Last}, true
		}
		if g.size == 0 {
			continue
		}
		start, err := fsx.WholeLines(g.file, g.size-1)
		text := make([]byte, min(g.size-start, envelope.MaxLine))
		if _, readErr := g.file.ReadAt(text, start); errors.Join(err, readErr) != nil {
			break
		}
		h, _ = new(store.HeadReader).Read(text)
		return h, true
	}
	return store.Head{}, false
}
