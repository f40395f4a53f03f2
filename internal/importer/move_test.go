package importer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

// A laptop runs Claude, which writes transcripts and fires hooks.
type laptop struct {
	*testenv.Machine
	transcripts map[string]string
}

func newLaptop(t *testing.T) *laptop { return &laptop{testenv.New(t), map[string]string{}} }

const project = "/work/shop"

func (l *laptop) turn(session, prompt string, commands ...string) {
	id := fmt.Sprint(session, "-", len(l.transcripts[session]))
	name := ".claude/projects/p/" + session + ".jsonl"
	line := func(kind, message string) {
		l.transcripts[session] += fmt.Sprintf(`{"type":%q,"uuid":"u%d","promptId":%q,"timestamp":%q,"cwd":%q,"sessionId":%q,"message":{"role":%[1]q,%[7]s}}`+"\n",
			kind, len(l.transcripts[session]), id, time.Now().Format(time.RFC3339Nano), project, session, message)
		l.Write(name, l.transcripts[session])
	}
	fire := func(event, members string) {
		l.Hook(fmt.Sprintf(`{"session_id":%q,"cwd":%q,"transcript_path":%q,"prompt_id":%q,%s}`, session, project, filepath.Join(l.UserHome, name), id, members), "claude", event)
	}
	if l.transcripts[session] == "" {
		fire("SessionStart", `"source":"startup"`)
	}
	line("user", fmt.Sprintf(`"content":%q`, prompt))
	fire("UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, prompt))
	for i, command := range commands {
		output := "ok"
		if command == "cat big" {
			output = strings.Repeat("a long line ", 100_000)
		}
		fire("PostToolUse", fmt.Sprintf(`"tool_name":"Bash","tool_use_id":"%s-%d","tool_input":{"command":%q},"tool_response":{"stdout":%q}`, id, i, command, output))
	}
	line("assistant", fmt.Sprintf(`"id":"m%s","model":"m","usage":{"input_tokens":100,"output_tokens":10},"stop_reason":"end_turn","content":[{"type":"text","text":"Done."}]`, id))
	fire("Stop", `"last_assistant_message":"Done."`)
}

// used returns a laptop with a learned, an added and a forgotten memory, an approved skill and a blob.
func used(t *testing.T) *laptop {
	l := newLaptop(t)
	l.Write(".hookledger/config.toml", "[redact]\npatterns = ['ACME-[0-9]+']\n")
	l.turn("a", "We use pnpm here, never npm.", "make generate", "make test", "make release")
	l.turn("b", "Always write tests with testify in this repo.", "make generate", "make test", "make release")
	l.turn("b", "Look.", "cat big")
	l.Run("memory", "add", "--project", project, "Never edit api/gen")
	l.Run("sync")
	l.Run("memory", "forget", l.idOf("testify", "memory", "list"))
	l.Run("skills", "approve", l.idOf("make", "skills"))
	l.Run("sync")
	return l
}

func (l *laptop) idOf(word string, command ...string) string {
	l.T.Helper()
	for line := range strings.Lines(l.Run(append(command, "--json", "--project", project)...)) {
		var row struct{ ID string }
		if strings.Contains(line, word) && json.Unmarshal([]byte(line), &row) == nil {
			return row.ID
		}
	}
	l.T.Fatalf("%v has nothing with %q", command, word)
	return ""
}

// knows returns the memories and skills in force, with how often each was said.
func (l *laptop) knows() string {
	return l.Run("memory", "list", "--project", project) + l.Run("skills", "--project", project)
}

func (l *laptop) keys() (keys []string) {
	for _, e := range l.Events("--agent", "claude") {
		keys = append(keys, fmt.Sprint(e.Kind, " ", e.IdempotencyKey, " ", e.Blob.SHA256))
	}
	slices.Sort(keys)
	return keys
}

func (l *laptop) isLike(old *laptop) {
	l.T.Helper()
	if diff := cmp.Diff(old.knows(), l.knows()) + cmp.Diff(old.keys(), l.keys()) + cmp.Diff(old.Run("stats", "--json"), l.Run("stats", "--json")); diff != "" {
		l.T.Errorf("-old +new:\n%s", diff)
	}
	l.Run("check")
}

func TestMovingBringsEverythingOnce(t *testing.T) {
	testenv.Slow(t)
	old := used(t)
	if known := old.knows(); !strings.Contains(known, "pnpm") || !strings.Contains(known, "api/gen") || strings.Contains(known, "testify") || !strings.Contains(known, "approved") {
		t.Fatalf("the old laptop knows:\n%s", known)
	}
	move, transcripts := []string{"import", old.Home}, []string{"import", filepath.Join(old.UserHome, ".claude")}
	for name, steps := range map[string][][]string{
		"transcripts after":  {move, transcripts},
		"transcripts before": {transcripts, {"sync"}, move},
		"compressed before":  {transcripts, {"compress", "--idle", "0s"}, move},
		"together":           {append(transcripts, old.Home)},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLaptop(t)
			for range 2 {
				for _, step := range steps {
					l.Run(step...)
				}
				l.isLike(old)
			}
			if got := read(t, l.Home, "config.toml"); !strings.Contains(got, "ACME") {
				t.Errorf("the config is %q", got)
			}
		})
	}
	t.Run("the first prompt recalls, and a second move brings all again", func(t *testing.T) {
		second, third := newLaptop(t), newLaptop(t)
		second.Run(move...)
		told := second.Hook(fmt.Sprintf(`{"session_id":"c","cwd":%q,"prompt":"Install it with npm or pnpm"}`, project), "claude", "UserPromptSubmit")
		if !strings.Contains(told, "never npm") {
			t.Errorf("the agent was told %q", told)
		}
		third.Run("import", second.Home)
		third.isLike(second)
	})
}

