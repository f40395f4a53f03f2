package importer_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

// claudeTurn returns turn n of a conversation as a session's transcript has it: a
// prompt, a call and a reply, for 2n tokens. more is added to each record.
func claudeTurn(session string, n int, more string) string {
	const turn = `{"type":"user","uuid":"uN",@1,"message":{"content":"Task N"}}
{"type":"assistant","uuid":"aN",@2,"message":{"id":"mN","content":[{"type":"tool_use","id":"tN","name":"Bash",` +
		`"input":{"command":"make N"}}],"stop_reason":"tool_use","usage":{"input_tokens":N}}}
{"type":"user","uuid":"rN",@3,"message":{"content":[{"type":"tool_result","tool_use_id":"tN","content":"ok"}]}}
{"type":"assistant","uuid":"bN",@4,"message":{"id":"eN","content":"Done N","stop_reason":"end_turn","usage":{"input_tokens":N}}}
`
	text := strings.ReplaceAll(turn, "N", fmt.Sprint(n))
	return strings.ReplaceAll(secondsOf(text, n), "@", fmt.Sprintf(`"sessionId":%q,"cwd":"/work",%s"timestamp":`, session, more))
}

// secondsOf turns each "@1" into "@" and that second of minute n.
func secondsOf(text string, n int) string {
	for second := 1; second <= 4; second++ {
		text = strings.ReplaceAll(text, fmt.Sprint("@", second), fmt.Sprintf(`@"2026-03-02T10:%02d:%02dZ"`, n, second))
	}
	return text
}

func claudeTurns(session, more string, numbers ...int) (text string) {
	for _, n := range numbers {
		text += claudeTurn(session, n, more)
	}
	return text
}

// totals gives each thread's parent, prompts, calls, ends and tokens.
func (w *world) totals() map[string]string {
	type total struct {
		parent                       string
		prompts, calls, ends, tokens int64
	}
	sums := map[string]*total{}
	for _, e := range w.events() {
		name := strings.TrimSuffix(e.SessionID+"/"+e.SubagentID, "/")
		if sums[name] == nil {
			sums[name] = new(total)
		}
		sum := sums[name]
		sum.tokens += e.Data.Usage.Tokens()
		sum.parent += e.Data.ForkedFrom
		switch e.Kind {
		case taxonomy.PromptSubmit, taxonomy.SubagentStart:
			sum.prompts++
		case taxonomy.ToolBefore, taxonomy.ToolAfter:
			sum.calls++
		case taxonomy.TurnEnd, taxonomy.SubagentEnd:
			sum.ends++
		default:
		}
	}
	totals := map[string]string{}
	for name, sum := range sums {
		totals[name] = fmt.Sprintf("%s< %d prompts, %d calls, %d ends, %d tokens", sum.parent, sum.prompts, sum.calls/2, sum.ends, sum.tokens)
	}
	return totals
}

func (w *world) totalsAre(want map[string]string) {
	w.t.Helper()
	if diff := gocmp.Diff(want, w.totals()); diff != "" {
		w.t.Errorf("-want +got:\n%s", diff)
	}
}

func TestForksCountWhatIsNewInAnyOrder(t *testing.T) {
	testenv.Slow(t)
	files := map[rune]string{'a': claudeTurns("a", "", 1, 2), 'b': claudeTurns("b", "", 1, 2, 3), 'c': claudeTurns("c", "", 1, 2, 3, 4)}
	for _, order := range []string{"abc", "cba", "a b c", "a c b", "b a c", "b c a", "c a b", "c b a"} {
		t.Run(order, func(t *testing.T) {
			w := newWorld(t)
			var all []string
			for names := range strings.FieldsSeq(order) {
				var paths []string
				for _, name := range names {
					paths = append(paths, w.write(string(name)+".jsonl", files[name]))
				}
				w.load(paths...)
				all = append(all, paths...)
			}
			w.totalsAre(map[string]string{
				"a": "< 2 prompts, 2 calls, 2 ends, 6 tokens",
				"b": "a< 1 prompts, 1 calls, 1 ends, 6 tokens",
				"c": "b< 1 prompts, 1 calls, 1 ends, 8 tokens",
			})
			w.loadsNothing(all...)
		})
	}
}

