package qwen

import (
	"cmp"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// newTool is adapters.Tool, with the tools that only Qwen has.
func newTool(name, callID string, input normalize.Value) envelope.Tool {
	if name == "tool_call" && input.Has("name") { // the way to a tool that is not listed up front
		name, input = input.Get("name").String(), input.Get("arguments")
	}
	switch name {
	case "notebook_edit":
		return adapters.ToolOfClass(taxonomy.ClassEdit, name, callID, input)
	case "exec": // JavaScript, whose calls have events of their own
		return adapters.ToolOfClass(taxonomy.ClassOther, name, callID, input)
	}
	return adapters.Tool(name, callID, input)
}

// toolCall prefers the model's id for the call, which the transcript has too.
func toolCall(p normalize.Value, o *adapters.Occurrence) {
	callID := cmp.Or(p.Get("tool_call_id").String(), p.Get("tool_use_id").String())
	o.Data.Tool = newTool(p.Get("tool_name").String(), callID, p.Get("tool_input"))
}

func toolResult(p normalize.Value, o *adapters.Occurrence) {
	toolCall(p, o)
	o.Data.Tool.DurationMS = p.Get("duration_ms").Count()
	finishTool(&o.Data.Tool, p.Get("tool_response.llmContent").Text(), "")
}

func toolFailure(p normalize.Value, o *adapters.Occurrence) {
	toolCall(p, o)
	t := &o.Data.Tool
	t.DurationMS = p.Get("duration_ms").Count()
	finishTool(t, "", cmp.Or(common.Message(p.Get("error")), "failed"))
	if p.Get("is_interrupt").Bool() {
		common.Stopped(t, envelope.Cancelled)
	}
}

// finishTool records a call's output or its failure, as the model was told them.
func finishTool(t *envelope.Tool, output, failure string) {
	t.Output = output
	if t.Class == taxonomy.ClassShell {
		if own, exitCode, ok := cutShellReport(cmp.Or(failure, output), t.Command); ok {
			t.Output, t.ExitCode = own, exitCode
			if exitCode != nil && *exitCode != 0 {
				failure = "" // the exit code says it
			}
		}
	}
	adapters.FinishTool(t, normalize.Value{}, failure)
}

// cutShellReport takes a command's own output and its exit code out of the
// labelled lines that Qwen puts round them.
func cutShellReport(report, command string) (output string, exitCode *int64, ok bool) {
	rest, ok := strings.CutPrefix(report, "Command: ")
	if !ok {
		return "", nil, false
	}
	// The command may hold a label itself.
	_, rest, _ = strings.Cut(strings.TrimPrefix(rest, command), "\nOutput: ")
	exitAt := strings.LastIndex(rest, "\nExit Code: ")
	errorAt := strings.LastIndex(rest[:max(exitAt, 0)], "\nError: ")
	if errorAt < 0 {
		return "", nil, false
	}
	output = rest[:errorAt]
	if output == "(empty)" {
		output = ""
	}
	return output, common.ExitCodeAfter(rest[exitAt:], "Exit Code: "), true
}
