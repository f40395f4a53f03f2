package search

import (
	"errors"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// Whatever a stored value turns into, reading it ends in an answer or in the error that asks for a rebuild.
func FuzzDamage(f *testing.F) {
	turns := []Turn{
		{ID: 1, Session: 1, Position: 1, Time: noon, Agent: "claude", Prompt: "fix the login page", Commands: []string{"go test"}},
		{ID: 2, Session: 1, Position: 2, Time: noon, Agent: "claude", Response: "the login page is fixed"},
		{ID: 3, Session: 2, Position: 1, Time: noon, Agent: "codex", Prompt: "page the login team"},
	}
	x := newIndex(f, turns...)
	columns := [][2]string{{"search_segments", "catalog"}, {"search_pages", "lists"}, {"search_pages", "positions"}, {"search_turns", "content"}}
	for i, c := range columns {
		var stored []byte
		x.check(x.db.QueryRowContext(f.Context(), "SELECT "+c[1]+" FROM "+c[0]).Scan(&stored))
		f.Add(uint8(i), stored)
	}
	f.Fuzz(func(t *testing.T, which uint8, value []byte) {
		tx, err := x.db.BeginTx(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = tx.Rollback() }() // for the next input
		c := columns[int(which)%len(columns)]
		if _, err := tx.ExecContext(t.Context(), "UPDATE "+c[0]+" SET "+c[1]+" = coalesce(?, x'')", value); err != nil {
			t.Fatal(err)
		}
		_, searched := Search(t.Context(), tx, Request{Text: `fix "the login page"`, Agent: "claude", Limit: 10})
		_, loaded := Load(t.Context(), tx, 1)
		w := NewWriter(tx)
		replaced := w.Put(t.Context(), Turn{ID: 1, Session: 1, Position: 1, Time: noon, Prompt: "something else"})
		for _, err := range []error{searched, loaded, replaced, w.Close(t.Context())} {
			if err != nil && !errors.Is(err, sqlite3.CORRUPT) {
				t.Error(err)
			}
		}
	})
}
