package importer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

// recordedSessions gives, for each host, the last of the firings that its transcripts tell of.
var recordedSessions = []struct {
	host          string
	last          int
	usage, missed int // missed: calls that the hooks took for a double firing
}{
	{"claude", 54, 13, 0}, {"codex", 36, 14, 0}, {"gemini", 94, 14, 0}, {"copilot", 50, 14, 1},
	{"pi", 1000, 7, 0}, {"opencode", 1000, 7, 0}, {"openclaw", 1000, 2, 0},
}

func TestARecordedSessionIsNotDoubled(t *testing.T) {
	for _, c := range recordedSessions {
		for name, config := range map[string]string{
			"as it is":          "",
			"redacted by hooks": "[redact]\npatterns = ['next|status|Check|oneline']",
			"metadata only":     "[capture]\nmode = 'metadata'",
		} {
			t.Run(c.host+"/"+name, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t)
				w.configure(config)
				w.replay(c.host, 1, c.last)
				before := map[string]event{}
				for _, e := range w.events() {
					before[e.IdempotencyKey] = e
				}
				w.configure("")
				w.now = w.now.Add(time.Hour)
				w.load(transcripts(t, c.host)...)
				added := map[taxonomy.Kind]int{}
				for _, e := range w.events() {
					if old, recorded := before[e.IdempotencyKey]; !recorded {
						added[e.Kind]++
					} else if e.Seq != old.Seq || e.Via != "" || e.Partial != old.Partial || (e.ID != old.ID) != (e.Revision == 1) ||
						old.Partial && e.Revision > 0 || old.Data.Response != "" && e.Data.Response != old.Data.Response || e.Data.Tool.Command != old.Data.Tool.Command {
						t.Errorf("%+v\nbecame %+v", old, e)
					}
				}
				if added[taxonomy.SessionStart]+added[taxonomy.PromptSubmit]+added[taxonomy.ToolAfter]+added[taxonomy.TurnEnd] > 0 ||
					added[taxonomy.ToolBefore] != c.missed || w.count(taxonomy.TurnUsage) != c.usage {
					t.Errorf("added %v", added)
				}
				w.loadsNothing(transcripts(t, c.host)...)
			})
		}
	}
}

func TestImportSuppliesWhatHooksLack(t *testing.T) {
	w := newWorld(t)
	w.replay("copilot", 1, 50)
	w.replay("codex", 1, 36)
	w.load(slices.Concat(transcripts(t, "copilot"), transcripts(t, "codex"))...)
	if !slices.Contains(w.story(), "*turn.end Done: notes.txt is written.") {
		t.Errorf("Copilot's final text is not in %q", w.story())
	}
	if !slices.ContainsFunc(w.events(), func(e event) bool {
		tool := e.Data.Tool
		return e.Agent == "codex" && e.Via == "" && len(e.Raw) > 0 && tool.ExitCode != nil && *tool.ExitCode == 2 && tool.Outcome == envelope.Failed
	}) {
		t.Error("Codex's exit code is missing")
	}
}

func TestHooksWiredInMidSession(t *testing.T) {
	p := newPi(t)
	p.turn("continue", "ls", "1")
	p.turn("continue", "", "2")
	p.wired = true
	p.turn("continue", "ls", "3")
	p.wired = false // paused
	p.turn("continue", "", "4")
	p.wired = true
	p.turn("continue", "", "5")
	p.later()
	if n := p.enrich("pi", "s", p.path); n.Stored != 2 || p.count(taxonomy.TurnUsage) != 2 {
		t.Errorf("enriching: %+v", n)
	}
	p.load(p.path)
	want := []string{
		"+prompt.submit continue", "+tool.before ls", "+tool.after ls", "+turn.end 1",
		"+prompt.submit continue", "+turn.end 2",
		"prompt.submit continue", "tool.before ls", "tool.after", "turn.end 3",
		"+prompt.submit continue", "+turn.end 4",
		"prompt.submit continue", "turn.end 5",
	}
	p.tells(want...)

	// A reading that resumes must not take an earlier turn for this one.
	p.wired = false
	p.turn("continue", "", "6")
	p.later()
	p.load(p.path)
	p.tells(append(want, "+prompt.submit continue", "+turn.end 6")...)
	if p.count(taxonomy.TurnUsage) != 6 {
		t.Errorf("%d token counts", p.count(taxonomy.TurnUsage))
	}
	p.loadsNothing(p.path)
}

func TestHooksWiredInMidTurn(t *testing.T) {
	p := newPi(t)
	p.turn("One.", "ls", "1")
	p.prompt("Two.")
	p.wired = true
	p.writeCall("ls")
	p.runCall("ls")
	p.reply("2")
	p.later()
	p.load(p.path)
	p.tells("+prompt.submit One.", "+tool.before ls", "+tool.after ls", "+turn.end 1", "+prompt.submit Two.", "tool.before ls", "tool.after", "turn.end 2")
}

