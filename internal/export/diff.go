package export

import (
	"math"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// A DiffSize bounds a Diff.
type DiffSize struct {
	Files int
	// Lines is for all files together.
	Lines     int
	LineBytes int
	// OnlyChanges leaves out the lines around the changes.
	OnlyChanges bool
}

var wholeDiff = DiffSize{Files: math.MaxInt, Lines: math.MaxInt, LineBytes: math.MaxInt}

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
	Lines          []DiffLine
	OmittedLines   int
	Added, Removed int
}

// NotApplied is the Change of a call that changed nothing.
const NotApplied edits.Change = "not applied"

// DiffOf returns [edits.Of] a call for display. It has no Files if the call changes
// none, or does not say how.
func DiffOf(t *envelope.Tool, size DiffSize) Diff { return newDiff(edits.Of(t), size) }

// DiffOfEdit is DiffOf for the one of a call's files that an edit in the index stands for.
func DiffOfEdit(t *envelope.Tool, e *sessions.Edit, size DiffSize) Diff {
	// The index has the whole path, and the call may give only its end. It may also write one file twice.
	likeness := func(f *edits.File) int {
		n := 2 * commonSuffix(strings.ReplaceAll(f.Path, `\`, "/"), e.Path)
		if f.Count(edits.Add) == e.Added && f.Count(edits.Remove) == e.Removed {
			n++
		}
		return n
	}
	files := edits.Of(t)
	if len(files) > 1 {
		files = []*edits.File{slices.MaxFunc(files, func(a, b *edits.File) int { return likeness(a) - likeness(b) })}
	}
	return newDiff(files, size)
}

func newDiff(files []*edits.File, size DiffSize) (d Diff) {
	room := size.Lines
	for _, f := range files {
		file := FileDiff{Path: f.Path, From: f.From, Change: f.Change, Added: f.Count(edits.Add), Removed: f.Count(edits.Remove)}
		d.Added += file.Added
		d.Removed += file.Removed
		if len(d.Files) == size.Files {
			d.OmittedFiles++
			continue
		}
		shown, total := file.linesToShow(f.Lines, room, size.OnlyChanges)
		pairs := pairLines(f.Lines, shown)
		for _, i := range shown {
			file.Lines = append(file.Lines, newDiffLine(f.Lines[i], pairs[i], size.LineBytes))
		}
		file.OmittedLines = total - len(shown)
		room -= len(shown)
		d.Files = append(d.Files, file)
	}
	return d
}

// linesToShow returns the indexes of the lines that there is room for, and how many there could have been.
func (f *FileDiff) linesToShow(lines []edits.Line, room int, onlyChanges bool) (shown []int, total int) {
	if !onlyChanges {
		for i := range min(len(lines), room) {
			shown = append(shown, i)
		}
		return shown, len(lines)
	}
	// Removed lines come first, and must not take all the room.
	left := map[edits.Op]int{edits.Remove: min(f.Removed, max(room/2, room-f.Added))}
	left[edits.Add] = room - left[edits.Remove]
	for i, line := range lines {
		if left[line.Op] > 0 {
			left[line.Op]--
			shown = append(shown, i)
		}
	}
	return shown, f.Added + f.Removed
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
