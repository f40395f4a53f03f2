package codex

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// calls joins the records of a call, which may be in the traffic, in an event and in an item.
type calls struct {
	done    map[string]bool   // the calls of this turn that have their result
	running map[string]string // the calls whose commands outlast them, by Codex's id for the process
	// searchTold says that an event has given the web search that the traffic has next.
	searchTold bool
	unnamed    int // how many of this turn's calls had no id
}

func newCalls() calls { return calls{done: map[string]bool{}, running: map[string]string{}} }

func (k *calls) newTurn() {
	clear(k.done)
	k.searchTold, k.unnamed = false, 0
}

// isKnown reports whether an earlier record has given a call.
func (c *parser) isKnown(id string) bool {
	_, pending := c.Calls[id]
	return pending || c.calls.done[id]
}

func (c *parser) finishCall(id, name string, at time.Time, fill func(*envelope.Tool)) {
	c.calls.done[id] = true
	c.Result(id, name, at, fill)
}

// wholeCall gives a call and its result from one record, unless the call is known already.
func (c *parser) wholeCall(tool envelope.Tool, record normalize.Value, started, at time.Time) {
	c.responded()
	if !c.isKnown(tool.CallID) {
		c.Call(tool.CallID, started, tool)
		c.finishCall(tool.CallID, tool.Name, at, func(t *envelope.Tool) { readResult(t, record) })
	}
}

// callItem reads the item of a call that has ended.
func (c *parser) callItem(item normalize.Value, started, at time.Time) {
	id := item.Get("id").String()
	var tool envelope.Tool
	switch item.Get("type").String() {
	case "CommandExecution":
		tool = c.endedCommand(id, item)
	case "FileChange":
		tool = patchTool(id, item.Get("changes"))
	case "McpToolCall":
		tool = mcpTool(id, item)
	default:
		c.otherItem(item, started, at)
		return
	}
	c.responded()
	if !c.isKnown(id) {
		c.Call(id, started, tool)
	}
	c.finishCall(id, tool.Name, at, func(t *envelope.Tool) { readResult(t, item) })
}

// otherItem reads an item that says less than the traffic does. It is the only
// record of a call that a script made.
func (c *parser) otherItem(item normalize.Value, started, at time.Time) {
	kind := item.Get("kind", "type").String()
	var name string
	input := item.Without("type", "kind", "id", "status", "result", "results")
	switch kind {
	case "WebSearch", "web.search":
		name, input = webSearch, cmp.Or(item.Get("action"), input)
		c.calls.searchTold = kind == "WebSearch"
	case "ImageGeneration", "image_gen.generation":
		name = imageGeneration
	case "ImageView":
		name = "view_image"
	case "clock.sleep", "Sleep":
		name = "sleep"
	case "DynamicToolCall":
		name, input = item.Get("tool").String(), item.Get("arguments")
	case "CollabAgentToolCall":
		name = item.Get("tool").String()
	default:
		c.Reading.Unknown("item/" + kind)
		return
	}
	c.wholeCall(adapters.Tool(name, item.Get("id").String(), input), item.Without("result"), started, at)
}

// callEnded reads the event that a rollout without items has for the end of a call.
func (c *parser) callEnded(kind string, p normalize.Value, at time.Time) {
	id := p.Get("call_id").String()
	switch kind {
	case "exec_command_end":
		_, pending := c.Calls[id]
		if pending {
			c.finishCall(id, "", at, func(t *envelope.Tool) { readResult(t, p) })
		} else {
			c.wholeCall(c.endedCommand(id, p), p, at, at)
		}
	case "patch_apply_end":
		c.wholeCall(patchTool(id, p.Get("changes")), p, at, at)
	case "mcp_tool_call_end":
		c.wholeCall(mcpTool(id, p.Get("invocation")), p, at, at)
	case "web_search_end":
		c.calls.searchTold = true
		c.wholeCall(adapters.Tool(webSearch, id, cmp.Or(p.Get("action"), p.Without("type", "call_id"))), p, at, at)
	}
}

