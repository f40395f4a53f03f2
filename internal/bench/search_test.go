package bench

import (
	"os/exec"
	"testing"
)

// The ledger's words follow Zipf's law, and these are among its commonest.
var searches = []struct{ name, query string }{
	{"word", "invoice"},
	{"stop-word", "the"},
	{"common-words", "fix the test error in this file"},
	{"question", "what did I do about that migration last month"},
	{"phrase", `"to the"`},
	{"chinese", "数据库"},
	{"stop-phrase", `"the to the and a of" test`},
}

// BenchmarkSearch has an empty Go program as its baseline.
func BenchmarkSearch(b *testing.B) {
	m, empty := shared(b, LedgerOptions{Events: *ledgerEvents}), Empty(b)
	m.Run("sessions", "--limit", "1") // which catches up
	for _, c := range searches {
		b.Run(c.name, func(b *testing.B) {
			if m.Run("search", c.query) == "" {
				b.Fatal("it finds nothing")
			}
			subject, baseline := Pair(b, 50,
				func(int) *exec.Cmd { return m.Command("hookledger", "search", c.query) },
				func(int) *exec.Cmd { return exec.Command(empty) })
			Report(b, subject, baseline)
		})
	}
}
