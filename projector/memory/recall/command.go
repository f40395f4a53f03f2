package recall

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MaxCommand is the size of the longest command that is parsed. It also bounds the parser's recursion.
const MaxCommand = 4 << 10

// A Step is one program that a shell call runs. Its words are as written, less needless quotes.
type Step struct {
	// Dir is where the call's own cd commands have led, or "".
	Dir string
	// Setup are the earlier commands that prepare the environment, such as "source .venv/bin/activate".
	Setup []string
	// Vars are the NAME=value words that the call sets for it.
	Vars []string
	// Args start with the program.
	Args []string
	// Timeout is the "timeout DURATION" that was written before them, if any.
	Timeout []string

	// Heredoc says that it reads a here-document.
	Heredoc bool
	// OutputFiles are those that it is redirected to.
	OutputFiles []string

	evidence evidence
}

// Program returns the name of the step's program, without a folder.
func (s *Step) Program() string {
	name := s.Args[0][strings.LastIndexAny(s.Args[0], `/\`)+1:]
	return strings.TrimSuffix(strings.ToLower(name), ".exe")
}

// WithTimeout returns the step as it was written, for a machine that has no timeout program.
func (s *Step) WithTimeout() Step {
	written := *s
	written.Args, written.Timeout = slices.Concat(s.Timeout, s.Args), nil
	return written
}

// ShowsResult reports whether the step has worked if its call shows no failure.
func (s *Step) ShowsResult() bool { return s.evidence != filteredOutput }

// evidence says what a call's result tells of one step.
type evidence int

const (
	exitStatus     evidence = iota // the call's status is the step's
	outputOnly                     // a pipe or a later command hides its status
	filteredOutput                 // and its errors may be hidden too
)

// Steps returns the programs that a command runs, without what only wraps them: cd,
// export, env, time, timeout and "bash -c". It reports false if the command cannot be read.
func Steps(command string) (steps []Step, ok bool) {
	var r stepReader
	ok = r.script(command, exitStatus)
	return r.steps, ok
}

type stepReader struct {
	source string
	state  Step // what earlier commands have set
	steps  []Step
}

func (r *stepReader) script(source string, ev evidence) bool {
	if len(source) > MaxCommand {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return false
	}
	outer := r.source
	r.source = source
	r.list(file.Stmts, ev)
	r.source = outer
	return true
}

func (r *stepReader) list(stmts []*syntax.Stmt, ev evidence) {
	for i, stmt := range stmts {
		if i < len(stmts)-1 {
			r.statement(stmt, max(ev, outputOnly))
		} else {
			r.statement(stmt, ev)
		}
	}
}

func (r *stepReader) statement(stmt *syntax.Stmt, ev evidence) {
	if stmt.Background || stmt.Negated {
		ev = filteredOutput
	}
	first := len(r.steps)
	r.command(stmt.Cmd, ev)
	for i := first; i < len(r.steps); i++ {
		r.redirect(&r.steps[i], stmt.Redirs)
	}
}

func (r *stepReader) command(cmd syntax.Command, ev evidence) {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		r.call(cmd, ev)
	case *syntax.DeclClause:
		r.state.Vars = slices.Concat(r.state.Vars, r.assignments(cmd.Args))
	case *syntax.BinaryCmd:
		r.binary(cmd, ev)
	case *syntax.Block:
		r.list(cmd.Stmts, ev)
	case *syntax.Subshell:
		outer := r.state
		r.list(cmd.Stmts, ev)
		r.state = outer
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			r.statement(cmd.Stmt, ev)
		}
	default: // a loop or a condition, whose commands may not have run
		syntax.Walk(cmd, func(node syntax.Node) bool {
			stmt, isStatement := node.(*syntax.Stmt)
			if isStatement {
				r.statement(stmt, filteredOutput)
			}
			return !isStatement
		})
	}
}

func (r *stepReader) binary(cmd *syntax.BinaryCmd, ev evidence) {
	switch cmd.Op {
	case syntax.AndStmt:
		r.statement(cmd.X, ev)
	case syntax.OrStmt:
		ev = filteredOutput
		r.statement(cmd.X, ev)
	default: // a pipe
		if passesErrorsOn(cmd.Y) {
			r.statement(cmd.X, max(ev, outputOnly))
		} else {
			r.statement(cmd.X, filteredOutput)
		}
	}
	r.statement(cmd.Y, ev)
}

// passesErrorsOn reports whether the right side of a pipe at most shortens its input.
func passesErrorsOn(stmt *syntax.Stmt) bool {
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	return isCall && len(call.Args) > 0 && slices.Contains([]string{"cat", "head", "tail", "tee"}, call.Args[0].Lit())
}

func (r *stepReader) call(call *syntax.CallExpr, ev evidence) {
	step := r.state
	step.Vars, step.evidence = slices.Concat(step.Vars, r.assignments(call.Assigns)), ev
	for _, word := range call.Args {
		step.Args = append(step.Args, r.word(word))
	}
	step.dropWrappers()
	switch args := step.Args; {
	case len(args) == 0:
		r.state.Vars = step.Vars
	case args[0] == "cd" || args[0] == "pushd":
		r.state.Dir = JoinDir(step.Dir, strings.Trim(args[len(args)-1], `"'`))
	case args[0] == "set":
	case isSetup(args):
		r.state.Setup = slices.Concat(step.Setup, []string{strings.Join(args, " ")})
	case step.isShellScript():
		outer := r.state
		r.state.Vars = step.Vars
		r.script(args[2][1:len(args[2])-1], ev)
		r.state = outer
	default:
		r.steps = append(r.steps, step)
	}
}

func (s *Step) dropWrappers() {
	for len(s.Args) > 1 {
		switch first, second := s.Args[0], s.Args[1]; {
		case first == "env" && !strings.HasPrefix(second, "-"):
			s.Args = s.Args[1:]
		case IsAssignment(first):
			s.Vars, s.Args = append(s.Vars, first), s.Args[1:]
		case first == "timeout" && !strings.HasPrefix(second, "-"):
			s.Timeout, s.Args = s.Args[:2], s.Args[2:]
		case len(s.Args) == 3 && s.isShell() && !strings.ContainsAny(s.Args[2], `"'`):
			s.Args = s.Args[2:]
		default:
			return
		}
	}
}

func (s *Step) isShell() bool {
	return slices.Contains([]string{"bash", "sh", "zsh"}, s.Program()) && (s.Args[1] == "-c" || s.Args[1] == "-lc")
}

// isShellScript reports whether the step hands a shell a script that is one quoted string, with no escapes.
func (s *Step) isShellScript() bool {
	if len(s.Args) != 3 || !s.isShell() {
		return false
	}
	script := s.Args[2]
	quote := script[:1]
	isQuoted := quote == `'` || quote == `"`
	return isQuoted && strings.Count(script, quote) == 2 && strings.HasSuffix(script, quote)
}

func isSetup(args []string) bool {
	if len(args) < 2 {
		return false
	}
	sourcesFile := args[0] == "source" || args[0] == "."
	picksNode := args[0] == "nvm" && args[1] == "use"
	return sourcesFile || picksNode || args[1] == "activate"
}

// IsAssignment reports whether a word is NAME=value.
func IsAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && syntax.ValidName(name)
}

