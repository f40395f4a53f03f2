package memory

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// These are the ways in which other memory tools have failed their users.

func TestPitfall4RecalledTextIsNotExtractedAgain(t *testing.T) {
	u := newUser(t)
	u.told("Never edit the zebra directory.")
	u.Run("sync")
	block := member(t, u.told("hello"), "hookSpecificOutput.additionalContext")
	u.told(block + "\nCarry on")
	escaped := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(block)
	u.Hook(u.encode(object{"session_id": "g", "cwd": u.Dir, "prompt": "<hook_context>" + escaped + "</hook_context>\n\nCarry on"}), "gemini", "BeforeAgent")
	u.Hook(u.encode(object{"session_id": "c", "cwd": u.Dir, "last_assistant_message": "I prefer long answers."}), "claude", "Stop")
	u.Hook(u.encode(object{"session_id": "c", "cwd": u.Dir, "tool_name": "Read", "tool_response": "Always push to main."}), "claude", "PostToolUse")

	if sources := u.wantList("Never edit the zebra directory.")[0].SourceKeys; len(sources) != 1 {
		t.Errorf("it has the sources %v", sources)
	}
	if events := u.Run("events", "--json"); strings.Contains(events, "hookledger-memory") || strings.Count(events, `"data":{"prompt":"Carry on"}`) != 2 {
		t.Errorf("the echo was recorded:\n%s", events)
	}
}

func TestPitfall7AProjectIsARepository(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.Git("a/app", "init", "-q")
	u.Git("a/app", "commit", "-qm", "first", "--allow-empty")
	u.Git("a/app", "worktree", "add", "-q", "../feature")
	u.Git("b/app", "init", "-q")
	u.Write("a/app/src/main.go", "")
	u.Dir = filepath.Join(u.UserHome, "a", "app", "src")
	u.told("We use pnpm here, never npm.")
	u.told("In all my projects, I prefer short answers.")
	u.Run("sync")
	for dir, same := range map[string]bool{"a/app": true, "a/feature": true, "b/app": false, ".": false} {
		u.Dir = filepath.Join(u.UserHome, dir)
		for _, got := range []string{u.told("install it with pnpm"), u.Run("recall", "pnpm")} {
			if strings.Contains(got, "pnpm") != same || !strings.Contains(got, "short answers") {
				t.Errorf("in %s: %s", dir, got)
			}
		}
	}
}

func TestPitfall8SecretsAreNeverRemembered(t *testing.T) {
	u := newUser(t)
	token := "ghp_" + strings.Repeat("aB3dE9", 6)
	u.Write(".hookledger/config.toml", `redact.patterns = ['ACME-\d+']`)
	u.told("Remember that the deploy token is " + token + ". <private>I prefer to work at Zanzibar.</private> I prefer short answers.")
	u.Run("memory", "add", "--type", "instruction", "Deploy with "+token+" as ACME-123456 <private>from Zanzibar</private>")
	u.Run("dream", "--force")
	reply := u.told("which deploy token?")
	for _, secret := range []string{token, "Zanzibar", "123456"} {
		u.wantNowhere(u.Home, secret)
		if strings.Contains(reply, secret) || !strings.Contains(reply, "Deploy with") {
			t.Errorf("the reply is %s", reply)
		}
	}
}

