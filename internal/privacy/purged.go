package privacy

import (
	"time"

	"github.com/hookledger/hookledger/taxonomy"
)

// markPurged says that something was purged from the session, or from its original.
const markPurged markType = "purged"

// NotePurged keeps out the summaries, titles and payloads that a session
// gives from a time on. What was purged is still in its agent's context.
func NotePurged(home, agent, session string, from time.Time) error {
	g := Gate{Home: home}
	e := &event{Agent: agent}
	if g.concerns(e) {
		g.remember(g.marksOf(e, session), mark{markPurged, noSubject, from.UnixMilli()})
	}
	return g.Err()
}

// teammateRepeatsPurged is repeatsPurged for another user's event. A purge marks a
// session by its id in the ledger, whoever's it is.
func (g *Gate) teammateRepeatsPurged(e *event, at int64) bool {
	return !g.IsOwners(e) && g.marksOf(&event{Agent: e.Agent}, e.SessionID).repeatsPurged(e, at)
}

// repeatsPurged reports whether an event may repeat what was purged from its session by then.
func (m *marks) repeatsPurged(e *event, at int64) bool {
	switch e.Kind {
	case taxonomy.SessionEnd, taxonomy.Notification, taxonomy.Error:
		return false // they are about the moment
	default:
		return m.has(markPurged, noSubject, at)
	}
}
