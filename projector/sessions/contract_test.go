package sessions_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/bench"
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
		put(sessions.Edits(ctx, tx, sessions.EditFilter{Session: s}, sessions.Page{}))
		put(sessions.Commits(ctx, tx, s))
	}
	put(sessions.Stats(ctx, tx, sessions.Filter{}, time.UTC, dimensions...))
	put(sessions.Stats(ctx, tx, sessions.Filter{Since: epoch.Add(time.Hour)}, time.FixedZone("", 5*3600+1800), dimensions...))
	put(sessions.Denials(ctx, tx, sessions.Filter{}, sessions.Page{}))
	put(sessions.Choices(ctx, tx))
	put(sessions.Search(ctx, tx, sessions.Query{Text: "fix the test", Limit: 5}))
	put(sessions.Search(ctx, tx, sessions.Query{Text: "hello world"})) // in the captures' code
	// The rest of what is searched.
	var given string
	err = tx.QueryRowContext(ctx, `SELECT coalesce(group_concat(
		json_array(t.project, text_length, message_steps, command_steps, errors, files), ' ' ORDER BY agent, session_id, number), '')
		FROM turns t JOIN sessions s ON s.id = t.session`).Scan(&given)
	put(given, err)
	return strings.ReplaceAll(out.String(), "},{", "},\n{"), problems
}

func generated(t testing.TB, count, sessions int) (events []envelope.HookEventEnvelope) {
	err := bench.Generate(bench.LedgerOptions{Seed: 3, Events: count, Sessions: sessions}, func(batch []envelope.HookEventEnvelope) error {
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
	sessions.SetCheckpointEvery(t, 5)
	projectortest.Run(t, sessions.New(), mixed(t), dump)
}

func TestCheckpointsChangeNoAnswer(t *testing.T) {
	testenv.Slow(t)
	events := mixed(t)
	want := query(project(t, events), dump)
	for _, size := range []int{1, 3, 17} {
		sessions.SetCheckpointEvery(t, size)
		x := project(t, nil)
		for batch := range slices.Chunk(events, 61) {
			x.add(batch)
		}
		if query(x, dump) != want {
			t.Errorf("checkpoints every %d events give other answers", size)
		}
	}
}

// A spoiler makes a session's early blocks of events after the first unreadable, and fails if they are
// then read, or built again.
type spoiler struct {
	projector.Projector
	events int
}

func (s spoiler) Extend(c *sqlite3.Conn) error { return s.Projector.(projector.Extender).Extend(c) }

func (spoiler) Init(context.Context, *sql.Tx) error { return errors.New("a spoiled event was read") }

func (s spoiler) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	if _, err := tx.ExecContext(ctx, `UPDATE event_blocks SET events = 'spoiled' WHERE position > 0 AND position < ?`, s.events); err != nil {
		return err
	}
	return s.Projector.Apply(ctx, tx, batch)
}
