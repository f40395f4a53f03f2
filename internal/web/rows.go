package web

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/sessions/edits"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	shownText  = 8 << 10 // of a prompt or reply; its step's page has the rest
	shownDiffs = 40
	diffLines  = 24
	diffFiles  = 8
	// wideLine is the most bytes of a diff's line, except on its step's own page.
	wideLine = 1000
	// The end of a failing output stands below its call.
	lastLines, lastLineBytes = 3, 240
	// shortText is a text in which a search's words need no pointing out.
	shortText = 200
)

// A section is the steps of one turn on a page, or some that are in no turn.
type section struct {
	ID   string
	Turn *sessions.Turn
	// Continued says that the turn began on an earlier page, and Open that it is running.
	Continued, Open bool
	// Work runs from the first call or subagent to the last, and is the waterfall.
	Before, Work, After []*row
	Length              int64 // of the waterfall, in milliseconds

	lane
}

// A lane is the rows of one actor, with a row for each of its subagents.
type lane struct {
	Rows      []*row
	subagents map[string]*row
}

// The kinds of row.
const (
	callRow     = "call"
	subagentRow = "subagent"
	promptRow   = "prompt"
	replyRow    = "reply"
	noteRow     = "note"
)

// A row is a step as it is shown.
type row struct {
	Kind, ID string
	Number   int
	URL      string // of the step's page or, for a subagent, of its own session
	// InContext leads from a call that is listed alone to its place among the steps.
	InContext string
	At        time.Time
	Name      string
	Subject   string
	Icon      string
	Text      template.HTML
	// Clipped says that there is more of the text, or of a subagent's steps.
	Clipped bool
	// Outcome is a word of our own, and Why says why it is not ok.
	Outcome, Rule, Why string
	// LastLines stand for Why, where that is the end of an output.
	LastLines []string
	// Found is the passage that a search has led to.
	Found    []span
	Diff     *export.Diff
	Injected []injectedMemory
	// Kept says how many of the files that a call destroyed were kept.
	Kept string
	// Version changes when what the step's page says does.
	Version string

	// X and Width place its bar.
	Duration int64
	X, Width string
	end      time.Time

	lane
}

// A builder turns a page's steps into its sections.
type builder struct {
	*request
	page     *sessionPage
	injected map[string][]injectedMemory // by the key of the event that was answered
	edits    map[*stepRange][]edit
}

// An edit is a call that is to change files, with its row.
type edit struct {
	step *sessions.Step
	row  *row
}

func (b *builder) build() {
	p, byTurn := b.page, map[int]*section{}
	b.edits = map[*stepRange][]edit{}
	for i := range p.shown.steps {
		step := &p.shown.steps[i]
		s := byTurn[step.Turn]
		if s == nil || step.Turn == 0 && s != p.Sections[len(p.Sections)-1] {
			s = p.newSection(step)
			byTurn[step.Turn] = s
			p.Sections = append(p.Sections, s)
		}
		b.add(&s.lane, p.shown, step)
	}
	for _, child := range p.shown.children {
		if s := p.sectionOf(child); s != nil {
			b.nest(&s.lane, child)
		}
	}
	for _, s := range p.Sections {
		s.arrange()
	}
}

// newSection returns the section that a step begins.
func (p *sessionPage) newSection(step *sessions.Step) *section {
	t := p.turns[step.Turn]
	if t == nil {
		return &section{ID: fmt.Sprint("from-", step.Number)}
	}
	return &section{
		ID:        fmt.Sprint("turn-", t.Number),
		Turn:      t,
		Continued: t.Step < p.shown.steps[0].Number,
		Open:      p.Running && t.Number == p.Turns && t.EndedAt.IsZero(),
	}
}

// sectionOf returns the section that announces a subagent or, failing that, in
// which it began. It is nil if that was on an earlier page.
func (p *sessionPage) sectionOf(child *stepRange) (found *section) {
	for i, s := range p.Sections {
		if s.subagents[child.ID] != nil {
			return s
		}
		beganEarlier := len(s.Rows) > 0 && !s.Rows[0].At.After(child.StartedAt)
		isBetter := s.Turn != nil || found == nil
		opensSession := i == 0 && p.First == ""
		if beganEarlier && isBetter || opensSession {
			found = s
		}
	}
	return found
}

