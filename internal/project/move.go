package project

import (
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// Session is the session of every ledger.move event.
const Session = "project"

// A Move gives the events that were recorded under one name, within a period, to
// another name. The period keeps apart the projects that use a name in turn.
type Move struct {
	envelope.Move
	// To is the new name, and Dir the folder that has it.
	To, Dir string
	// At is when the move was recorded, and Author by which home.
	At     time.Time
	Author string
}

// MoveOf returns the move that an event records, if it is one.
func MoveOf(e *envelope.HookEventEnvelope) (m Move, ok bool) {
	m = Move{
		Move: e.Data.Move, To: strings.Clone(e.Project), Dir: strings.Clone(e.Cwd),
		At: e.OccurredAt, Author: strings.Clone(e.Author()),
	}
	m.From, m.FromWorktree = strings.Clone(m.From), strings.Clone(m.FromWorktree)
	return m, e.Kind == taxonomy.LedgerMove && m.From != "" && m.To != ""
}

// Event returns the event that records the move.
func (m *Move) Event() adapters.Occurrence {
	return adapters.Occurrence{
		Agent: taxonomy.Product, Kind: taxonomy.LedgerMove, SessionID: Session, EventID: envelope.NewID(m.At),
		Time: m.At, Project: m.To, Cwd: m.Dir, Data: envelope.Data{Move: m.Move},
	}
}
