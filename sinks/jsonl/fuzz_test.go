package jsonl_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// A damaged cursor may give events again, but gives none twice and does not fail.
func FuzzCursor(f *testing.F) {
	l, err := jsonl.Open(f.TempDir(), jsonl.Options{})
	if err == nil {
		_, err = l.Append(f.Context(), []envelope.HookEventEnvelope{sinktest.Sample("a", 1), sinktest.Sample("a", 2), sinktest.Sample("b", 1)})
	}
	if err != nil {
		f.Fatal(err)
	}
	end, err := l.End(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	journal, rest, _ := strings.Cut(string(end), ":")
	for _, seed := range []string{rest, "0:0", "40:-1", "50:1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		var seen []string
		err := l.Read(t.Context(), sinks.Cursor(journal+":"+rest), func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error {
			for _, e := range batch {
				if slices.Contains(seen, e.SessionID+e.IdempotencyKey) {
					t.Errorf("%s comes twice", e.IdempotencyKey)
				}
				seen = append(seen, e.SessionID+e.IdempotencyKey)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	})
}
