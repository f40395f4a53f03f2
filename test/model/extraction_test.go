package model

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/modeltest"
)

func TestACadenceALastSweepAndNoCallForARebuild(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t, wise, "provider = 'anthropic'\nevery_turns = 2")
	u.say("s1", ruled)
	u.sync(0)
	u.say("s1", hinted)
	u.sync(1)
	u.want(u.memories(), "pnpm", fact, `!"global":true`)
	u.want(u.fire("UserPromptSubmit", "s2", object{"prompt": "Who signs off on billing?"}), fact)
	u.say("s1", "Now tidy the imports.")
	u.sync(1)
	u.end("s1")
	u.sync(2)
	u.want(u.Calls()[1].Prompt, "tidy the imports", "Billing awaits", "!Priya")
	u.want(u.Run("memory", "view"), "Billing awaits")
	u.want(u.Run("memory", "diagnose"), "2 calls and 240 of 200000 tokens today, 1 turn waiting")

	before := u.memories()
	// The ledger says what was read, even without the worker's own files.
	for _, dir := range []string{"state", "data/model"} {
		if err := os.RemoveAll(filepath.Join(u.Home, dir)); err != nil {
			t.Fatal(err)
		}
	}
	u.Run("rebuild")
	u.sync(2)
	if u.memories() != before {
		t.Errorf("a rebuild gave %s, want %s", u.memories(), before)
	}

	u.Run("purge", "--text", "Can you ask", "--apply")
	for _, text := range []string{fact, "Billing awaits", key} {
		if found := testenv.FilesWith(t, u.Home, text); found != nil {
			t.Errorf("%q is in %v", text, found)
		}
	}
}

func TestOnlyTheOwnersNewTurnsAreSent(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t, wise, "every_turns = 1\n[memory]\nmode = 'recall-only'")
	u.say("s1", "Look at exempt.")
	u.configure("every_turns = 1")
	other := testenv.New(t)
	other.Hook(`{"userMessage":"Look at foreign.","sessionId":"s2"}`, "generic")
	u.Run("import", u.Write("foreign.jsonl", other.Run("events", "--json")))
	var history strings.Builder
	for i := range 101 {
		fmt.Fprintf(&history, `{"event":"turn","payload":{"userMessage":"Look at history %d.","sessionId":"old","timestamp":"2020-01-02T03:04:05Z"}}`+"\n", i)
	}
	u.Run("import", "--agent", "generic", u.Write("old.jsonl", history.String()))
	u.Hook(`{"userMessage":"Look at stranger.","sessionId":"s3","userId":"eve"}`, "generic")
	u.fire("UserPromptSubmit", "s4", object{"prompt": "Look at delegated.", "agent_id": "a1"})
	u.end("s4")
	u.say("s5", ruled)
	u.Run("memory", "forget", u.memories()[len(`{"id":"`):][:12])
	u.say("s5", "Look at this.\n```\npasted\n```")

	u.Run("pause")
	u.sync(0)
	u.Run("resume")
	for _, mode := range []string{"recall-only", "off"} {
		u.configure("every_turns = 1\n[memory]\nmode = '" + mode + "'")
		u.sync(0)
	}
	u.configure("every_turns = 1\n[memory]\ndream_sessions = 100")
	u.sync(1)
	u.want(u.Calls()[0].Prompt, "Look at this", "!pasted", "!pnpm")

	u.configure("every_turns = 1\nsince = 'all'\n[memory]\ndream_sessions = 100")
	u.sync(1 + 11)
	u.want(u.Calls()[11].Prompt, "history 100")
}

func TestARepositoryThatOptsOutLaterIsNotSent(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t, wise, "every_turns = 1")
	u.Git("shop", "init")
	u.Dir = filepath.Join(u.UserHome, "shop")
	u.say("s1", hinted)
	u.Write("shop/.hookledger.toml", "[capture]\nmode = 'off'")
	u.sync(0)
	u.want(u.doctor(), "0 turns waiting")
}

func TestWhatIsPurgedDuringACallDoesNotComeBack(t *testing.T) {
	u := newUser(t, nil, "every_turns = 1")
	u.Behave(func(w http.ResponseWriter, c modeltest.Call) {
		u.Try("purge", "--session", "s1", "--apply")
		wise(w, c)
	})
	u.say("s1", hinted)
	u.sync(1)
	if testenv.FilesWith(t, u.Home, "billing") != nil {
		t.Errorf("the turn is in %v", testenv.FilesWith(t, u.Home, "billing"))
	}
}

func TestTheKeyIsShownNowhere(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t, modeltest.Say(`{"memories":[],"summary":"The key is `+key+`, and password=hunter2hunter2 too."}`), "every_turns = 1")
	u.say("s1", hinted)
	u.sync(1)
	u.want(u.Calls()[0].Header.Get("Authorization"), key)
	u.want(u.Run("events", "--json")+u.Run("config", "show")+u.Run("config", "show", "--json")+u.doctor(), "The key is", "MODEL_KEY", "!"+key, "!hunter2")

	u.Env = u.Env[:len(u.Env)-1]
	u.say("s1", ruled)
	u.sync(1)
	u.want(u.doctor(), "model-unusable", "api_key_env")
	for settings, problem := range map[string]string{
		"provider = 'openai'\nname = 'n'": "base_url", "provider = 'anthropic'": "name is missing", "name = 'n'": "provider", "timeout = '1h'": "timeout",
		"provider = 'anthropic'\nname = 'n'\napi_key_env = '" + key + "'": "name of an environment variable",
	} {
		u.Write(".hookledger/config.toml", "[model]\n"+settings)
		u.want(u.Try("config", "check").Stderr, problem, "!"+key)
	}
}

func TestLongTurnsAreSentInBatchesThatFitASmallContext(t *testing.T) {
	u := newUser(t, wise, "every_turns = 1\neffort = 'low'\nmax_tokens = 900")
	long := strings.Repeat("Look at the invoice page once more. ", 70)
	u.say("s1", long+"One.", long+"Two.", long+"Three.")
	u.sync(2)
	u.want(u.Calls()[0].Text, "One.", "Two.", "!Three.", `"reasoning_effort":"low"`, `"max_tokens":900`)
	u.want(u.Calls()[1].Prompt, "Three.")
}
