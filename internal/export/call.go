package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

const (
	subjectWidth = 80
	maxReason    = 4000
)

func (d *document) call(e *entry) {
	t := e.Tool
	var paths []string
	for _, path := range t.Paths {
		paths = append(paths, d.relative(path))
	}
	subject := cmp.Or(t.Command, strings.Join(paths, " "), e.Call.Input)
	if t.Outcome == envelope.Denied { // which is never folded away
		rule := textx.Labelled("by the rule ", d.code(e.Call.Veto.Rule, 60))
		title := textx.Join(" ", "**Denied:**", d.code(t.Name, 40), d.code(subject, 2*subjectWidth), rule)
		reason := paragraph(d.plain(builtin.TraitsOf(d.session.Agent).RefusalReason(e.refusal()), min(d.failure, maxReason)))
		d.add(quoted(textx.Join("\n\n", title, reason)))
		return
	}
	if !d.showsCall(e) {
		return
	}
	var diff Diff
	if e.Call.Changed {
		diff = DiffOf(e.change, d.diff)
	}
	var body []string
	switch {
	case len(diff.Files) > 0:
		body = d.diffBlocks(&diff)
	case len(t.Command) > subjectWidth || strings.Contains(t.Command, "\n"):
		body = append(body, d.block("sh", t.Command, d.failure))
	case t.Command == "" && len(t.Input) > subjectWidth && len(paths) == 0:
		var input bytes.Buffer
		if json.Indent(&input, t.Input, "", "  ") == nil {
			body = append(body, d.block("json", input.String(), d.output))
		}
	}
	switch {
	case sessions.FailsAtTheEnd(t.Class, t.Outcome):
		body = append(body, d.ending(OutputAndError(t.Output, t.Error)))
	case badOutcome(t.Outcome) != "":
		body = append(body, d.block("text", OutputAndError(t.Output, t.Error), d.failure))
	case len(diff.Files) == 0:
		body = append(body, d.block("text", t.Output, d.output))
	}
	d.add(folded(d.callLine(e, subject, &diff), body...))
}

func (d *document) showsCall(e *entry) bool {
	if d.calls == editsAndFailures {
		return e.Outcome == envelope.Failed || len(edits.Of(e.change)) > 0
	}
	return d.calls == allCalls
}

// OutputAndError returns a call's output and its error, either of which may quote the other.
func OutputAndError(output, failure string) string {
	output = strings.TrimRight(output, "\r\n")
	switch {
	case strings.Contains(failure, output):
		return failure
	case strings.Contains(output, failure):
		return output
	default:
		return output + "\n" + failure
	}
}

func (d *document) callLine(e *entry, subject string, diff *Diff) string {
	t := e.Tool
	what := textx.Join(" ", cmp.Or(d.htmlCode(t.Name, 60), "Tool"), d.htmlCode(subject, subjectWidth))
	if e.Subagent != "" {
		what = "↳ " + what
	}
	var size, outcome, exit string
	wroteWhole := len(diff.Files) == 1 && diff.Files[0].Change == edits.Written
	switch {
	case wroteWhole && !builtin.TraitsOf(d.session.Agent).TellsOverwrites: // so what it removed is not known
		size = fmt.Sprintf("+%d", diff.Added)
	case diff.Added+diff.Removed > 0:
		size = fmt.Sprintf("+%d −%d", diff.Added, diff.Removed)
	}
	switch bad := badOutcome(t.Outcome); {
	case bad != "":
		outcome = "<b>" + bad + "</b>"
	case t.Outcome == envelope.OK:
		outcome = "ok"
	case !e.answered():
		outcome = "no result"
	}
	if t.ExitCode != nil && *t.ExitCode != 0 {
		exit = fmt.Sprint("exit ", *t.ExitCode)
	}
	rule := textx.Labelled("breaks the rule ", d.htmlCode(e.Call.Veto.Rule, 60))
	return textx.Join(" · ", what, size, outcome, exit, rule, formatDuration(t.DurationMS))
}

func (d *document) diffBlocks(diff *Diff) (blocks []string) {
	for _, f := range diff.Files {
		if len(diff.Files) > 1 || f.Change != edits.Edited || f.From != "" {
			moved := textx.Labelled("and moved from ", d.code(d.relative(f.From), 200))
			blocks = append(blocks, textx.Join(" ", d.code(d.relative(f.Path), 200), string(f.Change), moved))
		}
		var lines strings.Builder
		for _, line := range f.Lines {
			lines.WriteString(line.Sign() + line.Text + "\n")
		}
		blocks = append(blocks, d.block("diff", lines.String(), lines.Len()))
		if f.OmittedLines > 0 {
			blocks = append(blocks, "*"+textx.Counted(int64(f.OmittedLines), "more line")+"*")
		}
	}
	if diff.OmittedFiles > 0 {
		blocks = append(blocks, "*"+textx.Counted(int64(diff.OmittedFiles), "more file")+"*")
	}
	return blocks
}
