package dream

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// Work is where the digests on the daily pages come from.
type Work struct {
	// Read catches the session index up, and calls read with its tables.
	Read     func(ctx context.Context, read func(*sql.Tx) error) error
	Ledger   *jsonl.Ledger
	Settings func() *home.Settings
	// Zone is that of the pages' days.
	Zone *time.Location
}

// maxDayReaders bounds the memory for the commands' outputs, of which each holds a day's.
const maxDayReaders = 4

// busyCalls is the number of tool calls from which a day is busy.
const busyCalls = 200

const busyNotice = "\nWhile a day this busy goes on, its latest turns come here late. `hookledger digest` has them at once.\n"

// A busyDay's digest is not read after every turn, or each would cost more than the last.
// It waits until the day has grown by about a tenth, a session ends, or a refresh has nothing new for it.
type busyDay struct {
	// Calls are the tool calls in its digest, and Waiting counts the events since.
	Calls, Waiting int64
}

func (d busyDay) isDue() bool {
	const eventsPerCall = 3 // its start, its result, and the tokens of the reply that made it
	return 10*d.Waiting >= eventsPerCall*d.Calls
}

// A workUpdate brings the digests from one stamp to the next. It reads only the days that
// have changed, so a turn costs the same after a history of any length.
type workUpdate struct {
	*Work
	memoryTx, indexTx *sql.Tx
	old, next         *stamp
	settings          *home.Settings
	teamMember        func() (string, error)
}

// changedDigests returns, by date, the digest of each day that has changed since the old stamp,
// and of each that is stale. That of a day with nothing to tell is "". It completes the next stamp.
func (w *Work) changedDigests(
	ctx context.Context, memoryTx *sql.Tx, old, next *stamp, stale []string,
) (digests map[string]string, err error) {
	if w == nil {
		return nil, nil
	}
	err = w.Read(ctx, func(tx *sql.Tx) error {
		u := workUpdate{Work: w, memoryTx: memoryTx, indexTx: tx, old: old, next: next, settings: w.Settings()}
		u.teamMember = sync.OnceValues(func() (string, error) { return u.ownerInTeam(ctx) })
		dates, err := u.changedDates(ctx)
		if err != nil {
			return err
		}
		digests, err = u.readLatest(ctx, slices.Concat(dates, stale))
		return err
	})
	return digests, err
}

// changedDates returns those of the new events and of what has been forgotten, or all if the old digests are of no use.
func (u *workUpdate) changedDates(ctx context.Context) ([]string, error) {
	index, indexErr := projector.PositionOf(ctx, u.indexTx)
	store, storeErr := projector.PositionOf(ctx, u.memoryTx)
	spans, all, err := u.next.Withheld.ChangedSince(ctx, u.memoryTx, u.old.Withheld)
	if err := errors.Join(indexErr, storeErr, err); err != nil {
		return nil, err
	}
	u.next.Cursor, u.next.Basis = index.Cursor, u.basis(index.Version, store.Version)
	u.next.Busy = map[string]busyDay{}
	if all || u.next.Basis != u.old.Basis {
		return u.allDates(ctx)
	}
	dates, err := u.datesWithNews(ctx)
	if err != nil { // errPurged, or the cursor is of a ledger that has been replaced
		return u.allDates(ctx)
	}
	for date := range u.old.Days {
		covers := func(span [2]time.Time) bool { return u.dateOf(span[0]) <= date && date <= u.dateOf(span[1]) }
		if slices.ContainsFunc(spans, covers) {
			dates = append(dates, date)
		}
	}
	return dates, nil
}

// errPurged says that any page may be out of date. A purge removes the view, but a refresh that was under way may have written it again.
var errPurged = errors.New("events have been erased")

// datesWithNews returns the dates that have events which their pages lack, but for the busy days that can wait.
func (u *workUpdate) datesWithNews(ctx context.Context) (dates []string, err error) {
	added, hasEnd := map[string]int64{}, map[string]bool{}
	purged := false
	count := func(e *envelope.HookEventEnvelope) {
		purged = purged || e.Kind == taxonomy.LedgerPurge
		if e.Agent != taxonomy.Product {
			date := u.dateOf(e.OccurredAt)
			added[date]++
			hasEnd[date] = hasEnd[date] || e.Kind == taxonomy.SessionEnd
		}
	}
	if u.next.Cursor != u.old.Cursor {
		_, err = u.Ledger.VisitHeads(ctx, u.old.Cursor, count)
	}
	if purged {
		return nil, errPurged
	}
	for date, day := range u.old.Busy {
		day.Waiting += added[date]
		u.next.Busy[date] = day
		canWait := added[date] > 0 && !hasEnd[date] && !day.isDue()
		if day.Waiting > 0 && !canWait {
			dates = append(dates, date)
		}
		delete(added, date)
	}
	return slices.AppendSeq(dates, maps.Keys(added)), err
}

