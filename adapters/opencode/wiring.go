package opencode

import (
	_ "embed"
	"path/filepath"

	"github.com/hookledger/hookledger/adapters"
)

//go:embed shim.js
var shim string

// wiring names the file of the shim.
func wiring(u adapters.User) adapters.Wiring {
	dir := u.Path("OPENCODE_CONFIG_DIR", filepath.Join(u.Path("XDG_CONFIG_HOME", ".config"), "opencode"))
	return adapters.Wiring{
		File:        filepath.Join(dir, "plugins", "hookledger.js"),
		ProjectFile: ".opencode/plugins/hookledger.js",
		Shim:        shim,
		Dir:         dir,
		Programs:    []string{"opencode"},
		Others:      []string{"*.js", "../plugin/*.js"},
		MCP: adapters.MCPList{
			File: filepath.Join(dir, "opencode.json"), ProjectFile: "opencode.json", Syntax: adapters.JSONC,
			Path: "mcp", Extra: `{"type":"local"}`, OneList: true,
		},
		Skills: filepath.Join(dir, "skills"),
	}
}
