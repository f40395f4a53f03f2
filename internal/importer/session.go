package importer

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A session is what the ledger has of one session, and what a transcript is
// bringing to it.
type session struct {
	sessionName
	im        *Importer
	enriching bool
	purged    time.Time

	hooks  hooks
	stream stream

	window  []*item
	byKey   map[string]*item // the window's
	matched map[string]bool  // the keys of the transcript's events that hooks recorded
	// supplements holds, by the key of a recorded event, one that says more.
	supplements map[string]*item
	// replayedKeys are those of stored events that have turned out to repeat others.
	replayedKeys []string
	// inPurgedCopy says that the main thread's latest turn is a copy of a purged one.
	inPurgedCopy bool
}

// An item is a transcript's event, or a fault in it.
type item struct {
	e       *envelope.HookEventEnvelope // nil if the config excludes it
	err     error
	source  *source
	line    int64
	resume  history.Position
	eventID string
	unique  bool // see history.Event
	timed   bool // otherwise its time is a guess
	clock   time.Time
	// hookedOnly says that it may be private, unless the hooks recorded its turn.
	hookedOnly bool
	// replayed says that it repeats an event of another thread, where it is counted.
	replayed bool
	inFork   bool
	// script says that it is a side of a call that runs further calls.
	script bool
	// checkoutGone says that its project is the one that the transcript names.
	checkoutGone bool
	// copied says that it is a fork's copy of what was purged.
	copied bool
	// fatal says why the home's pauses and marks could not be applied, which ends the import.
	fatal error

	signature signature
	turn      *readTurn
	match     *record
}

func (it *item) provenance(why purpose) provenance {
	return provenance{jsonl.Problem{Path: it.source.Name, Line: it.line}, why}
}

// openSession reads what the ledger has of a session: all of it, or if since is
// set, at least the turns from that time on.
func (im *Importer) openSession(ctx context.Context, name sessionName, since time.Time) (s *session, err error) {
	if im.inBatch[name] {
		if err := im.Flush(ctx); err != nil {
			return nil, err
		}
	}
	s = &session{sessionName: name, im: im, byKey: map[string]*item{}, matched: map[string]bool{}, supplements: map[string]*item{}}
	s.stream = stream{session: s, stored: map[uint64]stored{}}
	s.purged, err = im.Ledger.PurgedAt(name.agent, name.id)
	if err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	s.stream.origin, err = im.Ledger.Origin(ctx)
	if err != nil {
		return nil, fmt.Errorf("write the ledger: %w", err)
	}
	observe := func(e *envelope.HookEventEnvelope) error {
		if e.Via == envelope.ViaHistory {
			s.stream.observe(e)
			if e.Data.ResponseID != "" { // a subagent may copy any of them
				im.responses.add(e)
			}
		} else {
			s.hooks.observe(e, e.Origin == s.stream.origin)
		}
		return nil
	}
	if since.IsZero() {
		return s, s.recorded(ctx, observe)
	}
	return s, im.Ledger.Recent(ctx, name.agent, name.id, since, observe)
}

// recorded visits the session's events in the ledger.
func (s *session) recorded(ctx context.Context, visit func(*envelope.HookEventEnvelope) error) error {
	return s.im.Ledger.Events(ctx, jsonl.Query{Agent: s.agent, Session: s.id}, visit)
}

// take puts an event into the window, unless it has come before.
func (s *session) take(it *item) {
	key := it.e.IdempotencyKey
	switch earlier := s.byKey[key]; {
	case s.isReplayed(it):
		s.window = append(s.window, it)
	case earlier != nil && storedOf(earlier.e).isSupersededBy(it):
		*earlier = *it
	case earlier != nil || s.matched[key]:
		s.im.Counts.Duplicates++
	default:
		s.window = append(s.window, it)
		s.byKey[key] = it
	}
}

func (s *session) isReplayed(it *item) bool { return it.replayed || s.im.copied.has(it.e) }

// dropReplayed returns the items that are the session's own.
func (s *session) dropReplayed(items []*item) (own []*item) {
	for _, it := range items {
		if !s.isReplayed(it) {
			own = append(own, it)
			continue
		}
		s.im.Counts.Duplicates++
		_, stored := s.stream.stored[shortKey(it.e)]
		if stored && it.replayed {
			s.replayedKeys = append(s.replayedKeys, it.e.IdempotencyKey)
		}
		it.replayed = true
	}
	return own
}

// flushWindow stores what is new in the window. last says that the transcript ends with it.
func (s *session) flushWindow(ctx context.Context, last bool) error {
	whole := s.window
	s.window = s.dropReplayed(whole)
	fresh := make([]*item, 0, len(s.window))
	for _, it := range s.window {
		// One that an earlier import added must not take a hook event from its twin.
		if _, imported := s.stream.stored[shortKey(it.e)]; !imported || it.e.Kind == taxonomy.PromptSubmit {
			fresh = append(fresh, it)
		}
	}
	s.hooks.match(s.window, fresh)
	if err := s.findForkedCopies(ctx, whole); err != nil {
		return err
	}
	var running map[agentTurn]bool
	if last {
		running = s.running()
	}
	for _, it := range s.window {
		if err := s.storeItem(ctx, it, running[agentTurnOf(it.e)]); err != nil {
			return err
		}
		if err := s.im.flushIfFull(ctx); err != nil {
			return err
		}
	}
	s.priceHookedUsage()
	s.window = nil
	clear(s.byKey)
	if last {
		if err := s.stream.finish(ctx); err != nil {
			return err
		}
	}
	return s.revise(ctx)
}

func (s *session) storeItem(ctx context.Context, it *item, running bool) error {
	counts, recordedTurn := &s.im.Counts, it.turn.hooked()
	if src := it.source; !s.enriching || recordedTurn != nil {
		// Enriching goes no further than the hooks have come.
		if it.resume.Offset > src.reached.Offset || it.resume.Offset < src.from.Offset {
			src.reached = it.resume
		}
	}
	if s.enriching {
		it.source.whole = it.match != nil && endsAgentTurn(it.e.Kind)
	}
	_, imported := s.stream.stored[shortKey(it.e)]
	mayBePurged := !s.purged.IsZero() && (!it.timed || !it.e.OccurredAt.After(s.purged))
	switch {
	case it.copied, mayBePurged:
		counts.Skipped++
	case it.match != nil && !imported:
		s.matched[it.e.IdempotencyKey] = true
		s.supplement(it.match.key, it.match.has, it)
	case it.match != nil && s.im.copied.moments[threadOf(it.e)] != nil:
		// It was stored because a copy of the same words took its hook event.
		counts.Duplicates++
		s.replayedKeys = append(s.replayedKeys, it.e.IdempotencyKey)
	case imported && !s.enriching:
		s.hooks.fit(it)
		return s.stream.put(ctx, it)
	case s.hooks.cover(it):
		counts.Duplicates++
	case (s.enriching || it.hookedOnly) && !supplementary(it):
		counts.Skipped++
	case running && !it.isSilentRefusal(), s.awaitsHook(it):
		counts.Waiting++
		it.source.leave(it.resume)
	default:
		s.hooks.fit(it)
		return s.stream.put(ctx, it)
	}
	return nil
}