// basis stands for all that a digest depends on besides the events.
func (u *workUpdate) basis(versions ...int) uint64 {
	prices, _ := json.Marshal(u.settings.Prices) //nolint:errchkjson // the config allows only finite numbers
	_, winter := time.Date(2026, time.January, 1, 0, 0, 0, 0, u.Zone).Zone()
	_, summer := time.Date(2026, time.July, 1, 0, 0, 0, 0, u.Zone).Zone()
	return xxhash.Sum64String(fmt.Sprint(versions, string(prices), winter, summer))
}

func (u *workUpdate) dateOf(t time.Time) string { return t.In(u.Zone).Format(time.DateOnly) }

func (u *workUpdate) allDates(ctx context.Context) ([]string, error) {
	dates := slices.Collect(maps.Keys(u.old.Days))
	days, err := sessions.Stats(ctx, u.indexTx, sessions.Filter{}, u.Zone, sessions.ByDay)
	for _, day := range days {
		dates = append(dates, day.Name)
	}
	return dates, err
}

// readLatest returns the digests of as many of the latest dates as there are pages, and "" for the others.
func (u *workUpdate) readLatest(ctx context.Context, dates []string) (map[string]string, error) {
	slices.Sort(dates)
	dates = slices.Compact(dates)
	digests := map[string]string{}
	for _, date := range dates {
		digests[date] = ""
		delete(u.next.Busy, date)
	}
	// A day with nothing to tell leaves room for an earlier one.
	for room := maxDays; room > 0 && len(dates) > 0; {
		first := max(len(dates)-room, 0)
		days, err := u.readDays(ctx, dates[first:])
		if err != nil {
			return nil, err
		}
		for _, day := range days {
			if day.calls >= busyCalls {
				u.next.Busy[day.date] = busyDay{Calls: day.calls}
			}
			if day.text != "" {
				digests[day.date] = day.text
				room--
			}
		}
		dates = dates[:first]
	}
	return digests, nil
}

// A dayDigest is the text for a day's page, with the number of tool calls behind it.
type dayDigest struct {
	date, text string
	calls      int64
}

// readDays reads several days at once. They take turns at the databases, but most of the work is outside those.
func (u *workUpdate) readDays(ctx context.Context, dates []string) ([]dayDigest, error) {
	days := make([]dayDigest, len(dates))
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxDayReaders))
	for i, date := range dates {
		readers.Go(func() (err error) {
			days[i], err = u.readDay(ctx, date)
			return err
		})
	}
	return days, readers.Wait()
}

// readDay returns a day's digest. Like the rest of memory, it has only the owner's own
// sessions, and nothing that has been forgotten or cleared.
func (u *workUpdate) readDay(ctx context.Context, date string) (dayDigest, error) {
	start, err := time.ParseInLocation(time.DateOnly, date, u.Zone)
	if err != nil {
		return dayDigest{}, nil //nolint:nilerr // a clock was so wrong that the year has no four digits
	}
	day := sessions.Filter{Since: start, Until: start.AddDate(0, 0, 1)}
	day.User, err = u.teamMember()
	if err != nil {
		return dayDigest{}, err
	}
	filter := ownWork{tx: projector.NewStatements(ctx, u.memoryTx), withheld: u.next.Withheld, sessions: map[*sessions.Session]bool{}}
	digest, err := export.ReadDigest(ctx, export.DigestSource{Tx: u.indexTx, Ledger: u.Ledger, Zone: u.Zone, Omits: filter.omits}, day)
	if err := errors.Join(err, filter.err); err != nil {
		return dayDigest{}, err
	}
	digest.Projects = slices.DeleteFunc(digest.Projects, func(p *export.ProjectDigest) bool { return len(p.Sessions) == 0 })
	text := digest.ProjectsMarkdown("###")
	if digest.ToolCalls >= busyCalls && text != "" {
		text += busyNotice
	}
	return dayDigest{date, text, digest.ToolCalls}, nil
}

// ownerInTeam returns the owner's name if the ledger has other users too, whose costs are not the owner's.
func (u *workUpdate) ownerInTeam(ctx context.Context) (string, error) {
	choices, err := sessions.Choices(ctx, u.indexTx)
	if err != nil {
		return "", err
	}
	isOwner := func(user sessions.Choice) bool { return user.Name == u.settings.User }
	if len(choices.Users) > 1 && slices.ContainsFunc(choices.Users, isOwner) {
		return u.settings.User, nil
	}
	return "", nil
}

// ownWork tells the steps that memory may show from the others. It keeps its first error.
type ownWork struct {
	tx       *projector.Statements
	withheld memory.Withheld
	sessions map[*sessions.Session]bool // whether each is the owner's
	err      error
}

func (o *ownWork) omits(s *sessions.Session, step *sessions.Step) bool {
	if o.err != nil || o.withheld.Covers(step.Key, s.Project, step.At) {
		return true
	}
	own, known := o.sessions[s]
	if !known {
		own, o.err = memory.HasOwnPrompt(o.tx, s.Agent, cmp.Or(s.Parent, s.ID))
		o.sessions[s] = own
	}
	if own && step.Kind == taxonomy.PromptSubmit && step.Subagent == "" {
		own, o.err = memory.IsOwnPrompt(o.tx, step.Key)
	}
	return !own
}
