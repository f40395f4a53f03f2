package demo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/generic"
	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/normalize"
)

// A firing is a payload as the generic adapter reads it.
type firing struct {
	Session   string `json:"session_id"`
	Turn      string `json:"turn_id,omitempty"`
	Subagent  string `json:"subagent_id,omitempty"`
	Timestamp string `json:"timestamp"`
	Cwd       string `json:"cwd"`
	Project   string `json:"project_id,omitempty"`
	Platform  string `json:"platform"`
	Model     string `json:"model"`

	Prompt    string            `json:"prompt,omitempty"`
	Response  string            `json:"response,omitempty"`
	AgentType string            `json:"agent_type,omitempty"`
	Tool      string            `json:"tool_name,omitempty"`
	Call      string            `json:"call_id,omitempty"`
	Input     map[string]string `json:"input,omitempty"`
	Output    string            `json:"output,omitempty"`
	ExitCode  int               `json:"exit_code,omitempty"`
	Usage     map[string]int    `json:"usage,omitempty"`
}

// A player fires one made-up session through the real pipeline. Its clock runs
// in the past as fast as it can, and in real time once it has caught up. After
// an error it does nothing.
type player struct {
	ctx     context.Context
	options hookledger.Options
	at      time.Time
	common  firing
	calls   int
	err     error
	// newKeeper is nil unless the session's folder is on disk.
	newKeeper func() *rescue.Keeper
}

const projectPrefix = "example.com/acme/"

// models are real ones, so that the built-in prices apply to the made-up tokens.
var models = map[string]string{"claude": "claude-opus-4-6", "codex": "gpt-5.3-codex", "gemini": "gemini-2.5-pro", "copilot": "gpt-5-mini"}

// newPlayer starts a session in a project that is not on disk.
func newPlayer(ctx context.Context, options hookledger.Options, agent, project string, start time.Time) *player {
	p := playerAt(ctx, options, agent, start)
	p.common.Project, p.common.Cwd = projectPrefix+project, "/home/dev/"+project
	p.fire("session.start", 0, firing{})
	return p
}

// playerAt returns a player that has fired nothing, and has no folder yet.
func playerAt(ctx context.Context, options hookledger.Options, agent string, start time.Time) *player {
	adapter := generic.New()
	adapter.Name = agent
	id := sha256.Sum256(fmt.Append(nil, agent, start.Unix()))
	p := &player{ctx: ctx, options: options, at: start, common: firing{
		Session: hex.EncodeToString(id[:6]), Platform: "cli", Model: models[agent],
	}}
	p.options.Adapters, p.options.Now = adapters.Registry{adapter}, func() time.Time { return p.at }
	return p
}

// fire fires an event, so many milliseconds after the last. It reports a veto.
func (p *player) fire(kind string, after int, f firing) (denied bool) {
	p.at = p.at.Add(time.Duration(after) * time.Millisecond)
	select {
	case <-p.ctx.Done():
		p.err = cmp.Or(p.err, p.ctx.Err())
	case <-time.After(time.Until(p.at)):
	}
	if p.err != nil {
		return false
	}
	c := &p.common
	f.Session, f.Turn, f.Subagent = c.Session, c.Turn, c.Subagent
	f.Cwd, f.Project, f.Platform, f.Model = c.Cwd, c.Project, c.Platform, c.Model
	f.Timestamp = p.at.UTC().Format(time.RFC3339Nano)
	payload, _ := json.Marshal(f) // strings and numbers
	var status hookledger.Status
	status, p.err = p.process(hookledger.Firing{Agent: p.options.Adapters[0].Name, Event: kind, Payload: payload, Reply: io.Discard})
	return status == hookledger.Vetoed
}

// process does with a firing what the hook does.
func (p *player) process(f hookledger.Firing) (hookledger.Status, error) {
	if p.newKeeper == nil {
		result, err := hookledger.Process(p.ctx, f, p.options)
		return result.Status, err
	}
	options, keeper := p.options, p.newKeeper()
	options.Files, options.Keep = normalize.LocalFiles{}, keeper.Keep
	result, err := hookledger.Process(p.ctx, f, options)
	return result.Status, errors.Join(err, keeper.Describe(result.Envelope))
}

func (p *player) prompt(text string) {
	p.common.Turn = fmt.Sprint("turn-", p.at.Unix())
	p.fire("prompt.submit", 9000, firing{Prompt: text})
}

func (p *player) reply(text string) {
	p.fire("turn.end", 2600, firing{Response: text})
	usage := map[string]int{"input_tokens": 9000 + 4100*p.calls + 7*len(text), "output_tokens": 130*p.calls + len(text)}
	p.fire("turn.usage", 1, firing{Usage: usage})
}

func (p *player) end() { p.fire("session.end", 12_000, firing{}) }

func (p *player) call(f firing, ms int) { p.perform(f, ms, func() error { return nil }) }

// perform fires a call that takes so many milliseconds, and does its work unless it is denied.
func (p *player) perform(f firing, ms int, work func() error) {
	p.calls++
	f.Call = fmt.Sprint("call-", p.calls)
	denied := p.fire("tool.before", 900+p.calls*377%1100, firing{Tool: f.Tool, Call: f.Call, Input: f.Input})
	if denied || p.err != nil {
		return
	}
	p.err = work()
	p.fire("tool.after", ms, f)
}

func (p *player) run(command string, ms, exitCode int, output string) {
	p.call(firing{Tool: "Bash", Input: map[string]string{"command": command}, Output: output, ExitCode: exitCode}, ms)
}

func (p *player) read(file string) {
	p.call(firing{Tool: "Read", Input: map[string]string{"file_path": path.Join(p.common.Cwd, file)}}, 20+3*len(file))
}

func (p *player) grep(pattern, found string) {
	p.call(firing{Tool: "Grep", Input: map[string]string{"pattern": pattern}, Output: found}, 140+9*len(pattern))
}

func (p *player) fetch(url string, ms, exitCode int) {
	p.call(firing{Tool: "WebFetch", Input: map[string]string{"url": url}, ExitCode: exitCode}, ms)
}

func (p *player) edit(file, before, after string) {
	input := map[string]string{"file_path": path.Join(p.common.Cwd, file), "old_string": before, "new_string": after}
	p.call(firing{Tool: "Edit", Input: input}, 45)
}

func (p *player) subagent(sort, task, answer string, work func()) {
	p.common.Subagent = fmt.Sprint("subagent-", p.calls)
	p.fire("subagent.start", 1200, firing{AgentType: sort, Prompt: task})
	work()
	p.fire("subagent.end", 1500, firing{AgentType: sort, Response: answer})
	p.common.Subagent = ""
}
