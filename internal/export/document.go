package export

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

// A document writes a session as Markdown blocks, each of which stands alone. They make up
// pieces, whose numbers are the same in any detail: the summary, each step and each
// turn's heading and end, and then each subagent's own session.
type document struct {
	detail
	homes homes
	put   func(piece int, block string) error
	err   error
	piece int

	session *sessions.Session
	nested  bool // it is a subagent's
}

const summaryPiece = 0

func (d *document) nextPiece() {
	if !d.nested {
		d.piece++
	}
}

func (d *document) add(parts ...string) {
	if block := textx.Join("\n\n", parts...); block != "" && d.err == nil {
		d.err = d.put(d.piece, block+"\n\n")
	}
}

func (d *document) write(ctx context.Context, transcripts []*transcript) error {
	d.session = transcripts[0].Session
	files, err := sessions.Files(ctx, transcripts[0].Tx, d.session, sessions.Page{})
	if err != nil {
		return err
	}
	commits, err := sessions.Commits(ctx, transcripts[0].Tx, d.session)
	if err != nil {
		return err
	}
	d.summary(files, commits)
	for i, tr := range transcripts {
		d.session, d.nested = tr.Session, i > 0
		d.piece++
		onlyDenials := d.nested && !d.subagents
		if onlyDenials && d.session.DeniedCalls == d.session.SubagentDeniedCalls {
			continue
		}
		if d.nested {
			d.add("## Subagent " + d.code(d.session.ID, 60))
		}
		if err := tr.walk(ctx, d, d.calls != noCalls && !onlyDenials); err != nil {
			return err
		}
	}
	return d.err
}

func (d *document) summary(files []sessions.File, commits []sessions.Commit) {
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
	var changed, hashes []string
	for _, f := range files {
		if f.Changed {
			changed = append(changed, d.code(cmp.Or(f.InProject, d.relative(f.Path)), 100))
		}
	}
	for _, c := range commits {
		if c.Hash != "" && !c.Amended {
			hashes = append(hashes, d.code(c.Hash, 40))
		}
	}
	fact("Files edited", firstNames(changed, d.files)...)
	fact("Commits", firstNames(hashes, d.files)...)
	d.add(strings.Join(facts, "\n"))
	if d.note != "" {
		note := "Shortened to fit: " + d.note + "."
		if s.Subagents > 0 && !d.subagents {
			note += " Subagents are left out."
		}
		d.add("*" + note + " Later steps have more where there was room.*")
	}
}

func firstNames(names []string, n int) []string {
	if len(names) <= n {
		return names
	}
	return append(names[:n:n], fmt.Sprintf("and %d more", len(names)-n))
}

// heading keeps the marks at the end of a title, which would be taken for its closing.
func heading(title string) string {
	if rest, found := strings.CutSuffix(title, "#"); found {
		return rest + `\#`
	}
	return title
}

func (d *document) begin(t *sessions.Turn) error {
	d.nextPiece()
	if !d.nested {
		d.add(fmt.Sprint("## Turn ", t.Number))
	}
	return d.err
}

func (d *document) step(e *entry) error {
	d.nextPiece()
	ofSubagent := e.Subagent != "" || d.nested
	isDenial := e.Call != nil && e.Outcome == envelope.Denied
	if ofSubagent && !d.subagents && !isDenial {
		return d.err
	}
	switch e.Kind {
	case sessions.ToolCall:
		d.call(e)
	case taxonomy.PromptSubmit:
		d.add(quoted(textx.Join("\n\n", "**Prompt**", cmp.Or(d.prompt(e), "*Its text was not recorded.*"))))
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
	d.nextPiece()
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

// prompt drops what the host added to a prompt before it cuts what was typed.
func (d *document) prompt(e *entry) string {
	text := e.Text
	if len(text) > d.text {
		text = cmp.Or(e.Typed, text)
	}
	return asTyped(textx.Clip(d.homes.hide(text), d.text))
}

func (d *document) plain(s string, width int) string {
	return plain(textx.OneLine(d.homes.hide(s), width))
}

func (d *document) code(s string, width int) string {
	if strings.TrimSpace(s) == "" {
		return ""
	}
	return textx.CodeSpan(d.homes.hide(s), width)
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

// ending is block for a text of which the end matters.
func (d *document) ending(s string) string {
	s = textx.Ending(d.homes.hide(s), d.failure)
	return d.block("text", s, len(s))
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
