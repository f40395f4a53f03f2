package bench

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// BenchmarkEvents has jq as its baseline, so a ratio of 0.125 is 8 times jq's
// speed. Its growth is its time over that on a ledger a tenth the size.
func BenchmarkEvents(b *testing.B) {
	m, small := shared(b, LedgerOptions{Events: *ledgerEvents}), shared(b, LedgerOptions{Events: *ledgerEvents / 10})
	events := func(m *testenv.Machine) func(int) *exec.Cmd {
		return func(int) *exec.Cmd { return m.Command("hookledger", "events", "--json") }
	}
	subject, baseline := Pair(b, 1, events(m), jqOver(b, m))
	Report(b, subject, baseline)
	whole, tenth := Pair(b, 3, events(m), events(small))
	b.ReportMetric(float64(whole.Wall)/float64(tenth.Wall), "growth")
	Peak(b, events(m)(0))
	if got := strings.Count(small.Run("events", "--json"), "\n"); got < *ledgerEvents/10 {
		b.Fatalf("%d events are printed, want %d", got, *ledgerEvents/10)
	}
}

// BenchmarkCompress reports how many times smaller the files in sessions/ get.
func BenchmarkCompress(b *testing.B) {
	m := generated(b, LedgerOptions{Events: *ledgerEvents})
	sessions := filepath.Join(m.Home, "sessions")
	before := bytesBelow(b, sessions)
	took := Peak(b, m.Command("hookledger", "compress", "--idle", "0"))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.Wall.Seconds(), "s")
	b.ReportMetric(before/1e6, "ledger-MB")
	b.ReportMetric(before/bytesBelow(b, sessions), "times-smaller")
}
