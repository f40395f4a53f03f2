package jsonl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// VisitHeads visits the events that Read would deliver, and returns the cursor after them.
// An event may have only the fields that sinks.Encoded promises, and damage past those
// goes unnoticed. Several sessions are read at once, so the events come in no order,
// though one at a time. visit must not keep the pointer.
func (l *Ledger) VisitHeads(ctx context.Context, from sinks.Cursor, visit func(*envelope.HookEventEnvelope)) (sinks.Cursor, error) {
	var visiting sync.Mutex
	visitLine := func(text []byte, e *envelope.HookEventEnvelope) (keep bool, err error) {
		if !decodeHead(text, e) {
			err = decode(text, e)
		}
		if err == nil && !e.Purged {
			visiting.Lock()
			defer visiting.Unlock()
			visit(e)
		}
		return false, err
	}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	end, err := l.eachSpan(ctx, from, func(s span, at cursor) error {
		r := batcher[envelope.HookEventEnvelope]{ledger: l, parse: visitLine, at: at, reportsLosses: true}
		readers.Go(func() error { return r.readSpan(s) })
		return nil
	})
	return cmp.Or(end, from), errors.Join(err, readers.Wait())
}

// ReadHooked is Read, with the same cursors, for a reader that follows the hosts' hooks.
// An event that came another way may have only the fields that sinks.Encoded promises.
// A compressed part with no event from a hook, as of imported history, is left out.
func (l *Ledger) ReadHooked(ctx context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	parse := func(text []byte, e *envelope.HookEventEnvelope) (bool, error) {
		if decodeHead(text, e) && e.Via != "" {
			return !e.Purged, nil
		}
		return decodeUnpurged(text, e)
	}
	hasNoHookLine := func(g segment) bool { return g.Compressed() && !store.MayHaveHookLines(g.file) }
	r := batcher[envelope.HookEventEnvelope]{ledger: l, parse: parse, deliver: deliver, skips: hasNoHookLine}
	return r.read(ctx, from)
}

// decodeHead reads the part of a line before its data, where this package writes
// all of a head. It reports whether that gave a valid one.
func decodeHead(text []byte, e *envelope.HookEventEnvelope) bool {
	head, _, hasData := bytes.Cut(text, []byte(`,"data":`))
	if !hasData {
		return false
	}
	typed, err := store.ReadHead(slices.Concat(head, []byte("}")), e, false)
	return err == nil && typed && e.Validate() == nil
}

// Heads visits a session's records in the order in which they were stored, each
// with the fields of a sinks.Encoded's head. They are valid during the call.
func (l *Ledger) Heads(ctx context.Context, agent, session string, visit func(*envelope.HookEventEnvelope)) error {
	s, err := l.snapshot(store.RefOf(agent, session))
	if err != nil {
		return err
	}
	defer s.close()
	var head envelope.HookEventEnvelope
	return l.skipUnreadable(s.scan(store.Position{}, func(ln *line) error {
		head = envelope.HookEventEnvelope{}
		_, err := store.ReadHead(ln.Text, &head, false)
		if err == nil { // readers of the events report damage
			visit(&head)
		}
		return ctx.Err()
	}))
}
