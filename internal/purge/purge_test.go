package purge_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const text = "quokkapassphrase"

func turn(session, project, day, prompt string) string {
	return fmt.Sprintf(`{"event":"turn","payload":{"sessionId":%q,"projectId":%q,"timestamp":"%sT00:00:00Z","userMessage":%q}}`+"\n", session, project, day, prompt)
}

func prompts(m *testenv.Machine) (all string) {
	for _, e := range m.Events("--agent", "generic") {
		all += e.Data.Prompt + " "
	}
	return all
}

func TestEachWayToPickEvents(t *testing.T) {
	testenv.Slow(t)
	lines := turn("s1", "shop", "2020-01-01", "apple") + turn("s1", "shop", "2020-01-02", "berry") + turn("s10", "blog", "2020-01-03", "cherry")
	for args, want := range map[string]string{
		"--event KEY":                "berry cherry ",
		"--text erry":                "apple ",
		"--session s1":               "cherry ",
		"--project blog":             "apple berry ",
		"--older-than 2020-01-02":    "berry cherry ",
		"--project shop --text erry": "apple cherry ",
		"--text nothing":             "apple berry cherry ",
	} {
		m := testenv.New(t)
		file := m.Write("turns.jsonl", lines)
		m.Run("import", file)
		m.Run("replay", "--to", "file://backup")
		purge := append([]string{"purge"}, strings.Fields(strings.Replace(args, "KEY", m.Events()[0].IdempotencyKey, 1))...)
		m.Run(purge...)
		if prompts(m) != "apple berry cherry " {
			t.Errorf("%s erased without --apply", args)
		}
		m.Run(append(purge, "--apply")...)
		m.Run("import", file)
		m.Run("replay", "--from", "file://backup")
		m.Run("check")
		if prompts(m) != want {
			t.Errorf("%s leaves %q, want %q", args, prompts(m), want)
		}
		if recorded := m.Events("--kind", "ledger.purge"); (len(recorded) == 1) == (args == "--text nothing") {
			t.Errorf("%s recorded %d purges", args, len(recorded))
		}
	}
}

func TestARequestThatCouldEraseTooMuchIsRefused(t *testing.T) {
	m := testenv.New(t)
	m.Run("import", m.Write("turns.jsonl", turn("s1", "shop", "2020-01-01", "apple")+turn("s2", "shop", "2020-01-02", "berry")))
	for _, args := range [][]string{{}, {"--text", ""}, {"--text", "a"}, {"--project", "shop", "--session", ""}, {"--event", ""}, {"--session", "s"}, {"--older-than", "soon"}, {"--older-than", "6m"}, {"--older-than", "6 M ago"}} {
		if out := m.Try(append([]string{"purge", "--apply"}, args...)...); out.Status == 0 || prompts(m) != "apple berry " {
			t.Errorf("%q: %+v", args, out)
		}
	}
}

func TestTheTextIsInNoFileAfterwards(t *testing.T) {
	m := testenv.New(t)
	for _, payload := range []string{
		`{"session_id":"s","prompt":"keep this"}`,
		`{"session_id":"s","prompt":"use ` + text + `"}`,
		`{"session_id":"s","prompt":"` + strings.Repeat("x ", 1<<19) + text + strings.Repeat(" y", 1<<19) + `"}`,
		`{"cut":"` + text,
	} {
		m.Hook(payload, "claude", "UserPromptSubmit")
	}
	m.Run("compress", "--idle", "0")
	m.Hook(`{"session_id":"s","tool_name":"Bash","tool_input":{"command":"git commit -am `+text+`"}}`, "claude", "PreToolUse")
	m.Run("veto", "allow-once")
	m.Hook(`{"session_id":"s","prompt":"Always deploy with `+text+` in this repo."}`, "claude", "UserPromptSubmit")
	m.Run("dream", "--force")
	m.Hook(`{}`, "claude", "Stop", text) // which is logged
	// An earlier release kept these, and no sync has run since.
	m.Write(".hookledger/data/backups/claude/settings.json-0/1.bak", `{"env":{"PHRASE":"`+text+`"}}`)
	if files := testenv.FilesWith(t, m.Home, text); m.Run("search", text) == "" || len(files) < 7 {
		t.Fatalf("the text is only in %v", files)
	}

	cmd := m.Command("hookledger", "purge", "--text", "-", "--apply")
	cmd.Stdin = strings.NewReader(text + "\n")
	if out := m.Wait(cmd); out.Status != 0 || !strings.Contains(out.Stdout, "erased 6 events in 3 sessions") {
		t.Errorf("%+v", out)
	}
	if files := testenv.FilesWith(t, m.Home, text); len(files) > 0 {
		t.Errorf("the text is still in %v", files)
	}
	m.Run("check")
	if len(m.Events("--session", "s")) != 1 || m.Run("search", text) != "" || m.Run("search", "keep") == "" {
		t.Error("the wrong events went")
	}
}

