package codex

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:     historyFiles,
	Recognize: isRecord,
	NewParser: newParser,
}

func historyFiles(site adapters.Site) (paths []string) {
	for _, folder := range [...]string{"sessions", "archived_sessions"} {
		paths = append(paths, transcript.FilesBelow(transcript.Join(site.Dir, folder), ".jsonl", ".jsonl.zst")...)
	}
	return paths
}

func isRecord(v normalize.Value) bool {
	kind := v.Get("type").String()
	known := kind == "session_meta" || kind == "event_msg" || kind == "response_item"
	return known && v.Get("payload").IsObject()
}

// parser reads Codex's rollouts. Its items are what the hooks see. The model's raw
// traffic adds the calls that have no item, which in older versions is all of them.
type parser struct {
	*transcript.Thread
	id string // the thread's own, which differs from the session's in a subagent

	asked    string          // the latest prompt, which older and newer records may both hold
	done     map[string]bool // the calls of this turn that have their result
	failure  envelope.Error
	itemized bool  // each response has a token_usage_record
	total    int64 // tokens so far, which older versions repeat
}

func newParser(r *adapters.Reading) adapters.Parser {
	// A rollout that has lost its first line still has its id at the end of its name.
	name := transcript.Stem(r.Path)
	c := &parser{Thread: transcript.NewThread(r, name[max(len(name)-36, 0):]), done: map[string]bool{}}
	c.HookCallIDs = true
	return c
}

func (c *parser) Finish() {
	if !c.Reply.Last { // only the next record will show whether it is the turn's reply
		c.Reply = transcript.Message{}
	}
	c.Reading.Finish()
}

func (c *parser) Record(v normalize.Value) {
	at, p := v.Get("timestamp").Time(), v.Get("payload")
	kind := v.Get("type").String()
	if kind == "event_msg" || kind == "token_usage_record" {
		// A fork starts with a copy of its parent's records.
		if id := p.Get("thread_id").String(); id != "" && c.id != "" && id != c.id {
			c.Open = false
			return
		}
	}
	switch kind {
	case "session_meta":
		c.meta(p, at)
	case "turn_context":
		c.Reading.Keep(kind)
		c.Cwd, c.Routing.Model = cmp.Or(p.Get("cwd").String(), c.Cwd), p.Get("model").String()
	case "event_msg":
		c.event(p, at)
	case "response_item":
		c.traffic(p, at)
	case "token_usage_record":
		c.Reading.Keep("usage")
		c.itemized = true
		c.tokens(p.Get("response_id").String(), at, p.Get("usage"))
	case "compacted":
		c.Compacted(v.Get("timestamp").String(), at, "", p.Get("message").Text())
	}
}

func (c *parser) meta(p normalize.Value, at time.Time) {
	if c.id != "" {
		return
	}
	c.Reading.Keep("meta")
	c.id, c.Cwd, c.Branch = p.Get("id", "session_id").String(), p.Get("cwd").String(), p.Get("git.branch").String()
	spawn := p.Get("source.subagent.thread_spawn")
	c.SessionID = cmp.Or(p.Get("session_id", "parent_thread_id").String(), spawn.Get("parent_thread_id").String(), c.id, c.SessionID)
	c.Nested = c.id != "" && c.SessionID != c.id
	if c.Nested {
		c.SubagentID, c.AgentType = c.id, cmp.Or(spawn.Get("agent_role").String(), "default")
	} else {
		c.Start(cmp.Or(p.Get("timestamp").Time(), at), "")
	}
}

func (c *parser) event(p normalize.Value, at time.Time) {
	switch p.Get("type").String() {
	case "task_started":
		c.newTurn(p.Get("turn_id").String(), at)
	case "user_message":
		c.userMessage("", p, at, p.Get("message").Text())
	case "agent_message":
		c.agentMessage("", at, p.Get("message").Text())
	case "item_completed":
		c.item(p, at)
	case "token_count":
		if total := p.Get("info.total_token_usage.total_tokens"); !c.itemized && total.Exists() && total.Count() != c.total {
			c.Reading.Keep("usage")
			c.total = total.Count()
			if c.Open {
				c.tokens(total.String(), at, p.Get("info.last_token_usage"))
			}
		}
	case "error":
		c.failure.Message = p.Get("message").String()
	case "task_complete":
		c.complete(p, at)
	case "turn_aborted":
		if c.Open {
			c.End(at, envelope.Cancelled, envelope.Error{})
		}
	}
}

