package sessions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
)

const (
	// maxOpenTurns is how far back an event can name its turn. Hosts are late by a
	// turn or two at most.
	maxOpenTurns = 8

	// What one turn gives the search index of each kind of text, beyond its
	// prompt and response.
	maxListed      = 1000
	maxListedBytes = 64 << 10
)

// A turn is a Turn with what a replay and a search need besides.
type turn struct {
	Turn
	HostID     string
	Project    string
	FirstModel string // which the statistics count it under
	Stream     stream // of the event that began it
	HasPrompt  bool
	// BegunByEnd says that the host reported it whole, in one turn.end.
	BegunByEnd bool

	// PromptStep and ResponseStep have those texts. A prompt of several steps has none.
	PromptStep, ResponseStep int
	Messages, Commands       stepTexts
	Errors, Files            textList
}

// A textList holds distinct texts, up to a limit.
type textList struct {
	Texts []string
	Bytes int
}

func (l *textList) add(text string) {
	hasRoom := len(l.Texts) < maxListed && l.Bytes < maxListedBytes
	if text != "" && hasRoom && !slices.Contains(l.Texts, text) {
		l.Texts = append(l.Texts, text)
		l.Bytes += len(text)
	}
}

func (l *textList) joinedLength(separator string) int {
	return l.Bytes + max(len(l.Texts)-1, 0)*len(separator)
}

// stepTexts is a textList that knows the step of each text.
type stepTexts struct {
	textList
	Steps []int
}

func (l *stepTexts) add(text string, step int) {
	l.textList.add(text)
	if len(l.Texts) > len(l.Steps) {
		l.Steps = append(l.Steps, step)
	}
}

// An event may belong to no turn, so number, markActive, addMessage and addErrors accept nil.

func (t *turn) number() int {
	if t == nil {
		return 0
	}
	return t.Number
}

func (t *turn) markActive(e *event) {
	if t != nil {
		t.ActiveAt = later(t.ActiveAt, e.At)
	}
}

func (t *turn) addMessage(s *step) {
	if t != nil {
		t.Messages.add(s.Text, s.Number)
	}
}

func (t *turn) addErrors(lines string) {
	if t != nil && lines != "" {
		for line := range strings.SplitSeq(lines, "\n") {
			t.Errors.add(line)
		}
	}
}

func (t *turn) ended() bool { return !t.EndedAt.IsZero() }

// setResponse keeps the response that it replaces as a message, which can still be searched.
func (t *turn) setResponse(s *step) {
	if s.Text != "" {
		t.Messages.add(t.Response, t.ResponseStep)
		t.Response, t.ResponseStep = s.Text, s.Number
	}
}

func (r *replay) lastTurn() *turn {
	if len(r.OpenTurns) == 0 {
		return nil
	}
	return r.OpenTurns[len(r.OpenTurns)-1]
}

func (r *replay) runningTurn() *turn {
	t := r.lastTurn()
	if t == nil || t.ended() || !r.Session.EndedAt.IsZero() {
		return nil
	}
	return t
}

// namedTurn returns the open turn with a host's id, or nil.
func (r *replay) namedTurn(id string) *turn {
	for _, t := range slices.Backward(r.OpenTurns) {
		if id != "" && t.HostID == id {
			return t
		}
	}
	return nil
}

// numberedTurn returns the open turn with a number, or nil.
func (r *replay) numberedTurn(number int) *turn {
	for _, t := range slices.Backward(r.OpenTurns) {
		if t.Number == number {
			return t
		}
	}
	return nil
}

func (r *replay) namedOrLastTurn(e *event) *turn { return cmp.Or(r.namedTurn(e.TurnID), r.lastTurn()) }

// findTurn returns the turn that e is part of, or nil if e is its first event.
// A subagent's turn ids are its own.
func (r *replay) findTurn(e *event) *turn {
	if e.TurnID == "" || e.Subagent != "" {
		return r.namedOrLastTurn(e)
	}
	if t := r.namedTurn(e.TurnID); t != nil {
		return t
	}
	if t := r.runningTurn(); t != nil && t.HostID == "" {
		t.HostID = e.TurnID
		return t
	}
	return nil
}

// findOrBeginTurn returns the turn of a message or a call, which it begins if the
// prompt was missed. A subagent begins none.
func (r *replay) findOrBeginTurn(e *event) *turn {
	t := r.findTurn(e)
	if e.Subagent != "" {
		return t
	}
	if t == nil {
		t = r.beginTurn(e)
	}
	if !t.ended() {
		t.Outcome = "" // it has recovered from any error
	}
	setOnce(&t.Project, e.Project)
	t.Model = cmp.Or(e.Model, t.Model)
	return t
}