func TestAPromptThatSteersATurnFiresNoHook(t *testing.T) {
	p := newPi(t)
	p.wired = true
	p.prompt("One.")
	p.line(`"role":"user","content":"Rather this."`)
	p.writeCall("ls")
	p.runCall("ls")
	p.reply("1")
	p.later()
	p.load(p.path)
	p.tells("prompt.submit One.", "+prompt.submit Rather this.", "tool.before ls", "tool.after", "turn.end 1")
}

func TestWhatAHookIsAboutToRecordIsLeftToIt(t *testing.T) {
	p := newPi(t)
	p.wired = true
	p.prompt("One.")
	p.writeCall("ls")
	p.later() // it waits for approval
	if n := p.load(p.path); n.Waiting != 1 {
		t.Errorf("%+v", n)
	}
	p.runCall("ls")
	p.line(`"role":"assistant","stopReason":"stop","content":"1"`)
	p.load(p.path)
	p.hook("agent_end", `"messages":[{"role":"assistant","content":"1"}]`)
	p.load(p.path)
	p.tells("prompt.submit One.", "tool.before ls", "tool.after", "turn.end 1")

	// If the hook never comes, a later import takes it after all.
	p.prompt("Two.")
	p.writeCall("make")
	p.load(p.path)
	p.now = p.now.Add(24 * time.Hour)
	p.load(p.path)
	p.tells("prompt.submit One.", "tool.before ls", "tool.after", "turn.end 1", "prompt.submit Two.", "+tool.before make")
}

func TestClippedTextMatchesAndKeepsItsBlob(t *testing.T) {
	w, long := newWorld(t), strings.Repeat("word ", 150_000)
	hook := fmt.Sprintf(`{"sessionId":"s","timestamp":%d,%%s}`, w.now.UnixMilli())
	w.fire("copilot", "userPromptSubmitted", fmt.Sprintf(hook, `"prompt":"`+long+`"`))
	w.fire("copilot", "agentStop", fmt.Sprintf(hook, `"stopReason":"end_turn"`))
	w.load(w.write("a.jsonl", `{"type":"session.start","data":{"sessionId":"s"}}
{"type":"user.message","id":"1","timestamp":1700000000,"data":{"content":"`+long+`"}}
{"type":"assistant.message","id":"2","timestamp":1700000001,"data":{"content":"`+long+`"}}`))
	end := w.events()[len(w.events())-1]
	if raw, err := w.ledger.Blob(&end); w.count(taxonomy.PromptSubmit) != 1 || end.Revision != 1 || !strings.Contains(end.Data.Response, "[clipped") || !strings.Contains(string(raw), "end_turn") {
		t.Errorf("%d prompts; the end has revision %d and raw %.40s (%v)", w.count(taxonomy.PromptSubmit), end.Revision, raw, err)
	}
}

func TestADeniedCallGetsNoResult(t *testing.T) {
	w := newWorld(t)
	w.fire("claude", "UserPromptSubmit", `{"session_id":"s","prompt_id":"p","prompt":"Go."}`)
	w.fire("claude", "PreToolUse", `{"session_id":"s","prompt_id":"p","tool_use_id":"t","tool_name":"Bash","tool_input":{"command":"git reset --hard"}}`)
	w.fire("claude", "Stop", `{"session_id":"s","prompt_id":"p","last_assistant_message":"No."}`)
	w.load(w.write("a.jsonl", `{"type":"user","sessionId":"s","promptId":"p","message":{"content":"Go."}}
{"type":"assistant","sessionId":"s","message":{"id":"1","content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"git reset --hard"}}]}}
{"type":"user","sessionId":"s","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"PreToolUse:Bash hook error"}]}}
{"type":"assistant","sessionId":"s","message":{"id":"2","content":"No.","stop_reason":"end_turn"}}`))
	w.tells("prompt.submit Go.", "tool.before git reset --hard", "turn.end No.")
}

