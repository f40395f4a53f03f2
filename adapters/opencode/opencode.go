// Package opencode is the adapter for OpenCode.
//
// A plugin hook's payload is {input, output}, and a bus event's is {id, type,
// properties}. A shim may add what it has had to remember, at the top level:
// directory, sessionID, parentID, turnID, headless, the command that a prompt was
// made of, and the turn's response and error.
package opencode

import (
	"cmp"
	"slices"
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
		Name: "opencode",
		Events: []adapters.Event{
			{Name: "session.created", Aliases: []string{"session.init"}, Kind: taxonomy.SessionStart, Translate: created},
			{Name: "chat.message", Aliases: []string{"message.build"}, Kind: taxonomy.PromptSubmit, Translate: prompt},
			{Name: "tool.execute.before", Kind: taxonomy.ToolBefore, Translate: toolCall},
			{Name: "tool.execute.after", Kind: taxonomy.ToolAfter, Translate: toolResult},
			{Name: "message.part.updated", Kind: taxonomy.ToolAfter, Translate: toolFailure},
			{Name: "permission.asked", Kind: taxonomy.PermissionRequest, Translate: permission},
			{Name: "experimental.text.complete", Kind: taxonomy.MessageAssistant, Translate: text},
			{Name: "session.idle", Aliases: []string{"response.complete"}, Kind: taxonomy.TurnEnd, Translate: turnEnd},
			{Name: "timer.background", Kind: taxonomy.SessionIdle},
			{Name: "session.error", Kind: taxonomy.Error, Translate: sessionError},
			{Name: "experimental.session.compacting", Kind: taxonomy.CompactBefore},
			{Name: "session.compacted", Kind: taxonomy.CompactAfter},
			{Name: "dispose", Aliases: []string{"session.deleted"}, Kind: taxonomy.SessionEnd},
		},
		Noise: []string{
			"session.status", "session.updated", "session.diff", "message.updated", "message.removed",
			"message.part.delta", "message.part.removed", "permission.ask", "permission.replied",
			"command.execute.before", "command.executed",
			"chat.params", "chat.headers", "shell.env", "experimental.chat.messages.transform",
			"experimental.chat.system.transform", "experimental.compaction.autocontinue", "file.edited",
			"file.watcher.updated", "todo.updated", "catalog.updated", "integration.updated", "reference.updated",
			"plugin.added", "(plugin loaded)",
		},
		Fields: adapters.Fields{
			Event: normalize.Sources{"type"},
			Session: normalize.Sources{
				"input.sessionID", "properties.sessionID", "properties.part.sessionID", "properties.info.id",
				"sessionID", "sessionId", "session_id", "$OPENCODE_SESSION_ID",
			},
			Turn:          normalize.Sources{"output.message.id", "turnID"},
			ParentSession: normalize.Sources{"properties.info.parentID", "parentID"},
			// Not the bus event's own id: that differs between two firings of one idle.
			EventID:  normalize.Sources{"input.partID", "properties.id"},
			Time:     normalize.Sources{"output.message.time.created", "properties.part.state.time.end"},
			Cwd:      normalize.Sources{"directory", "properties.info.directory", "cwd"},
			Platform: normalize.Sources{"=cli"},
			Model:    normalize.Sources{"output.message.model.modelID"},
			Profile:  normalize.Sources{"output.message.agent"},
		},
		Trim: func(p normalize.Value) normalize.Value {
			return p.Without("input.provider", "output.headers", "output.env", "output.messages", "output.system",
				"properties.error.data.responseHeaders")
		},
		Finish: markHeadless,
		Infer:  infer,
		Inject: common.InjectShim,
		Intake: adapters.Intake{
			AtFailure: true, System: true,
			NoticeAt: []string{"chat.message", "session.idle"},
		},
		Recognize:   recognize,
		Environment: []string{"OPENCODE", "OPENCODE_SESSION_ID"},
		Deny:        common.DenyShim,
		Timeout:     common.ShimTimeout,
		Wiring:      wiring,
		History:     history{},
		Model:       modelCaller{},
		Terminal:    &terminal,
		Traits:      &traits,
	}
}

var terminal = adapters.Terminal{
	Program: "opencode",
	Resume:  []string{"--session", "{id}"},
	Start:   []string{"--prompt", "{prompt}"},
}

var traits = adapters.Traits{
	Refusals: []string{
		"The user rejected permission",
		"The user has specified a rule which prevents",
	},
	RefusalFeedback:  refusalFeedback,
	Unwrap:           unwrap,
	ResultsInHooks:   true,
	ResultsInHistory: true,
	Replaced:         replaced,
	ResultDetails:    "output.metadata",
	Hue:              8,
}

