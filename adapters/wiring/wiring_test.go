//go:build unix

package wiring_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/normalize"
)

// hosts has each host's hook file, and what a user's files might hold.
var hosts = map[string]struct {
	file  string
	files map[string]string
}{
	"claude": {".claude/settings.json", map[string]string{
		".claude/settings.json": "\ufeff{\r\n\t\"z\": 12345678901234567890,\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [{\"hooks\": [{\"command\": \"ledger hook claude Stop\"}]}]\r\n\t}\r\n}",
	}},
	"codex": {".codex/hooks.json", map[string]string{
		".codex/hooks.json":  `{"description":"mine","hooks":{"Stop":[{"hooks":[{"type":"command","command":"say done"}]}]}}`,
		".codex/config.toml": "# mine\r\nmodel = 'x'\r\n\r\n[hooks.state]\r\nother = {trusted_hash = 'h'} # kept",
	}},
	"gemini":  {".gemini/settings.json", map[string]string{".gemini/settings.json": "{\n    /* a */ \"b\": 1 // c\n}\n"}},
	"qwen":    {".qwen/settings.json", map[string]string{".qwen/settings.json": "// mine\n{\"$version\": 4}\n"}},
	"copilot": {".copilot/hooks/hookledger.json", map[string]string{".copilot/hooks/mine.json": `{"version":1}`}},
	"cursor":  {".cursor/hooks.json", map[string]string{".cursor/hooks.json": "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [{ \"command\": \"x\" }]\n  }\n}\n"}},
	"hermes": {".hermes/config.yaml", map[string]string{
		".hermes/config.yaml":                "# mine\nhooks:\n  outbound:\n  - url: x\n  pre_tool_call:\n  - command: guard # first\n\nmodel: 'x'\n",
		".hermes/shell-hooks-allowlist.json": `{"approvals": [{"event": "pre_tool_call", "command": "guard"}]}`,
	}},
	"pi":       {".pi/agent/extensions/hookledger.js", map[string]string{".pi/agent/extensions/mine.js": "// mine"}},
	"opencode": {".config/opencode/plugins/hookledger.js", map[string]string{".config/opencode/plugins/mine.js": "// mine"}},
	"openclaw": {".openclaw/extensions/hookledger/index.js", map[string]string{
		".openclaw/openclaw.json":         "// mine\n{\n  plugins: {\n    allow: ['a'], // only\n  },\n}\n",
		".openclaw/extensions/a/index.js": "",
	}},
}

func eachHost(t *testing.T, test func(m *machine, hookFile string)) {
	for name, host := range hosts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newMachine(t, name), host.file)
		})
	}
}

func (m *machine) furnish() *machine {
	for name, text := range hosts[m.host.Name].files {
		m.write(name, text)
		m.must(os.Chmod(m.path(name), 0o640))
	}
	return m
}

func TestUninstallLeavesNoTrace(t *testing.T) {
	eachHost(t, func(m *machine, _ string) {
		for _, furnished := range []bool{false, true} {
			if furnished {
				m.furnish()
			}
			before := m.files()
			m.expect(wiring.NotInstalled)
			p, err := wiring.PlanInstall(m.host, m.Options)
			m.must(err)
			m.expectFiles(before)
			m.must(p.Apply())
			m.expect(wiring.OK)
			if again := m.install(); len(again.Changes) > 0 {
				m.Fatalf("a second install changes %v", again.Changes)
			}
			m.uninstall()
			m.expectFiles(before)
		}
	})
}

func TestUninstallNeedsNoReceipt(t *testing.T) {
	eachHost(t, func(m *machine, _ string) {
		before := m.furnish().files()
		m.install()
		m.must(os.RemoveAll(m.path(".hookledger")))
		m.uninstall()
		m.expectFiles(before)
	})
}