func (r *replay) beginTurn(e *event) *turn {
	r.reopenSession()
	r.Session.Turns++
	r.Worked = r.Started
	t := &turn{
		Turn: Turn{
			Number: r.Session.Turns, ID: cmp.Or(e.TurnID, e.Key), Step: r.Session.Steps + 1, LastStep: r.Session.Steps,
			StartedAt: e.At, ActiveAt: e.At, Model: r.modelOf(e),
		},
		HostID: e.TurnID, Project: cmp.Or(e.Project, r.Session.Project), FirstModel: r.modelOf(e), Stream: e.Stream,
	}
	r.claimEarlyUsage(t)
	if len(r.OpenTurns) == maxOpenTurns {
		r.OpenTurns = r.OpenTurns[1:]
	}
	r.OpenTurns = append(r.OpenTurns, t)
	r.turns = append(r.turns, t)
	return t
}

func (r *replay) submitPrompt(e *event) {
	if e.Subagent != "" {
		t := r.namedOrLastTurn(e)
		t.addMessage(r.addPromptStep(e, t))
		return
	}
	t := r.namedTurn(e.TurnID)
	if running := r.runningTurn(); t == nil && running != nil {
		idsConflict := running.HostID != "" && e.TurnID != ""
		if running.hasPromptFromOtherStream(e) && !idsConflict {
			t = running
			setOnce(&t.HostID, e.TurnID)
		}
	}
	switch {
	case t == nil:
		r.setPrompt(e, r.beginTurn(e))
	case !t.HasPrompt:
		r.setPrompt(e, t)
	case t.hasPromptFromOtherStream(e):
	case t.ended():
		r.setPrompt(e, r.beginTurn(e))
	case t.Prompt != e.Prompt:
		r.extendPrompt(e, t)
	}
}

// hasPromptFromOtherStream reports whether e is a second record of the turn's
// prompt, which both the hook and the transcript may have.
func (t *turn) hasPromptFromOtherStream(e *event) bool {
	return t.Stream != e.Stream && t.Prompt == e.Prompt
}

func (r *replay) setPrompt(e *event, t *turn) {
	t.Prompt, t.Authorship, t.HasPrompt = e.Prompt, e.Authorship, true
	r.offerPromptAsTitle(e)
	t.PromptStep = r.addPromptStep(e, t).Number
}

// extendPrompt adds what was sent while the agent worked.
func (r *replay) extendPrompt(e *event, t *turn) {
	typed := textx.Join("\n\n", excerpt(t.TypedOf(t.Prompt), envelope.MaxLine), e.Authorship.TypedOf(e.Prompt))
	t.Prompt = excerpt(t.Prompt, envelope.MaxLine) + "\n\n" + e.Prompt
	t.Authorship, t.PromptStep = newAuthorship(t.Prompt, typed), 0
	r.offerPromptAsTitle(e)
	r.addPromptStep(e, t)
}

func (r *replay) addMessage(e *event) {
	t := r.findOrBeginTurn(e)
	switch {
	case e.Subagent != "":
		t.addMessage(r.addStep(e, t, e.Response))
	case e.Response != "" && e.Response != t.Response:
		t.setResponse(r.addStep(e, t, e.Response))
	}
}

func (r *replay) endTurn(e *event) {
	t := r.findTurn(e)
	if e.Subagent != "" {
		t.addMessage(r.addStep(e, t, e.Response))
		return
	}
	if t == nil || !t.endsWith(e) {
		t = r.beginTurn(e)
		t.BegunByEnd = true
	}
	if e.Prompt != "" && !t.HasPrompt {
		r.setPrompt(e, t)
	}
	var newResponse string
	if e.Response != t.Response {
		newResponse = e.Response
	}
	t.addErrors(excerpt(e.ErrorMessage, maxExcerpt))
	t.EndedAt = later(t.StartedAt, e.At)
	t.Outcome = cmp.Or(e.Outcome, t.Outcome)
	t.Model = cmp.Or(e.Model, t.Model)
	setOnce(&t.Project, e.Project)
	t.setResponse(r.addStep(e, t, newResponse))
}

// endsWith reports whether a turn.end is this turn's, rather than the whole of
// the next. A turn ends twice where a hook made the agent go on.
func (t *turn) endsWith(e *event) bool {
	switch {
	case e.Prompt != "" && t.HasPrompt && t.Prompt != e.Prompt:
		return false
	case e.TurnID != "" || !t.ended():
		return true
	}
	return e.Prompt == "" && !t.BegunByEnd
}
