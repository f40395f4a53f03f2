package memory

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// callsSchema holds what lessons are derived from.
const callsSchema = `
-- The tool calls that ran a program or changed something. needs_prompt says that the host serves chats.
CREATE TABLE calls (key TEXT PRIMARY KEY, agent TEXT, session TEXT, at INTEGER, seq INTEGER, needs_prompt INTEGER,
	failed INTEGER, call TEXT);
CREATE INDEX calls_by_session ON calls (session, at, seq);
CREATE INDEX failed_calls ON calls (session) WHERE failed;
-- Where each turn starts, and whether lessons may be learned from it.
CREATE TABLE turn_starts (key TEXT PRIMARY KEY, agent TEXT, session TEXT, at INTEGER, seq INTEGER, teaches INTEGER) WITHOUT ROWID;
CREATE INDEX turn_starts_by_session ON turn_starts (session, agent, at, seq);
-- The keys of the steps that worked.
CREATE TABLE successes (scope TEXT, plain TEXT, at INTEGER, seq INTEGER, key TEXT, PRIMARY KEY (scope, plain, at, seq, key)) WITHOUT ROWID;
CREATE INDEX lesson_notes ON notes (key) WHERE type = 'lesson'`

// turnTeaches is an SQL condition: lessons may be learned from the turn of the calls row c.
// On a host that serves chats, only a turn's prompt says whose it is.
const turnTeaches = `coalesce((SELECT teaches FROM turn_starts t
	WHERE t.session = c.session AND t.agent = c.agent AND (t.at, t.seq) <= (c.at, c.seq)
	ORDER BY t.at DESC, t.seq DESC, teaches LIMIT 1), NOT c.needs_prompt)`

// A call is what is kept of a tool call. It has none of the output.
type call struct {
	// Projects are its project's name, and then the earlier ones.
	Projects []string `json:"projects,omitempty"`
	Subagent string   `json:"subagent,omitempty"`
	// Changes says that it may have changed files, packages or services.
	Changes bool `json:"changes,omitempty"`
	// Steps are those that do more than inspect. Their folders are relative to the top of the checkout.
	Steps     []recall.Step    `json:"steps,omitempty"`
	Outcome   envelope.Outcome `json:"outcome,omitempty"`
	Complaint complaint        `json:"complaint,omitzero"`

	key     string
	at      int64
	teaches bool
}

// bearsOnLessons reports whether an event starts a turn, or is a call that may be a part of a lesson or rule one out.
func bearsOnLessons(e *envelope.HookEventEnvelope) bool {
	switch e.Kind {
	case taxonomy.PromptSubmit:
		return e.SubagentID == ""
	case taxonomy.TurnEnd:
		return e.SubagentID == "" && builtin.TraitsOf(e.Agent).ServesChats
	case taxonomy.ToolAfter:
		return e.Data.Tool.Class == taxonomy.ClassShell || e.Data.Tool.Command != "" || mayEdit(e)
	default:
		return false
	}
}

var editingToolWords = setOf(`apply create delete edit insert install move patch rename replace write`)

// mayEdit reports whether a call of a tool other than the shell may have changed files.
func mayEdit(e *envelope.HookEventEnvelope) bool {
	switch t := &e.Data.Tool; t.Class {
	case taxonomy.ClassEdit, taxonomy.ClassWrite:
		return succeeded(e)
	case taxonomy.ClassAgent:
		return true
	case taxonomy.ClassMCP, taxonomy.ClassOther:
		isPlanning := strings.Contains(strings.ToLower(t.Name), "todo") || strings.HasPrefix(t.Name, "Task") || t.Name == "write_stdin"
		return !isPlanning && editingToolWords.hasAny(partsOf(t.Name))
	default:
		return false
	}
}

// mayTeach reports whether an event is of a turn that lessons may be learned from, as far as it tells.
func (w *writer) mayTeach(e *envelope.HookEventEnvelope) bool {
	speaker := recall.SpeakerOf(e)
	isTimer := speaker == recall.ProgramSpeaks && e.SubagentID == ""
	unattended := e.Routing.Headless || isTimer
	return speaker != recall.StrangerSpeaks && !e.Data.Memory.Exempt && (w.headless || !unattended)
}

