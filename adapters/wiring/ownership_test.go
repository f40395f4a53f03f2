//go:build unix

package wiring_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/testenv"
)

func TestUsersHooksAreNotTakenForOurs(t *testing.T) {
	for _, handler := range []string{
		`{"command":"hookledger-hook claude Stop\n./lint.sh"}`,
		`{"command":"hookledger-hook claude\nlint"}`,
		`{"command":"hookledger-hook claude Stop --verbose"}`,
		`{"command":"hookledger-hook generic turn"}`,
		`{"command":"hookledger-hook","args":["generic","turn"]}`,
		`{"command":"./lint.sh","statusMessage":"hookledger hook claude"}`,
		`{"type":"prompt","prompt":"hookledger hook auto"}`,
		`{"command":"[ -x a ] && lint; [ -x b ] || exit 0; hookledger-hook claude Stop"}`,
		`{"command":"[ -x ./wanted ] || exit 0; hookledger-hook claude Stop"}`,
		`{"command":"if (Get-Command 'a' -ErrorAction Ignore) { & 'hookledger-hook' 'claude'; lint 'a' }; exit 0"}`,
		`{"command":"set \\'' <#'; hookledger-hook claude Stop #>; if (${\\}) { exit 0 }; ./lint.ps1"}`,
		`{"bash":"hookledger-hook claude Stop","powershell":"./lint.ps1"}`,
	} {
		m := newMachine(t, "claude")
		m.write(".claude/settings.json", `{"hooks":{"Stop":[{"hooks":[`+handler+`]}]}}`)
		before := m.files()
		m.install()
		if !strings.Contains(m.read(".claude/settings.json"), handler) {
			t.Fatalf("install removed %s", handler)
		}
		if strings.Contains(handler, "statusMessage") {
			m.expect(wiring.OK)
		}
		m.uninstall()
		m.expectFiles(before)
	}
}

func TestSettingsAreWiredHoweverTheyWereSaved(t *testing.T) {
	testenv.Slow(t)
	eachHost(t, func(m *machine, _ string) {
		for name, text := range hosts[m.host.Name].files {
			if filepath.Ext(name) == ".js" || strings.Contains(name, "mine") { // not a file that is edited
				continue
			}
			for form, saved := range testenv.Saved(strings.NewReplacer("\ufeff", "", "\r", "").Replace(text)) {
				m := newMachine(m.T, m.host.Name).furnish()
				m.write(name, saved)
				before := m.files()
				plan, err := wiring.PlanInstall(m.host, m.Options)
				if strings.HasPrefix(form, "UTF-16") { // which the hosts cannot read either
					if err == nil || !strings.Contains(err.Error(), "UTF-16") {
						m.Errorf("%s in %s: %v", name, form, err)
					}
					continue
				}
				m.must(err)
				m.must(plan.Apply())
				if s, err := wiring.Verify(m.host, m.Options); err != nil || s.Code != wiring.OK && !strings.Contains(fmt.Sprint(s), "byte order mark") {
					m.Errorf("%s with %s: %+v, %v", name, form, s, err)
				}
				if after := m.read(name); form == "CRLF" && strings.Contains(saved, "\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
					m.Errorf("%s has mixed line endings: %q", name, after)
				}
				m.uninstall()
				m.expectFiles(before)
			}
		}
	})
}

func TestOddFilesComeBack(t *testing.T) {
	const claude, openClaw = ".claude/settings.json", ".openclaw/openclaw.json"
	for _, c := range []struct {
		host, file, text string
		installed        wiring.Code
	}{
		{"claude", claude, `{"hooks":{},"hooks":{"Stop":[]}}`, wiring.OK},
		{"claude", claude, `{"hooks":{"Stop":[{"hooks":[{"command":"a"}]}],"Stop":[]}}`, wiring.OK},
		{"openclaw", openClaw, `{plugins:{entries:{hookledger:{enabled:false}}}}`, wiring.Disabled},
		{"openclaw", openClaw, `{plugins:{entries:{hookledger:{config:{a:1},hooks:{allowConversationAccess:false}}}}}`, wiring.OK},
		{"openclaw", openClaw, `{plugins:{entries:{hookledger:{a:1},hookledger:{}}}}`, wiring.OK},
	} {
		m := newMachine(t, c.host)
		m.write(c.file, c.text)
		before := m.files()
		m.install()
		m.expect(c.installed)
		m.uninstall()
		m.expectFiles(before)
		m.expect(wiring.NotInstalled)
	}
}

func TestCodexTrustGoesWithoutTheHookFile(t *testing.T) {
	m := newMachine(t, "codex")
	m.write(".codex/config.toml", "[hooks.state.\""+m.path(".codex/hooks.json")+":stop:7:0\"]\ntrusted_hash = \"theirs\"\n")
	before := m.files()
	m.install()
	m.must(os.Remove(m.path(".codex/hooks.json")))
	m.uninstall()
	m.expectFiles(before)
}
