package claude

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:         historyFiles,
	SessionFiles:  sessionFiles,
	SubagentFiles: subagentFiles,
	Recognize:     isRecord,
	NewParser:     newParser,
}

func historyFiles(site adapters.Site) []string {
	return transcript.FilesBelow(transcript.Join(site.Dir, "projects"), ".jsonl")
}

func sessionFiles(site adapters.Site, id string) []string {
	return transcript.EachFolder(transcript.Join(site.Dir, "projects"), func(project string) []string {
		return transcript.Existing(filepath.Join(project, id+".jsonl"))
	})
}

func subagentFiles(path, id string) []string {
	return transcript.FilesBelow(filepath.Join(filepath.Dir(path), id, "subagents"), ".jsonl")
}

func isRecord(v normalize.Value) bool {
	switch v.Get("type").String() {
	case "user", "assistant":
		return v.Has("message.content")
	case "summary":
		return v.Has("leafUuid")
	case "file-history-snapshot":
		return v.Has("snapshot")
	case "queue-operation", "api-request-route", "attachment", "last-prompt":
		return v.Has("sessionId")
	}
	return false
}

// parser reads Claude Code's transcripts, in which a message has a line for
// each of its blocks.
type parser struct {
	*adapters.Reading
	byName map[[2]string]*thread // session and subagent
}

type thread struct {
	*transcript.Thread
	finished string // the message that ended the turn
	trigger  string // of the compaction whose summary comes next
	// command is a slash command. It is a prompt only if the model answers it.
	command transcript.Message
}

func newParser(r *adapters.Reading) adapters.Parser { return &parser{r, map[[2]string]*thread{}} }

func (c *parser) Record(v normalize.Value) {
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

func (c *parser) threadOf(v normalize.Value, at time.Time) *thread {
	name := [2]string{v.Get("sessionId").String(), ""}
	if v.Get("isSidechain").Bool() {
		name[1] = cmp.Or(v.Get("agentId").String(), "sidechain")
	}
	t, known := c.byName[name]
	if !known {
		t = &thread{Thread: transcript.NewThread(c.Reading, cmp.Or(name[0], transcript.Stem(c.Path)))}
		t.SubagentID, t.Nested, t.HookCallIDs, c.byName[name] = name[1], name[1] != "", true, t
	}
	t.Cwd = cmp.Or(v.Get("cwd").String(), t.Cwd)
	t.Branch = v.Get("gitBranch").String()
	if t.Branch == "HEAD" {
		t.Branch = ""
	}
	if !known && !t.Nested {
		t.Start(at, "")
	}
	return t
}

func (t *thread) user(v normalize.Value, at time.Time) {
	content, results := v.Get("message.content"), false
	for block := range content.Elements() {
		if block.Get("type").String() == "tool_result" {
			results = true
			t.Result(block.Get("tool_use_id").String(), "", at, func(tool *envelope.Tool) {
				readResult(tool, block, v)
			})
		}
	}
	if results || v.Get("isMeta").Bool() {
		return
	}
	text := transcript.OwnText(content, "<system-reminder>", "<ide_opened_file>", "<ide_selection>")
	id := cmp.Or(v.Get("uuid").String(), transcript.MadeUpID(at, text))
	begin := func() {
		turn := v.Get("promptId").String()
		t.Begin(cmp.Or(turn, id))
		t.Unique, t.finished, t.command = turn != "", "", transcript.Message{}
	}
	switch {
	case v.Get("isCompactSummary").Bool():
		t.Flush()
		t.Compacted(id, at, t.trigger, text)
	case transcript.StartsWithAny(text, "[Request interrupted by user"):
		if t.Open {
			t.End(at, envelope.Cancelled, envelope.Error{})
		}
	case transcript.StartsWithAny(text, "<command-name>", "<command-message>"):
		begin()
		name, _ := transcript.Element(text, "command-name")
		arguments, _ := transcript.Element(text, "command-args")
		t.command = transcript.Message{ID: id, At: at, Text: strings.TrimSpace(name + " " + arguments)}
	case transcript.StartsWithAny(text, "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>"):
		t.command = transcript.Message{}
	case transcript.StartsWithAny(text, "<task-notification>"):
		begin()
	case text != "" || content.Has("0.source"): // a prompt may be only an image
		begin()
		t.Ask(id, at, text)
	}
}

func (t *thread) assistant(v normalize.Value, at time.Time) {
	message := v.Get("message")
	id, model := cmp.Or(message.Get("id").String(), v.Get("uuid").String()), message.Get("model").String()
	if t.finished != "" && t.finished != id { // a Stop hook sent it back to work
		t.Flush()
	}
	if t.command.Text != "" {
		t.Ask(t.command.ID, t.command.At, t.command.Text)
		t.command = transcript.Message{}
	}
	t.finished = ""
	if model == "<synthetic>" {
		if v.Get("isApiErrorMessage").Bool() {
			t.FlushReply()
			t.End(at, envelope.Failed, envelope.Error{Type: v.Get("error").String(), Message: message.Get("content").Text()})
		}
		return
	}
	t.Routing.Model = model
	if t.Nested {
		t.AgentType = cmp.Or(v.Get("attributionAgent").String(), t.AgentType)
	}
	stop, content, usage := message.Get("stop_reason").String(), message.Get("content"), message.Get("usage")
	// Older versions give no reason, even for the last message.
	last := stop != "tool_use" && stop != "pause_turn"
	if last && stop != "" {
		t.finished = id
	}
	t.CountUsage(id, at, envelope.Usage{
		InputTokens: usage.Get("input_tokens").Count(), OutputTokens: usage.Get("output_tokens").Count(),
		CacheReadTokens: usage.Get("cache_read_input_tokens").Count(), CacheWriteTokens: usage.Get("cache_creation_input_tokens").Count(),
	})
	t.Blocks(id, at, content, last)
}

func readResult(tool *envelope.Tool, block, line normalize.Value) {
	if !block.Get("is_error").Bool() {
		detail := line.Get("toolUseResult")
		tool.Outcome = envelope.OK
		// The output of a change only repeats the change.
		if tool.Class == taxonomy.ClassWrite || tool.Class == taxonomy.ClassEdit {
			adapters.NoteOverwrite(tool, detail)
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
	case transcript.StartsWithAny(first, "[Request interrupted by user"), common.Outcome(denial) == envelope.Cancelled:
		tool.Outcome = envelope.Cancelled
	case denial != "", line.Get("permissionDecision.decision").String() == "reject":
		tool.Outcome = envelope.Denied
	default:
		traits.CorrectOutcome(tool)
	}
}
