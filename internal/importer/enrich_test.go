package importer_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestEnrichingAfterEachTurnAddsNoPromptOrCall(t *testing.T) {
	testenv.Slow(t)
	for _, c := range recordedSessions[:5] { // the hosts whose hooks name a transcript
		t.Run(c.host, func(t *testing.T) {
			t.Parallel()
			w, plain := newWorld(t), newWorld(t)
			path, hooked := testenv.CapturePath(c.host, "transcript.jsonl"), 0
			for i, f := range testenv.Capture(t, c.host) {
				if i == c.last {
					break
				}
				w.fire(c.host, f.Event, string(f.Payload))
				if !slices.Contains([]string{"Stop", "AfterAgent", "agentStop", "agent_end"}, f.Event) {
					continue
				}
				w.now = w.now.Add(time.Minute)
				for _, e := range w.events() {
					if e.Kind == taxonomy.TurnEnd && e.Revision == 0 {
						w.enrich(c.host, e.SessionID, path)
					}
				}
				hooked++
			}
			for _, e := range w.events() {
				if e.Via != "" && e.Kind != taxonomy.TurnUsage && e.Kind != taxonomy.MessageAssistant {
					t.Errorf("enriching added a %s", e.Kind)
				}
				if e.Kind == taxonomy.TurnEnd && e.Data.Response == "" && e.Data.Error.Message == "" {
					t.Error("a turn has no reply")
				}
			}
			if n := w.count(taxonomy.TurnUsage); hooked < 3 || n < c.usage-2 { // but for the subagent's
				t.Errorf("%d token counts after %d turns", n, hooked)
			}

			// An import afterwards ends where it would have without.
			plain.replay(c.host, 1, c.last)
			for _, w := range []*world{w, plain} {
				w.now = w.now.Add(time.Hour)
				w.load(transcripts(t, c.host)...)
			}
			if diff := cmp.Diff(keys(plain.events()), keys(w.events())); diff != "" {
				t.Errorf("-imported +enriched first:\n%s", diff)
			}
		})
	}
}

func TestEnrichingReadsOnlyWhatIsNew(t *testing.T) {
	p := newPi(t)
	p.wired = true
	for i := range 10 {
		p.turn("Go.", "ls", "Done.")
		if n := p.enrich("pi", "s", p.path); n.Stored != 1 || n.Duplicates > 10 {
			t.Errorf("turn %d: %+v", i, n)
		}
	}
	if n := p.enrich("pi", "s", p.path); n != (importer.Counts{Unchanged: 1}) {
		t.Errorf("with nothing new: %+v", n)
	}
}

func TestEnrichingWaitsForCopilotsFinalText(t *testing.T) {
	// On this clock, the text is there by the second look, however busy the machine.
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		hook := fmt.Sprintf(`{"sessionId":"s","timestamp":%d,%%s}`, w.now.UnixMilli())
		w.fire("copilot", "userPromptSubmitted", fmt.Sprintf(hook, `"prompt":"Go."`))
		w.fire("copilot", "agentStop", fmt.Sprintf(hook, `"stopReason":"end_turn"`))
		text := `{"type":"session.start","data":{"sessionId":"s"}}` + "\n" + `{"type":"user.message","id":"1","data":{"content":"Go."}}` + "\n"
		path, written := w.write(".copilot/session-state/s/events.jsonl", text), make(chan error)
		time.AfterFunc(120*time.Millisecond, func() {
			written <- os.WriteFile(path, []byte(text+`{"type":"assistant.message","id":"2","data":{"content":"Done."}}`+"\n"), 0o600)
		})
		w.enrich("copilot", "s", "")
		w.must(<-written)
		w.tells("prompt.submit Go.", "*turn.end Done.")
	})
}

func TestTokensAreLeftToAHookThatCountsThem(t *testing.T) {
	w, path := newWorld(t), testenv.CapturePath("openclaw", "transcript.jsonl")
	const id = "ad3110e7-bb15-40b9-9518-5412b5e324dc"
	count := slices.IndexFunc(testenv.Capture(t, "openclaw"), func(f testenv.Firing) bool { return f.Event == "llm_output" })
	w.replay("openclaw", 1, count)
	if n := w.enrich("openclaw", id, path); n.Waiting != 6 {
		t.Errorf("before the hook: %+v", n)
	}
	w.replay("openclaw", count+1, count+1)
	w.now = w.now.Add(time.Hour)
	w.enrich("openclaw", id, path)
	if w.count(taxonomy.TurnUsage) != 1 {
		t.Errorf("%d token counts", w.count(taxonomy.TurnUsage))
	}
}

func TestAUselessTranscriptPathIsNoError(t *testing.T) {
	p := newPi(t)
	p.wired = true
	p.turn("Go.", "", "Done.")
	for _, path := range []string{
		"", "s.jsonl", p.dir, p.dir + "/missing", os.DevNull,
		p.write("notes.txt", "text\n"), p.write("other.jsonl", strings.Replace(p.text, `"id":"s"`, `"id":"other"`, 1)),
	} {
		if n := p.enrich("pi", "s", path); n != (importer.Counts{}) {
			t.Errorf("%q: %+v", path, n)
		}
	}
	if n := p.enrich("pi", "unrecorded", p.path); n != (importer.Counts{}) || len(p.events()) != 2 {
		t.Errorf("a session with no hooks: %+v", n)
	}
}

func TestNothingIsTakenFromAPausedTurn(t *testing.T) {
	p := newPi(t)
	p.wired = true
	p.turn("One.", "", "1")
	p.prompt("Two.")
	p.must(privacy.Pause(p.home.Dir, p.now.Add(time.Second), time.Time{}))
	p.wired = false
	p.reply("2")
	p.must(privacy.Resume(p.home.Dir, p.now.Add(time.Second)))
	p.wired = true
	p.turn("Three.", "", "3")
	p.enrich("pi", "s", p.path)
	if p.count(taxonomy.TurnUsage) != 2 {
		t.Errorf("%d token counts, want those of the first and the last turn", p.count(taxonomy.TurnUsage))
	}
}

func TestEnrichingLeavesEarlierTurnsInTheLedgerUnread(t *testing.T) {
	p := newPi(t)
	p.wired = true
	for i := range 5 {
		p.turn("Go.", fmt.Sprint("ls ", i), "Done.")
		p.enrich("pi", "s", p.path)
	}
	// The world fails the test if a reader meets this damage.
	path := p.home.Path("sessions", "pi", "s", "events.jsonl")
	text, err := os.ReadFile(path)
	p.must(err)
	p.must(os.WriteFile(path, []byte(strings.Replace(string(text), `"ls 0"`, `"ls 0 `, 1)), 0o600))
	p.turn("Go.", "pwd", "Done.")
	if n := p.enrich("pi", "s", p.path); n.Stored != 1 {
		t.Errorf("%+v", n)
	}
}