func TestFilesOutsideTheLedgerAreNamed(t *testing.T) {
	m := testenv.New(t)
	m.Write(".hookledger/data/backups/claude/settings.json-0/1.bak", `{"env":{"PHRASE":"`+text+`"}}`)
	m.Write(".hookledger/config.toml", "# "+text)
	m.Hook(`{"session_id":"s","prompt":"keep this"}`, "claude", "UserPromptSubmit")
	m.Write(".hookledger/config.toml", "")
	holders := testenv.FilesWith(t, m.Home, text)
	if plan := m.Run("purge", "--text", text); len(holders) != 2 || strings.Count(plan, "would erase all of") != 2 || len(testenv.FilesWith(t, m.Home, text)) != 2 {
		t.Errorf("with the text in %v, the plan is %q", holders, plan)
	}
	if done := m.Run("purge", "--text", text, "--apply"); strings.Count(done, "erased all of") != 2 || len(testenv.FilesWith(t, m.Home, text)) > 0 {
		t.Errorf("the purge says %q, and leaves %v", done, testenv.FilesWith(t, m.Home, text))
	}
}

func TestFollowingAPurgeLeavesNoDeniedCommand(t *testing.T) {
	m := testenv.New(t)
	m.Hook(`{"session_id":"s","tool_name":"Bash","tool_input":{"command":"git commit -am `+text+`"}}`, "claude", "PreToolUse")
	ledger, err := jsonl.Open(m.Home, jsonl.Options{})
	if files := testenv.FilesWith(t, m.Home, text); err != nil || len(files) < 2 {
		t.Fatal(files, err)
	}
	_, err = syncer.Following(m.Home, ledger).FollowPurge(t.Context(), purge.Following([]string{m.Events()[0].IdempotencyKey}, false))
	if files := testenv.FilesWith(t, m.Home, text); err != nil || len(files) > 0 {
		t.Errorf("the text is still in %v: %v", files, err)
	}
}

func TestCompressAndPurgeBesideHooksAndUnderKills(t *testing.T) {
	testenv.Slow(t)
	const sessions, each, writers, fired = 8, 150, 3, 40
	m, random := testenv.New(t), rand.New(rand.NewPCG(1, 2))
	var lines strings.Builder
	for i := range sessions * each {
		lines.WriteString(turn(fmt.Sprint("s", i%sessions), "shop", "2020-01-01", fmt.Sprint([]string{text, "kept", "kept"}[i%3], i)))
	}
	m.Run("import", m.Write("turns.jsonl", lines.String()))
	start := time.Now()
	m.Run("purge", "--text", text)
	span := 3 * time.Since(start) // the kills must fall inside a run, on any machine

	var hooks sync.WaitGroup
	for w := range writers {
		hooks.Go(func() {
			for i := range fired {
				m.Hook(fmt.Sprintf(`{"sessionId":"s%d","prompt":"live %d %d"}`, i%sessions, w, i), "generic", "prompt.submit")
			}
		})
	}
	for i := range 12 {
		cmd := m.Command("hookledger", [][]string{{"compress", "--idle", "0"}, {"purge", "--apply", "--text", text}}[i%2]...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Int64N(int64(span))))
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if kept := strings.Count(m.Run("events", "--json", "--kind", "turn.end"), `"prompt":"kept`); kept != sessions*each*2/3 {
			t.Fatalf("after kill %d there are %d events that should stay", i, kept)
		}
	}
	hooks.Wait()
	m.Run("purge", "--apply", "--text", text)
	if files := testenv.FilesWith(t, m.Home, text); len(files) > 0 {
		t.Errorf("the text is still in %v", files)
	}
	m.Run("check")
	if len(m.Events("--agent", "generic")) != sessions*each*2/3+writers*fired {
		t.Errorf("%d events are left", len(m.Events("--agent", "generic")))
	}
}

func TestRetention(t *testing.T) {
	m, day := testenv.New(t), func(back int) string { return time.Now().AddDate(0, 0, -back).Format(time.DateOnly) }
	m.Run("import", m.Write("turns.jsonl", turn("s1", "shop", day(400), "apple")+turn("s1", "shop", day(40), "berry")+turn("s2", "shop", day(4), "cherry")))
	for _, step := range [][2]string{
		{"", "apple berry cherry "},
		{"retention.max_age = '1y'", "berry cherry "},
		{"retention.max_age = '30d'\n[broken", "berry cherry "},
		{"retention.max_age = '30d'", "cherry "},
	} {
		m.Write(".hookledger/config.toml", step[0])
		m.Try("sync")
		if prompts(m) != step[1] {
			t.Errorf("%q leaves %q, want %q", step[0], prompts(m), step[1])
		}
	}
	if files := testenv.FilesWith(t, m.Home, "berry"); len(files) > 0 {
		t.Errorf("the text is still in %v", files)
	}
}
