package claude

import (
	"cmp"
	"errors"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/internal/textx"
)

// modelCaller asks through "claude -p".
type modelCaller struct{}

func (modelCaller) Program() string { return "claude" }

func (modelCaller) CallModel(call *adapters.ModelCall) (adapters.ModelReply, error) {
	system, err := call.WriteFile("system.md", call.System)
	if err != nil {
		return adapters.ModelReply{}, err
	}
	out := call.Run(adapters.HostCommand{
		Args: []string{
			"-p", "--model=" + cmp.Or(call.Model, "haiku"), "--system-prompt-file", system,
			"--output-format", "stream-json", "--verbose", // "json" changes its shape with the user's verbose setting
			"--safe-mode", // no hooks, plugins or CLAUDE.md; --bare would also drop the login
			"--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence", "--max-turns", "2",
		},
		Env:   []string{"CLAUDE_CODE_MAX_RETRIES=0", "MAX_THINKING_TOKENS=0"},
		Stdin: call.Prompt,
	})
	for line := range common.JSONLines(out.Stdout) {
		if line.Get("type").String() != "result" {
			continue
		}
		usage := line.Get("usage")
		reply := adapters.ModelReply{
			Text:         line.Get("result").String(),
			InputTokens:  common.Tokens(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
			OutputTokens: common.Tokens(usage, "output_tokens"),
		}
		// The subtype is "success" even when the user is logged out.
		if line.Get("is_error").Bool() {
			message := cmp.Or(reply.Text, line.Get("subtype").String())
			return reply, errors.New(textx.Join(" ", line.Get("api_error_status").String(), message))
		}
		return reply, nil
	}
	return adapters.ModelReply{}, common.NoAnswer(out)
}
