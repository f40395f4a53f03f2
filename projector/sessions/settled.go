package sessions

import (
	"cmp"
	"database/sql"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/sinks"
)

// A settled session has all its rows, but no blocks of events and no checkpoints. That has
// no effect on any answer. A session is settled from the start if it came whole and the
// source went on to other times, as in an import or a rebuild, or else once it is idle.

// idleTime is measured by the events of other sessions, since a projector has no clock.
const idleTime = 48 * time.Hour

// canSettle leaves out the sessions that would take a turn's sync too long to read again.
const canSettle = `NOT settled AND events <= 8192`

const settledIndex = `
CREATE INDEX unsettled_sessions ON sessions (active_at) WHERE ` + canSettle + `;`

// settleIdle settles the sessions that were last active before a time, but for some.
func (w *writer) settleIdle(before time.Time, except map[sessionKey]bool) {
	var ids []int64
	w.Read(func(rows *sql.Rows) error {
		var id int64
		var key sessionKey
		err := scan(rows, []column{{"id", &id}, {"agent", &key.agent}, {"session_id", &key.id}})
		if !except[key] {
			ids = append(ids, id)
		}
		return err
	}, `SELECT id, agent, session_id FROM sessions INDEXED BY unsettled_sessions WHERE active_at < ? AND `+canSettle, before.UnixMilli())
	for _, id := range ids {
		w.deleteRows(id, "event_blocks", "event_keys", "checkpoints")
		w.Exec(`UPDATE sessions SET settled = true WHERE id = ?`, id)
	}
}

func (w *writer) deleteRows(session int64, tables ...string) {
	for _, table := range tables {
		w.Exec(`DELETE FROM `+table+` WHERE session = ?`, session)
	}
}

// reopen indexes a settled session again from the source. That may be ahead of the
// cursor, and those events are duplicates when they come.
func (b *buffer) reopen(u *update) {
	if b.source == nil {
		b.Err = cmp.Or(b.Err, fmt.Errorf("%w: it was built from another source", projector.ErrCorrupt))
		return
	}
	u.clearSession()
	var events []*event
	err := b.source.ReadSession(b.ctx, u.key.agent, u.key.id, func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error {
		for i := range batch {
			if e := &batch[i]; isIndexed(e) && u.key == (sessionKey{e.Agent, e.SessionID}) {
				events = append(events, b.newEvent(e))
			}
		}
		if len(events) >= maxHeld {
			b.newUpdate(u.key).add(events)
			events = nil
		}
		return b.Err
	})
	b.Err = cmp.Or(b.Err, err)
	b.newUpdate(u.key).add(events)
}

// clearSession leaves a session as if it had no events.
func (u *update) clearSession() {
	u.daily.add(&u.stored, u.readActivity, -1)
	starts := map[int64]time.Time{} // by turn id
	u.Read(func(rows *sql.Rows) error {
		var id int64
		var start time.Time
		err := scan(rows, []column{{"id", &id}, {"started_at", &start}})
		starts[id] = start
		return err
	}, `SELECT id, started_at FROM turns WHERE session = ?`, u.session)
	for id, start := range starts {
		u.unindexTurn(id, start)
	}
	u.deleteRows(u.session, "turns", "steps", "calls", "usage", "files", "edits", "commits", "subagents", "activity")
	u.Exec(`UPDATE sessions SET events = 0, settled = false WHERE id = ?`, u.session)
}
