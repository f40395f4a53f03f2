//go:build unix

package model

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/modeltest"
)

// A hostUser has a fake Claude Code and a fake Hermes on the PATH, and no other agent.
type hostUser struct {
	*user
	claude, hermes *modeltest.Host
}

// anyAnswer fits an extraction, a dream and a skill's draft.
const anyAnswer = `{"rulings":[],"summary":"Billing awaits a signature.","name":"ship it","description":"Ships.","body":"Run them.",` +
	`"memories":[{"turn":1,"quote":"she signs off on billing","text":"` + fact + `","type":"fact"}]}`

func newHostUser(t *testing.T, settings string) *hostUser {
	t.Parallel()
	programs := t.TempDir()
	u := &hostUser{
		user:   &user{Machine: testenv.New(t)},
		claude: modeltest.NewHost(t, programs, "claude", modeltest.Print(fmt.Sprintf(`{"type":"result","result":%q}`, anyAnswer))),
		hermes: modeltest.NewHost(t, programs, "hermes", modeltest.Print(fmt.Sprintf(`{"hookledger":{"text":%q,"input":90,"output":9}}`, anyAnswer))),
	}
	u.Env = append(u.Env, "PATH="+programs)
	u.Write(".hookledger/config.toml", "[model]\nprovider = 'host'\nevery_turns = 1\n"+settings)
	return u
}

// turn records a whole turn of an agent, in which some commands succeed.
func (u *hostUser) turn(agent, prompt string, commands ...string) {
	u.turns++
	fire := func(event string, payload object) {
		payload["session_id"], payload["cwd"] = fmt.Sprint("s", u.turns), u.Dir
		encoded, _ := json.Marshal(payload) // only strings
		u.Hook(string(encoded), agent, event)
	}
	switch agent {
	case "gemini":
		fire("BeforeAgent", object{"prompt": prompt})
		fire("AfterAgent", object{"prompt": prompt, "prompt_response": "Done."})
	case "hermes":
		fire("pre_llm_call", object{"extra": object{"user_message": prompt, "platform": "cli"}})
		for _, command := range commands {
			fire("post_tool_call", object{
				"tool_name": "terminal", "tool_input": object{"command": command},
				"extra": object{"tool_call_id": command, "status": "ok", "result": `{"output":"","exit_code":0}`},
			})
		}
		fire("post_llm_call", object{"extra": object{"user_message": prompt, "assistant_response": "Done.", "platform": "cli"}})
	default:
		fire("UserPromptSubmit", object{"prompt": prompt})
		for _, command := range commands {
			fire("PostToolUse", object{"tool_name": "Bash", "tool_use_id": command, "tool_input": object{"command": command}})
		}
		fire("Stop", object{"last_assistant_message": "Done."})
	}
}

func TestATurnGoesOnlyToItsOwnHost(t *testing.T) {
	u := newHostUser(t, "")
	u.claude.Behave(modeltest.Print(`{"type":"result","is_error":true,"result":"Not logged in"}`))
	u.turn("hermes", hinted)
	u.turn("gemini", "Look at the gannet.")
	u.turn("codex", "Look at the cormorant.")
	u.turn("claude", ruled)
	u.want(u.Try("sync").Stderr, "claude: it is logged out", "codex: its program is not on the PATH")
	u.want(u.claude.Kept("stdin"), "pnpm", "!Priya", "!gannet", "!cormorant")
	u.want(u.hermes.Kept("stdin"), "Priya", "!pnpm", "!gannet", "!cormorant")
	u.want(u.memories(), fact, "pnpm")
	u.want(u.doctor(), "model-logged-out", "model-no-program", "1 call and 99 tokens today", "2 turns waiting")

	calls := func() int { return strings.Count(u.claude.Kept("args"), "\n") }
	u.Try("sync")
	paused := calls()
	u.Try("sync", "--retry")
	if paused != 1 || calls() != 2 {
		t.Errorf("%d calls during the pause, and %d after --retry", paused, calls())
	}
}

func TestANamedHostGetsEveryTurn(t *testing.T) {
	u := newHostUser(t, "host = 'claude'\nname = 'sonnet'")
	u.turn("gemini", hinted)
	u.turn("hermes", "Look at the heron.")
	u.Run("sync")
	u.want(u.claude.Kept("stdin")+u.claude.Kept("args"), "Priya", "heron", "--model=sonnet")
	u.want(u.hermes.Kept("args"), "!hookledger")
	u.want(u.memories(), fact)

	for host, why := range map[string]string{"gemini": "cannot be used as a model", "clod": "is not an agent"} {
		u.Write(".hookledger/config.toml", fmt.Sprintf("[model]\nprovider = 'host'\nhost = %q", host))
		u.want(u.Try("config", "check").Stderr, why, "use one of claude, codex, hermes, pi, opencode, openclaw")
	}
}