func TestABackupRestoresMemoriesAndSkills(t *testing.T) {
	testenv.Slow(t)
	old := used(t)
	dir := t.TempDir()
	replayed, sunk, file := filepath.Join(dir, "replayed"), filepath.Join(dir, "sunk"), filepath.Join(dir, "file.jsonl")
	old.Run("replay", "--to", replayed)
	old.Run("replay", "--to", file)
	old.Write(".hookledger/config.toml", fmt.Sprintf("[[sinks]]\nurl = %q\nsince = 'all'\n", "file://"+filepath.ToSlash(sunk)))
	old.Run("sync")
	copyBack := func(l *laptop, backup string) {
		if err := os.CopyFS(l.Home, os.DirFS(backup)); err != nil {
			l.T.Fatal(err)
		}
	}
	for way, restore := range map[string]func(*laptop, string){
		"copied":   copyBack,
		"replayed": func(l *laptop, backup string) { l.Run("replay", "--from", backup) },
		"imported": func(l *laptop, backup string) { l.Run("import", backup) },
		"copied, as the first release made it": func(l *laptop, backup string) {
			copyBack(l, backup)
			l.Write(".hookledger/data/backup-of.json", "")
			l.Write(".hookledger/data/origin.json", `{"format":1,"origin":"0123456789abcdef0123456789abcdef"}`)
		},
	} {
		for _, backup := range []string{replayed, sunk, file} {
			if backup == file && way != "replayed" {
				continue
			}
			t.Run(way+"/"+filepath.Base(backup), func(t *testing.T) {
				l, colleague := newLaptop(t), newLaptop(t)
				restore(l, backup)
				if diff := cmp.Diff(old.knows(), l.knows()); diff != "" {
					t.Errorf("-old +restored:\n%s", diff)
				}
				colleague.Env = append(colleague.Env, "USER=colleague")
				restore(colleague, backup)
				if known := colleague.knows(); strings.Contains(known, "pnpm") || strings.Contains(known, "approved") {
					t.Errorf("a colleague got:\n%s", known)
				}
			})
		}
	}
}

func TestAColleaguesHomeBringsOnlyEventsUnlessItIsClaimed(t *testing.T) {
	testenv.Slow(t)
	old, l := used(t), newLaptop(t)
	l.Env = append(l.Env, "USER=other")
	out := l.Try("import", old.Home)
	_, absent := os.Stat(filepath.Join(l.Home, "config.toml"))
	if known := l.knows(); absent == nil || strings.Contains(known, "pnpm") || !strings.Contains(out.Stderr, "--mine") || !slices.Equal(l.keys(), old.keys()) {
		t.Errorf("config: %v; %+v; it knows:\n%s", absent, out, known)
	}
	l.Run("import", "--mine", old.Home)
	l.isLike(old)
}

