// Package memory tests memory from end to end, through the built programs.
package memory

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A user has a machine, and works in the folder that is its home.
type user struct {
	*testenv.Machine
	prompts int
}

func newUser(t *testing.T) *user {
	t.Parallel()
	return &user{Machine: testenv.New(t)}
}

type object = map[string]any

func (u *user) encode(v any) string {
	b, err := json.Marshal(v)
	if err != nil {
		u.T.Fatal(err)
	}
	return string(b)
}

// prompt sends a prompt in a session of Claude Code's, and returns the reply.
func (u *user) prompt(session, text string) string {
	u.prompts++
	return u.Hook(u.encode(object{"session_id": session, "prompt_id": fmt.Sprint(u.prompts), "cwd": u.Dir, "prompt": text}), "claude", "UserPromptSubmit")
}

// told returns the reply to the first prompt of a new session.
func (u *user) told(text string) string { return u.prompt(fmt.Sprint("new-", u.prompts), text) }

type row struct {
	ID, Type, Text, Project string
	Status                  string
	SourceKeys              []string `json:"source_keys"`
}

func decodeLines[T any](t testing.TB, lines string) (rows []T) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var r T
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		rows = append(rows, r)
	}
	return rows
}

func (u *user) rows(args ...string) []row {
	return decodeLines[row](u.T, u.Run(append(args, "--json")...))
}

func (u *user) wantList(want ...string) []row {
	u.T.Helper()
	rows, got := u.rows("memory", "list"), []string(nil)
	for _, r := range rows {
		got = append(got, r.Text)
	}
	if !slices.Equal(got, want) {
		u.T.Fatalf("the memories are %q, want %q", got, want)
	}
	return rows
}

func (u *user) wantNowhere(dir, text string) {
	u.T.Helper()
	if found := testenv.FilesWith(u.T, dir, text); found != nil {
		u.T.Errorf("%q is in %v", text, found)
	}
}
