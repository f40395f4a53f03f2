package claude

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// Some versions repeat a subagent's task, calls and results in its parent's transcript,
// as progress records. Where its own transcript is missing, they are all that is left of
// its work. They give the same keys as that transcript, in case it is imported later.

// progress reads a record of that type. Most tell of a command or a hook that is running.
func (p *parser) progress(v normalize.Value) {
	data := v.Get("data")
	if data.Get("type").String() != "agent_progress" {
		return
	}
	name := threadName{v.Get("sessionId").String(), data.Get("agentId").String()}
	if name.subagent == "" || p.hasOwnTranscript(name) {
		return
	}
	record := data.Get("message")
	at := cmp.Or(record.Get("timestamp").Time(), v.Get("timestamp").Time())
	caller := p.threadOf(v, at)
	t := p.threads[name]
	if t == nil {
		t = p.newThread(name)
	}
	t.caller, t.Cwd, t.Repository, t.Branch = caller, caller.Cwd, caller.Repository, caller.Branch
	if call := v.Get("parentToolUseID").String(); caller.subagents[call] == nil {
		caller.subagents[call] = t
		task, _ := normalize.Decode(caller.Calls[call].Tool.Input) // the call may be missing
		t.AgentType = cmp.Or(task.Get("subagent_type").String(), t.AgentType)
	}
	t.record(record.Get("type").String(), record, at)
}

// hasOwnTranscript looks in both places where versions have kept a subagent's.
func (p *parser) hasOwnTranscript(name threadName) bool {
	exists, known := p.ownTranscripts[name]
	file := "agent-" + name.subagent + ".jsonl"
	if known || p.Path == "" || filepath.Base(file) != file {
		return exists
	}
	dir := filepath.Dir(p.Path)
	for _, folder := range [...]string{dir, filepath.Join(dir, transcript.Stem(p.Path), "subagents")} {
		exists = exists || transcript.Existing(filepath.Join(folder, file)) != nil
	}
	p.ownTranscripts[name] = exists
	return exists
}

// endSubagent ends the subagent of a call, if progress records have told of one.
// Its last words are only in the call's result.
func (t *thread) endSubagent(call string, record normalize.Value, at time.Time) {
	subagent := t.subagents[call]
	if subagent == nil {
		return
	}
	delete(t.subagents, call)
	subagent.Replay(t.Replayed)
	if result := record.Get("toolUseResult"); result.Get("status").String() == "completed" {
		subagent.Say("", at, result.Get("content").Text(), true)
		subagent.End(at, envelope.OK, envelope.Error{})
	}
	subagent.Settle()
	clear(subagent.Calls)
}
