package memory

import (
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/veto"
)

// A lesson is a command that failed, and then worked after a small change and no edit.
// Its note is under the key of the call that worked.

const (
	// A fix is looked for in so many calls that run a program, and for so long.
	maxCallsToFix = 8
	maxTimeToFix  = 30 * time.Minute

	maxLessonText = 500
	lessonScore   = 30

	// lessonNote and plainWorksNote are the n of the two notes that a call may have.
	lessonNote     = 90
	plainWorksNote = 91
)

// An observation is a lesson, as one session shows it.
type observation struct {
	text string
	keys lessonKeys
}

// learnLessons brings the lessons that a session shows up to date, from the time of a change on.
func (w *writer) learnLessons(s session, since int64) {
	for _, key := range w.lessonCalls(s, since) {
		w.deleteLessonNote(key, lessonNote)
	}
	calls := afterFailures(w.callsWhere(s, `at >= ?3`, since-maxTimeToFix.Milliseconds()))
	for i, success := range calls {
		if success.at < since || success.outcome != envelope.OK {
			continue
		}
		for _, failure := range failuresBefore(calls[max(i-maxCallsToFix, 0):i], success) {
			o, isLesson := compareCalls(failure, success, w.policy)
			if isLesson && w.isInTeachingTurn(s, failure) && w.isInTeachingTurn(s, success) {
				w.insertLesson(s, success, o)
				break
			}
		}
	}
}

// afterFailures parses and returns each failed call, and those after it that may put it right or rule that out.
func afterFailures(calls []*call) (near []*call) {
	remaining := 0
	for _, c := range calls {
		hasFailed := c.complaint != ""
		if remaining == 0 && !hasFailed {
			continue
		}
		c.parse()
		switch {
		case hasFailed:
			remaining = maxCallsToFix
		case c.changes:
			remaining = 0
		case len(c.steps) > 0:
			remaining--
		default:
			continue
		}
		near = append(near, c)
	}
	return near
}

// lessonCalls returns the keys of the calls in a session that have given a lesson, from a time on.
func (w *writer) lessonCalls(s session, since int64) []string {
	return w.texts(`SELECT key FROM events INDEXED BY events_by_session CROSS JOIN notes USING (key)
		WHERE session = ? AND agent = ? AND at >= ? AND kind = ? AND n = ?`, s.id, s.agent, since, string(commandKind), lessonNote)
}

func (w *writer) insertLesson(s session, c *call, o observation) {
	scope := recall.Scope(c.project)
	rec := record{
		scope: scope, id: idOf(scope, o.text), typ: Lesson, text: o.text, by: ByRules,
		tier: statement.Suggested, score: lessonScore, fingerprint: o.keys.String(),
	}
	w.insertLessonNote(s, c.key, lessonNote, &rec)
	for position, project := range strings.FieldsFunc(c.former, func(r rune) bool { return r == '\n' }) {
		w.Exec(`INSERT INTO former VALUES (?, ?, ?, ?, ?, ?)`,
			c.key, lessonNote, position, project, idOf(recall.Scope(project), o.text), rec.id)
	}
}

// insertLessonNote also gives the call a row in the events table. That is out of the order
// of arrival, which rowids keep, so it goes before all others.
func (w *writer) insertLessonNote(s session, key string, number int, rec *record) {
	w.Exec(`INSERT OR IGNORE INTO events (rowid, key, rank, kind, project, agent, session, turn, at, captured, seq, prompt, detail)
		SELECT (SELECT min(coalesce(min(rowid), 0), 0) - 1 FROM events),
			key, rank, ?, project, agent, session, turn, at, captured, seq, '', command
		FROM calls WHERE session = ? AND agent = ? AND key = ?`, string(commandKind), s.id, s.agent, key)
	w.insertNote(key, number, rec)
	w.stampRow(1, key, rec.id+rec.fingerprint)
}

