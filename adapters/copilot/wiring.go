package copilot

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

func timeout(event string) time.Duration { return common.Timeout(event, 30*time.Second) }

func wiring(u adapters.User) adapters.Wiring {
	dir := u.Path("COPILOT_HOME", ".copilot")
	return adapters.Wiring{
		File:        filepath.Join(dir, "hooks", "hookledger.json"),
		ProjectFile: ".github/hooks/hookledger.json",
		Header:      `{"version":1}`,
		Entry:       entry,
		Dir:         dir,
		Programs:    []string{"copilot"},
		Others:      []string{"*.json", "../settings.json", "../copilot/settings*.json"},
		Switches: []adapters.Switch{
			{Path: "disableAllHooks", Value: "true"},
			{File: "../settings.json", Path: "disableAllHooks", Value: "true"},
			{File: "../config.json", Path: "disableAllHooks", Value: "true"},
			{File: "../copilot/settings.json", Path: "disableAllHooks", Value: "true"},
			{File: "../copilot/settings.local.json", Path: "disableAllHooks", Value: "true"},
		},
		Ignores:       common.IgnoresBOM,
		TrustsFolders: true,
		MCP: adapters.MCPList{
			File: filepath.Join(dir, "mcp-config.json"), Path: "mcpServers", Extra: `{"type":"local","tools":["*"]}`,
		},
		Skills: filepath.Join(dir, "skills"),
	}
}

func entry(_ string, c adapters.Command) string {
	return fmt.Sprintf(`{"type":"command","bash":%s,"powershell":%s,"timeoutSec":%d}`,
		common.Quote(c.Sh), common.Quote(c.PowerShell), common.HookTimeout)
}
