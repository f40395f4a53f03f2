package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// An OpenMode says how a redirection opens its file.
type OpenMode uint8

// The modes.
const (
	Reads OpenMode = iota
	Appends
	Truncates
	Updates // reads, and writes in place
)

// redirect reports the files that s opens, and sets its input. It returns the file for its output, if any.
func (t *tracer) redirect(s *syntax.Stmt, in state) (output outputFile) {
	for _, r := range s.Redirs {
		isStdin := r.N == nil || r.N.Value == "0"
		text := argv.Dynamic
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			text = t.heredoc(r, in)
		case syntax.WordHdoc:
			text = t.join(r.Word, in) + "\n"
		case syntax.RdrIn:
			text = t.openInput(s, r, in)
		case syntax.DplIn:
		default:
			isStdin = false
			file := t.open(s, r, in)
			if divertsOutput(r) {
				output = file
			}
		}
		if isStdin {
			t.stdin = text
		}
	}
	return output
}

// openInput returns the text that "<" delivers, which is known for some "< <(command)".
func (t *tracer) openInput(s *syntax.Stmt, r *syntax.Redirect, in state) string {
	if process, ok := r.Word.Parts[0].(*syntax.ProcSubst); ok {
		return t.output(process.Stmts, in)
	}
	t.open(s, r, in)
	return argv.Dynamic
}

func (t *tracer) open(s *syntax.Stmt, r *syntax.Redirect, in state) (file outputFile) {
	mode, opensFile := openMode(r)
	if !opensFile {
		return file
	}
	step := Step{Source: t.source(s), Dir: in[dirKey], tracer: t}
	for _, name := range t.fields([]*syntax.Word{r.Word}, in) {
		t.observer.Redirect(step, mode, name)
		file = outputFile{name, mode == Appends}
	}
	return file
}

// openMode says how r opens a file. It reports false if r names none.
func openMode(r *syntax.Redirect) (OpenMode, bool) {
	switch r.Op {
	case syntax.RdrIn:
		return Reads, true
	case syntax.AppOut, syntax.AppAll:
		return Appends, true
	case syntax.RdrInOut:
		return Updates, true
	case syntax.RdrOut, syntax.RdrClob, syntax.RdrAll:
		return Truncates, r.Word.Lit() != "/dev/null"
	case syntax.DplOut:
		isDescriptor := strings.Trim(string(resolve(r.Word)), "0123456789-"+argv.Dynamic) == ""
		return Truncates, !isDescriptor
	default:
		return Reads, false
	}
}