func refusalFeedback(message string) string {
	_, words, _ := strings.Cut(message, "with the following feedback:")
	return words
}

func replaced(metadata normalize.Value) (old, diff string) {
	return metadata.Get("filediff.before").String(), metadata.Get("filediff.patch", "diff").String()
}

func recognize(p normalize.Value) bool {
	isBusEvent := p.Has("type") && p.Get("properties").IsObject()
	isPluginHook := p.Get("input").IsObject() && p.Get("output").IsObject()
	return isBusEvent || isPluginHook
}

// infer names a plugin hook, whose payload does not.
func infer(p normalize.Value) string {
	switch {
	case p.Has("input.tool") && p.Has("output.args"):
		return "tool.execute.before"
	case p.Has("input.tool"):
		return "tool.execute.after"
	case p.Has("output.parts"):
		return "chat.message"
	case p.Has("input.partID"):
		return "experimental.text.complete"
	case p.Has("input.provider"), p.Has("output.messages"), p.Has("output.system"), p.Has("output.env"):
		return "chat.params" // or another hook that is just as much noise
	}
	return ""
}

func created(p normalize.Value, o *adapters.Occurrence) {
	o.Time = p.Get("properties.info.time.created").Time()
	o.Data.Title = titleOf(p.Get("properties.info"))
}

func markHeadless(p normalize.Value, o *adapters.Occurrence) {
	o.Routing.Headless = p.Get("headless").Bool() || isHeadless(p.Get("properties.info"))
}

func prompt(p normalize.Value, o *adapters.Occurrence) {
	common.Prompt(p, o)
	parts := promptOf(slices.Collect(p.Get("output.parts").Elements()))
	o.Data.Prompt = cmp.Or(parts.Prompt, o.Data.Prompt)
	o.Data.Typed, o.Data.Generated = parts.Typed, parts.Generated
	if command := p.Get("command"); command.IsObject() {
		arguments := unquotePrompt(command.Get("arguments").String())
		o.Data.Typed = strings.TrimSpace("/" + command.Get("command").String() + " " + arguments)
	}
}

func toolCall(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Tool = adapters.Tool(p.Get("input.tool").String(), p.Get("input.callID").String(), p.Get("output.args", "input.args"))
}

func toolResult(p normalize.Value, o *adapters.Occurrence) {
	toolCall(p, o)
	o.Data.Tool.Output = common.Output(p.Get("output"))
	adapters.FinishTool(&o.Data.Tool, p.Get("output.metadata.exit"), "")
}

// toolFailure takes only failed and blocked calls, for which no hook fires.
func toolFailure(p normalize.Value, o *adapters.Occurrence) {
	part := p.Get("properties.part")
	state := part.Get("state")
	o.Skip = part.Get("type").String() != "tool" || state.Get("status").String() != "error"
	if o.Skip {
		return
	}
	o.Data.Tool = adapters.Tool(part.Get("tool").String(), part.Get("callID").String(), state.Get("input"))
	if start := state.Get("time.start").Count(); start > 0 {
		o.Data.Tool.DurationMS = max(state.Get("time.end").Count()-start, 0)
	}
	adapters.FinishTool(&o.Data.Tool, normalize.Value{}, cmp.Or(common.Message(state.Get("error")), "failed"))
}

func permission(p normalize.Value, o *adapters.Occurrence) {
	asked := p.Get("properties")
	o.Data.Tool = adapters.Tool(asked.Get("permission").String(), asked.Get("tool.callID").String(), asked.Get("metadata"))
	for pattern := range asked.Get("patterns").Elements() {
		o.Data.Message = strings.TrimPrefix(o.Data.Message+"\n"+pattern.String(), "\n")
	}
}

func text(p normalize.Value, o *adapters.Occurrence) { o.Data.Response = p.Get("output.text").Text() }

// turnEnd leaves the outcome open unless a shim, which saw the whole turn, sent it.
func turnEnd(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Response = p.Get("response", "text").Text()
	switch err := p.Get("error"); {
	case err.Get("name").String() == "MessageAbortedError":
		o.Data.Outcome = envelope.Cancelled
	case err.Exists():
		o.Data.Outcome, o.Data.Error = envelope.Failed, readError(err)
	case o.TurnID != "":
		o.Data.Outcome = envelope.OK
	}
}

func sessionError(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Error = readError(p.Get("properties.error"))
}

func readError(err normalize.Value) envelope.Error {
	return envelope.Error{Type: err.Get("name").String(), Message: common.Message(err)}
}
