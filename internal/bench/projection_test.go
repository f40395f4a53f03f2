package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

var ledgerEvents = flag.Int("events", 1_000_000, "the size of generated ledgers, which have a session for every 100 events")

// generated returns a machine with a made-up ledger.
func generated(b *testing.B, o LedgerOptions) *testenv.Machine {
	b.Helper()
	m := testenv.New(b)
	if err := WriteLedger(b.Context(), m.Home, o); err != nil {
		b.Fatal(err)
	}
	return m
}

var sharedHomes = map[LedgerOptions]string{}

// shared is generated for benchmarks that only add to the ledger. They use one
// home between them, because a large one is slow to make.
func shared(b *testing.B, o LedgerOptions) *testenv.Machine {
	b.Helper()
	if sharedHomes[o] == "" {
		home := filepath.Join(testenv.Bin(b), fmt.Sprint("home-", len(sharedHomes))) // that folder lasts for the whole run
		if err := WriteLedger(b.Context(), home, o); err != nil {
			b.Fatal(err)
		}
		sharedHomes[o] = home
	}
	m := testenv.New(b)
	m.Home, m.Env = sharedHomes[o], append(m.Env, "HOOKLEDGER_HOME="+sharedHomes[o])
	return m
}

// jqOver returns the baseline for reading a whole ledger: jq -c . on one file of its events.
func jqOver(b *testing.B, m *testenv.Machine) func(int) *exec.Cmd {
	b.Helper()
	if _, err := exec.LookPath("jq"); err != nil {
		b.Skip("jq is not installed")
	}
	file, err := os.Create(filepath.Join(b.TempDir(), "events.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	dump := m.Command("hookledger", "events", "--json")
	dump.Stdout = file
	Time(b, dump)
	return func(int) *exec.Cmd { return exec.Command("jq", "-c", ".", file.Name()) }
}

// BenchmarkRebuild has jq as its baseline, so a ratio of 0.5 is twice jq's speed.
// Its growth is its time over that on a ledger a tenth the size.
func BenchmarkRebuild(b *testing.B) {
	m, small := shared(b, LedgerOptions{Events: *ledgerEvents}), shared(b, LedgerOptions{Events: *ledgerEvents / 10})
	fromNothing := func(m *testenv.Machine) func(int) *exec.Cmd {
		return func(int) *exec.Cmd {
			if err := os.RemoveAll(filepath.Join(m.Home, "state")); err != nil {
				b.Fatal(err)
			}
			return m.Command("hookledger", "rebuild")
		}
	}
	baseline := Time(b, jqOver(b, m)(0))
	subject := Peak(b, fromNothing(m)(0))
	Report(b, subject, baseline)
	tenth := Time(b, fromNothing(small)(0))
	b.ReportMetric(float64(subject.Wall)/float64(tenth.Wall), "growth")
	if got, want := strings.Count(m.Run("sessions", "--json"), "\n"), *ledgerEvents/100; got != want {
		b.Fatalf("%d sessions are listed, want %d", got, want)
	}
}

// BenchmarkBrowse has an empty Go program as its baseline.
func BenchmarkBrowse(b *testing.B) {
	m, empty := shared(b, LedgerOptions{Events: *ledgerEvents}), Empty(b)
	m.Run("sessions", "--limit", "1") // which catches up
	for _, command := range []string{
		"sessions --limit 50", "sessions --limit 50 --json", "sessions --limit 50 --file migration.go", "show last",
		"stats", "stats --by day", "stats --json",
		"digest --since 2026-05-25", // the last week before LastSessionStart
	} {
		b.Run(command, func(b *testing.B) {
			args := strings.Fields(command)
			if m.Run(args...) == "" {
				b.Fatal("it finds nothing")
			}
			subject, baseline := Pair(b, 100,
				func(int) *exec.Cmd { return m.Command("hookledger", args...) },
				func(int) *exec.Cmd { return exec.Command(empty) })
			Report(b, subject, baseline)
		})
	}
}

// BenchmarkSync times a sync after one new event in the latest session. Its
// baseline is the same with a hundredth of the events.
func BenchmarkSync(b *testing.B) {
	const runs = 100
	for _, c := range []struct {
		name             string
		events, sessions int
	}{{"many-sessions", *ledgerEvents, 0}, {"one-long-session", *ledgerEvents / 20, 1}} {
		b.Run(c.name, func(b *testing.B) {
			afterOneEvent := func(events int) func(int) *exec.Cmd {
				m := shared(b, LedgerOptions{Events: events, Sessions: c.sessions})
				m.Run("sync")
				m.Run("sync") // the first one's workers may have left something
				last := m.Events("--limit", "1", "--kind", "prompt.submit")[0]
				fire := func(run int) {
					m.Hook(fmt.Sprintf(`{"session_id":%q,"prompt":"and now step %d"}`, last.SessionID, run), last.Agent, promptEvents[last.Agent])
				}
				// A few of the product's own events come with it: what was recalled, and drafts of skills.
				fire(-1)
				var indexed int
				if _, err := fmt.Sscanf(m.Run("sync"), "indexed %d", &indexed); err != nil || indexed < 1 || indexed > 10 {
					b.Fatalf("sync indexed %d events after one new one (%v)", indexed, err)
				}
				return func(run int) *exec.Cmd {
					fire(run)
					return m.Command("hookledger", "sync")
				}
			}
			subject, baseline := Pair(b, runs, afterOneEvent(c.events), afterOneEvent(c.events/100))
			Report(b, subject, baseline)
		})
	}
}

var promptEvents = map[string]string{
	"claude": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini": "BeforeAgent", "copilot": "userPromptSubmitted",
}
