package sessions_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/projector/sessions"
)

// Each turn is wanted as prompt>response, with its outcome, calls and tokens.
var turnCases = []struct{ name, events, want string }{
	{"no turn ids", `
		prompt.submit prompt=a
		turn.end reply=A outcome=ok
		prompt.submit prompt=a
		turn.end reply=B outcome=ok`, "a>A ok; a>B ok"},
	{"a turn that was cut off", `
		prompt.submit prompt=a
		tool.before run=x
		prompt.submit prompt=b`, "a> unfinished 1 calls; b> unfinished"},
	{"replies only in messages", `
		prompt.submit prompt=a turn=1
		message.assistant reply=looking
		message.assistant reply=A
		turn.end`, "a>A"},
	{"a reply from the transcript, after the end", `
		prompt.submit prompt=a
		turn.end outcome=ok
		prompt.submit prompt=b at=9
		message.assistant reply=A via=history at=3`, "a>A ok; b> unfinished"},
	{"whole turns", `
		turn.end prompt=a reply=A
		turn.end prompt=a reply=B
		turn.end reply=C
		turn.end prompt=d reply=D turn=1
		turn.end prompt=e reply=E turn=1`, "a>A; a>B; >C; d>D; e>E"},
	{"a whole turn after its own prompt", `
		prompt.submit prompt=a
		turn.end prompt=a reply=A`, "a>A"},
	{"two ends for one turn", `
		prompt.submit prompt=a
		turn.end reply=first outcome=ok
		tool.before run=x
		turn.end reply=second outcome=ok`, "a>second ok 1 calls"},
	{"an end after the next prompt", `
		prompt.submit prompt=a turn=1
		prompt.submit prompt=b turn=2
		tool.before run=x turn=1
		turn.end reply=A turn=1
		turn.usage tokens=5 turn=1
		turn.end reply=B turn=2`, "a>A 1 calls 5 tokens; b>B"},
	{"a missed prompt, and a late one", `
		tool.before run=x turn=1
		turn.end reply=A turn=1
		tool.before run=x turn=2
		prompt.submit prompt=b turn=2`, ">A 1 calls; b> unfinished 1 calls"},
	{"an error with no end", `
		prompt.submit prompt=a
		error error=boom
		session.end`, "a> failed unfinished"},
	{"an error that was got over", `
		prompt.submit prompt=a
		error error=retry
		message.assistant reply=A
		turn.end`, "a>A"},
	{"a subagent with turn ids of its own", `
		prompt.submit prompt=a turn=1
		subagent.start sub=k turn=9
		prompt.submit sub=k turn=9 prompt=task
		tool.before sub=k turn=9 run=x
		turn.end sub=k turn=9 reply=done
		turn.end turn=1 reply=A`, "a>A 1 calls"},
	{"compaction is no turn", `
		compact.before turn=7
		subagent.end turn=7 sub=k reply=summary
		compact.after turn=7`, ""},
	{"earlier turns and tokens from the transcript", `
		prompt.submit prompt=b turn=2 at=20
		turn.end reply=B turn=2 at=30
		prompt.submit prompt=a turn=1 at=1 via=history
		turn.end reply=A turn=1 at=2 via=history
		turn.usage tokens=3 turn=1 at=2 via=history
		turn.usage tokens=4 turn=2 at=19 via=history
		turn.usage tokens=5 at=29 via=history`, "a>A 3 tokens; b>B 9 tokens"},
	{"one turn told by both the hooks and the transcript", `
		prompt.submit prompt=a turn=1 at=1 via=history
		prompt.submit prompt=a at=2
		tool.before id=c run=x at=3 via=history
		tool.before id=c run=x at=4
		turn.end reply=A at=5`, "a>A 1 calls"},
	{"a clock that runs backwards", `
		prompt.submit prompt=a at=50
		turn.end reply=A at=10
		prompt.submit prompt=b at=5
		turn.end reply=B at=6`, "a>A; b>B"},
}

func TestTurns(t *testing.T) {
	for _, c := range turnCases {
		t.Run(c.name, func(t *testing.T) {
			x := project(t, script(c.events))
			s := &x.list(sessions.Filter{})[0]
			var got []string
			for i, turn := range x.turns(s, sessions.Page{}) {
				text := strings.TrimSpace(fmt.Sprintf("%s>%s %s", turn.Prompt, turn.Response, turn.Outcome))
				if turn.EndedAt.IsZero() {
					text += " unfinished"
				}
				if turn.ToolCalls > 0 {
					text += fmt.Sprint(" ", turn.ToolCalls, " calls")
				}
				if turn.Tokens() > 0 {
					text += fmt.Sprint(" ", turn.Tokens(), " tokens")
				}
				got = append(got, text)
				if turn.ID == "" || turn.Number != i+1 {
					t.Errorf("turn %d has the number %d and the id %q", i+1, turn.Number, turn.ID)
				}
			}
			if text := strings.Join(got, "; "); text != c.want || s.Turns != len(got) {
				t.Errorf("%d turns:\n got %s\nwant %s", s.Turns, text, c.want)
			}
		})
	}
}