func TestDreamsAndDraftsGoToTheMostUsedHost(t *testing.T) {
	testenv.Slow(t)
	u := newHostUser(t, "[skills]\nturns = 1\ntool_calls = 1\nsessions = 2")
	for range 4 {
		u.turn("gemini", "Hello there.")
	}
	for _, prompt := range []string{"We use pnpm here, never npm.", "Always sign the tags.", "Ship the crate."} {
		u.turn("claude", prompt, "make generate", "make vet", "make bundle")
	}
	u.turn("hermes", "Ship the heron.", "make generate", "make vet", "make bundle")
	u.turn("hermes", "Ship the ibis.", "cargo fmt", "cargo clippy", "cargo build", "cargo publish")
	u.Run("sync")
	u.Run("dream", "--force")
	u.want(u.claude.Kept("stdin"), "notes_oldest_first", `"commands":["make generate"`, "!heron", "!cargo")
	u.want(u.hermes.Kept("stdin"), "heron", "!notes_oldest_first", "!make", "!cargo")
	u.want(u.Run("skills", "--json"), "Ships.")
}

func TestAHostsOwnHooksAndSyncsAreSilent(t *testing.T) {
	u := newHostUser(t, "")
	u.claude.Behave(fmt.Sprintf(`echo '{"session_id":"inner","prompt":"hi"}' | %[1]q/hookledger-hook claude UserPromptSubmit
		%[1]q/hookledger sync >"$0.sync" 2>&1`, testenv.Bin(t)))
	u.turn("claude", hinted)
	u.Try("sync")
	u.want(u.claude.Kept("sync"), "there is no sync")
	u.want(u.Run("events", "--json"), "Priya", "!inner")
}

func TestASuggestionKeepsItsIDThroughARewording(t *testing.T) {
	testenv.Slow(t)
	u := newHostUser(t, "daily_tokens = 0")
	answer := `{"summary":"s","memories":[{"turn":1,"quote":"Never edit the vendor folder",` +
		`"text":"The vendor folder is never edited.","type":"instruction"}]}`
	u.claude.Behave(modeltest.Print(fmt.Sprintf(`{"type":"result","result":%q}`, answer)))
	u.turn("claude", "Add a csv export. Never edit the vendor folder, it bit us last spring.")
	var suggestion struct{ ID string }
	if err := json.Unmarshal([]byte(u.Run("memory", "list", "--all", "--json")), &suggestion); err != nil {
		t.Fatal(err)
	}
	u.Write(".hookledger/config.toml", "[model]\nprovider = 'host'\nevery_turns = 1")
	u.Run("sync")
	u.want(u.memories(), "is never edited")
	u.Run("memory", "review", "reject", suggestion.ID[:6])
	u.want(u.memories(), "!vendor")
}

func TestInstallReplacesAnotherProvider(t *testing.T) {
	u := newHostUser(t, "")
	config := u.Write(".hookledger/config.toml", "[memory]\nmode = 'off'\n[model]\nprovider = 'openai'\n"+
		"base_url = 'http://127.0.0.1:1/v1'\nname = 'm'\neffort = 'low'\nmax_tokens = 4096\ninsecure = true\nevery_turns = 2\n")
	u.want(u.Run("install", "claude", "--model", "host", "--apply"), `not asked while memory.mode is "off"`)
	text, err := os.ReadFile(config)
	if want := "[memory]\nmode = 'off'\n[model]\nprovider = \"host\"\nevery_turns = 2\n"; string(text) != want {
		t.Errorf("the config is %q, %v", text, err)
	}
}

func TestInstallOffersTheModelAndSwitchesItOn(t *testing.T) {
	const (
		before       = "\ufeff# mine\r\n[model]\r\ndaily_tokens = 9000 # enough\r\n"
		hermesConfig = "model: {default: m}\nplugins:\n  enabled:\n    - other\n"
	)
	u := newHostUser(t, "")
	config, hermes := u.Write(".hookledger/config.toml", before), u.Write(".hermes/config.yaml", hermesConfig)
	read := func(path string) string {
		text, _ := os.ReadFile(path) // a missing file is empty
		return string(text)
	}
	plugin := u.UserHome + "/.hermes/plugins/hookledger/__init__.py"
	u.want(u.Run("install", "--apply", "--trust"), "install --model host", "your own quota, under your provider's terms")
	u.want(u.Run("install", "--model", "host"), `+provider = "host"`)
	u.turn("claude", hinted)
	u.Run("sync")
	if got := read(config) + read(plugin) + u.claude.Kept("args"); got != before {
		t.Fatalf("without --apply there is %q", got)
	}

	u.want(u.Run("install", "--model", "host", "--apply"), "model: on, through claude, hermes", "!off until")
	if got := read(config); strings.Replace(got, "provider = \"host\"\r\n", "", 1) != before || got == before {
		t.Errorf("the config is %q", got)
	}
	u.want(read(hermes)+read(plugin), `- "hookledger"`, "allow_model_override", "register_cli_command")
	u.Run("verify", "hermes")
	u.Run("uninstall", "hermes", "--apply")
	if got := read(hermes) + read(plugin); got != hermesConfig {
		t.Errorf("after uninstall Hermes has %q", got)
	}
}
