package sessions_test

import (
	"context"
	"database/sql"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks"
)

// A trickle is a feed whose batches have one event each.
type trickle struct{ feed }

func (o trickle) Read(_ context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	done, _ := strconv.Atoi(string(from))
	for i := done; i < len(o.feed); i++ {
		if err := deliver(o.feed[i:i+1], sinks.Cursor(strconv.Itoa(i+1))); err != nil {
			return err
		}
	}
	return nil
}

func sessionsWithBlocks(ctx context.Context, tx *sql.Tx) (ids string, err error) {
	err = tx.QueryRowContext(ctx, `SELECT coalesce(group_concat(session_id, ' ' ORDER BY session_id), '')
		FROM sessions WHERE id IN (SELECT session FROM event_blocks)`).Scan(&ids)
	return ids, err
}

func TestASessionAtRestKeepsNoEventsAndCanGoOn(t *testing.T) {
	t.Parallel()
	events := script(`prompt.submit session=a prompt=fix at=0
		turn.usage session=a tokens=5 at=1
		tool.before session=a id=1 edit=test.go sub=helper at=2
		prompt.submit session=b prompt=hello at=9000
		prompt.submit session=c prompt=world at=9001
		tool.after session=a id=1 edit=test.go result=ok at=9002
		prompt.submit session=d prompt=test at=900000
		turn.end session=b reply=fixed at=900001
		turn.end session=a reply=done at=900002`)
	x := index{t, &projector.Runner{Dir: t.TempDir(), Projectors: []projector.Projector{sessions.New()}}}
	for _, step := range []struct {
		events     int
		withBlocks string
	}{
		{5, "b c"},   // the source has left a behind
		{6, "a b c"}, // which goes on
		{7, "d"},     // the others have been idle for days
		{8, "b d"},
	} {
		x.runner.Source = trickle{events[:step.events]}
		if err := x.runner.CatchUp(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := query(x, sessionsWithBlocks); got != step.withBlocks {
			t.Errorf("after %d events, %q have blocks; want %q", step.events, got, step.withBlocks)
		}
		if diff := cmp.Diff(query(project(t, events[:step.events]), dump), query(x, dump)); diff != "" {
			t.Errorf("after %d events, it differs from an index with all its blocks:\n%s", step.events, diff)
		}
	}

	// Here a is read again when its result comes, with an event that is ahead of the cursor.
	x.runner.Source = trickle{events}
	if err := x.runner.Rebuild(t.Context()); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(query(project(t, events), dump), query(x, dump)); diff != "" {
		t.Errorf("a rebuild differs:\n%s", diff)
	}
}
