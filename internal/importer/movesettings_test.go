package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/testenv"
)

func homeOf(m *testenv.Machine) home.Home {
	return home.Home{Dir: m.Home, Getenv: func(name string) string {
		return map[string]string{"HOME": m.UserHome, "USERPROFILE": m.UserHome}[name]
	}}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestSettingsAreAddedAndNeverOverwritten(t *testing.T) {
	const sink = "[[sinks]]\nurl = 'nats://127.0.0.1:1'\nsince = 2026-01-02\n"
	for _, c := range []struct{ name, ours, theirs, want, left string }{
		{"no config", "", "# mine\nuser = 'dev'\n", "# mine\nuser = 'dev'\n", ""},
		{"a top-level key", "[memory] # note\nmode = 'off'", "user = 'dev'", "user = 'dev'\n[memory] # note\nmode = 'off'", ""},
		{
			"a key and a conflict", "[capture]\nmode = 'full' # note\n[veto]\npreset = 'full'\n", "[capture]\nmode = 'off'\nexclude_paths = ['a']",
			"[capture]\nexclude_paths = ['a']\nmode = 'full' # note\n[veto]\npreset = 'full'\n", "capture.mode",
		},
		{"a table", "user = 'dev'\r\n", "[redact]\npatterns = ['a\\d']", "user = 'dev'\r\n\r\n[redact]\r\npatterns = ['a\\d']\r\n", ""},
		{"dotted keys", "memory.mode = 'off'\n", "[memory]\ndream_hours = 3", "memory.dream_hours = 3\nmemory.mode = 'off'\n", ""},
		{
			"an alias", "[aliases.projects]\n'a.b' = 'c'\n", "[aliases]\nprojects = { 'd.e' = 'f' }",
			"[aliases.projects]\n'd.e' = 'f'\n'a.b' = 'c'\n", "",
		},
		{"an inline table", "memory = { mode = 'off' }\n", "[memory]\ndream_hours = 3", "", "memory.dream_hours"},
		{
			"half of a model", "[model]\nprovider = 'openai'\nname = 'a'\nbase_url = 'http://127.0.0.1:1'\n",
			"[model]\nprovider = 'anthropic'\nname = 'b'\napi_key_env = 'KEY'", "", "model",
		},
		{"a sink", "user = 'dev'\n", sink, "user = 'dev'\n\n[[sinks]]\nsince = 2026-01-02\nurl = 'nats://127.0.0.1:1'\n", ""},
		{"a sink under another name", sink + "name = 'team'\n", sink, "", "the sink nats://127.0.0.1:1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			old, fresh := testenv.New(t), testenv.New(t)
			old.Write(".hookledger/config.toml", c.theirs)
			if c.ours != "" {
				fresh.Write(".hookledger/config.toml", c.ours)
			}
			if c.want == "" {
				c.want = c.ours
			}
			for run := range 2 {
				m := importer.Move{From: homeOf(old), To: homeOf(fresh)}
				if err := m.Finish(); err != nil {
					t.Fatal(err)
				}
				left, _, _ := strings.Cut(strings.Join(m.Left, "\n"), ": ")
				if got := read(t, fresh.Home, "config.toml"); got != c.want || left != c.left || run > 0 && len(m.Taken) > 0 {
					t.Errorf("run %d took %q, left %q and gave\n%s", run, m.Taken, m.Left, got)
				}
			}
		})
	}
}

func TestTheFilesThatSettingsName(t *testing.T) {
	old, fresh := testenv.New(t), testenv.New(t)
	old.Write(".hookledger/config.toml", `[[sinks]]
url = "nats://127.0.0.1:1"
since = "all"
token_file = "keys/token"
tls_ca = "~/.hookledger/ca.pem"
tls_cert = "cert.pem"
tls_key = "../key.pem"
`)
	for _, name := range []string{"keys/token", "ca.pem", "cert.pem", "../key.pem"} {
		old.Write(".hookledger/"+name, "old")
	}
	fresh.Write(".hookledger/cert.pem", "new")
	m := importer.Move{From: homeOf(old), To: homeOf(fresh)}
	if err := m.Finish(); err != nil {
		t.Fatal(err)
	}
	if got := read(t, fresh.Home, "keys/token") + read(t, fresh.Home, "ca.pem") + read(t, fresh.Home, "cert.pem"); got != "oldoldnew" {
		t.Errorf("the files hold %q", got)
	}
	_, err := os.Stat(filepath.Join(fresh.UserHome, "key.pem"))
	if err == nil || len(m.Left) != 2 || !strings.HasPrefix(m.Left[0], "cert.pem") || !strings.HasPrefix(m.Left[1], "../key.pem") {
		t.Errorf("outside the home: %v; left: %q", err, m.Left)
	}
}

func TestABrokenConfigIsNamedAndNotTaken(t *testing.T) {
	old, fresh := testenv.New(t), testenv.New(t)
	old.Write(".hookledger/config.toml", "[capture\n")
	m := importer.Move{From: homeOf(old), To: homeOf(fresh)}
	err := m.Finish()
	if _, absent := os.Stat(m.To.ConfigPath()); err == nil || !strings.Contains(err.Error(), "config.toml:1") || absent == nil {
		t.Errorf("%v; the new config: %v", err, absent)
	}
}