func TestEmptyContainersComeBack(t *testing.T) {
	for _, c := range [][2]string{
		{"claude", ""}, {"claude", "{ }"}, {"claude", `{"hooks": {"Stop": [ ]}}`}, {"claude", `{"hooks":null}`},
		{"cursor", "{}"}, {"hermes", "hooks: {} # none\na: 1"}, {"hermes", "hooks:\n  pre_tool_call: []\n"}, {"hermes", "---\n"},
	} {
		m := newMachine(t, c[0])
		m.write(hosts[c[0]].file, c[1])
		before := m.files()
		m.install()
		m.moveHook("../bin/hookledger-hook")
		m.install()
		m.uninstall()
		m.expectFiles(before)
	}
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	m := newMachine(t, "gemini").furnish()
	m.install()
	m.replace(".gemini/settings.json", `"b": 1`, `"b": 2, "new": []`)
	m.uninstall()
	if got := m.read(".gemini/settings.json"); got != "{\n    /* a */ \"b\": 2, \"new\": [] // c\n}\n" {
		t.Errorf("got %q", got)
	}
}

func TestAMovedProgramIsUpgradedInPlace(t *testing.T) {
	eachHost(t, func(m *machine, hookFile string) {
		m.furnish().install()
		lines := strings.Count(m.read(hookFile), "\n")
		m.moveHook("../bin/hookledger-hook")
		m.expect(wiring.MissingBinary)
		m.install()
		m.expect(wiring.OK)
		for path, text := range m.files() {
			if strings.Contains(text, "é") {
				m.Errorf("%s still names the old program", path)
			}
		}
		if strings.Count(m.read(hookFile), "\n") != lines {
			m.Errorf("the file changed its length:\n%s", m.read(hookFile))
		}
	})
}

func TestTamperingIsFoundAndMended(t *testing.T) {
	eachHost(t, func(m *machine, hookFile string) {
		m.install()
		wired, timeout := m.read(hookFile), "10"
		if strings.HasSuffix(hookFile, ".js") {
			timeout = "5000"
		}
		at := strings.LastIndex(wired, " "+timeout)
		m.write(hookFile, wired[:at]+" 9"+wired[at+1:])
		m.expect(wiring.StaleWiring)
		m.install()
		if m.read(hookFile) != wired {
			m.Errorf("install left:\n%s", m.read(hookFile))
		}
		m.must(os.Remove(m.path(hookFile)))
		if s, err := wiring.Verify(m.host, m.Options); err != nil || s.Code == wiring.OK {
			m.Errorf("with the file gone, Verify = %v, %v", s, err)
		}
	})
}

func TestHandWiringIsTakenOver(t *testing.T) {
	const file = ".claude/settings.json"
	m := newMachine(t, "claude")
	m.write(file, `{"hooks":{
"Stop":[{"hooks":[{"command":"~/go/bin/hookledger hook claude Stop"},{"command":"first"}]},{"hooks":[{"command":"hookledger-hook","args":["auto"]}]}],
"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"second"},{"command":"hookledger-hook claude PreToolUse"}]}],
"MessageDisplay":[{"hooks":[{"command":"hookledger-hook claude"}]}],
"Setup":[{"hooks":[{"command":"hookledger sync"},{"command":"diff <(hookledger events)"},{"command":"hookledger {1..99999999}"},{"command":"hookledger-hook.sh claude"}]}]}}`)
	m.install()
	m.expect(wiring.OK)
	m.uninstall()
	want := `{"hooks":{
"Stop":[{"hooks":[{"command":"first"}]}],
"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"second"}]}],
"Setup":[{"hooks":[{"command":"hookledger sync"},{"command":"diff <(hookledger events)"},{"command":"hookledger {1..99999999}"},{"command":"hookledger-hook.sh claude"}]}]}}`
	if got := m.read(file); got != want {
		t.Errorf("got %s", got)
	}
}

