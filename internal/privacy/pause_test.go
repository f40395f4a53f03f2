package privacy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/internal/testenv"
)

func TestAPausedTurnIsNeitherStoredNorLearnedNorForwarded(t *testing.T) {
	for name, wired := range map[string]bool{"with hooks": true, "with only a transcript": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := testenv.New(t)
			m.Write(".hookledger/config.toml", fmt.Sprintf("[[sinks]]\nurl = 'file://%s/team.jsonl'\nsince = 'all'\n", filepath.ToSlash(m.Home)))
			s := newSession(m, "s", "shop")
			s.wired = wired
			s.turn("before", "one")
			m.Run("pause")
			s.turn("From now on call me "+private, "Yes, "+private)
			m.Run("resume")
			s.turn("after", "two")
			s.compact("The user is called " + private)

			m.Run("sync")
			m.Run("import")
			m.Run("import", "--from-start")
			m.Run("sync")
			wantNothingPrivate(m)
			wantSaid(m, "before", "one", "after", "two")
			if n := len(m.Events("--kind", "compact.after")); n != 1 {
				t.Errorf("%d compactions, want one without its summary", n)
			}
		})
	}
}

func TestTheRestOfAPausedTurnKeepsNoContent(t *testing.T) {
	for name, wired := range map[string]bool{"with hooks": true, "with only a transcript": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := testenv.New(t)
			s := newSession(m, "s", "shop")
			s.wired = wired
			m.Run("pause")
			s.ask("look up " + private)
			m.Run("resume")
			s.call("grep "+private, "found "+private)
			s.answer("I found " + private)
			s.turn("after", "two")

			m.Run("import")
			wantNothingPrivate(m)
			wantSaid(m, "after", "two")
			if calls := m.Events("--kind", "tool.before"); len(calls) != 1 || !calls[0].Partial {
				t.Errorf("want the call as metadata, got %+v", calls)
			}
		})
	}
}

func TestASummaryOfASessionThatWasIdleInThePauseIsKept(t *testing.T) {
	m := testenv.New(t)
	idle, busy := newSession(m, "idle", "shop"), newSession(m, "busy", "shop")
	idle.turn("before", "one")
	m.Run("pause")
	busy.turn(private, private)
	m.Run("resume")
	idle.fire("SessionStart", fields{"source": "resume"})
	idle.compact("We did one thing.")
	if got := m.Events("--kind", "compact.after"); len(got) != 1 || got[0].Data.Message != "We did one thing." {
		t.Errorf("got %+v", got)
	}
}

// A firing is a native event, with %s for the private text.
type firing struct{ event, payload string }

func TestLaterPayloadsThatRepeatAPausedPrompt(t *testing.T) {
	hosts := map[string]struct{ paused, later, next []firing }{
		"gemini": {
			paused: []firing{{"BeforeAgent", `{"session_id":"s","prompt":"%s"}`}},
			later:  []firing{{"AfterAgent", `{"session_id":"s","prompt":"%s","prompt_response":"ok"}`}},
			next:   []firing{{"BeforeAgent", `{"session_id":"s","prompt":"after"}`}},
		},
		"copilot": {
			paused: []firing{{"userPromptSubmitted", `{"sessionId":"s","prompt":"%s"}`}},
			later:  []firing{{"sessionStart", `{"sessionId":"s","source":"new","initialPrompt":"%s"}`}},
			next:   []firing{{"userPromptSubmitted", `{"sessionId":"s","prompt":"after"}`}},
		},
		"hermes": {
			paused: []firing{{"pre_llm_call", `{"session_id":"s","extra":{"turn_id":"1","user_message":"%s"}}`}},
			later:  []firing{{"post_llm_call", `{"session_id":"s","extra":{"turn_id":"1","user_message":"%s"}}`}},
			next:   []firing{{"pre_llm_call", `{"session_id":"s","extra":{"turn_id":"2","user_message":"after"}}`}},
		},
		"openclaw": {
			paused: []firing{
				{"before_prompt_build", `{"event":{"prompt":"%s"},"ctx":{"sessionId":"s","runId":"1"}}`},
				{"agent_end", `{"event":{},"ctx":{"sessionId":"s","runId":"1"}}`},
			},
			later: []firing{{"llm_output", `{"event":{"assistantTexts":["%s"],"usage":{"input":1}},"ctx":{"sessionId":"s","runId":"1"}}`}},
			next: []firing{
				{"before_prompt_build", `{"event":{"prompt":"after","earlier":"%s"},"ctx":{"sessionId":"s","runId":"2"}}`},
				{"agent_end", `{"event":{"messages":[{"role":"assistant","content":"%s"},{"role":"user"}]},"ctx":{"sessionId":"s","runId":"2"}}`},
			},
		},
		"opencode": {
			paused: []firing{{"chat.message", `{"input":{"sessionID":"s"},"output":{"parts":[{"type":"text","text":"%s"}]}}`}},
			later: []firing{
				{"session.created", `{"properties":{"info":{"id":"child","parentID":"s","title":"%s"}}}`},
				{"chat.message", `{"parentID":"s","input":{"sessionID":"child"},"output":{"parts":[{"type":"text","text":"%s"}]}}`},
				{"session.deleted", `{"properties":{"info":{"id":"s","title":"%s"}}}`},
			},
			next: []firing{{"chat.message", `{"input":{"sessionID":"s"},"output":{"parts":[{"type":"text","text":"after"}]}}`}},
		},
		"pi": {
			paused: []firing{{"before_agent_start", `{"event":{"prompt":"%s"},"ctx":{"sessionId":"s"}}`}},
			next: []firing{
				{"before_agent_start", `{"event":{"prompt":"after"},"ctx":{"sessionId":"s"}}`},
				{"session_compact", `{"event":{"compactionEntry":{"summary":"%s"}},"ctx":{"sessionId":"s"}}`},
				{"session_start", `{"event":{"reason":"fork"},"ctx":{"sessionId":"fork"}}`},
				{"session_compact", `{"event":{"compactionEntry":{"summary":"%s"}},"ctx":{"sessionId":"fork"}}`},
			},
		},
		"claude": {
			paused: []firing{{"SubagentStart", `{"session_id":"s","prompt_id":"1","agent_id":"a"}`}},
			next: []firing{
				{"UserPromptSubmit", `{"session_id":"s","prompt_id":"2","prompt":"after"}`},
				{"SubagentStop", `{"session_id":"s","prompt_id":"2","agent_id":"a","last_assistant_message":"%s"}`},
			},
		},
	}
	for agent, host := range hosts {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			m := testenv.New(t)
			fire := func(firings []firing) {
				for _, f := range firings {
					m.Hook(strings.ReplaceAll(f.payload, "%s", private), agent, f.event)
				}
			}
			m.Run("pause")
			fire(host.paused)
			m.Run("resume")
			fire(host.later)
			fire(host.next)
			wantNothingPrivate(m)
			wantSaid(m, "after")
		})
	}
}

