package importer

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// maxTimeGap is how far apart a hook's time and a transcript's usually are, at most.
const maxTimeGap = 5 * time.Second

// A readTurn is a turn as the transcript has it.
type readTurn struct {
	id        string
	unique    bool // the hooks give the same id
	prompt    *item
	firstCall *item
	// twin is the same turn among the hooks' events. Without one, before is the
	// latest turn that had one.
	twin, before *hookTurn
	gap          bool            // the hooks missed a call in it
	hookedCalls  map[string]bool // the ids of those that they recorded
}

// hooked returns the hooks' record of a turn, if there is a turn and they have one.
func (t *readTurn) hooked() *hookTurn {
	if t == nil {
		return nil
	}
	return t.twin
}

// promptMatched reports whether a hook recorded the turn's prompt.
func (t *readTurn) promptMatched() bool { return t.prompt != nil && t.prompt.match != nil }

// callOf names one of the transcript's calls.
type callOf struct{ turn, id string }

func callOfItem(it *item) callOf { return callOf{it.e.TurnID, it.e.Data.Tool.CallID} }

// match finds the hook event, if any, that each of the candidates is. They are
// part of the window. The surest rules are tried on all of them first, so that a
// guess never takes an event that is known to be another's.
func (h *hooks) match(window, candidates []*item) {
	if len(h.records) == 0 {
		return
	}
	h.align(h.newTurns(window))
	for _, find := range [...]func(*item) *record{h.byID, h.inTurn, h.steering, h.byTime, h.byContent, h.leftOver} {
		for _, it := range candidates {
			if it.match == nil && it.e.Kind != taxonomy.TurnUsage {
				h.pair(it, find(it))
			}
		}
	}
	for _, it := range window {
		if it.match != nil && it.e.Kind != taxonomy.SessionStart {
			h.anchor = it.match.at
		}
		isMissedCall := it.match == nil && it.e.Kind == taxonomy.ToolBefore && !it.isHookedScript()
		if isMissedCall && it.turn != nil {
			it.turn.gap = true
		}
		// An event with no time of its own goes after the last one that has.
		if !it.timed && it.match == nil {
			it.e.OccurredAt, it.clock = h.anchor, h.anchor
		}
	}
}

// newTurns gives each item its turn, and returns the turns that start in the window.
func (h *hooks) newTurns(window []*item) (turns []*readTurn) {
	for _, it := range window {
		it.signature = signatureOf(it.e)
		if it.e.TurnID == "" {
			continue
		}
		if h.read[it.e.TurnID] == nil {
			turn := &readTurn{id: it.e.TurnID, hookedCalls: map[string]bool{}}
			h.read[turn.id] = turn
			turns = append(turns, turn)
		}
		it.turn = h.read[it.e.TurnID]
		switch kind := it.e.Kind; {
		case kind == taxonomy.PromptSubmit && it.turn.prompt == nil:
			it.turn.prompt = it
		case kind == taxonomy.ToolBefore && it.turn.firstCall == nil:
			it.turn.firstCall = it
		}
		if it.e.Data.Tool.CallID == "" {
			it.turn.unique = it.turn.unique || it.unique
		}
	}
	return turns
}

func (h *hooks) pair(it *item, r *record) {
	if r == nil {
		return
	}
	it.match, r.matched = r, true
	if it.e.Data.Tool.CallID != "" && h.calls[callOfItem(it)] == nil {
		h.calls[callOfItem(it)] = r
	}
	if it.turn != nil && it.e.Kind == taxonomy.ToolBefore {
		it.turn.hookedCalls[it.e.Data.Tool.CallID] = true
	}
	// A turn whose prompt was not recorded is still known by its other events.
	lacksTwin := it.turn != nil && it.turn.twin == nil
	certain := r.callID != "" || near(it, r, maxTimeGap)
	if lacksTwin && r.turn != nil && certain {
		it.turn.twin = r.turn
	}
}

// byID matches by an id that names one event in the whole session.
func (h *hooks) byID(it *item) *record {
	switch e := it.e; e.Kind {
	case taxonomy.SubagentStart, taxonomy.SubagentEnd, taxonomy.SessionStart, taxonomy.SessionEnd, taxonomy.CompactAfter:
		return nearest(it, h.bounds, func(r *record) bool { return r.subagent == e.SubagentID })
	case taxonomy.ToolBefore, taxonomy.ToolAfter:
		return nearest(it, h.byCall[e.Data.Tool.CallID], func(r *record) bool { return it.unique || r.turn == it.turn.hooked() })
	default:
		return nil
	}
}

