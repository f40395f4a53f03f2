package sessions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	// openTurns is how far back an event can name its turn. Hosts are late by a
	// turn or two at most.
	openTurns      = 8
	maxEarlyUsages = 64

	// What one turn gives the search index of each sort of text, beyond its
	// prompt and response.
	maxListed      = 1000
	maxListedBytes = 64 << 10
)

// A turn is a Turn that may still change. Its methods do nothing on nil.
type turn struct {
	Turn
	HostID  string
	Project string
	Stream  stream // of the event that began it
	// Prompted says that its prompt has come, and Whole that it came with its end.
	Prompted, Whole bool

	Messages, Commands, Errors, Files textList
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

func (t *turn) number() int {
	if t == nil {
		return 0
	}
	return t.Number
}

func (t *turn) ended() bool { return !t.EndedAt.IsZero() }

func (t *turn) markActive(f *fact) {
	if t != nil && f.time > t.ActiveAt.UnixMilli() {
		t.ActiveAt = fromMillis(f.time)
	}
}

func (t *turn) addMessage(text string) {
	if t != nil {
		t.Messages.add(text)
	}
}

func (t *turn) addErrors(lines string) {
	if t != nil && lines != "" {
		for line := range strings.SplitSeq(lines, "\n") {
			t.Errors.add(line)
		}
	}
}

// respond sets the last word. What was said before it can still be searched.
func (t *turn) respond(text string) {
	if text != "" && text != t.Response {
		t.Messages.add(t.Response)
		t.Response = text
	}
}

// An earlyUsage names a turn that has not begun. That happens when hooks'
// payloads are imported later than their transcript says they were fired.
type earlyUsage struct {
	TurnID string
	Spent  Counts
}

func (s *fold) lastTurn() *turn {
	if len(s.Turns) == 0 {
		return nil
	}
	return s.Turns[len(s.Turns)-1]
}

func (s *fold) runningTurn() *turn {
	if t := s.lastTurn(); t != nil && !t.ended() && s.Session.EndedAt.IsZero() {
		return t
	}
	return nil
}

func (s *fold) namedTurn(id string) *turn {
	for _, t := range slices.Backward(s.Turns) {
		if id != "" && t.HostID == id {
			return t
		}
	}
	return nil
}

// knownTurn returns the turn that f names, else the last, else nil.
func (s *fold) knownTurn(f *fact) *turn { return cmp.Or(s.namedTurn(f.turnID), s.lastTurn()) }

// turnOf returns the turn that f is part of, or nil if f is its first
// fact. A subagent's turn ids are its own.
func (s *fold) turnOf(f *fact) *turn {
	if f.turnID == "" || f.subagent != "" {
		return s.knownTurn(f)
	}
	if t := s.namedTurn(f.turnID); t != nil {
		return t
	}
	if t := s.runningTurn(); t != nil && t.HostID == "" {
		t.HostID = f.turnID
		return t
	}
	return nil
}

// workTurn returns the turn in which f is done, which it begins if the prompt
// was missed. A subagent begins none.
func (s *fold) workTurn(f *fact) *turn {
	t := s.turnOf(f)
	if f.subagent != "" {
		return t
	}
	if t == nil {
		t = s.beginTurn(f)
	}
	if !t.ended() {
		t.Outcome = "" // it has got over any error
	}
	setOnce(&t.Project, f.project)
	t.Model = cmp.Or(f.model, t.Model)
	return t
}

func (s *fold) beginTurn(f *fact) *turn {
	s.reopen()
	s.Session.Turns++
	s.Worked = s.Announced
	t := &turn{
		Turn: Turn{
			Number: s.Session.Turns, ID: cmp.Or(f.turnID, f.key), Step: s.Session.Steps + 1, LastStep: s.Session.Steps,
			StartedAt: fromMillis(f.time), ActiveAt: fromMillis(f.time), Model: s.model(f),
		},
		HostID: f.turnID, Project: cmp.Or(f.project, s.Session.Project), Stream: f.stream,
	}
	if i := slices.IndexFunc(s.Early, func(e earlyUsage) bool { return e.TurnID == f.turnID }); i >= 0 {
		t.add(&s.Early[i].Spent)
		s.Early = slices.Delete(s.Early, i, i+1)
	}
	if len(s.Turns) == openTurns {
		if s.settled != nil {
			s.settled(s.Turns[0])
		}
		s.Turns = slices.Delete(s.Turns, 0, 1)
	}
	s.Turns = append(s.Turns, t)
	if s.block != nil {
		s.block.tally(occasion{f.time, t.Model, ""}).turns++
	}
	return t
}

func (s *fold) prompt(f *fact) {
	if f.subagent != "" {
		t := s.knownTurn(f)
		s.step(f, f.kind, t, f.prompt)
		t.addMessage(f.prompt)
		return
	}
	t := s.namedTurn(f.turnID)
	if running := s.runningTurn(); t == nil && running.hasPromptElsewhere(f) {
		if running.HostID == "" || f.turnID == "" {
			t = running
			setOnce(&t.HostID, f.turnID)
		}
	}
	switch {
	case t.hasPromptElsewhere(f) && t.Prompted:
	case t != nil && t.Prompted && !t.ended(): // more words, while the agent works
		if t.Prompt != f.prompt {
			t.Prompt = excerpt(t.Prompt, envelope.MaxLine) + "\n\n" + f.prompt
			s.step(f, f.kind, t, f.prompt)
		}
	case t != nil && !t.Prompted:
		s.setPrompt(f, t)
	default:
		s.setPrompt(f, s.beginTurn(f))
	}
}

// hasPromptElsewhere reports whether the turn has f's prompt from another stream. The
// hook and the transcript may both record one prompt.
func (t *turn) hasPromptElsewhere(f *fact) bool {
	return t != nil && t.Stream != f.stream && t.Prompt == f.prompt
}

func (s *fold) setPrompt(f *fact, t *turn) {
	t.Prompt, t.Prompted = f.prompt, true
	if s.Session.Title == "" {
		s.Session.Title = title(f.prompt)
	}
	s.step(f, taxonomy.PromptSubmit, t, f.prompt)
}

func (s *fold) message(f *fact) {
	t := s.workTurn(f)
	switch {
	case f.subagent != "":
		t.addMessage(f.response)
	case f.response == "" || f.response == t.Response:
		return
	default:
		t.respond(f.response)
	}
	s.step(f, f.kind, t, f.response)
}

func (s *fold) endTurn(f *fact) {
	t := s.turnOf(f)
	if f.subagent != "" {
		s.step(f, f.kind, t, f.response)
		t.addMessage(f.response)
		return
	}
	if t == nil || !t.endsWith(f) {
		t = s.beginTurn(f)
		t.Whole = true
	}
	if f.prompt != "" && !t.Prompted {
		s.setPrompt(f, t)
	}
	var text string
	if f.response != t.Response {
		text = f.response
	}
	t.respond(f.response)
	t.addErrors(excerpt(f.failure, maxExcerpt))
	if end := fromMillis(f.time); end.After(t.StartedAt) {
		t.EndedAt = end
	} else {
		t.EndedAt = t.StartedAt
	}
	t.Outcome, t.Model = cmp.Or(f.outcome, t.Outcome), cmp.Or(f.model, t.Model)
	setOnce(&t.Project, f.project)
	s.step(f, f.kind, t, text)
}

// endsWith reports whether a turn.end is this turn's, rather than the whole of
// the next. A turn ends twice where a hook made the agent go on.
func (t *turn) endsWith(f *fact) bool {
	switch {
	case f.prompt != "" && t.Prompted && t.Prompt != f.prompt:
		return false
	case f.turnID != "" || !t.ended():
		return true
	}
	return f.prompt == "" && !t.Whole
}

func (s *fold) usage(f *fact) {
	t := s.knownTurn(f)
	namesTurn := f.turnID != "" && f.subagent == ""
	notBegun := t == nil || t.HostID != "" && t.HostID != f.turnID
	if namesTurn && notBegun {
		t = nil
		s.addEarlyUsage(f)
	}
	if t != nil && f.subagent == "" {
		t.Model = cmp.Or(f.model, t.Model)
	}
	s.count(t, occasion{f.time, s.model(f), ""}, &f.spent)
}

func (s *fold) addEarlyUsage(f *fact) {
	i := slices.IndexFunc(s.Early, func(e earlyUsage) bool { return e.TurnID == f.turnID })
	if i < 0 {
		s.Early = append(s.Early[max(len(s.Early)+1-maxEarlyUsages, 0):], earlyUsage{TurnID: f.turnID})
		i = len(s.Early) - 1
	}
	s.Early[i].Spent.add(&f.spent)
}
