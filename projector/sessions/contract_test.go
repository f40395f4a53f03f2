package sessions_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/bench/gen"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/projectortest"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks"
)

var dimensions = []sessions.Dimension{
	sessions.ByAgent, sessions.ByProject, sessions.ByModel, sessions.ByTool, sessions.ByDay, sessions.ByDayAndAgent,
}

func dump(ctx context.Context, tx *sql.Tx) (string, error) {
	var out strings.Builder
	var problems error
	put := func(answer any, err error) {
		problems = errors.Join(problems, err, json.NewEncoder(&out).Encode(answer))
	}
	list, err := sessions.List(ctx, tx, sessions.Filter{}, sessions.Page{})
	put(len(list), err)
	for i := range list {
		s := &list[i]
		put(s, nil)
		put(sessions.Turns(ctx, tx, s, sessions.Page{}))
		put(sessions.Timeline(ctx, tx, s, sessions.Page{}))
		put(sessions.Files(ctx, tx, s, sessions.Page{}))
	}
	put(sessions.Stats(ctx, tx, sessions.Filter{}, time.UTC, dimensions...))
	put(sessions.Stats(ctx, tx, sessions.Filter{Since: epoch.Add(time.Hour)}, time.FixedZone("", 5*3600+1800), dimensions...))
	put(sessions.Denials(ctx, tx, sessions.Filter{}, sessions.Page{}))
	put(sessions.Choices(ctx, tx))
	// What the search index was given, which its own tests take on from here.
	var given string
	err = tx.QueryRowContext(ctx, `SELECT coalesce(group_concat(search_digest, ' ' ORDER BY agent, session_id, number), '')
		FROM turns t JOIN sessions s ON s.id = t.session`).Scan(&given)
	put(given, err)
	return strings.ReplaceAll(out.String(), "},{", "},\n{"), problems
}

func generated(t testing.TB, count, sessions int) (events []envelope.HookEventEnvelope) {
	err := gen.Each(gen.Options{Seed: 3, Events: count, Sessions: sessions}, func(batch []envelope.HookEventEnvelope) error {
		events = append(events, batch...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return events
}

// A recorder is a ledger in memory.
type recorder struct {
	events  []envelope.HookEventEnvelope
	repeats envelope.Repeats
}

func (r *recorder) Record(_ context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error) {
	var isNew bool
	e.IdempotencyKey, isNew = r.repeats.Next(e.Kind, e.IdempotencyKey, repeatable)
	if isNew {
		e.Origin, e.Seq = "here", int64(len(r.events)+1)
		r.events = append(r.events, *e)
	}
	return sinks.Stored, nil
}

// mixed returns the captures, the hard cases, and one session that three streams share.
func mixed(t *testing.T) []envelope.HookEventEnvelope {
	var r recorder
	for _, host := range testenv.Hosts {
		for _, f := range testenv.Capture(t, host) {
			if _, err := hookledger.Process(t.Context(), hookledger.Firing{Agent: host, Event: f.Event, Payload: f.Payload}, hookledger.Options{Ledger: &r}); err != nil {
				t.Fatal(err)
			}
		}
	}
	cases := ""
	for i, c := range append(turnCases, callCases...) {
		cases += strings.ReplaceAll(strings.TrimSpace(c.events)+"\n", "\n", fmt.Sprintf(" session=case%d\n", i))
	}
	shared := generated(t, 200, 1)
	for i := range shared {
		if e := &shared[i]; i%3 == 0 {
			e.Origin, e.OccurredAt = "there", e.OccurredAt.Add(time.Duration(i%7-3)*time.Minute)
		}
	}
	return append(append(r.events, script(cases+strings.TrimSpace(listing))...), shared...)
}

func TestContract(t *testing.T) {
	testenv.Slow(t)
	sessions.SetBlockSize(t, 5)
	sessions.SetRecentSize(t, 2000)
	projectortest.Run(t, sessions.New(), mixed(t), dump)
}

func TestBlockSizeChangesNoAnswer(t *testing.T) {
	events := mixed(t)
	want := query(project(t, events), dump)
	for _, size := range []int{1, 3, 17} {
		sessions.SetBlockSize(t, size)
		if query(project(t, events), dump) != want {
			t.Errorf("blocks of %d give other answers", size)
		}
	}
}

// A spoiler makes some of a session's blocks unreadable, and fails if they are
// then read, or built again.
type spoiler struct {
	projector.Projector
	blocks string // a condition on their numbers
}

func (s spoiler) Extend(c *sqlite3.Conn) error { return s.Projector.(projector.Extender).Extend(c) }

func (spoiler) Init(context.Context, *sql.Tx) error { return errors.New("a spoiled block was read") }

func (s spoiler) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	if _, err := tx.ExecContext(ctx, `UPDATE facts SET facts = x'ff' WHERE block & 255 `+s.blocks); err != nil {
		return err
	}
	return s.Projector.Apply(ctx, tx, batch)
}
