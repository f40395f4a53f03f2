package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

// What show prints of one text, and of the files, without --full.
const (
	shownLines = 12
	shownBytes = 1500
	shownFiles = 10
	// Of a failed call's output, the last lines are printed.
	failureLines = 4
	failureWidth = 160
)

// A timelinePrinter prints a story for a person. Recorded text is always
// indented, so that it cannot pass for a line of the timeline.
type timelinePrinter struct {
	*app
	full      bool
	shortened bool
	day       string // of the last line that was printed
}

func (p *timelinePrinter) print(st *story) error {
	if err := p.header(st); err != nil {
		return err
	}
	p.day = st.session.StartedAt.In(p.now().Location()).Format(time.DateOnly)
	p.say("")
	p.story(st, 0)
	if p.shortened {
		p.note("some text is shortened; --full shows it whole")
	}
	return nil
}

func (p *timelinePrinter) header(st *story) error {
	s, t := st.session, p.newTable()
	row := func(name string, parts ...string) {
		if text := textx.Join(", ", parts...); text != "" {
			t.add(name, text)
		}
	}
	row("Session", s.ID)
	row("Title", s.Title)
	row("Parent", s.Parent)
	row("Fork of", s.ForkedFrom)
	row("Agent", s.Agent, strings.Join(s.Models, " and "), s.Platform, s.Sender)
	row("Project", s.Project, textx.Labelled("branch ", s.Branch))
	state := "not ended"
	if !s.EndedAt.IsZero() {
		state = "ended"
	}
	resumed := textx.Labelled("resumed ", textx.Counted(int64(s.Resumes), "time"))
	row("Time", p.minute(s.StartedAt)+" to "+p.minute(s.ActiveAt), resumed, state)
	row("Work", plural(s.Turns, "turn"), s.Calls(), textx.Counted(int64(s.Subagents), "subagent"))
	row("Tokens", s.TokenSummary())
	row("Cost", s.CostAtListPrices())
	for i, f := range st.files {
		if i == shownFiles && !p.full {
			row("", fmt.Sprintf("and %d more", len(st.files)-i))
			p.shortened = true
			break
		}
		name := ""
		if i == 0 || f.Changed != st.files[i-1].Changed {
			name = "Read"
			if f.Changed {
				name = "Changed"
			}
		}
		row(name, cmp.Or(f.InProject, f.Path))
	}
	return t.flush()
}

func (p *timelinePrinter) story(st *story, depth int) {
	turns, children := st.turns, slices.Clone(st.children)
	announced := map[string]bool{}
	for i := range st.steps {
		if st.steps[i].Kind == taxonomy.SubagentStart {
			announced[st.steps[i].Subagent] = true
		}
	}
	// A subagent's own session goes where it is announced or, failing that, where it began.
	nest := func(here func(*sessions.Session) bool) {
		children = slices.DeleteFunc(children, func(child *story) bool {
			if !here(child.session) {
				return false
			}
			if !announced[child.session.ID] {
				p.line(child.session.StartedAt, depth, "subagent", shortID(child.session.ID))
			}
			p.story(child, depth+1)
			return true
		})
	}
	for i := range st.steps {
		step := &st.steps[i]
		nest(func(child *sessions.Session) bool { return !announced[child.ID] && child.StartedAt.Before(step.At) })
		for ; len(turns) > 0 && turns[0].Step <= step.Number; turns = turns[1:] {
			if depth == 0 {
				p.turn(&turns[0], i > 0)
			}
		}
		p.step(step, depth, st.session.Cwd)
		if step.Kind == taxonomy.SubagentStart {
			nest(func(child *sessions.Session) bool { return child.ID == step.Subagent })
		}
	}
	nest(func(*sessions.Session) bool { return true })
}

func (p *timelinePrinter) turn(t *sessions.Turn, gap bool) {
	if gap {
		p.say("")
	}
	length, outcome := "", badOutcome(t.Outcome)
	if t.EndedAt.After(t.StartedAt) {
		length = lasting(t.EndedAt.UnixMilli() - t.StartedAt.UnixMilli())
	} else if t.EndedAt.IsZero() && outcome == "" {
		outcome = "[unfinished]"
	}
	tokens := textx.Labelled("tokens: ", t.TokenSummary())
	summary := textx.Join(", ", length, sessions.WordCalls(t.ToolCalls, t.FailedCalls, t.DeniedCalls), tokens, t.Cost())
	p.say("%s", textx.Join("  ", fmt.Sprintf("Turn %d", t.Number), outcome, summary))
}