func TestCursorIsMatchedByContentAndOrder(t *testing.T) {
	w := newWorld(t)
	hook := func(name, members string) {
		w.now = w.now.Add(time.Second)
		w.fire("cursor", name, `{"conversation_id":"c","generation_id":"g","cwd":"/w",`+members+`}`)
	}
	hook("beforeSubmitPrompt", `"prompt":"Go."`)
	hook("preToolUse", `"tool_name":"Shell","tool_use_id":"1","tool_input":{"command":"ls"}`)
	hook("preToolUse", `"tool_name":"Write","tool_use_id":"2","tool_input":{"file_path":"/w/a"}`)
	hook("stop", `"status":"completed"`)
	turn := `{"role":"user","message":{"content":"<user_query>Go.</user_query>"}}
{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Shell","input":{"command":"%s"}},{"type":"tool_use","name":"StrReplace","input":{"path":"a"}}]}}
{"role":"assistant","message":{"content":"%[1]s ran."}}
{"type":"turn_ended","status":"success"}
`
	w.now = w.now.Add(time.Hour)
	path := w.write("c.jsonl", fmt.Sprintf(turn, "pwd")+fmt.Sprintf(turn, "ls")+fmt.Sprintf(turn, "id"))
	w.now = w.now.Add(time.Hour)
	w.load(path, w.write("copy/c.jsonl", fmt.Sprintf(turn, "pwd")+fmt.Sprintf(turn, "ls")))
	w.tells(
		"+prompt.submit Go.", "+tool.before pwd", "+tool.before", "+turn.end pwd ran.",
		"prompt.submit Go.", "tool.before ls", "tool.before", "*turn.end ls ran.",
		"+prompt.submit Go.", "+tool.before id", "+tool.before", "+turn.end id ran.")
	w.loadsNothing(path)
}

func TestFiringsAfterTheirTranscriptAreNotDoubled(t *testing.T) {
	testenv.Slow(t)
	work := func(w *world) map[taxonomy.Kind]int {
		n := map[taxonomy.Kind]int{}
		for _, kind := range []taxonomy.Kind{taxonomy.PromptSubmit, taxonomy.ToolBefore, taxonomy.TurnEnd, taxonomy.SessionStart, taxonomy.SubagentEnd} {
			n[kind] = w.count(kind)
		}
		return n
	}
	for _, c := range recordedSessions {
		t.Run(c.host, func(t *testing.T) {
			t.Parallel()
			lines := slices.Collect(strings.Lines(capture(t, c.host, "events.jsonl")))
			firings := strings.ReplaceAll(strings.Join(lines[:min(c.last, len(lines))], ""), "\n{", "\n{\"agent\":\""+c.host+"\",")
			early, late := newWorld(t), newWorld(t)
			early.load(early.write("firings.jsonl", firings))
			early.later()
			early.load(transcripts(t, c.host)...)

			late.load(transcripts(t, c.host)...)
			tokens, path := late.count(taxonomy.TurnUsage), late.write("firings.jsonl", firings)
			late.load(path)
			if diff := cmp.Diff(work(early), work(late)); diff != "" || late.count(taxonomy.TurnUsage) != tokens {
				t.Errorf("%d token counts became %d; -firings first +transcript first:\n%s", tokens, late.count(taxonomy.TurnUsage), diff)
			}
			late.later()
			late.loadsNothing(append(transcripts(t, c.host), path)...)
		})
	}
}

func TestFiringsAfterTheirTranscriptKeepTheirPayloads(t *testing.T) {
	w := newWorld(t)
	w.load(transcripts(t, "claude")...)
	path := w.write("firings.jsonl", capture(t, "claude", "events.jsonl"))
	w.load(path)
	w.loadsNothing(path)

	alone := newWorld(t)
	alone.load(path)
	kept := map[string]int64{}
	for _, e := range w.events() {
		kept[string(e.Raw)] = e.Data.Tool.DurationMS
	}
	durations := 0
	for _, e := range alone.events() {
		duration, found := kept[string(e.Raw)]
		if !found {
			t.Errorf("the payload of a %s was lost", e.Kind)
		}
		if want := e.Data.Tool.DurationMS; want != 0 {
			durations++
			if duration != want {
				t.Errorf("a call of %d ms took %d", want, duration)
			}
		}
	}
	if durations == 0 {
		t.Error("the capture has no duration")
	}
}

func TestFiringsAfterTheirTranscriptAddWhatItLacks(t *testing.T) {
	p := newPi(t)
	p.turn("continue", "ls", "1")
	p.later()
	p.load(p.path)
	const line = `{"agent":"pi","event":%q,"payload":{"event":{%s},"ctx":{"sessionId":"s"}}}` + "\n"
	var firings string
	for _, f := range [][2]string{
		{"before_agent_start", `"prompt":"continue"`}, {"tool_call", `"toolCallId":"call_0","toolName":"bash","input":{"command":"ls"}`},
		{"agent_end", `"messages":[{"role":"assistant","content":"1"}]`},
		{"before_agent_start", `"prompt":"continue"`}, {"agent_end", `"messages":[{"role":"assistant","content":"2"}]`},
	} {
		firings += fmt.Sprintf(line, f[0], f[1])
	}
	p.load(p.write("firings.jsonl", firings))
	p.tells("+prompt.submit continue", "+tool.before ls", "+tool.after ls", "+turn.end 1", "prompt.submit continue", "turn.end 2")
}
