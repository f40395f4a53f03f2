// Package dream consolidates durable memories, and writes them out for people.
//
// A dream merges duplicates, records which values have changed, keeps both of two
// memories where it is unsure, and ages what is unused. It is a worker: its only
// output to the ledger is events, one for each change, and each can be undone.
// Nothing is erased.
//
// A [Dreamer] goes by rules alone. Where there is a model, a [Worker] also has it extract
// memories from turns ([Batch]) and compare them ([Question]). Every call goes through a [model.Guard].
package dream

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/taxonomy"
)

// maxChanges bounds one dream. The next one goes on from there.
const maxChanges = 500

// ErrBusy says that another dream is running.
var ErrBusy = errors.New("another dream is running")

// A Dreamer works on one home. A dry run needs only Read; any other needs Record
// and both folders too.
type Dreamer struct {
	// Read catches the memory projector up, and calls read with its tables.
	Read func(ctx context.Context, read func(*sql.Tx) error) error
	// Record appends events to the ledger.
	Record func(ctx context.Context, events []adapters.Occurrence) error
	// LockDir gets the lock files, and ViewDir the Markdown view.
	LockDir, ViewDir string
	// Work, which may be nil, gives the view's daily pages their digests.
	Work *Work
	// Gate's zero value has a dream due after any new session.
	Gate Gate
}

// A Gate says when a dream is due: after a time with at least one new session,
// or after so many new sessions. The time starts with the first memory.
type Gate struct {
	After    time.Duration
	Sessions int
}

// A Request asks for one dream.
type Request struct {
	// Now is the time of the dream. It is required.
	Now time.Time
	// Force passes the gate. DryRun passes it too, and records and writes nothing.
	Force, DryRun bool
}

// A Report says what a dream did, or would do.
type Report struct {
	// Closed says why no dream was due. Unless it was forced or dry, none ran.
	Closed string
	// Changes are those that it recorded. One with Undone set was taken back.
	Changes []*memory.Change
	// Left counts the changes that are left for the next dream.
	Left int
	// Store is the store as the dream found it, or nil if none ran.
	Store *memory.Store
}

// Run dreams, if that is due. A dream that fails or is killed leaves the gate
// open, and the next repeats none of its events.
func (d *Dreamer) Run(ctx context.Context, r Request) (report Report, err error) {
	if !r.DryRun {
		unlock, err := fsx.Lock(ctx, filepath.Join(d.LockDir, "dream.lock"), 0)
		if errors.Is(err, fsx.ErrLocked) {
			return report, ErrBusy
		} else if err != nil {
			return report, err
		}
		defer unlock()
	}
	err = d.Read(ctx, func(tx *sql.Tx) (err error) {
		report = Report{}
		report.Closed, err = memory.WhyNoDream(ctx, tx, d.Gate.After, d.Gate.Sessions, r.Now)
		passesGate := report.Closed == "" || r.Force || r.DryRun
		if err != nil || !passesGate {
			return err
		}
		report.Store, err = memory.Load(ctx, tx)
		if err != nil {
			return err
		}
		report.Changes, err = byRules(ctx, tx, report.Store, r.Now)
		return err
	})
	report.Left = max(len(report.Changes)-maxChanges, 0)
	if report.Left > 0 {
		report.Changes = report.Changes[:maxChanges]
	}
	if err != nil || report.Store == nil || r.DryRun {
		return report, err
	}
	var events []adapters.Occurrence
	for _, change := range report.Changes {
		if change.Undone.IsZero() {
			events = append(events, memory.ChangeEvent(report.Store, change, r.Now))
		} else {
			events = append(events, memory.UndoEvent(report.Store, change, memory.ByRules, r.Now))
		}
	}
	// The gate closes even with some left, or every sync would pay for a dream.
	events = append(events, adapters.Occurrence{
		Agent: taxonomy.Product, Kind: taxonomy.DreamRun, SessionID: "dream", Time: r.Now,
		Data: envelope.Data{Message: fmt.Sprint("changes: ", len(events))},
	})
	if err := d.Record(ctx, events); err != nil {
		return report, err
	}
	return report, d.writeView(ctx, true)
}
