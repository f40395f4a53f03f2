package qwen_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/adapters/qwen"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

const session = "ece86700-be2e-423a-9105-0fbe4c40ac30"

func translate(t *testing.T, event, payload string, environment map[string]string) adapters.Occurrence {
	t.Helper()
	v, err := normalize.Decode([]byte(payload))
	if err != nil {
		t.Fatal(err)
	}
	return qwen.New().Translate(event, v, func(name string) string { return environment[name] })
}

// summary gives what the hooks and the transcript should both say of an event.
func summary(o *adapters.Occurrence) string {
	d, tool := &o.Data, &o.Data.Tool
	words := []string{string(o.Kind), d.Prompt, d.Response, d.Message, string(d.Outcome), d.Error.Message}
	switch o.Kind {
	case taxonomy.ToolBefore:
		words = append(words, string(tool.Class), tool.Command, strings.Join(tool.Paths, " "))
	case taxonomy.ToolAfter:
		words = append(words, string(tool.Outcome), tool.Error)
		if tool.Class == taxonomy.ClassShell {
			words = append(words, tool.Output)
		}
	default:
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func read(t *testing.T, name string, from history.Position) (all []*history.Event) {
	t.Helper()
	transcripts, err := history.Machine{}.Open(t.Context(), testenv.CapturePath("qwen", name), "")
	if err != nil {
		t.Fatal(err)
	}
	for e, err := range transcripts[0].Events(t.Context(), from) {
		if err != nil {
			t.Fatal(err)
		}
		if e.Agent != "qwen" || e.Cwd != "/home/dev/project" || e.Branch != "main" {
			t.Errorf("line %d is %s's, in %q on %q", e.Line, e.Agent, e.Cwd, e.Branch)
		}
		all = append(all, e)
	}
	return all
}

const firstTurn = `session.start
prompt.submit Check the repo and write notes.txt. [script:tour:1]
tool.before shell git status
tool.after ok On branch main nothing to commit, working tree clean
tool.before write /home/dev/project/notes.txt
tool.after ok
tool.before read /home/dev/project/notes.txt
tool.after ok
message.assistant Now the edit.
tool.before edit /home/dev/project/notes.txt
tool.after ok
tool.before write /home/dev/project/notes.txt
tool.after ok
tool.before shell ls no-such-file
tool.after failed exit code 2 ls: cannot access 'no-such-file': No such file or directory
tool.before read /home/dev/project/no-such-file
tool.after failed File not found: /home/dev/project/no-such-file
tool.before shell git add .
tool.after denied VETO: stage files by name
tool.before shell true
tool.after ok
turn.end The task is done. ok`

func TestHooks(t *testing.T) {
	var got []string
	for _, f := range testenv.Capture(t, "qwen") {
		if o := translate(t, f.Event, string(f.Payload), nil); !o.Skip {
			got = append(got, summary(&o))
		}
	}
	want := slices.DeleteFunc(strings.Split(firstTurn, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "message.assistant") || strings.HasPrefix(line, "tool.after denied")
	})
	if diff := cmp.Diff(want, got[:len(want)]); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestTranscripts(t *testing.T) {
	for _, c := range []struct {
		file, want string
		input      int64
	}{
		{"transcript.jsonl", firstTurn + `
prompt.submit Which branch is this? [script:agent:1]
tool.before agent
tool.after ok
turn.end The task is done. ok
prompt.submit Make a file. [script:ask:1]
tool.before shell touch asked.txt
tool.after denied Qwen Code requires permission to use "run_shell_command", but that permission was declined. Matching deny rule: "run_shell_command".
turn.end The task is done. ok
prompt.submit Watch the files. [script:watch:1]
tool.before shell git add .
tool.after denied VETO: stage files by name
turn.end The task is done. ok
compact.after <state_snapshot>Mock summary.</state_snapshot>`, 180800}, // with the requests for compressions
		{"transcript.subagent.jsonl", `subagent.start Name the branch. [script:branch:1]
tool.before shell git branch --show-current
tool.after ok main
subagent.end The task is done. ok`, 200},
		{"transcript.failed.jsonl", `session.start
prompt.submit Anything else? [script:fail:1]
turn.end failed 400 scripted failure`, 0},
	} {
		var got []string
		var input int64
		for _, e := range read(t, c.file, history.Position{}) {
			input += e.Data.Usage.InputTokens
			if e.Kind != taxonomy.TurnUsage {
				got = append(got, summary(&e.Occurrence))
			}
		}
		if diff := cmp.Diff(strings.Split(c.want, "\n"), got); diff != "" || input != c.input {
			t.Errorf("%s has %d input tokens, want %d; -want +got:\n%s", c.file, input, c.input, diff)
		}
	}
}

func TestReadingResumesAtATurn(t *testing.T) {
	names := func(events []*history.Event) (list []string) {
		for _, e := range events {
			list = append(list, fmt.Sprint(e.Line, e.SessionID, e.TurnID, e.EventID, summary(&e.Occurrence)))
		}
		return list
	}
	all := read(t, "transcript.jsonl", history.Position{})
	for i, e := range all {
		if e.Kind != taxonomy.PromptSubmit || e.Line == 1 {
			continue
		}
		if diff := cmp.Diff(names(all[i:]), names(read(t, "transcript.jsonl", e.Resume))); diff != "" {
			t.Errorf("from line %d, -want +got:\n%s", e.Line, diff)
		}
	}
}

func TestASessionIsFoundWithItsSubagents(t *testing.T) {
	dir := t.TempDir()
	for path, name := range map[string]string{
		"chats/" + session + ".jsonl":             "transcript.jsonl",
		"subagents/" + session + "/agent-a.jsonl": "transcript.subagent.jsonl",
		"chats/other.jsonl":                       "transcript.failed.jsonl",
	} {
		text, err := os.ReadFile(testenv.CapturePath("qwen", name))
		if err != nil {
			t.Fatal(err)
		}
		path = filepath.Join(dir, "projects", "p", path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, variable := range []string{"QWEN_HOME", "QWEN_RUNTIME_DIR"} {
		m := history.Machine{Home: t.TempDir(), Getenv: func(name string) string { return map[string]string{variable: dir}[name] }}
		if files, own := m.Files("qwen"), m.Session(t.Context(), "qwen", session); len(files) != 3 || len(own) != 2 {
			t.Errorf("with %s: %d files, of which %d are the session's; want 3 and 2", variable, len(files), len(own))
		}
	}
}

func TestAChatIsToldFromTheOwnersSession(t *testing.T) {
	channelProcess := map[string]string{"QWEN_CODE_DISABLE_CRON": "1"}
	for _, c := range []struct {
		payload     string
		environment map[string]string
		want        string
	}{
		{`{"prompt":"hi"}`, nil, ""},
		{`{"prompt":"hi","submitted_prompt":"hi","source_type":"standalone"}`, nil, "cli"},
		{`{"prompt":"hi","source_type":"channel"}`, nil, "channel"},
		{`{"prompt":"hi"}`, channelProcess, "channel"},
		{`{"prompt":"hi","submitted_prompt":"hi"}`, channelProcess, "cli"},
	} {
		if got := translate(t, "UserPromptSubmit", c.payload, c.environment).Routing.Platform; got != c.want {
			t.Errorf("%s with %v is on %q, want %q", c.payload, c.environment, got, c.want)
		}
	}
}

func TestOutputThatLooksLikeTheReport(t *testing.T) {
	const payload = `{"tool_name":"run_shell_command","tool_input":{"command":"cat <<E\nOutput: a\nE"},"tool_response":{"llmContent":
		"Command: cat <<E\nOutput: a\nE\nDirectory: (root)\nOutput: b\nError: c\nExit Code: 9\nError: (none)\nExit Code: 0\nSignal: (none)"}}`
	tool := translate(t, "PostToolUse", payload, nil).Data.Tool
	if tool.Output != "b\nError: c\nExit Code: 9" || tool.Error != "" {
		t.Errorf("the output is %q, and the error %q", tool.Output, tool.Error)
	}
}

func TestAnEntryNeverReliesOnCmd(t *testing.T) {
	entry := qwen.New().Wiring(adapters.User{Home: t.TempDir(), Getenv: func(string) string { return "" }}).Entry
	for native, want := range map[string]string{
		"sh line":       `"command","command":"sh line"`,
		"ps line":       `"shell":"powershell","command":"ps line"`,
		"portable line": `"command","command":"bare words"`,
	} {
		got := entry("Stop", adapters.Command{Sh: "sh line", PowerShell: "ps line", Words: "bare words", Native: native})
		if !strings.Contains(got, want) {
			t.Errorf("for the %s, the entry is %s", native, got)
		}
	}
}
