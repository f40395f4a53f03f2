package pi

import (
	_ "embed"
	"path/filepath"

	"github.com/hookledger/hookledger/adapters"
)

//go:embed shim.js
var shim string

// wiring names the file of the shim.
func wiring(u adapters.User) adapters.Wiring {
	dir := u.Path("PI_CODING_AGENT_DIR", ".pi/agent")
	return adapters.Wiring{
		File:          filepath.Join(dir, "extensions", "hookledger.js"),
		ProjectFile:   ".pi/extensions/hookledger.js",
		Shim:          shim,
		Dir:           dir,
		Programs:      []string{"pi"},
		Others:        []string{"*.js"},
		TrustsFolders: true,
		MCP: adapters.MCPList{
			File: filepath.Join(dir, "mcp.json"), ProjectFile: ".pi/mcp.json", Path: "mcpServers", Extra: `{"exposure":"direct"}`,
		},
		Skills: filepath.Join(dir, "skills"),
	}
}
