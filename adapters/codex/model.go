package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/internal/fsx"
)

// modelCaller asks through "codex exec". The user's config stays in force, since
// without it a turn could go to another provider than the one that they chose.
type modelCaller struct{}

func (modelCaller) Program() string { return "codex" }

// featuresOff give the model tools, or run something beside the call.
const featuresOff = `hooks shell_tool unified_exec multi_agent apps plugins goals view_image image_generation sleep_tool
	tool_suggest memories shell_snapshot daemon_auto_start unbounded_connection_retries`

const plainSettings = `approval_policy=never web_search=disabled notify=[] project_doc_max_bytes=0 developer_instructions=''
	model_reasoning_effort=low history.persistence=none skills.include_instructions=false include_environment_context=false
	include_permissions_instructions=false tools.experimental_request_user_input.enabled=false`

func (modelCaller) CallModel(call *adapters.ModelCall) (adapters.ModelReply, error) {
	config, err := readUserConfig(call.Dir)
	if err != nil {
		return adapters.ModelReply{}, err
	}
	models, err := readCatalog(call)
	if err != nil {
		return adapters.ModelReply{}, err
	}
	catalogFile, err := call.WriteFile("models.json", models.withoutTools())
	if err != nil {
		return adapters.ModelReply{}, err
	}
	systemFile, err := call.WriteFile("system.md", call.System)
	if err != nil {
		return adapters.ModelReply{}, err
	}
	settings := append(strings.Fields(plainSettings),
		"model_catalog_json="+common.Quote(catalogFile), "model_instructions_file="+common.Quote(systemFile), config.serversOff())
	if len(config.Features) > 0 {
		settings = append(settings, config.ownFeaturesOff()) // before the single features, or it would replace them
	}
	for feature := range strings.FieldsSeq(featuresOff) {
		settings = append(settings, "features."+feature+"=false")
	}
	args := []string{
		"exec", "--json", "--ephemeral", "--ignore-rules", "--skip-git-repo-check", "--sandbox", "read-only",
		"--model=" + cmp.Or(call.Model, models.cheap(config)),
	}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return readAnswer(call.Run(adapters.HostCommand{Args: append(args, "-"), Stdin: call.Prompt}))
}

func readAnswer(out adapters.HostOutput) (reply adapters.ModelReply, err error) {
	for line := range common.JSONLines(out.Stdout) {
		switch line.Get("type").String() {
		case "item.completed":
			if line.Get("item.type").String() == "agent_message" {
				reply.Text = line.Get("item.text").String()
			}
		case "turn.completed":
			reply.InputTokens = common.Tokens(line, "usage.input_tokens")
			reply.OutputTokens = common.Tokens(line, "usage.output_tokens")
			return reply, nil
		case "turn.failed":
			return reply, errors.New(line.Get("error.message").String())
		}
	}
	return reply, common.NoAnswer(out)
}

// userConfig is all that a call takes from config.toml.
type userConfig struct {
	Model    string              `toml:"model"`
	Provider string              `toml:"model_provider"`
	BaseURL  string              `toml:"openai_base_url"`
	Servers  map[string]struct{} `toml:"mcp_servers"`
	// Features holds a bool for each, or a table with "enabled".
	Features map[string]any `toml:"features"`
}

func readUserConfig(dir string) (config userConfig, err error) {
	const maxConfig = 16 << 20
	path := filepath.Join(dir, "config.toml")
	text, err := fsx.ReadText(path, maxConfig)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	} else if err != nil {
		return config, err
	}
	if err := toml.Unmarshal(text, &config); err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

// serversOff returns the setting that disables each MCP server. Codex merges
// tables, so an empty one would change nothing.
func (c userConfig) serversOff() string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(c.Servers)) {
		entries = append(entries, common.Quote(name)+"={enabled=false}")
	}
	return "mcp_servers={" + strings.Join(entries, ",") + "}"
}

// ownFeaturesOff returns the setting that disables the features that the user has switched
// on, since many add tools. Those by which Codex reaches its provider or its login stay.
func (c userConfig) ownFeaturesOff() string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(c.Features)) {
		table, _ := c.Features[name].(map[string]any)
		switch {
		case name == "respect_system_proxy", name == "system_proxy_fallback", name == "secret_auth_storage":
		case c.Features[name] == true:
			entries = append(entries, common.Quote(name)+"=false")
		case table["enabled"] == true:
			entries = append(entries, common.Quote(name)+"={enabled=false}")
		}
	}
	return "features={" + strings.Join(entries, ",") + "}"
}

// A catalog is Codex's list of models, the preferred first.
type catalog struct {
	Models []map[string]any `json:"models"`
}

func readCatalog(call *adapters.ModelCall) (c catalog, err error) {
	out := call.Run(adapters.HostCommand{Args: []string{"debug", "models", "--bundled"}})
	err = json.Unmarshal([]byte(out.Stdout), &c)
	if err != nil || len(c.Models) == 0 {
		return c, fmt.Errorf("list its models: %w", common.NoAnswer(out))
	}
	return c, nil
}

// cheap returns the small sibling of the user's model. Another provider may serve
// none, so a model of its own stays.
func (c catalog) cheap(config userConfig) string {
	var slugs []string
	for _, model := range c.Models {
		slug, _ := model["slug"].(string)
		slugs = append(slugs, slug)
	}
	isOpenAI := cmp.Or(config.Provider, "openai") == "openai" && config.BaseURL == ""
	if config.Model != "" && !isOpenAI && !slices.Contains(slugs, config.Model) {
		return config.Model
	}
	return common.CheapModel(cmp.Or(config.Model, slugs[0]), slugs)
}

// withoutTools returns the catalog as JSON. A model's entry grants it tools that
// no setting takes away, spawn_agent among them.
func (c catalog) withoutTools() string {
	for _, model := range c.Models {
		model["tool_mode"] = nil
		model["multi_agent_version"] = nil
		model["apply_patch_tool_type"] = nil
		model["experimental_supported_tools"] = []string{}
		model["supports_search_tool"] = false
	}
	text, _ := json.Marshal(c) // it was read from JSON
	return string(text)
}
