package memory

import (
	"database/sql"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// TypedText returns what the owner typed in an event, or "" if nothing may be learned
// from it. The rules and the model both read prompts through it. A run that no person
// drove counts only with headless.
func TypedText(e *envelope.HookEventEnvelope, headless bool) string {
	if !recall.MayTeach(e, headless) {
		return ""
	}
	return recall.StripNotes(builtin.TraitsOf(e.Agent).TypedText(&e.Data))
}

// IsOwnPrompt reports whether memory may learn from an event's prompt: the owner gave it, while memory was on.
func IsOwnPrompt(tx *projector.Statements, key string) (own bool, err error) {
	err = tx.EachRow(func(rows *sql.Rows) error { return rows.Scan(&own) },
		`SELECT EXISTS (SELECT 1 FROM events e WHERE key = ? AND (prompt != '' OR EXISTS (
		SELECT 1 FROM turn_starts t WHERE (t.session, t.agent, t.at, t.seq, t.key) = (e.session, e.agent, e.at, e.seq, e.key) AND teaches
	)))`, key)
	return own, err
}

// HasOwnPrompt reports whether any of a session's prompts is one of those.
func HasOwnPrompt(tx *projector.Statements, agent, sessionID string) (own bool, err error) {
	err = tx.EachRow(func(rows *sql.Rows) error { return rows.Scan(&own) },
		`SELECT EXISTS (SELECT 1 FROM turn_starts WHERE session = ?1 AND agent = ?2 AND teaches)
		OR EXISTS (SELECT 1 FROM events INDEXED BY events_by_session WHERE session = ?1 AND agent = ?2 AND prompt != '')`,
		sessionID, agent)
	return own, err
}