func (p *timelinePrinter) step(s *sessions.Step, depth int, cwd string) {
	if s.Subagent != "" && s.Kind != taxonomy.SubagentStart && s.Kind != taxonomy.SubagentEnd {
		depth++
	}
	say := func(label string, parts ...string) { p.line(s.At, depth, label, textx.Join(", ", parts...)) }
	switch s.Kind {
	case sessions.ToolCall:
		p.call(s, depth, cwd)
	case taxonomy.PromptSubmit:
		say("prompt", cmp.Or(s.Typed, s.Text, "(no text)"))
		if s.Typed != "" && p.full {
			say("sent as", s.Text)
		} else if s.Typed != "" {
			p.shortened = true
		}
	case taxonomy.MessageAssistant, taxonomy.TurnEnd:
		if s.Text != "" {
			say("reply", s.Text)
		}
		if s.Error != "" {
			say("error", s.Error)
		}
	case taxonomy.Error:
		say("error", s.Error)
	case taxonomy.SubagentStart:
		say("subagent", strings.TrimSpace("started "+s.Reason)+textx.Labelled(": ", s.Text))
	case taxonomy.SubagentEnd:
		say("subagent", strings.TrimSpace("ended "+badOutcome(s.Outcome))+textx.Labelled(": ", s.Text))
	case taxonomy.CompactBefore:
		say("session", "compacting", s.Reason)
	case taxonomy.CompactAfter:
		say("session", "compacted"+textx.Labelled(": ", s.Text))
	case taxonomy.SessionStart:
		if depth == 0 {
			say("session", "started", s.Reason)
		}
	case taxonomy.SessionEnd:
		if depth == 0 {
			say("session", "ended", s.Reason)
		}
	}
}

func (p *timelinePrinter) call(s *sessions.Step, depth int, cwd string) {
	c := s.Call
	var paths []string
	for _, path := range c.Paths {
		if cwd != "" {
			path = strings.TrimPrefix(path, cwd+"/")
		}
		paths = append(paths, path)
	}
	subject := cmp.Or(c.Command, strings.Join(paths, " "), c.Input)
	if !p.full {
		subject = textx.OneLine(subject, whatWidth)
	}
	var result []string
	switch {
	case c.ResultKey == "" && s.Outcome == "":
		result = append(result, "no result")
	case s.Outcome != envelope.OK:
		result = append(result, string(s.Outcome))
	}
	if c.ExitCode != nil && *c.ExitCode != 0 {
		result = append(result, fmt.Sprint("exit ", *c.ExitCode))
	}
	if c.Veto.Rule != "" {
		result = append(result, "rule "+c.Veto.Rule)
	}
	if c.DurationMS > 0 {
		result = append(result, lasting(c.DurationMS))
	}
	if text := textx.Join(", ", result...); text != "" {
		subject += "  [" + text + "]"
	}
	switch why := cmp.Or(c.Veto.Reason, c.Output, s.Error); {
	case sessions.FailsAtTheEnd(c.Class, s.Outcome) && !p.full:
		last := textx.LastLines(cmp.Or(c.Output, s.Error), failureLines, failureWidth)
		subject += textx.Labelled("\n  ", strings.Join(last, "\n  "))
	case p.full:
		subject += textx.Labelled("\n  ", strings.ReplaceAll(strings.TrimSpace(why), "\n", "\n  "))
	case s.Outcome == envelope.Failed || s.Outcome == envelope.Denied:
		subject += textx.Labelled("\n  ", textx.OneLine(why, whatWidth))
	}
	p.line(s.At, depth, cmp.Or(c.Name, "tool"), strings.TrimLeft(subject, " "))
}

// line prints one entry: its time, a label, and text that may have many lines.
func (p *timelinePrinter) line(at time.Time, depth int, label, text string) {
	local := at.In(p.now().Location())
	if day := local.Format(time.DateOnly); day != p.day {
		p.day = day
		p.say("%s", day)
	}
	text = strings.TrimSpace(text)
	lines := strings.Split(textx.Printable(text), "\n")
	if !p.full && (len(lines) > shownLines || len(text) > shownBytes) {
		lines = strings.Split(textx.Printable(textx.Head(text, shownBytes)), "\n")
		lines = lines[:min(len(lines), shownLines)]
		lines[len(lines)-1] += " …"
		p.shortened = true
	}
	nesting := strings.Repeat("│ ", depth)
	start := fmt.Sprintf("  %s  %s%-8s  ", local.Format(time.TimeOnly), nesting, textx.OneLine(label, 40))
	for _, line := range lines {
		fmt.Fprintln(p.stdout, strings.TrimRight(start+line, " "))
		start = fmt.Sprintf("%12s%s%10s", "", nesting, "")
	}
}
