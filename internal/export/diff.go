package export

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/taxonomy"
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
	Change         Change
	Lines          []DiffLine
	OmittedLines   int
	Added, Removed int
}

// A Change says what became of a file, in a word that can be shown.
type Change string

// The changes.
const (
	Edited  Change = "edited"
	Written Change = "written" // whole; it may have been there before
	Created Change = "created"
	Deleted Change = "deleted"

	Overwritten Change = "overwritten"
	NotApplied  Change = "not applied"
)

// A DiffLine is one line of a diff. Its Text is printable, and has no newline.
type DiffLine struct {
	Op   DiffOp
	Text string
}

// A DiffOp says what sort of line it is, in a word that can serve as a CSS class.
type DiffOp string

// The sorts of line.
const (
	KeepLine   DiffOp = "keep"
	AddLine    DiffOp = "add"
	RemoveLine DiffOp = "remove"
	HunkLine   DiffOp = "hunk" // begins another place in the file; Text is the header, "@@" included
)

// Sign returns what stands before the Text in a unified diff.
func (l DiffLine) Sign() string {
	switch l.Op {
	case AddLine:
		return "+"
	case RemoveLine:
		return "-"
	case KeepLine:
		return " "
	default:
		return ""
	}
}

// DiffOf returns what a call changes, in at most maxLines lines over all its files.
// It has no Files if the call changes none, or does not say how. Give it the
// call's tool.before: some hosts do not repeat the arguments afterwards.
//
// It reads no file. So a whole-file write shows what it removed only if the host
// reported that, and a replacement has no line numbers.
func DiffOf(t *envelope.Tool, maxLines int) Diff {
	b := diffBuilder{room: maxLines}
	var path string
	if len(t.Paths) > 0 {
		path = t.Paths[0]
	}
	switch {
	case adapters.HasOverwrite(t):
		b.begin(path, Overwritten)
		if _, hunks, found := strings.Cut(t.Patch, "@@"); found {
			b.unified(strings.Split(strings.TrimRight("@@"+hunks, "\n"), "\n"), path)
		} else {
			b.replacement(t.Edits[0])
		}
	case t.Patch != "":
		b.patch(t.Patch, path)
	case len(t.Edits) > 0 && t.Class == taxonomy.ClassWrite:
		b.begin(path, Written)
		for line := range strings.Lines(t.Edits[0].New) {
			b.line(AddLine, line)
		}
	case len(t.Edits) > 0:
		b.begin(path, Edited)
		for _, edit := range t.Edits {
			b.replacement(edit)
		}
	case path != "" && t.Class == taxonomy.ClassWrite && strings.EqualFold(t.Name, "delete"):
		b.begin(path, Deleted)
	}
	return b.Diff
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

// A diffBuilder counts every line, and keeps those for which there is room.
type diffBuilder struct {
	Diff
	file *FileDiff
	room int
}

func (b *diffBuilder) begin(path string, change Change) {
	b.file = &FileDiff{Path: path, Change: change}
	if len(b.Files) == maxFiles {
		b.OmittedFiles++
		return
	}
	b.Files = append(b.Files, *b.file)
	b.file = &b.Files[len(b.Files)-1]
}

func (b *diffBuilder) line(op DiffOp, text string) {
	f := b.file
	switch op {
	case AddLine:
		f.Added++
		b.Added++
	case RemoveLine:
		f.Removed++
		b.Removed++
	case HunkLine:
		if text == "@@" && len(f.Lines)+f.OmittedLines == 0 {
			return // it names no place, and no hunk comes before it
		}
	default:
	}
	if b.room <= 0 {
		f.OmittedLines++
		return
	}
	text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	if len(text) > maxLineBytes {
		text = textx.Head(text, maxLineBytes) + "…"
	}
	f.Lines = append(f.Lines, DiffLine{op, textx.Printable(text)})
	b.room--
}

func (b *diffBuilder) replacement(edit envelope.Edit) {
	old, updated := wholeLines(edit.Old), wholeLines(edit.New)
	// The only error is for edits that do not fit the text, and these were made from it.
	diff, _ := udiff.ToUnifiedDiff("", "", old, udiff.Lines(old, updated), udiff.DefaultContextLines)
	for _, hunk := range diff.Hunks {
		b.line(HunkLine, "@@")
		for _, line := range hunk.Lines {
			b.line([...]DiffOp{udiff.Delete: RemoveLine, udiff.Insert: AddLine, udiff.Equal: KeepLine}[line.Kind], line.Content)
		}
	}
}

// wholeLines ends a fragment's last line, so that adding a line after it does not change it.
func wholeLines(s string) string {
	if s != "" && !strings.HasSuffix(s, "\n") {
		return s + "\n"
	}
	return s
}
