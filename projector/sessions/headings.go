package sessions

import (
	"context"
	"database/sql"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
)

// A Heading is the little of a Session that a live list shows. It is much quicker to read.
type Heading struct {
	ID, Agent, Parent, Title, Cwd string
	StartedAt, ActiveAt, EndedAt  time.Time
	Turns                         int
	// LastTurnEndedAt and LastTurnOutcome are as in a Turn.
	LastTurnEndedAt time.Time
	LastTurnOutcome envelope.Outcome
	// LastCallAt is when the last turn's last step began, if that is a call.
	LastCallAt time.Time
}

// IsMidTurn reports whether the last turn has neither ended nor failed.
func (h *Heading) IsMidTurn() bool {
	return h.Turns > 0 && h.LastTurnEndedAt.IsZero() && h.LastTurnOutcome != envelope.Failed
}

// WorksOn reports whether calls have followed the last turn's end, as those of a subagent in the background do.
func (h *Heading) WorksOn() bool {
	return !h.LastTurnEndedAt.IsZero() && h.LastCallAt.After(h.LastTurnEndedAt)
}

// Headings is List, for headings.
func Headings(ctx context.Context, tx *sql.Tx, f Filter, page Page) ([]Heading, error) {
	where := f.where()
	return headings(ctx, tx, `SELECT s.id FROM sessions s`+f.index()+` WHERE `+where.text+newestFirst+page.clause(), where.args...)
}

// HeadingsNamed returns those of the sessions with exactly this id: at most one for each agent.
func HeadingsNamed(ctx context.Context, tx *sql.Tx, id string) ([]Heading, error) {
	return headings(ctx, tx, `SELECT id FROM sessions WHERE session_id = ? AND listed`, id)
}

func (h *Heading) columns() []column {
	return []column{
		{"s.session_id", &h.ID}, {"s.agent", &h.Agent}, {parentOf, &h.Parent}, {"s.title", &h.Title}, {"s.cwd", &h.Cwd},
		{"s.started_at", &h.StartedAt}, {"s.active_at", &h.ActiveAt}, {"s.ended_at", &h.EndedAt}, {"s.turns", &h.Turns},
		{"last.ended_at", &h.LastTurnEndedAt}, {"last.outcome", (*string)(&h.LastTurnOutcome)}, {"c.at", &h.LastCallAt},
	}
}

func headings(ctx context.Context, tx *sql.Tx, ids string, args ...any) (found []Heading, err error) {
	err = projector.EachRow(ctx, tx, appendRows(&found, (*Heading).columns),
		`SELECT `+names(new(Heading).columns())+` FROM (`+ids+`) picked CROSS JOIN sessions s ON s.id = picked.id
		LEFT JOIN turns last ON last.session = s.id AND last.number = s.turns
		LEFT JOIN calls c ON c.session = s.id AND c.step = last.last_step`+newestFirst, args...)
	return found, err
}

// TurnIDs returns the ID of each of a session's turns, in order.
func TurnIDs(ctx context.Context, tx *sql.Tx, s *Session) (ids []string, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var id sql.NullString
		err := rows.Scan(&id)
		ids = append(ids, id.String)
		return err
	}, `SELECT turn_id FROM turns WHERE session = `+sessionNamed+` ORDER BY number`, s.ID, s.Agent)
	return ids, err
}
