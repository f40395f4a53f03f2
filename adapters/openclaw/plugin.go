package openclaw

import (
	"path/filepath"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

// manifests lie beside the shim, and make a plugin of it.
var manifests = [...]struct{ name, text string }{
	{"openclaw.plugin.json", `{
  "id": "hookledger",
  "name": "hookledger",
  "description": "Records the agent's events in the local ledger, and stops dangerous git commands.",
  "activation": { "onStartup": true },
  "cliCommands": [{ "name": "hookledger", "description": "Answer one prompt for hookledger", "hasSubcommands": false }],
  "configSchema": { "type": "object" }
}
`},
	{"package.json", `{
  "name": "hookledger",
  "version": "1.0.0",
  "private": true,
  "type": "module",
  "openclaw": { "extensions": ["./index.js"] }
}
`},
}

var (
	enabledPath = adapters.Path{"plugins", "entries", adapters.PluginID, "enabled"}
	grantPath   = adapters.Path{"plugins", "entries", adapters.PluginID, "hooks", "allowConversationAccess"}
	allowPath   = adapters.Path{"plugins", "allow"}
)

// pluginFile returns a path in the plugin's folder. A config that is named by
// hand, and has the usual name, is taken to be that of another profile.
func pluginFile(target adapters.Target, name string) string {
	dir := target.Dir
	if target.NamedByHand && filepath.Base(target.File) == "openclaw.json" {
		dir = filepath.Dir(target.File)
	}
	return filepath.Join(dir, "extensions", adapters.PluginID, name)
}

// install comes to the config last, and uninstall first, so that a running
// Gateway never reads of a plugin that is not there.
func install(s adapters.Setup) error {
	target := s.Target()
	if err := s.PutShim(pluginFile(target, "index.js")); err != nil {
		return err
	}
	for _, manifest := range manifests {
		if err := s.PutFile(pluginFile(target, manifest.name), manifest.text); err != nil {
			return err
		}
	}
	config, err := s.OpenConfig(target.File, adapters.JSON5, "")
	if err != nil {
		return err
	}
	if config.Get(enabledPath...) == true || config.Get(grantPath...) == true {
		s.MarkWired()
	}
	if config.Get(enabledPath...) == false {
		s.Disabled(config.Errorf(enabledPath, "%s is false", enabledPath))
	} else {
		config.Set(enabledPath, "true")
	}
	// An empty list allows every plugin, and ours in it would shut the others out.
	allowed, _ := config.Get(allowPath...).([]any)
	if len(allowed) > 0 && !slices.Contains(allowed, any(adapters.PluginID)) {
		config.Append(allowPath, common.Quote(adapters.PluginID))
	}
	if target.Trust {
		config.Set(grantPath, "true")
	}
	if config.Get(grantPath...) != true {
		s.NeedsApproval("set " + grantPath.String() + " to true (tool calls are recorded and vetoed without it)")
	}
	if config.Get("$include") != nil || config.Get("plugins", "$include") != nil {
		s.Note("%s includes other files; if one of them sets plugins.allow, add %q to it", target.File, adapters.PluginID)
	}
	return nil
}

func uninstall(s adapters.Setup) error {
	target := s.Target()
	config, err := s.OpenConfig(target.File, adapters.JSON5, "")
	if err != nil {
		return err
	}
	// We write nothing but true, so whatever else the entry holds is the user's.
	original := s.Original(target.File)
	for _, setting := range [...]adapters.Path{grantPath, enabledPath} {
		switch {
		case config.Get(setting...) != true:
		case original != nil && original.Get(setting...) == false:
			config.Set(setting, "false")
		default:
			config.Prune(setting)
		}
	}
	// If it is alone in the list it stays, or every plugin would be allowed.
	allowed, _ := config.Get(allowPath...).([]any)
	if i := slices.Index(allowed, any(adapters.PluginID)); i >= 0 && len(allowed) > 1 {
		config.Delete(allowPath.To(i))
	}
	foreign, err := s.RemoveShim(pluginFile(target, "index.js"))
	if err != nil || foreign { // someone else's plugin has our name
		return err
	}
	for _, manifest := range manifests {
		if err := s.RemoveFile(pluginFile(target, manifest.name)); err != nil {
			return err
		}
	}
	return nil
}
