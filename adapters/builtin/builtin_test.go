package builtin_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/adaptertest"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

func payload(t *testing.T, text []byte) normalize.Value {
	t.Helper()
	v, err := normalize.Decode(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestEveryAdapterPassesTheSuite(t *testing.T) {
	for _, a := range builtin.Adapters() {
		t.Run(a.Name, func(t *testing.T) {
			firings := []adaptertest.Firing{
				{Event: "turn", Payload: []byte(`{"userMessage":"hi","assistantResponse":"hello","sessionId":"s1"}`)},
				{Event: "tool.after", Payload: []byte(`{"session_id":"s1","tool":{"name":"sh","command":["ls","a b"],"exit_code":2}}`)},
			}
			if a.Name != adapters.Generic {
				firings = nil
				for _, f := range testenv.Capture(t, a.Name) {
					firings = append(firings, adaptertest.Firing(f))
				}
			}
			adaptertest.Run(t, a, firings)
		})
	}
}

// Each row is a line of a capture, and the data that it must give.
func TestData(t *testing.T) {
	const failedLs = `ls: cannot access 'no-such-file': No such file or directory`
	for _, c := range []struct {
		host string
		line int
		want string
	}{
		{"claude", 11, `{"tool":{"name":"Edit","class":"edit","call_id":"toolu_mock0005","paths":["/home/dev/project/notes.txt"],"edits":[{"old":"hello","new":"hello, world"}],"outcome":"ok","duration_ms":28}}`},
		{"claude", 14, `{"tool":{"name":"Bash","class":"shell","call_id":"toolu_mock0007","command":"ls no-such-file","output":"` + failedLs + `","outcome":"failed","error":"Exit code 2\n` + failedLs + `","exit_code":2,"duration_ms":30}}`},
		{"claude", 23, `{"response":"Done: notes.txt is written.","outcome":"ok"}`},
		{"claude", 42, `{"response":"The branch is main.","agent_type":"general-purpose"}`},
		{"claude", 53, `{"reason":"manual","message":"Mock summary."}`},
		{"claude", 69, `{"outcome":"failed","error":{"type":"unknown","message":"API Error: 400 scripted failure"}}`},
		{"codex", 70, `{"tool":{"name":"apply_patch","class":"edit","call_id":"call_mock0007","paths":["missing.txt"],"patch":"*** Begin Patch\n*** Update File: missing.txt\n@@\n-a\n+b\n*** End Patch\n"}}`},
		{"codex", 72, `{"tool":{"name":"Bash","class":"shell","call_id":"call_mock0009","command":"pwd","output":"/home/dev/project/sub\n"}}`},
		{"gemini", 26, `{"tool":{"name":"run_shell_command","class":"shell","command":"ls no-such-file","output":"` + failedLs + `","outcome":"failed","error":"exit code 2","exit_code":2}}`},
		{"gemini", 96, `{"prompt":"Please do the next task. [rig:hello]"}`},
		{"gemini", 122, `{"tool":{"name":"run_shell_command","class":"shell","command":"pwd","dir":"sub"}}`},
		{"copilot", 15, `{"tool":{"name":"bash","class":"shell","command":"ls no-such-file","output":"` + failedLs + `","outcome":"failed","error":"exit code 2","exit_code":2}}`},
		{"copilot", 56, `{"tool":{"name":"Write","class":"write","paths":["/home/dev/project/notes.txt"],"edits":[{"new":"hello\n"}]}}`},
		{"copilot", 103, `{"tool":{"name":"apply_patch","class":"edit","paths":["notes.txt"],"patch":"*** Begin Patch\n*** Add File: notes.txt\n+hello\n*** End Patch\n"}}`},
		{"cursor", 6, `{"tool":{"name":"Shell","class":"shell","call_id":"call_1","command":"git status","output":"On branch main\nnothing to commit, working tree clean","outcome":"ok","exit_code":0,"duration_ms":20}}`},
		{"cursor", 13, `{"tool":{"name":"Shell","class":"shell","call_id":"call_4","command":"git add .","outcome":"denied","error":"VETO: stage files by name, not with git add ."}}`},
		{"hermes", 8, `{"tool":{"name":"terminal","class":"shell","call_id":"call_3","command":"ls no-such-file","output":"` + failedLs + `","outcome":"failed","error":"exit 2","exit_code":2,"duration_ms":20}}`},
		{"hermes", 11, `{"response":"Done: I checked the repo and wrote notes.txt.","outcome":"ok"}`},
		{"hermes", 14, `{"outcome":"cancelled"}`},
		{"pi", 79, `{"tool":{"name":"read","class":"read","call_id":"call_4","output":"ENOENT: no such file or directory, access '/home/dev/project/no-such-file'","outcome":"failed","error":"ENOENT: no such file or directory, access '/home/dev/project/no-such-file'","duration_ms":5}}`},
		{"pi", 106, `{"response":"Done: I checked the repo and wrote notes.txt.","outcome":"ok"}`},
		{"opencode", 149, `{"prompt":"Anything else?"}`},
		{"opencode", 100, `{"tool":{"name":"read","class":"read","call_id":"call_5","paths":["no-such-file"],"outcome":"failed","error":"File not found: /home/dev/project/no-such-file","duration_ms":6}}`},
		{"opencode", 203, `{"error":{"type":"APIError","message":"scripted model failure"}}`},
		{"openclaw", 58, `{"usage":{"input_tokens":600,"output_tokens":60,"summed":true}}`},
		{"openclaw", 94, `{"outcome":"failed","error":{"type":"invalid_request_error","message":"400 scripted model failure"}}`},
	} {
		f := testenv.Capture(t, c.host)[c.line-1]
		data := builtin.Adapters().Get(c.host).Translate(f.Event, payload(t, f.Payload), nil).Data
		data.Transcript, data.Tool.Input = "", nil
		if got, _ := json.Marshal(data); string(got) != c.want {
			t.Errorf("%s line %d:\ngot  %s\nwant %s", c.host, c.line, got, c.want)
		}
	}
}

func TestTheEventNameComesFromThePayload(t *testing.T) {
	for _, host := range testenv.Hosts {
		a := builtin.Adapters().Get(host)
		for i, f := range testenv.Capture(t, host) {
			p := payload(t, f.Payload)
			named, unnamed := a.Translate(f.Event, p, nil), a.Translate("", p, nil)
			if !named.Skip && p.JSON() != "{}" && (unnamed.Kind != named.Kind || unnamed.Skip) {
				t.Errorf("%s line %d (%s): without its name it gives %q", host, i+1, f.Event, unnamed.Kind)
			}
		}
	}
}

func TestAliasesAndEchoes(t *testing.T) {
	for name, want := range map[string]taxonomy.Kind{
		"pi session:ensure": "session.start", "pi turn:build": "prompt.submit", "pi learning:idle": "session.idle",
		"opencode session.init": "session.start", "opencode message.build": "prompt.submit",
		"opencode response.complete": "turn.end", "opencode timer.background": "session.idle",
		"openclaw before_agent_start": "session.start", "openclaw context:inject": "prompt.submit", "openclaw idle:watch": "session.idle",
		"claude UserPromptSubmit": "prompt.submit", "hermes pre_llm_call": "prompt.submit",
		"pi input": "", "pi tool_result": "", "openclaw message_received": "", "copilot userPromptTransformed": "",
		"opencode session.status": "", "opencode message.updated": "", "opencode chat.params": "",
		"generic memory.add": "unknown",
	} {
		host, event, _ := strings.Cut(name, " ")
		o := builtin.Adapters().Get(host).Translate(event, payload(t, []byte(`{"message":"hello"}`)), nil)
		if o.Kind != want || o.Skip != (want == "") || want == taxonomy.PromptSubmit && o.Data.Prompt != "hello" {
			t.Errorf("%s gives %q with prompt %q, want %q", name, o.Kind, o.Data.Prompt, want)
		}
	}
}

func TestConversationsAndConfigAreNotKept(t *testing.T) {
	for _, c := range []struct{ host, event, payload string }{
		{"hermes", "pre_llm_call", `{"extra":{"conversation_history":["DROP"]}}`},
		{"pi", "before_agent_start", `{"event":{"systemPrompt":"DROP","systemPromptOptions":{"a":"DROP"}}}`},
		{"openclaw", "agent_end", `{"event":{"messages":[{"role":"assistant","content":"DROP"},{"role":"assistant"},{"role":"user","content":"DROP"}]}}`},
		{"openclaw", "before_prompt_build", `{"event":{"prompt":"p","messages":[{"role":"assistant","content":"DROP"}]}}`},
		{"openclaw", "later:event", `{"context":{"cfg":"DROP"},"ctx":{"config":"DROP"}}`},
		{"opencode", "later.hook", `{"input":{"provider":{"options":"DROP"}},"output":{"headers":"DROP"}}`},
		{"gemini", "LaterEvent", `{"llm_request":"DROP"}`},
		{"cursor", "stop", `{"user_email":"DROP"}`},
	} {
		if o := builtin.Adapters().Get(c.host).Translate(c.event, payload(t, []byte(c.payload)), nil); o.Skip || strings.Contains(o.Raw.JSON(), "DROP") {
			t.Errorf("%s %s keeps %s", c.host, c.event, o.Raw.JSON())
		}
	}
}

func TestDetection(t *testing.T) {
	line := func(host string, n int) string { return string(testenv.Capture(t, host)[n-1].Payload) }
	for _, c := range []struct{ agent, event, payload, variable, want string }{
		{"claude", "PreToolUse", line("copilot", 53), "", "copilot"},
		{"claude", "Stop", line("copilot", 71), "", "copilot"},
		{"claude", "PermissionRequest", line("copilot", 54), "", "copilot"},
		{"claude", "PreToolUse", line("cursor", 3), "", "cursor"},
		{"claude", "PreToolUse", line("claude", 4), "COPILOT_CLI", "claude"}, // started from Copilot's shell
		{"auto", "", line("codex", 1), "CLAUDECODE", "codex"},
		{"auto", "", line("gemini", 1), "COPILOT_CLI", "gemini"},
		{"auto", "", line("hermes", 3), "CLAUDECODE", "hermes"},
		{"auto", "SessionStart", `{}`, "GEMINI_SESSION_ID", "gemini"},
		{"auto", "SessionStart", `{}`, "COPILOT_SESSION_ID", "copilot"},
		{"auto", "", `{"hook_event_name":"PreToolUse"}`, "", "claude"},
		{"auto", "", `{"userMessage":"hi","sessionId":"s","timestamp":1,"cwd":"/"}`, "CLAUDECODE", "generic"},
		{"auto", "prompt.submit", `{}`, "CLAUDECODE", "generic"},
		{"auto", "", `{"a":1}`, "CLAUDE_PROJECT_DIR", "generic"},
	} {
		getenv := func(name string) string { return map[string]string{c.variable: "1"}[name] }
		if got := builtin.Adapters().Resolve(c.agent, c.event, payload(t, []byte(c.payload)), getenv); got.Name != c.want {
			t.Errorf("%s %s with %s: %s, want %s; payload %.60s", c.agent, c.event, c.variable, got.Name, c.want, c.payload)
		}
	}
}

func ExampleAdapters() {
	fmt.Println(builtin.Adapters(&adapters.Adapter{Name: "acme"}).Names()[:3])
	// Output: [acme claude codex]
}

func TestAHookGetsItsHostAndThoseThatBorrowItsHooks(t *testing.T) {
	all := builtin.Adapters()
	for _, host := range all {
		var want []string
		for _, a := range all {
			if a == host || a.Borrows == host.Name {
				want = append(want, a.Name)
			}
		}
		got := builtin.For(host.Name).Names()
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Errorf("For(%q) = %q, want %q", host.Name, got, want)
		}
	}
	for _, name := range []string{"", "auto", "Claude", "misspelled"} {
		if got := builtin.For(name); len(got) != len(all) {
			t.Errorf("For(%q) = %q, want every host", name, got.Names())
		}
	}
}

func TestEveryHostHasACapture(t *testing.T) {
	names := slices.DeleteFunc(builtin.Adapters().Names(), func(name string) bool { return name == adapters.Generic })
	slices.Sort(names)
	if !slices.Equal(names, testenv.Hosts) {
		t.Errorf("the hosts are %q, and those with a capture %q", names, testenv.Hosts)
	}
}
