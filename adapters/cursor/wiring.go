package cursor

import (
	"path/filepath"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

func wiring(u adapters.User) adapters.Wiring {
	dir := filepath.Join(u.Home, ".cursor")
	return adapters.Wiring{
		File:        filepath.Join(dir, "hooks.json"),
		ProjectFile: ".cursor/hooks.json",
		Syntax:      adapters.JSONC,
		Header:      `{"version":1}`,
		// The line needs no test for the program: Cursor lets a call through if it fails.
		Entry:         func(_ string, c adapters.Command) string { return common.Handler(c.Piped) },
		Programs:      []string{"cursor", "cursor-agent"},
		TrustsFolders: true,
		MCP:           adapters.MCPList{File: filepath.Join(dir, "mcp.json"), ProjectFile: ".cursor/mcp.json", Path: "mcpServers"},
		Skills:        filepath.Join(dir, "skills"),
	}
}
