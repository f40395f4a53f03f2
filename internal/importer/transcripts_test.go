package importer_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// contents lists the events' keys and data, each session in its order.
func contents(events []event) (list []string) {
	slices.SortStableFunc(events, func(a, b event) int { return strings.Compare(a.SessionID, b.SessionID) })
	for _, e := range events {
		if e.Kind != taxonomy.TurnUsage {
			list = append(list, fmt.Sprint(e.Kind, e.IdempotencyKey, e.TurnID, e.Data.Prompt, e.Data.Response, e.Data.Tool.Output))
		}
	}
	for _, e := range events { // whose place among a turn's other events says nothing
		if e.Kind == taxonomy.TurnUsage {
			list = append(list, fmt.Sprint(e.IdempotencyKey, e.Data.Usage.InputTokens))
		}
	}
	return list
}

func TestAGrowingFileGivesWhatTheWholeOneDoes(t *testing.T) {
	testenv.Slow(t)
	for _, host := range []string{"claude", "codex", "gemini", "copilot", "pi", "openclaw", "ahp"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			name := "transcript.jsonl"
			if host == "ahp" {
				name = "events.jsonl"
			}
			whole, w, text := newWorld(t), newWorld(t), capture(t, host, name)
			whole.load(whole.write("a.jsonl", text))
			end := 0
			for line := range strings.Lines(text) {
				// Gemini writes a summary and the copies after it at once.
				end += len(line)
				if end < len(text)/20 || strings.Contains(line, `"user","content":[{"text":"Mock summary."`) {
					continue
				}
				w.load(w.write("a.jsonl", text[:min(end+20, len(text))])) // with a half-written line
			}
			if diff := cmp.Diff(contents(whole.events()), contents(w.events())); diff != "" || w.problems != nil {
				t.Errorf("problems %q; -whole +grown:\n%s", w.problems, diff)
			}
			w.loadsNothing(w.dir + "/a.jsonl")
		})
	}
}

func TestOnlyWhatIsNewIsRead(t *testing.T) {
	p := newPi(t)
	for range 10 {
		p.turn("Go.", "ls", "Done.")
	}
	p.load(p.path)
	if n := p.load(p.path); n != (importer.Counts{Unchanged: 1}) {
		t.Errorf("unchanged: %+v", n)
	}
	p.turn("A secret plan.", "", "Done.")
	if n := p.load(p.path); n.Stored != 3 || n.Duplicates != 5 {
		t.Errorf("after one more turn: %+v", n)
	}
	p.must(filepath.WalkDir(p.home.Path("state", "import"), func(path string, entry fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "plan") || strings.Contains(string(text), "s.jsonl") {
			t.Errorf("the mark holds content: %s", text)
		} else if !entry.IsDir() {
			return os.WriteFile(path, []byte(`{"resume":{"off`), 0o600)
		}
		return err
	}))
	if n := p.load(p.path); n.Stored != 0 || n.Duplicates != 54 {
		t.Errorf("with a damaged mark: %+v", n)
	}
}

func TestAnInterruptedImportGoesOnWhereItWas(t *testing.T) {
	testenv.Slow(t)
	w := newWorld(t)
	var text strings.Builder
	const turns = 300
	for i := range turns {
		fmt.Fprintf(&text, `{"type":"user","sessionId":"s","uuid":"%d","timestamp":%d,"message":{"content":%q}}`+"\n", i, 1790000000+i, strings.Repeat("word ", 10_000))
	}
	path := w.write("a.jsonl", text.String())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	im := w.importer()
	var progress []int64
	im.Progress = func(done, total int64) {
		progress = append(progress, done*100/total)
		if im.Counts.Stored > 0 {
			cancel()
		}
	}
	if err := im.Path(ctx, path); !errors.Is(err, context.Canceled) || !slices.IsSorted(progress) || slices.Max(progress) < 50 {
		t.Fatalf("got %v after progress %v", err, progress)
	}
	if n := w.load(path); n.Stored == 0 || n.Duplicates > 30 || w.count(taxonomy.PromptSubmit) != turns {
		t.Errorf("%+v, and %d prompts", n, w.count(taxonomy.PromptSubmit))
	}
}

func TestAMendedLineComesInAtItsPlace(t *testing.T) {
	p := newPi(t)
	p.turn("One.", "", "1")
	p.turn("Two.", "", "2")
	p.turn("Three.", "", "3")
	if n := p.load(p.write("s.jsonl", strings.Replace(p.text, `"content":"2"`, `"content";"2"`, 1))); n.Rejected != 1 || !strings.HasPrefix(p.problems[0], "s.jsonl:5: ") {
		t.Errorf("%+v, %q", n, p.problems)
	}
	p.later()
	p.load(p.write("s.jsonl", p.text))
	p.tells("+prompt.submit One.", "+turn.end 1", "+prompt.submit Two.", "+turn.end 2", "+prompt.submit Three.", "+turn.end 3")
}

