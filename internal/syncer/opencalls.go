package syncer

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// maxPermissionWait is how long a session is looked at again for the answer to a permission prompt.
const maxPermissionWait = 12 * time.Hour

// openCalls are the sessions whose running turn has calls without a result. If
// the user refuses such a call, no hook tells of that, and often none of the
// turn's end. Only the transcript does.
type openCalls []openSession

type openSession struct {
	Agent string    `json:"agent"`
	ID    string    `json:"id"`
	Calls int       `json:"calls"`
	At    time.Time `json:"at"` // of the latest
}

// observe takes one of this origin's events.
func (o *openCalls) observe(e *envelope.HookEventEnvelope) {
	at := slices.IndexFunc(*o, func(s openSession) bool { return s.ID == e.SessionID && s.Agent == e.Agent })
	hookedCall := e.Kind == taxonomy.ToolBefore && e.Via == ""
	opens := hookedCall && e.Data.Veto.Decision != envelope.Deny && builtin.TraitsOf(e.Agent).HooksSkipRefusals
	switch {
	case opens && at < 0:
		*o = append(*o, openSession{e.Agent, e.SessionID, 1, e.CapturedAt})
	case at < 0:
	case opens:
		(*o)[at].Calls++
		(*o)[at].At = e.CapturedAt
	case e.Kind == taxonomy.ToolAfter && (*o)[at].Calls > 1:
		(*o)[at].Calls--
	case e.Kind == taxonomy.ToolAfter, e.Via == "" && (e.Kind == taxonomy.TurnEnd || e.Kind == taxonomy.SessionEnd):
		*o = slices.Delete(*o, at, at+1)
	}
}

// dropAbandoned forgets the sessions whose hosts seem to be gone.
func (o *openCalls) dropAbandoned(now time.Time) {
	*o = slices.DeleteFunc(*o, func(s openSession) bool { return now.Sub(s.At).Abs() > maxPermissionWait })
}
