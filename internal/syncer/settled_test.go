package syncer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// The index keeps no events of an idle session, and reads them from the compressed ledger.
func TestAnIdleSessionGoesOn(t *testing.T) {
	t.Parallel()
	m := testenv.New(t)
	prompt := func(session, text string, days int) {
		m.Hook(fmt.Sprintf(`{"userMessage":%q,"sessionId":%q,"timestamp":%q}`, text, session, daysAgo(days)), "generic")
		m.Run("sync")
	}
	prompt("old", "first words", 9)
	prompt("other", "something else", 0)
	if !isCompressed(t, m, "generic", "old") {
		t.Fatal("the old session is not compressed")
	}
	prompt("old", "second words", 0)

	answers := func() string {
		return m.Run("show", "old", "--json") + m.Run("stats", "--json") + m.Run("search", "words", "--json")
	}
	got := answers()
	m.Run("rebuild")
	if want := answers(); got != want || !strings.Contains(got, "first words") {
		t.Errorf("got\n%s\nand after a rebuild\n%s", got, want)
	}
}
