// Package projector derives SQLite databases from a stream of events.
//
// Each projector has a database of its own, which can be thrown away at any
// time. A Runner commits events together with the cursor that comes after them,
// so a kill at any moment loses nothing and applies nothing by half. Package
// projectortest holds a projector to this contract.
//
// # Speed
//
// On two cores a rebuild misses twice the speed of jq where events are small. With
// a million of them it takes as much CPU time as jq, so both cores would have to be busy
// throughout, and they are for 85% of it: the session index fills its full-text table
// at the end of each transaction, while the others run out of events. A third of the
// time goes to inserting rows, even 32 to a statement, and a seventh each to FTS5 and
// to decoding. The rest is spread thinly.
package projector

import (
	"context"
	"database/sql"
	"errors"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
)

// A Projector turns events into tables. It is pure: it uses no clock, network
// or file, and keeps nothing outside its database. The transactions that it is
// given are the Runner's to end.
type Projector interface {
	// Name names its folder: lower-case letters, digits, - and _.
	Name() string
	// Version changes whenever the tables or their meaning do. A database of any
	// other version is built again.
	Version() int
	// Init creates the tables in an empty database, which has FTS5.
	Init(ctx context.Context, tx *sql.Tx) error
	// Apply takes a batch, which it must not change.
	//
	// What the tables say must depend only on the set of events so far. Events
	// come at least once and in any order, and of those with one idempotency key
	// only the one with the highest Rank counts. They are never taken back: after
	// a purge the database is built again.
	Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error
}

// A Publisher is a Projector that also derives files from its tables.
type Publisher interface {
	Projector
	// Publish is called once the database has caught up with new events, and
	// again if it fails or is killed. It writes into dir, the projector's folder,
	// under names that do not start with "generation-".
	Publish(ctx context.Context, tx *sql.Tx, dir string) error
}

var (
	// ErrCorrupt is for a projector, or a reader of its tables, that finds there
	// what it cannot have written. Like damage that SQLite finds, it makes the
	// Runner build the database again.
	ErrCorrupt = errors.New("the projection is corrupt")
	// ErrBusy says that another process was projecting for all of Runner.LockTimeout.
	ErrBusy = errors.New("another process is still projecting")
)

// Rank orders the envelopes that share an idempotency key: a full copy is above
// a partial one, and then a higher revision above a lower. Records that are
// alike in both, as from two homes, get an arbitrary but fixed order. The same
// record always has the same rank, which is never negative.
func Rank(e *envelope.HookEventEnvelope) int64 {
	rank := e.Version().Rank() << 32
	var buffer [128]byte
	record := strconv.AppendInt(append(append(buffer[:0], e.ID...), e.Origin...), e.Seq, 10)
	return rank | int64(xxhash.Sum64(record)>>32)
}
