package bench

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// BenchmarkTurnSync times the sync after one more turn in a session of 3,000 turns
// that has no transcript. Its baseline is the same with 300 turns.
func BenchmarkTurnSync(b *testing.B) {
	for _, c := range []struct {
		name, transcript string
		others           int // sessions in the project that ran the same commands
	}{
		{"alone/missing", "missing.jsonl", 0}, {"alone/empty", "empty.jsonl", 0}, {"alone/unnamed", "", 0},
		{"among-others", "missing.jsonl", 2},
	} {
		b.Run(c.name, func(b *testing.B) {
			long := longSession{program: "hookledger", turns: 3000, transcript: c.transcript, others: c.others, config: "[skills]\nturns_between = 1\n"}
			short := long
			short.turns = 300
			subject, baseline := Pair(b, turnRuns, long.afterOneTurn(b), short.afterOneTurn(b))
			Report(b, subject, baseline)
		})
	}
}

// BenchmarkTurnAgainstRelease times the sync after one more turn under the default
// settings. Its baseline is the first release.
func BenchmarkTurnAgainstRelease(b *testing.B) {
	if *release == "" {
		b.Skip("it needs -release")
	}
	for _, turns := range []int{30, 3000} {
		b.Run(fmt.Sprint("turns=", turns), func(b *testing.B) {
			now := longSession{program: "hookledger", turns: turns, transcript: "empty.jsonl"}
			then := now
			then.program = *release
			subject, baseline := Pair(b, turnRuns, now.afterOneTurn(b), then.afterOneTurn(b))
			Report(b, subject, baseline)
		})
	}
}

const turnRuns = 40

// A longSession is one of Claude's, as a program has recorded it.
type longSession struct {
	program            string // a path, or the name of the built one
	turns, others      int
	transcript, config string
}

// afterOneTurn makes the session, and returns what fires another turn and prepares a sync.
func (s longSession) afterOneTurn(b *testing.B) func(run int) *exec.Cmd {
	m := testenv.New(b)
	command := func(args ...string) *exec.Cmd {
		cmd := m.Command(s.program, args...)
		if filepath.IsAbs(s.program) {
			cmd.Path, cmd.Args[0] = s.program, s.program
		}
		return cmd
	}
	m.Write("empty.jsonl", "")
	m.Write(".hookledger/config.toml", s.config)
	transcript := ""
	if s.transcript != "" {
		transcript = filepath.Join(m.UserHome, s.transcript)
	}
	var past strings.Builder
	record := func(session string, turn int) {
		writeFirings(&past, turnFirings(m.UserHome, session, transcript, turn))
	}
	for turn := range s.turns {
		record("long", turn)
	}
	for other := range s.others {
		record(fmt.Sprint("other", other), 0)
	}
	Time(b, command("import", "--agent", "claude", m.Write("past.jsonl", past.String())))
	Time(b, command("sync"))
	Time(b, command("sync")) // the first one's workers may have left something
	return func(run int) *exec.Cmd {
		for _, f := range turnFirings(m.UserHome, "long", transcript, s.turns+run) {
			hook := command("hook", "claude", f.Event)
			hook.Stdin = bytes.NewReader(f.Payload)
			Time(b, hook)
		}
		return command("sync")
	}
}

// writeFirings writes them as import reads them.
func writeFirings(to *strings.Builder, firings []testenv.Firing) {
	for _, f := range firings {
		fmt.Fprintf(to, `{"event":%q,"payload":%s}`+"\n", f.Event, f.Payload)
	}
}

// turnFirings returns Claude's hooks for a turn of four commands, two of which no other turn runs.
func turnFirings(cwd, session, transcript string, turn int) (firings []testenv.Firing) {
	add := func(event, members string) {
		payload := fmt.Sprintf(`{"session_id":%q,"cwd":%q,"transcript_path":%q,"prompt_id":"p%d",%s}`, session, cwd, transcript, turn, members)
		firings = append(firings, testenv.Firing{Event: event, Payload: []byte(payload)})
	}
	add("UserPromptSubmit", fmt.Sprintf(`"prompt":"fix case %d"`, turn))
	for call, command := range [...]string{fmt.Sprintf("grep -n case%d main.go", turn), "go vet ./...", fmt.Sprintf("go test -run Case%d ./...", turn), "make build"} {
		add("PostToolUse", fmt.Sprintf(`"tool_name":"Bash","tool_use_id":"c%d-%d","tool_input":{"command":%q},"tool_response":{"stdout":%q}`,
			turn, call, command, strings.Repeat("a line of output\n", 30)))
	}
	add("Stop", `"last_assistant_message":"Done."`)
	return firings
}
