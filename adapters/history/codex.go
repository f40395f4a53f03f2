package history

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/internal/common"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

func isCodex(v normalize.Value) bool {
	kind := v.Get("type").String()
	return (kind == "session_meta" || kind == "event_msg" || kind == "response_item") && v.Get("payload").IsObject()
}

// codex reads Codex's rollouts. Its items are what the hooks see. The model's raw
// traffic adds the calls that have no item, which in older versions is all of them.
type codex struct {
	*thread
	id string // the thread's own, which differs from the session's in a subagent

	asked    string          // the latest prompt, which older and newer records may both hold
	done     map[string]bool // the calls of this turn that have their result
	failure  envelope.Error
	itemized bool  // each response has a token_usage_record
	total    int64 // tokens so far, which older versions repeat
}

func newCodex(r *reading) parser {
	// A rollout that has lost its first line still has its id at the end of its name.
	name := stem(r.path)
	c := &codex{thread: r.newThread(name[max(len(name)-36, 0):]), done: map[string]bool{}}
	c.hookCalls = true
	return c
}

func (c *codex) finish() {
	if !c.reply.last { // only the next record will show whether it is the turn's reply
		c.reply = reply{}
	}
	c.r.finish()
}

func (c *codex) record(v normalize.Value) {
	at, p := v.Get("timestamp").Time(), v.Get("payload")
	kind := v.Get("type").String()
	if kind == "event_msg" || kind == "token_usage_record" {
		// A fork starts with a copy of its parent's records.
		if id := p.Get("thread_id").String(); id != "" && c.id != "" && id != c.id {
			c.open = false
			return
		}
	}
	switch kind {
	case "session_meta":
		c.meta(p, at)
	case "turn_context":
		c.r.keep(kind)
		c.Cwd, c.Routing.Model = cmp.Or(p.Get("cwd").String(), c.Cwd), p.Get("model").String()
	case "event_msg":
		c.event(p, at)
	case "response_item":
		c.traffic(p, at)
	case "token_usage_record":
		c.r.keep("usage")
		c.itemized = true
		c.tokens(p.Get("response_id").String(), at, p.Get("usage"))
	case "compacted":
		c.compacted(v.Get("timestamp").String(), at, "", p.Get("message").Text())
	}
}

func (c *codex) meta(p normalize.Value, at time.Time) {
	if c.id != "" {
		return
	}
	c.r.keep("meta")
	c.id, c.Cwd, c.Branch = p.Get("id", "session_id").String(), p.Get("cwd").String(), p.Get("git.branch").String()
	spawn := p.Get("source.subagent.thread_spawn")
	c.SessionID = cmp.Or(p.Get("session_id", "parent_thread_id").String(), spawn.Get("parent_thread_id").String(), c.id, c.SessionID)
	c.nested = c.id != "" && c.SessionID != c.id
	if c.nested {
		c.SubagentID, c.agentType = c.id, cmp.Or(spawn.Get("agent_role").String(), "default")
	} else {
		c.start(cmp.Or(p.Get("timestamp").Time(), at), "")
	}
}

func (c *codex) event(p normalize.Value, at time.Time) {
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
			c.r.keep("usage")
			c.total = total.Count()
			if c.open {
				c.tokens(total.String(), at, p.Get("info.last_token_usage"))
			}
		}
	case "error":
		c.failure.Message = p.Get("message").String()
	case "task_complete":
		c.complete(p, at)
	case "turn_aborted":
		if c.open {
			c.end(at, envelope.Cancelled, envelope.Error{})
		}
	}
}

func (c *codex) newTurn(id string, at time.Time) {
	c.begin(cmp.Or(id, madeUpID(at, "")))
	c.Unique, c.asked, c.failure = id != "", "", envelope.Error{}
	clear(c.done)
}

func (c *codex) userMessage(id string, p normalize.Value, at time.Time, text string) {
	if turn := p.Get("turn_id").String(); turn != "" && turn != c.TurnID || !c.Unique && (c.asked != "" || !c.open) {
		c.newTurn(turn, at)
	}
	if text != c.asked {
		c.aside()
		c.ask(id, at, text)
		c.asked = text
	}
}

func (c *codex) agentMessage(id string, at time.Time, text string) {
	if text != c.reply.text {
		c.say(id, at, text, !c.Unique) // turns without ids have no marked end either
	}
}

func (c *codex) complete(p normalize.Value, at time.Time) {
	if !c.open {
		return
	}
	c.agentMessage("", at, p.Get("last_agent_message").Text())
	c.failure.Message = cmp.Or(common.Message(p.Get("error")), c.failure.Message)
	if c.failure.Message != "" && (c.reply.text == "" || p.Get("error").Exists()) {
		c.end(at, envelope.Failed, c.failure)
	} else {
		c.end(at, envelope.OK, envelope.Error{})
	}
}