func TestCodes(t *testing.T) {
	for _, c := range []struct {
		host, file, old, text string // text replaces old, or else the file
		code                  wiring.Code
		detail                string
	}{
		{"claude", ".claude/settings.json", "{", "{\n// c", wiring.CorruptConfig, "settings.json:2:1"},
		{"claude", ".claude/settings.json", "{", `{"disableAllHooks":true,`, wiring.Disabled, "disableAllHooks is true"},
		{"claude", "project/.claude/settings.local.json", "", `{"disableAllHooks":true}`, wiring.Disabled, "settings.local.json:1:20"},
		{"claude", ".claude/settings.json", `"Stop": [`, `"Stop": [{"hooks":[{"command":"tee x | hookledger hook claude Stop"}]},`, wiring.DoubleWired, "a command of your own"},
		{"claude", ".claude/settings.json", `"Stop": [`, `"Stop": [{"hooks":[{"command":"hookledger hook claude Stop"}]},`, wiring.DoubleWired, "more than once on Stop"},
		{"claude", ".claude/settings.json", `"Stop": [`, `"Stopped": [`, wiring.StaleWiring, "differs from what install writes"},
		{"codex", ".codex/config.toml", "sha256:", "sha256:0", wiring.Untrusted, "not approved"},
		{"codex", ".codex/config.toml", "trusted_hash", "enabled = false\ntrusted_hash", wiring.Disabled, "enabled is false"},
		{"codex", ".codex/config.toml", "", "[features]\nhooks = false", wiring.Disabled, "features.hooks"},
		{"codex", ".codex/config.toml", "", "[[hooks.Stop]]\nhooks = [{command = 'hookledger hook codex Stop'}]", wiring.DoubleWired, "config.toml"},
		{"codex", ".codex/config.toml", "", "\n[", wiring.CorruptConfig, "config.toml:2:"},
		{"codex", ".codex/hooks.json", "{", `{"x":1,`, wiring.CorruptConfig, `the key "x"`},
		{"gemini", ".gemini/settings.json", "{", "\ufeff{", wiring.CorruptConfig, "byte order mark"},
		{"gemini", ".gemini/settings.json", "{", `{"hooksConfig":{"disabled":["hookledger"]},`, wiring.Disabled, "hooksConfig.disabled"},
		{"copilot", ".copilot/hooks/b.json", "", `{"hooks":{"Stop":[{"bash":"hookledger-hook copilot Stop"}]}}`, wiring.DoubleWired, "b.json"},
		{"copilot", ".copilot/hooks/hookledger.json", `"version": 1`, `"version": 2`, wiring.StaleWiring, "hookledger.json"},
		{"hermes", ".hermes/shell-hooks-allowlist.json", `"pre_tool_call"`, `"other"`, wiring.Untrusted, "not approved"},
		{"pi", ".pi/agent/extensions/hookledger.js", "", "junk", wiring.StaleWiring, "hookledger.js"},
		{"openclaw", ".openclaw/openclaw.json", `"enabled": true`, `"enabled": false`, wiring.Disabled, "enabled is false"},
		{"openclaw", ".openclaw/openclaw.json", `Access": true`, `Access": false`, wiring.Untrusted, "not approved"},
		{"openclaw", ".openclaw/extensions/hookledger/package.json", "", "{}", wiring.StaleWiring, "package.json"},
	} {
		t.Run(c.host+" "+string(c.code), func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, c.host)
			m.install()
			if c.old == "" {
				m.write(c.file, c.text)
			} else {
				m.replace(c.file, c.old, c.text)
			}
			if s := m.expect(c.code); !strings.Contains(s.Detail, c.detail) {
				t.Errorf("detail %q lacks %q", s.Detail, c.detail)
			}
		})
	}
}

