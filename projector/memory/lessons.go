package memory

import (
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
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

// plainWorks is the tier of a record which says that a lesson's failing command has worked as it is.
const plainWorks statement.Tier = "plain_works"

// An observation is a lesson, as one session shows it.
type observation struct {
	call *call // that worked
	text string
	keys lessonKeys
}

// learnLessons brings the lessons that a session shows up to date.
func (w *writer) learnLessons(s session) {
	for _, key := range w.lessonCalls(s) {
		w.deleteLessonNote(key, lessonNote)
	}
	for _, o := range observe(w.callsOf(s), w.policy) {
		scope := recall.Scope(o.call.Projects[0])
		rec := record{
			scope: scope, id: idOf(scope, o.text), typ: Lesson, text: o.text, by: ByRules,
			tier: statement.Suggested, score: lessonScore, fingerprint: o.keys.String(),
		}
		w.insertLessonNote(o.call.key, lessonNote, &rec)
		for position, former := range o.call.Projects[1:] {
			w.exec(`INSERT INTO former VALUES (?, ?, ?, ?, ?, ?)`,
				o.call.key, lessonNote, position, former, idOf(recall.Scope(former), o.text), rec.id)
		}
	}
}

// lessonCalls returns the keys of the calls in a session that have given a lesson.
func (w *writer) lessonCalls(s session) []string {
	return w.texts(`SELECT key FROM calls CROSS JOIN notes USING (key) WHERE session = ? AND agent = ? AND n = ?`, s.id, s.agent, lessonNote)
}

// callsOf returns a session's calls in order, or none if none has failed.
func (w *writer) callsOf(s session) (calls []*call) {
	w.each(func(rows *sql.Rows) error {
		c := &call{}
		var text []byte
		if err := rows.Scan(&c.key, &c.at, &c.teaches, &text); err != nil {
			return err
		}
		calls = append(calls, c)
		return json.Unmarshal(text, c)
	}, `SELECT key, at, `+turnTeaches+`, call FROM calls c WHERE session = ?1 AND agent = ?2
		AND EXISTS (SELECT 1 FROM calls INDEXED BY failed_calls WHERE session = ?1 AND failed) ORDER BY at, seq, key`, s.id, s.agent)
	return calls
}

// lapseLessons notes the first time that a lesson's command worked as it is, after each event
// that stands for the lesson. Later times change nothing.
func (w *writer) lapseLessons() {
	type success struct{ key, scope, plain string }
	read := func(query string) (found []success) {
		w.each(func(rows *sql.Rows) error {
			var s success
			err := rows.Scan(&s.key, &s.scope, &s.plain)
			found = append(found, s)
			return err
		}, query)
		return found
	}
	noted := read(`SELECT key, scope, fingerprint FROM notes INDEXED BY lesson_notes
		WHERE type = 'lesson' AND tier = '` + string(plainWorks) + `' ORDER BY key`)
	due := read(`SELECT success, scope, group_concat(DISTINCT plain ORDER BY plain) FROM (
		SELECT scope, plain, (SELECT s.key FROM successes s CROSS JOIN calls c USING (key)
			WHERE s.scope = l.scope AND s.plain = l.plain AND (s.at, s.seq) > (l.at, l.seq) AND ` + turnTeaches + `
			ORDER BY s.at, s.seq, s.key LIMIT 1) AS success
		FROM (SELECT scope, at, seq, substr(fingerprint, 1, instr(fingerprint, ' ') - 1) AS plain
			FROM notes INDEXED BY lesson_notes CROSS JOIN events USING (key) WHERE type = 'lesson' AND fingerprint LIKE '% %') l
		) WHERE success IS NOT NULL GROUP BY success ORDER BY success`)
	if slices.Equal(noted, due) {
		return
	}
	for _, s := range noted {
		w.deleteLessonNote(s.key, plainWorksNote)
	}
	for _, s := range due {
		w.insertLessonNote(s.key, plainWorksNote, &record{scope: s.scope, typ: Lesson, by: ByRules, tier: plainWorks, fingerprint: s.plain})
	}
}

func (w *writer) insertLessonNote(key string, number int, rec *record) {
	w.insertNote(key, number, rec)
	w.stampRow(1, key, rec.id+rec.fingerprint)
}

func (w *writer) deleteLessonNote(key string, number int) {
	for _, content := range w.texts(`DELETE FROM notes WHERE key = ? AND n = ? RETURNING id || fingerprint`, key, number) {
		w.stampRow(-1, key, content)
		w.exec(`DELETE FROM former WHERE key = ? AND n = ?`, key, number)
	}
}

func (w *writer) deleteLessonNotes(key string) {
	w.deleteLessonNote(key, lessonNote)
	w.deleteLessonNote(key, plainWorksNote)
}

// observe returns the lessons in a session's calls.
func observe(calls []*call, policy veto.Policy) (found []observation) {
	for i, c := range calls {
		if c.Outcome != envelope.OK || !c.teaches {
			continue
		}
		for _, failure := range failuresBefore(calls[max(i-maxCallsToFix, 0):i], c) {
			o, isLesson := compareCalls(failure, c, policy)
			if isLesson {
				found = append(found, o)
				break
			}
		}
	}
	return found
}

// failuresBefore returns the failed calls that one may have put right, the first attempt first.
// Nothing else has changed since any of them.
func failuresBefore(earlier []*call, success *call) (failures []*call) {
	var worked []*call
	for _, c := range slices.Backward(earlier) {
		if !c.teaches || success.at-c.at > maxTimeToFix.Milliseconds() {
			break
		}
		isAttempt := c.Outcome == envelope.Failed && c.Subagent == success.Subagent && c.Projects[0] == success.Projects[0]
		switch {
		case isAttempt && c.runsSameAs(success):
			return nil // it fails or works by chance
		case isAttempt && !slices.ContainsFunc(worked, c.runsSameAs):
			failures = append(failures, c)
		case c.Outcome == envelope.OK:
			worked = append(worked, c)
		}
		// An attempt at the same thing, such as an install that failed, is no edit.
		triedSame := isAttempt && len(c.Steps) == 1 && c.Steps[0].ProgramKey() == success.Steps[0].ProgramKey()
		if c.Changes && !triedSame {
			break
		}
	}
	slices.Reverse(failures)
	return failures
}

func (c *call) runsSameAs(other *call) bool {
	return slices.EqualFunc(c.Steps, other.Steps, func(a, b recall.Step) bool { return a.ExactKey() == b.ExactKey() })
}

// compareCalls returns the lesson in two calls that differ in one step. The second may go on to further steps.
func compareCalls(failure, success *call, policy veto.Policy) (o observation, isLesson bool) {
	if len(success.Steps) < len(failure.Steps) {
		return o, false
	}
	var failed, fixed *recall.Step
	for i := range failure.Steps {
		before, after := &failure.Steps[i], &success.Steps[i]
		switch {
		case before.ExactKey() == after.ExactKey():
		case failed != nil || before.Dir != after.Dir:
			return o, false
		default:
			failed, fixed = before, after
		}
	}
	if failed == nil {
		return o, false
	}
	change := changeBetween(failed, fixed, failure.Complaint)
	if len(change) == 0 || !isFitToTell(failed, policy) || !isFitToTell(fixed, policy) {
		return o, false
	}
	o = observation{call: success, keys: lessonKeys{plain: failed.ExactKey(), trigger: failed.ShapeKey()}}
	place := failed.Dir
	if slices.Contains(failure.Complaint.Missing, failed.Args[0]) && !recall.IsPath(failed.Args[0]) {
		// A program is missing whatever its arguments and folder.
		o.keys.plain, o.keys.trigger, place = failed.ProgramKey(), failed.ProgramKey(), ""
	} else if failed.Heredoc {
		return o, false // its script may have changed too
	}
	o.keys.subject = IDOf(slices.Concat([]string{place, o.keys.trigger}, change)...)
	o.text = lessonText(place, failed, fixed)
	return o, len(o.text) <= maxLessonText && !isScratchFolder(place) && !holdsCredential(place)
}

func isScratchFolder(dir string) bool {
	return hasAnyPrefix(dir+"/", "/tmp/", "/private/", "/var/folders/", "$")
}

func commandLine(step *recall.Step, args []string) string {
	command := strings.Join(slices.Concat(step.Vars, args), " ")
	return strings.Join(append(slices.Clone(step.Setup), command), " && ")
}

// lessonText words a lesson. It leaves out the texts in the commands, such as a commit's message.
func lessonText(dir string, failed, fixed *recall.Step) string {
	quote := func(step *recall.Step) string {
		args := slices.Clone(step.Args)
		for i, arg := range args {
			if !isPlainValue(arg) {
				args[i] = "…"
			}
		}
		return "`" + commandLine(step, args) + "`"
	}
	return Tidy("Observed" + textx.Labelled(" in ", dir) + ": " + quote(failed) + " failed, and then " + quote(fixed) + " worked.")
}

var (
	// vagueWords are in many commands, or in many prompts that mean no command.
	vagueWords   = setOf(`all bin exec go just m make run scripts src use x`)
	firstCommand = lazy("`[^`]+`")
)

// lessonKeywords returns the words by which a prompt finds a lesson: those of its failing command, and what that is for.
func lessonKeywords(text string) string {
	steps, _ := recall.Steps(strings.Trim(firstCommand().FindString(text), "`"))
	if len(steps) == 0 {
		return text // the user has put it in their own words
	}
	shape := steps[len(steps)-1].Shape()
	shape[0] = steps[len(steps)-1].Program()
	words := slices.DeleteFunc(partsOf(strings.Join(shape, " ")), vagueWords)
	return strings.Join(slices.Concat(words, purposesOf(shape)), " ")
}
