// Package sessions is the session index: every session with its turns, paired
// tool calls, files, subagents and tokens, and the queries over them.
//
// Queries take the transaction that projector.Runner.View gives for Name. Their
// answers depend only on the set of events, and hold recorded text as it is:
// make it safe for a terminal or a page before showing it. A query about one
// [Session] takes it as [List] or [Named] gave it.
//
// Each event is reduced to a fact. A session's facts are kept in their true
// order, in blocks, and everything else is a fold over them. Each block has the
// fold's state at its start, so a new event or a page of the timeline costs a
// block or two however long the session is. Statistics are also rolled up over
// all sessions.
package sessions

import (
	"context"
	"database/sql"

	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/internal/search"
)

// Name is the projector's name.
const Name = "sessions"

// version must go up with any change to the tables, the facts or the fold.
const version = 5

// Times are Unix milliseconds. A block's id counts up from firstBlock. A summary
// is a value as its code method writes it.
const schema = `
-- Sessions that every filter by name treats alike share a scope. An unlisted one has none.
CREATE TABLE scopes (
	id INTEGER PRIMARY KEY, agent TEXT, project TEXT, platform TEXT, user TEXT, models TEXT,
	UNIQUE (agent, project, platform, user, models)
);
CREATE TABLE sessions (
	id INTEGER PRIMARY KEY, agent TEXT, session_id TEXT, scope INTEGER, parent TEXT, started INTEGER, active INTEGER, summary BLOB
);
CREATE UNIQUE INDEX sessions_by_id ON sessions (session_id, agent);
CREATE INDEX sessions_by_time ON sessions (active DESC, agent, session_id);
CREATE INDEX sessions_by_scope ON sessions (scope, active DESC, agent, session_id);
CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent != '';
CREATE INDEX long_sessions ON sessions (active, started) WHERE ` + isLong + `;

CREATE TABLE turns (
	id INTEGER PRIMARY KEY, session INTEGER, number INTEGER,
	digest INTEGER, search_digest INTEGER, -- of this row, and of what the search index has
	turn_id TEXT, summary BLOB
);
CREATE UNIQUE INDEX turns_in_order ON turns (session, number);
CREATE INDEX turns_by_id ON turns (session, turn_id);

CREATE TABLE facts (block INTEGER PRIMARY KEY, state BLOB, facts BLOB);
CREATE TABLE blocks (
	block INTEGER PRIMARY KEY,
	step INTEGER, reach INTEGER, -- the first step that it adds, and the first that it adds or changes
	latest INTEGER,              -- the session's highest slot so far
	tallies BLOB
);
CREATE TABLE rollups (layer INTEGER, slot INTEGER, cells BLOB, PRIMARY KEY (layer, slot));

-- What each block adds to the numbers of calls that read and changed a file.
CREATE TABLE files (
	session INTEGER, path TEXT, in_project TEXT, block INTEGER, reads INTEGER, changes INTEGER,
	PRIMARY KEY (session, path, in_project, block)
) WITHOUT ROWID;
-- Each names the first block that has it.
CREATE TABLE subagents (session INTEGER, child TEXT, block INTEGER, PRIMARY KEY (session, child)) WITHOUT ROWID;
CREATE INDEX subagents_by_id ON subagents (child);

CREATE TABLE denials (session INTEGER, step INTEGER, at INTEGER, summary BLOB, PRIMARY KEY (session, step)) WITHOUT ROWID;
CREATE INDEX denials_by_time ON denials (at);

-- The keys in every block but a session's last, which is always read anyway.
CREATE TABLE keys (session INTEGER, key INTEGER, rank INTEGER, PRIMARY KEY (session, key)) WITHOUT ROWID`

// New returns the projector.
func New() projector.Projector { return index{} }

type index struct{}

func (index) Name() string { return Name }

func (index) Version() int { return version*1000 + search.Version + builtin.TraitsVersion() }

func (index) Extend(conn *sqlite3.Conn) error { return search.Register(conn) }

func (index) Init(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, schema); err != nil {
		return err
	}
	return search.Init(ctx, tx)
}

func (x index) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	apply, finish := x.Gather(ctx, tx)
	if err := apply(batch); err != nil {
		return err
	}
	return finish()
}

func (index) Gather(ctx context.Context, tx *sql.Tx) (apply func([]envelope.HookEventEnvelope) error, finish func() error) {
	g := &gatherer{writer: newWriter(ctx, tx), arrived: map[sessionRef][]*fact{}}
	return g.apply, g.finish
}
