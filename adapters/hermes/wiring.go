package hermes

import (
	"path/filepath"
	"runtime"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

func timeout(event string) time.Duration { return common.Timeout(event, time.Minute) }

func wiring(u adapters.User) adapters.Wiring {
	usual := ".hermes"
	if runtime.GOOS == "windows" {
		usual = filepath.Join(u.Path("LOCALAPPDATA", "AppData/Local"), "hermes")
	}
	dir := u.Path("HERMES_HOME", usual)
	return adapters.Wiring{
		File:      filepath.Join(dir, "config.yaml"),
		Syntax:    adapters.YAML,
		Entry:     func(_ string, c adapters.Command) string { return common.Handler(c.Words) },
		Install:   install,
		Uninstall: uninstall,
		Programs:  []string{"hermes"},
		MCP:       adapters.MCPList{File: filepath.Join(dir, "config.yaml"), Path: "mcp_servers", Shared: true},
		Skills:    filepath.Join(dir, "skills"),
	}
}