// add puts a step into a lane, or into that of the subagent whose it is.
func (b *builder) add(l *lane, st *stepRange, step *sessions.Step) {
	r := b.newRow(st, step)
	starts := step.Kind == taxonomy.SubagentStart
	ends := step.Kind == taxonomy.SubagentEnd
	if starts || ends || step.Subagent != "" {
		sub := l.subagent(step.Subagent, step.At, r.ID, starts)
		if starts || ends {
			sub.Subject = cmp.Or(sub.Subject, step.Reason)
		}
		if ends {
			sub.end, sub.Outcome = step.At, cmp.Or(outcomeWord(step.Outcome), "ok")
			delete(l.subagents, "")
		}
		l = &sub.lane
	}
	l.append(r)
}

// append leaves out a row that says nothing, or repeats the one before.
func (l *lane) append(r *row) {
	if r.Kind != "" && !l.isRepeat(r) {
		l.Rows = append(l.Rows, r)
	}
}

// isRepeat reports whether a prompt or reply says no more than the lane's last row.
func (l *lane) isRepeat(r *row) bool {
	isText := r.Kind == promptRow || r.Kind == replyRow
	hasMore := r.Injected != nil || r.Clipped
	if len(l.Rows) == 0 || !isText || hasMore {
		return false
	}
	last := l.Rows[len(l.Rows)-1]
	return last.Kind == r.Kind && last.Text == r.Text && last.Why == r.Why
}

// subagent returns a subagent's row. Some hosts name it only after its start.
func (l *lane) subagent(id string, at time.Time, rowID string, starts bool) *row {
	sub := l.subagents[id]
	if unnamed := l.subagents[""]; sub == nil && unnamed != nil && !starts {
		sub = unnamed
		delete(l.subagents, "")
	}
	if sub == nil || starts && id == "" {
		sub = &row{Kind: subagentRow, ID: "sub-" + rowID, At: at, Name: "Subagent", Icon: string(taxonomy.ClassAgent)}
		i := len(l.Rows)
		for i > 0 && l.Rows[i-1].At.After(at) {
			i--
		}
		l.Rows = slices.Insert(l.Rows, i, sub)
	}
	if l.subagents == nil {
		l.subagents = map[string]*row{}
	}
	l.subagents[id] = sub
	return sub
}

// nest puts a subagent's own session into a lane.
func (b *builder) nest(l *lane, child *stepRange) {
	sub := l.subagent(child.ID, child.StartedAt, digest([]byte(child.ID)), false)
	sub.URL = sessionURL(child.Agent, child.ID)
	sub.Subject = cmp.Or(sub.Subject, child.Title)
	sub.Clipped = child.Steps > len(child.steps)
	if sub.end.IsZero() {
		sub.end = child.ActiveAt
	}
	if len(child.steps) > 0 && !slices.ContainsFunc(sub.Rows, func(r *row) bool { return r.Kind == callRow }) {
		fromParent := sub.Rows // what it asked, and what it got
		sub.Rows = nil
		for i := range child.steps {
			if kind := child.steps[i].Kind; kind != taxonomy.SessionStart && kind != taxonomy.SessionEnd {
				b.add(&sub.lane, child, &child.steps[i])
			}
		}
		for _, r := range fromParent {
			if !slices.ContainsFunc(sub.Rows, func(own *row) bool { return own.Kind == r.Kind }) {
				sub.Rows = append(sub.Rows, r)
			}
		}
		slices.SortStableFunc(sub.Rows, func(x, y *row) int { return x.At.Compare(y.At) })
	}
	for _, grandchild := range child.children {
		b.nest(&sub.lane, grandchild)
	}
}

// newRow returns a step's row, which has no Kind if there is nothing to show.
func (b *builder) newRow(st *stepRange, step *sessions.Step) *row {
	r := &row{ID: fmt.Sprint("step-", step.Number), URL: link("", "step", step.Number), At: step.At, Why: step.Error}
	r.Number, r.Injected = step.Number, b.injected[step.Key]
	if st != b.page.shown {
		r.ID, r.URL = digest([]byte(st.ID))+"-"+r.ID, sessionURL(st.Agent, st.ID)+r.URL
	}
	b.addText(r, step)
	isHit := st == b.page.shown && step.Number == b.page.hit
	isPlainToSee := r.Text != "" && len(step.Text) <= shortText
	if isHit && !isPlainToSee {
		r.Found = highlight(b.page.passage.Snippet, b.page.passage.Matches)
	}
	switch step.Kind {
	case sessions.ToolCall:
		b.describeCall(r, st, step)
	case taxonomy.PromptSubmit, taxonomy.SubagentStart:
		r.Name = "Prompt"
		if r.Text != "" || step.Kind == taxonomy.PromptSubmit {
			r.Kind = promptRow
		}
	case taxonomy.MessageAssistant, taxonomy.TurnEnd, taxonomy.SubagentEnd, taxonomy.Error:
		r.Name = st.Agent
		if r.Text != "" || r.Why != "" {
			r.Kind = replyRow
		}
	default:
		r.Kind, r.Name = noteRow, stepName(step)
		if step.Reason != "other" { // a host's way of giving none
			r.Subject = step.Reason
		}
	}
	return r
}

