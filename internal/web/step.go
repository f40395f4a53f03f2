package web

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"html/template"
	"slices"
	"strconv"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	fieldBytes = 32 << 10
	fieldLines = 500 // of a diff
	fieldFiles = 50
)

// A stepPage is one step in full, from the ledger. With "show" it is one field
// of it, from "from" on, so that the longest can be read page by page.
type stepPage struct {
	Session                *sessions.Session
	Step                   *sessions.Step
	SessionURL, URL        string
	Name, Subject, Outcome string
	Fields                 []field
	// Envelopes are shown on request.
	Envelopes []tab
	// Histories lead to all edits of the files that the step changed.
	Histories []tab
	// Kept is nil unless files were kept before the call.
	Kept  *keptList
	Pager pager
	// Alone says that one field was asked for, and Part that it goes into another page.
	Alone, Part bool

	edits []sessions.Edit
}

// A field is a piece of one of a step's texts.
type field struct {
	Name, Title string
	Text        string
	Rendered    template.HTML
	Diff        *export.Diff
	// More and Earlier are links to what follows, and to the start.
	More, Earlier string
	// FromEnd says that the end is what matters.
	FromEnd bool

	prose bool
}

func (r *request) step() (*page, error) {
	p := &stepPage{Part: r.query.Has("part"), Alone: r.query.Has("show")}
	err := r.inSession(func(tx *sql.Tx, s *sessions.Session) error {
		steps, err := sessions.Timeline(r.Context(), tx, s, sessions.Page{Offset: r.number("step") - 1, Limit: 1})
		if len(steps) == 0 || r.number("step") == 0 {
			return cmp.Or(err, missing("The session has no such step. It has "+count(s.Steps, "step")+".", ""))
		}
		p.Session, p.Step, p.SessionURL = s, &steps[0], sessionURL(s.Agent, s.ID)
		if p.Step.Call == nil {
			return nil
		}
		p.edits, err = sessions.EditsOfStep(r.Context(), tx, s, p.Step.Number)
		if err != nil {
			return err
		}
		turn, err := sessions.TurnNamed(r.Context(), tx, s, strconv.Itoa(p.Step.Turn))
		p.Outcome = r.callOutcome(s, turn, p.Step)
		return err
	})
	if err != nil {
		return nil, err
	}
	p.Name, p.URL = stepName(p.Step), link(p.SessionURL, "step", p.Step.Number)
	p.Pager = pager{Backward: "Previous step", Onward: "Next step"}
	if n := p.Step.Number; n > 1 {
		p.Pager.Previous = link("", "step", n-1)
	}
	if n := p.Step.Number; n < p.Session.Steps {
		p.Pager.Next = link("", "step", n+1)
	}
	keys := []string{p.Step.Key}
	if c := p.Step.Call; c != nil {
		p.Subject = subject(c, p.Session.Cwd)
		if c.ResultKey != "" {
			keys = slices.Compact(append(keys, c.ResultKey))
		}
	}
	found, err := r.Syncer.Ledger.Lookup(r.Context(), p.Session.Agent, p.Session.ID, keys...)
	var events []*envelope.HookEventEnvelope
	for _, key := range keys {
		if e := found[key]; e != nil {
			events = append(events, e)
		}
	}
	if len(events) == 0 {
		return nil, cmp.Or(err, missing("The ledger no longer has this step's event.", "hookledger check"))
	}
	if err := r.addFields(p, events); err != nil {
		return nil, err
	}
	p.addHistories(r.room(diffFiles))
	answer := &page{template: "step", Title: fmt.Sprintf("Step %d · %s", p.Step.Number, p.Name), Section: "sessions", Body: p}
	if p.Part {
		answer.template, answer.part = "fields", true
	}
	return answer, nil
}

func (p *stepPage) addHistories(limit int) {
	for _, e := range p.edits {
		history := tab{Name: cmp.Or(e.InProject, export.Within(p.Session.Cwd, e.Path)), URL: historyURL(e.Project, e.InProject, e.Path)}
		if history.URL != "" && len(p.Histories) < limit && !slices.Contains(p.Histories, history) {
			p.Histories = append(p.Histories, history)
		}
	}
}

// diffOfStep returns what a call changed, or tried to. A shell command has none, as it shows what it writes.
func (r *request) diffOfStep(p *stepPage, events []*envelope.HookEventEnvelope, lines int) export.Diff {
	c := p.Step.Call
	if c == nil || c.Class == taxonomy.ClassShell {
		return export.Diff{}
	}
	size := export.DiffSize{Files: fieldFiles, Lines: lines, LineBytes: r.room(fieldBytes)}
	if p.Part {
		size.LineBytes = r.room(wideLine)
	}
	d := export.DiffOf(r.toolOf(events[0], events[len(events)-1]), size)
	if !c.Changed && len(p.edits) == 0 {
		d.MarkNotApplied()
	}
	return d
}

