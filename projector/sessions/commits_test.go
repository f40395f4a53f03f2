package sessions_test

import (
	"context"
	"database/sql"
	"slices"
	"testing"

	"github.com/hookledger/hookledger/projector/sessions"
)

func TestAPageOfCommitsIncludesThoseOfSubagents(t *testing.T) {
	events := script(`
		tool.after id=1 run=One result=ok
		tool.after id=2 run=Two result=ok session=child parent=s
		tool.after id=3 run=Other result=ok session=other
		tool.after id=4 run=Three result=ok
		tool.after id=5 run=Four result=ok`)
	for i := range events {
		events[i].Data.Tool.Command = "git commit -qm " + events[i].Data.Tool.Command
	}
	x, s := project(t, events), &sessions.Session{Agent: "claude", ID: "s"}
	count := query(x, func(ctx context.Context, tx *sql.Tx) (int, error) { return sessions.CountCommits(ctx, tx, s) })
	page := query(x, func(ctx context.Context, tx *sql.Tx) ([]sessions.Commit, error) {
		return sessions.CommitsOnPage(ctx, tx, s, sessions.Page{Offset: 1, Limit: 2})
	})
	var subjects []string
	for _, c := range page {
		subjects = append(subjects, c.Subject)
	}
	if count != 4 || !slices.Equal(subjects, []string{"Two", "Three"}) {
		t.Errorf("%d commits, and on the page %q", count, subjects)
	}
}