// Each call is wanted as its command, outcome and milliseconds.
var callCases = []struct{ name, events, want string }{
	{"by id, out of order", `
		tool.before id=1 run=a
		tool.before id=2 run=b
		tool.after id=2 result=failed
		tool.after id=1 result=ok ms=7`, "a ok 7; b failed 1000"},
	{"a reused id", `
		tool.before id=0 run=a
		tool.after id=0 result=ok
		tool.before id=0 run=lost
		notification
		tool.before id=0 run=c
		tool.after id=0 result=failed`, "a ok 1000; lost - 0; c failed 1000"},
	{"one id on parallel calls", `
		tool.before id=0 run=a
		tool.before id=0 run=b
		tool.after id=0 run=b result=failed
		tool.after id=0 run=a result=ok`, "a ok 3000; b failed 1000"},
	{"no ids, and a call that was dropped", `
		tool.before run=a
		tool.before run=b
		tool.after run=b result=ok`, "a - 0; b ok 1000"},
	{"identical parallel calls", `
		tool.before run=a
		tool.before run=a
		tool.after run=a result=ok
		tool.after run=a result=failed`, "a ok 2000; a failed 2000"},
	{"two results for one call", `
		tool.before run=a
		tool.before run=b
		tool.after run=a result=ok
		tool.after run=a result=ok
		tool.after run=b result=failed`, "a ok 2000; b failed 3000; a ok 0"},
	{"refused in silence, then tried again", `
		tool.before run=a
		notification
		tool.before run=a
		tool.after run=a result=ok`, "a - 0; a ok 1000"},
	{"arguments that another hook rewrote", `
		tool.before run=a
		tool.after run=wrapped result=ok`, "a ok 1000"},
	{"vetoed, then permitted", `
		tool.before run=a veto=r decision=deny
		tool.before run=a veto=r decision=permit
		tool.after run=a result=ok`, "a denied 0; a ok 1000"},
	{"a veto that the host reports as a failure", `
		tool.before id=1 run=a veto=r decision=deny
		tool.after id=1 result=failed ms=3`, "a denied 0"},
	{"a veto that only warns", `
		tool.before id=1 run=a veto=r decision=warn
		tool.after id=1 result=ok`, "a ok 1000"},
	{"a subagent's call is its own", `
		prompt.submit
		tool.before run=a
		tool.before run=a sub=k
		tool.after run=a sub=k result=failed
		tool.after run=a result=ok`, "a ok 3000; a failed 1000"},
	{"a result in a later turn", `
		tool.before id=1 run=a turn=1
		prompt.submit turn=2
		tool.after id=1 result=failed turn=1`, "a failed 2000"},
	{"an outcome from the transcript", `
		tool.before id=1 run=a
		tool.after id=1
		tool.after id=1 result=failed via=history`, "a failed 1000"},
}

func TestCalls(t *testing.T) {
	for _, c := range callCases {
		t.Run(c.name, func(t *testing.T) {
			x := project(t, script(c.events))
			s := &x.list(sessions.Filter{})[0]
			var got []string
			var ms int64
			for _, step := range x.timeline(s, sessions.Page{}) {
				if step.Kind == sessions.ToolCall {
					got = append(got, fmt.Sprint(step.Call.Command, " ", cmp.Or(step.Outcome, "-"), " ", step.Call.DurationMS))
					ms += step.Call.DurationMS
				}
			}
			if text := strings.Join(got, "; "); text != c.want {
				t.Errorf("\n got %s\nwant %s", text, c.want)
			}
			want := sessions.Counts{
				ToolCalls: int64(len(got)), ToolMS: ms,
				FailedCalls: int64(strings.Count(c.want, "failed")), DeniedCalls: int64(strings.Count(c.want, "denied")),
			}
			if s.Counts != want {
				t.Errorf("the session counts %+v, want %+v", s.Counts, want)
			}
		})
	}
}

func TestEndsAndResumes(t *testing.T) {
	for _, c := range []struct {
		name, events string
		ended        bool
		resumes      int
	}{
		{"never ended", "session.start\nprompt.submit", false, 0},
		{"ended, with tokens and a compaction after", "session.start\nsession.end\nturn.usage tokens=1\ncompact.before", true, 0},
		{"resumed", "session.start\nsession.end\nsession.start reason=resume", false, 1},
		{"resumed, with the start after the prompt", "session.start\nsession.end\nprompt.submit\nsession.start reason=resume\nsession.end", true, 1},
		{"started after its first prompt", "prompt.submit\nsession.start\nturn.end", false, 0},
		{"resumed after the host died", "session.start\nprompt.submit\nsession.start reason=startup", false, 1},
		{"compacted", "session.start\nprompt.submit\nsession.start reason=compact", false, 0},
	} {
		s := project(t, script(c.events)).list(sessions.Filter{})[0]
		if s.EndedAt.IsZero() == c.ended || s.Resumes != c.resumes {
			t.Errorf("%s: ended at %v, resumed %d times", c.name, s.EndedAt, s.Resumes)
		}
	}
}

func TestRoutingIsInherited(t *testing.T) {
	x := project(t, script(`
		tool.before run=early
		prompt.submit prompt=hello platform=telegram model=m1 project=shop branch=main
		tool.before run=plain
		tool.before run=delegated sub=k model=small
		prompt.submit prompt=again model=m2 project=shop branch=fix
		tool.before run=later project=elsewhere branch=other`))
	s := &x.list(sessions.Filter{})[0]
	if got, want := fmt.Sprint(s.Title, " ", s.Project, " ", s.Branch, " ", s.Model, " ", s.Models), "hello shop fix m2 [m1 small m2]"; got != want {
		t.Errorf("the session is %q, want %q", got, want)
	}
	var got []string
	for _, step := range x.timeline(s, sessions.Page{}) {
		if step.Call != nil {
			got = append(got, step.Platform+"/"+step.Model)
		}
	}
	if want := "[telegram/m1 telegram/m1 telegram/small telegram/m2]"; fmt.Sprint(got) != want {
		t.Errorf("the calls have %v, want %s", got, want)
	}
}
