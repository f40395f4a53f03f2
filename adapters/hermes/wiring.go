package hermes

import (
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/internal/fsx"
)

func timeout(event string) time.Duration { return common.Timeout(event, time.Minute) }

// rootFolder returns Hermes's folder, which is also that of the default profile.
func rootFolder(u adapters.User) string {
	usual := ".hermes"
	if runtime.GOOS == "windows" {
		usual = filepath.Join(u.Path("LOCALAPPDATA", "AppData/Local"), "hermes")
	}
	return u.Path("HERMES_HOME", usual)
}

// profileFolder returns the folder of the profile that "hermes profile use" has chosen.
func profileFolder(u adapters.User) string {
	const longestName = 256
	root := rootFolder(u)
	text, _ := fsx.ReadText(filepath.Join(root, "active_profile"), longestName) // without it, the default is active
	name := strings.ToLower(strings.TrimSpace(string(text)))
	isNamed := name != "default" && filepath.IsLocal(name) && filepath.Base(name) == name
	dir := filepath.Join(root, "profiles", name)
	if !isNamed || transcript.Existing(dir) == nil {
		return root
	}
	return dir
}

func wiring(u adapters.User) adapters.Wiring {
	dir := profileFolder(u)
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