func TestASubagentsEventsComeWithinItsParentsTurn(t *testing.T) {
	for _, host := range []string{"claude", "codex", "gemini"} {
		together, apart := newWorld(t), newWorld(t)
		together.load(transcripts(t, host)...)
		for _, path := range transcripts(t, host) {
			apart.load(path)
		}
		story := together.story()
		if end := slices.Index(story, "+subagent.end The branch is main."); end < 0 || end > slices.Index(story, "+turn.end The subagent has answered.") {
			t.Errorf("%s: %q", host, story)
		}
		apart.tells(story...)
		apart.loadsNothing(transcripts(t, host)...)
		if report, err := apart.ledger.Check(t.Context()); err != nil || len(report.Problems) > 0 {
			t.Errorf("%s: check: %v, %v", host, report.Problems, err)
		}
	}
}

func TestWhatWasExcludedComesInOnceItNoLongerIs(t *testing.T) {
	p := newPi(t)
	p.turn("One.", "cat private/x", "1")
	p.turn("Two.", "", "2")
	p.configure("[capture]\nexclude_paths = ['/w/private/**']")
	p.load(p.path)
	p.tells("+prompt.submit One.", "+turn.end 1", "+prompt.submit Two.", "+turn.end 2")
	p.configure("")
	p.load(p.path)
	p.tells("+prompt.submit One.", "+tool.before cat private/x", "+tool.after cat private/x", "+turn.end 1", "+prompt.submit Two.", "+turn.end 2")
}

func TestPurgedEventsDoNotComeBack(t *testing.T) {
	p := newPi(t)
	p.wired = true
	p.turn("My diary.", "ls", "Noted.")
	p.fire("cursor", "beforeSubmitPrompt", `{"conversation_id":"c","prompt":"My diary."}`)
	_, err := p.ledger.Purge(t.Context(), jsonl.Selection{Text: "diary"}, p.now)
	p.must(err)
	p.wired = false
	p.turn("Next.", "", "Fine.")
	p.later()
	p.load(p.path, p.write("c.jsonl", `{"role":"user","message":{"content":"My diary."}}`+"\n"))
	p.tells("tool.before ls", "tool.after", "turn.end Noted.", "+prompt.submit Next.", "+turn.end Fine.")
}

func TestSecretsInATranscriptAreRedacted(t *testing.T) {
	p := newPi(t)
	p.turn("Use password=correct-horse-9.", "curl -H 'Authorization: Bearer abcdef0123456789abcdef' x", "Done.")
	p.load(p.path)
	if story := strings.Join(p.story(), "\n"); strings.Contains(story, "horse") || strings.Contains(story, "abcdef") || strings.Count(story, "[REDACTED:") != 3 {
		t.Error(story)
	}
}

func TestTheCommand(t *testing.T) {
	m := testenv.New(t)
	if out := m.Try("import"); out.Status != 0 || !strings.Contains(out.Stderr, "found no agent's history") {
		t.Errorf("with no history: %+v", out)
	}
	m.Env = append(m.Env, "CODEX_HOME="+filepath.Join(m.UserHome, "moved"))
	m.Write("moved/sessions/2026/12/25/rollout-a.jsonl", capture(t, "codex", "transcript.jsonl"))
	m.Write(".claude/projects/p/a.jsonl", capture(t, "claude", "transcript.jsonl"))
	m.Write(".claude/projects/p/journal.jsonl", `{"not":"a transcript"}`+"\n")
	for _, c := range []struct{ args, want string }{
		{"import --agent codex", "imported 40 events"},
		{"import", "imported 38 events (0 already there, 0 skipped)\nskipped 1 transcript with nothing new"},
		{"import --from-start --json", `{"stored":0,"revised":0,"duplicates":78,`},
		{"import --agent ahp " + testenv.CapturePath("ahp", "events.jsonl"), "imported 22 events"},
	} {
		if out := m.Try(strings.Fields(c.args)...); out.Status != 0 || out.Stderr != "" || !strings.HasPrefix(out.Stdout, c.want) {
			t.Errorf("%s: %+v", c.args, out)
		}
	}
	cmd := m.Command("hookledger", "import", "-")
	cmd.Stdin = strings.NewReader(capture(t, "opencode", "transcript.json"))
	if out := m.Wait(cmd); !strings.HasPrefix(out.Stdout, "imported 24 events") {
		t.Errorf("from stdin: %+v", out)
	}
	if e := m.Events("--agent", "claude")[1]; e.Via != "history" || e.Git.Branch != "main" || e.Project != "/home/dev/project" || e.OccurredAt.Format(time.TimeOnly) != "03:45:41" {
		t.Errorf("the first prompt is %+v", e)
	}
}
