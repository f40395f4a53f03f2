package model

import (
	"fmt"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestASinceThatTheFirstReleaseMisreadSendsNoOlderTurn(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t, wise, "every_turns = 1\nsince = 'last 3 days'\n[memory]\ndream_sessions = 100")
	daysAgo := func(n int) string { return time.Now().AddDate(0, 0, -n).Format(time.RFC3339) }
	for n, words := range map[int]string{10: "too old", 2: "recent"} {
		u.Hook(fmt.Sprintf(`{"userMessage":"Look at what is %s.","sessionId":"s","timestamp":%q}`, words, daysAgo(n)), "generic")
	}
	u.Write(".hookledger/data/model/queue.json", fmt.Sprintf(`{"since":"last 3 days","from":%q}`, daysAgo(14)))
	u.sync(1)
	u.want(u.Calls()[0].Prompt, "recent", "!too old")
}
