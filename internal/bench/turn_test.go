package bench

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// BenchmarkTurnSync times the sync after one more turn in a session of 3,000 turns
// that has no transcript. Its baseline is the same with 300 turns.
func BenchmarkTurnSync(b *testing.B) {
	const runs = 40
	for _, c := range []struct {
		name, transcript string
		others           int // sessions in the project that ran the same commands
	}{
		{"alone/missing", "missing.jsonl", 0}, {"alone/empty", "empty.jsonl", 0}, {"alone/unnamed", "", 0},
		{"among-others", "missing.jsonl", 2},
	} {
		b.Run(c.name, func(b *testing.B) {
			afterOneTurn := func(turns int) func(int) *exec.Cmd {
				m := testenv.New(b)
				m.Write("empty.jsonl", "")
				m.Write(".hookledger/config.toml", "[skills]\nturns_between = 1\n")
				transcript := ""
				if c.transcript != "" {
					transcript = m.UserHome + "/" + c.transcript
				}
				var past strings.Builder
				record := func(session string, turn int) {
					for _, f := range turnFirings(m.UserHome, session, transcript, turn) {
						fmt.Fprintf(&past, `{"event":%q,"payload":%s}`+"\n", f.Event, f.Payload)
					}
				}
				for turn := range turns {
					record("long", turn)
				}
				for other := range c.others {
					record(fmt.Sprint("other", other), 0)
				}
				m.Run("import", "--agent", "claude", m.Write("past.jsonl", past.String()))
				m.Run("sync")
				m.Run("sync") // the first one's workers may have left something
				return func(run int) *exec.Cmd {
					for _, f := range turnFirings(m.UserHome, "long", transcript, turns+run) {
						m.Hook(string(f.Payload), "claude", f.Event)
					}
					return m.Command("hookledger", "sync")
				}
			}
			subject, baseline := Pair(b, runs, afterOneTurn(3000), afterOneTurn(300))
			Report(b, subject, baseline)
		})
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
