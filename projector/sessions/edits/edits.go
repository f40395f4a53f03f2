// Package edits works out what a tool call does to files, line by line, and which
// commits it makes. It reads only the call, and no file. So a whole-file write says
// what it removed only if the host reported that, and no line has a number.
package edits

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// A File is the change to one file.
type File struct {
	// Path is as the call gives it, and empty if it gives none. In a shell command it
	// is relative to where the command starts, or begins with UnknownFolder.
	Path   string
	From   string // the earlier path of a file that is moved
	Change Change
	Lines  []Line
	// Early says that a shell command wrote the file before anything else in it could fail.
	Early bool
}

// UnknownFolder stands for the part of a path that a shell command computes.
const UnknownFolder = "*/"

// A Change says what became of a file, in a word that can be shown.
type Change string

// The changes.
const (
	Edited      Change = "edited"
	Written     Change = "written" // whole; it may have been there before
	Overwritten Change = "overwritten"
	Created     Change = "created"
	Deleted     Change = "deleted"
)

// A Line is one line of a diff, without its newline.
type Line struct {
	Op   Op
	Text string
}

// An Op says what sort of line it is, in a word that can serve as a CSS class.
type Op string

// The sorts of line.
const (
	Keep   Op = "keep"
	Add    Op = "add"
	Remove Op = "remove"
	Hunk   Op = "hunk" // begins another place in the file; Text is the header, "@@" included
)

// Sign returns what stands before the Text in a unified diff.
func (l Line) Sign() string {
	switch l.Op {
	case Add:
		return "+"
	case Remove:
		return "-"
	case Keep:
		return " "
	default:
		return ""
	}
}

// Count returns how many of the lines are of one sort.
func (f *File) Count(op Op) (n int) {
	for _, line := range f.Lines {
		if line.Op == op {
			n++
		}
	}
	return n
}

// AddedText returns the lines that the change adds.
func (f *File) AddedText() string {
	var text strings.Builder
	for _, line := range f.Lines {
		if line.Op == Add {
			text.WriteString(line.Text + "\n")
		}
	}
	return text.String()
}

// OfGitDiff returns the changes in a diff that git printed.
func OfGitDiff(diff string) []*File {
	var b builder
	b.unified(strings.Split(strings.Trim(diff, "\n"), "\n"), "")
	return b.files
}

// Of returns what a call changes if it is carried out. Give it the call's
// tool.before: some hosts do not repeat the arguments afterwards.
func Of(t *envelope.Tool) []*File {
	var b builder
	var path string
	if len(t.Paths) > 0 {
		path = t.Paths[0]
	}
	switch {
	case t.Class == taxonomy.ClassShell:
		b.shell(t.Command)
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
		b.addAll(t.Edits[0].New)
	case len(t.Edits) > 0:
		b.begin(path, Edited)
		for _, edit := range t.Edits {
			b.replacement(edit)
		}
	case path != "" && t.Class == taxonomy.ClassWrite && strings.EqualFold(t.Name, "delete"):
		b.begin(path, Deleted)
	case len(t.Input) > 0 && isFileEditor(t.Name):
		return ofArguments(t.Input)
	}
	return b.files
}

// isFileEditor reports whether a tool changes files although its events may have no
// Edits: it reads as well, or belongs to an MCP server, or had no class when they were stored.
func isFileEditor(tool string) bool {
	for _, suffix := range [...]string{"str_replace_editor", "str_replace_based_edit_tool", "write_file", "edit_file", "create_file"} {
		if strings.HasSuffix(tool, suffix) {
			return true
		}
	}
	return false
}

// ofArguments reads a tool's arguments as those of an edit, or else of a write.
func ofArguments(input []byte) []*File {
	arguments, err := normalize.Decode(input)
	if err != nil || arguments.Get("dryRun", "dry_run").Bool() {
		return nil
	}
	for _, class := range [...]taxonomy.Class{taxonomy.ClassEdit, taxonomy.ClassWrite} {
		t := adapters.ToolOfClass(class, "", "", arguments)
		if len(t.Edits) > 0 && len(t.Paths) > 0 {
			return Of(&envelope.Tool{Class: t.Class, Paths: t.Paths, Edits: t.Edits})
		}
	}
	return nil
}

// A builder collects the files of one call.
type builder struct {
	files []*File
	file  *File // the last
}

func (b *builder) begin(path string, change Change) {
	b.file = &File{Path: path, Change: change}
	b.files = append(b.files, b.file)
}

func (b *builder) line(op Op, text string) {
	if op == Hunk && text == "@@" && len(b.file.Lines) == 0 {
		return // it names no place, and no hunk comes before it
	}
	text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	b.file.Lines = append(b.file.Lines, Line{op, text})
}

func (b *builder) addAll(text string) {
	for line := range strings.Lines(text) {
		b.line(Add, line)
	}
}

func (b *builder) replacement(edit envelope.Edit) {
	old, updated := wholeLines(edit.Old), wholeLines(edit.New)
	// The only error is for edits that do not fit the text, and these were made from it.
	diff, _ := udiff.ToUnifiedDiff("", "", old, udiff.Lines(old, updated), udiff.DefaultContextLines)
	for _, hunk := range diff.Hunks {
		b.line(Hunk, "@@")
		for _, line := range hunk.Lines {
			b.line([...]Op{udiff.Delete: Remove, udiff.Insert: Add, udiff.Equal: Keep}[line.Kind], line.Content)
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
