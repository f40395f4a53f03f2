// Package gemini is the adapter for Gemini CLI.
package gemini

import (
	"cmp"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// New returns the adapter.
func New() *adapters.Adapter {
	return &adapters.Adapter{
		Name: "gemini",
		Events: []adapters.Event{
			{Name: "SessionStart", Kind: taxonomy.SessionStart, Translate: common.Reason},
			{Name: "BeforeAgent", Kind: taxonomy.PromptSubmit, Translate: prompt},
			{Name: "BeforeTool", Kind: taxonomy.ToolBefore, Translate: common.ToolCall},
			{Name: "AfterTool", Kind: taxonomy.ToolAfter, Translate: toolResult},
			{Name: "AfterAgent", Kind: taxonomy.TurnEnd, Translate: turnEnd},
			{Name: "PreCompress", Kind: taxonomy.CompactBefore, Translate: compress},
			{Name: "Notification", Kind: taxonomy.Notification, Translate: common.Notification},
			{Name: "SessionEnd", Kind: taxonomy.SessionEnd, Translate: common.Reason},
		},
		Noise: []string{"BeforeModel", "BeforeToolSelection", "AfterModel"},
		Fields: adapters.Fields{
			Event:      normalize.Sources{"hook_event_name"},
			Session:    normalize.Sources{"session_id", "sessionId", "$GEMINI_SESSION_ID"},
			Time:       normalize.Sources{"timestamp"},
			Cwd:        normalize.Sources{"cwd", "$GEMINI_CWD", "$GEMINI_PROJECT_DIR"},
			Transcript: normalize.Sources{"transcript_path"},
			Platform:   normalize.Sources{"=cli"},
			Source:     normalize.Sources{"source"},
			Model:      normalize.Sources{"model"},
			Headless:   runsInCI,
		},
		Trim:   func(p normalize.Value) normalize.Value { return p.Without("llm_request") },
		Inject: common.InjectNested("BeforeAgent"),
		Intake: adapters.Intake{
			AtFailure: true, AtStart: true, Keeps: adapters.KeepsForAWhile,
			NoticeAt: []string{"SessionStart", "BeforeAgent", "AfterAgent"},
		},
		Recognize:   recognize,
		Environment: []string{"GEMINI_SESSION_ID", "GEMINI_PROJECT_DIR"},
		Files:       fileTools,
		Deny:        deny,
		Timeout:     timeout,
		Wiring:      wiring,
		History:     history{},
		Terminal:    &terminal,
		Traits:      &traits,
	}
}

var terminal = adapters.Terminal{
	Program: "gemini",
	Resume:  []string{"--resume", "{id}"},
	Start:   []string{"--prompt-interactive", "{prompt}"},
}

var traits = adapters.Traits{
	Unwrap: unwrap,
	Refusals: []string{
		"[Operation Cancelled] Reason: User denied",
		"[Operation Cancelled] Reason: User did not allow",
		"Tool execution denied by policy",
		"Tool execution blocked",
	},
	HooksSkipRefusals: true,
	ResultsInHooks:    true,
	ResultsInHistory:  true,
	TellsOverwrites:   true,
	Replaced:          Replaced,
	ResultDetails:     "tool_response.returnDisplay",
	Provider:          "gcp.gemini",
	Hue:               3,
}

func recognize(p normalize.Value) bool {
	if p.Has("prompt_id") || p.Has("turn_id") {
		return false
	}
	return p.Has("hook_event_name") && p.Has("timestamp") && p.Has("transcript_path")
}

func deny(_ *adapters.Occurrence, reason string) []byte {
	return common.Reply(`{"decision":"deny","reason":%s}`, reason)
}

// prompt strips the text that SessionStart hooks injected, which a headless run
// puts before the first prompt. The host escapes any tag inside it.
func prompt(p normalize.Value, o *adapters.Occurrence) {
	common.Prompt(p, o)
	for strings.HasPrefix(o.Data.Prompt, "<hook_context>") {
		_, rest, closed := strings.Cut(o.Data.Prompt, "</hook_context>")
		if !closed {
			return
		}
		o.Data.Prompt = strings.TrimLeft(rest, "\r\n")
	}
}

func toolResult(p normalize.Value, o *adapters.Occurrence) {
	common.ToolCall(p, o)
	t, response := &o.Data.Tool, p.Get("tool_response")
	t.Output = cmp.Or(response.Get("llmContent").Text(), response.Text())
	if t.Class == taxonomy.ClassShell {
		t.Output, t.ExitCode = shellResult(t.Output)
	}
	adapters.FinishTool(t, normalize.Value{}, common.Message(response.Get("error")))
}

func turnEnd(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Response, o.Data.Outcome = p.Get("prompt_response").Text(), envelope.OK
}

// compress skips the automatic trigger, which fires before every model request
// whether or not anything is compressed.
func compress(p normalize.Value, o *adapters.Occurrence) {
	common.Compact(p, o)
	o.Skip = o.Data.Reason == "auto"
}

const hookContextStart = "\n\n<hook_context>"

// shellResult returns a command's own output, and its exit code if it failed.
func shellResult(text string) (output string, exitCode *int64) {
	// A transcript has what hooks told the model after the result.
	for strings.HasSuffix(text, "</hook_context>") && strings.Contains(text, hookContextStart) {
		text = text[:strings.LastIndex(text, hookContextStart)]
	}
	text = strings.TrimSuffix(strings.TrimPrefix(text, "<untrusted_context>\n"), "\n</untrusted_context>")
	for _, label := range [...]string{"Process Group PGID: ", "Background PIDs: ", "Exit Code: "} {
		if i := strings.LastIndexByte(text, '\n'); i >= 0 && strings.HasPrefix(text[i+1:], label) {
			text, exitCode = text[:i], common.ExitCodeAfter(text[i+1:], "Exit Code: ")
		}
	}
	if text == "Output: (empty)" {
		return "", exitCode
	}
	return strings.TrimPrefix(text, "Output: "), exitCode
}
