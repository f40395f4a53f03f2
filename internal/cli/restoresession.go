package cli

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// callsOfSession returns the calls of the session or turn that the flags name, and of its subagents.
func (a *app) callsOfSession(ctx context.Context, h *openedHome, calls []*rescue.Call, f *restoreFlags) ([]*rescue.Call, error) {
	agent, id, err := keptSession(calls, f.session)
	if err != nil {
		return nil, err
	}
	var recorded *story
	err = a.readSessions(ctx, h, func(tx *sql.Tx) error {
		name, filter := f.session, sessions.Filter{Agent: f.agent}
		if id != "" {
			found, err := sessions.Named(ctx, tx, agent, id)
			if err != nil || len(found) == 0 {
				return err // capture was off
			}
			name, filter.Agent = id, agent
		}
		if name == "last" { // unlike other commands' last, this may be a headless run, which has accidents too
			latest, err := sessions.List(ctx, tx, sessions.Filter{Agent: f.agent, User: h.User, TopLevel: true}, sessions.Page{Limit: 1})
			if err != nil {
				return err
			}
			if len(latest) > 0 {
				name, filter.Agent = latest[0].ID, latest[0].Agent
			}
		}
		s, err := h.findSession(ctx, tx, name, filter)
		if err == nil {
			recorded, err = readStory(ctx, tx, s, f.turn, nil)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	calls = slices.DeleteFunc(calls, func(c *rescue.Call) bool {
		if recorded != nil {
			return !recorded.hasCall(c, f.turn != "")
		}
		return c.Agent != agent || c.SessionID != id || f.turn != "" && c.TurnID != f.turn
	})
	if recorded == nil && id != "" && len(calls) == 0 {
		return nil, fmt.Errorf("session %s was not recorded, so its turns have no numbers; leave out --turn, or use --copy", id)
	}
	return calls, nil
}

// keptSession finds a session among those that have copies, which the ledger may not know of.
// It returns no id for a name that is none of theirs, and leaves "last" to the ledger if a call is in it.
func keptSession(calls []*rescue.Call, name string) (agent, id string, err error) {
	if name == "last" {
		for _, c := range slices.Backward(calls) {
			if c.SessionID == rescue.RestoreSession {
				continue
			}
			if c.Key == "" {
				agent, id = c.Agent, c.SessionID
			}
			break
		}
		return agent, id, nil
	}
	isExact := slices.ContainsFunc(calls, func(c *rescue.Call) bool { return c.SessionID == name })
	for _, c := range calls {
		matches := c.SessionID == name || !isExact && strings.HasPrefix(c.SessionID, name)
		if !matches {
			continue
		}
		if id != "" && (c.Agent != agent || c.SessionID != id) {
			return "", "", fmt.Errorf("%q may be %s (%s) or %s (%s); give more of the id, or --agent", name, id, agent, c.SessionID, c.Agent)
		}
		agent, id = c.Agent, c.SessionID
	}
	return agent, id, nil
}

// unrecordedSession completes the id of a session of which there are only kept files. It returns any other name as it is.
func (a *app) unrecordedSession(h *openedHome, agent, name string) (string, error) {
	recorded, err := store.New(h.Dir, store.Options{}).Find(agent, name)
	if err != nil || len(recorded) > 0 || name == "last" {
		return name, err
	}
	calls, err := h.Kept().Calls(a.now())
	if err != nil {
		return name, err
	}
	_, id, err := keptSession(callsOfAgent(calls, agent), name)
	return cmp.Or(id, name), err
}

// callsOfAgent leaves out other agents' calls, unless agent is "".
func callsOfAgent(calls []*rescue.Call, agent string) []*rescue.Call {
	return slices.DeleteFunc(calls, func(c *rescue.Call) bool { return agent != "" && c.Agent != agent })
}

// hasCall reports whether a call was the story's, or one of its subagents'.
func (st *story) hasCall(c *rescue.Call, isOneTurn bool) bool {
	if c.Agent != st.session.Agent || c.SessionID != st.session.ID {
		return slices.ContainsFunc(st.children, func(child *story) bool { return child.hasCall(c, false) })
	}
	if !isOneTurn {
		return true
	}
	turn := st.turns[0]
	isStep := slices.ContainsFunc(st.steps, func(step sessions.Step) bool { return step.Key == c.Key })
	if isStep || c.TurnID != "" {
		return isStep || c.TurnID == turn.ID
	}
	// The call has no step if it fell in a pause, or named an excluded path.
	return !c.KeptAt.Before(turn.StartedAt) && c.KeptAt.Before(turn.ActiveAt)
}