func (c *parser) newTurn(id string, at time.Time) {
	c.Begin(cmp.Or(id, transcript.MadeUpID(at, "")))
	c.Unique, c.asked, c.failure = id != "", "", envelope.Error{}
	clear(c.done)
}

func (c *parser) userMessage(id string, p normalize.Value, at time.Time, text string) {
	turn := p.Get("turn_id").String()
	namesNewTurn := turn != "" && turn != c.TurnID
	startsUnnamedTurn := !c.Unique && (c.asked != "" || !c.Open)
	if namesNewTurn || startsUnnamedTurn {
		c.newTurn(turn, at)
	}
	if text != c.asked {
		c.FlushReply()
		c.Ask(id, at, text)
		c.asked = text
	}
}

func (c *parser) agentMessage(id string, at time.Time, text string) {
	if text != c.Reply.Text {
		c.Say(id, at, text, !c.Unique) // turns without ids have no marked end either
	}
}

func (c *parser) complete(p normalize.Value, at time.Time) {
	if !c.Open {
		return
	}
	c.agentMessage("", at, p.Get("last_agent_message").Text())
	c.failure.Message = cmp.Or(common.Message(p.Get("error")), c.failure.Message)
	if c.failure.Message != "" && (c.Reply.Text == "" || p.Get("error").Exists()) {
		c.End(at, envelope.Failed, c.failure)
	} else {
		c.End(at, envelope.OK, envelope.Error{})
	}
}

func (c *parser) tokens(id string, at time.Time, usage normalize.Value) {
	c.CountUsage(id, at, transcript.WithoutCached(envelope.Usage{
		InputTokens: usage.Get("input_tokens").Count(), OutputTokens: usage.Get("output_tokens").Count(),
		CacheReadTokens: usage.Get("cached_input_tokens").Count(), CacheWriteTokens: usage.Get("cache_write_input_tokens").Count(),
	}))
	c.FlushUsage()
}

func (c *parser) item(p normalize.Value, at time.Time) {
	item := p.Get("item")
	id := item.Get("id").String()
	var tool envelope.Tool
	switch item.Get("type").String() {
	case "UserMessage":
		c.userMessage(id, p, at, item.Get("content").Text())
		return
	case "AgentMessage":
		c.agentMessage(id, at, item.Get("content").Text())
		return
	case "CommandExecution":
		tool = commandTool(id, item)
		if dir := c.Reading.FilePath(item.Get("cwd").String()); dir != c.Cwd {
			tool.Dir = dir
		}
	case "FileChange":
		tool = patchTool(id, item.Get("changes"))
	case "McpToolCall":
		tool = adapters.Tool("mcp__"+item.Get("server").String()+"__"+item.Get("tool").String(), id, item.Get("arguments"))
	default:
		return
	}
	if _, called := c.Calls[id]; !called && !c.done[id] {
		c.Call(id, cmp.Or(p.Get("started_at_ms").Time(), at), tool)
	}
	c.done[id] = true
	c.Result(id, tool.Name, at, func(t *envelope.Tool) { readResult(t, item) })
}

func readResult(t *envelope.Tool, item normalize.Value) {
	t.Output = cmp.Or(item.Get("aggregated_output").String(), common.Output(item.Get("result")))
	if t.Output == "" && item.Has("stdout") {
		t.Output = common.Output(item)
	}
	t.DurationMS = item.Get("duration.secs").Count()*1000 + item.Get("duration.nanos").Count()/1e6
	adapters.FinishTool(t, item.Get("exit_code"), common.Message(item.Get("error")))
	if status := item.Get("status").String(); status == "declined" {
		common.Stopped(t, envelope.Denied)
	} else if status == "failed" {
		common.Stopped(t, envelope.Failed)
	}
}

