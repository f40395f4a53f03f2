package sessions

import (
	"cmp"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

const maxModels = 32

// A state is all that a replay remembers of the events so far. Its size is bounded.
type state struct {
	Cursors cursors
	Session sessionRow
	// TitleRank says how good the session's title is.
	TitleRank titleRank
	// Started says that the session's present run has had its session.start,
	// and Worked that a turn has begun since.
	Started, Worked bool

	// These are the rows that later events can still change.
	OpenTurns  []*turn
	OpenCalls  []*call
	EarlyUsage []*usage

	CallGroup int // counts the runs of tool.before with nothing in between
	LastKind  taxonomy.Kind
}

// A replay works through one session's events in order, and makes its rows.
type replay struct {
	state
	// These are the rows that were open at its start, and those that it has added.
	turns []*turn
	steps []*step
	calls []*call
	usage []*usage
}

func newReplay(s state) *replay {
	return &replay{state: s, turns: slices.Clone(s.OpenTurns), calls: slices.Clone(s.OpenCalls), usage: slices.Clone(s.EarlyUsage)}
}

func (r *replay) apply(e *event) {
	r.Cursors.advance(e)
	r.describeSession(e)
	switch e.Kind {
	case taxonomy.SessionStart:
		r.startSession(e)
	case taxonomy.SessionEnd:
		r.Session.EndedAt = e.At
		r.addStep(e, nil, "")
	case taxonomy.PromptSubmit:
		r.submitPrompt(e)
	case taxonomy.MessageAssistant:
		r.addMessage(e)
	case taxonomy.TurnEnd:
		r.endTurn(e)
		if e.Tokens != (tokens{}) { // the host counts a whole turn at its end
			r.addUsage(e)
		}
	case taxonomy.TurnUsage:
		r.addUsage(e)
	case taxonomy.ToolBefore:
		r.beforeTool(e)
	case taxonomy.ToolAfter:
		r.afterTool(e)
	case taxonomy.SubagentStart, taxonomy.SubagentEnd:
		r.addSubagentStep(e)
	case taxonomy.CompactBefore, taxonomy.CompactAfter:
		r.addStep(e, r.runningTurn(), e.Response)
	case taxonomy.Error:
		r.addError(e)
	}
	if e.Stream.Via == "" || e.isCall() {
		r.LastKind = e.Kind
	}
}

// describeSession takes what any event may say about its session.
func (r *replay) describeSession(e *event) {
	s := &r.Session
	if s.Events == 0 {
		s.FirstEventAt, s.StartedAt, s.ActiveAt = e.At, e.At, e.At
	}
	s.Events++
	if e.At.Before(s.StartedAt) {
		s.StartedAt = e.At
	}
	s.ActiveAt = later(s.ActiveAt, e.At)
	setOnce(&s.Project, e.Project)
	setOnce(&s.Cwd, e.Cwd)
	setOnce(&s.User, e.User)
	setOnce(&s.Machine, e.Machine)
	setOnce(&s.Platform, e.Platform)
	setOnce(&s.Source, e.Source)
	setOnce(&s.Profile, e.Profile)
	setOnce(&s.Sender, e.Sender)
	if e.Model != "" && len(s.Models) < maxModels && !slices.Contains(s.Models, e.Model) {
		s.Models = append(s.Models, e.Model)
	}
	r.addBranch(e.Branch)
	if e.isCall() && builtin.TraitsOf(s.Agent).ParentInCalls {
		setOnce(&s.Parent, e.Parent)
	}

	aboutSubagent := e.Subagent != "" || e.Kind == taxonomy.SubagentStart || e.Kind == taxonomy.SubagentEnd
	if aboutSubagent {
		return
	}
	setOnce(&s.Parent, e.Parent)
	setOnce(&s.ForkedFrom, e.ForkedFrom)
	s.Headless = s.Headless || e.Headless
	s.Model = cmp.Or(e.Model, s.Model)
	s.Transcript = cmp.Or(e.Transcript, s.Transcript)
	if e.Project == s.Project {
		s.Branch = cmp.Or(e.Branch, s.Branch)
	}
	r.offerTitle(e.Title, hostTitle)
}

func setOnce(field *string, value string) {
	if *field == "" {
		*field = value
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (r *replay) startSession(e *event) {
	if e.Reason == "compact" { // the host goes on, with a shorter conversation
		return
	}
	r.reopenSession()
	if r.Started && (r.Worked || e.Reason == "resume") {
		r.Session.Resumes++ // after a host that died
	}
	r.Started, r.Worked = true, false
	r.addStep(e, nil, "")
}

// reopenSession resumes an ended session at new activity, which may be logged before its session.start.
func (r *replay) reopenSession() {
	if !r.Session.EndedAt.IsZero() {
		r.Session.EndedAt = time.Time{}
		r.Session.Resumes++
		r.Started = false
	}
}

func (r *replay) addSubagentStep(e *event) {
	isAnonymousEnd := e.Kind == taxonomy.SubagentEnd && e.Reason == "" && e.Prompt == ""
	if isAnonymousEnd && r.runningTurn() == nil {
		return // one of the host's own helpers, such as the one that compacts
	}
	text := e.Prompt
	if e.Kind == taxonomy.SubagentEnd {
		text = e.Response
	}
	r.offerTitle(e.Prompt, taskTitle) // the parent's own transcript may be gone
	t := r.namedOrLastTurn(e)
	t.addMessage(r.addStep(e, t, text))
}

func (r *replay) addError(e *event) {
	t := r.runningTurn()
	if t != nil && e.Subagent == "" {
		t.Outcome = envelope.Failed // unless the turn goes on
	}
	t.addErrors(excerpt(e.ErrorMessage, maxExcerpt))
	r.addStep(e, t, "")
}

// nextStep numbers an event as the timeline's next step, in a turn or in none.
func (r *replay) nextStep(e *event, kind taxonomy.Kind, t *turn) Step {
	r.Session.Steps++
	if t != nil {
		t.LastStep = r.Session.Steps
		t.markActive(e)
	}
	return Step{
		Number: r.Session.Steps, Kind: kind, At: e.At, Key: e.Key, Turn: t.number(), Subagent: e.Subagent,
		Platform: cmp.Or(e.Platform, r.Session.Platform), Model: r.modelOf(e), Reason: e.Reason,
	}
}

// addStep adds a step that is neither a prompt nor a call.
func (r *replay) addStep(e *event, t *turn, text string) *step {
	s := &step{r.nextStep(e, e.Kind, t)}
	s.Text, s.Outcome, s.Error = text, e.Outcome, e.ErrorMessage
	r.steps = append(r.steps, s)
	return s
}

func (r *replay) addPromptStep(e *event, t *turn) *step {
	s := &step{r.nextStep(e, taxonomy.PromptSubmit, t)}
	s.Text, s.Authorship = e.Prompt, e.Authorship
	r.steps = append(r.steps, s)
	return s
}

func (r *replay) modelOf(e *event) string { return cmp.Or(e.Model, r.Session.Model) }

// count adds to the session, and to a turn if there is one.
func (r *replay) count(t *turn, c Counts) {
	r.Session.Add(c)
	if t != nil {
		t.Add(c)
	}
}
