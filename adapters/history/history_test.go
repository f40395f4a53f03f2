package history_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.TempDir(), path)
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func capture(t testing.TB, host, name string) string {
	t.Helper()
	text, err := os.ReadFile(testenv.CapturePath(host, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func open(t *testing.T, path string) []*history.Transcript {
	t.Helper()
	transcripts, err := history.Machine{}.Open(t.Context(), path, "")
	if err != nil {
		t.Fatalf("Open(%s): %v", path, err)
	}
	return transcripts
}

func events(t *testing.T, from history.Position, transcripts ...*history.Transcript) (all []*history.Event) {
	t.Helper()
	for _, transcript := range transcripts {
		for e, err := range transcript.Events(t.Context(), from) {
			if err != nil {
				t.Fatalf("%s:%d: %v", transcript.Name, e.Line, err)
			}
			all = append(all, e)
		}
	}
	return all
}

func read(t *testing.T, path string) []*history.Event {
	t.Helper()
	return events(t, history.Position{}, open(t, path)...)
}

// story tells the events one to a line, and then their tokens.
func story(events []*history.Event) string {
	var (
		lines []string
		sum   envelope.Usage
	)
	for _, e := range events {
		d, tool := &e.Data, &e.Data.Tool
		words := []string{string(e.Kind), d.Title, d.Prompt, d.Response, d.Message, string(d.Outcome), d.Error.Message}
		switch e.Kind {
		case taxonomy.TurnUsage:
			sum.InputTokens, sum.OutputTokens = sum.InputTokens+d.Usage.InputTokens, sum.OutputTokens+d.Usage.OutputTokens
			sum.CacheReadTokens += d.Usage.CacheReadTokens
			continue
		case taxonomy.ToolBefore:
			words = append(words, string(tool.Class), tool.Command)
			for _, path := range tool.Paths {
				words = append(words, filepath.Base(path))
			}
		case taxonomy.ToolAfter:
			words = append(words, string(tool.Outcome))
			if tool.ExitCode != nil && *tool.ExitCode != 0 {
				words = append(words, fmt.Sprint(*tool.ExitCode))
			}
		default:
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return fmt.Sprintf("%s\ntokens %d in, %d out, %d cached", strings.Join(lines, "\n"), sum.InputTokens, sum.OutputTokens, sum.CacheReadTokens)
}

func tells(t *testing.T, events []*history.Event, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.Split(strings.TrimSpace(want), "\n"), strings.Split(story(events), "\n")); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// What the command-line hosts' mock model was scripted to do.
const (
	mainCalls = `
tool.before shell git status
tool.after ok
tool.before write notes.txt
tool.after ok
tool.before edit notes.txt
tool.after ok
tool.before shell ls no-such-file
tool.after failed 2
tool.before shell git status
tool.after ok
tool.before shell git status
tool.after ok`
	mainTurn = `
session.start
prompt.submit Please do the next task. [rig:main]
message.assistant Checking the repository first.` + mainCalls + `
turn.end Done: notes.txt is written. ok`
	secondTurn = `
prompt.submit Please do the next task. [rig:second]
tool.before shell git log --oneline
tool.before shell git log --oneline
tool.after ok
tool.after ok
turn.end There is one commit. ok
prompt.submit Please do the next task. [rig:delegate]
tool.before agent`
	childCall = `
tool.before shell git branch --show-current
tool.after ok`
)

// pluginStory is the same for the plugin hosts, which differ in how they tell of a veto and an error.
func pluginStory(title, veto, failure string) string {
	return strings.TrimSpace("session.start "+title) + `
prompt.submit Check the repo, write notes.txt, then stage everything.
tool.before shell git status
tool.after ok
tool.before write notes.txt
tool.after ok
tool.before shell ls no-such-file
tool.after failed 2
tool.before read no-such-file
tool.after failed
tool.before shell git add .
tool.after ` + veto + `
turn.end Done: I checked the repo and wrote notes.txt. ok
prompt.submit Anything else?
turn.end Nothing else to do. ok
prompt.submit Provoke a model error.
turn.end failed ` + failure + `
tokens 700 in, 70 out, 0 cached`
}

var captures = []struct{ host, file, session, want string }{
	{"claude", "transcript.jsonl", "7acdf20c-b589-4a47-8a1c-334a5aaf43c0", mainTurn + secondTurn + `
tool.after ok
turn.end The subagent has answered. ok
compact.after [built-in text removed]
tokens 1100 in, 110 out, 0 cached`},
	{"claude", "transcript.subagent.jsonl", "7acdf20c-b589-4a47-8a1c-334a5aaf43c0", `
subagent.start Name the current branch. [rig:child]` + childCall + `
subagent.end The branch is main. ok
tokens 200 in, 20 out, 0 cached`},
	{"codex", "transcript.jsonl", "01a2ab51-93aa-79e3-af4a-1fe9c21abd7d", strings.Replace(mainTurn, "write notes", "edit notes", 1) + `
prompt.submit Please do the next task. [rig:second]
tool.before shell git log --oneline
tool.after ok
tool.before shell git log --oneline
tool.after ok
turn.end There is one commit. ok
prompt.submit Please do the next task. [rig:delegate]
tool.before agent
tool.after ok
tool.before shell sleep 4
tool.after ok
turn.end The subagent has answered. ok
tokens 1200 in, 120 out, 0 cached`},
	{"codex", "transcript.subagent.jsonl", "01a2ab51-93aa-79e3-af4a-1fe9c21abd7d", `
subagent.start` + childCall + `
subagent.end The branch is main. ok
tokens 200 in, 20 out, 0 cached`},
	{"gemini", "transcript.jsonl", "7fbfa6f1-7466-434f-9077-17145ec7d5bf", `
session.start
prompt.submit Please do the next task. [rig:main]` + mainCalls + `
turn.end Checking the repository first. Done: notes.txt is written. ok` + secondTurn + `
tool.after ok
turn.end The subagent has answered. ok
compact.after Mock summary.
prompt.submit /compress
turn.end Mock summary. ok
tokens 1200 in, 120 out, 0 cached`},
	{"gemini", "transcript.subagent.jsonl", "7fbfa6f1-7466-434f-9077-17145ec7d5bf", `
subagent.start Name the current branch. [rig:child]` + childCall + `
tool.before other
tool.after ok
subagent.end The branch is main. ok
tokens 200 in, 20 out, 0 cached`},
	{"copilot", "transcript.jsonl", "702ee714-5473-4d87-9c93-fef73f0bd2c6", mainTurn + secondTurn + `
subagent.start
prompt.submit Name the current branch. [rig:child]` + childCall + `
turn.end The branch is main. ok
subagent.end The branch is main. ok
tool.after ok
turn.end The subagent has answered. ok
compact.after Mock summary.
tokens 1400 in, 140 out, 0 cached`},
	{"pi", "transcript.jsonl", "01a2ab47-de0b-7665-840b-23343c0c462b",
		pluginStory("", "failed", `400: {"message":"scripted model failure","type":"invalid_request_error"}`)},
	{"openclaw", "transcript.jsonl", "ad3110e7-bb15-40b9-9518-5412b5e324dc", pluginStory("", "denied", "400 scripted model failure")},
	{"opencode", "transcript.json", "ses_d54b80db4ffeGEN9q6Eb25233C", pluginStory("Repo check", "failed", "scripted model failure")},
	{"ahp", "events.jsonl", "33333333-3333-4333-8333-333333333333", `
session.start Repo check
prompt.submit Check the repo, write notes.txt, then stage everything.
tool.before shell git status
tool.after ok
tool.before write notes.txt
tool.after ok
tool.before shell ls no-such-file
tool.after failed
tool.before shell git add .
tool.after denied
turn.end Done: I checked the repo and wrote notes.txt. ok
prompt.submit Anything else?
turn.end cancelled
prompt.submit Provoke a model error.
turn.end failed scripted model failure
session.end
session.start
prompt.submit Check the repo.
tool.before shell git status
tool.after ok
turn.end The tree is clean. ok
tokens 500 in, 50 out, 0 cached`},
}

func TestCaptures(t *testing.T) {
	for _, c := range captures {
		t.Run(c.host+"/"+c.file, func(t *testing.T) {
			transcript := open(t, testenv.CapturePath(c.host, c.file))[0]
			if transcript.Agent != c.host || transcript.Session != c.session {
				t.Errorf("it is %s's session %s", transcript.Agent, transcript.Session)
			}
			all := events(t, history.Position{}, transcript)
			tells(t, all, c.want)
			for _, e := range all {
				if c.host != "ahp" && (e.Time.Format("2006-01-02T15") != "2026-12-25T03" || e.Cwd != "/home/dev/project") {
					t.Errorf("line %d: %s happened at %v in %q", e.Line, e.Kind, e.Time, e.Cwd)
				}
				if (c.host == "claude" || c.host == "codex" || c.host == "copilot") && e.Branch != "main" {
					t.Errorf("line %d: the branch is %q", e.Line, e.Branch)
				}
				if own := e.ParentSessionID == c.session; (e.SubagentID != "") != (strings.Contains(c.file, "subagent") || own || strings.HasPrefix(string(e.Kind), "subagent")) {
					t.Errorf("line %d: %s has subagent %q", e.Line, e.Kind, e.SubagentID)
				}
			}
		})
	}
}

func names(events []*history.Event) (list []string) {
	for _, e := range events {
		if e.Kind != taxonomy.SessionStart {
			list = append(list, fmt.Sprint(e.Line, e.SessionID, e.Kind, e.TurnID, e.SubagentID, e.EventID, e.Cwd, e.Branch, story([]*history.Event{e})))
		}
	}
	return list
}

// resumes checks that reading from each event's position gives it and all after it.
func resumes(t *testing.T, transcript *history.Transcript) (places int) {
	t.Helper()
	all := events(t, history.Position{}, transcript)
	for i, e := range all {
		if i == 0 || e.Resume.Offset == all[i-1].Resume.Offset {
			continue
		}
		places++
		if diff := cmp.Diff(names(all[i:]), names(events(t, e.Resume, transcript))); diff != "" {
			t.Errorf("from %+v: -want +got:\n%s", e.Resume, diff)
		}
	}
	return places
}

func TestResume(t *testing.T) {
	for _, c := range captures {
		t.Run(c.host+"/"+c.file, func(t *testing.T) {
			if n := resumes(t, open(t, testenv.CapturePath(c.host, c.file))[0]); n < 3 && c.file == "transcript.jsonl" {
				t.Errorf("only %d places to resume at", n)
			}
		})
	}
}

func TestAFileThatWasReplacedIsReadFromItsStart(t *testing.T) {
	text := capture(t, "pi", "transcript.jsonl")
	all := read(t, write(t, "a.jsonl", text))
	replaced := open(t, write(t, "a.jsonl", strings.Replace(text, "Check the repo", "Check", 1)))
	if got := events(t, all[len(all)-1].Resume, replaced...); len(got) != len(all) {
		t.Errorf("got %d events, want %d", len(got), len(all))
	}
}

func TestABadLineIsNamedAndAHalfWrittenOneIsNot(t *testing.T) {
	lines := slices.Collect(strings.Lines(capture(t, "pi", "transcript.jsonl")))
	text := strings.Join(slices.Insert(lines, 2, "{\"secret\": hunter2}\n", "7\n"), "") + `{"type":"message","mess`
	var faults []string
	good := 0
	for e, err := range open(t, write(t, "a.jsonl", text))[0].Events(t.Context(), history.Position{}) {
		if err != nil {
			faults = append(faults, fmt.Sprint(e.Line, ": ", err))
		} else {
			good++
		}
	}
	if want := []string{"3: invalid JSON at byte 12", "4: not a JSON object"}; !slices.Equal(faults, want) || good != 24 {
		t.Errorf("%d events, and faults %q", good, faults)
	}
}

func TestALastLineIsPassedOverOnlyIfMoreCouldMendIt(t *testing.T) {
	const header, line = `{"type":"session","id":"s"}` + "\n", `{"a":[true,-1.5e3,null,"\u00e9\"é"]}`
	faults := func(last string) (n int) {
		transcript, _, err := history.Machine{}.OpenStream("stdin", strings.NewReader(header+last), "")
		if err != nil {
			t.Fatal(err)
		}
		for _, err := range transcript.Events(t.Context(), history.Position{}) {
			if err != nil {
				n++
			}
		}
		return n
	}
	for end := range len(line) {
		if faults(line[:end]) > 0 {
			t.Errorf("%s is reported", line[:end])
		}
	}
	if faults(`{"a":NaN}`) != 1 {
		t.Error("a line that is wrong is not reported")
	}
}

func TestStreams(t *testing.T) {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	if _, err := io.WriteString(z, capture(t, "openclaw", "transcript.jsonl")); errors.Join(err, z.Close()) != nil {
		t.Fatal(err)
	}
	transcript, _, err := history.Machine{}.OpenStream("stdin", &packed, "")
	if err != nil || transcript.Agent != "openclaw" {
		t.Fatalf("got %+v, %v", transcript, err)
	}
	tells(t, events(t, history.Position{}, transcript), pluginStory("", "denied", "400 scripted model failure"))

	for _, host := range testenv.Hosts {
		text := capture(t, host, "events.jsonl")
		_, whole, err := history.Machine{}.OpenStream("stdin", strings.NewReader(text), "")
		if got, _ := io.ReadAll(whole); !errors.Is(err, history.ErrFormat) || string(got) != text {
			t.Errorf("%s's firings: %v, and %d of %d bytes are left", host, err, len(got), len(text))
		}
	}
}

func FuzzEvents(f *testing.F) {
	for _, c := range captures {
		text := capture(f, c.host, c.file)
		f.Add(text[:min(len(text), 20<<10)])
	}
	f.Fuzz(checkEvents)
}

// FuzzAHP spends all its time on the one reader whose input comes from other programs.
func FuzzAHP(f *testing.F) {
	const start = `{"action":{"type":"chat/turnStarted","turnId":"turn-1","message":{"text":"a"}},"channel":"ahp-chat:/c"}` + "\n"
	for line := range strings.Lines(capture(f, "ahp", "events.jsonl")) {
		f.Add(start + line)
	}
	f.Add(start + `{"result":{"snapshot":{"resource":"ahp-chat:/c","state":{"turns":[{"id":"t","state":"error",` +
		`"responseParts":[{"kind":"toolCall","toolCall":{"toolCallId":"1","status":"completed"}}]}]}}}}`)
	f.Add(start + `{"action":{"type":"chat/toolCallComplete","turnId":"t","toolCallId":"1",` +
		`"_meta":{"hookledger":{"at":"2026-01-02T03:04:05Z","class":"shell","outcome":"ok","exit_code":1,"duration_ms":2}}}}`)
	f.Fuzz(checkEvents)
}

// checkEvents holds that whatever a reader gives can be stored.
func checkEvents(t *testing.T, text string) {
	transcript, _, err := history.Machine{}.OpenStream("fuzz", strings.NewReader(text), "")
	if err != nil {
		return
	}
	for event, err := range transcript.Events(t.Context(), history.Position{}) {
		if err != nil {
			continue
		}
		e := new(hookledger.Options).Wrap(&event.Occurrence, normalize.Place{})
		e.Origin, e.Seq = "origin", 1
		if event.SessionID == "" || e.Validate() != nil {
			t.Errorf("%v in %+v", e.Validate(), event)
		}
	}
}
