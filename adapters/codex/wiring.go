package codex

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
)

func wiring(u adapters.User) adapters.Wiring {
	dir := u.Path("CODEX_HOME", ".codex")
	return adapters.Wiring{
		File:          filepath.Join(dir, "hooks.json"),
		ProjectFile:   ".codex/hooks.json",
		Entry:         entry,
		Install:       install,
		Uninstall:     uninstall,
		Programs:      []string{"codex"},
		Others:        []string{"config.toml"},
		Switches:      []adapters.Switch{{File: "config.toml", Path: "features.hooks", Value: "false"}},
		Ignores:       ignores,
		TrustsFolders: true,
		MCP: adapters.MCPList{
			File: filepath.Join(dir, "config.toml"), ProjectFile: ".codex/config.toml", Syntax: adapters.TOML, Path: "mcp_servers",
		},
		Skills: filepath.Join(dir, "skills"),
	}
}

func timeout(event string) time.Duration {
	if event == "SessionEnd" || event == "Interrupt" {
		return 3 * time.Second // any more, and Codex warns on every run
	}
	return common.Timeout(event, 10*time.Minute)
}

func entry(event string, c adapters.Command) string {
	return common.Group(c.Native, int(timeout(event).Seconds()))
}

func ignores(content string) string {
	top, _ := normalize.Decode([]byte(content)) // what does not parse has no members
	for name := range rawjson.Members(top.JSON()) {
		if name != "hooks" && name != "description" {
			return fmt.Sprintf("it has the key %q at its top level", name)
		}
	}
	return common.IgnoresBOM(content)
}