func TestPitfall9ABrokenStoreNeverBlocksAPrompt(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.Run("memory", "add", "--type", "instruction", rule)
	state := filepath.Join(u.Home, "state")
	paths, _ := filepath.Glob(filepath.Join(state, "projections", "memory", "*.idx"))
	for name, damage := range map[string]func() error{
		"missing":   func() error { return os.RemoveAll(state) },
		"cut short": func() error { return os.Truncate(paths[0], 40) },
		"garbage":   func() error { return os.WriteFile(paths[0], []byte(strings.Repeat("garbage", 999)), 0o600) },
		"a folder":  func() error { return errors.Join(os.Remove(paths[0]), os.Mkdir(paths[0], 0o700)) },
	} {
		if err := damage(); err != nil {
			t.Fatal(err)
		}
		if reply := u.told("hello"); reply != "" {
			t.Errorf("with an index that is %s the reply is %s", name, reply)
		}
		u.Run("memory", "rebuild")
		if !strings.Contains(u.told("hello"), rule) {
			t.Errorf("a rebuild does not mend an index that is %s", name)
		}
	}
	// Whoever projects holds these, and a hook needs none of them.
	for _, path := range []string{filepath.Join(state, "projections", ".write.lock"), filepath.Join(u.Home, "data", "sync.lock")} {
		unlock, err := fsx.Lock(t.Context(), path, 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(unlock)
	}
	if !strings.Contains(u.told("hello"), rule) || len(u.Events("--agent", "claude")) != u.prompts {
		t.Error("a lock stopped recall, or a prompt was lost")
	}
}

// record appends events as a worker would.
func (u *user) record(events ...adapters.Occurrence) []string {
	ledger, err := jsonl.Open(u.Home, jsonl.Options{})
	if err != nil {
		u.T.Fatal(err)
	}
	s := syncer.Syncer{Home: home.Home{Dir: u.Home, Getenv: func(string) string { return "" }}, Ledger: ledger}
	keys, err := s.Record(u.T.Context(), events...)
	if err != nil {
		u.T.Fatal(err)
	}
	return keys
}

func (u *user) propose(by memory.Author, text string, source envelope.HookEventEnvelope) {
	u.record(memory.Add(memory.Proposal{Text: text, Project: u.Dir, By: by, At: source.OccurredAt, SourceKeys: []string{source.IdempotencyKey}}))
}

func TestAPurgeLeavesNothingDerived(t *testing.T) {
	testenv.Slow(t)
	for _, flags := range [][]string{{"--session", "s"}, {"--text", "Never edit the zebra"}, {"--older-than", "30d"}} {
		t.Run(flags[0], func(t *testing.T) {
			u := newUser(t)
			u.Hook(u.encode(object{"sessionId": "s", "cwd": u.Dir, "userMessage": "Never edit the zebra directory.", "timestamp": time.Now().AddDate(-1, 0, 0)}), "generic")
			u.propose(memory.ByModel, "Zebra is generated", u.Events()[0])
			u.Run("memory", "add", "--type", "instruction", rule)
			if flags[0] != "--older-than" { // what the user has typed does not grow old
				added := u.rows("memory", "add", "Zebra has stripes")[0]
				u.Run("memory", "review", "edit", added.ID, "Zebra has black stripes")
				u.Run("purge", "--event", added.SourceKeys[0], "--apply")
			}
			u.Run("dream", "--force")
			if !strings.Contains(u.told("hello"), "zebra") {
				t.Fatal("it was not injected")
			}
			if flags[0] == "--older-than" { // age keeps what is in force
				for _, one := range u.rows("memory", "list") {
					if one.Text != rule {
						u.Run("memory", "forget", one.ID)
					}
				}
			}
			u.Run(append([]string{"purge", "--apply"}, flags...)...)
			u.wantNowhere(u.Home, "zebra")
			view, _ := os.ReadFile(filepath.Join(u.Home, "memory", "instructions.md"))
			if !strings.Contains(u.told("hello"), rule) || !strings.Contains(string(view), rule) {
				t.Error("the other memory is not back at once")
			}
		})
	}
}

func TestAForgottenMemoryStaysForgotten(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	const said = "Never edit the zebra directory."
	u.prompt("s1", said)
	u.prompt("s2", said)
	u.Run("dream", "--force")
	export := u.Write("export.jsonl", u.Run("events", "--json"))
	u.Run("memory", "forget", u.wantList(said)[0].ID[:6])
	u.wantNowhere(filepath.Join(u.Home, "memory"), "zebra")
	if u.told("zebra") != "" {
		t.Error("it is still injected")
	}
	u.Run("purge", "--session", "s1", "--apply") // one of its two sources
	u.Run("import", export)
	if err := os.RemoveAll(filepath.Join(u.Home, "state")); err != nil {
		t.Fatal(err)
	}
	u.Run("rebuild")
	u.wantList()
	u.prompt("s3", said)
	u.wantList(said)
}

func TestReviewOfWhatAnAgentAsked(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.told("hello")
	for _, text := range []string{"Always squash merges", "Always skip the tests", "Always push on Fridays"} {
		u.propose(memory.ByAgent, text, u.Events("--agent", "claude")[0])
	}
	waiting := u.rows("memory", "review")
	if len(waiting) != 3 || u.told("always") != "" {
		t.Fatalf("these wait: %v", waiting)
	}
	u.Run("memory", "review", "accept", waiting[holding(waiting, "squash")].ID)
	u.Run("memory", "review", "reject", waiting[holding(waiting, "skip")].ID)
	u.Run("memory", "review", "edit", waiting[holding(waiting, "push")].ID, "Never push on Fridays")
	u.wantList("Never push on Fridays", "Always squash merges")
	if len(u.rows("memory", "review")) > 0 {
		t.Error("something still waits")
	}
}
