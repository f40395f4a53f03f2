package sessions

import (
	"context"
	"database/sql"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
)

const sessionsTable = `
CREATE TABLE sessions (
	id INTEGER PRIMARY KEY, agent TEXT, session_id TEXT, parent TEXT, forked_from TEXT,
	listed INTEGER, -- 0 for stray events with no session id, unless they hold a turn
	settled INTEGER, -- it has no blocks of events
	started_at INTEGER, active_at INTEGER, ended_at INTEGER,
	first_event_at INTEGER, -- later than started_at where a clock ran backwards
	project TEXT, cwd TEXT, branch TEXT, user TEXT, machine TEXT, platform TEXT, source TEXT, profile TEXT, sender TEXT,
	headless INTEGER, model TEXT, models TEXT, first_model TEXT AS (models ->> 0),
	resumes INTEGER, events INTEGER, steps INTEGER, turns INTEGER, ` + countsColumns + `,
	title TEXT, transcript TEXT, branches TEXT
);
CREATE UNIQUE INDEX sessions_by_id ON sessions (session_id, agent);
CREATE INDEX sessions_by_parent ON sessions (parent, agent) WHERE parent NOT NULL;
CREATE INDEX sessions_by_time ON sessions (active_at, started_at) WHERE listed;
CREATE INDEX sessions_by_agent ON sessions (agent, active_at, started_at) WHERE listed;
CREATE INDEX sessions_by_project ON sessions (project, active_at, started_at) WHERE listed;
CREATE INDEX sessions_by_user ON sessions (user, active_at, started_at) WHERE listed;
CREATE INDEX sessions_by_platform ON sessions (platform, active_at) WHERE listed;
CREATE INDEX sessions_by_platform_nocase ON sessions (platform COLLATE nocase, active_at, started_at) WHERE listed;`

// sessionNamed is the id of a session, given its ID and Agent.
const sessionNamed = `(SELECT id FROM sessions WHERE session_id = ? AND agent = ?)`

func (s *Session) columns() []column {
	return append([]column{
		{"agent", &s.Agent}, {"session_id", &s.ID}, {"parent", &s.Parent}, {"forked_from", &s.ForkedFrom}, {"title", &s.Title},
		{"project", &s.Project}, {"cwd", &s.Cwd}, {"branch", &s.Branch}, {"user", &s.User}, {"machine", &s.Machine},
		{"platform", &s.Platform}, {"source", &s.Source}, {"profile", &s.Profile}, {"sender", &s.Sender},
		{"headless", &s.Headless}, {"model", &s.Model}, {"models", &s.Models}, {"transcript", &s.Transcript},
		{"started_at", &s.StartedAt}, {"active_at", &s.ActiveAt}, {"ended_at", &s.EndedAt},
		{"resumes", &s.Resumes}, {"events", &s.Events}, {"steps", &s.Steps}, {"turns", &s.Turns},
	}, s.Counts.columns()...)
}

// A sessionRow is a Session with what only the statistics and filters need.
type sessionRow struct {
	Session
	FirstEventAt time.Time
	Branches     []string // all that it worked on
}

func (s *Session) listed() bool {
	return s.Events > 0 && (s.ID != envelope.UnknownSession || s.Turns > 0)
}

// firstModel stands in wherever the host had not named a model yet.
func (s *Session) firstModel() string {
	if len(s.Models) == 0 {
		return ""
	}
	return s.Models[0]
}

func (u *update) writeSession(s *sessionRow) {
	listed := s.listed()
	more := []column{
		{"id", &u.session}, {"listed", &listed}, {"settled", &u.settled}, {"first_event_at", &s.FirstEventAt}, {"branches", &s.Branches},
	}
	u.replace("sessions", more, s.columns())
}

const newestFirst = ` ORDER BY s.active_at DESC, s.agent, s.session_id`

// List returns a page of the sessions that a filter picks, the most recently active first.
func List(ctx context.Context, tx *sql.Tx, f Filter, page Page) ([]Session, error) {
	where := f.where()
	return list(ctx, tx, `SELECT s.id FROM sessions s`+f.index()+` WHERE `+where.text+newestFirst+page.clause(), where.args...)
}

// Named returns the sessions with exactly this id: at most one for each agent,
// or only that of the given agent.
func Named(ctx context.Context, tx *sql.Tx, agent, id string) ([]Session, error) {
	return list(ctx, tx, `SELECT id FROM sessions WHERE session_id = ? AND ? IN ('', agent) AND listed`, id, agent)
}

// list returns the sessions whose ids a query gives.
func list(ctx context.Context, tx *sql.Tx, ids string, args ...any) (found []Session, err error) {
	costs := costOfRows(`model`, `FROM activity INDEXED BY activity_by_session WHERE session = s.id AND tool = ''`)
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var s Session
		var spent cost
		err := scan(rows, s.columns(), &s.Parent, &s.Subagents, &s.SubagentDeniedCalls, &spent.usd, &spent.unpriced)
		s.addCost(spent)
		s.DeniedCalls += s.SubagentDeniedCalls
		found = append(found, s)
		return err
	}, `SELECT `+formatNames("s.%s", new(Session).columns())+`, `+parentOf+`, `+subagentsOf+`, `+subagentDenials+`, `+costs+`
		FROM (`+ids+`) picked CROSS JOIN sessions s ON s.id = picked.id`+newestFirst, args...)
	return found, err
}
