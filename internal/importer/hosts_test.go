package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/internal/health"
)

func TestNothingInAHostsHistoryIsPassedOverInSilence(t *testing.T) {
	w := newWorld(t)
	w.write(".claude/projects/p/a.jsonl", claudeTurn("a", 1, "")+`{"type":"weather"}`+"\n"+`{"type":"my secret is 123"}`+"\n")
	w.write(".claude/projects/p/empty.jsonl", "")
	w.write(".claude/projects/p/just-begun.jsonl", `{"type":"us`)
	w.write(".claude/projects/p/other.jsonl", `{"version":99}`+"\n")
	w.write(".claude/projects/p/text.jsonl", "hello\n")
	im := w.importer()
	w.must(im.Hosts(t.Context()))

	want := []string{"JSON, but in no format that claude is known to write", "not JSON records: invalid JSON at byte 1"}
	if len(w.problems) != 2 || !strings.HasSuffix(w.problems[0], "other.jsonl: "+want[0]) || !strings.HasSuffix(w.problems[1], want[1]) {
		t.Errorf("problems = %q", w.problems)
	}
	if len(im.Unknown) != 2 || im.Unknown[0].Kind != "(other)" || im.Unknown[1].Kind != "weather" {
		t.Errorf("unknown = %+v", im.Unknown)
	}

	findings, err := health.History(t.Context(), history.Machine{Home: w.dir})
	w.must(err)
	var details []string
	for _, f := range findings {
		details = append(details, f.Detail)
	}
	want = append(want, "import leaves out records of unknown kinds: (other) (1), weather (1)")
	if diff := gocmp.Diff(want, details); diff != "" {
		t.Errorf("doctor: -want +got:\n%s", diff)
	}
}

func TestLinkedFoldersAreEnteredOnce(t *testing.T) {
	for _, byPath := range []bool{false, true} {
		w := newWorld(t)
		store := filepath.Dir(w.write("store/a.jsonl", claudeTurn("a", 1, "")))
		projects := filepath.Dir(w.write(".claude/projects/notes.md", ""))
		if err := os.Symlink(store, filepath.Join(projects, "garden")); err != nil {
			t.Skip("no symbolic links here:", err)
		}
		w.must(os.Symlink(store, filepath.Join(projects, "again")))
		w.must(os.Symlink(projects, filepath.Join(store, "loop")))
		im := w.importer()
		if byPath {
			w.must(im.Path(t.Context(), projects))
		} else {
			w.must(im.Hosts(t.Context()))
		}
		if im.Counts.Transcripts != 1 || w.problems != nil {
			t.Errorf("by path %v: %+v, and problems %q", byPath, im.Counts, w.problems)
		}
	}
}

func TestRecordsThatShareALine(t *testing.T) {
	for name, c := range map[string]struct {
		between  string
		problems int
	}{"joined": {"", 0}, "after a crash's zeros": {"\x00\x00\x00", 0}, "after half a record": {`{"type":"user","mess`, 1}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			text := strings.TrimSpace(claudeTurn("a", 1, "")) + c.between + claudeTurn("a", 2, "")
			w.load(w.write("a.jsonl", text))
			w.later()
			w.load(w.write("a.jsonl", text+claudeTurn("a", 3, "")))
			w.totalsAre(map[string]string{"a": "< 3 prompts, 3 calls, 3 ends, 12 tokens"})
			if min(len(w.problems), 1) != c.problems {
				t.Errorf("problems = %q", w.problems)
			}
		})
	}
}

func TestATranscriptThatBeginsInMidTurn(t *testing.T) {
	w := newWorld(t)
	rest := strings.SplitAfterN(claudeTurn("a", 1, ""), "\n", 2)[1]
	w.load(w.write("part.jsonl", rest))
	w.totalsAre(map[string]string{"a": "< 0 prompts, 1 calls, 1 ends, 2 tokens"})
	w.load(w.write("whole.jsonl", claudeTurn("a", 1, "")))
	w.totalsAre(map[string]string{"a": "< 1 prompts, 1 calls, 1 ends, 2 tokens"})
}

func TestARecordedStopGainsTheTokensInItsPayload(t *testing.T) {
	apart, w := newWorld(t), newWorld(t)
	apart.fire("cursor", "stop", `{"conversation_id":"c","generation_id":"g","status":"completed","output_tokens":15}`)
	events := apart.events()
	events[0].Data.Usage.OutputTokens = 0 // as the first release stored it
	_, err := w.ledger.Append(t.Context(), events)
	w.must(err)
	for _, wantRevised := range []int{1, 0} {
		im := w.importer()
		w.must(im.Hosts(t.Context()))
		w.must(im.Flush(t.Context()))
		if tokens := w.events()[0].Data.Usage.Tokens(); tokens != 15 || im.Counts.Revised != wantRevised {
			t.Errorf("%d tokens, and %+v", tokens, im.Counts)
		}
	}
}

func TestADamagedDocumentOrDatabaseIsNamed(t *testing.T) {
	for name, want := range map[string]string{
		".hermes/sessions/session_1.json":                    "unexpected end of JSON input",
		".local/share/opencode/storage/session/p/ses_1.json": "unexpected end of JSON input",
		".local/share/opencode/opencode.db":                  "not a SQLite database",
	} {
		w := newWorld(t)
		w.write(name, `{"id":"ses_1","messages":[{"ro`)
		w.must(w.importer().Hosts(t.Context()))
		if len(w.problems) != 1 || !strings.HasSuffix(w.problems[0], want) {
			t.Errorf("%s: problems = %q", name, w.problems)
		}
	}
}
