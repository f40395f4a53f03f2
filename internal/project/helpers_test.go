package project_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/project"
	"github.com/hookledger/hookledger/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A user works in folders below a scratch home, with the built programs.
type user struct {
	*testenv.Machine
	// untracked makes hooks leave the home as the first release did.
	untracked bool
}

func newUser(t *testing.T) *user {
	t.Parallel()
	return &user{Machine: testenv.New(t)}
}

func (u *user) path(dir string) string { return filepath.Join(u.UserHome, filepath.FromSlash(dir)) }

func (u *user) must(err error) {
	u.T.Helper()
	if err != nil {
		u.T.Fatal(err)
	}
}

func (u *user) config(text string) { u.Write(".hookledger/config.toml", text) }

// repo makes a repository with one commit and, unless it is "", a remote.
func (u *user) repo(dir, remote string) {
	u.Git(dir, "init", "-q")
	u.Git(dir, "commit", "-q", "--allow-empty", "-m", "start")
	if remote != "" {
		u.Git(dir, "remote", "add", "origin", "https://"+remote+".git")
	}
	time.Sleep(2 * project.ClockSlack) // so that file times tell it from what follows
}

func (u *user) setRemote(dir, remote string) {
	u.Git(dir, "config", "remote.origin.url", "https://"+remote+".git")
}

func (u *user) mkdir(dir string)     { u.must(os.MkdirAll(u.path(dir), 0o700)) }
func (u *user) move(from, to string) { u.must(os.Rename(u.path(from), u.path(to))) }
func (u *user) remove(dir string)    { u.must(os.RemoveAll(u.path(dir))) }

func (u *user) fire(dir, session, event string, fields map[string]any) string {
	u.T.Helper()
	fields["session_id"], fields["cwd"] = session, u.path(dir)
	payload, err := json.Marshal(fields)
	u.must(err)
	reply := u.Hook(string(payload), "claude", event)
	if u.untracked {
		u.must(os.RemoveAll(string(project.CheckoutsIn(u.Home))))
	}
	return reply
}

// say is a session of one turn. It returns what the agent was told at the prompt.
func (u *user) say(dir, session, prompt string) string {
	u.T.Helper()
	told := u.fire(dir, session, "UserPromptSubmit", map[string]any{"prompt": prompt})
	u.fire(dir, session, "Stop", map[string]any{"last_assistant_message": "Done."})
	return told
}

// teach is a session that leaves one memory, which names the session.
func (u *user) teach(dir, session string) string {
	u.T.Helper()
	return u.say(dir, session, lesson(session))
}

func lesson(session string) string {
	return map[string]string{
		"a": "Never edit the generated files by hand.",
		"b": "Always write commit messages in English.",
		"c": "Never deploy on a Friday.",
		"d": "Always run the linter before pushing.",
	}[session]
}

// in runs a command in a folder.
func (u *user) in(dir string, args ...string) string {
	u.T.Helper()
	there := *u.Machine
	there.Dir = u.path(dir)
	return there.Run(args...)
}

// column returns the sorted, distinct values of one field in JSON Lines.
func (u *user) column(lines, field string) (values []string) {
	u.T.Helper()
	for line := range strings.Lines(lines) {
		var row map[string]any
		u.must(json.Unmarshal([]byte(line), &row))
		values = append(values, fmt.Sprint(row[field]))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (u *user) want(what string, got []string, want string) {
	u.T.Helper()
	if joined := strings.Join(got, " "); joined != want {
		u.T.Errorf("%s: got %q, want %q", what, joined, want)
	}
}

// taught returns the sessions whose lessons are in a text.
func taught(text string) (sessions []string) {
	for _, session := range strings.Fields("a b c d") {
		if strings.Contains(text, strings.TrimSuffix(lesson(session), ".")) {
			sessions = append(sessions, session)
		}
	}
	return sessions
}

// has requires that the project in a folder has exactly these sessions, and their memories.
func (u *user) has(dir, sessions string) {
	u.T.Helper()
	u.want("sessions in "+dir, u.column(u.in(dir, "sessions", "--project", ".", "--json"), "session_id"), sessions)
	u.want("events in "+dir, u.column(u.in(dir, "events", "--project", ".", "--agent", "claude", "--json"), "session_id"), sessions)
	u.want("memories in "+dir, taught(u.in(dir, "memory", "list", "--project", ".", "--json")), sessions)
}

// memoryID returns the id of the memory that a session left.
func (u *user) memoryID(session string) string {
	u.T.Helper()
	for line := range strings.Lines(u.Run("memory", "list", "--all", "--json")) {
		if slices.Contains(taught(line), session) {
			return u.column(line, "id")[0]
		}
	}
	u.T.Fatalf("session %s left no memory", session)
	return ""
}
