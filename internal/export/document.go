package export

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/markdown"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

// A document writes a session as Markdown blocks, each of which stands alone.
type document struct {
	detail
	homes homes
	put   func(block string) error
	err   error

	session *sessions.Session
	nested  bool // it is a subagent's
}

func (d *document) add(parts ...string) {
	if block := textx.Join("\n\n", parts...); block != "" && d.err == nil {
		d.err = d.put(block + "\n\n")
	}
}

func (d *document) write(ctx context.Context, transcripts []*transcript) error {
	d.session = transcripts[0].Session
	files, err := sessions.Files(ctx, transcripts[0].Tx, d.session, sessions.Page{Limit: d.files + 1})
	if err != nil {
		return err
	}
	d.summary(files)
	for i, tr := range transcripts {
		d.session, d.nested = tr.Session, i > 0
		if d.onlyDenials() && d.session.DeniedCalls == d.session.SubagentDeniedCalls {
			continue
		}
		if d.nested {
			d.add("## Subagent " + d.code(d.session.ID, 60))
		}
		if err := tr.walk(ctx, d, d.calls); err != nil {
			return err
		}
	}
	return d.err
}

// onlyDenials reports whether nothing else is shown of the current session, as
// of a subagent's in the shortest form.
func (d *document) onlyDenials() bool { return d.nested && !d.calls }

func (d *document) summary(files []sessions.File) {
	s := d.session
	d.add("# " + heading(cmp.Or(d.plain(s.Title, 100), "Session")))
	var facts []string
	fact := func(name string, parts ...string) {
		if text := textx.Join(", ", parts...); text != "" {
			facts = append(facts, "- **"+name+":** "+text)
		}
	}
	fact("Agent", d.plain(s.Agent, 40), d.plain(strings.Join(s.Models, ", "), 100))
	fact("Project", d.code(s.Project, 100), textx.Labelled("branch ", d.code(s.Branch, 100)))
	length := formatDuration(s.ActiveAt.Sub(s.StartedAt).Milliseconds())
	fact("Session", d.code(s.ID, 60), s.StartedAt.UTC().Format("2006-01-02 15:04 UTC"), length)
	fact("Fork of", d.code(s.ForkedFrom, 60))
	fact("Work", textx.Counted(int64(s.Turns), "turn"), s.Calls(), textx.Counted(int64(s.Subagents), "subagent"))
	fact("Tokens", s.TokenSummary())
	fact("Cost", s.CostAtListPrices())
	var changed []string
	for i, f := range files {
		if name := d.code(cmp.Or(f.InProject, d.relative(f.Path)), 100); f.Changed && i < d.files {
			changed = append(changed, name)
		} else if f.Changed {
			changed = append(changed, "and more")
		}
	}
	fact("Files edited", changed...)
	d.add(strings.Join(facts, "\n"))
	if d.note != "" {
		d.add("*Shortened to fit: " + d.note + ".*")
	}
}

// heading keeps the marks at the end of a title, which would be taken for its closing.
func heading(title string) string {
	if rest, found := strings.CutSuffix(title, "#"); found {
		return rest + `\#`
	}
	return title
}

func (d *document) begin(t *sessions.Turn) error {
	if !d.nested {
		d.add(fmt.Sprint("## Turn ", t.Number))
	}
	return d.err
}

func (d *document) step(e *entry) error {
	ofSubagent := e.Subagent != "" || d.nested
	if ofSubagent && e.Call == nil && !d.calls {
		return d.err
	}
	switch e.Kind {
	case sessions.ToolCall:
		d.call(e)
	case taxonomy.PromptSubmit:
		d.add(quoted(textx.Join("\n\n", "**Prompt**", cmp.Or(d.prose(e.Text), "*Its text was not recorded.*"))))
	case taxonomy.MessageAssistant, taxonomy.TurnEnd:
		if e.Subagent == "" {
			d.add(d.prose(e.Text))
		} else if e.Text != "" {
			d.add(folded("↳ Subagent's message", d.prose(e.Text)))
		}
	case taxonomy.SubagentStart:
		d.add(folded("Subagent started"+textx.Labelled(": ", d.htmlCode(e.Reason, 60)), d.prose(e.Text)))
	case taxonomy.SubagentEnd:
		d.add(folded(textx.Join(" · ", "Subagent ended", badOutcome(e.Outcome)), d.prose(e.Text)))
	case taxonomy.CompactAfter:
		d.add("*The conversation was compacted.*")
	default:
	}
	if e.Call == nil && e.Error != "" {
		d.add("**Error**", d.block("text", e.Error, d.failure))
	}
	return d.err
}

func (d *document) end(t *sessions.Turn) error {
	outcome, length := badOutcome(t.Outcome), ""
	if t.EndedAt.IsZero() {
		outcome = cmp.Or(outcome, "unfinished")
	} else {
		length = formatDuration(t.EndedAt.Sub(t.StartedAt).Milliseconds())
	}
	if text := textx.Join(" · ", outcome, length, sessions.WordCalls(t.ToolCalls, t.FailedCalls, t.DeniedCalls)); text != "" {
		d.add("<sub>" + text + "</sub>")
	}
	return d.err
}

// Recorded text enters the document through these alone.

func (d *document) prose(s string) string { return prose(textx.Clip(d.homes.hide(s), d.text)) }

func (d *document) plain(s string, width int) string {
	return plain(textx.OneLine(d.homes.hide(s), width))
}

func (d *document) code(s string, width int) string {
	if strings.TrimSpace(s) == "" {
		return ""
	}
	return markdown.CodeSpan(d.homes.hide(s), width)
}

var htmlText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (d *document) htmlCode(s string, width int) string {
	s = textx.OneLine(d.homes.hide(s), width)
	if s == "" {
		return ""
	}
	return "<code>" + htmlText.Replace(s) + "</code>"
}

func (d *document) block(language, s string, limit int) string {
	if strings.TrimSpace(s) == "" || limit == 0 {
		return ""
	}
	return codeBlock(language, textx.Clip(d.homes.hide(s), limit))
}

func (d *document) relative(path string) string { return Within(d.session.Cwd, path) }

// folded returns blocks that are hidden behind a line of HTML.
func folded(summary string, blocks ...string) string {
	if body := textx.Join("\n\n", blocks...); body != "" {
		return "<details><summary>" + summary + "</summary>\n\n" + body + "\n\n</details>"
	}
	return "<div>" + summary + "</div>"
}

// badOutcome returns only known words, since an outcome from outside may be any text.
func badOutcome(o envelope.Outcome) string {
	if o == envelope.Failed || o == envelope.Denied || o == envelope.Cancelled {
		return string(o)
	}
	return ""
}

func formatDuration(ms int64) string {
	if ms <= 0 {
		return ""
	}
	return textx.Lasting(ms)
}