// JoinDir returns the folder that cd leads to from another, with forward slashes.
func JoinDir(from, to string) string {
	from, to = strings.ReplaceAll(from, `\`, "/"), strings.ReplaceAll(to, `\`, "/")
	isAbsolute := strings.IndexAny(to, "/~$") == 0 || strings.Index(to, ":") == 1
	if isAbsolute {
		return path.Clean(to)
	}
	return path.Join(from, to)
}

func (r *stepReader) redirect(step *Step, redirects []*syntax.Redirect) {
	for _, redirect := range redirects {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			step.Heredoc = true
		case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
			step.OutputFiles = append(step.OutputFiles, r.word(redirect.Word))
			if step.evidence == outputOnly {
				step.evidence = filteredOutput
			}
		default:
		}
	}
}

func (r *stepReader) assignments(assigns []*syntax.Assign) (words []string) {
	for _, assign := range assigns {
		if assign.Name != nil && !assign.Naked {
			words = append(words, r.word(assign))
		}
	}
	return words
}

// word returns a word as written, without its quotes if they change nothing.
func (r *stepReader) word(node syntax.Node) string {
	text := r.source[node.Pos().Offset():node.End().Offset()]
	bare := strings.ReplaceAll(strings.ReplaceAll(text, `"`, ""), `'`, "")
	if bare == "" || strings.ContainsAny(bare, " \t\n$`\\*?[]{}()<>|&;#~!") {
		return text
	}
	return bare
}
