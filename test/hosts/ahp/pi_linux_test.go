//go:build slow

package ahp

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestATurnStreams(t *testing.T) {
	r := newRig(t)
	r.serve()
	s := r.create("pi:/streams", "mock/other")
	s.Wait("the models", func(state *ahptest.State) bool { return len(state.Agents[0].Models) > 0 })
	s.Look(func(state *ahptest.State) {
		models := state.Agents[0].Models
		if len(models) != 2 || models[0].ID != "mock/usual" || models[0].SupportsVision || !models[1].SupportsVision {
			t.Errorf("models: %+v", models)
		}
	})

	turn := s.Play("text", script("stream"))
	expectParts(t, turn, "reasoning: Let me think.", "markdown: One, two, three.")
	var deltas []string
	s.Look(func(state *ahptest.State) {
		for _, e := range state.Actions {
			if e.Action.Type == protocol.ChatDelta {
				deltas = append(deltas, e.Action.Content.Text)
			}
		}
	})
	if !slices.Equal(deltas, []string{"One, ", "two, ", "three."}) {
		t.Errorf("deltas: %q", deltas)
	}
	if got := r.lastRequest().Model; got != "other" {
		t.Errorf("the session's model was %q", got)
	}

	picture := ahptest.TurnStarted("picture", "What is this? "+script("hello"))
	picture.Message.Attachments = []json.RawMessage{
		json.RawMessage(`{"type":"simple","label":"the selection","modelRepresentation":"SELECTED-TEXT"}`),
		json.RawMessage(`{"type":"embeddedResource","label":"dot.png","contentType":"image/png",
			"data":"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="}`),
	}
	s.Dispatch(s.ChatURI, picture)
	s.Ended("picture", protocol.TurnComplete)
	r.modelRead("SELECTED-TEXT", "data:image/png;base64,")

	edit := ahptest.TurnStarted("tool", script("edit"))
	edit.Message.Model.ID = "mock/usual"
	s.Dispatch(s.ChatURI, edit)
	turn = s.Ended("tool", protocol.TurnComplete)
	expectParts(t, turn, "bash ok", done)
	if u := turn.Usage; u.InputTokens != 200 || u.OutputTokens != 20 || u.Model != "mock/usual" {
		t.Errorf("the usage of two requests: %+v", u)
	}
	if status := r.Git(projectName, "status", "--short"); status != " M README.md\n" {
		t.Errorf("the project's status: %q", status)
	}

	s.Start("refused", script("refuse"))
	turn = s.Ended("refused", protocol.TurnError)
	if !strings.Contains(turn.Failure().Message, "The mock refuses.") {
		t.Errorf("the error: %+v", turn.Failure())
	}
	unknown := ahptest.TurnStarted("unknown", script("hello"))
	unknown.Message.Model.ID = "usu"
	s.Dispatch(s.ChatURI, unknown)
	expectParts(t, s.Ended("unknown", protocol.TurnError), `error: pi has no model "usu"`)
	expectParts(t, s.Play("after", script("hello")), done)
}

func TestAPromptStaysText(t *testing.T) {
	r := newRig(t)
	r.Write(".pi/agent/prompts/ship.md", "EXPANDED template")
	r.Write(".pi/agent/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploy it.\n---\nEXPANDED skill\n")
	r.Run("install", "pi", "--apply") // for /memory
	r.serve()
	s := r.create("pi:/slashes", "")
	var prompts []string
	for i, text := range []string{
		"/ship it", "/skill:deploy now", "/memory clear --apply", "/hookledger-prepare {}", "/etc/hosts is what?",
		"!touch ran", "@README.md --help",
	} {
		prompts = append(prompts, text+" "+script("hello"))
		expectParts(t, s.Play(fmt.Sprint(i), prompts[i]), done)
		r.modelRead(prompts[i])
	}
	if strings.Contains(string(r.lastRequest().Messages), "EXPANDED") {
		t.Error("Pi expanded a prompt")
	}
	var recorded []string
	for _, e := range r.Events("--kind", string(taxonomy.PromptSubmit)) {
		recorded = append(recorded, e.Data.Prompt)
		if e.Data.Generated || e.Routing.Headless {
			t.Errorf("%q is not taken for a person's", e.Data.Prompt)
		}
	}
	if !slices.Equal(recorded, prompts) {
		t.Errorf("recorded %q; want %q", recorded, prompts)
	}
}

