package sessions

import (
	"database/sql"
	"reflect"
	"slices"
)

// An update adds events to one session.
type update struct {
	*writer
	key     sessionKey
	session int64   // its id
	stored  Session // as it was, of which only some fields are read
	settled bool
	// blocks are those that it has read, by position.
	blocks map[int][]*event
}

// newUpdate looks a session up, or picks an id for a new one.
func (w *writer) newUpdate(key sessionKey) *update {
	u := &update{writer: w, key: key, stored: Session{Agent: key.agent}}
	s := &u.stored
	columns := []column{
		{"id", &u.session}, {"settled", &u.settled},
		{"events", &s.Events}, {"project", &s.Project}, {"started_at", &s.StartedAt}, {"active_at", &s.ActiveAt},
	}
	u.Read(func(rows *sql.Rows) error { return scan(rows, columns) },
		`SELECT id, settled, events, project, started_at, active_at FROM sessions WHERE session_id = ? AND agent = ?`, key.id, key.agent)
	if u.session == 0 {
		u.session = w.newID("sessions")
	}
	return u
}

// add replays the end of the session without and with some events, and writes what differs.
func (u *update) add(events []*event) {
	added, firstReplaced := u.dropDuplicates(events)
	if len(added) == 0 {
		return
	}
	t := u.findTail(added, firstReplaced)
	before, after := u.replayTail(t)
	if t.start.position > 0 && before.Session.labels() != after.Session.labels() {
		// All of the session's activity moves to other groups.
		before, after = u.replayTail(u.findTail(added, 0))
	}
	if !u.settled {
		u.writeEvents(t)
	}
	u.writeSession(&after.Session)
	u.writeTurns(before, after)
	u.writeSteps(before, after)
	u.writeCalls(before, after)
	u.writeUsage(before, after)
	u.writeFiles(before, after)
	u.writeEdits(before, after)
	u.writeCommits(before, after)
	u.writeSubagents(before, after)
	u.writeActivity(before, after)
}

// dropDuplicates returns, by key, the events that outrank every other with their key,
// stored or not. It also returns the position of the first stored event that one
// of them replaces, which is past the end if there is none.
func (u *update) dropDuplicates(events []*event) (added map[string]*event, firstReplaced int) {
	added = make(map[string]*event, len(events))
	for _, e := range events {
		other := added[e.Key]
		if other == nil || e.Rank > other.Rank {
			added[e.Key] = e
		}
	}
	firstReplaced = u.stored.Events
	for _, stored := range u.findStored(added) {
		if added[stored.key].Rank > stored.rank {
			firstReplaced = min(firstReplaced, stored.position)
		} else {
			delete(added, stored.key)
		}
	}
	return added, firstReplaced
}

// A tail is a session's events from a checkpoint on.
type tail struct {
	start         checkpoint
	resumed       *replay  // from start, with nothing applied yet
	before, after []*event // the update, each in order
}

// findTail returns a tail that starts at or before a position, and before all the added events.
func (u *update) findTail(added map[string]*event, position int) *tail {
	for stride := 1; ; stride *= 2 {
		t := &tail{start: u.checkpointUpTo(position)}
		t.before = u.readEvents(t.start.position, u.stored.Events)
		t.after = slices.DeleteFunc(slices.Clone(t.before), func(e *event) bool { return added[e.Key] != nil })
		for _, e := range added {
			t.after = append(t.after, e)
		}
		t.resumed = u.resume(t.start)
		if sortEvents(t.after, t.resumed.Cursors) {
			return t
		}
		position = t.start.position - stride*checkpointEvery
	}
}

// unchanged returns how many events at the tail's start stay as they are.
func (t *tail) unchanged() (n int) {
	for n < len(t.before) && t.before[n] == t.after[n] {
		n++
	}
	return n
}

// replayTail replays both versions of a tail, and renews its checkpoints.
func (u *update) replayTail(t *tail) (before, after *replay) {
	before, after = t.resumed, u.resume(t.start)
	for _, e := range t.before {
		before.apply(e)
	}
	unchanged := t.unchanged()
	if unchanged < len(t.before) {
		u.Exec(`DELETE FROM checkpoints WHERE session = ? AND position > ?`, u.session, t.start.position+unchanged)
	}
	for i, e := range t.after {
		after.apply(e)
		if !u.settled && i >= unchanged && after.Session.Events%checkpointEvery == 0 {
			u.writeCheckpoint(&after.state)
		}
	}
	return before, after
}

// A row is a replay's result that a number identifies within its session and table.
type row interface {
	number() int
	columns() []column
}

// writeRows turns one list of a table's rows into another.
func writeRows[R row](u *update, table, numberColumn string, before, after []R) {
	old := make(map[int]R, len(before))
	for _, r := range before {
		old[r.number()] = r
	}
	key := []column{{"session", &u.session}}
	for _, r := range after {
		stored, exists := old[r.number()]
		if !exists || !reflect.DeepEqual(stored, r) {
			u.replace(table, key, r.columns())
		}
		delete(old, r.number())
	}
	for number := range old {
		u.Exec(`DELETE FROM `+table+` WHERE session = ? AND `+numberColumn+` = ?`, u.session, number)
	}
}
