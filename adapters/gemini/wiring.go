package gemini

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

func timeout(event string) time.Duration { return common.Timeout(event, time.Minute) }

func wiring(u adapters.User) adapters.Wiring {
	dir := filepath.Join(u.Path("GEMINI_CLI_HOME", "."), ".gemini")
	return adapters.Wiring{
		File:        filepath.Join(dir, "settings.json"),
		ProjectFile: ".gemini/settings.json",
		Syntax:      adapters.JSONC,
		Entry:       entry,
		Programs:    []string{"gemini"},
		Switches: []adapters.Switch{
			{Path: "hooksConfig.enabled", Value: "false"},
			{Path: "hooksConfig.disabled", Value: `"hookledger"`},
		},
		Ignores:       common.IgnoresBOM,
		TrustsFolders: true,
		MCP: adapters.MCPList{
			File: filepath.Join(dir, "settings.json"), ProjectFile: ".gemini/settings.json", Path: "mcpServers",
		},
		Skills: filepath.Join(dir, "skills"),
	}
}

func entry(event string, c adapters.Command) string {
	matcher := ""
	if event == "PreCompress" {
		matcher = `"matcher":"manual",` // the other trigger is noise; see compress
	}
	return fmt.Sprintf(`{%s"hooks":[{"name":"hookledger","type":"command","command":%s,"timeout":%d}]}`,
		matcher, common.Quote(c.Native), 1000*common.HookTimeout)
}
