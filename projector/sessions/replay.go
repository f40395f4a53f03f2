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
	switch e.kind {
	case taxonomy.SessionStart:
		r.startSession(e)
	case taxonomy.SessionEnd:
		r.Session.EndedAt = e.at
		r.addStep(e, nil, "")
	case taxonomy.PromptSubmit:
		r.submitPrompt(e)
	case taxonomy.MessageAssistant:
		r.addMessage(e)
	case taxonomy.TurnEnd:
		r.endTurn(e)
		if e.tokens != (tokens{}) { // the host counts a whole turn at its end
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
		r.addStep(e, r.runningTurn(), e.response)
	case taxonomy.Error:
		r.addError(e)
	}
	if e.Via == "" || e.isCall() {
		r.LastKind = e.kind
	}
}

// describeSession takes what any event may say about its session.
func (r *replay) describeSession(e *event) {
	s := &r.Session
	if s.Events == 0 {
		s.FirstEventAt, s.StartedAt, s.ActiveAt = e.at, e.at, e.at
	}
	s.Events++
	if e.at.Before(s.StartedAt) {
		s.StartedAt = e.at
	}
	s.ActiveAt = later(s.ActiveAt, e.at)
	setOnce(&s.Project, e.project)
	setOnce(&s.Cwd, e.cwd)
	setOnce(&s.User, e.user)
	setOnce(&s.Machine, e.machine)
	setOnce(&s.Platform, e.platform)
	setOnce(&s.Source, e.source)
	setOnce(&s.Profile, e.profile)
	setOnce(&s.Sender, e.sender)
	if e.model != "" && len(s.Models) < maxModels && !slices.Contains(s.Models, e.model) {
		s.Models = append(s.Models, e.model)
	}
	if e.isCall() && builtin.TraitsOf(s.Agent).ParentInCalls {
		setOnce(&s.Parent, e.parent)
	}

	aboutSubagent := e.subagent != "" || e.kind == taxonomy.SubagentStart || e.kind == taxonomy.SubagentEnd
	if aboutSubagent {
		return
	}
	setOnce(&s.Parent, e.parent)
	setOnce(&s.ForkedFrom, e.forkedFrom)
	s.Headless = s.Headless || e.headless
	s.Model = cmp.Or(e.model, s.Model)
	s.Transcript = cmp.Or(e.transcript, s.Transcript)
	if e.project == s.Project {
		s.Branch = cmp.Or(e.branch, s.Branch)
	}
	r.offerTitle(e.title, hostTitle)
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
	if e.reason == "compact" { // the host goes on, with a shorter conversation
		return
	}
	r.reopenSession()
	if r.Started && (r.Worked || e.reason == "resume") {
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
	isAnonymousEnd := e.kind == taxonomy.SubagentEnd && e.reason == "" && e.prompt == ""
	if isAnonymousEnd && r.runningTurn() == nil {
		return // one of the host's own helpers, such as the one that compacts
	}
	text := e.prompt
	if e.kind == taxonomy.SubagentEnd {
		text = e.response
	}
	t := r.namedOrLastTurn(e)
	r.addStep(e, t, text)
	t.addMessage(text)
}

func (r *replay) addError(e *event) {
	t := r.runningTurn()
	if t != nil && e.subagent == "" {
		t.Outcome = envelope.Failed // unless the turn goes on
	}
	t.addErrors(excerpt(e.errorMessage, maxExcerpt))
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
		Number: r.Session.Steps, Kind: kind, At: e.at, Key: e.key, Turn: t.number(), Subagent: e.subagent,
		Platform: cmp.Or(e.platform, r.Session.Platform), Model: r.modelOf(e), Reason: e.reason,
	}
}

// addStep adds a step that is neither a prompt nor a call.
func (r *replay) addStep(e *event, t *turn, text string) {
	s := &step{r.nextStep(e, e.kind, t)}
	s.Text, s.Outcome, s.Error = text, e.outcome, e.errorMessage
	r.steps = append(r.steps, s)
}

func (r *replay) addPromptStep(e *event, t *turn) {
	s := &step{r.nextStep(e, taxonomy.PromptSubmit, t)}
	s.Text, s.Authorship = e.prompt, e.authorship
	r.steps = append(r.steps, s)
}

func (r *replay) modelOf(e *event) string { return cmp.Or(e.model, r.Session.Model) }

// count adds to the session, and to a turn if there is one.
func (r *replay) count(t *turn, c Counts) {
	r.Session.Add(c)
	if t != nil {
		t.Add(c)
	}
}
