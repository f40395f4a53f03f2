package bench

import (
	"bufio"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/testenv"
)

// BenchmarkWatch times a turn's way from its last hook to a client of the live host.
func BenchmarkWatch(b *testing.B) {
	for _, turns := range []int{30, 3000} {
		b.Run(fmt.Sprint("turns=", turns), func(b *testing.B) {
			m := testenv.New(b)
			var past strings.Builder
			for turn := range turns {
				writeFirings(&past, turnFirings(m.UserHome, "long", "", turn))
			}
			m.Run("import", "--agent", "claude", m.Write("past.jsonl", past.String()))
			c := ahptest.Join(b, startHost(b, m), "bench", protocol.Version10)
			start := time.Now()
			chat := c.Open("claude:/long")
			b.ReportMetric(float64(time.Since(start).Milliseconds()), "open-ms")

			var slowest time.Duration
			for turn := turns; turn < turns+20; turn++ {
				for _, f := range turnFirings(m.UserHome, "long", "", turn) {
					m.Hook(string(f.Payload), "claude", f.Event)
				}
				start = time.Now()
				c.Wait("the turn", func(s *ahptest.State) bool {
					held := s.Chats[chat].Turns
					return len(held) > 0 && held[len(held)-1].ID == fmt.Sprint("p", turn)
				})
				slowest = max(slowest, time.Since(start))
			}
			b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
		})
	}
}

// startHost returns the URL of a host that lasts as long as the benchmark.
func startHost(b *testing.B, m *testenv.Machine) string {
	host := m.Command("hookledger", "ahp", "--listen", "127.0.0.1:0")
	stdout, err := host.StdoutPipe()
	if err := errors.Join(err, host.Start()); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		_ = host.Process.Kill()
		_ = host.Wait()
	})
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		b.Fatal(err)
	}
	return strings.TrimSpace(url)
}
