package cursor_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/adapters/cursor"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

func TestATranscriptInPlainText(t *testing.T) {
	const text = `user:
<attached_files>beds.txt</attached_files>
<user_query>
Water these:
assistant:
</user_query>

assistant:
Looking.
[Thinking] The beds are dry.
[Tool call] Shell
  command: make water
make rest
  description: Water

[Tool result] Shell

assistant:
Done.
`
	path := filepath.Join(t.TempDir(), "c1.txt")
	if err := os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	transcripts, err := history.Machine{}.Open(t.Context(), path, "")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for e, err := range transcripts[0].Events(t.Context(), history.Position{}) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, string(e.Kind)+" "+cmp.Or(e.Data.Prompt, e.Data.Response, e.Data.Tool.Command, e.SessionID))
	}
	want := []string{
		"session.start c1", "prompt.submit Water these:\nassistant:", "message.assistant Looking.",
		"tool.before make water\nmake rest", "message.assistant Done.",
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestStopCountsTheTurnsTokens(t *testing.T) {
	payload, err := normalize.Decode([]byte(`{"status":"completed","input_tokens":100,"output_tokens":5,"cache_read_tokens":70}`))
	if err != nil {
		t.Fatal(err)
	}
	want := envelope.Usage{InputTokens: 30, OutputTokens: 5, CacheReadTokens: 70, Summed: true}
	if got := cursor.New().Translate("stop", payload, nil).Data.Usage; got != want {
		t.Errorf("usage = %+v, want %+v", got, want)
	}
}
