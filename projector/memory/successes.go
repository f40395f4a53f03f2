package memory

import (
	"database/sql"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
)

// A lesson lapses when its command works as it is. Only the commands of lessons are watched
// for that, so a project without any has none of its successful calls parsed.

const successesSchema = `
-- The key of each lesson's command, and the time from which its successes are known.
CREATE TABLE watched (scope TEXT, plain TEXT, since INTEGER, PRIMARY KEY (scope, plain)) WITHOUT ROWID;
CREATE TABLE successes (scope TEXT, plain TEXT, at INTEGER, seq INTEGER, key TEXT, agent TEXT, session TEXT,
	PRIMARY KEY (scope, plain, at, seq, key)) WITHOUT ROWID;
CREATE INDEX successes_by_key ON successes (key);
CREATE INDEX lesson_notes ON notes (key) WHERE type = 'lesson'`

// lessonCommands has a row for each event that stands for a lesson, with the key of the lesson's command.
const lessonCommands = `(SELECT scope, at, seq, substr(fingerprint, 1, instr(fingerprint, ' ') - 1) AS plain
	FROM notes INDEXED BY lesson_notes CROSS JOIN events USING (key) WHERE type = 'lesson' AND fingerprint LIKE '% %')`

// plainWorks is the tier of a record which says that a lesson's command has worked as it is.
const plainWorks statement.Tier = "plain_works"

// watchedIn returns the keys of the commands that are watched in a scope.
func (w *writer) watchedIn(scope string) []string {
	keys, known := w.watched[scope]
	if !known {
		keys = w.texts(`SELECT plain FROM watched WHERE scope = ?`, scope)
		w.watched[scope] = keys
	}
	return keys
}

// noteSuccess stores a call if it has worked, and its command is watched.
func (w *writer) noteSuccess(s session, c *call) {
	scope := recall.Scope(c.project)
	watched := w.watchedIn(scope)
	if len(watched) == 0 || !c.finished || !c.teaches {
		return
	}
	c.parse()
	if c.outcome != envelope.OK {
		return
	}
	for _, step := range c.steps {
		timed := step.WithTimeout()
		for _, plain := range append(step.PartKeys(), step.ExactKey(), timed.ProgramKey()) {
			if slices.Contains(watched, plain) {
				w.Exec(`INSERT OR IGNORE INTO successes VALUES (?, ?, ?, ?, ?, ?, ?)`, scope, plain, c.at, c.seq, c.key, s.agent, s.id)
			}
		}
	}
}

// watchNewLessons finds the successes of their commands among the calls that are already stored.
func (w *writer) watchNewLessons() {
	sinceByScope := map[string]int64{}
	w.Read(func(rows *sql.Rows) error {
		var (
			scope string
			since int64
		)
		err := rows.Scan(&scope, &since)
		earlier, seen := sinceByScope[scope]
		if !seen || since < earlier {
			sinceByScope[scope] = since
		}
		return err
	}, `INSERT INTO watched SELECT scope, plain, min(at) FROM `+lessonCommands+` GROUP BY scope, plain
		ON CONFLICT DO UPDATE SET since = excluded.since WHERE excluded.since < since RETURNING scope, since`)
	for scope, since := range sinceByScope {
		delete(w.watched, scope)
		for _, s := range w.sessionsWithCalls(recall.ProjectOf(scope), since) {
			for _, c := range w.callsWhere(s, `at >= ?3 AND finished`, since) {
				w.noteSuccess(s, c)
			}
		}
	}
}

// lapseLessons notes the first time that a lesson's command worked, after each event
// that stands for the lesson. Later times change nothing.
func (w *writer) lapseLessons() {
	type success struct {
		session            session
		key, scope, plains string
	}
	read := func(query string) (found []success) {
		w.Read(func(rows *sql.Rows) error {
			var s success
			err := rows.Scan(&s.session.agent, &s.session.id, &s.key, &s.scope, &s.plains)
			found = append(found, s)
			return err
		}, query)
		return found
	}
	w.watchNewLessons()
	noted := read(`SELECT agent, session, key, scope, fingerprint FROM notes INDEXED BY lesson_notes CROSS JOIN events USING (key)
		WHERE type = 'lesson' AND tier = '` + string(plainWorks) + `' ORDER BY key`)
	due := read(`SELECT agent, session, key, l.scope, group_concat(DISTINCT l.plain ORDER BY l.plain)
		FROM ` + lessonCommands + ` l CROSS JOIN successes INDEXED BY successes_by_key
		WHERE key = (SELECT s.key FROM successes s CROSS JOIN calls c USING (session, agent, key)
			WHERE s.scope = l.scope AND s.plain = l.plain AND (s.at, s.seq) > (l.at, l.seq) AND ` + turnTeaches + `
			ORDER BY s.at, s.seq, s.key LIMIT 1)
		GROUP BY key ORDER BY key`)
	if slices.Equal(noted, due) {
		return
	}
	for _, s := range noted {
		w.deleteLessonNote(s.key, plainWorksNote)
	}
	for _, s := range due {
		rec := record{scope: s.scope, typ: Lesson, by: ByRules, tier: plainWorks, fingerprint: s.plains}
		w.insertLessonNote(s.session, s.key, plainWorksNote, &rec)
	}
}