func TestWhichOfTwoSessionsIsTheFork(t *testing.T) {
	testenv.Slow(t)
	const named = `"forkedFrom":{"sessionId":"a"},`
	for name, c := range map[string]struct{ parent, fork, wantParent, wantFork string }{
		"it names a parent that went on later": {
			claudeTurns("a", "", 1, 5), claudeTurn("b", 1, named) + claudeTurn("b", 2, ""),
			"< 2 prompts, 2 calls, 2 ends, 12 tokens", "a< 1 prompts, 1 calls, 1 ends, 4 tokens",
		},
		"it lacks the start": {
			claudeTurns("a", "", 1, 2, 5), claudeTurns("b", "", 2, 3),
			"< 3 prompts, 3 calls, 3 ends, 16 tokens", "a< 1 prompts, 1 calls, 1 ends, 6 tokens",
		},
		"it only has the same ids": {
			claudeTurn("a", 1, ""), strings.ReplaceAll(claudeTurn("b", 1, ""), "T10:", "T11:"),
			"< 1 prompts, 1 calls, 1 ends, 2 tokens", "< 1 prompts, 1 calls, 1 ends, 2 tokens",
		},
	} {
		for _, forkFirst := range []bool{false, true} {
			t.Run(fmt.Sprint(name, forkFirst), func(t *testing.T) {
				w := newWorld(t)
				paths := []string{w.write("a.jsonl", c.parent), w.write("b.jsonl", c.fork)}
				if forkFirst {
					slices.Reverse(paths)
				}
				w.load(paths[0])
				w.must(os.Remove(paths[0]))
				w.load(paths[1])
				w.totalsAre(map[string]string{"a": c.wantParent, "b": c.wantFork})
			})
		}
	}
}

func TestAForkInAStream(t *testing.T) {
	w := newWorld(t)
	w.load(w.write("a.jsonl", claudeTurn("a", 1, "")))
	im := w.importer()
	w.must(im.Stream(t.Context(), "stdin", strings.NewReader(claudeTurns("b", "", 1, 2))))
	w.must(im.Flush(t.Context()))
	w.totalsAre(map[string]string{"a": "< 1 prompts, 1 calls, 1 ends, 2 tokens", "b": "a< 1 prompts, 1 calls, 1 ends, 4 tokens"})
}

func TestASideConversationCountsWhatIsNew(t *testing.T) {
	// The copy need not keep its times.
	side := strings.ReplaceAll(claudeTurns("a", `"isSidechain":true,"agentId":"aside",`, 1, 2), "T10:", "T11:")
	for _, order := range [][]string{{"."}, {"a.jsonl", "side.jsonl"}, {"side.jsonl", "a.jsonl"}} {
		w := newWorld(t)
		w.write("in/a.jsonl", claudeTurn("a", 1, ""))
		w.write("in/side.jsonl", side)
		for _, name := range order {
			w.load(w.dir + "/in/" + name)
		}
		w.totalsAre(map[string]string{"a": "< 1 prompts, 1 calls, 1 ends, 2 tokens", "a/aside": "< 1 prompts, 1 calls, 1 ends, 4 tokens"})
	}
}

// A fork gives its copy the id of its own first prompt, so the copy is in a turn that the hooks recorded.
func TestSyncLeavesOutAForksCopy(t *testing.T) {
	w := newWorld(t)
	var paths []string
	for n, session := range []string{"a", "b"} {
		n++
		turn := fmt.Sprintf(`"promptId":"p%d",`, n)
		path := w.write(session+".jsonl", claudeTurns(session, turn, []int{1, 2}[:n]...))
		ids := fmt.Sprintf(`"session_id":%q,"prompt_id":"p%d","cwd":"/work"`, session, n)
		call := fmt.Sprintf(`{%s,"tool_use_id":"t%d","tool_name":"Bash","tool_input":{"command":"make %[2]d"}}`, ids, n)
		w.fire("claude", "SessionStart", fmt.Sprintf(`{"session_id":%q,"source":%q}`, session, []string{"startup", "fork"}[n-1]))
		w.fire("claude", "UserPromptSubmit", fmt.Sprintf(`{%s,"prompt":"Task %d"}`, ids, n))
		w.fire("claude", "PreToolUse", call)
		w.fire("claude", "PostToolUse", call)
		w.fire("claude", "Stop", fmt.Sprintf(`{%s,"last_assistant_message":"Done %d"}`, ids, n))
		w.later()
		w.enrich("claude", session, path)
		paths = append(paths, path)
	}
	want := map[string]string{"a": "< 1 prompts, 1 calls, 1 ends, 2 tokens", "b": "a< 1 prompts, 1 calls, 1 ends, 4 tokens"}
	w.totalsAre(want)
	w.load(paths...)
	w.totalsAre(want)
}

