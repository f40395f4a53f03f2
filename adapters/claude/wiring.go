package claude

import (
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

// Claude's default depends on the event. This is the one for a prompt.
func timeout(event string) time.Duration { return common.Timeout(event, 30*time.Second) }

func wiring(u adapters.User) adapters.Wiring {
	dir := u.Path("CLAUDE_CONFIG_DIR", ".claude")
	return adapters.Wiring{
		File:        filepath.Join(dir, "settings.json"),
		ProjectFile: ".claude/settings.json",
		// On Windows it runs hooks in Git Bash or, without that, in PowerShell.
		Entry:    func(_ string, c adapters.Command) string { return common.Group(c.ShOrPowerShell, common.HookTimeout) },
		Programs: []string{"claude"},
		Others:   []string{"settings.local.json"},
		Switches: []adapters.Switch{
			{Path: "disableAllHooks", Value: "true"},
			{File: "settings.local.json", Path: "disableAllHooks", Value: "true"},
		},
		MCP: adapters.MCPList{
			File: filepath.Join(u.Path("CLAUDE_CONFIG_DIR", "."), ".claude.json"), ProjectFile: ".mcp.json",
			Path: "mcpServers", Extra: `{"type":"stdio"}`,
		},
		Skills: filepath.Join(dir, "skills"),
	}
}