func (c *codex) tokens(id string, at time.Time, usage normalize.Value) {
	c.spend(id, at, cachedInside(envelope.Usage{
		InputTokens: usage.Get("input_tokens").Count(), OutputTokens: usage.Get("output_tokens").Count(),
		CacheReadTokens: usage.Get("cached_input_tokens").Count(), CacheWriteTokens: usage.Get("cache_write_input_tokens").Count(),
	}))
	c.giveUsage()
}

func (c *codex) item(p normalize.Value, at time.Time) {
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
		tool = codexCommand(id, item)
		if dir := filePath(item.Get("cwd").String()); dir != c.Cwd {
			tool.Dir = dir
		}
	case "FileChange":
		tool = codexPatch(id, item.Get("changes"))
	case "McpToolCall":
		tool = adapters.Tool("mcp__"+item.Get("server").String()+"__"+item.Get("tool").String(), id, item.Get("arguments"))
	default:
		return
	}
	if _, called := c.calls[id]; !called && !c.done[id] {
		c.call(id, cmp.Or(p.Get("started_at_ms").Time(), at), tool)
	}
	c.done[id] = true
	c.result(id, tool.Name, at, func(t *envelope.Tool) { codexResult(t, item) })
}

func codexResult(t *envelope.Tool, item normalize.Value) {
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
func (c *codex) traffic(p normalize.Value, at time.Time) {
	id := p.Get("call_id").String()
	switch p.Get("type").String() {
	case "agent_message": // the task itself is encrypted
		if c.nested && c.open && c.asked == "" {
			c.ask(c.TurnID, at, "")
			c.asked = c.TurnID
		}
	case "function_call", "custom_tool_call":
		c.aside()
		name, input := p.Get("namespace").String(), p.Get("arguments", "input").Unwrap()
		name = strings.TrimPrefix(name, "functions") + p.Get("name").String()
		if name == "exec" || name == "wait" || !c.open {
			return // code mode's script, whose calls have items
		}
		tool := adapters.Tool(name, id, input)
		if tool.Class == taxonomy.ClassShell {
			tool.Name, tool.Command = "Bash", codexCommand(id, input).Command
		}
		c.call(id, at, tool)
	case "function_call_output", "custom_tool_call_output":
		// A command that is still running gets its item when it ends.
		head, _, _ := strings.Cut(p.Get("output").Text(), "\nOutput:")
		if made, called := c.calls[id]; called && (made.tool.Command == "" || !strings.Contains(head, "Process running")) {
			c.done[id] = true
			c.result(id, "", at, func(t *envelope.Tool) { codexOutput(t, p.Get("output")) })
		}
	}
}

// codexOutput reads a result as the model got it.
func codexOutput(t *envelope.Tool, output normalize.Value) {
	wrapped := output.Unwrap()
	t.Output = output.Text()
	if wrapped.Has("metadata") {
		t.Output = wrapped.Get("output").Text()
	}
	if head, rest, ok := strings.Cut(t.Output, "\nOutput:\n"); ok && strings.Contains(head, "Wall time") {
		t.Output, t.ExitCode = rest, cmp.Or(common.ExitCodeAfter(head, "Exit code: "), common.ExitCodeAfter(head, "exited with code "))
	}
	adapters.FinishTool(t, wrapped.Get("metadata.exit_code"), "")
	if startsWithAny(t.Output, "Command blocked by", "Tool call blocked by") {
		t.Output, t.Error, t.Outcome = "", t.Output, envelope.Denied
	} else if t.Class == taxonomy.ClassShell && t.ExitCode == nil {
		t.Outcome = "" // nothing says how it went
	}
}

// codexCommand takes a command out of the shell that Codex runs it in.
func codexCommand(id string, holder normalize.Value) envelope.Tool {
	command := holder.Get("command", "cmd")
	if argv := slices.Collect(command.Elements()); len(argv) >= 3 {
		if flag := argv[len(argv)-2].String(); flag == "-Command" || len(argv) == 3 && (flag == "-lc" || flag == "-c") {
			command = argv[len(argv)-1]
		}
	}
	return adapters.Tool("Bash", id, command)
}

// codexPatch writes a list of changes in the format of apply_patch.
func codexPatch(id string, changes normalize.Value) envelope.Tool {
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

// filePath returns the path in a file: URI, and anything else as it is.
func filePath(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	if len(u.Path) > 2 && u.Path[2] == ':' { // /C:/work
		return strings.ReplaceAll(u.Path[1:], "/", `\`)
	}
	return u.Path
}
