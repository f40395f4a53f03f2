package qwen_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/adapters/history"
)

func TestOtherTranscripts(t *testing.T) {
	const ids = `"sessionId":"s","timestamp":"2026-03-02T10:00:00Z"`
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"an early chat": {
			`{"sessionId":"s","projectHash":"h","startTime":"2025-10-01T10:00:00Z","messages":[` +
				`{"id":"1","timestamp":"2025-10-01T10:00:00Z","type":"user","content":"Water"},` +
				`{"id":"2","timestamp":"2025-10-01T10:00:01Z","type":"qwen","content":"Done"}]}`,
			[]string{"session.start", "prompt.submit Water", "turn.end Done"},
		},
		"a fork, and a record of a later version": {
			`{"uuid":"1",` + ids + `,"type":"user","forkedFrom":{"sessionId":"parent"},"message":{"parts":[{"text":"Dig"}]}}` + "\n" +
				`{"uuid":"2",` + ids + `,"type":"user","message":{"parts":[{"text":"Water"}]}}` + "\n" +
				`{"uuid":"3",` + ids + `,"type":"system","subtype":"weather","systemPayload":{}}`,
			[]string{"session.start parent", "prompt.submit Water parent", "system/weather"},
		},
	} {
		path := filepath.Join(t.TempDir(), "chat.json")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		transcripts, err := history.Machine{}.Open(t.Context(), path, "")
		if err != nil {
			t.Fatal(err)
		}
		var (
			got     []string
			unknown history.UnknownKinds
		)
		for e, err := range transcripts[0].Read(t.Context(), history.Position{}, &unknown) {
			if err != nil || e.Agent != "qwen" {
				t.Fatalf("%s: an event of %q, and the error %v", name, e.Agent, err)
			}
			got = append(got, strings.Join(strings.Fields(string(e.Kind)+" "+e.Data.Prompt+e.Data.Response+" "+e.ForkedFrom), " "))
		}
		for _, kind := range unknown {
			got = append(got, kind.Kind)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}
