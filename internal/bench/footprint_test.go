package bench

import (
	"context"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

var (
	historyDir = flag.String("history", "", "a folder of real transcripts, for BenchmarkRealHistory")
	release    = flag.String("release", "", "the first release's hookledger, as a baseline")
)

// BenchmarkShapes times events and rebuild beside jq, on ledgers whose shape is nearer to real ones.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range []struct {
		name string
		make func(*testing.B) *testenv.Machine
	}{
		{"short-sessions", shortSessions},
		{"lifelike", func(b *testing.B) *testenv.Machine {
			return generated(b, LedgerOptions{Events: 50_000, Lifelike: true})
		}},
	} {
		b.Run(shape.name, func(b *testing.B) {
			m := shape.make(b)
			jq := jqOver(b, m)
			for name, args := range map[string][]string{"events": {"events", "--json"}, "rebuild": {"rebuild"}} {
				b.Run(name, func(b *testing.B) {
					subject, baseline := Pair(b, 3, func(int) *exec.Cmd { return m.Command("hookledger", args...) }, jq)
					Report(b, subject, baseline)
				})
			}
		})
	}
}

// shortSessions returns a machine with 5,000 sessions, each the first 20 events of a real capture.
func shortSessions(b *testing.B) *testenv.Machine {
	const sessions, length = 5000, 20
	var captures []collector
	for _, host := range []string{"claude", "codex", "gemini", "copilot"} {
		captures = append(captures, capturedEvents(b, host)[:length])
	}
	m := testenv.New(b)
	ledger, err := jsonl.Open(m.Home, jsonl.Options{})
	if err != nil {
		b.Fatal(err)
	}
	var batch []envelope.HookEventEnvelope
	for n := range sessions {
		for i, e := range captures[n%len(captures)] {
			e.SessionID = fmt.Sprintf("%08x-0000-4000-a000-000000000000", n)
			e.OccurredAt = LastSessionStart.Add(time.Duration(n-sessions)*time.Hour + time.Duration(i)*time.Second)
			e.CapturedAt, e.ID = e.OccurredAt, envelope.NewID(e.OccurredAt)
			e.IdempotencyKey = envelope.Identity{EventID: fmt.Sprint(i)}.Key(&e)
			batch = append(batch, e)
		}
	}
	if _, err := ledger.Append(b.Context(), batch); err != nil {
		b.Fatal(err)
	}
	if got := strings.Count(m.Run("events", "--json"), "\n"); got != sessions*length {
		b.Fatalf("the ledger has %d events", got)
	}
	return m
}

// A collector is a hookledger.Ledger that keeps every event.
type collector []envelope.HookEventEnvelope

func (c *collector) Record(_ context.Context, e *envelope.HookEventEnvelope, _ bool) (sinks.Outcome, error) {
	*c = append(*c, *e)
	return sinks.Stored, nil
}

func capturedEvents(b *testing.B, host string) (events collector) {
	for _, f := range testenv.Capture(b, host) {
		firing := hookledger.Firing{Agent: host, Event: f.Event, Payload: f.Payload, Reply: io.Discard}
		if _, err := hookledger.Process(b.Context(), firing, hookledger.Options{Ledger: &events}); err != nil {
			b.Fatal(err)
		}
	}
	return events
}

// BenchmarkRealHistory times import and sync into an empty home, beside the first release.
func BenchmarkRealHistory(b *testing.B) {
	if *historyDir == "" || *release == "" {
		b.Skip("it needs -history and -release")
	}
	importAndSync := func(m *testenv.Machine, program string) *exec.Cmd {
		fsx.SyncAll(m.UserHome)
		// Import fails if it cannot read some line, which real histories have.
		cmd := exec.Command("sh", "-c", `"$0" import "$1"; "$0" sync`, program, *historyDir)
		cmd.Env = m.Env
		return cmd
	}
	baseline := Time(b, importAndSync(testenv.New(b), *release))
	m := testenv.New(b)
	Report(b, Peak(b, importAndSync(m, filepath.Join(testenv.Bin(b), "hookledger"))), baseline)
	if m.Run("sessions", "--json") == "" {
		b.Fatal("nothing was imported")
	}
	b.ReportMetric(100*bytesBelow(b, m.Home)/bytesBelow(b, *historyDir), "%-of-transcripts")
}

// bytesBelow returns the size of the files below a folder.
func bytesBelow(b *testing.B, dir string) (total float64) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += float64(info.Size())
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return total
}
