package qwen

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:         historyFiles,
	SessionFiles:  sessionFiles,
	SubagentFiles: subagentFiles,
	Recognize:     func(v normalize.Value) bool { return isRecord(v) || isEarlyChat(v) },
	Claims:        claims,
	NewParser:     newParser,
}

func projectsDir(site adapters.Site) string {
	if site.Dir == "" {
		return ""
	}
	return filepath.Join(site.Path("QWEN_RUNTIME_DIR", site.Dir), "projects")
}

func historyFiles(site adapters.Site) []string {
	paths := transcript.EachFolder(projectsDir(site), func(project string) []string {
		chats := transcript.FilesBelow(filepath.Join(project, "chats"), ".jsonl")
		return append(chats, transcript.FilesBelow(filepath.Join(project, "subagents"), ".jsonl")...)
	})
	return append(paths, earlyFiles(site)...)
}

func sessionFiles(site adapters.Site, id string) []string {
	return transcript.EachFolder(projectsDir(site), func(project string) []string {
		return transcript.Existing(filepath.Join(project, "chats", id+".jsonl"))
	})
}

func subagentFiles(path, id string) []string {
	project := filepath.Dir(filepath.Dir(path))
	return transcript.FilesIn(filepath.Join(project, "subagents", id), ".jsonl")
}

func isRecord(v normalize.Value) bool {
	hasBody := v.Get("message.parts").IsArray() || v.Has("systemPayload")
	return hasBody && v.Has("sessionId") && v.Has("uuid")
}

// knownSubtypes are those of Qwen Code 0.24. Most are its own bookkeeping.
var knownSubtypes = [...]string{
	"", "agent_bootstrap", "agent_launch_prompt", "agent_retry", "agent_session_ready", "at_command", "attribution_snapshot",
	"background_task_completed", "branch_checkpoint", "chat_compression", "cron", "custom_title", "file_history_snapshot",
	"goal_runtime", "goal_state", "goal_turn_end", "managed_session_commit_v1", "managed_session_event_v1",
	"managed_session_header_v1", "mid_turn_user_message", "notification", "omni_recall", "parent_session", "realtime_message",
	"rewind", "session_artifact_event", "session_artifact_snapshot", "session_model", "session_source",
	"session_sources_snapshot", "slash_command", "turn_result", "ui_telemetry", "user_text_elements",
}

func isKnown(kind, subtype string) bool {
	knownKind := slices.Contains([]string{"user", "assistant", "tool_result", "system"}, kind)
	return knownKind && slices.Contains(knownSubtypes[:], subtype)
}

// parser reads one chat, or one subagent's part in it. The records form a tree,
// but every branch did happen, so they are read in the order written.
type parser struct {
	*transcript.Thread // nil until the first record
	reading            *adapters.Reading

	// failure is the model's latest error. It ends the turn unless a retry succeeds.
	failure  envelope.Error
	failedAt time.Time

	forkedFrom   string
	sideRequests []sideRequest
}

func newParser(r *adapters.Reading) adapters.Parser { return &parser{reading: r} }

func (p *parser) Finish() {
	if p.Thread != nil && !p.awaitsModel() {
		p.countSideRequests(envelope.Usage{})
	}
	p.endIfFailed()
	p.reading.Finish()
}

func (p *parser) Record(v normalize.Value) {
	if p.Thread == nil && isEarlyChat(v) {
		readEarlyChat(p.reading, v)
		return
	}
	kind, subtype := v.Get("type").String(), v.Get("subtype").String()
	if !isKnown(kind, subtype) {
		p.reading.Unknown(strings.TrimSuffix(kind+"/"+subtype, "/"))
	}
	if !isRecord(v) {
		return
	}
	// A fork starts with a copy of its parent's records.
	if v.Has("forkedFrom") {
		p.reading.Keep("fork")
		p.forkedFrom = v.Get("forkedFrom.sessionId").String()
		return
	}
	id, at := v.Get("uuid").String(), v.Get("timestamp").Time()
	p.locate(v, at)
	if kind != "system" {
		p.countSideRequests(usageOf(v.Get("usageMetadata")))
	}
	switch kind {
	case "user":
		p.user(v, id, at)
	case "assistant":
		p.assistant(v, id, at)
	case "tool_result":
		p.results(v, at)
	case "system":
		p.system(v, id, at)
	}
}

