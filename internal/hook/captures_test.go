package hook_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

func fire(m *testenv.Machine, agent string, firings []testenv.Firing, times int) {
	for _, f := range firings {
		for range times {
			m.Hook(string(f.Payload), agent, f.Event)
		}
	}
}

func count(events []envelope.HookEventEnvelope, kinds ...taxonomy.Kind) (counts []int) {
	for _, kind := range kinds {
		counts = append(counts, len(slices.DeleteFunc(slices.Clone(events), func(e envelope.HookEventEnvelope) bool { return e.Kind != kind })))
	}
	return counts
}

func TestEveryCaptureGoesThroughTheHook(t *testing.T) {
	for host, c := range map[string]struct {
		lines int   // of the first session; 0 for all
		want  []int // prompts, tools before and after, turns
	}{
		"claude": {54, []int{3, 10, 10, 3}}, "codex": {36, []int{3, 11, 11, 3}}, "gemini": {94, []int{4, 11, 11, 4}},
		"copilot": {50, []int{4, 9, 10, 4}}, "cursor": {0, []int{1, 4, 4, 1}}, "hermes": {0, []int{2, 4, 4, 2}},
		"pi": {0, []int{3, 5, 5, 3}}, "opencode": {0, []int{3, 5, 5, 3}}, "openclaw": {0, []int{3, 5, 5, 3}},
	} {
		t.Run(host, func(t *testing.T) {
			if host != "claude" {
				testenv.Slow(t)
			}
			t.Parallel()
			once, firings := testenv.New(t), testenv.Capture(t, host)
			if c.lines == 0 {
				c.lines = len(firings)
			}
			fire(once, host, firings[:c.lines], 1)
			got := count(once.Events(), taxonomy.PromptSubmit, taxonomy.ToolBefore, taxonomy.ToolAfter, taxonomy.TurnEnd)
			if !slices.Equal(got, c.want) {
				t.Errorf("counts = %v, want %v", got, c.want)
			}
			fire(once, host, firings[c.lines:], 1)
			events := once.Events()
			if odd := count(events, taxonomy.Unknown)[0]; odd > 0 || len(home.ReadLog(once.Home)) > 0 {
				t.Errorf("%d unknown events; the log has %v", odd, home.ReadLog(once.Home))
			}
			once.Run("check")

			twice, imported := testenv.New(t), testenv.New(t)
			fire(twice, host, firings, 2)
			for range 2 {
				imported.Run("import", testenv.CapturePath(host, "events.jsonl"))
			}
			once.Run("import", once.Home, once.Write("ledger.jsonl", once.Run("events", "--json")))
			for name, m := range map[string]*testenv.Machine{"firing twice": twice, "importing twice": imported, "importing the ledger into itself": once} {
				if got := keys(m.Events()); !slices.Equal(got, keys(events)) {
					t.Errorf("%s gives other keys: %d, want %d", name, len(got), len(events))
				}
			}
		})
	}
}

func TestIdenticalBytesCanBeTwoEvents(t *testing.T) {
	m := testenv.New(t)
	fire(m, "codex", testenv.Capture(t, "codex")[:52], 1)
	// Two resumes and a third in the next session; two compactions in one turn, each with a start.
	if got := count(m.Events(), taxonomy.SessionStart, taxonomy.CompactBefore); !slices.Equal(got, []int{7, 2}) {
		t.Errorf("starts and compactions = %v", got)
	}
}

func TestHooksWrittenForClaudeAreRecordedOnceUnderTheTrueHost(t *testing.T) {
	for _, c := range []struct{ host, event, own, borrowed, reply string }{
		{
			"copilot", "preToolUse",
			`{"sessionId":"s","timestamp":1798170393371,"cwd":"/","toolName":"bash","toolArgs":{"command":"git add ."}}`,
			`{"hook_event_name":"PreToolUse","session_id":"s","timestamp":"2026-12-25T03:46:33.371Z","cwd":"/","tool_name":"Bash","tool_input":{"command":"git add ."}}`,
			`{"permissionDecision":"deny",`,
		},
		{"cursor", "preToolUse", string(testenv.Capture(t, "cursor")[11].Payload), string(testenv.Capture(t, "cursor")[11].Payload), `{"permission":"deny",`},
	} {
		m := testenv.New(t)
		for _, reply := range []string{m.Hook(c.borrowed, "claude", "PreToolUse"), m.Hook(c.own, c.host, c.event)} {
			if !strings.HasPrefix(reply, c.reply) {
				t.Errorf("%s was answered with %s", c.host, reply)
			}
		}
		if e := only(m); e.Agent != c.host {
			t.Errorf("recorded under %s, want %s", e.Agent, c.host)
		}
	}
}

func TestRoutingAndTheSessionIndex(t *testing.T) {
	var seen []string
	for _, c := range []struct{ routing, want string }{
		{`"extra":{}`, `null null null`},
		{`"platform":"cli","extra":{"platform":"x","model":"m1"},"context":{"model":"x","source":"cron"}`, `"cli" "cron" "m1"`},
		{`"context":{"platform":"telegram"},"extra":{"sender_id":"42"}`, `"telegram" null null`},
	} {
		m := testenv.New(t)
		for _, event := range []string{"on_session_start", "pre_llm_call", "on_session_start"} {
			m.Hook(`{"session_id":"s","user_message":"hi",`+c.routing+`}`, "hermes", event)
		}
		if seen == nil {
			seen = keys(m.Events())
		}
		if got := keys(m.Events()); len(got) != 3 || !slices.Equal(got, seen) {
			t.Errorf("%s changes the keys", c.routing)
		}
		index, _ := os.ReadFile(filepath.Join(m.Home, "data", "session_index.jsonl"))
		var row map[string]json.RawMessage
		if err := json.Unmarshal(index, &row); err != nil || len(row) != 6 || fmt.Sprintf("%s %s %s", row["platform"], row["source"], row["model"]) != c.want {
			t.Errorf("the session index is %s (%v), want one line with %s", index, err, c.want)
		}
	}

	m := testenv.New(t)
	m.Write(".hookledger/config.toml", "session_index = false\n")
	m.Hook(`{"session_id":"s"}`, "claude", "SessionStart")
	m.Run("check")
	if _, err := os.Stat(filepath.Join(m.Home, "data", "session_index.jsonl")); err == nil || only(m).Kind != taxonomy.SessionStart {
		t.Error("the session index was written although it is turned off")
	}
}

func TestTheEnvironmentFillsIn(t *testing.T) {
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	m := testenv.New(t)
	m.Git("shop", "init", "-q", "-b", "main")
	m.Git("shop", "remote", "add", "origin", "https://dev:hunter22@example.com/acme/shop.git")
	m.Dir, m.Home = filepath.Join(m.UserHome, "shop"), filepath.Join(m.UserHome, "data", "hookledger")
	m.Env = append(m.Env, "GEMINI_SESSION_ID=from-env", "TRACEPARENT="+parent, "MIADI_SESSIONDATA_ROOT="+filepath.Dir(m.Home))
	m.Hook(`{"prompt":"hi"}`, "auto", "beforeagent")
	e := only(m)
	got := strings.Join([]string{e.Agent, e.NativeEvent, e.SessionID, e.User, e.Project, e.Git.Branch, e.Trace.Link}, " ")
	if want := "gemini BeforeAgent from-env dev example.com/acme/shop main " + parent; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, err := os.Stat(filepath.Join(m.Home, "sessions", "gemini", "from-env", "events.jsonl")); err != nil {
		t.Error(err)
	}
}
