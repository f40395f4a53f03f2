package sessions

import (
	"context"
	"database/sql"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

const commitsTable = `
CREATE TABLE commits (
	session INTEGER, step INTEGER, turn INTEGER, at INTEGER, ended_at INTEGER, -- of the call
	hash TEXT, subject TEXT, branch TEXT, action TEXT
);
CREATE INDEX commits_in_order ON commits (session, step);
CREATE INDEX commits_by_time ON commits (at);
CREATE INDEX commits_by_hash ON commits (hash);`

// A Commit is one that a session made. Its Hash is empty where git printed none.
type Commit struct {
	Origin
	edits.Commit
	// Amended says that the session's next commit took its place.
	Amended bool `json:"amended,omitempty"`
}

// isAmended is about the row x of commits. A call's rows are written together, and in order.
const isAmended = `(SELECT n.action = 'amend' FROM commits n
	WHERE n.session = x.session AND n.step >= x.step AND (n.step, n.rowid) > (x.step, x.rowid) ORDER BY n.step, n.rowid LIMIT 1)`

func (c *Commit) columns() []column {
	return append(c.Origin.columns(), []column{
		{"x.hash", &c.Hash}, {"x.subject", &c.Subject}, {"x.branch", &c.Branch}, {"x.action", &c.Action}, {isAmended, &c.Amended},
	}...)
}

func (u *update) writeCommits(before, after *replay) {
	writeCallRows(u, "commits", before, after, (*call).commits, func(c *call, commit *edits.Commit) []column {
		return []column{
			{"ended_at", &c.Call.EndedAt}, {"hash", &commit.Hash}, {"subject", &commit.Subject},
			{"branch", &commit.Branch}, {"action", &commit.Action},
		}
	})
}

// Commits returns the commits that a session and its subagents made, the oldest first.
func Commits(ctx context.Context, tx *sql.Tx, s *Session) ([]Commit, error) {
	return CommitsOnPage(ctx, tx, s, Page{})
}

// CommitsOnPage returns a page of [Commits]. Only those are joined with their turns.
func CommitsOnPage(ctx context.Context, tx *sql.Tx, s *Session, page Page) ([]Commit, error) {
	onPage := `x.rowid IN (SELECT x.rowid FROM commits x CROSS JOIN sessions s ON s.id = x.session
		WHERE x.session IN (` + familyNamed + `)` + oldestCommitFirst + page.clause() + `)`
	return listCommits(projector.NewStatements(ctx, tx), condition{onPage, []any{s.ID, s.Agent}})
}

// CountCommits returns the number of [Commits].
func CountCommits(ctx context.Context, tx *sql.Tx, s *Session) (n int, err error) {
	err = tx.QueryRowContext(ctx, `SELECT count(*) FROM commits WHERE session IN (`+familyNamed+`)`, s.ID, s.Agent).Scan(&n)
	return n, err
}

const oldestCommitFirst = ` ORDER BY x.at, s.agent, s.session_id, x.step, x.rowid`

func listCommits(s *projector.Statements, where condition) (found []Commit, err error) {
	err = s.EachRow(appendRows(&found, (*Commit).columns),
		`SELECT `+names(new(Commit).columns())+` FROM commits x`+originJoins+` WHERE `+where.text+oldestCommitFirst, where.args...)
	return found, err
}