// locate takes what every record says of its place, and starts the thread at the first.
func (p *parser) locate(v normalize.Value, at time.Time) {
	isFirst := p.Thread == nil
	if isFirst {
		p.reading.Keep("first")
		p.Thread = transcript.NewThread(p.reading, v.Get("sessionId").String())
		p.Nested, p.ForkedFrom = v.Get("isSidechain").Bool(), p.forkedFrom
	}
	p.Cwd, p.Branch = cmp.Or(v.Get("cwd").String(), p.Cwd), v.Get("gitBranch").String()
	if p.Branch == "HEAD" {
		p.Branch = ""
	}
	if v.Get("subtype").String() == "session_source" {
		p.reading.Keep("source")
		setSource(&p.Routing, v.Get("systemPayload.sourceType").String())
	}
	switch {
	case isFirst && p.Nested:
		p.SubagentID, p.AgentType = v.Get("agentId").String(), v.Get("agentName").String()
	case isFirst:
		p.Start(at, "")
	}
}

func (p *parser) user(v normalize.Value, id string, at time.Time) {
	p.endIfFailed()
	text := transcript.OwnText(v.Get("message.parts"), "<qwen:", "<system-reminder>")
	if v.Get("systemPayload.hookContext").IsString() {
		text = cmp.Or(v.Get("systemPayload.displayText").String(), text) // as it was typed
	}
	switch v.Get("subtype").String() {
	case "", "mid_turn_user_message":
		p.Begin(id)
		p.AskAs(id, at, envelope.Data{Prompt: text, Typed: v.Get("systemPayload.displayText").String()})
	default: // a timer, a notification or a goal has set the model to work
		p.Begin(id)
	}
}

func (p *parser) assistant(v normalize.Value, id string, at time.Time) {
	p.failure = envelope.Error{}
	p.Routing.Model = cmp.Or(v.Get("model").String(), p.Routing.Model)
	p.CountUsage(id, at, usageOf(v.Get("usageMetadata")))
	parts := v.Get("message.parts")
	var text strings.Builder
	for part := range parts.Elements() {
		if !part.Get("thought").Bool() {
			text.WriteString(part.Get("text").String())
		}
	}
	p.Say(id, at, text.String(), true)
	for part := range parts.Elements() {
		if call := part.Get("functionCall"); call.Exists() {
			p.Call(id, at, newTool(call.Get("name").String(), call.Get("id").String(), call.Get("args")))
		}
	}
}

// usageOf reads the counts of a message, or of a request in the telemetry.
func usageOf(counts normalize.Value) envelope.Usage {
	input := counts.Get("promptTokenCount", "input_token_count").Count()
	output := counts.Get("candidatesTokenCount", "output_token_count").Count()
	// Only the total shows whether this provider counts reasoning as output.
	if input+output != counts.Get("totalTokenCount", "total_token_count").Count() {
		output += counts.Get("thoughtsTokenCount", "thoughts_token_count").Count()
	}
	cached := counts.Get("cachedContentTokenCount", "cached_content_token_count").Count()
	return transcript.WithoutCached(envelope.Usage{InputTokens: input, OutputTokens: output, CacheReadTokens: cached})
}

func (p *parser) results(v normalize.Value, at time.Time) {
	for part := range v.Get("message.parts").Elements() {
		result := part.Get("functionResponse")
		if result.Exists() {
			p.Result(result.Get("id").String(), result.Get("name").String(), at, func(t *envelope.Tool) {
				readResult(t, result.Get("response"), v.Get("toolCallResult"))
			})
		}
	}
}

func readResult(t *envelope.Tool, response, details normalize.Value) {
	finishTool(t, response.Get("output").Text(), common.Message(response.Get("error")))
	switch {
	case details.Get("errorType").String() == "execution_denied":
		common.Stopped(t, envelope.Denied)
	case details.Get("status").String() == "cancelled":
		common.Stopped(t, envelope.Cancelled)
	}
	traits.CorrectOutcome(t)
	traits.NoteOverwrite(t, details.Get("resultDisplay"))
}

func (p *parser) system(v normalize.Value, id string, at time.Time) {
	payload := v.Get("systemPayload")
	if v.Get("subtype").String() == "chat_compression" {
		p.countSideRequests(envelope.Usage{})
		p.Flush()
		summary, _, _ := strings.Cut(payload.Get("compressedHistory.0.parts").Text(), "\n\nResume the prior task")
		p.Compacted(id, at, payload.Get("info.triggerReason").String(), summary)
		return
	}
	event := payload.Get("uiEvent")
	p.noteSideRequest(id, at, event)
	// While a call runs, or after the reply, an error is that of a subagent or a side request.
	if p.awaitsModel() && event.Has("error_message") && event.Has("auth_type") {
		p.failure = envelope.Error{Type: event.Get("error_type").String(), Message: event.Get("error_message").String()}
		p.failedAt = at
	}
}

func (p *parser) awaitsModel() bool { return p.Open && len(p.Calls) == 0 && !p.Reply.Last }

func (p *parser) endIfFailed() {
	if p.failure != (envelope.Error{}) {
		p.End(p.failedAt, envelope.Failed, p.failure)
		p.failure = envelope.Error{}
	}
}