func TestDoctorTellsOfALostOrigin(t *testing.T) {
	l := newLaptop(t)
	l.turn("a", "We use pnpm here, never npm.")
	if out := l.Run("doctor"); strings.Contains(out, "origin.json") {
		t.Errorf("with nothing lost:\n%s", out)
	}
	l.Write(".hookledger/data/origin.json", "")
	l.turn("a", "Next.")
	if out := l.Run("doctor"); !strings.Contains(out, "restored from its copy") || !strings.Contains(l.knows(), "pnpm") {
		t.Errorf("%s%s", out, l.knows())
	}
}

func TestASinkGetsWhatTheOldHomeHadNotSentAndNothingElse(t *testing.T) {
	testenv.Slow(t)
	url := natstest.Start(t).ClientURL()
	old, teammate, l := newLaptop(t), newLaptop(t), newLaptop(t)
	teammate.Env = append(teammate.Env, "USER=teammate")
	teammate.turn("t", "Always use yarn in this repo.")
	teammate.Run("replay", "--to", url)
	old.turn("early", "Before the sink.")
	old.Run("sync")
	time.Sleep(20 * time.Millisecond) // a file's time may lag behind the clock
	old.Write(".hookledger/config.toml", fmt.Sprintf("[[sinks]]\nurl = %q\nsince = 'now'\n", url))
	old.turn("sent", "Sent already.")
	old.Run("sync")
	teammate.turn("t", "And more.")
	teammate.Run("replay", "--to", url)
	old.Run("replay", "--from", url)
	old.turn("unsent", "Not sent yet.")

	// The stream would hide a repeat, so this listens to what is published.
	conn := natstest.Connect(t, url)
	published, err := conn.SubscribeSync("hookledger.v1.>")
	if err != nil || conn.Flush() != nil {
		t.Fatal(err)
	}
	l.Run("import", old.Home)
	l.Run("sync")
	l.Run("import", old.Home)
	l.Run("sync")
	if got := sessionsOf(t, conn, published); !slices.Equal(got, []string{"unsent", "unsent", "unsent"}) {
		t.Errorf("the sink was sent events of %q, want the start, prompt and reply of unsent", got)
	}
	if strings.Contains(l.knows(), "yarn") {
		t.Error("a teammate's prompt became a memory")
	}

	// The old origin is now this home's, so the stream cannot speak for it.
	old.turn("late", "Always use bun in this repo.")
	old.Run("sync")
	l.Run("replay", "--from", url)
	if late := l.Events("--session", "late"); len(late) == 0 || strings.Contains(l.knows(), "bun") {
		t.Errorf("%d late events came, and it knows:\n%s", len(late), l.knows())
	}
}

func sessionsOf(t *testing.T, conn *nats.Conn, published *nats.Subscription) (sessions []string) {
	t.Helper()
	if err := conn.Flush(); err != nil {
		t.Fatal(err)
	}
	for n, _, _ := published.Pending(); n > 0; n-- {
		msg, err := published.NextMsg(time.Second)
		if err != nil {
			t.Fatal(err)
		}
		var e struct {
			Agent   string `json:"agent"`
			Session string `json:"session_id"`
		}
		if json.Unmarshal(msg.Data, &e) == nil && e.Agent == "claude" {
			sessions = append(sessions, e.Session)
		}
	}
	return sessions
}

func TestAHomeInUseTakesASinkOnlyWhenTold(t *testing.T) {
	old, l := newLaptop(t), newLaptop(t)
	old.turn("a", "Go.")
	old.Write(".hookledger/config.toml", "[memory]\ndream_hours = 3\n[retention]\nmax_age = '9d'\n[[sinks]]\nurl = 'file://backup'\nsince = 'all'\n")
	l.turn("b", "Go.")
	out := l.Try("import", old.Home)
	if got := read(t, l.Home, "config.toml"); strings.TrimSpace(got) != "[memory]\ndream_hours = 3" || strings.Count(out.Stderr, "--mine") != 2 {
		t.Errorf("%+v gave\n%s", out, got)
	}
	l.Run("import", "--mine", old.Home)
	if got := read(t, l.Home, "config.toml"); !strings.Contains(got, "file://backup") || !strings.Contains(got, "9d") {
		t.Errorf("--mine gave\n%s", got)
	}
}
