// Package sessions is the session index: every session with its turns, paired
// tool calls, files, subagents and tokens, and the queries over them.
//
// Queries take the transaction that projector.Runner.View gives for Name. Their
// answers depend only on the set of events, and hold recorded text as it is:
// make it safe for a terminal or a page before showing it. A query about one
// [Session] takes it as [List] or [Named] gave it.
//
// # Tables
//
// Each table is declared in the file that queries it. Times are Unix milliseconds,
// lists are JSON arrays, and a column named session holds an id of sessions.
//
// Replaying a session's events in their true order gives the plain rows of sessions,
// turns, steps, calls, usage, files, edits, commits and subagents. Events come late and get
// revised, so an update replays the session's end without and with the new events, and writes
// the rows that differ. It starts from a checkpoint, and costs the same in a session
// of any length.
//
// The events themselves are never queried, and are kept in blocks. A row for each
// took 14 µs an event against 5, which alone broke rebuild's aim of twice jq's speed.
// Blocks and checkpoints would be a third of the file, so a session that is at rest
// is settled: it has neither, and is read again from the source if it ever goes on.
//
// A text is stored once. A turn names the steps and calls that have its prompt,
// messages and commands.
//
// Statistics are a GROUP BY over two summary tables. A million generated events
// make over half a million rows of calls, turns and usage, which activity reduces
// to fewer than 100,000. This SQLite sorts and sums a row in about 5 µs, so that is
// still too many to read for each dimension, and daily sums them again. Days depend on the
// reader's time zone, and so are summed when asked for: with every group and every day, as
// under --json, statistics take 64 times an empty Go program, against an aim of 50.
//
// # Search
//
// An FTS5 table finds the turns that have a query's terms, and Go ranks them. Each
// step has a file whose name begins with "search": query and phrase read the query,
// index and tokenizer fill the table, corpus applies the filters, match asks FTS5,
// rank scores, and snippet picks what to show. Written code and commits' hashes
// have tables of their own, which code and commit ask.
//
// # Blame
//
// No code is stored. A row of edits has a fingerprint of each line, which package
// edits replays. The files whose names begin with "blame" choose the edits to replay,
// and ask git and the ledger what the file held before them.
package sessions

import (
	"context"
	"database/sql"
	"errors"

	"github.com/cespare/xxhash/v2"
	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/prices"
)

// Name is the projector's name.
const Name = "sessions"

// version must go up with any change to the tables or to what a replay puts in them.
const version = 20

const schema = eventsTable + checkpointsTable + sessionsTable + turnsTable + stepsTable + callsTable +
	usageTable + filesTable + subagentsTable + activityTable + dailyTable + searchTable + outlinesTable +
	editsTable + commitsTable + codeTable + settledIndex

// New returns the projector, with the built-in prices.
func New() projector.Projector { return index{} }

// NewWithPrices returns the projector, whose queries give costs by a list of prices.
func NewWithPrices(list prices.List) projector.Projector { return index{prices: list} }

type index struct {
	prices prices.List
	source projector.SessionSource // without one, no session is settled
}

func (x index) WithSource(source projector.SessionSource) projector.Projector {
	x.source = source
	return x
}

func (index) Name() string { return Name }

func (index) Version() int {
	thresholds := int(xxhash.Sum64String(prices.Date()) >> 36) // the table's, by which sums are kept apart
	return version*1000 + builtin.TraitsVersion() + thresholds
}

func (x index) Extend(conn *sqlite3.Conn) error {
	return errors.Join(registerSearch(conn), registerUnpack(conn), registerPrices(conn, x.prices))
}

func (index) Init(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, schema)
	return err
}

func (x index) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	return projector.ApplyOnce(ctx, x, tx, batch)
}

func (x index) Gather(ctx context.Context, tx *sql.Tx) (apply func([]envelope.HookEventEnvelope) error, finish func() error) {
	b := &buffer{writer: newWriter(ctx, tx), source: x.source, held: map[sessionKey]*heldSession{}}
	b.facts.code = codeIndexer{writer: b.writer, words: map[string]*codeWord{}}
	return b.add, b.finish
}