func TestConsentIsNeverWrittenUnasked(t *testing.T) {
	for host, record := range map[string]string{"codex": "sha256", "hermes": `"on_session_start", "command"`, "openclaw": "allowConversationAccess"} {
		m := newMachine(t, host).furnish()
		for _, m.Trust = range []bool{false, true} {
			p := m.install()
			if written := strings.Contains(fmt.Sprint(m.files()), record); written != m.Trust || (p.Approval == "") != m.Trust {
				t.Errorf("%s with Trust %v: written is %v, and Approval %q", host, m.Trust, written, p.Approval)
			}
		}
	}
}

func TestCodexRecordIsKeyedByPosition(t *testing.T) {
	m := newMachine(t, "codex")
	m.Scope = wiring.ProjectScope
	m.install()
	want := fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = \"sha256:", m.path("project/.codex/hooks.json:pre_tool_use:0:0"))
	if got := m.read(".codex/config.toml"); !strings.Contains(got, want) {
		t.Errorf("want %s in:\n%s", want, got)
	}
}

func TestCodexTrustFollowsTheUsersHooks(t *testing.T) {
	m := newMachine(t, "codex")
	m.Trust = false
	m.write(".codex/hooks.json", `{"hooks":{"Stop":[
{"hooks":[{"command":"hookledger-hook codex Stop"}]},
{"hooks":[{"command":"untrusted"}]},
{"hooks":[{"command":"a"},{"command":"hookledger-hook codex Stop"},{"command":"b"}]}]}}`)
	records := func(pairs ...string) (text string) {
		for i := 0; i < len(pairs); i += 2 {
			text += fmt.Sprintf("\n[hooks.state.\"%s:stop:%s\"]\ntrusted_hash = %q\n", m.path(".codex/hooks.json"), pairs[i], pairs[i+1])
		}
		return text
	}
	m.write(".codex/config.toml", records("2:2", "b", "0:0", "ours", "2:0", "a", "2:1", "ours"))
	m.uninstall()
	if got, want := m.read(".codex/config.toml"), records("1:1", "b", "1:0", "a"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestOpenClawAllowListKeepsItsMeaning(t *testing.T) {
	const file = ".openclaw/openclaw.json"
	m := newMachine(t, "openclaw")
	m.write(file, "{plugins: {allow: []}}")
	m.install()
	m.replace(file, "allow: []", "allow: ['hookledger']")
	m.uninstall()
	if m.read(file) != "{plugins: {allow: ['hookledger']}}" {
		t.Errorf("got %s", m.read(file))
	}
}

func TestWiredCommandsRun(t *testing.T) {
	for host, path := range map[string]string{
		"claude": "hooks.Stop.0.hooks.0.command", "gemini": "hooks.AfterAgent.0.hooks.0.command",
		"copilot": "hooks.agentStop.0.bash", "cursor": "hooks.stop.0.command",
	} {
		m := newMachine(t, host)
		m.Home = m.path("other 'home'")
		m.install()
		settings, err := normalize.Decode([]byte(m.read(hosts[host].file)))
		m.must(err)
		run := func() (string, error) {
			cmd := exec.Command("sh", "-c", settings.Get(path).String())
			cmd.Stdin = strings.NewReader("payload")
			out, err := cmd.CombinedOutput()
			return string(out), err
		}
		_, err = run()
		if want := fmt.Sprintf("%s\t%s %s\tpayload\n", m.Home, host, strings.Split(path, ".")[1]); err != nil || m.read(m.Command[0]+".log") != want {
			t.Errorf("%s: %v; the hook got %q, not %q", host, err, m.read(m.Command[0]+".log"), want)
		}
		m.must(os.Remove(m.Command[0]))
		if out, err := run(); host != "cursor" && (out != "" || err != nil) {
			t.Errorf("%s without its program: %q, %v", host, out, err)
		}
	}
}

func TestProjectScopeIsPortable(t *testing.T) {
	eachHost(t, func(m *machine, _ string) {
		m.Scope, m.Home = wiring.ProjectScope, m.path("elsewhere")
		file := m.host.Wiring(m.User).ProjectFile
		if file == "" {
			if _, err := wiring.PlanInstall(m.host, m.Options); err == nil {
				m.Error("a host with no project file was wired")
			}
			return
		}
		m.install()
		if text := m.read("project/" + file); strings.Contains(text, filepath.Dir(m.User.Home)) {
			m.Errorf("it holds a path of this machine:\n%s", text)
		}
		m.expect(wiring.MissingBinary)
		m.env["PATH"], m.Scope = filepath.Dir(m.Command[0]), ""
		m.expect(wiring.OK)
		m.install()
		m.expect(wiring.DoubleWired)
	})
}

func TestVariablesMoveTheFolder(t *testing.T) {
	for _, c := range [][3]string{
		{"claude", "CLAUDE_CONFIG_DIR", "x/settings.json"}, {"codex", "CODEX_HOME", "x/config.toml"},
		{"gemini", "GEMINI_CLI_HOME", "x/.gemini/settings.json"}, {"copilot", "COPILOT_HOME", "x/hooks/hookledger.json"},
		{"hermes", "HERMES_HOME", "x/shell-hooks-allowlist.json"}, {"pi", "PI_CODING_AGENT_DIR", "x/extensions/hookledger.js"},
		{"opencode", "XDG_CONFIG_HOME", "x/opencode/plugins/hookledger.js"}, {"opencode", "OPENCODE_CONFIG_DIR", "x/plugins/hookledger.js"},
		{"openclaw", "OPENCLAW_STATE_DIR", "x/extensions/hookledger/index.js"}, {"openclaw", "OPENCLAW_CONFIG_PATH", "x"},
		{"openclaw", "OPENCLAW_HOME", "x/.openclaw/openclaw.json"},
	} {
		m := newMachine(t, c[0])
		m.env[c[1]] = "~/x"
		m.install()
		if m.read(c[2]) == "" {
			t.Errorf("%s: %s is empty", c[1], c[2])
		}
	}
}

func TestLinksSurvive(t *testing.T) {
	for _, target := range []string{"../dotfiles/there.json", "../dotfiles/not/yet.json"} {
		m := newMachine(t, "claude")
		m.write("dotfiles/there.json", "{}")
		m.write(".claude/other", "")
		m.must(os.Symlink(target, m.path(".claude/settings.json")))
		before := m.files()
		m.install()
		if !json.Valid([]byte(m.read(".claude/"+target))) || !strings.Contains(m.read(".claude/"+target), "hooks") {
			t.Errorf("%s was not wired", target)
		}
		m.uninstall()
		m.expectFiles(before)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"claude", "{\n\"a\": }", "settings.json:2:6: invalid JSON: expected a value; nothing was changed"},
		{"claude", `{"hooks":{"Stop":{}}}`, "hooks.Stop is not a list"},
		{"hermes", "a: 1\nhooks: [\n", "config.yaml:"},
		{"pi", "// someone else's", "hookledger did not write this file"},
	} {
		m := newMachine(t, c[0])
		m.write(hosts[c[0]].file, c[1])
		if _, err := wiring.PlanInstall(m.host, m.Options); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
	for _, program := range []string{"/tmp/go-build123/b001/exe/hookledger", "/cache/ab/" + strings.Repeat("ab", 32) + "-d/hookledger"} {
		m := newMachine(t, "claude")
		m.Command = []string{program, "hook"}
		if _, err := wiring.PlanInstall(m.host, m.Options); !errors.Is(err, wiring.ErrTemporary) {
			t.Errorf("%s: got %v", program, err)
		}
	}
}

func TestApplyIsAllOrNothing(t *testing.T) {
	m := newMachine(t, "codex").furnish()
	p, err := wiring.PlanInstall(m.host, m.Options)
	m.must(err)
	m.write(".codex/config.toml", "model = 'just changed'")
	before := m.files()
	if err := p.Apply(); !errors.Is(err, wiring.ErrChanged) {
		t.Errorf("got %v", err)
	}
	m.expectFiles(before)
}
