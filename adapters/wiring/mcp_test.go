package wiring_test

import (
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/testenv"
)

func (m *machine) moveServer(name string) {
	m.Server = m.path(name)
	testenv.WriteProgram(m, m.Server, standIn)
}

func TestMCPComesAndGoes(t *testing.T) {
	const servers = "{\n  \"mcpServers\": {\n    \"mine\": {\"command\": \"mine\"}\n  }\n}\n"
	for host, c := range map[string]struct{ file, before, want string }{
		"claude":   {".claude.json", servers, `"stdio"`},
		"codex":    {".codex/config.toml", "# mine\n[mcp_servers.mine]\ncommand = \"mine\"\n", "[mcp_servers.hookledger]"},
		"gemini":   {".gemini/settings.json", "// mine\n" + servers, `"args"`},
		"copilot":  {".copilot/mcp-config.json", servers, `"tools"`},
		"cursor":   {".cursor/mcp.json", servers, `"args"`},
		"hermes":   {".hermes/config.yaml", "mcp_servers:\n  mine: # mine\n    command: mine\n", "\n  hookledger:\n"},
		"pi":       {".pi/agent/mcp.json", servers, `"direct"`},
		"opencode": {".config/opencode/opencode.json", "{\"mcp\": {}} // mine\n", `"local"`},
		"openclaw": {".openclaw/openclaw.json", "{mcp: {servers: {mine: {command: 'mine'}}}}\n", "args"},
	} {
		for _, before := range []string{c.before, ""} {
			t.Run(host, func(t *testing.T) {
				m := newMachine(t, host)
				if before != "" {
					m.write(c.file, before)
				}
				m.moveServer(`../it's $HOME/hookledger`)
				untouched := m.files()
				m.MCP = true
				m.install()
				m.MCP = false
				m.expect(wiring.OK)

				m.moveServer("../moved/hookledger")
				m.expect(wiring.StaleWiring)
				m.install()
				if got := m.read(c.file); !strings.Contains(got, c.want) || !strings.Contains(got, m.Server) || strings.Contains(got, "exec "+m.Server) {
					t.Errorf("%s is:\n%s", c.file, got)
				}
				m.uninstall()
				m.expectFiles(untouched)
			})
		}
	}
}

func TestMCPLeavesWhatIsTheUsers(t *testing.T) {
	m := newMachine(t, "claude")
	m.moveServer("../bin/hookledger")
	for _, text := range []string{"{broken", `{"mcpServers":{"hookledger":{"command":"other","args":["mcp"]}}}`} {
		m.write(".claude.json", text)
		m.install()
		m.MCP = text != "{broken"
		if p := m.install(); m.MCP && len(p.Notes) != 1 {
			t.Errorf("the notes are %q", p.Notes)
		}
		m.uninstall()
		if m.read(".claude.json") != text {
			t.Errorf("%s became %s", text, m.read(".claude.json"))
		}
	}
	m.write(".claude.json", `{"mcpServers":{"hookledger":{"command":"/gone/hookledger","args":["mcp"],"env":{"MINE":"1"}}}}`)
	m.Home = m.path("../elsewhere")
	m.install()
	if got := m.read(".claude.json"); strings.Contains(got, "/gone") || !strings.Contains(got, "MINE") || !strings.Contains(got, `"--home"`) {
		t.Errorf("the entry is %s", got)
	}
}

func TestAProjectsMCPEntryHasNoPath(t *testing.T) {
	m := newMachine(t, "claude")
	m.moveServer("../bin/hookledger")
	m.MCP, m.Scope = true, wiring.ProjectScope
	m.install()
	if got := m.read("project/.mcp.json"); !strings.Contains(got, `"command": "hookledger"`) {
		t.Errorf(".mcp.json is %s", got)
	}
}
