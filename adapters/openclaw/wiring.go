package openclaw

import (
	_ "embed"
	"path/filepath"

	"github.com/hookledger/hookledger/adapters"
)

//go:embed shim.js
var shim string

// wiring names the config that enables the shim, which install puts under Dir.
func wiring(u adapters.User) adapters.Wiring {
	u.Home = u.Path("OPENCLAW_HOME", ".")
	folder := ".openclaw"
	if profile := u.Getenv("OPENCLAW_PROFILE"); profile != "" && profile != "default" {
		folder += "-" + profile
	}
	dir := u.Path("OPENCLAW_STATE_DIR", folder)
	file := u.Path("OPENCLAW_CONFIG_PATH", filepath.Join(dir, "openclaw.json"))
	return adapters.Wiring{
		File:      file,
		Syntax:    adapters.JSON5,
		Shim:      shim,
		Install:   install,
		Uninstall: uninstall,
		Dir:       dir,
		Programs:  []string{"openclaw"},
		Switches: []adapters.Switch{
			{Path: "plugins.enabled", Value: "false"},
			{Path: "plugins.deny", Value: `"hookledger"`},
			{Path: "plugins.entries.hookledger.enabled", Value: "false"},
		},
		MCP:    adapters.MCPList{File: file, Path: "mcp.servers", Shared: true},
		Skills: filepath.Join(dir, "skills"),
	}
}
