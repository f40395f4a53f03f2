package hermes

import (
	_ "embed"
	"path/filepath"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

// modelCaller asks through a plugin of ours. "hermes chat" would fire hooks, save
// the prompt and take it on the command line, and "hermes -z" approves every tool.
type modelCaller struct{}

func (modelCaller) Program() string { return "hermes" }

func (modelCaller) CallModel(call *adapters.ModelCall) (adapters.ModelReply, error) {
	return common.CallPlugin(call, "hermes")
}

//go:embed plugin.py
var pluginCode string

const pluginManifest = `name: hookledger
version: "1.0"
description: Lets hookledger put one prompt to your model, with no tools.
`

func pluginFile(s adapters.Setup, name string) string {
	return filepath.Join(filepath.Dir(s.Target().File), "plugins", adapters.PluginID, name)
}

func enabledPath() adapters.Path { return adapters.Path{"plugins", "enabled"} }

// overridePath is the grant without which a plugin gets only the main model.
func overridePath() adapters.Path {
	return adapters.Path{"plugins", "entries", adapters.PluginID, "llm", "allow_model_override"}
}

func installPlugin(s adapters.Setup, config adapters.Document) error {
	if err := s.PutFile(pluginFile(s, "__init__.py"), pluginCode); err != nil {
		return err
	}
	if err := s.PutFile(pluginFile(s, "plugin.yaml"), pluginManifest); err != nil {
		return err
	}
	enabled, _ := config.Get(enabledPath()...).([]any)
	if !slices.Contains(enabled, any(adapters.PluginID)) {
		config.Append(enabledPath(), common.Quote(adapters.PluginID))
	}
	if config.Get(overridePath()...) == nil {
		config.Set(overridePath(), "true")
	}
	return nil
}

func uninstallPlugin(s adapters.Setup, config adapters.Document) error {
	if config.Get(overridePath()...) == true {
		config.Prune(overridePath())
	}
	enabled, _ := config.Get(enabledPath()...).([]any)
	if i := slices.Index(enabled, any(adapters.PluginID)); i >= 0 {
		config.Prune(enabledPath().To(i))
	}
	if err := s.RemoveFile(pluginFile(s, "__init__.py")); err != nil {
		return err
	}
	return s.RemoveFile(pluginFile(s, "plugin.yaml"))
}