func (c *parser) endedCommand(id string, record normalize.Value) envelope.Tool {
	tool := commandTool(id, record)
	dir := c.Reading.FilePath(record.Get("cwd").String())
	if dir != c.Cwd {
		tool.Dir = dir
	}
	return tool
}

// The tools that the provider runs.
const (
	webSearch       = "web_search"
	imageGeneration = "image_generation"
)

// providerCall reads the traffic's record of a call that the provider ran. It has no output.
func (c *parser) providerCall(kind string, p normalize.Value, at time.Time) {
	name, input := imageGeneration, p.Without("type", "id", "status", "result", "internal_chat_message_metadata_passthrough")
	if kind == "web_search_call" {
		name, input = webSearch, p.Get("action")
	}
	if name == webSearch && c.calls.searchTold {
		c.calls.searchTold = false
		return
	}
	c.responded()
	c.wholeCall(adapters.Tool(name, c.callID(p.Get("id")), input), p.Without("result"), at, at)
}

// callID returns a call's id, or makes one up.
func (c *parser) callID(id normalize.Value) string {
	if id.String() != "" {
		return id.String()
	}
	c.calls.unnamed++
	return c.TurnID + "-call-" + strconv.Itoa(c.calls.unnamed)
}

// rawCall reads a call that the model asks Codex to make.
func (c *parser) rawCall(kind string, p normalize.Value, at time.Time) {
	c.responded()
	name := strings.TrimPrefix(p.Get("namespace").String(), "functions") + p.Get("name").String()
	name = cmp.Or(name, strings.TrimSuffix(kind, "_call"))
	c.functionCall(c.callID(p.Get("call_id", "id")), name, p.Get("arguments", "input", "action").Unwrap(), at)
}

func (c *parser) functionCall(id, name string, input normalize.Value, at time.Time) {
	c.FlushReply()
	c.calls.searchTold = false
	// In code mode the model writes a script that makes the calls, and waits for it.
	isScript := name == scriptTool && !input.IsObject()
	waitsForScript := name == "wait" && !input.Has("ids")
	givenElsewhere := isScript && c.hasItems || c.calls.done[id]
	if waitsForScript || givenElsewhere {
		return
	}
	tool := adapters.Tool(name, id, input)
	switch {
	case isScript: // the only trace of its commands, and no shell's text
		tool.Class, tool.Command = taxonomy.ClassOther, ""
	case input.Get("command.0", "cmd.0").String() == "apply_patch":
		tool = adapters.Tool("apply_patch", id, input.Get("command.1", "cmd.1"))
	case tool.Class == taxonomy.ClassShell, name == "container.exec":
		tool = adapters.Tool("Bash", id, input)
		tool.Command = commandTool(id, input).Command
	}
	c.Call(id, at, tool)
}

// rawOutput reads a result as the model got it.
func (c *parser) rawOutput(id string, output normalize.Value, at time.Time) {
	made, pending := c.Calls[id]
	if !pending {
		return
	}
	head, _, _ := strings.Cut(output.Text(), "\nOutput:")
	_, process, stillRuns := strings.Cut(head, "Process running with session ID ")
	if stillRuns && made.Tool.Command != "" {
		process, _, _ = strings.Cut(process, "\n")
		c.calls.running[process] = id
		return
	}
	fill := func(t *envelope.Tool) { readOutput(t, output) }
	c.finishCall(id, "", at, fill)
	if made.Tool.Name == "write_stdin" && strings.Contains(head, "Process exited") {
		c.processExited(made.Tool, at, fill)
	}
}

// processExited ends a command that outlasted its call. Without items, only the result
// of a later look at its output tells how it ended.
func (c *parser) processExited(look envelope.Tool, at time.Time, fill func(*envelope.Tool)) {
	input, _ := normalize.Decode(look.Input) // anything but an object names no process
	process := input.Get("session_id").String()
	id := c.calls.running[process]
	delete(c.calls.running, process)
	_, pending := c.Calls[id]
	if pending && !c.hasItems {
		c.finishCall(id, "", at, fill)
	}
}
