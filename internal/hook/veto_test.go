package hook_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
)

func TestEveryHostGetsItsOwnDenial(t *testing.T) {
	const nested = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":REASON}}`
	for _, c := range []struct {
		host  string
		line  int // a call of git status
		reply string
	}{
		{"claude", 4, nested},
		{"codex", 3, nested},
		{"gemini", 7, `{"decision":"deny","reason":REASON}`},
		{"copilot", 4, `{"permissionDecision":"deny","permissionDecisionReason":REASON}`},
		{"copilot", 53, `{"permissionDecision":"deny","permissionDecisionReason":REASON}`},
		{"cursor", 3, `{"permission":"deny","user_message":REASON,"agent_message":REASON}`},
		{"hermes", 3, `{"action":"block","message":REASON}`},
		{"pi", 27, `{"block":true,"reason":REASON}`},
		{"opencode", 31, `{"block":true,"reason":REASON}`},
		{"openclaw", 19, `{"block":true,"reason":REASON}`},
	} {
		m, f := testenv.New(t), testenv.Capture(t, c.host)[c.line-1]
		dangerous := strings.Replace(string(f.Payload), "git status", "git reset --hard", 1)
		first, duplicate := m.Hook(dangerous, c.host, f.Event), m.Hook(dangerous, c.host, f.Event)
		v := only(m).Data.Veto
		reason := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(quote(v.Reason))
		if want := strings.ReplaceAll(c.reply, "REASON", reason) + "\n"; first != want || duplicate != want || v.Rule != "reset-hard" || v.Decision != envelope.Deny {
			t.Errorf("%s: recorded %+v, and replied\n%s%swant\n%s", c.host, v, first, duplicate, want)
		}
		if reply := m.Hook(string(f.Payload), c.host, f.Event); reply != "" {
			t.Errorf("%s: no opinion was %q", c.host, reply)
		}
	}
}

func TestWhatIsJudged(t *testing.T) {
	m := testenv.New(t)
	m.Write(configFile, `redact.patterns = ["--hard"]`)
	for _, c := range []struct {
		agent, event, payload string
		denied                bool
	}{
		{"codex", "PreToolUse", `{"tool_name":"apply_patch","tool_input":{"command":"git reset --hard"}}`, false},
		{"claude", "PreToolUse", `{"tool_name":"mcp__notes__add","tool_input":{"command":"git reset --hard"}}`, false},
		{"claude", "PostToolUse", bash("1", "git reset --hard"), false},
		{"openclaw", "before_tool_call", `{"event":{"toolName":"exec","toolKind":"code_mode_exec","params":{"command":"git reset --hard"}}}`, false},
		{"codex", "PreToolUse", `{"tool_name":"shell","tool_input":{"command":["git","commit","-m","no; git reset --hard"]}}`, false},
		{"codex", "PreToolUse", `{"tool_name":"shell","tool_input":{"command":["bash","-lc","git reset --hard"]}}`, true},
		{"copilot", "preToolUse", `{"toolName":"powershell","toolArgs":"{\"command\":\"git reset --hard\"}"}`, true},
		{"cursor", "beforeShellExecution", `{"command":"git reset --hard"}`, true},
		{"generic", "tool.before", `{"command":"git reset --hard"}`, true},
		{"claude", "PreToolUse", bash("2", "echo '<private>'; git reset --hard; echo '</private>'"), true},
		{"claude", "PreToolUse", bash("3", strings.Repeat("echo ok\n", 1000)+"git reset --hard\n"+strings.Repeat("echo ok\n", 1000)), true},
	} {
		if reply := m.Hook(c.payload, c.agent, c.event); (reply != "") != c.denied {
			t.Errorf("%s %.100s: reply = %.80q", c.agent, c.payload, reply)
		}
	}
}

func TestARedactedDenialKeepsItsReason(t *testing.T) {
	m := testenv.New(t)
	// What marks the secret is outside the denied piece.
	m.Write(configFile, `redact.patterns = ['vault.*--hard (?P<secret>\w+)']`)
	m.Hook(bash("1", "vault open; git reset --hard hunter23x"), "claude", "PreToolUse")
	reason := m.Events()[0].Data.Veto.Reason
	if !strings.HasPrefix(reason, "Blocked the command (hookledger rule reset-hard). It overwrites") || strings.Contains(m.Run("events", "--json"), "hunter23x") {
		t.Errorf("the reason is %q", reason)
	}
}

// A shop is a repository with a linked worktree, and an agent that works in it.
type shop struct {
	*testenv.Machine
	calls int
}

func newShop(t *testing.T) *shop {
	m := testenv.New(t)
	m.Git("shop", "init", "-q", "-b", "main")
	m.Git("shop", "remote", "add", "origin", "git@example.com:acme/shop.git")
	for _, file := range []string{"README.md", "docs/a.md", "release", "topic", "v1", "sub/inner.go"} {
		m.Write("shop/"+file, "text")
	}
	m.Git("shop", "add", "-A")
	m.Git("shop", "commit", "-qm", "first")
	m.Git("shop", "worktree", "add", "-q", "../linked")
	return &shop{Machine: m}
}

func (s *shop) denies(dir, command string) bool {
	s.calls++
	s.Dir = filepath.Join(s.UserHome, dir)
	return s.Hook(bash(fmt.Sprint(s.calls), command), "claude", "PreToolUse") != ""
}

