package importer

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A fork starts with a copy of its parent's records. Some readers can mark the copy.
// Otherwise a response that two threads have counted gives it away, and their
// outlines say which is the copy and how far it goes. While the parent is unknown,
// such a copy is the only record of its turns, and stays.

// foundCopies holds the events that have been found to be copies.
type foundCopies struct {
	moments map[thread]map[kindAt]bool
	// periods are those of each session's copies of another session. They may hold records
	// of subagents, which are copies too.
	periods map[sessionName][]period
}

// A period runs from its first millisecond to its last.
type period struct{ first, last int64 }

func (c *foundCopies) add(f fork, runs [][]step) {
	if c.moments == nil {
		c.moments, c.periods = map[thread]map[kindAt]bool{}, map[sessionName][]period{}
	}
	if c.moments[f.child] == nil {
		c.moments[f.child] = map[kindAt]bool{}
	}
	for _, run := range runs {
		for _, s := range run {
			c.moments[f.child][s.kindAt] = true
		}
		if session := f.child.sessionName; session != f.parent.sessionName {
			c.periods[session] = append(c.periods[session], period{run[0].at, run[len(run)-1].at})
		}
	}
}

func (c *foundCopies) has(e *event) bool {
	if e.Via != envelope.ViaHistory {
		return false
	}
	own, moment := threadOf(e), momentOf(e)
	if moment.kind == taxonomy.SubagentStart {
		moment.kind = taxonomy.PromptSubmit
	}
	covers := func(p period) bool { return p.first <= moment.at && moment.at <= p.last }
	inCopiedPeriod := own.subagent != "" && slices.ContainsFunc(c.periods[own.sessionName], covers)
	return inCopiedPeriod || c.moments[own][moment]
}

// A fork is a thread that has been found to copy another.
type fork struct{ child, parent thread }

// findCopies compares the item's thread with each other one that has counted its response.
func (p *pass) findCopies(ctx context.Context, s *session, it *item) error {
	e := it.e
	if e.Data.ResponseID == "" || it.replayed {
		return nil
	}
	// This spares nearly every sync the look at other sessions.
	predatesHooks := len(s.hooks.records) == 0 || e.OccurredAt.Before(s.hooks.records[0].at)
	if !s.enriching || predatesHooks {
		if err := p.loadResponses(ctx, e.Agent, e.OccurredAt); err != nil {
			return err
		}
	}
	for _, other := range p.responses.others(e) {
		pair := fork{threadOf(e), other}
		if p.copied.has(e) || p.compared[pair] || p.copied.moments[other][momentOf(e)] {
			continue
		}
		p.compared[pair] = true
		if it.source.isStream() {
			p.toCompare = append(p.toCompare, pair)
		} else if err := p.compare(ctx, threadOf(e), other); err != nil {
			return err
		}
	}
	if !p.copied.has(e) {
		p.responses.add(e)
	}
	return nil
}

// compare notes which events of two threads are copies.
func (p *pass) compare(ctx context.Context, own, other thread) error {
	if p.inBatch[own.sessionName] || p.inBatch[other.sessionName] {
		if err := p.Flush(ctx); err != nil {
			return err
		}
	}
	child, err := p.outline(ctx, own)
	if err != nil {
		return err
	}
	parent, err := p.outline(ctx, other)
	if err != nil {
		return err
	}
	if !child.isCopyOf(parent) {
		child, parent = parent, child
	}
	runs := child.sharedRuns(parent)
	if len(runs) == 0 {
		return nil
	}
	found := fork{child.thread, parent.thread}
	p.copied.add(found, runs)
	p.forks = append(p.forks, found)
	return nil
}

