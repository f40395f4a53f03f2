package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/memory"
)

const pnpmRule = "We use pnpm here, never npm"

// tell types a prompt, and brings memory up to date as the hook's sync would.
func (d *desk) tell(session, text string) {
	d.Helper()
	d.prompt(session, text)
	d.live()
}

// reply fires any host's hook, and returns the whole reply.
func (d *desk) reply(agent, event, payload string) string {
	d.Helper()
	h := d.home()
	options := d.app(io.Discard).options(h)
	options.Ledger, options.Memory = h.ledger, h.Recall(h.Home, nil)
	var reply bytes.Buffer
	_, err := hookledger.Process(d.Context(), hookledger.Firing{Agent: agent, Event: event, Payload: []byte(payload), Reply: &reply}, options)
	d.must(err)
	return reply.String()
}

// notice ends a turn of Claude Code, and returns what the user is shown.
func (d *desk) notice() string {
	d.Helper()
	d.prompts++
	reply := d.reply("claude", "Stop", fmt.Sprintf(`{"session_id":"watcher","cwd":"/work/shop","prompt_id":"%d"}`, d.prompts))
	var answer struct{ SystemMessage string }
	if reply != "" {
		d.must(json.Unmarshal([]byte(reply), &answer))
	}
	return answer.SystemMessage
}

func (d *desk) wantNoNotice(when string) {
	d.Helper()
	if notice := d.notice(); notice != "" {
		d.Errorf("%s, the user is shown %q", when, notice)
	}
}

func (d *desk) live() []memory.Memory { return d.list("memory", "list") }

func (d *desk) inForce() (texts []string) {
	for _, m := range d.live() {
		texts = append(texts, m.Text)
	}
	return texts
}

func TestANoticeIsShownOnceAndItsUndoWorks(t *testing.T) {
	const oldPort, newPort = "Remember that the dev server runs on port 3000", "Remember that the dev server runs on port 5173 now"
	for _, c := range []struct{ before, said, want string }{
		{"", pnpmRule, "remembers “We use pnpm here, never npm”"},
		{oldPort, newPort, "5173 now” in place of an earlier note"},
		{pnpmRule, "scratch that", "no longer remembers an earlier note"},
		{"", "Never push to main. Always sign commits.", "”, and remembers “"},
		{"", "Remember that in all my projects the linter is strict", "” in every project"},
	} {
		d := newDesk(t)
		if c.before != "" {
			d.tell("a", c.before)
			d.notice()
		}
		before := d.inForce()
		d.tell("a", c.said)
		notice := d.notice()
		_, commands, _ := strings.Cut(notice, "Undo: ")
		if !strings.Contains(notice, c.want) || commands == "" {
			t.Fatalf("after %q the notice is %q, want %q", c.said, notice, c.want)
		}
		d.must(os.RemoveAll(d.home().Path("state")))
		d.live()
		d.wantNoNotice("after a rebuild")
		for command := range strings.SplitSeq(commands, "; ") {
			d.run(strings.Fields(command)[1:]...)
		}
		if after := d.inForce(); !slices.Equal(after, before) {
			t.Errorf("%s leaves %q, want %q", commands, after, before)
		}
		d.wantNoNotice("after the undo")
	}
}

func TestWhatIsNoNewsHasNoNotice(t *testing.T) {
	testenv.Slow(t)
	d := newDesk(t)
	d.run("memory", "add", "--project", "/work/shop", "Never edit api/gen")
	d.tell("a", "Add a csv export. We always use tabs in csv files, by the way, so check that.")
	d.wantNoNotice("after an addition and a suggestion")
	for _, m := range d.list("memory", "list", "--all") {
		if m.Status == memory.Pending {
			d.run("memory", "review", "accept", m.ID)
		}
	}
	d.tell("b", "Never edit api/gen")
	d.wantNoNotice("after an acceptance and a repeat")
	d.tell("c", pnpmRule)
	d.run("memory", "forget", d.live()[0].ID)
	d.wantNoNotice("after a memory was forgotten unseen")
	d.tell("d", pnpmRule)
	if d.notice() == "" {
		t.Error("there is no notice of a forgotten memory that was said again")
	}
}

func TestManyNoticesAreOneSummaryThatAListingShowsToo(t *testing.T) {
	d := newDesk(t)
	for i, rule := range []string{pnpmRule, "Never push to main", "Always sign commits", "Never edit api/gen"} {
		d.prompt(fmt.Sprint(i), rule)
	}
	const want = "4 added"
	for _, args := range [][]string{{"memory", "list"}, {"sessions"}, {"doctor"}} {
		var stderr strings.Builder
		a := d.app(io.Discard)
		a.stderr = &stderr
		root := a.rootCommand()
		root.SetArgs(args)
		d.must(root.ExecuteContext(t.Context()))
		if !strings.Contains(stderr.String(), want) {
			t.Errorf("%s says %q", args, &stderr)
		}
	}
	// None of those was on a terminal, so the user may not have seen it.
	if notice := d.notice(); !strings.Contains(notice, want) {
		t.Errorf("the notice is %q", notice)
	}
}

