package importer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/taxonomy"
)

// subagentRecords are a task, an edit and its result, as the members of Claude Code's records.
var subagentRecords = []string{
	`"type":"user","uuid":"x1","timestamp":"2026-03-02T10:01:02.1Z","message":{"content":"Prune"}`,
	`"type":"assistant","uuid":"x2","timestamp":"2026-03-02T10:01:02.2Z","message":{"id":"mx","usage":{"input_tokens":50},` +
		`"content":[{"type":"tool_use","id":"tx","name":"Write","input":{"file_path":"/work/figs.txt","content":"pruned"}}]}`,
	`"type":"user","uuid":"x3","timestamp":"2026-03-02T10:01:02.3Z","message":{"content":[{"type":"tool_result","tool_use_id":"tx"}]}`,
}

// delegatingTurn is turn 1, in which the call runs a subagent that progress records tell of.
func delegatingTurn(session, more string) string {
	lines := strings.SplitAfter(claudeTurn(session, 1, more), "\n")
	lines[1] = strings.Replace(lines[1], `"Bash","input":{"command":"make 1"}`, `"Task","input":{"subagent_type":"gardener"}`, 1)
	for _, members := range subagentRecords {
		lines[1] += fmt.Sprintf(`{"type":"progress","sessionId":%q,"cwd":"/work","parentToolUseID":"t1",`+
			`"data":{"type":"agent_progress","agentId":"x","message":{%s}}}`+"\n", session, members)
	}
	lines[2] = strings.Replace(lines[2], `"uuid"`, `"toolUseResult":{"status":"completed","content":[{"text":"Pruned"}]},"uuid"`, 1)
	return strings.Join(lines, "")
}

func subagentTranscript(more string) (text string) {
	const answer = `"type":"assistant","uuid":"x4","timestamp":"2026-03-02T10:01:02.4Z",` +
		`"message":{"id":"my","content":"Pruned","usage":{"input_tokens":7}}`
	for _, members := range append(slices.Clone(subagentRecords), answer) {
		text += `{"sessionId":"a","isSidechain":true,"agentId":"x","cwd":"/work",` + more + members + "}\n"
	}
	return text
}

const oneTurn = "< 1 prompts, 1 calls, 1 ends, 2 tokens"

func TestASubagentWithNoTranscriptIsReadFromProgressRecords(t *testing.T) {
	t.Parallel()
	for _, more := range []string{"", `"promptId":"p1",`} {
		w := newWorld(t)
		w.load(w.write("a.jsonl", delegatingTurn("a", more)))
		w.totalsAre(map[string]string{"a": oneTurn, "a/x": "< 1 prompts, 1 calls, 1 ends, 50 tokens"})
		for _, e := range w.events() {
			d := &e.Data
			if e.Kind == taxonomy.SubagentEnd && (d.Response != "Pruned" || d.AgentType != "gardener") {
				t.Errorf("a subagent of type %q answered %q", d.AgentType, d.Response)
			}
			if d.Tool.CallID == "tx" && (len(d.Tool.Edits) != 1 || e.Cwd != "/work") {
				t.Errorf("its %s in %q has edits %v", e.Kind, e.Cwd, d.Tool.Edits)
			}
		}
		w.loadsNothing(w.dir + "/a.jsonl")

		// Its transcript turns up, and adds only the tokens of its answer.
		w.load(w.write("elsewhere/agent-x.jsonl", subagentTranscript(more)))
		w.totalsAre(map[string]string{"a": oneTurn, "a/x": "< 1 prompts, 1 calls, 1 ends, 57 tokens"})
	}
}

func TestProgressRecordsAreLeftToASubagentsTranscript(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"", "a/subagents/"} {
		w := newWorld(t)
		w.write(folder+"agent-x.jsonl", subagentTranscript(""))
		w.load(w.write("a.jsonl", delegatingTurn("a", "")))
		w.totalsAre(map[string]string{"a": oneTurn})
	}
}

func TestAForksCopyOfProgressRecordsCountsOnce(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"ab", "ba"} {
		w := newWorld(t)
		paths := map[rune]string{
			'a': w.write("a.jsonl", delegatingTurn("a", "")),
			'b': w.write("b.jsonl", delegatingTurn("b", "")+claudeTurn("b", 2, "")),
		}
		for _, name := range order {
			w.load(paths[name])
		}
		w.totalsAre(map[string]string{
			"a": oneTurn, "a/x": "< 1 prompts, 1 calls, 1 ends, 50 tokens", "b": "a< 1 prompts, 1 calls, 1 ends, 4 tokens",
		})
		w.loadsNothing(paths['a'], paths['b'])
	}
}

func TestAPurgedTurnsSubagentDoesNotComeBackInAFork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.load(w.write("a.jsonl", claudeTurn("a", 1, ""))) // as a reader that passed over progress records stored it
	target := syncer.Following(w.home.Dir, w.ledger).PurgeTarget(w.home.Load())
	var request purge.Request
	request.Session = "a"
	plan, err := target.Plan(t.Context(), request, w.now)
	w.must(err)
	_, err = target.Apply(t.Context(), plan, w.now)
	w.must(err)
	w.load(w.write("b.jsonl", delegatingTurn("b", "")+claudeTurn("b", 2, "")))
	w.tells("+prompt.submit Task 2", "+tool.before make 2", "+tool.after make 2", "+turn.end Done 2", "ledger.purge")
}