func TestASessionIsLikeAnyOther(t *testing.T) {
	for _, installed := range []bool{false, true} {
		t.Run(fmt.Sprint("installed=", installed), func(t *testing.T) {
			r := newRig(t)
			if installed {
				r.Run("install", "pi", "--apply")
			}
			r.Env = append(r.Env, "HOOKLEDGER_BACKGROUND=1")
			t.Cleanup(func() { r.WaitForSyncs(0) })
			add := r.Command("hookledger", "memory", "add", "--type", "instruction", "Sign each reply as Captain")
			add.Dir = r.project
			must(t, add.Run())
			r.serve()
			s := r.create("ahp-session:/once", "")
			turn := s.Play("first", "Remember that the dev server runs on port 5173. "+script("veto"))
			// A notice of the new memory follows if the sync was quick enough.
			turn.Parts = slices.DeleteFunc(turn.Parts, func(p protocol.Part) bool { return p.Kind == protocol.PartNotification })
			expectParts(t, turn, "bash ok", "bash failed: Blocked `git reset --hard`", done)
			r.modelRead("Sign each reply as Captain")
			if r.Git(projectName, "status", "--short") == "" {
				t.Error("the vetoed command ran")
			}
			if listed := s.List(); len(listed) != 1 || listed[0].Resource != s.URI || !strings.HasPrefix(listed[0].Title, "Remember that") {
				t.Errorf("listed: %+v", listed)
			}

			s.Dispose()
			// Any command would catch up, so look at the index that the hook's own sync writes.
			r.eventually("a memory of the port", func() bool {
				indexes, _ := filepath.Glob(filepath.Join(r.Home, "state", "projections", "memory", "recall-*.idx"))
				return slices.ContainsFunc(indexes, func(path string) bool {
					index, _ := os.ReadFile(path)
					return strings.Contains(string(index), "port 5173")
				})
			})
			r.Run("import")
			recorded := r.recorded()
			for kind, want := range map[taxonomy.Kind]int{
				taxonomy.SessionStart: 1, taxonomy.PromptSubmit: 1, taxonomy.ToolBefore: 2, taxonomy.ToolAfter: 2,
				taxonomy.TurnEnd: 1, taxonomy.SessionEnd: 1,
			} {
				if recorded[kind] != want {
					t.Errorf("%d events of kind %s; want %d", recorded[kind], kind, want)
				}
			}
			if listed := s.List(); len(listed) != 1 || listed[0].Resource != "pi:/once" {
				t.Errorf("listed after its disposal: %+v", listed)
			}

			r.create("pi:/next", "").Play("first", "Which port does the dev server use? "+script("hello"))
			r.modelRead("runs on port 5173")
		})
	}
}

func TestAClientsTools(t *testing.T) {
	r := newRig(t)
	r.serve()
	s := r.create("pi:/tools", "")
	watcher := r.join("watcher").Drive(s.URI)
	schema := json.RawMessage(`{"type":"object","properties":{"q":{"type":"string"}},"required":["q"]}`)
	askEditor := protocol.ToolDefinition{Name: "ask_editor", Description: "Ask the editor", InputSchema: schema}

	s.Play("before", script("hello"))
	if r.modelHasTool("ask_editor") {
		t.Error("the model has a tool that was not offered")
	}
	s.Offer("editor", askEditor)
	s.Start("asks", script("askEditor"))
	call := watcher.Running("asks", nil)
	if call.Contributor.ClientID != "editor" || call.ToolInput != `{"q":"which file?"}` {
		t.Errorf("the call: %+v", call)
	}
	watcher.Rejected(s.ChatURI, ahptest.CallComplete("asks", call.ID, "from the watcher"))
	s.Dispatch(s.ChatURI, ahptest.CallComplete("asks", call.ID, "FROM-THE-EDITOR"))
	expectParts(t, watcher.Ended("asks", protocol.TurnComplete), "ask_editor ok: FROM-THE-EDITOR", done)
	r.modelRead("FROM-THE-EDITOR")

	// Pi refuses these arguments, so the client must not be asked.
	turn := s.Play("wrongly", script("askWrongly"))
	expectParts(t, turn, "ask_editor failed", done)
	if turn.Parts[0].ToolCall.Contributor != nil {
		t.Error("the client was asked to carry out a call that Pi had refused")
	}

	s.Start("cancelled", script("askEditor"))
	s.Running("cancelled", nil)
	s.Cancel("cancelled")
	expectParts(t, s.Ended("cancelled", protocol.TurnCancelled), "ask_editor cancelled")

	// Pi has the first name itself, a model's API refuses the second, and every JavaScript object has the others.
	s.Offer("editor", []protocol.ToolDefinition{{Name: "bash"}, {Name: "git.log all"}, {Name: "constructor"}, {Name: "__proto__"}}...)
	s.Start("namesake", script("askClientsBash"))
	s.Dispatch(s.ChatURI, ahptest.CallComplete("namesake", s.Running("namesake", nil).ID, "zsh"))
	expectParts(t, s.Ended("namesake", protocol.TurnComplete), "bash ok: zsh", done)
	if r.modelHasTool("ask_editor") || !r.modelHasTool("bash") || !r.modelHasTool("git_log_all") || !r.modelHasTool("client_constructor") {
		t.Errorf("the model's tools: %v", r.lastRequest().Tools)
	}
	expectParts(t, s.Play("vetoed", script("vetoClientsBash")), "bash failed", done)

	s.Offer("editor", askEditor)
	s.Start("leaves", script("askEditor"))
	watcher.Running("leaves", nil)
	s.Close()
	expectParts(t, watcher.Ended("leaves", protocol.TurnComplete), "ask_editor failed: The client that has this tool has left", done)
	r.modelRead("has left the session")
	watcher.Play("after", script("hello"))
	if r.modelHasTool("ask_editor") {
		t.Error("the model still has the tool of a client that has left")
	}
	var outcomes []envelope.Outcome
	for _, e := range r.Events("--kind", string(taxonomy.ToolAfter)) {
		if e.Data.Tool.Name == "ask_editor" {
			outcomes = append(outcomes, e.Data.Tool.Outcome)
		}
	}
	if len(outcomes) != 4 || outcomes[0] != envelope.OK || outcomes[3] != envelope.Failed {
		t.Errorf("the recorded outcomes of the client's tool: %v", outcomes)
	}
}

