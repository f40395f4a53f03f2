package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/taxonomy"
)

// copilotEvents writes Copilot's records, a second apart. Each line is a type and its data.
func copilotEvents(t *testing.T, lines ...string) string {
	t.Helper()
	var text strings.Builder
	for i, line := range lines {
		kind, data, _ := strings.Cut(line, " ")
		fmt.Fprintf(&text, `{"type":%q,"id":"e%d",@,"parentId":null,"data":%s}`+"\n", kind, i, data)
	}
	return write(t, filepath.Join(t.TempDir(), "s", "events.jsonl"), stamped(text.String()))
}

func copilotAnswer(output int) string {
	return fmt.Sprintf(`assistant.message {"content":"Done.","model":"m","outputTokens":%d}`, output)
}

func copilotShutdown(input, output int) string {
	return fmt.Sprintf(`session.shutdown {"modelMetrics":{"m":{"usage":{"inputTokens":%d,"outputTokens":%d}}}}`, input, output)
}

func TestCopilotCountsEveryTokenOnce(t *testing.T) {
	const (
		start, resume, ask = `session.start {"sessionId":"s"}`, `session.resume {}`, `user.message {"content":"Go."}`
		compaction         = `session.compaction_complete {"compactionTokensUsed":{"input":50,"output":5,"cachedInput":0}}`
	)
	answer, shutdown := copilotAnswer, copilotShutdown
	for _, c := range []struct {
		name  string
		lines []string
		want  map[string][2]int64 // input and output, by model
	}{
		{"no shutdown", []string{ask, answer(10)}, map[string][2]int64{"m": {0, 10}}},
		{"totals for each run, which happen to grow",
			[]string{ask, answer(10), ask, answer(5), shutdown(100, 15), resume, ask, answer(40), shutdown(300, 40)},
			map[string][2]int64{"m": {400, 55}}},
		{"running totals, and a run that does nothing",
			[]string{ask, answer(10), shutdown(100, 10), resume, shutdown(100, 10), resume, ask, answer(40), shutdown(300, 50)},
			map[string][2]int64{"m": {300, 50}}},
		{"a crash between running totals",
			[]string{ask, answer(10), shutdown(100, 10), resume, ask, answer(70), resume, ask, answer(40), shutdown(300, 50)},
			map[string][2]int64{"m": {300, 120}}},
		{"a record for each request",
			[]string{ask, `session.usage_record {"usage":{"model":"m","inputTokens":100,"outputTokens":10}}`, answer(10), ask, shutdown(100, 10)},
			map[string][2]int64{"m": {100, 10}}},
		{"a compaction within the totals", []string{ask, answer(10), compaction, shutdown(150, 15)}, map[string][2]int64{"m": {150, 15}}},
		{"a compaction beside the totals", []string{ask, answer(10), compaction, shutdown(100, 10)}, map[string][2]int64{"m": {150, 15}}},
		{"models that only results and totals name", []string{
			ask, `assistant.message {"parentToolCallId":"task","outputTokens":3}`,
			`tool.execution_complete {"parentToolCallId":"task","toolCallId":"c","model":"small"}`,
			`assistant.message {"content":"Done.","outputTokens":10}`,
			`session.shutdown {"currentModel":"m","modelMetrics":{"m":{"usage":{"inputTokens":100,"outputTokens":10}},` +
				`"small":{"usage":{"inputTokens":30,"cacheReadTokens":10,"outputTokens":3}}}}`,
		}, map[string][2]int64{"m": {100, 10}, "small": {20, 3}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := copilotEvents(t, append([]string{start}, c.lines...)...)
			transcript := open(t, path)[0]
			all := events(t, history.Position{}, transcript)
			// Reading again from any place must revise no count.
			byID := map[string]*history.Event{}
			for _, e := range all {
				for _, again := range events(t, e.Resume, transcript) {
					if again.Kind == taxonomy.TurnUsage {
						byID[again.EventID] = again
					}
				}
			}
			got := map[string][2]int64{}
			for _, e := range byID {
				sums := got[e.Routing.Model]
				got[e.Routing.Model] = [2]int64{sums[0] + e.Data.Usage.InputTokens, sums[1] + e.Data.Usage.OutputTokens}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestCopilotCountsOnlyWhatIsNewInAFork(t *testing.T) {
	path := copilotEvents(t,
		`session.start {"sessionId":"s","startTime":"2026-01-02T03:00:05Z","context":{"cwd":"/gone","repository":"a/b","hostType":"github"}}`,
		`user.message {"content":"Old."}`, copilotAnswer(10), copilotShutdown(100, 10),
		`session.info {"infoType":"fork","message":"Forked from \"a \\\" (name\" (parent) as \"b\" (s)."}`,
		`session.resume {}`, `user.message {"content":"New."}`, copilotAnswer(5), copilotShutdown(130, 15))
	if told := story(read(t, path)); !strings.Contains(told, "Old.") {
		t.Errorf("a session that is no fork lost its earlier records:\n%s", told)
	}

	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	got := read(t, write(t, path, strings.Replace(string(text), "03:00:01Z", "03:00:05Z", 1)))
	tells(t, got, "session.start\nprompt.submit New.\nturn.end Done. ok\ntokens 30 in, 5 out, 0 cached")
	if got[0].ForkedFrom != "parent" || got[0].Repository != "https://github.com/a/b" {
		t.Errorf("forked from %q in %q", got[0].ForkedFrom, got[0].Repository)
	}
}

func TestCopilotSaysWhoWroteAPrompt(t *testing.T) {
	all := read(t, copilotEvents(t,
		`user.message {"content":"From a script."}`,
		`system.message {"content":"You are a terminal assistant. You are running in non-interactive mode.\nMore."}`,
		`session.resume {}`,
		`system.message {"content":"You are a terminal assistant.\nAvoid running in non-interactive mode."}`,
		`user.message {"content":"/init"}`,
		`user.message {"content":"","agentMode":"autopilot"}`))
	var got []string
	for _, e := range all {
		got = append(got, fmt.Sprintf("%s headless=%t generated=%t typed=%s", e.SessionID, e.Routing.Headless, e.Data.Generated, e.Data.Typed))
	}
	want := []string{
		"s headless=true generated=false typed=", "s headless=false generated=false typed=/init", "s headless=false generated=true typed=",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestCopilotGivesTheCallsThatItsProviderRan(t *testing.T) {
	tells(t, read(t, copilotEvents(t, `user.message {"content":"Go."}`,
		`assistant.message {"content":"Done.","serverTools":{"items":[{"type":"web_search_call","id":"w","status":"completed"},{"type":"reasoning","id":"r"}]}}`,
	)), "prompt.submit Go.\ntool.before web\ntool.after ok\nturn.end Done. ok\ntokens 0 in, 0 out, 0 cached")
}

func TestCopilotDocumentsGiveTheSameEventsInEachForm(t *testing.T) {
	const (
		session = `{"sessionId":"s","startTime":"2025-10-01T10:00:00Z","chatMessages":[
 {"role":"user","content":"Go.\n\n<reminder>\nx\n</reminder>"},
 {"role":"assistant","tool_calls":[{"id":"c","function":{"name":"bash","arguments":"{\"command\":\"ls\"}"}}]},
 {"role":"tool","tool_call_id":"c","content":"no\n<exited with exit code 2>"},
 {"role":"assistant","content":"Done."}]`
		timeline = `,"timeline":[{"type":"info","text":"Connected"},{"type":"user",@,"text":"Go."},
 {"type":"tool_call_completed",@,"callId":"c","name":"bash","arguments":{"command":"ls"},"result":{"type":"success","log":"no\n<exited with exit code 2>"}},
 {"type":"copilot",@,"text":"Done."}]}`
	)
	home, oneLine := t.TempDir(), strings.NewReplacer("\n", "").Replace
	folder := filepath.Join(home, ".copilot", "history-session-state")
	write(t, filepath.Join(folder, "session_s_1.json"), stamped(oneLine(session+timeline)))
	write(t, filepath.Join(folder, "session_s_2.json"), oneLine(session)+`,"timeline":[]}`)
	resumed := copilotEvents(t, `session.start {"sessionId":"s"}`, `session.import_legacy {"legacySession":`+oneLine(session)+"}}")
	files := append(history.Machine{Home: home}.Files("copilot"), resumed)
	keys := map[string]int{}
	for _, path := range files {
		got := read(t, path)
		tells(t, got, "session.start\nprompt.submit Go.\ntool.before shell ls\ntool.after failed 2\nturn.end Done. ok\ntokens 0 in, 0 out, 0 cached")
		for _, e := range got {
			keys[fmt.Sprint(e.Agent, e.SessionID, e.Kind, e.TurnID, e.EventID)]++
		}
	}
	for key, n := range keys {
		if n != 3 {
			t.Errorf("%s is in %d of the 3 forms", key, n)
		}
	}
}
