package export

import (
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// The limits of a Diff, besides its number of lines.
const (
	maxFiles     = 50
	maxLineBytes = 400
)

// A Diff is what one call changes. Its counts include what is left out.
type Diff struct {
	Files          []FileDiff
	OmittedFiles   int
	Added, Removed int
}

// A FileDiff is the change to one file.
type FileDiff struct {
	Path           string // as the call gives it; empty if it gives none
	From           string // the earlier path of a file that is moved
	Change         edits.Change
	Lines          []edits.Line // whose text is printable
	OmittedLines   int
	Added, Removed int
}

// NotApplied is the Change of a call that changed nothing.
const NotApplied edits.Change = "not applied"

// DiffOf returns [edits.Of] a call for display, in at most maxLines lines over all
// its files. It has no Files if the call changes none, or does not say how.
func DiffOf(t *envelope.Tool, maxLines int) (d Diff) {
	room := max(maxLines, 0)
	for _, f := range edits.Of(t) {
		file := FileDiff{Path: f.Path, From: f.From, Change: f.Change, Added: f.Count(edits.Add), Removed: f.Count(edits.Remove)}
		d.Added += file.Added
		d.Removed += file.Removed
		if len(d.Files) == maxFiles {
			d.OmittedFiles++
			continue
		}
		file.Lines = f.Lines[:min(len(f.Lines), room)]
		file.OmittedLines = len(f.Lines) - len(file.Lines)
		room -= len(file.Lines)
		for i := range file.Lines {
			file.Lines[i].Text = displayLine(file.Lines[i].Text)
		}
		d.Files = append(d.Files, file)
	}
	return d
}

func displayLine(text string) string {
	if len(text) > maxLineBytes {
		text = textx.Head(text, maxLineBytes) + "…"
	}
	return textx.Printable(text)
}

// MarkNotApplied makes it the diff of a call that changed nothing. Its lines
// still show what was tried.
func (d *Diff) MarkNotApplied() {
	d.Added, d.Removed = 0, 0
	for i := range d.Files {
		f := &d.Files[i]
		f.Change, f.Added, f.Removed = NotApplied, 0, 0
	}
}
