package export

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	// maxLookBack is how many turns before a period are searched for the request that it goes on with.
	maxLookBack = 20
	// The most characters of a prompt and of a reply in a digest.
	promptWidth = 160
	replyWidth  = 200
)

// An Ending says how the work on a request ended.
type Ending string

// The endings.
const (
	Finished    Ending = "finished"
	Failed      Ending = "failed"
	Interrupted Ending = "interrupted"
	// Unfinished is work that was still running at the period's end, or was cut off.
	Unfinished Ending = "unfinished"
)

// A Request is something that a person asked for, with the turns that only went on with it.
type Request struct {
	// Turn and Step are the prompt's.
	Turn int `json:"turn"`
	Step int `json:"step"`
	// At is when the work on it began in the period.
	At time.Time `json:"at"`
	// Prompt is the start of what was typed, on one line.
	Prompt string `json:"prompt"`
	// Continued says that it was asked before the period.
	Continued bool   `json:"continued,omitempty"`
	Ending    Ending `json:"ending"`
	// Reply is the start of the agent's last message, as plain text on one line.
	Reply string `json:"reply,omitempty"`
	// ToolCalls counts those of its turns, as a measure of how much work it was.
	ToolCalls int64 `json:"tool_calls"`
}

// readTurns returns the turns that a work's requests are in, and those that are left out. A subagent's has neither.
func (r *digestReader) readTurns(ctx context.Context, w *sessions.Work) (kept, omitted []sessions.Turn, err error) {
	if w.Session.Parent != "" || len(w.Turns) == 0 {
		return nil, nil, nil
	}
	turns, err := r.withEarlierRequest(ctx, w)
	if err != nil {
		return nil, nil, err
	}
	return r.splitOmitted(w, turns)
}

// addRequests adds what was asked in some of a work's turns.
func (r *digestReader) addRequests(p *projectWork, w *sessions.Work, turns []sessions.Turn) {
	s := &w.Session
	requests := r.requestsIn(w, turns)
	worked := slices.ContainsFunc(turns, func(t sessions.Turn) bool { return t.ToolCalls > 0 })
	switch {
	case len(requests) > 0:
		p.Sessions = append(p.Sessions, &DigestSession{SessionRef: refOf(s), Branch: s.Branch, Headless: s.Headless, Requests: requests})
	case worked || s.StartedByTimer():
		p.AutomaticRuns++
	}
}

// requestsIn gathers a session's turns into requests. The first may be from before its work in the period.
func (r *digestReader) requestsIn(w *sessions.Work, turns []sessions.Turn) (requests []Request) {
	first := &w.Turns[0]
	var current *Request
	for i := range turns {
		t := &turns[i]
		asked := requestIn(&w.Session, t)
		isRetry := current != nil && current.Prompt == asked
		if current != nil && onlyAsksToCommit(asked) {
			continue // the commits are listed, and the reply about the work says more
		}
		if asked != "" && !isRetry {
			requests = append(requests, Request{
				Turn: t.Number, Step: t.Step, At: later(t.StartedAt, first.StartedAt, r.filter.Since),
				Prompt: asked, Continued: t.StartedAt.Before(r.filter.Since),
			})
			current = &requests[len(requests)-1]
		}
		if current != nil && t.Number >= first.Number {
			current.endWith(t, r.filter.Until)
		}
	}
	for i := range requests {
		requests[i].Reply = gist(requests[i].Reply, replyWidth)
	}
	// With no ending, nothing was done about it in the period.
	return slices.DeleteFunc(requests, func(request Request) bool { return request.Ending == "" })
}

func later(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// withEarlierRequest returns the work's turns. If the first only goes on, they start with the request before it.
func (r *digestReader) withEarlierRequest(ctx context.Context, w *sessions.Work) ([]sessions.Turn, error) {
	before := w.Turns[0].Number - 1
	if before == 0 || requestIn(&w.Session, &w.Turns[0]) != "" {
		return w.Turns, nil
	}
	earlier, err := sessions.Turns(ctx, r.Tx, &w.Session, sessions.Page{Offset: before - maxLookBack, Limit: min(before, maxLookBack)})
	for i := range slices.Backward(earlier) {
		if requestIn(&w.Session, &earlier[i]) != "" {
			return slices.Concat(earlier[i:i+1], w.Turns), err
		}
	}
	return w.Turns, err
}

// splitOmitted sets apart each turn of which a step is left out, and those that only go on with it.
func (r *digestReader) splitOmitted(w *sessions.Work, turns []sessions.Turn) (kept, omitted []sessions.Turn, err error) {
	if r.Omits == nil {
		return turns, nil, nil
	}
	steps, err := w.StepsBesideCalls(turns)
	if err != nil {
		return nil, nil, err
	}
	s, isOmitted := &w.Session, false
	for _, t := range turns {
		followsOmitted := isOmitted && requestIn(s, &t) == ""
		isOmitted = followsOmitted || slices.ContainsFunc(steps[t.Number], func(step sessions.Step) bool { return r.Omits(s, &step) })
		if isOmitted {
			omitted = append(omitted, t)
		} else {
			kept = append(kept, t)
		}
	}
	return kept, omitted, nil
}

// endWith takes the outcome of a further turn, as it was at a time. The zero time is now.
func (q *Request) endWith(t *sessions.Turn, until time.Time) {
	isIdle := t.ToolCalls == 0 && t.Number != q.Turn
	hasEnding := q.Ending == Finished && q.Reply != ""
	if isIdle && (hasEnding || t.Response == "") {
		return // a "thanks", or a command of the host's
	}
	q.ToolCalls += t.ToolCalls
	q.Reply = t.Response
	switch {
	case !until.IsZero() && !cmp.Or(t.EndedAt, t.ActiveAt).Before(until):
		q.Ending, q.Reply = Unfinished, ""
	case t.Outcome == envelope.Failed:
		q.Ending = Failed
	case t.Outcome == envelope.Cancelled:
		q.Ending = Interrupted
	case t.EndedAt.IsZero():
		q.Ending = Unfinished
	default:
		q.Ending = Finished
	}
}