func (b *builder) addText(r *row, step *sessions.Step) {
	text := strings.TrimRightFunc(strings.TrimLeft(cmp.Or(step.Typed, step.Text), "\r\n"), unicode.IsSpace)
	if text == "" {
		return
	}
	shown := head(text, b.room(shownText))
	r.Clipped, r.Version = len(shown) < len(text) || step.Typed != "", digest([]byte(step.Key+text))
	if isPrompt(step) {
		r.Text = template.HTML(template.HTMLEscapeString(shown))
	} else {
		r.Text = markdown(shown)
	}
}

// isPrompt reports whether a step's text is shown as it was typed, and not as Markdown.
func isPrompt(step *sessions.Step) bool {
	return step.Kind == taxonomy.PromptSubmit || step.Kind == taxonomy.SubagentStart
}

// endOfFailure returns the last lines of a failed call's output and error, and its exit code.
func endOfFailure(step *sessions.Step) []string {
	c := step.Call
	lines := textx.LastLines(export.OutputAndError(c.Output, step.Error), lastLines, lastLineBytes)
	if c.ExitCode == nil || *c.ExitCode == 0 {
		return lines
	}
	exit := fmt.Sprint("Exit code ", *c.ExitCode)
	if slices.ContainsFunc(lines, func(line string) bool { return strings.EqualFold(line, exit) }) {
		return lines
	}
	return append(lines, exit)
}

func (b *builder) describeCall(r *row, st *stepRange, step *sessions.Step) {
	c := step.Call
	r.Kind, r.Name = callRow, stepName(step)
	r.Subject = subject(c, st.Cwd)
	r.Icon, r.Kept = icon(c.Class), b.keptTag(st.Session, step)
	var turn *sessions.Turn
	if st == b.page.shown {
		turn = b.page.turns[step.Turn]
	}
	r.Outcome = b.callOutcome(st.Session, turn, step)
	r.Rule, r.Why = c.Veto.Rule, c.Veto.Reason
	if sessions.FailsAtTheEnd(c.Class, step.Outcome) && r.Rule == "" {
		r.LastLines = endOfFailure(step)
	} else if r.Outcome == "failed" || r.Outcome == "denied" {
		r.Why = cmp.Or(r.Why, step.Error, c.Output)
	}
	// A purge can put another call in its place, and a transcript can complete it.
	r.Version = digest([]byte(step.Key + c.ResultKey + c.Output + step.Error))
	r.Duration = c.DurationMS
	// A host's own measure leaves out the wait for the user's permission.
	r.end = r.At.Add(time.Duration(min(c.DurationMS, 1<<40)) * time.Millisecond)
	if c.DurationMS == 0 && c.EndedAt.After(r.At) {
		r.end = c.EndedAt
	}
	writes := c.Class == taxonomy.ClassEdit || c.Class == taxonomy.ClassWrite
	if writes && len(b.edits[st]) < b.room(shownDiffs) {
		b.edits[st] = append(b.edits[st], edit{step, r})
	}
}

// addDiffs reads from the ledger what the calls changed, which the index does not keep.
func (b *builder) addDiffs() error {
	for st, list := range b.edits {
		var keys []string
		for _, e := range list {
			keys = append(keys, e.step.Key)
			if c := e.step.Call; c.Class == taxonomy.ClassWrite && c.ResultKey != "" {
				keys = append(keys, c.ResultKey)
			}
		}
		events, err := b.Syncer.Ledger.Lookup(b.Context(), st.Agent, st.ID, keys...)
		if err != nil {
			return err
		}
		for _, e := range list {
			call := events[e.step.Key]
			if call == nil {
				continue
			}
			size := export.DiffSize{Files: b.room(diffFiles), Lines: b.room(diffLines), LineBytes: b.room(wideLine)}
			d := export.DiffOf(b.toolOf(call, events[e.step.Call.ResultKey]), size)
			if !e.step.Call.Changed {
				d.MarkNotApplied()
			}
			if len(d.Files) > 0 {
				e.row.Diff = relative(d, st.Cwd)
			}
		}
	}
	return nil
}

// toolOf returns a call with what it replaced. Its result may be nil.
func (r *request) toolOf(call, result *envelope.HookEventEnvelope) *envelope.Tool {
	return edits.WithOverwrite(call.Data.Tool, result, r.Syncer.Ledger)
}
