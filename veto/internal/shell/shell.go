// Package shell finds the simple commands that a Bash script would run, and
// never runs one.
//
// [Script.Walk] gives each command once, as written. [Script.Trace] follows the
// script through its variables, loops and folders, and gives each command with
// its words expanded against the files on the disk.
package shell

import (
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A Command is one program that would be started. A wrapper and the program it
// wraps are one Command each.
type Command struct {
	Program string        // see [argv.Word.Program]
	Args    []argv.Word   // for a wrapper, up to the name of the wrapped program
	Git     *argv.GitCall // set if Program is git
	Source  string        // the simple command as written
	Scope

	stdin input
}

// A Script is a text to be read until a deadline. It keeps what it has parsed.
type Script struct {
	// MayDestroy says that [Script.Walk] has met a redirection that destroys what a
	// file holds, or that appends to a file which a later command may run.
	MayDestroy bool
	// Unset names the first variable that [Script.Trace] has met which neither the script nor the environment sets.
	Unset string

	text   string
	parser parser
	top    *tree
	inner  map[string]*tree // by their text

	innerBytes int
	neverSet   map[string]bool // see neverSets
}

// A tree is a parsed script, with the text that its positions refer to.
type tree struct {
	stmts  []*syntax.Stmt
	source string
}

// NewScript parses nothing yet.
func NewScript(text string, deadline time.Time) *Script {
	return &Script{text: text, parser: parser{bash: syntax.NewParser(), deadline: deadline}}
}

// Walk calls visit for each command of the script, in order, until it returns
// false. The text from the line of a syntax error on is left out, since a shell
// would not run it. An error names the limit that kept Walk from reading the rest.
func (s *Script) Walk(visit func(Command) bool) (err error) {
	if len(s.text) > MaxScript {
		return ErrTooLong
	}
	defer recoverAbort(&err)
	w := walker{visit: visit, of: s}
	w.script(s.text, &Scope{})
	return nil
}

// tree parses the script's own text or one nested in it, the first time that it is asked for.
func (s *Script) tree(text string) *tree {
	if text == s.text {
		if s.top == nil {
			s.top = s.parse(text)
		}
		return s.top
	}
	if s.inner[text] == nil {
		s.innerBytes += len(text)
		if s.innerBytes > 2*maxNestedBytes { // as written, and as expanded
			panic(abort{ErrTooMuchNested})
		}
		if s.inner == nil {
			s.inner = map[string]*tree{}
		}
		s.inner[text] = s.parse(text)
	}
	return s.inner[text]
}

func (s *Script) parse(text string) *tree {
	// The parser rejects invalid UTF-8, which a shell accepts.
	stmts, source := s.parser.parse(strings.ToValidUTF8(text, "\ufffd"))
	return &tree{stmts, source}
}
