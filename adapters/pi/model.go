package pi

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

// modelCaller asks through "pi -p".
type modelCaller struct{}

func (modelCaller) Program() string { return "pi" }

const plainFlags = "--no-extensions --no-mcp --no-skills --no-prompt-templates --no-context-files --no-approve --no-session"

func (modelCaller) CallModel(call *adapters.ModelCall) (adapters.ModelReply, error) {
	model, err := chooseModel(call)
	if err != nil {
		return adapters.ModelReply{}, err
	}
	system, err := call.WriteFile("system.md", call.System)
	if err != nil {
		return adapters.ModelReply{}, err
	}
	// Naming a file to append keeps the user's APPEND_SYSTEM.md out.
	nothing, err := call.WriteFile("append.md", "")
	if err != nil {
		return adapters.ModelReply{}, err
	}
	args := append(strings.Fields(plainFlags),
		"-p", "--mode", "json", "--no-tools", "--thinking", "off", "--system-prompt", system, "--append-system-prompt", nothing)
	if model != "" {
		args = append(args, "--model", model)
	}
	startsRetrying := func(line string) bool { return strings.HasPrefix(line, `{"type":"auto_retry_start"`) }
	return readAnswer(call.Run(adapters.HostCommand{Args: args, Stdin: call.Prompt, StopAt: startsRetrying}))
}

// readAnswer goes by the last message, since Pi exits 0 after a 401 or a 429.
func readAnswer(out adapters.HostOutput) (adapters.ModelReply, error) {
	var last normalize.Value
	for line := range common.JSONLines(out.Stdout) {
		if line.Get("type").String() == "message_end" && line.Get("message.role").String() == "assistant" {
			last = line.Get("message")
		}
	}
	if !last.Exists() {
		return adapters.ModelReply{}, common.NoAnswer(out)
	}
	reply := adapters.ModelReply{
		InputTokens:  common.Tokens(last, "usage.input", "usage.cacheRead", "usage.cacheWrite"),
		OutputTokens: common.Tokens(last, "usage.output"),
	}
	if reason := last.Get("stopReason").String(); reason == "error" || reason == "aborted" {
		return reply, errors.New(cmp.Or(last.Get("errorMessage").String(), reason))
	}
	for block := range last.Get("content").Elements() {
		if block.Get("type").String() == "text" {
			reply.Text += block.Get("text").String()
		}
	}
	return reply, nil
}

// chooseModel returns the cheap model of the user's default provider, or "" if they
// have left the choice to Pi. Were that provider missing, Pi would silently take another.
func chooseModel(call *adapters.ModelCall) (string, error) {
	if call.Model != "" {
		return call.Model, nil
	}
	const maxSettings = 1 << 20
	text, _ := fsx.ReadText(filepath.Join(call.Dir, "settings.json"), maxSettings) // without them, Pi has no default either
	settings, _ := normalize.Decode(text)
	provider, own := settings.Get("defaultProvider").String(), settings.Get("defaultModel").String()
	if provider == "" || own == "" {
		return "", nil
	}
	out := call.Run(adapters.HostCommand{Args: append(strings.Fields(plainFlags), "--list-models")})
	if out.Err != nil {
		return "", fmt.Errorf("list its models: %w", out.Err)
	}
	var available []string
	for row := range strings.Lines(out.Stdout + out.Stderr) {
		columns := strings.Fields(row)
		if len(columns) > 1 && columns[0] == provider {
			available = append(available, columns[1])
		}
	}
	if len(available) == 0 {
		return "", fmt.Errorf("not logged in to %s, or only an extension provides it", provider)
	}
	return provider + "/" + common.CheapModel(own, available), nil
}