// outline gathers a thread from the ledger and from the transcripts being read, without its known copies.
func (p *pass) outline(ctx context.Context, t thread) (*outline, error) {
	o := newOutline(t)
	add := func(e *event) {
		if threadOf(e) == t && !p.copied.has(e) {
			o.add(e)
		}
	}
	err := p.Ledger.Events(ctx, jsonl.Query{Agent: t.agent, Session: t.id}, func(e *event) error {
		add(e)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	for _, source := range p.sources {
		if p.byName[t.sessionName] == nil || !source.mayHold(t) {
			continue
		}
		for read, err := range source.Events(ctx, history.Position{}) {
			if err == nil { // the pass itself reports faults
				add(sketch(read))
			}
		}
	}
	o.sort()
	return o, ctx.Err()
}

// mayHold reports whether a source can be read again for a thread. A subagent's file
// holds no other, and a stream can be read only once.
func (s *source) mayHold(t thread) bool {
	return !s.isStream() && (s.Subagent == "" || s.Subagent == t.subagent)
}

// sketch returns an event with what an outline needs. It is not redacted, and must not be stored.
func sketch(read *history.Event) *event {
	e := &event{
		Agent: read.Agent, SessionID: read.SessionID, SubagentID: read.SubagentID,
		Kind: read.Kind, Via: envelope.ViaHistory, OccurredAt: read.Time, Data: read.Data,
	}
	e.Data.ForkedFrom = read.ForkedFrom
	return e
}

// settleForks links each fork that the pass found to its parent, and takes out
// the copies that were stored before they were known as such.
func (p *pass) settleForks(ctx context.Context) error {
	for _, pair := range p.toCompare {
		if err := p.compare(ctx, pair.child, pair.parent); err != nil {
			return err
		}
	}
	if len(p.forks) == 0 {
		return nil
	}
	if err := p.Flush(ctx); err != nil {
		return err
	}
	for _, f := range p.forks {
		keys, firstOwn, err := p.storedCopies(ctx, f.child)
		if err == nil {
			err = p.withdraw(ctx, f.child.sessionName, keys)
		}
		if err == nil && f.child.sessionName != f.parent.sessionName {
			err = p.link(ctx, f, firstOwn)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// storedCopies returns the keys of the stored copies in a thread's session, and the time of the thread's first other event.
func (im *Importer) storedCopies(ctx context.Context, t thread) (keys map[string]bool, firstOwn time.Time, err error) {
	keys = map[string]bool{}
	err = im.Ledger.Events(ctx, jsonl.Query{Agent: t.agent, Session: t.id}, func(e *event) error {
		switch {
		case e.Kind == taxonomy.SessionStart:
		case im.copied.has(e) && im.isUsers(e):
			keys[e.IdempotencyKey] = true
		case threadOf(e) != t:
		case firstOwn.IsZero() || e.OccurredAt.Before(firstOwn):
			firstOwn = e.OccurredAt
		}
		return nil
	})
	return keys, firstOwn, err
}

// link revises a fork's start, which names its parent and comes no earlier than its own events.
func (im *Importer) link(ctx context.Context, f fork, firstOwn time.Time) error {
	start, err := im.startOf(ctx, f.child.sessionName)
	if err != nil || start == nil {
		return err
	}
	parentStart, err := im.startOf(ctx, f.parent.sessionName)
	if err != nil {
		return err
	}
	revised := *start
	// A fork of a fork has copies of both, and its parent is the nearer.
	isNearer := parentStart != nil && parentStart.Data.ForkedFrom == start.Data.ForkedFrom
	if start.Data.ForkedFrom == "" || isNearer {
		revised.Data.ForkedFrom = f.parent.id
	}
	if start.Via == envelope.ViaHistory && firstOwn.After(start.OccurredAt) {
		revised.OccurredAt = firstOwn
	}
	if revised.Data.ForkedFrom == start.Data.ForkedFrom && revised.OccurredAt.Equal(start.OccurredAt) {
		return nil
	}
	im.markRevised(&revised)
	im.queue(&revised, provenance{purpose: moving})
	return im.Flush(ctx)
}

// startOf returns the event that started one of the user's sessions, or nil.
func (im *Importer) startOf(ctx context.Context, name sessionName) (start *event, err error) {
	q := jsonl.Query{Agent: name.agent, Session: name.id, Kinds: []taxonomy.Kind{taxonomy.SessionStart}}
	err = im.Ledger.Events(ctx, q, func(e *event) error {
		if start == nil && im.isUsers(e) {
			start = e
		}
		return nil
	})
	return start, err
}

// withdraw takes stored events out of a session, since they are counted elsewhere.
// An importer with no Rewrite leaves that to the next import.
func (im *Importer) withdraw(ctx context.Context, name sessionName, keys map[string]bool) error {
	if len(keys) == 0 || im.Rewrite == nil {
		return nil
	}
	if err := im.Flush(ctx); err != nil {
		return err
	}
	err := im.Rewrite(ctx, func() error { return im.Ledger.Supersede(ctx, name.agent, name.id, keys) })
	if err != nil {
		return fmt.Errorf("take out what was stored twice: %w", err)
	}
	im.Counts.Withdrawn += len(keys)
	return nil
}

// withdrawReplayed takes out the stored events that a reader has given only as replayed.
func (s *session) withdrawReplayed(ctx context.Context) error {
	keys := map[string]bool{}
	for _, key := range s.replayedKeys {
		if s.stream.stored[shortKeyOf(key)].unseen {
			keys[key] = true
		}
	}
	return s.im.withdraw(ctx, s.sessionName, keys)
}