// traffic reads a record of what went to and from the model.
func (c *parser) traffic(p normalize.Value, at time.Time) {
	id := p.Get("call_id").String()
	switch p.Get("type").String() {
	case "agent_message": // the task itself is encrypted
		if c.Nested && c.Open && c.asked == "" {
			c.Ask(c.TurnID, at, "")
			c.asked = c.TurnID
		}
	case "function_call", "custom_tool_call":
		c.FlushReply()
		name, input := p.Get("namespace").String(), p.Get("arguments", "input").Unwrap()
		name = strings.TrimPrefix(name, "functions") + p.Get("name").String()
		if name == "exec" || name == "wait" || !c.Open {
			return // code mode's script, whose calls have items
		}
		tool := adapters.Tool(name, id, input)
		if tool.Class == taxonomy.ClassShell {
			tool.Name, tool.Command = "Bash", commandTool(id, input).Command
		}
		c.Call(id, at, tool)
	case "function_call_output", "custom_tool_call_output":
		// A command that is still running gets its item when it ends.
		head, _, _ := strings.Cut(p.Get("output").Text(), "\nOutput:")
		if made, called := c.Calls[id]; called && (made.Tool.Command == "" || !strings.Contains(head, "Process running")) {
			c.done[id] = true
			c.Result(id, "", at, func(t *envelope.Tool) { readOutput(t, p.Get("output")) })
		}
	}
}

// readOutput reads a result as the model got it.
func readOutput(t *envelope.Tool, output normalize.Value) {
	wrapped := output.Unwrap()
	t.Output = output.Text()
	if wrapped.Has("metadata") {
		t.Output = wrapped.Get("output").Text()
	}
	if head, rest, ok := strings.Cut(t.Output, "\nOutput:\n"); ok && strings.Contains(head, "Wall time") {
		t.Output, t.ExitCode = rest, cmp.Or(common.ExitCodeAfter(head, "Exit code: "), common.ExitCodeAfter(head, "exited with code "))
	}
	adapters.FinishTool(t, wrapped.Get("metadata.exit_code"), "")
	if transcript.StartsWithAny(t.Output, "Command blocked by", "Tool call blocked by") {
		t.Output, t.Error, t.Outcome = "", t.Output, envelope.Denied
	} else if t.Class == taxonomy.ClassShell && t.ExitCode == nil {
		t.Outcome = "" // nothing says how it went
	}
}

// commandTool takes a command out of the shell that Codex runs it in.
func commandTool(id string, holder normalize.Value) envelope.Tool {
	command := holder.Get("command", "cmd")
	if argv := slices.Collect(command.Elements()); len(argv) >= 3 {
		flag := argv[len(argv)-2].String()
		isPosixShell := len(argv) == 3 && (flag == "-lc" || flag == "-c")
		if isPosixShell || flag == "-Command" {
			command = argv[len(argv)-1]
		}
	}
	return adapters.Tool("Bash", id, command)
}

// patchTool writes a list of changes in the format of apply_patch.
func patchTool(id string, changes normalize.Value) envelope.Tool {
	tool := adapters.Tool("apply_patch", id, normalize.Value{})
	patch := []string{"*** Begin Patch\n"}
	for path, text := range rawjson.Members(changes.JSON()) {
		change, _ := normalize.Decode([]byte(text)) // anything but an object names only its path
		tool.Paths = append(tool.Paths, path)
		switch change.Get("type").String() {
		case "add":
			patch = append(patch, "*** Add File: ", path, "\n", signed("+", change.Get("content").String()))
		case "delete":
			patch = append(patch, "*** Delete File: ", path, "\n", signed("-", change.Get("content").String()))
		default:
			patch = append(patch, "*** Update File: ", path, "\n")
			if to := change.Get("move_path").String(); to != "" {
				tool.Paths, patch = append(tool.Paths, to), append(patch, "*** Move to: ", to, "\n")
			}
			patch = append(patch, strings.TrimSuffix(change.Get("unified_diff").String(), "\n"), "\n")
		}
	}
	tool.Patch = strings.Join(patch, "") + "*** End Patch\n"
	return tool
}

// signed returns a file's content as the lines of a diff.
func signed(sign, content string) string {
	var lines strings.Builder
	for line := range strings.Lines(content) {
		lines.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
	}
	return lines.String()
}
