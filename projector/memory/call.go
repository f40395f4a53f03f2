package memory

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// A call is what is kept of a tool call. It has none of the output.
type call struct {
	key      string
	at, seq  int64
	project  string
	former   string // the project's earlier names, a line each
	subagent string
	teaches  bool
	// command is empty for an edit, and for anything else that cannot be told from one.
	command string
	// top is the checkout's folder, and dir the one that the call started in, if that is another.
	top, dir string
	// finished says that it ended, and showed no failure. complaint is JSON, and is there if it failed.
	finished  bool
	complaint string

	// What parse finds:
	changes bool             // it may have changed files, packages or services
	steps   []recall.Step    // those that do more than inspect, with folders relative to top
	outcome envelope.Outcome // empty if it is not known
	said    complaint        // the complaint, decoded
	// editsFirst and editsLast say that a program such as sed or echo writes a file before one of the steps, or after one.
	editsFirst, editsLast bool
}

func isCommand(e *envelope.HookEventEnvelope) bool {
	t := &e.Data.Tool
	isEdit := t.Class == taxonomy.ClassEdit || t.Class == taxonomy.ClassWrite
	runsCommand := t.Class == taxonomy.ClassShell || t.Command != ""
	return e.Kind == taxonomy.ToolAfter && runsCommand && !isEdit
}

// isCall reports whether an event is the result of a call that may be a part of a lesson, or rule one out.
func isCall(e *envelope.HookEventEnvelope) bool {
	return e.Kind == taxonomy.ToolAfter && (isCommand(e) || mayEdit(e))
}

// boundsTurn reports whether an event starts a turn, or ends one after which anyone may speak.
func boundsTurn(e *envelope.HookEventEnvelope) bool {
	endsChatTurn := e.Kind == taxonomy.TurnEnd && builtin.TraitsOf(e.Agent).ServesChats
	return e.SubagentID == "" && (e.Kind == taxonomy.PromptSubmit || endsChatTurn)
}

func bearsOnLessons(e *envelope.HookEventEnvelope) bool { return isCall(e) || boundsTurn(e) }

var editingToolWords = setOf(`apply create delete edit insert install move patch rename replace write`)

// mayEdit reports whether a call of a tool other than the shell may have changed files.
func mayEdit(e *envelope.HookEventEnvelope) bool {
	switch t := &e.Data.Tool; t.Class {
	case taxonomy.ClassEdit, taxonomy.ClassWrite:
		return succeeded(e)
	case taxonomy.ClassAgent:
		return true
	case taxonomy.ClassMCP, taxonomy.ClassOther:
		isPlanning := strings.Contains(strings.ToLower(t.Name), "todo") || strings.HasPrefix(t.Name, "Task")
		isKeystrokes := builtin.TraitsOf(e.Agent).IsKeystrokeTool(t.Name)
		return !isPlanning && !isKeystrokes && editingToolWords.hasAny(partsOf(t.Name))
	default:
		return false
	}
}

// stoppedCommand stands for a command that was refused or interrupted. It neither works nor changes anything.
const stoppedCommand = "false"

func callOf(e *envelope.HookEventEnvelope) *call {
	t := &e.Data.Tool
	c := &call{
		key: e.IdempotencyKey, at: e.OccurredAt.UnixMilli(), seq: e.Seq,
		project: e.Project, former: strings.Join(e.FormerProjects, "\n"), subagent: e.SubagentID,
	}
	result := recall.ResultOf(e, t)
	switch {
	case !isCall(e) || result.Stopped():
		c.command = stoppedCommand
		return c
	case !isCommand(e):
		return c
	case len(t.Command) > recall.MaxCommand:
		c.command = textx.Head(t.Command, maxCommand) + "\n(" // which does not parse
		return c
	}
	c.command, c.finished = t.Command, !result.Unfinished()
	c.top, c.dir = recall.JoinDir(cmp.Or(e.Git.Worktree, e.Cwd), ""), recall.JoinDir(e.Cwd, t.Dir)
	if c.dir == c.top {
		c.dir = ""
	}
	failed := slices.DeleteFunc(result.FailedSteps(), func(step recall.Step) bool { return onlyInspects(&step) })
	if len(failed) > 0 {
		text, _ := json.Marshal(complaintOf(failed, result.Text())) //nolint:errchkjson // it has only strings and a flag
		c.complaint = string(text)
	}
	c.finished = c.finished && len(failed) == 0 && !result.ExitedBadly()
	return c
}

// parse fills in a call's steps, and what follows from them.
func (c *call) parse() {
	steps, readable := recall.Steps(c.command)
	c.changes, c.steps = c.command == "" || !readable, nil
	if c.complaint != "" {
		_ = json.Unmarshal([]byte(c.complaint), &c.said) // callOf wrote it
	}
	worked, hasEdited := c.finished, false
	for _, step := range steps {
		if slices.Contains(c.said.Missing, "timeout") {
			step = step.WithTimeout()
		}
		changes := changesThings(&step)
		c.changes = c.changes || changes
		switch {
		case !onlyInspects(&step):
			step.Dir = c.folderOf(step.Dir)
			c.steps = append(c.steps, step)
			worked = worked && step.ShowsResult()
			c.editsFirst = hasEdited
		case changes:
			hasEdited = true
			c.editsLast = len(c.steps) > 0
		}
	}
	switch {
	case c.complaint != "":
		c.outcome = envelope.Failed
	case worked && len(c.steps) > 0:
		c.outcome = envelope.OK
	}
}

// folderOf returns where a step ran: "" for the top of the checkout, a path below that, or an absolute path.
func (c *call) folderOf(cd string) string {
	dir := cmp.Or(c.dir, c.top)
	// Some hosts keep one shell, and report the folder that the call has already led to.
	if !strings.HasSuffix(dir, "/"+cd) {
		dir = recall.JoinDir(dir, cd)
	}
	if dir == c.top {
		return ""
	}
	return strings.TrimPrefix(dir, c.top+"/")
}