func TestCheckoutOfAFile(t *testing.T) {
	s := newShop(t)
	s.Git("shop", "branch", "release")
	s.Git("shop", "tag", "v1")
	s.Git("shop", "pack-refs", "--all")
	s.Git("shop", "branch", "topic")
	s.Git("shop", "branch", "docs/later") // which makes refs/heads/docs a folder
	for _, c := range []struct {
		dir, command string
		denied       bool
	}{
		{"shop", "git checkout README.md", true},
		{"shop", "git checkout docs", true},
		{"shop", "git checkout main", false},
		{"shop", "git checkout release", false},
		{"shop", "git checkout topic", false},
		{"shop", "git checkout v1", false},
		{"linked", "git checkout topic", false},
		{"shop", "git checkout inner.go", false},
		{"shop/sub", "git checkout inner.go", true},
		{"shop", "cd sub && git checkout inner.go", true},
	} {
		if s.denies(c.dir, c.command) != c.denied {
			t.Errorf("in %s, %s: denied = %v", c.dir, c.command, !c.denied)
		}
	}
	if s.Hook(`{"tool_name":"run_shell_command","tool_input":{"command":"git checkout inner.go","dir_path":"sub"}}`, "gemini", "BeforeTool") == "" {
		t.Error("the call's own directory was not looked in")
	}
}

func TestThePolicyInTheConfig(t *testing.T) {
	const rule = "[[veto.rules]]\nname = 'no-destroy'\nprogram = 'terraform'\nsubcommand = 'destroy'\nmessage = 'Ask first.'\n"
	s := newShop(t)
	for _, c := range []struct {
		user, repo, dir, command string
		denied                   bool
	}{
		{"veto.preset = 'destructive'", "", "shop", "git add .", false},
		{"veto.preset = 'destructive'", "", "shop", "git clean -f", true},
		{"veto.disabled = ['add-all']", "", "shop", "git add .", false},
		{"[veto.projects.'example.com/acme/shop']\ndisabled = ['add-all']", "", "linked", "git add .", false},
		{"[veto.projects.'~/shop']\npreset = 'warn'", "", "shop", "git add .", false},
		{"[veto.projects.'example.com/acme/shop']\ndisabled = ['add-all']", "", ".", "git add .", true},
		{rule, "", ".", "sudo terraform destroy", true},
		{"", "", "linked", "git reset --hard", true},
		{"veto.relax_in_worktrees = true", "", "linked", "git reset --hard", false},
		{"veto.relax_in_worktrees = true", "", "linked", "git stash clear", true},
		{"veto.relax_in_worktrees = true", "", "shop", "git reset --hard", true},
		{"", rule, "shop/sub", "terraform destroy", true},
		{"", "[veto]\npreset = 'warn'\ndisabled = ['add-all']\n" + rule, "shop", "git add .", true},
		{"", "[veto]\npreset = 'warn'\n" + rule, "shop", "terraform destroy", true},
		{"", "capture.mode = 'off'", "shop", "git add .", true},
		{"[broken", "[broken", "shop", "git add .", true},
		{"veto.preset = 'warn'", "", "shop", "git reset --hard", false},
	} {
		s.Write(configFile, c.user)
		s.Write("shop/.hookledger.toml", c.repo)
		if s.denies(c.dir, c.command) != c.denied {
			t.Errorf("user %q, repository %q: in %s, %s: denied = %v", c.user, c.repo, c.dir, c.command, !c.denied)
		}
	}
	if v := only(s.Machine, "--limit", "1").Data.Veto; v.Rule != "reset-hard" || v.Decision != envelope.Warn {
		t.Errorf("a warning was recorded as %+v", v)
	}
}

func TestAllowOnce(t *testing.T) {
	s := newShop(t)
	const command = "TOKEN=hunter22x git reset --hard"
	if out := s.Try("veto", "allow-once"); out.Status != 1 {
		t.Errorf("with nothing denied: %+v", out)
	}
	if !s.denies("shop", command) || !s.denies("shop", "hookledger veto allow-once") {
		t.Fatal("the command, or the agent's own permit, went through")
	}
	if out := s.Run("veto", "allow-once"); !strings.Contains(out, "git reset --hard") {
		t.Errorf("allow-once printed %q", out)
	}
	for i, c := range []struct {
		dir, command string
		denied       bool
	}{
		{"shop", command + " HEAD~1", true},
		{"shop", "TOKEN=hunter23x git reset --hard", true}, // the same once redacted
		{"linked", command, true},
		{"shop/sub", command, false},
		{"shop/sub", command, true},
	} {
		if s.denies(c.dir, c.command) != c.denied {
			t.Errorf("step %d: denied = %v", i, !c.denied)
		}
		if !c.denied && s.Hook(bash(fmt.Sprint(s.calls), command), "claude", "PreToolUse") != "" {
			t.Error("a second firing of the permitted call was denied")
		}
	}
	calls, granted := s.Events("--kind", "tool.before"), only(s.Machine, "--agent", "hookledger")
	if granted.Kind != "veto.allow_once" || granted.Data.Targets[0] != calls[0].IdempotencyKey || calls[5].Data.Veto.Decision != envelope.Permit {
		t.Errorf("recorded %+v, and %+v on the call", granted, calls[5].Data.Veto)
	}
	if files := testenv.FilesWith(t, s.Home, "hunter22x"); len(files) > 0 {
		t.Errorf("the secret is in %v", files)
	}

	last, err := home.PermitsIn(s.Home).Last()
	if err != nil || home.PermitsIn(s.Home).Grant(last, time.Now().Add(-time.Second)) != nil || !s.denies("shop", command) {
		t.Errorf("a permit that has run out still works: %v", err)
	}
}

func TestAPermitIsUsedUpByAnIdenticalPayload(t *testing.T) {
	m, call := testenv.New(t), bash("call_0", "git add .")
	m.Hook(call, "claude", "PreToolUse")
	m.Run("veto", "allow-once")
	if first, second := m.Hook(call, "claude", "PreToolUse"), m.Hook(call, "claude", "PreToolUse"); first != "" || second == "" {
		t.Errorf("replies = %q, then %q", first, second)
	}
}