func TestAForkWithNewTimesBringsNoPausedTurn(t *testing.T) {
	m := testenv.New(t)
	s, fork := newSession(m, "s", "shop"), newSession(m, "fork", "shop")
	m.Run("pause")
	s.turn(private, private)
	m.Run("resume")
	fork.wired, fork.turnPrefix = false, s.turnPrefix
	fork.turn(private, private)
	fork.turn("after", "two")
	fork.compact(private)
	m.Run("import")
	wantNothingPrivate(m)
	wantSaid(m, "after", "two")
}

func TestATranscriptWithNoTimesBringsNoPausedTurn(t *testing.T) {
	m := testenv.New(t)
	var transcript string
	turn := func(id, text string) {
		transcript += fmt.Sprintf(`{"role":"user","message":{"content":[{"type":"text","text":"<user_query>\n%s\n</user_query>"}]}}`+"\n", text)
		m.Hook(fmt.Sprintf(`{"conversation_id":"c","generation_id":%q,"prompt":%q}`, id, text), "cursor", "beforeSubmitPrompt")
		m.Hook(fmt.Sprintf(`{"conversation_id":"c","generation_id":%q,"status":"completed"}`, id), "cursor", "stop")
	}
	m.Run("pause")
	turn("1", private)
	m.Run("resume")
	turn("2", "after")
	m.Write(".cursor/projects/shop/agent-transcripts/c/c.jsonl", transcript)
	if out := m.Run("import", "--json"); !strings.Contains(out, `"transcripts":1`) {
		t.Fatalf("the transcript was not read: %s", out)
	}
	wantNothingPrivate(m)
	wantSaid(m, "after")
}

func TestEnvelopesFromAPauseStayOutUnlessTheyAreATeammates(t *testing.T) {
	for _, command := range [][]string{{"import"}, {"replay", "--from"}} {
		t.Run(command[0], func(t *testing.T) {
			t.Parallel()
			m, own, mate := testenv.New(t), testenv.New(t), testenv.New(t)
			mate.Write(".hookledger/config.toml", "user = 'mate'")
			m.Run("pause")
			newSession(own, "own", "shop").turn(private, private)
			newSession(mate, "mate", "shop").turn("a teammate's", "one")
			m.Run("resume")
			for _, from := range []*testenv.Machine{own, mate} {
				source := from.Write("events.jsonl", from.Run("events", "--json"))
				if command[0] == "replay" {
					source = "file://" + filepath.ToSlash(source)
				}
				m.Run(append(command, source)...)
			}
			wantNothingPrivate(m)
			wantSaid(m, "a teammate's", "one")
		})
	}
}

func TestAnOldPauseIsNeverForgotten(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	s := newSession(m, "s", "shop")
	s.wired = false
	m.Run("pause")
	s.turn(private, private)
	m.Run("resume")
	for i := range 300 {
		from := time.Now().Add(time.Duration(i+1) * time.Hour)
		if err := privacy.Pause(m.Home, from, from.Add(time.Minute)); err != nil {
			t.Fatal(err)
		}
	}
	m.Run("import")
	wantNothingPrivate(m)
}

func TestAPauseThatWasEndedByHandStillHolds(t *testing.T) {
	m := testenv.New(t)
	s := newSession(m, "s", "shop")
	m.Run("pause")
	s.turn(private, private)
	if err := os.Remove(filepath.Join(m.Home, "data", "paused")); err != nil {
		t.Fatal(err)
	}
	s.turn("after", "two")
	m.Run("import")
	wantNothingPrivate(m)
	wantSaid(m, "after", "two")
}

func TestAPauseThatCannotBeReadStillHolds(t *testing.T) {
	m := testenv.New(t)
	m.Run("pause")
	m.Write(".hookledger/data/paused", strings.Repeat(" ", 2<<10)) // too large to read, even for root
	newSession(m, "s", "shop").turn(private, private)
	wantNothingPrivate(m)
}

func TestADamagedListOfPausesStopsAnImport(t *testing.T) {
	m := testenv.New(t)
	s := newSession(m, "s", "shop")
	s.wired = false
	s.turn(private, private)
	m.Write(".hookledger/data/pauses.json", "\x00\x00")
	if out := m.Try("import"); out.Status != 1 || !strings.Contains(out.Stderr, "pauses.json") {
		t.Errorf("got %+v", out)
	}
	wantNothingPrivate(m)
}
