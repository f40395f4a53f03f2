package jsonl

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

func fileWith(t *testing.T, content string) *File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return NewFile(path, FileOptions{Damaged: func(err error) { t.Error(err) }})
}

func promptsIn(t *testing.T, f *File) (prompts []string) {
	t.Helper()
	err := f.Read(t.Context(), "", func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error {
		for _, e := range batch {
			prompts = append(prompts, e.Data.Prompt)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return prompts
}

func pickFirst(e *envelope.HookEventEnvelope) (string, bool) { return "", e.Seq == 1 }

func TestAFileThatAnEditorHasSaved(t *testing.T) {
	t.Parallel()
	events := []envelope.HookEventEnvelope{sinktest.Sample("s", 1), sinktest.Sample("s", 2), sinktest.Sample("s", 3)}
	first, _ := events[0].MarshalJSON()
	second, _ := events[1].MarshalJSON()
	for form, content := range testenv.Saved(string(first) + "\n" + string(second) + "\n") {
		t.Run(form, func(t *testing.T) {
			f := fileWith(t, content)
			_, err := f.Append(t.Context(), events)
			if got := promptsIn(t, f); err != nil || !slices.Equal(got, []string{"prompt 1", "prompt 2", "prompt 3"}) {
				t.Errorf("after Append it has %q, %v", got, err)
			}
			f = fileWith(t, content)
			n, err := f.Purge(t.Context(), pickFirst)
			if got := promptsIn(t, f); err != nil || n != 1 || !slices.Equal(got, []string{"prompt 2"}) {
				t.Errorf("Purge = %d, %v, and left %q", n, err, got)
			}
		})
	}
}

func TestAPurgeThatCannotEraseFromAFileFails(t *testing.T) {
	t.Parallel()
	indented, _ := json.MarshalIndent(new(sinktest.Sample("s", 1)), "", "  ")
	f := fileWith(t, string(indented))
	n, err := f.Purge(t.Context(), pickFirst)
	content, _ := os.ReadFile(f.path)
	if err == nil || n != 0 || string(content) != string(indented) {
		t.Errorf("Purge = %d, %v, and left %s", n, err, content)
	}
}
