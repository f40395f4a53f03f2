package jsonl_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/sinktest"
	"github.com/hookledger/hookledger/taxonomy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func list(t *testing.T, l *jsonl.Ledger, q jsonl.Query) string {
	t.Helper()
	var names []string
	err := l.Events(t.Context(), q, func(e *envelope.HookEventEnvelope) error {
		names = append(names, fmt.Sprint(e.SessionID, e.Seq))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(names, " ")
}

func TestEachConditionOfAQueryCounts(t *testing.T) {
	l := must(jsonl.Open(t.TempDir(), jsonl.Options{}))
	batch := []envelope.HookEventEnvelope{sinktest.Sample("a", 1), sinktest.Sample("a", 2), sinktest.Sample("b", 3)}
	batch[0].Project, batch[1].Kind, batch[2].Agent = "blog", taxonomy.PromptSubmit, "pi"
	must(l.Append(t.Context(), batch))
	for _, c := range []struct {
		query jsonl.Query
		want  string
	}{
		{jsonl.Query{}, "a1 a2 b3"},
		{jsonl.Query{Agent: "pi"}, "b3"},
		{jsonl.Query{Session: "a"}, "a1 a2"},
		{jsonl.Query{Project: "blog"}, "a1"},
		{jsonl.Query{Kinds: []taxonomy.Kind{"prompt"}}, "a2"},
		{jsonl.Query{Since: batch[1].OccurredAt}, "a2 b3"},
		{jsonl.Query{Until: batch[1].OccurredAt}, "a1"},
		{jsonl.Query{Last: 1}, "b3"},
	} {
		if got := list(t, l, c.query); got != c.want {
			t.Errorf("%+v picks %q, want %q", c.query, got, c.want)
		}
	}
}

func TestALargeEventIsFoundWhole(t *testing.T) {
	ctx, l := t.Context(), must(jsonl.Open(t.TempDir(), jsonl.Options{}))
	e, raw := sinktest.Sample("s", 1), `{"text":"`+strings.Repeat("x", envelope.MaxLine)+`"}`
	e.Origin, e.Raw = "", []byte(raw)
	must(l.Record(ctx, &e, false))
	found := must(l.Lookup(ctx, e.Agent, "s", e.IdempotencyKey))[e.IdempotencyKey]
	if found == nil || found.Origin != must(l.Origin(ctx)) || string(must(l.Blob(found))) != raw {
		t.Errorf("found %+v", found)
	}
	err := l.Read(ctx, must(l.End(ctx)), func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error {
		return fmt.Errorf("%d events came after the end", len(batch))
	})
	if err != nil {
		t.Error(err)
	}
}

func TestOptions(t *testing.T) {
	var damage []error
	home := t.TempDir()
	l := must(jsonl.Open(home, jsonl.Options{NoSessionIndex: true, Damaged: func(err error) { damage = append(damage, err) }}))
	e := sinktest.Sample("s", 1)
	e.Kind = taxonomy.SessionStart
	must(l.Record(t.Context(), &e, false))
	if _, err := os.Stat(filepath.Join(home, "data", "session_index.jsonl")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the session index gave %v", err)
	}

	path := filepath.Join(home, "sessions", e.Agent, "s", "events.jsonl")
	if err := os.WriteFile(path, append(must(os.ReadFile(path)), "no event\n"...), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := list(t, l, jsonl.Query{}); got != "s1" || len(damage) != 1 || !strings.HasPrefix(damage[0].Error(), path+":2: ") {
		t.Errorf("listed %q, and was told %q", got, damage)
	}
}
