//go:build unix

package wiring_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/testenv"
)

// No redaction would take it for a secret.
const privateWord = "plumtree"

// An uninstall that knew only the wired text would lose the empty lists.
const privateSettings = `{"env": {"A": "` + privateWord + `"}, "hooks": {"Stop": [ ], "PreCompact": null}, "z": "` + privateWord + `"}`

func (m *machine) expectOnlyIn(paths ...string) {
	m.Helper()
	if got := testenv.FilesWith(m.T, m.User.Home, privateWord); len(got) != len(paths) {
		m.Errorf("the settings are in %q; want them only in %q", got, paths)
	}
}

func TestSettingsAreNeverCopied(t *testing.T) {
	for host, files := range map[string]map[string]string{
		"claude":   {".claude/settings.json": privateSettings, ".claude.json": `{"mcpServers": {}, "key": "` + privateWord + `"}`},
		"codex":    {".codex/config.toml": "token = '" + privateWord + "'\n[hooks.state]\n"},
		"gemini":   {".gemini/settings.json": "// " + privateWord + "\n{\"hooks\": {}}"},
		"hermes":   {".hermes/config.yaml": "hooks: {} # " + privateWord + "\nkey: " + privateWord},
		"openclaw": {".openclaw/openclaw.json": "{plugins: {}, gateway: {auth: '" + privateWord + "'}}"},
	} {
		m := newMachine(t, host)
		m.Server, m.MCP = m.path("../bin/hookledger"), true
		var paths []string
		for name, text := range files {
			m.write(name, text)
			paths = append(paths, name)
		}
		before := m.files()
		for i := range 3 {
			m.moveHook(fmt.Sprintf("../%d/hookledger-hook", i))
			m.install()
			m.expectOnlyIn(paths...)
		}
		for name, text := range files { // as a killed install leaves it
			m.write(filepath.Join(filepath.Dir(name), ".hookledger-1.tmp"), text)
		}
		m.uninstall()
		m.expectOnlyIn(paths...)
		m.expectFiles(before)
	}
}

func TestWhatInstallReplacesIsNotCopiedEither(t *testing.T) {
	m := newMachine(t, "claude")
	m.write(".claude/settings.json", `{"hooks":{"Stop":[{"hooks":[{"command":"hookledger-hook claude","note":"`+privateWord+`"}]}]}}`)
	m.install()
	m.expectOnlyIn()
}

func TestAnEarlierReleasesCopiesGoAndUninstallStaysExact(t *testing.T) {
	for _, removedFirst := range []bool{false, true} {
		m := newMachine(t, "claude")
		settings, home := m.path(".claude/settings.json"), m.path(".hookledger")
		m.write(settings, privateSettings)
		before := m.files()
		m.install()
		m.must(os.RemoveAll(home))
		dir := fmt.Sprintf("%s/data/backups/claude/settings.json-%.4x/", home, sha256.Sum256([]byte(settings)))
		m.write(dir+"receipt.json", fmt.Sprintf(`{"path":%q,"written":"%x","original":"1.bak"}`, settings, sha256.Sum256([]byte(m.read(settings)))))
		for _, name := range []string{dir + "1.bak", dir + "2.bak", dir + ".hookledger-1.tmp", home + "/data/backups/gemini/settings.json-0/1.bak"} {
			m.write(name, privateSettings)
		}
		if removedFirst {
			m.must(wiring.RemoveCopies(home))
			m.expectOnlyIn(settings)
		}
		m.uninstall()
		m.expectOnlyIn(settings)
		m.expectFiles(before)
		if _, err := os.Stat(home + "/data/backups"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("data/backups: %v", err)
		}
	}
}