// inTurn takes the first event of the same content in the turn's twin.
func (h *hooks) inTurn(it *item) *record {
	return first(it, it.turn.hooked(), func(r *record) bool { return alike(it, r) })
}

// steering serves a prompt that the transcript has in the middle of a turn, and the
// hooks as the start of one that no other has been found to be.
func (h *hooks) steering(it *item) *record {
	if it.e.Kind != taxonomy.PromptSubmit || it.turn.hooked() == nil || it.turn.prompt == it {
		return nil
	}
	for _, turn := range h.turns[slices.Index(h.turns, it.turn.twin)+1:] {
		if turn.taken {
			break
		}
		if r := first(it, turn, func(r *record) bool { return alike(it, r) }); r != nil {
			return r
		}
	}
	return nil
}

// byTime serves a turn that the hooks saw as part of another: one that a prompt
// in mid-turn began, or a subagent's where they do not tell it from its parent.
func (h *hooks) byTime(it *item) *record {
	if !it.timed || it.turn == nil || it.turn.promptMatched() {
		return nil
	}
	for _, turn := range h.turns {
		during := it.e.OccurredAt.After(turn.first.Add(-maxTimeGap)) && it.e.OccurredAt.Before(turn.last.Add(maxTimeGap))
		if during && it.e.Kind != taxonomy.PromptSubmit {
			if r := nearest(it, turn.records, func(r *record) bool { return alike(it, r) && near(it, r, maxTimeGap) }); r != nil {
				return r
			}
		}
	}
	return nil
}

// byContent does the same where the times do not help, and also looks among the
// events that were recorded without a prompt.
func (h *hooks) byContent(it *item) *record {
	if it.turn == nil || it.e.Kind == taxonomy.PromptSubmit || it.turn.promptMatched() {
		return nil
	}
	same := func(r *record) bool { return alike(it, r) }
	r := first(it, it.turn.before, same)
	for i := 0; r == nil && i < len(h.turns); i++ {
		if h.turns[i].prompt == nil && !it.turn.unique {
			r = first(it, h.turns[i], same)
		}
	}
	return r
}

// leftOver pairs what remains in twin turns by kind and order, since hosts and
// other hooks reword things: a prompt is expanded, a command wrapped, a reply late.
func (h *hooks) leftOver(it *item) *record {
	if it.e.Kind == taxonomy.MessageAssistant || it.e.Kind == taxonomy.PromptSubmit && it.turn.prompt != it {
		return nil
	}
	return first(it, it.turn.hooked(), func(r *record) bool {
		lacksCallID := r.callID == "" || it.e.Data.Tool.CallID == ""
		mayBeSameAgent := it.e.SubagentID == "" || r.subagent != "" || it.turn.prompt == nil
		return r.signature.tool == it.signature.tool && lacksCallID && mayBeSameAgent
	})
}

// alike goes by the call ids where both have one, and otherwise by content.
func alike(it *item, r *record) bool {
	if id := it.e.Data.Tool.CallID; id != "" && r.callID != "" {
		return id == r.callID
	}
	return it.signature.same(&r.signature)
}

func near(it *item, r *record, d time.Duration) bool {
	return it.timed && it.e.OccurredAt.Sub(r.at).Abs() < d
}

// isAvailable reports whether a record may be an item's. Without ids, a refused call
// looks just like the next try, which went well.
func isAvailable(it *item, r *record) bool {
	contradicts := r.succeeded && it.e.Data.Tool.Outcome == envelope.Denied
	return !r.matched && r.kind == it.e.Kind && !contradicts
}

func first(it *item, turn *hookTurn, fits func(*record) bool) *record {
	if turn == nil {
		return nil
	}
	if i := slices.IndexFunc(turn.records, func(r *record) bool { return isAvailable(it, r) && fits(r) }); i >= 0 {
		return turn.records[i]
	}
	return nil
}

// nearest returns the fitting record that is nearest in time, or else the first.
func nearest(it *item, records []*record, fits func(*record) bool) (best *record) {
	distance := time.Minute
	for _, r := range records {
		if !isAvailable(it, r) || !fits(r) {
			continue
		}
		if best == nil || near(it, r, distance) {
			best, distance = r, min(distance, it.e.OccurredAt.Sub(r.at).Abs())
		}
	}
	return best
}