func (w *writer) insertCall(e *envelope.HookEventEnvelope) {
	key, at := e.IdempotencyKey, e.OccurredAt.UnixMilli()
	if e.Kind != taxonomy.ToolAfter {
		teaches := e.Kind == taxonomy.PromptSubmit && w.mayTeach(e)
		w.exec(`INSERT INTO turn_starts VALUES (?, ?, ?, ?, ?, ?)`, key, e.Agent, e.SessionID, at, e.Seq, teaches)
		return
	}
	c := callOf(e)
	if !w.mayTeach(e) {
		c = call{Changes: c.Changes}
	}
	if !c.Changes && len(c.Steps) == 0 {
		return
	}
	text, err := json.Marshal(c)
	w.err = cmp.Or(w.err, err)
	w.exec(`INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		key, e.Agent, e.SessionID, at, e.Seq, builtin.TraitsOf(e.Agent).ServesChats, c.Outcome == envelope.Failed, string(text))
	if c.Outcome != envelope.OK {
		return
	}
	for _, step := range c.Steps {
		w.exec(`INSERT OR IGNORE INTO successes VALUES (?1, ?2, ?4, ?5, ?6), (?1, ?3, ?4, ?5, ?6)`,
			recall.Scope(e.Project), step.ExactKey(), step.ProgramKey(), at, e.Seq, key)
	}
}

func (w *writer) withdrawCall(key string) {
	w.exec(`DELETE FROM turn_starts WHERE key = ?`, key)
	w.deleteLessonNotes(key)
	var text string
	if !w.get(&text, `SELECT call FROM calls WHERE key = ?`, key) {
		return
	}
	var c call
	w.err = json.Unmarshal([]byte(text), &c)
	for _, step := range c.Steps {
		w.exec(`DELETE FROM successes WHERE scope = ?1 AND plain IN (?2, ?3) AND (at, seq, key) = (SELECT at, seq, key FROM calls WHERE key = ?4)`,
			recall.Scope(c.Projects[0]), step.ExactKey(), step.ProgramKey(), key)
	}
	w.exec(`DELETE FROM calls WHERE key = ?`, key)
}

func callOf(e *envelope.HookEventEnvelope) call {
	t := &e.Data.Tool
	result := recall.ResultOf(e, t)
	if result.Stopped() {
		return call{}
	}
	steps, readable := recall.Steps(t.Command)
	if t.Command == "" || !readable {
		return call{Changes: true}
	}
	c := call{Projects: slices.Concat([]string{e.Project}, e.FormerProjects), Subagent: e.SubagentID}
	var outcomes []envelope.Outcome
	for i := range steps {
		step := &steps[i]
		c.Changes = c.Changes || changesThings(step)
		if !onlyInspects(step) {
			step.Dir = folderOf(e, step.Dir)
			c.Steps, outcomes = append(c.Steps, *step), append(outcomes, result.Of(step))
		}
	}
	switch {
	case slices.Contains(outcomes, envelope.Failed):
		c.Outcome, c.Complaint = envelope.Failed, complaintOf(c.Steps, result.Text())
	case len(outcomes) > 0 && !slices.Contains(outcomes, ""):
		c.Outcome = envelope.OK
	}
	return c
}

// folderOf returns where a step ran: "" for the top of the checkout, a path below that, or an absolute path.
func folderOf(e *envelope.HookEventEnvelope, cd string) string {
	dir := recall.JoinDir(e.Cwd, e.Data.Tool.Dir)
	// Some hosts keep one shell, and report the folder that the call has already led to.
	if !strings.HasSuffix(dir, "/"+cd) {
		dir = recall.JoinDir(dir, cd)
	}
	top := recall.JoinDir(cmp.Or(e.Git.Worktree, e.Cwd), "")
	if dir == top {
		return ""
	}
	return strings.TrimPrefix(dir, top+"/")
}
