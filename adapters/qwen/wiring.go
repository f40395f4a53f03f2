package qwen

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

func timeout(event string) time.Duration { return common.Timeout(event, time.Minute) }

func wiring(u adapters.User) adapters.Wiring {
	dir := u.Path("QWEN_HOME", ".qwen")
	settings := filepath.Join(dir, "settings.json")
	return adapters.Wiring{
		File:          settings,
		ProjectFile:   ".qwen/settings.json",
		Syntax:        adapters.JSONC,
		Entry:         entry,
		Programs:      []string{"qwen"},
		Switches:      []adapters.Switch{{Path: "disableAllHooks", Value: "true"}},
		TrustsFolders: true,
		MCP: adapters.MCPList{
			File: settings, ProjectFile: ".qwen/settings.json", Path: "mcpServers", Shared: true,
		},
		Skills: filepath.Join(dir, "skills"),
	}
}

// entry allows for Windows, where Qwen runs a hook in cmd.exe unless the entry names a shell.
func entry(_ string, c adapters.Command) string {
	switch c.Native {
	case c.Sh:
		return common.Group(c.Sh, common.HookTimeout)
	case c.PowerShell:
		return fmt.Sprintf(`{"hooks":[{"type":"command","shell":"powershell","command":%s,"timeout":%d}]}`,
			common.Quote(c.PowerShell), common.HookTimeout)
	}
	// A project's line is bare words, which any shell runs. Qwen lets a call through if the program is missing.
	return common.Group(c.Words, common.HookTimeout)
}
