package ahp

import (
	"context"
	"database/sql"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// abandonedAfter is how long a turn with no end counts as running after its
// session's last event. An agent that was killed records no end.
const abandonedAfter = time.Hour

// An index is one unchanging state of the session index. It lasts for one call of Options.Read.
type index struct {
	ctx    context.Context
	tx     *sql.Tx
	ledger *jsonl.Ledger
	now    time.Time
}

func (h *Host) indexIn(tx *sql.Tx) *index {
	return &index{ctx: h.ctx, tx: tx, ledger: h.options.Ledger, now: time.Now()}
}

func keyOf(h *sessions.Heading) sessionKey { return sessionKey{h.Agent, h.ID} }

func (ix *index) headingsNamed(id string) ([]sessions.Heading, error) {
	return sessions.HeadingsNamed(ix.ctx, ix.tx, id)
}

// heading returns nil for a session that is not recorded.
func (ix *index) heading(key sessionKey) (*sessions.Heading, error) {
	headings, err := ix.headingsNamed(key.id)
	for i := range headings {
		if headings[i].Agent == key.agent {
			return &headings[i], err
		}
	}
	return nil, err
}

func (ix *index) recording(key sessionKey) (*recording, error) {
	found, err := sessions.Named(ix.ctx, ix.tx, key.agent, key.id)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, notFound(protocol.SessionURI(key.agent, key.id))
	}
	return newRecording(ix.ctx, export.Source{Tx: ix.tx, Ledger: ix.ledger, Session: &found[0]}, ix.isRunning)
}

// isRunning reports whether more is expected of a session's last turn. One that works on after
// its end counts, since a turn that has ended would have to be sent again for each call.
func (ix *index) isRunning(h *sessions.Heading) bool {
	isAlive := h.EndedAt.IsZero() && ix.now.Sub(h.ActiveAt) < abandonedAfter
	return isAlive && (h.IsMidTurn() || h.WorksOn())
}

func (ix *index) status(h *sessions.Heading) protocol.Status {
	switch {
	case ix.isRunning(h):
		return protocol.StatusInProgress
	case h.LastTurnOutcome == envelope.Failed:
		return protocol.StatusError
	default:
		return protocol.StatusIdle
	}
}

// purgedEvents counts the events that have been erased from a session.
func (ix *index) purgedEvents(key sessionKey) (n int, err error) {
	err = ix.ledger.Tombstones(ix.ctx, jsonl.Query{Agent: key.agent, Session: key.id}, func(e *envelope.HookEventEnvelope) error {
		if e.SessionID == key.id {
			n++
		}
		return nil
	})
	return n, err
}
