package opencode

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
)

// modelCaller asks through "opencode run", as an agent that may use no tool.
type modelCaller struct{}

func (modelCaller) Program() string { return "opencode" }

const (
	plainEnvironment = "OPENCODE_DB=:memory: OPENCODE_DISABLE_PROJECT_CONFIG=1 OPENCODE_DISABLE_CLAUDE_CODE=1 OPENCODE_DISABLE_AUTOUPDATE=1"
	inlineConfig     = "OPENCODE_CONFIG_CONTENT"
	// streamError marks the log line of a failed request, which is all that OpenCode
	// says of a 429 while it retries without end.
	streamError = `message="stream error"`
)

func (modelCaller) CallModel(call *adapters.ModelCall) (adapters.ModelReply, error) {
	config, err := readUserConfig(call)
	if err != nil {
		return adapters.ModelReply{}, err
	}
	overrides, err := config.overrides(call)
	if err != nil {
		return adapters.ModelReply{}, err
	}
	model, err := config.chooseModel(call)
	if err != nil {
		return adapters.ModelReply{}, err
	}
	// With a title given, no second request makes one up.
	args := []string{"run", "--pure", "--agent", adapters.PluginID, "--title", adapters.PluginID, "--format", "json", "--print-logs"}
	if model != "" {
		args = append(args, "--model="+model)
	}
	env := append(strings.Fields(plainEnvironment), inlineConfig+"="+overrides)
	return readAnswer(call.Run(adapters.HostCommand{Args: args, Env: env, Stdin: call.Prompt, StopAt: hasFailed()}))
}

// hasFailed returns the test for a run that will not end by itself. The first
// failed request may still be followed by an error line, which has its status.
func hasFailed() func(line string) bool {
	failedRequests := 0
	return func(line string) bool {
		if strings.Contains(line, streamError) {
			failedRequests++
		}
		return failedRequests > 1 || strings.HasPrefix(line, `{"type":"error"`)
	}
}

func readAnswer(out adapters.HostOutput) (reply adapters.ModelReply, err error) {
	finished := false
	for line := range common.JSONLines(out.Stdout) {
		switch line.Get("type").String() {
		case "text":
			reply.Text = line.Get("part.text").String()
		case "step_finish":
			finished = true
			reply.InputTokens += common.Tokens(line.Get("part.tokens"), "input", "cache.read", "cache.write")
			reply.OutputTokens += common.Tokens(line.Get("part.tokens"), "output", "reasoning")
		case "error":
			failure := line.Get("error")
			return reply, errors.New(textx.Join(" ",
				failure.Get("name").String(), failure.Get("data.statusCode").String(), failure.Get("data.message").String()))
		}
	}
	if finished {
		return reply, nil
	}
	for line := range strings.Lines(out.Stderr) {
		if strings.Contains(line, streamError) {
			_, cause, _ := strings.Cut(strings.TrimSpace(line), " error.")
			return reply, fmt.Errorf("it kept retrying, as it does when throttled or offline: %s", cause)
		}
	}
	return reply, common.NoAnswer(out)
}

// userConfig is all that a call takes from OpenCode's resolved config.
type userConfig struct {
	Model      string              `json:"model"`
	SmallModel string              `json:"small_model"`
	Servers    map[string]struct{} `json:"mcp"`
}

func query(call *adapters.ModelCall, args ...string) adapters.HostOutput {
	return call.Run(adapters.HostCommand{Args: append(args, "--pure"), Env: strings.Fields(plainEnvironment)})
}

func readUserConfig(call *adapters.ModelCall) (config userConfig, err error) {
	out := query(call, "debug", "config")
	if err := json.Unmarshal([]byte(out.Stdout), &config); err != nil {
		return config, fmt.Errorf("read its config: %w", common.NoAnswer(out))
	}
	return config, nil
}

// overrides returns the config for the call, on top of any that the user gives the same way.
func (c userConfig) overrides(call *adapters.ModelCall) (string, error) {
	config := map[string]any{}
	if err := json.Unmarshal([]byte(cmp.Or(call.Getenv(inlineConfig), "{}")), &config); err != nil || config == nil {
		return "", errors.New(inlineConfig + " is not a plain JSON object")
	}
	servers := map[string]any{}
	for name := range c.Servers {
		servers[name] = map[string]bool{"enabled": false}
	}
	config["mcp"] = servers
	config["snapshot"] = false
	config["share"] = "disabled"
	config["agent"] = map[string]any{adapters.PluginID: map[string]any{
		"mode": "primary", "prompt": call.System, "permission": map[string]string{"*": "deny"},
	}}
	text, err := json.Marshal(config)
	return string(text), err
}

// chooseModel returns "" if the user has left the choice to OpenCode. It looks for
// the provider first, since a run without a login says only "unexpected server error".
func (c userConfig) chooseModel(call *adapters.ModelCall) (string, error) {
	named := cmp.Or(call.Model, c.SmallModel)
	model := cmp.Or(named, c.Model, recentModel(call.User))
	if model == "" {
		return "", nil
	}
	provider, _, found := strings.Cut(model, "/")
	if !found {
		return "", fmt.Errorf("it names a model as PROVIDER/MODEL, which %q is not", model)
	}
	out := query(call, "models")
	if out.Err != nil {
		return "", fmt.Errorf("list its models: %w", out.Err)
	}
	available := strings.Fields(out.Stdout)
	if !slices.ContainsFunc(available, func(id string) bool { return strings.HasPrefix(id, provider+"/") }) {
		return "", fmt.Errorf("not logged in to %s, or only a plugin provides it", provider)
	}
	return cmp.Or(named, common.CheapModel(model, available)), nil
}

// recentModel returns the model that was last picked in the terminal, or "".
func recentModel(u adapters.User) string {
	const maxState = 1 << 20
	path := filepath.Join(u.Path("XDG_STATE_HOME", ".local/state"), "opencode", "model.json")
	text, _ := fsx.ReadText(path, maxState) // without it, none was picked
	state, _ := normalize.Decode(text)
	return textx.Join("/", state.Get("recent.0.providerID").String(), state.Get("recent.0.modelID").String())
}