func (r *request) addFields(p *stepPage, events []*envelope.HookEventEnvelope) error {
	show, from := r.query.Get("show"), r.number("from")
	diff := r.diffOfStep(p, events, from+r.room(fieldLines))
	all := append(texts(p.Step, events, diff), r.addKept(p)...)
	for i, e := range events {
		name := [...]string{"envelope", "result"}[i]
		p.Envelopes = append(p.Envelopes, tab{Name: string(e.Kind), URL: p.URL + "&show=" + name})
		if show == name {
			line, err := e.MarshalJSON()
			if err != nil {
				return err
			}
			all = append(all, field{Name: name, Title: "Envelope", Text: indent(line)})
		}
	}
	for _, f := range all {
		isEmpty := f.Text == "" && f.Diff == nil
		if isEmpty || p.Alone && f.Name != show {
			continue
		}
		next := 0
		f.FromEnd = f.FromEnd && !p.Alone
		switch {
		case f.Diff != nil:
			f.Diff = relative(*f.Diff, p.Session.Cwd)
			if skipLines(f.Diff, from) {
				next = from + r.room(fieldLines)
			}
		case f.FromEnd:
			if len(f.Text) > r.room(fieldBytes) {
				f.Text, f.Earlier = textx.Ending(f.Text, r.room(fieldBytes)), p.URL+"&show="+f.Name
			}
		default:
			next = f.cut(from, r.room(fieldBytes))
		}
		if next > 0 {
			f.More = p.URL + fmt.Sprintf("&show=%s&from=%d", f.Name, next)
		}
		p.Fields = append(p.Fields, f)
	}
	return nil
}

// texts returns all that a step's events say, whole.
func texts(step *sessions.Step, events []*envelope.HookEventEnvelope, diff export.Diff) []field {
	first, last := &events[0].Data, &events[len(events)-1].Data
	if step.Call == nil {
		return []field{
			{Name: "typed", Title: "What was typed", Text: step.Typed},
			{Name: "text", Title: stepName(step), Text: step.Text, prose: !isPrompt(step)},
			{Name: "error", Title: "Error", Text: step.Error},
			{Name: "input", Title: "Input that could not be read", Text: first.Error.Input},
		}
	}
	call := field{Name: "input", Title: "Arguments", Text: indent(first.Tool.Input)}
	if len(diff.Files) > 0 {
		call = field{Name: "diff", Title: "Changes", Diff: &diff}
	} else if first.Tool.Command != "" {
		call = field{Name: "command", Title: "Command", Text: first.Tool.Command}
	}
	output, failure := textx.WithoutColours(last.Tool.Output), textx.WithoutColours(last.Tool.Error)
	if failure == output {
		failure = ""
	}
	fromEnd := sessions.FailsAtTheEnd(step.Call.Class, step.Outcome)
	return []field{
		call,
		{Name: "reason", Title: "What the veto said", Text: first.Veto.Reason, prose: true},
		{Name: "output", Title: "Output", Text: output, FromEnd: fromEnd},
		{Name: "error", Title: "Error", Text: failure, FromEnd: fromEnd},
	}
}

// cut keeps n bytes of the text, and returns where the rest starts, or 0.
func (f *field) cut(from, n int) (next int) {
	rest := f.Text[min(from, len(f.Text)):]
	f.Text = head(rest, n)
	if len(f.Text) < len(rest) {
		next = from + len(f.Text)
	}
	if f.prose && from == 0 { // a later piece may start in the middle of anything
		f.Rendered = markdown(f.Text)
	}
	return next
}

// skipLines drops a diff's first lines, and reports whether it was cut short.
func skipLines(d *export.Diff, n int) (more bool) {
	var rest []export.FileDiff
	for _, f := range d.Files {
		skipped := min(n, len(f.Lines))
		f.Lines = f.Lines[skipped:]
		more = more || f.OmittedLines > 0
		if n == 0 || len(f.Lines) > 0 {
			rest = append(rest, f)
		}
		n -= skipped
	}
	d.Files = rest
	return more
}

// indent lays JSON out. A large document gets lines alone, as it may be deep too.
func indent(document []byte) string {
	var b bytes.Buffer
	step := "  "
	if len(document) > 2*fieldBytes {
		step = ""
	}
	if json.Indent(&b, document, "", step) != nil {
		return string(document)
	}
	return b.String()
}