// The first release stored no response ids, and stored a fork's copy.
func TestCopiesThatWereStoredAreTakenOut(t *testing.T) {
	w := newWorld(t)
	fork := w.write("b.jsonl", claudeTurns("b", "", 1, 2))
	for _, text := range []string{claudeTurn("a", 1, ""), claudeTurns("b", "", 1, 2)} {
		apart := newWorld(t)
		apart.load(apart.write("t.jsonl", text))
		events := apart.events()
		for i := range events {
			events[i].Origin, events[i].Seq, events[i].Data.ResponseID = "", 0, ""
		}
		_, err := w.ledger.Append(t.Context(), events)
		w.must(err)
	}
	if n := w.load(fork); n.Withdrawn != 6 || n.Stored != 0 {
		t.Errorf("counts = %+v, want 6 withdrawn and none stored", n)
	}
	w.totalsAre(map[string]string{"a": "< 1 prompts, 1 calls, 1 ends, 2 tokens", "b": "a< 1 prompts, 1 calls, 1 ends, 4 tokens"})
	w.loadsNothing(fork)
}

func TestRecordsThatAreWrittenAgainCountOnce(t *testing.T) {
	w := newWorld(t)
	text := claudeTurn("a", 1, `"promptId":"p1",`) + claudeTurn("a", 2, `"promptId":"p2",`)
	w.load(w.write("a.jsonl", text))
	w.later()
	path := w.write("a.jsonl", text+claudeTurns("a", `"promptId":"p3",`, 1, 2)+claudeTurn("a", 3, `"promptId":"p4",`))
	w.load(path)
	want := map[string]string{"a": "< 3 prompts, 3 calls, 3 ends, 12 tokens"}
	w.totalsAre(want)
	w.loadsNothing(path)
	w.totalsAre(want)
}

func TestALowerCountFromTheSameRecordReplacesTheStoredOne(t *testing.T) {
	w := newWorld(t)
	w.load(w.write("old.jsonl", strings.ReplaceAll(claudeTurn("a", 1, ""), `"input_tokens":1`, `"input_tokens":9`)))
	w.load(w.write("new.jsonl", claudeTurn("a", 1, "")))
	w.totalsAre(map[string]string{"a": "< 1 prompts, 1 calls, 1 ends, 2 tokens"})
}

func TestAWorktreeThatIsGoneBelongsToItsRepository(t *testing.T) {
	w := newWorld(t)
	w.write("garden/.git/HEAD", "ref: refs/heads/main\n")
	w.write("garden/.git/config", "[remote \"origin\"]\nurl = https://example.com/acme/garden.git\n")
	turn := strings.ReplaceAll(claudeTurn("a", 1, ""), `"/work"`, fmt.Sprintf("%q", w.dir+"/gone"))
	state := fmt.Sprintf(`{"type":"worktree-state","sessionId":"a","worktreeSession":{"originalCwd":%q}}`+"\n", w.dir+"/garden")
	w.load(w.write("without.jsonl", turn))
	w.load(w.write("with.jsonl", state+turn))
	elsewhere := func(e envelope.HookEventEnvelope) bool { return e.Project != "example.com/acme/garden" }
	if events := w.events(); len(events) != 7 || slices.ContainsFunc(events, elsewhere) {
		t.Errorf("events = %+v", events)
	}

	w.write("garden/.hookledger.toml", "[capture]\nmode = \"off\"\n")
	if n := w.load(w.write("private.jsonl", strings.ReplaceAll(state+turn, `"sessionId":"a"`, `"sessionId":"b"`))); n.Stored != 0 {
		t.Errorf("despite the repository's opt-out: %+v", n)
	}
}

// While its parent is unknown, a fork's copy of a prompt takes the hook event of its own, which has the same words.
func TestAHookedForkThatRepeatsItsParentsPrompt(t *testing.T) {
	w := newWorld(t)
	w.fire("claude", "UserPromptSubmit", `{"session_id":"b","prompt_id":"p2","prompt":"Task 1"}`)
	w.fire("claude", "SessionEnd", `{"session_id":"b"}`)
	w.later()
	fork := w.write("b.jsonl", strings.ReplaceAll(claudeTurns("b", `"promptId":"p2",`, 1, 2), "Task 2", "Task 1"))
	w.load(fork)
	w.load(w.write("a.jsonl", claudeTurn("a", 1, "")))
	w.must(os.RemoveAll(w.home.Path("state", "import")))
	w.load(fork)
	if n := w.count(taxonomy.PromptSubmit); n != 2 {
		t.Errorf("%d prompts, want one in each session: %q", n, w.story())
	}
}