func (w *writer) deleteLessonNote(key string, number int) {
	for _, content := range w.texts(`DELETE FROM notes WHERE key = ? AND n = ? RETURNING id || fingerprint`, key, number) {
		w.stampRow(-1, key, content)
		w.Exec(`DELETE FROM former WHERE key = ? AND n = ?`, key, number)
		w.Exec(`DELETE FROM events WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM notes WHERE key = ?1)`, key)
	}
}

// failuresBefore returns the failed calls that one may have put right, the first attempt first.
// Nothing else has changed since any of them.
func failuresBefore(earlier []*call, success *call) (failures []*call) {
	var worked []*call
	for _, c := range slices.Backward(earlier) {
		if success.at-c.at > maxTimeToFix.Milliseconds() {
			break
		}
		isAttempt := c.outcome == envelope.Failed && c.subagent == success.subagent && c.project == success.project
		switch {
		case isAttempt && c.runsSameAs(success):
			return nil // it fails or works by chance
		case isAttempt && !slices.ContainsFunc(worked, c.isSettledBy):
			failures = append(failures, c)
		case c.outcome == envelope.OK:
			worked = append(worked, c)
		}
		// An attempt at the same thing, such as an install that failed, is no edit.
		triedSame := isAttempt && len(c.steps) == 1 && c.steps[0].ProgramKey() == success.steps[0].ProgramKey()
		if c.changes && !triedSame {
			break
		}
	}
	slices.Reverse(failures)
	return failures
}

func (c *call) runsSameAs(other *call) bool {
	return slices.EqualFunc(c.steps, other.steps, func(a, b recall.Step) bool { return a.ExactKey() == b.ExactKey() })
}

// isSettledBy reports whether a call that worked is the failed one, as it was or put right. A failure gives one lesson.
func (c *call) isSettledBy(worked *call) bool {
	failed, fixed := differingStep(c, worked)
	return c.runsSameAs(worked) || failed != nil && len(changeBetween(failed, fixed, c.said)) > 0
}

// compareCalls returns the lesson in a call that failed and a later one that worked.
func compareCalls(failure, success *call, policy veto.Policy) (o observation, isLesson bool) {
	failed, fixed := differingStep(failure, success)
	if failed == nil || failure.editsLast || success.editsFirst {
		return o, false
	}
	change := changeBetween(failed, fixed, failure.said)
	if len(change) == 0 || !isFitToTell(failed, policy) || !isFitToTell(fixed, policy) {
		return o, false
	}
	place := failed.Dir
	isMissingProgram := failure.said.isMissing(failed) && !recall.IsPath(failed.Args[0])
	unknownFlag := replacementOf(failed, fixed).unknownFlag(failure.said)
	switch {
	case isMissingProgram: // it is missing whatever its arguments and folder
		o.keys.plain, o.keys.trigger, place = failed.ProgramKey(), failed.ProgramKey(), ""
	case failed.Heredoc: // its script may have changed too
		return o, false
	case unknownFlag != "": // it is unknown whatever the other arguments
		o.keys.plain, o.keys.trigger = failed.FlagKey(unknownFlag), failed.FlagKey(unknownFlag)
	default:
		o.keys.plain, o.keys.trigger = failed.ExactKey(), failed.ShapeKey()
	}
	o.keys.subject = IDOf(slices.Concat([]string{place, o.keys.trigger}, change)...)
	o.text = lessonText(place, failed, fixed)
	return o, len(o.text) <= maxLessonText && isFolderFitToTell(place)
}

// differingStep returns the one step in which two calls differ, or nil. The second may go on to further steps.
func differingStep(failure, success *call) (failed, fixed *recall.Step) {
	if len(success.steps) < len(failure.steps) {
		return nil, nil
	}
	for i := range failure.steps {
		before, after := &failure.steps[i], &success.steps[i]
		isSame := before.ExactKey() == after.ExactKey() && !after.Heredoc // whose text is in no key
		switch {
		case isSame:
		case failed != nil || before.Dir != after.Dir:
			return nil, nil
		default:
			failed, fixed = before, after
		}
	}
	return failed, fixed
}
