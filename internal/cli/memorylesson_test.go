package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/projector/memory"
)

// The lesson of the property test. Its script's name makes the running session's prompt match it.
const (
	failingCommand = "node port.js"
	workingCommand = "node --expose-gc port.js"
	lessonText     = "Observed: `node port.js` failed, and then `node --expose-gc port.js` worked."
)

// shell fires the hook of a command that has ended, and returns what the agent is told.
func (d *desk) shell(session, command string, fails bool) string {
	d.Helper()
	d.prompts++
	fields := map[string]any{"tool_name": "Bash", "tool_use_id": fmt.Sprint(d.prompts), "tool_input": map[string]string{"command": command}}
	if fails {
		fields["error"] = "Exit code 1\nReferenceError: gc is not defined"
		return d.hook(session, "PostToolUseFailure", fields)
	}
	fields["tool_response"] = map[string]string{"stdout": "ready"}
	return d.hook(session, "PostToolUse", fields)
}

func (d *desk) findOut(session string) {
	d.Helper()
	d.shell(session, failingCommand, true)
	d.shell(session, workingCommand, false)
}

// A lessonReference is a lesson's life as the manual tells it.
type lessonReference struct {
	status    memory.Status
	forgotten bool
}

func (r *lessonReference) observe() {
	switch {
	case r.forgotten:
	case r.status == memory.Pending || r.status == memory.Live:
		r.status = memory.Live
	default:
		r.status = memory.Pending
	}
}

// with adds the lesson to a list of texts, if it has a status.
func (r *lessonReference) with(status memory.Status, texts []string) []string {
	if r.status == status {
		return append(texts, lessonText)
	}
	return texts
}

func (l *life) stepLesson() {
	operation := pick(l.random, strings.Fields("observe observe observe observe confirm works works accept accept forget"))
	l.done = append(l.done, "  "+operation)
	id, lesson := l.rows[lessonText].ID, &l.lesson
	l.inNewSession("Carry on.")
	session := l.sessions[len(l.sessions)-1]
	switch {
	case operation == "works":
		l.shell(session, failingCommand, false)
		if lesson.status == memory.Live || lesson.status == memory.Pending {
			lesson.status = memory.Lapsed
		}
	case operation == "accept" && (lesson.status == memory.Pending || lesson.status == memory.Lapsed):
		l.change(true, "/memory/"+id+"/accept", "", "memory", "review", "accept", id)
		lesson.status = memory.Live
	case operation == "forget" && lesson.status != "":
		l.change(true, "/memory/"+id+"/forget", "", "memory", "forget", id)
		*lesson = lessonReference{forgotten: true}
	case operation == "confirm":
		l.findOut(session)
		l.prompt(session, "Remember that.")
		lesson.observe()
		lesson.observe()
	default:
		l.findOut(session)
		lesson.observe()
	}
}

func (l *life) checkLesson() {
	got := l.rows[lessonText].Status
	l.require(got == l.lesson.status, "the lesson is %q, want %q", got, l.lesson.status)
	told := strings.Contains(l.shell("failing", failingCommand, true), lessonText)
	l.require(told == (got == memory.Live), "at the failure, a lesson that is %q was told: %v", got, told)
}

func TestALessonShowsWhereItCameFrom(t *testing.T) {
	d := newDesk(t)
	d.prompt("first", "Start the server.")
	d.findOut("first")
	suggested := d.list("memory", "review")
	if len(suggested) != 1 || suggested[0].Type != memory.Lesson || suggested[0].Text != lessonText {
		t.Fatalf("review has %+v", suggested)
	}
	id := suggested[0].ID
	why := d.run("memory", "why", id)
	if !strings.Contains(why, "observed by claude in session first") || !strings.Contains(why, "$ "+workingCommand) {
		t.Errorf("memory why printed:\n%s", why)
	}
	status, page := d.ask(http.MethodGet, "/memory/"+id, nil)
	if status != http.StatusOK || !strings.Contains(page, "<blockquote>"+workingCommand) {
		t.Errorf("the page, with status %d, does not quote the command", status)
	}
	d.run("memory", "review", "accept", id)
	if listed := d.onPage("/memory?type=lesson"); !slices.Equal(listed, []string{lessonText}) {
		t.Errorf("the page lists %q", listed)
	}
}
