package purge_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

type object = map[string]any

func encode(t testing.TB, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	must(t, err)
	return string(text)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A chat is a session of Claude Code's. It writes its transcript, and fires its hooks if it has them.
type chat struct {
	m          *testenv.Machine
	id         string
	hooked     bool
	ago        time.Duration
	turns      int
	turnSuffix string // makes its turns' ids as long as real ones
	transcript string
}

func newChat(m *testenv.Machine, id string, hooked bool) *chat {
	return &chat{m: m, id: id, hooked: hooked}
}

func (c *chat) write(record object) {
	time.Sleep(time.Millisecond) // no two records of a real session share a time
	maps.Copy(record, object{
		"sessionId": c.id, "cwd": c.m.Dir, "timestamp": time.Now().Add(-c.ago).UTC(),
		"uuid": fmt.Sprint("u", strings.Count(c.transcript, "\n")),
	})
	c.transcript += encode(c.m.T, record) + "\n"
	c.save()
}

func (c *chat) save() string { return c.m.Write(".claude/projects/p/"+c.id+".jsonl", c.transcript) }

func (c *chat) fire(event string, payload object) {
	if c.hooked {
		maps.Copy(payload, object{"session_id": c.id, "cwd": c.m.Dir, "transcript_path": c.save()})
		c.m.Hook(encode(c.m.T, payload), "claude", event)
	}
}

// say is a whole turn, with a command for each output.
func (c *chat) say(prompt string, outputs ...string) *chat {
	c.turns++
	turn := fmt.Sprint("p", c.turns) + c.turnSuffix
	reply := func(id, stop string, block object) {
		c.write(object{"type": "assistant", "message": object{
			"id": turn + id, "model": "m", "stop_reason": stop, "content": []object{block}, "usage": object{"input_tokens": 5},
		}})
	}
	c.write(object{"type": "user", "promptId": turn, "message": object{"role": "user", "content": prompt}})
	c.fire("UserPromptSubmit", object{"prompt_id": turn, "prompt": prompt})
	for i, output := range outputs {
		call, input := fmt.Sprint(turn, "c", i), object{"command": "cat notes"}
		reply(call, "tool_use", object{"type": "tool_use", "id": call, "name": "Bash", "input": input})
		c.fire("PreToolUse", object{"prompt_id": turn, "tool_name": "Bash", "tool_use_id": call, "tool_input": input})
		c.write(object{"type": "user", "message": object{"content": []object{{"type": "tool_result", "tool_use_id": call, "content": output}}}})
		c.fire("PostToolUse", object{"prompt_id": turn, "tool_name": "Bash", "tool_use_id": call, "tool_input": input, "tool_response": object{"stdout": output}})
	}
	reply("", "end_turn", object{"type": "text", "text": "Done."})
	c.fire("Stop", object{"prompt_id": turn, "last_assistant_message": "Done."})
	return c
}

func (c *chat) compact(summary string) {
	c.write(object{"type": "user", "isCompactSummary": true, "message": object{"role": "user", "content": summary}})
	c.fire("PostCompact", object{"trigger": "auto", "compact_summary": summary})
}

// end ends the session, and has the ledger take in what it has not seen.
func (c *chat) end() *chat {
	c.fire("SessionEnd", object{"reason": "other"})
	if c.hooked {
		c.m.Run("sync")
	} else {
		c.m.Run("import")
	}
	return c
}

// fork copies the transcript under another session's id. The fork has no hooks.
func (c *chat) fork(id string) *chat {
	f := &chat{m: c.m, id: id, turns: c.turns, transcript: strings.ReplaceAll(c.transcript, `"`+c.id+`"`, `"`+id+`"`)}
	f.save()
	return f
}

// withHome returns the same user, with another hookledger home.
func withHome(m *testenv.Machine, name string) *testenv.Machine {
	other := *m
	other.Home = filepath.Join(m.UserHome, name)
	other.Env = append(slices.Clone(m.Env), "HOOKLEDGER_HOME="+other.Home)
	return &other
}

func wantNowhere(t testing.TB, path, text string) {
	t.Helper()
	if files := testenv.FilesWith(t, path, text); len(files) > 0 {
		t.Errorf("%q is in %v", text, files)
	}
}

func wantPrompts(m *testenv.Machine, session string, want ...string) {
	m.T.Helper()
	var got []string
	for _, e := range m.Events("--kind", "prompt.submit", "--session", session) {
		got = append(got, e.Data.Prompt)
	}
	if !slices.Equal(got, want) {
		m.T.Errorf("the prompts of %s are %q, want %q", session, got, want)
	}
}

// editLedger rewrites the lines of every session.
func editLedger(m *testenv.Machine, edit func(line string) string) {
	m.T.Helper()
	must(m.T, filepath.WalkDir(filepath.Join(m.Home, "sessions"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "events.jsonl" {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var edited strings.Builder
		for line := range strings.Lines(string(content)) {
			edited.WriteString(edit(line))
		}
		return os.WriteFile(path, []byte(edited.String()), 0o600)
	}))
}

// asFirstRelease makes the tombstones what the first release left.
func asFirstRelease(m *testenv.Machine) {
	outline := regexp.MustCompile(`"outline":"[^"]*",`)
	editLedger(m, func(line string) string { return outline.ReplaceAllString(line, "") })
}

func open(t testing.TB, path string) *os.File {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return file
}