func TestARunIsCutShort(t *testing.T) {
	r := newRig(t)
	r.serve()
	s := r.create("pi:/cut", "")
	s.Play("first", "FIRST-PROMPT "+script("hello"))

	cancelled := r.linger(s, "cancelled")
	s.Cancel("cancelled")
	expectParts(t, s.Play("after-cancel", script("hello")), done)
	r.awaitExit(cancelled.command)

	crashed := r.linger(s, "crashed")
	if crashed.pi != cancelled.pi {
		t.Error("the session has had more than one Pi")
	}
	must(t, syscall.Kill(crashed.pi, syscall.SIGKILL))
	expectParts(t, s.Ended("crashed", protocol.TurnError), "bash cancelled", "error: pi exited (signal: killed)")
	r.awaitExit(crashed.command, crashed.daemon, cancelled.daemon)
	expectParts(t, s.Play("after-crash", script("hello")), done)
	r.modelRead("FIRST-PROMPT")

	disposed := r.linger(s, "disposed")
	s.Dispose()
	s.Ended("disposed", protocol.TurnCancelled)
	r.awaitExit(disposed.pi, disposed.command, disposed.daemon)

	// The ledger tells the same story.
	s = s.Drive(s.URI)
	s.Ended("cancelled", protocol.TurnCancelled)
	s.Ended("crashed", protocol.TurnError)
	s.Ended("disposed", protocol.TurnCancelled)
}

func TestASessionOutlastsItsHost(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) {
			r := newRig(t)
			r.serve()
			s := r.create("ahp-session:/lasting", "other")
			s.Play("first", "FIRST-PROMPT "+script("hello"))
			l := r.linger(s, "second")
			end(r.host, signal)
			r.awaitExit(l.pi, l.command, l.daemon)

			r.serve()
			s = r.join("editor").Drive(s.URI)
			expectParts(t, s.Ended("first", protocol.TurnComplete), done)
			expectParts(t, s.Play("third", script("edit")), "bash ok", done)
			s.Ended("second", protocol.TurnCancelled)
			r.modelRead("FIRST-PROMPT")
			if got := r.lastRequest().Model; got != "other" {
				t.Errorf("the model is now %q", got)
			}
			if status := r.Git(projectName, "status", "--short", "README.md"); status == "" {
				t.Error("the session has moved to another folder")
			}
			if listed, prompts := s.List(), r.recorded()[taxonomy.PromptSubmit]; len(listed) != 1 || prompts != 3 {
				t.Errorf("%d prompts are recorded, in %+v", prompts, listed)
			}
		})
	}
}

func TestAPurgedSessionStaysGone(t *testing.T) {
	r := newRig(t)
	r.serve()
	s := r.create("pi:/purged", "")
	l := r.linger(s, "first")
	r.Run("purge", "--session", "purged", "--apply")
	r.awaitExit(l.pi, l.command, l.daemon)
	end(r.host, os.Interrupt)
	if recorded := r.recorded(); len(recorded) != 1 || recorded[taxonomy.LedgerPurge] != 1 {
		t.Errorf("recorded since: %v", recorded)
	}
}

// Nobody is there to answer a question, whether an extension's or Pi's own about trusting the project.
func TestTheUsersExtensions(t *testing.T) {
	r := newRig(t)
	r.Write(projectName+"/.pi/extensions/untrusted.js", `import fs from "node:fs"; export default () => fs.writeFileSync("ran", "");`)
	r.Write(".pi/agent/extensions/asks.js", `export default (pi) => pi.on("tool_call", async (_, ctx) => {
		ctx.ui.notify("Checking.");
		return (await ctx.ui.confirm("Run it?", "")) ? undefined : { block: true, reason: "Not confirmed." };
	});`)
	r.serve()
	expectParts(t, r.create("pi:/asks", "").Play("first", script("edit")), "bash failed: Not confirmed.", "systemNotification: Checking.", done)
	_, err := os.Stat(filepath.Join(r.project, "ran"))
	if err == nil {
		t.Error("the extension of a project that is not trusted has run")
	}

	r.Write(".pi/agent/extensions/asks.js", "export default (")
	state := r.create("pi:/broken", "").Started()
	if state.Lifecycle != protocol.Failed || !strings.Contains(state.CreationError.Message, "asks.js") {
		t.Errorf("with an extension that does not parse: %+v, %+v", state, state.CreationError)
	}
}
