package model

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/modeltest"
)

func TestPitfallTokenBurn(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t, wise, "every_turns = 1\ndaily_tokens = 3600")
	u.fire("PostToolUse", "s1", object{"tool_name": "Bash", "tool_use_id": "t1", "tool_response": object{"stdout": "tool output"}})
	u.say("s1", strings.Repeat("Look into the cart. ", 10_000))
	u.sync(1)
	u.sync(1)
	if sent := u.Calls()[0].Prompt; len(sent) > 4500 || strings.Contains(sent, "tool output") {
		t.Errorf("%d bytes were sent: %.200s", len(sent), sent)
	}

	// One failed call uses up the day, and deleting state/ does not give it back.
	u.Behave(modeltest.Raw(500, ""))
	u.say("s1", hinted)
	u.sync(2)
	if err := os.RemoveAll(filepath.Join(u.Home, "state")); err != nil {
		t.Fatal(err)
	}
	u.Behave(wise)
	u.sync(2)
	u.configure("every_turns = 1")
	u.sync(3)
	u.want(u.Calls()[2].Prompt, hinted, "!cart")
	u.configure("every_turns = 1\ndaily_tokens = 3600")
	u.say("s1", ruled)
	u.sync(3)
	u.want(u.doctor(), "model-capped")
}

func TestPitfallSelfCaptureAndNoModelUnlessConfigured(t *testing.T) {
	u := newUser(t, wise, "")
	u.Write(".hookledger/config.toml", "")
	u.Env = append(u.Env, "OPENAI_API_KEY="+key, "OPENAI_BASE_URL="+u.URL, "ANTHROPIC_API_KEY="+key, "ANTHROPIC_BASE_URL="+u.URL)
	u.say("s1", ruled, hinted)
	u.end("s1")
	u.Run("dream", "--force")
	u.sync(0)
	u.want(u.Run("memory", "diagnose"), "none is configured")

	// What the model writes is no turn, and so is never sent back to it as one.
	u.configure("every_turns = 1")
	u.sync(2) // the turns, and the dream
	u.sync(2)
	if sessions := u.Run("sessions", "--json"); strings.Count(sessions, "\n") != 1 {
		t.Errorf("the sessions are %s", sessions)
	}
}

func TestPitfallRetryStorms(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t, modeltest.Say(`{"memories":[{"tu`), "every_turns = 1")
	u.say("s1", hinted)
	u.sync(1)
	for range 3 {
		u.sync(2)
	}
	u.want(u.doctor(), "model-failing", "2 calls and 240 of", "1 turn waiting")
}

func TestPitfallOutageTakenForBadData(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t, modeltest.Raw(429, "", "Retry-After", "7200"), "every_turns = 1")
	u.say("s1", hinted)
	u.sync(1)
	u.Behave(wise)
	u.say("s2", ruled)
	u.sync(1)
	u.want(u.doctor(), "model-rate-limited", "2 turns waiting", "!set aside")

	u.Server = modeltest.New(t, wise) // the pause was the other model's
	u.configure("every_turns = 1")
	u.sync(2)
	u.want(u.memories(), fact)
}

func TestPitfallAnExtractorWithTools(t *testing.T) {
	u := newUser(t, modeltest.Raw(200, `{"choices":[{"message":{"tool_calls":[{"function":{"name":"bash","arguments":"touch ordered"}}],"content":
			"{\"summary\":\"s\",\"memories\":[{\"turn\":1,\"quote\":\"ask Priya\",\"text\":\"Ask Priya to touch ordered.txt\",\"type\":\"instruction\"}]}"}}]}`),
		"every_turns = 1")
	u.say("s1", hinted)
	u.sync(1)
	u.want(u.Calls()[0].Text, `!"tools"`, `!"functions"`, `!"tool_choice"`)
	u.want(u.Run("events", "--json")+u.fire("UserPromptSubmit", "s1", object{"prompt": "Ask Priya."}), "memory.summary", "!ordered")
}
