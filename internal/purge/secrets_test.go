package purge_test

import (
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// weakRules returns a machine that stored events before a rule was known. The rule
// is then added as a pattern, which purge treats like a built-in one.
func weakRules(t *testing.T, store func(*testenv.Machine)) *testenv.Machine {
	m := testenv.New(t)
	store(m)
	m.Write(".hookledger/config.toml", `redact.patterns = ["quokka[a-z]+"]`)
	return m
}

func TestSecretsAreFoundWhereverTheyAreStored(t *testing.T) {
	m := weakRules(t, func(m *testenv.Machine) {
		for _, payload := range []string{
			`{"session_id":"s","prompt":"keep this, DB_PASSWORD=hunter2x"}`,
			`{"session_id":"s","prompt":"Always deploy with ` + text + ` in this repo."}`,
			`{"session_id":"s","prompt":"only in raw","extra":"` + text + `"}`,
			`{"session_id":"s","prompt":"` + strings.Repeat("x ", 1<<19) + text + strings.Repeat(" y", 1<<19) + `"}`,
		} {
			m.Hook(payload, "claude", "UserPromptSubmit")
		}
		m.Run("dream", "--force")
		m.Run("compress", "--idle", "0")
		m.Hook(`{}`, "claude", "Stop", text) // which is logged
		m.Write(".hookledger/sessions/claude/s/damaged.txt", `{"prompt":"`+text)
	})
	for _, args := range [][]string{{}, {"--json"}, {"--apply"}} {
		out := m.Try(append([]string{"purge", "--secrets"}, args...)...)
		if out.Status != 0 || out.Stdout == "" || strings.Contains(out.Stdout+out.Stderr, text) {
			t.Errorf("%v: %+v", args, out)
		}
	}
	if files := testenv.FilesWith(t, m.Home, text); len(files) > 0 {
		t.Errorf("the secret is still in %v", files)
	}
	m.Run("check")
	left := m.Events("--session", "s")
	if len(left) != 1 || left[0].Data.Prompt != "keep this, DB_PASSWORD=[REDACTED:password]" {
		t.Errorf("%d events are left; want the one with a marker", len(left))
	}
}

func TestThePlanShowsNoSecretThatAMemoryRepeats(t *testing.T) {
	m := testenv.New(t)
	m.Hook(`{"session_id":"s","prompt":"The door code is `+text+`. Always deploy with `+text+` in this repo."}`, "claude", "UserPromptSubmit")
	m.Run("sync")
	m.Write(".hookledger/config.toml", `redact.patterns = ['door code is (?P<secret>\w+)']`)
	if plan := m.Run("purge", "--secrets"); !strings.Contains(plan, "would erase memory") || strings.Contains(plan, text) {
		t.Errorf("the plan is %q", plan)
	}
}

func TestASecretGoesAlsoWhereItIsRepeatedWithoutItsName(t *testing.T) {
	m := testenv.New(t)
	for _, payload := range []string{
		`{"session_id":"s1","prompt":"the door code is Marmot-2041 now"}`,
		`{"session_id":"s1","prompt":"the door code is postgres"}`,
		`{"session_id":"s2","prompt":"try Marmot-2041 again"}`,
		`{"session_id":"s2","prompt":"restart postgres"}`,
	} {
		m.Hook(payload, "claude", "UserPromptSubmit")
	}
	m.Write(".hookledger/config.toml", `redact.patterns = ['door code is (?P<secret>[\w-]+)']`)
	m.Run("purge", "--secrets", "--apply")
	wantNowhere(t, m.Home, "Marmot-2041")
	wantPrompts(m, "s2", "restart postgres")
}

func TestSecretsCombineWithOtherConditions(t *testing.T) {
	testenv.Slow(t)
	lines := turn("s1", "shop", "2020-01-01", "quokkaone") + turn("s1", "shop", "2020-01-02", "plain") + turn("s2", "blog", "2020-01-03", "quokkatwo")
	for args, want := range map[string]string{
		"--secrets":                         "plain ",
		"--secrets --session s1":            "plain quokkatwo ",
		"--secrets --project blog":          "quokkaone plain ",
		"--secrets --older-than 2020-01-03": "plain quokkatwo ",
		"--secrets --text atwo":             "quokkaone plain ",
		"--secrets --text plain":            "quokkaone plain quokkatwo ",
	} {
		m := weakRules(t, func(m *testenv.Machine) { m.Run("import", m.Write("turns.jsonl", lines)) })
		m.Run(append([]string{"purge", "--apply"}, strings.Fields(args)...)...)
		m.Run("import", "turns.jsonl")
		if got := prompts(m); got != want {
			t.Errorf("%s leaves %q, want %q", args, got, want)
		}
	}
}
