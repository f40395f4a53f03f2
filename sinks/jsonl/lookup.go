package jsonl

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"sort"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// Lookup returns the events of one session that have the given idempotency
// keys, as Events would give them. A key that is unknown or purged is left out.
//
// It reads the lines that it needs, and not the session. Ask for many keys at
// once: in a compressed part, neighbours share the work.
func (l *Ledger) Lookup(ctx context.Context, agent, sessionID string, keys ...string) (map[string]*envelope.HookEventEnvelope, error) {
	records, err := l.records(ctx, agent, sessionID, keys)
	maps.DeleteFunc(records, func(_ string, e *envelope.HookEventEnvelope) bool { return e.Purged })
	return records, err
}

// records is Lookup, with the tombstone for a key that is purged.
func (l *Ledger) records(ctx context.Context, agent, sessionID string, keys []string) (map[string]*envelope.HookEventEnvelope, error) {
	ref := store.RefOf(agent, sessionID)
	f := finder{ledger: l, wanted: store.KeysOf(keys), best: map[store.IndexKey]foundLine{}}
	indexed, indexErr := l.store.Locate(ctx, ref, f.wanted)
	s, err := l.snapshot(ref)
	if err != nil {
		return nil, err
	}
	defer s.close()
	for i := range s.segments {
		g := &s.segments[i]
		err = errNotIndexed
		switch {
		case g.Compressed():
			err = f.searchFrames(g)
		case g.live() && indexErr == nil:
			err = f.searchAt(g, indexed)
		}
		if errors.Is(err, errNotIndexed) {
			err = g.scanAll(func(ln *line) error {
				f.offer(ln)
				return ctx.Err()
			})
		}
		if err := l.skipUnreadable(err); err != nil {
			return nil, err
		}
	}
	return f.events(s), nil
}

// errNotIndexed says that a segment has to be read whole.
var errNotIndexed = errors.New("the lines cannot be found by their keys")

// A finder keeps the best line of each wanted key.
type finder struct {
	ledger *Ledger
	wanted store.Keys
	heads  store.HeadReader
	best   map[store.IndexKey]foundLine
}

type foundLine struct {
	rank, number int64
	text         []byte
}

func (f *finder) offer(ln *line) {
	h, err := f.heads.Read(ln.Text)
	if err != nil {
		f.ledger.damaged(ln.damage(err))
		return
	}
	if !f.wanted[h.Key] {
		return
	}
	rank := rankOf(&h, false)
	if best, seen := f.best[h.Key]; !seen || rank > best.rank {
		f.best[h.Key] = foundLine{rank, ln.number, bytes.Clone(ln.Text)}
	}
}

// searchAt reads the live file where the key index pointed, unless it has been rewritten since.
func (f *finder) searchAt(g *segment, places []store.Place) error {
	for _, p := range places {
		if p.Line < g.First {
			continue
		}
		var found bool
		err := g.scan(line{number: p.Line, offset: p.Offset, segment: g}, 0, func(ln *line) error {
			if h, err := f.heads.Read(ln.Text); err == nil && h.Key == p.Key {
				found = true
				f.offer(ln)
			}
			return errStop
		})
		if !errors.Is(err, errStop) || !found {
			return errNotIndexed
		}
	}
	return nil
}

// searchFrames reads the frames in which the part's summary has a wanted key.
func (f *finder) searchFrames(g *segment) error {
	left, err := store.LinesWith(g.file, f.wanted)
	if err != nil {
		return errNotIndexed
	}
	for frames := g.frames(); len(left) > 0; {
		frameOf := func(n int64) frameStart {
			return frames[sort.Search(len(frames), func(i int) bool { return frames[i].line > n })-1]
		}
		start := frameOf(left[0])
		err := g.scan(line{number: g.First + start.line, offset: start.offset, segment: g}, 0, func(ln *line) error {
			if ln.number < g.First+left[0] {
				return nil
			}
			f.offer(ln)
			left = left[1:]
			if len(left) == 0 || frameOf(left[0]) != start {
				return errStop
			}
			return nil
		})
		if errors.Is(err, errStop) {
			continue
		}
		if err := f.ledger.skipUnreadable(err); err != nil {
			return err
		}
		left = slices.DeleteFunc(left, func(n int64) bool { return frameOf(n) == start }) // later frames may be whole
	}
	return nil
}

func (f *finder) events(s *snapshot) map[string]*envelope.HookEventEnvelope {
	events := make(map[string]*envelope.HookEventEnvelope, len(f.best))
	for _, found := range f.best {
		e := new(envelope.HookEventEnvelope)
		if err := decode(found.text, e); err != nil {
			f.ledger.damaged(s.problemAt(found.number, err))
		} else {
			events[e.IdempotencyKey] = e
		}
	}
	return events
}
