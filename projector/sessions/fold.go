package sessions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	maxTitle  = 160
	maxModels = 32
)

// A state is all that the fold remembers of the facts so far. Its size is
// bounded, and it is stored at the start of each block.
type state struct {
	Places  places
	Session Session
	// Announced says that the session's present run has had its session.start,
	// and Worked that a turn has begun since.
	Announced, Worked bool

	Turns []*turn      // the latest, which can still change
	Early []earlyUsage // for turns that have not begun
	Calls []*call      // the latest, which can still change
	Wave  int          // counts the runs of tool.before with nothing in between
	Kind  taxonomy.Kind
}

// A fold works through one session's facts in order. What it finds besides its
// state goes to whoever is listening.
type fold struct {
	state
	agent string
	// block collects what goes into the tables. It is nil for a reader.
	block *blockFindings
	// settled is told of each turn that can no longer change. It may be nil.
	settled func(*turn)
	// denied is told of each call that is denied, or was until now. It may be nil.
	denied func(*call)
	// shown is offered each step, and says whether it keeps it. It may be nil.
	shown func(*Step) bool
}

func (s *fold) take(f *fact) {
	s.Places.pass(f)
	s.describe(f)
	if s.Session.Events == 1 { // a session counts even if nothing is done in it
		s.count(nil, occasion{time: f.time}, &Counts{})
	}
	switch f.kind {
	case taxonomy.SessionStart:
		s.start(f)
	case taxonomy.SessionEnd:
		s.Session.EndedAt = fromMillis(f.time)
		s.step(f, f.kind, nil, "")
	case taxonomy.PromptSubmit:
		s.prompt(f)
	case taxonomy.MessageAssistant:
		s.message(f)
	case taxonomy.TurnEnd:
		s.endTurn(f)
	case taxonomy.TurnUsage:
		s.usage(f)
	case taxonomy.ToolBefore:
		s.beforeTool(f)
	case taxonomy.ToolAfter:
		s.afterTool(f)
	case taxonomy.SubagentStart, taxonomy.SubagentEnd:
		s.subagent(f)
	case taxonomy.CompactBefore, taxonomy.CompactAfter:
		s.step(f, f.kind, s.runningTurn(), f.response)
	case taxonomy.Error:
		s.failure(f)
	}
	if f.Via == "" || f.kind == taxonomy.ToolBefore || f.kind == taxonomy.ToolAfter {
		s.Kind = f.kind
	}
}

// describe takes what any event may say about its session.
func (s *fold) describe(f *fact) {
	n, at := &s.Session, fromMillis(f.time)
	n.Events++
	if n.Events == 1 || at.Before(n.StartedAt) {
		n.StartedAt = at
	}
	if n.Events == 1 || at.After(n.ActiveAt) {
		n.ActiveAt = at
	}
	setOnce(&n.Project, f.project)
	setOnce(&n.Cwd, f.cwd)
	setOnce(&n.User, f.user)
	setOnce(&n.Machine, f.machine)
	setOnce(&n.Platform, f.platform)
	setOnce(&n.Source, f.source)
	setOnce(&n.Profile, f.profile)
	setOnce(&n.Sender, f.sender)
	if f.model != "" && len(n.Models) < maxModels && !slices.Contains(n.Models, f.model) {
		n.Models = append(n.Models, f.model)
	}
	isCall := f.kind == taxonomy.ToolBefore || f.kind == taxonomy.ToolAfter
	if isCall && builtin.TraitsOf(s.agent).ParentInCalls {
		setOnce(&n.Parent, f.parent)
	}
	if f.subagent != "" || f.kind == taxonomy.SubagentStart || f.kind == taxonomy.SubagentEnd {
		return
	}
	setOnce(&n.Parent, f.parent)
	n.Model, n.Transcript = cmp.Or(f.model, n.Model), cmp.Or(f.transcript, n.Transcript)
	if f.project == n.Project {
		n.Branch = cmp.Or(f.branch, n.Branch)
	}
	if f.title != "" {
		n.Title = title(f.title)
	}
}

func setOnce(field *string, value string) {
	if *field == "" {
		*field = value
	}
}

func title(text string) string {
	text = strings.TrimSpace(text)
	return excerpt(strings.Join(strings.Fields(excerpt(text, 8*maxTitle)), " "), maxTitle)
}

func (s *fold) start(f *fact) {
	if f.reason == "compact" { // the host goes on, with a shorter conversation
		return
	}
	s.reopen()
	if s.Announced && (s.Worked || f.reason == "resume") {
		s.Session.Resumes++ // after a host that died
	}
	s.Announced, s.Worked = true, false
	s.step(f, f.kind, nil, "")
}

// reopen resumes an ended session at new activity, which may be logged before its session.start.
func (s *fold) reopen() {
	if n := &s.Session; !n.EndedAt.IsZero() {
		n.EndedAt, s.Announced = Session{}.EndedAt, false
		n.Resumes++
	}
}

func (s *fold) subagent(f *fact) {
	isAnonymousEnd := f.kind == taxonomy.SubagentEnd && f.reason == "" && f.prompt == ""
	if isAnonymousEnd && s.runningTurn() == nil {
		return // one of the host's own helpers, such as the one that compacts
	}
	text := f.prompt
	if f.kind == taxonomy.SubagentEnd {
		text = f.response
	}
	t := s.knownTurn(f)
	s.step(f, f.kind, t, text)
	t.addMessage(text)
}

func (s *fold) failure(f *fact) {
	t := s.runningTurn()
	if t != nil && f.subagent == "" {
		t.Outcome = envelope.Failed // unless the turn goes on
	}
	t.addErrors(excerpt(f.failure, maxExcerpt))
	s.step(f, f.kind, t, "")
}

// step adds to the timeline. It returns the step if a reader has kept it.
func (s *fold) step(f *fact, kind taxonomy.Kind, t *turn, text string) *Step {
	s.Session.Steps++
	if t != nil {
		t.LastStep = s.Session.Steps
		t.markActive(f)
	}
	if s.block != nil && f.subagent != "" {
		s.block.subagents[f.subagent] = true
	}
	if s.shown == nil {
		return nil
	}
	step := &Step{
		Number: s.Session.Steps, Kind: kind, At: fromMillis(f.time), Key: f.key, Turn: t.number(), Subagent: f.subagent,
		Platform: cmp.Or(f.platform, s.Session.Platform), Model: s.model(f), Text: text, Reason: f.reason,
	}
	if kind != taxonomy.PromptSubmit && kind != ToolCall {
		step.Outcome, step.Error = f.outcome, f.failure
	}
	if !s.shown(step) {
		return nil
	}
	return step
}

func (s *fold) model(f *fact) string { return cmp.Or(f.model, s.Session.Model) }

// count adds to the session, to a turn if there is one, and to the statistics.
func (s *fold) count(t *turn, o occasion, c *Counts) {
	s.Session.add(c)
	if t != nil {
		t.add(c)
	}
	if s.block != nil {
		s.block.tally(o).Counts.add(c)
	}
}
