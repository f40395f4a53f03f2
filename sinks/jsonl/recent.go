package jsonl

import (
	"context"
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// Recent visits the end of a session: the last prompt that a hook recorded before
// a time, and the events that were stored after it, in that order. Its cost is
// that of those events. Where there is no such prompt in the session's latest
// few megabytes that are not compressed, it visits what Events would.
func (l *Ledger) Recent(
	ctx context.Context, agent, sessionID string, before time.Time, visit func(*envelope.HookEventEnvelope) error,
) error {
	lines, err := l.recentLines(store.RefOf(agent, sessionID), before)
	if err != nil {
		return err
	}
	if lines == nil {
		return l.Events(ctx, Query{Agent: agent, Session: sessionID}, visit)
	}
	for _, ln := range lines {
		var e envelope.HookEventEnvelope
		if decode(ln.text, &e) == nil && !e.Purged {
			if err := visit(&e); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// recentLines looks further and further back, and returns nil if it finds no prompt to start at.
func (l *Ledger) recentLines(ref store.Ref, before time.Time) (lines []foundLine, err error) {
	s, err := l.snapshot(ref)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if len(s.segments) == 0 || !s.segments[len(s.segments)-1].live() {
		return nil, nil
	}
	g := &s.segments[len(s.segments)-1]
	start := g.size
	for distance := int64(64 << 10); start > 0 && distance <= maxHeldBytes; distance *= 4 {
		start, err = fsx.WholeLines(g.file, max(g.size-distance, 0))
		if err != nil {
			return nil, err
		}
		lines, err = g.linesFromLastPrompt(start, before)
		if err != nil {
			return nil, err
		}
		if lines != nil {
			break
		}
	}
	return lines, nil
}

// linesFromLastPrompt reads from an offset on, and returns the best line of each key from
// the last prompt before a time. It returns nil if there is no such prompt.
func (g *segment) linesFromLastPrompt(offset int64, before time.Time) (lines []foundLine, err error) {
	var heads store.HeadReader
	var places map[store.IndexKey]int
	err = g.scan(line{offset: offset, segment: g}, 0, func(ln *line) error {
		h, err := heads.Read(ln.Text)
		if err != nil {
			return nil //nolint:nilerr // readers of the whole session report damage
		}
		fromHook := h.Via == "" && h.Revision == 0
		if h.Kind == taxonomy.PromptSubmit && fromHook && h.Time.Before(before) {
			lines, places = []foundLine{}, map[store.IndexKey]int{}
		}
		rank := rankOf(&h, false)
		switch i, seen := places[h.Key]; {
		case lines == nil:
		case seen && rank > lines[i].rank:
			lines[i] = foundLine{rank: rank, text: slices.Clone(ln.Text)}
		case !seen && (h.Revision == 0 || h.Via != ""): // else it revises an event before the prompt
			places[h.Key] = len(lines)
			lines = append(lines, foundLine{rank: rank, text: slices.Clone(ln.Text)})
		}
		return nil
	})
	return lines, err
}
