package importer

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// A host may write an event to its transcript before it fires the hook for it.
const (
	// hookDelay is how long a hook may take to follow, if nothing holds it up.
	hookDelay = 30 * time.Second
	// abandonedAfter is how long a turn may stand still, as it does while a call
	// waits for approval, before its host is taken to be gone.
	abandonedAfter = 12 * time.Hour
)

// An agentTurn is one agent's part in one turn.
type agentTurn struct{ subagent, turn string }

func agentTurnOf(e *envelope.HookEventEnvelope) agentTurn { return agentTurn{e.SubagentID, e.TurnID} }

func endsAgentTurn(kind taxonomy.Kind) bool {
	return kind == taxonomy.TurnEnd || kind == taxonomy.SubagentEnd
}

// running returns the agents' turns at the end of the window for which hooks may still fire.
func (s *session) running() map[agentTurn]bool {
	type state struct {
		last             *item
		ended, hookEnded bool
	}
	latest := map[string]state{} // by subagent
	for _, it := range s.window {
		if it.e.TurnID == "" {
			continue
		}
		st := latest[it.e.SubagentID]
		if st.last != nil && st.last.e.TurnID != it.e.TurnID {
			st = state{}
		}
		if kind := it.e.Kind; kind != taxonomy.TurnUsage {
			st.ended, st.hookEnded = endsAgentTurn(kind), endsAgentTurn(kind) && it.match != nil
		}
		st.last = it
		latest[it.e.SubagentID] = st
	}
	running := map[agentTurn]bool{}
	for _, st := range latest {
		recent := s.within(hookDelay, st.last.e.OccurredAt)
		var runs bool
		switch h := &s.hooks; {
		case len(h.records) == 0:
			runs = recent && builtin.TraitsOf(s.agent).SavesPromptFirst && st.last.e.Kind == taxonomy.PromptSubmit
		case st.hookEnded:
		case h.closed:
			runs = recent && !st.ended && st.last.turn.hooked() == nil // it may be starting again
		default:
			runs = recent || !st.ended && s.within(abandonedAfter, h.captured)
		}
		running[agentTurnOf(st.last.e)] = runs
	}
	return running
}

// awaitsHook reports whether a hook may yet record a compaction, or count tokens.
// Where a host has hooks for those, they can fire after the end of the turn.
func (s *session) awaitsHook(it *item) bool {
	kind := it.e.Kind
	mayFireLate := kind == taxonomy.TurnUsage || kind == taxonomy.CompactAfter
	if !mayFireLate || len(s.hooks.records) == 0 || s.hooks.closed {
		return false
	}
	registry := s.im.Options.Adapters
	if registry == nil {
		registry = builtin.Adapters()
	}
	host := registry.Get(s.agent)
	if host == nil || !slices.ContainsFunc(host.Events, func(row adapters.Event) bool { return row.Kind == kind }) {
		return false
	}
	if turn := it.turn.hooked(); turn != nil {
		return s.within(hookDelay, turn.captured)
	}
	return s.within(hookDelay, it.e.OccurredAt)
}

func (s *session) within(d time.Duration, t time.Time) bool { return s.im.now().Sub(t).Abs() < d }
