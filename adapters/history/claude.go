package history

import (
	"cmp"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/internal/common"
	"github.com/hookledger/hookledger/adapters/toolresult"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

func isClaude(v normalize.Value) bool {
	switch v.Get("type").String() {
	case "user", "assistant":
		return v.Get("message").IsObject()
	case "summary":
		return v.Has("leafUuid")
	case "file-history-snapshot":
		return v.Has("snapshot")
	case "queue-operation", "api-request-route", "attachment", "last-prompt":
		return v.Has("sessionId")
	}
	return false
}

// claude reads Claude Code's transcripts, in which a message has a line for
// each of its blocks.
type claude struct {
	*reading
	byName map[[2]string]*claudeThread // session and subagent
}

type claudeThread struct {
	*thread
	finished string // the message that ended the turn
	trigger  string // of the compaction whose summary comes next
	// command is a slash command. It is a prompt only if the model answers it.
	command reply
}

func newClaude(r *reading) parser { return &claude{r, map[[2]string]*claudeThread{}} }

func (c *claude) record(v normalize.Value) {
	kind := v.Get("type").String()
	if kind != "user" && kind != "assistant" && kind != "system" {
		return
	}
	at := v.Get("timestamp").Time()
	switch t := c.threadOf(v, at); kind {
	case "user":
		t.user(v, at)
	case "assistant":
		t.assistant(v, at)
	default:
		t.trigger = cmp.Or(v.Get("compactMetadata.trigger").String(), t.trigger)
	}
}

func (c *claude) threadOf(v normalize.Value, at time.Time) *claudeThread {
	name := [2]string{v.Get("sessionId").String(), ""}
	if v.Get("isSidechain").Bool() {
		name[1] = cmp.Or(v.Get("agentId").String(), "sidechain")
	}
	t, known := c.byName[name]
	if !known {
		t = &claudeThread{thread: c.newThread(cmp.Or(name[0], stem(c.path)))}
		t.SubagentID, t.nested, t.hookCalls, c.byName[name] = name[1], name[1] != "", true, t
	}
	t.Cwd = cmp.Or(v.Get("cwd").String(), t.Cwd)
	t.Branch = v.Get("gitBranch").String()
	if t.Branch == "HEAD" {
		t.Branch = ""
	}
	if !known && !t.nested {
		t.start(at, "")
	}
	return t
}

func (t *claudeThread) user(v normalize.Value, at time.Time) {
	content, results := v.Get("message.content"), false
	for block := range content.Elements() {
		if block.Get("type").String() == "tool_result" {
			results = true
			t.result(block.Get("tool_use_id").String(), "", at, func(tool *envelope.Tool) {
				claudeResult(tool, block, v)
			})
		}
	}
	if results || v.Get("isMeta").Bool() {
		return
	}
	text := ownText(content, "<system-reminder>", "<ide_opened_file>", "<ide_selection>")
	id := cmp.Or(v.Get("uuid").String(), madeUpID(at, text))
	begin := func() {
		turn := v.Get("promptId").String()
		t.begin(cmp.Or(turn, id))
		t.Unique, t.finished, t.command = turn != "", "", reply{}
	}
	switch {
	case v.Get("isCompactSummary").Bool():
		t.pause()
		t.compacted(id, at, t.trigger, text)
	case startsWithAny(text, "[Request interrupted by user"):
		if t.open {
			t.end(at, envelope.Cancelled, envelope.Error{})
		}
	case startsWithAny(text, "<command-name>", "<command-message>"):
		begin()
		name, _ := element(text, "command-name")
		arguments, _ := element(text, "command-args")
		t.command = reply{id: id, at: at, text: strings.TrimSpace(name + " " + arguments)}
	case startsWithAny(text, "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>"):
		t.command = reply{}
	case startsWithAny(text, "<task-notification>"):
		begin()
	case text != "" || content.Has("0.source"): // a prompt may be only an image
		begin()
		t.ask(id, at, text)
	}
}

func (t *claudeThread) assistant(v normalize.Value, at time.Time) {
	message := v.Get("message")
	id, model := cmp.Or(message.Get("id").String(), v.Get("uuid").String()), message.Get("model").String()
	if t.finished != "" && t.finished != id { // a Stop hook sent it back to work
		t.pause()
	}
	if t.command.text != "" {
		t.ask(t.command.id, t.command.at, t.command.text)
		t.command = reply{}
	}
	t.finished = ""
	if model == "<synthetic>" {
		if v.Get("isApiErrorMessage").Bool() {
			t.aside()
			t.end(at, envelope.Failed, envelope.Error{Type: v.Get("error").String(), Message: message.Get("content").Text()})
		}
		return
	}
	t.Routing.Model = model
	if t.nested {
		t.agentType = cmp.Or(v.Get("attributionAgent").String(), t.agentType)
	}
	stop, content, usage := message.Get("stop_reason").String(), message.Get("content"), message.Get("usage")
	// Older versions give no reason, even for the last message.
	last := stop != "tool_use" && stop != "pause_turn"
	if last && stop != "" {
		t.finished = id
	}
	t.spend(id, at, envelope.Usage{
		InputTokens: usage.Get("input_tokens").Count(), OutputTokens: usage.Get("output_tokens").Count(),
		CacheReadTokens: usage.Get("cache_read_input_tokens").Count(), CacheWriteTokens: usage.Get("cache_creation_input_tokens").Count(),
	})
	t.blocks(id, at, content, last)
}

// blocks takes an assistant message's content: text, and tool calls as Claude or Pi spell them.
func (t *thread) blocks(id string, at time.Time, content normalize.Value, last bool) {
	t.say(id, at, content.Text(), last)
	for block := range content.Elements() {
		if kind := block.Get("type").String(); kind == "tool_use" || kind == "toolCall" {
			t.call(id, at, adapters.Tool(block.Get("name").String(), block.Get("id").String(), block.Get("input", "arguments")))
		}
	}
}

func claudeResult(tool *envelope.Tool, block, line normalize.Value) {
	if !block.Get("is_error").Bool() {
		detail := line.Get("toolUseResult")
		tool.Outcome = envelope.OK
		// The output of a change only repeats the change.
		if tool.Class == taxonomy.ClassWrite || tool.Class == taxonomy.ClassEdit {
			toolresult.NoteOverwrite(tool, detail)
			return
		}
		if !detail.Exists() || detail.Get("type").String() == "image" {
			detail = block.Get("content")
		}
		tool.Output = common.Output(detail)
		if detail.Get("interrupted").Bool() {
			common.Stopped(tool, envelope.Cancelled)
		}
		return
	}
	text := block.Get("content").Text()
	tool.Outcome, tool.Error = envelope.Failed, cmp.Or(text, "failed")
	denial := line.Get("toolDenialKind").String() // older versions have only the words
	switch first, rest, _ := strings.Cut(text, "\n"); {
	case strings.HasPrefix(first, "Exit code "):
		tool.ExitCode, tool.Output = common.ExitCodeAfter(first, "Exit code "), rest
	case startsWithAny(first, "[Request interrupted by user"), common.Outcome(denial) == envelope.Cancelled:
		tool.Outcome = envelope.Cancelled
	case denial != "", line.Get("permissionDecision.decision").String() == "reject":
		tool.Outcome = envelope.Denied
	default:
		toolresult.Correct("claude", tool)
	}
}
