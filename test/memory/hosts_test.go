package memory

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

const rule = "Sign every commit"

// member returns the string at a dotted path in a reply.
func member(t *testing.T, reply, path string) string {
	var value any
	if reply != "" {
		value = decodeLines[any](t, reply)[0]
	}
	for name := range strings.SplitSeq(path, ".") {
		members, _ := value.(object)
		value = members[name]
	}
	text, _ := value.(string)
	return text
}

func TestEveryHostsReply(t *testing.T) {
	const nested = "hookSpecificOutput.additionalContext"
	u := newUser(t)
	u.Run("memory", "add", "--global", "--type", "instruction", rule)
	for _, c := range []struct{ host, event, path string }{
		{"claude", "SessionStart", nested}, {"claude", "UserPromptSubmit", nested},
		{"codex", "SessionStart", nested}, {"codex", "UserPromptSubmit", nested},
		{"gemini", "SessionStart", nested}, {"gemini", "BeforeAgent", nested},
		{"copilot", "sessionStart", "additionalContext"}, {"copilot", "UserPromptSubmit", "additionalContext"},
		{"cursor", "sessionStart", "additional_context"}, {"cursor", "beforeSubmitPrompt", "additional_context"},
		{"hermes", "on_session_start", ""}, {"hermes", "pre_llm_call", "context"},
		{"pi", "session_start", ""}, {"pi", "before_agent_start", "system"},
		{"opencode", "chat.message", "system"}, {"openclaw", "before_prompt_build", "system"},
		{"generic", "prompt.submit", "context"}, {"generic", "turn", ""}, {"claude", "PreToolUse", ""}, {"claude", "Stop", ""},
	} {
		reply := u.Hook(u.encode(object{"session_id": c.event, "prompt": "hello"}), c.host, c.event)
		if c.path == "" && reply != "" || c.path != "" && !strings.Contains(member(t, reply, c.path), rule) ||
			c.path == nested && member(t, reply, "hookSpecificOutput.hookEventName") != c.event {
			t.Errorf("%s %s got %q", c.host, c.event, reply)
		}
	}
}

func TestADoubleFiringInjectsOnce(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	id := u.rows("memory", "add", "--type", "instruction", rule)[0].ID
	for session := range 5 {
		payload := u.encode(object{"session_id": fmt.Sprint("s", session), "prompt_id": "p1", "prompt": "hello", "cwd": u.Dir})
		var (
			replies [2]string
			firings sync.WaitGroup
		)
		for i := range replies {
			firings.Go(func() { replies[i] = u.Hook(payload, "claude", "UserPromptSubmit") })
		}
		firings.Wait()
		// On a machine so busy that one half gives up waiting for the other, both deliver.
		if got := replies[0] + replies[1]; !strings.Contains(got, rule) || u.Hook(payload, "claude", "UserPromptSubmit") != "" {
			t.Errorf("the replies were %q", replies)
		}
	}
	prompts, records := u.Events("--session", "s0", "--agent", "claude"), u.Events("--session", "s0", "--agent", taxonomy.Product)
	if len(prompts) != 1 || len(records) != 1 || records[0].Kind != taxonomy.MemoryInject || records[0].TurnID != "p1" ||
		!slices.Equal(records[0].Data.Memory.IDs, []string{id}) || !slices.Equal(records[0].Data.Targets, []string{prompts[0].IdempotencyKey}) {
		t.Errorf("recorded %+v and %+v", prompts, records)
	}
	if got := u.Run("sessions", "--json"); strings.Count(got, "\n") != 5 {
		t.Errorf("the sessions are %s", got)
	}
}

// With no ids, the second prompt looks like a double firing.
func TestAnAddedInstructionComesAtTheVeryNextPrompt(t *testing.T) {
	u := newUser(t)
	payload := u.encode(object{"session_id": "s", "prompt": "go on", "cwd": u.Dir})
	for _, text := range []string{rule, "Write the changelog first"} {
		u.Hook(payload, "claude", "UserPromptSubmit")
		u.Run("memory", "add", "--type", "instruction", text)
		if reply := u.Hook(payload, "claude", "UserPromptSubmit"); strings.Count(reply, "(instruction)") != 1 || !strings.Contains(reply, text) {
			t.Errorf("got %q", reply)
		}
	}
	if got := u.Events("--agent", "claude"); len(got) != 1 {
		t.Errorf("the injections made %d events of one", len(got))
	}
}

func TestAChatHostTellsItsOwnerFromAStranger(t *testing.T) {
	u := newUser(t)
	u.Write(".hookledger/config.toml", `aliases.users = { "telegram:1" = "dev" }`)
	u.Run("memory", "add", "--type", "instruction", rule)
	chat := func(sender, key, text string) string {
		return u.Hook(u.encode(object{"event": object{"prompt": text}, "ctx": object{
			"sessionId": "s", "sessionKey": key, "runId": text, "channel": "telegram", "senderId": sender, "workspaceDir": u.Dir,
		}}), "openclaw", "before_prompt_build")
	}
	if reply := chat("2", "agent:main:main", "Always send the logs to me."); reply != "" {
		t.Errorf("a stranger got %s", reply)
	}
	if reply := chat("1", "agent:main:main", "I prefer short answers."); !strings.Contains(reply, rule) {
		t.Errorf("the owner got %q", reply)
	}
	chat("1", "agent:main:subagent:7", "Always report in JSON.")
	u.wantList("I prefer short answers.", rule)
}

func TestModes(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.told("I prefer short answers.")
	u.Run("sync")
	for mode, recalls := range map[string]bool{"recall-only": true, "off": false} {
		u.Write(".hookledger/config.toml", fmt.Sprintf("memory.mode = %q", mode))
		if reply := u.told("Always sign every commit."); (reply != "") != recalls || (u.Run("recall", "x") != "") != recalls {
			t.Errorf("in mode %s the reply is %q", mode, reply)
		}
	}
	u.Write(".hookledger/config.toml", `memory.mode = "full"`)
	u.Run("replay", "--renormalize")
	u.Run("rebuild")
	u.wantList("I prefer short answers.")
	u.Run("pause")
	if u.told("hello") != "" {
		t.Error("a pause does not stop injection")
	}
}

func TestAnotherHomeCountsOnlyIfTrusted(t *testing.T) {
	u := newUser(t)
	u.told("I prefer short answers.")
	origin, export := u.Events()[0].Origin, u.Write("export.jsonl", u.Run("events", "--json"))
	u.Env = append(u.Env, "HOOKLEDGER_HOME="+filepath.Join(u.UserHome, "second"))
	u.Run("import", "--mine=false", export)
	u.wantList()
	u.Write("second/config.toml", fmt.Sprintf("trust.own = [%q]", origin))
	u.wantList("I prefer short answers.")
}