func TestANoticeWaitsForItsOwnerAndAHostThatShowsIt(t *testing.T) {
	testenv.Slow(t)
	for _, c := range []struct{ agent, event, payload, want string }{
		{"claude", "UserPromptSubmit", `{"session_id":"s","cwd":"/work/shop","prompt":"hi"}`, `"},"systemMessage":"hookledger`},
		{"codex", "Stop", `{"session_id":"s","cwd":"/work/shop"}`, `{"systemMessage":"hookledger`},
		{"gemini", "AfterAgent", `{"session_id":"s","cwd":"/work/shop"}`, `{"systemMessage":"hookledger`},
		{"qwen", "Stop", `{"session_id":"s","cwd":"/work/shop"}`, `{"systemMessage":"hookledger`},
		{"copilot", "agentStop", `{"sessionId":"s","cwd":"/work/shop"}`, `{"type":"progress","message":"hookledger`},
		{"pi", "agent_end", `{"event":{},"ctx":{"sessionId":"s","cwd":"/work/shop","hasUI":true}}`, `{"notice":"hookledger`},
		{"opencode", "session.idle", `{"sessionID":"s","directory":"/work/shop"}`, `{"notice":"hookledger`},
	} {
		d := newDesk(t)
		d.tell("a", pnpmRule)
		for _, unseen := range [...][3]string{
			{"claude", "PreToolUse", `{"session_id":"u","cwd":"/work/shop","tool_name":"Read"}`},
			{"claude", "StopFailure", `{"session_id":"u","cwd":"/work/shop"}`},
			{"claude", "Stop", `{"session_id":"u","cwd":"/work/blog"}`},
			{"claude", "UserPromptSubmit", `{"session_id":"u","agent_id":"sub","cwd":"/work/shop","prompt":"hi"}`},
			{"qwen", "UserPromptSubmit", `{"session_id":"u","cwd":"/work/shop","prompt":"hi"}`},
			{"pi", "agent_end", `{"event":{},"ctx":{"sessionId":"u","cwd":"/work/shop","hasUI":false}}`},
			{"generic", "prompt.submit", `{"sessionId":"u","cwd":"/work/shop","prompt":"hi"}`},
		} {
			if reply := d.reply(unseen[0], unseen[1], unseen[2]); strings.Contains(reply, "Undo") {
				t.Errorf("%s is answered with %s", unseen, reply)
			}
		}
		if reply := d.reply(c.agent, c.event, c.payload); !strings.Contains(reply, c.want) || strings.Count(reply, "Undo") != 1 {
			t.Errorf("%s is answered with %q, want %s", c.agent, reply, c.want)
		}
	}
}

func TestNothingGoesBackToTheSessionThatSaidIt(t *testing.T) {
	d := newDesk(t)
	expect := func(step, told string, want bool) {
		t.Helper()
		if strings.Contains(told, "pnpm") != want {
			t.Errorf("%s is told %q", step, told)
		}
	}
	d.tell("a", pnpmRule)
	d.tell("b", "we use pnpm here, never npm!")
	d.tell("b", "Never push to main")
	expect("the first that said it", d.prompt("a", "add lodash with pnpm"), false)
	expect("the second that said it", d.prompt("b", "go on"), false)
	expect("another session", d.prompt("c", "go on"), true)
	expect("a resumed session", d.hook("a", "SessionStart", map[string]any{"source": "resume"}), false)
	expect("a subagent", d.hook("a", "UserPromptSubmit", map[string]any{"agent_id": "sub", "prompt": "go on"}), true)

	d.hook("a", "PreCompact", map[string]any{"trigger": "auto"})
	expect("a compacted session", d.hook("a", "SessionStart", map[string]any{"source": "compact"}), true)
	d.prompt("a", "go on")
	d.tell("a", "Always sign commits")
	if told := d.prompt("a", "go on"); told != "" {
		t.Errorf("what was said since the compaction comes back: %q", told)
	}

	rules := d.live()
	i := slices.IndexFunc(rules, func(m memory.Memory) bool { return strings.Contains(m.Text, "pnpm") })
	d.run("memory", "review", "edit", rules[i].ID, "We use pnpm 9 here, never npm")
	expect("a session whose words were edited", d.prompt("b", "go on"), true)
}

func TestAPurgeLeavesNoNotice(t *testing.T) {
	d := newDesk(t)
	d.tell("a", pnpmRule)
	d.run("purge", "--session", "a", "--apply")
	d.wantNoNotice("after a purge")
	if left, _ := filepath.Glob(filepath.Join(d.home().MemoryIndex(), "notices-*")); len(left) > 0 {
		t.Errorf("%s is left", left)
	}
}
