package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

const (
	// maxRounds is the length of the longest loop that is followed item by item.
	maxRounds = 500

	// maxSteps is the number of statements after which no more loops are.
	maxSteps = 10_000
)

// A Start is the setting in which a script starts.
type Start struct {
	Dir, Home string
	Getenv    func(string) string // may be nil
	Disk      *Disk
	// UnsetIsEmpty takes a variable that nothing sets for empty, as the shell does unless its start-up files set it.
	UnsetIsEmpty bool
}

// An Observer is told what a traced script would do.
type Observer interface {
	Run(step Step)
	// Redirect reports a file that the shell opens. The step has no program.
	Redirect(step Step, mode OpenMode, file argv.Word)
}

// A tracer simulates a script. Unlike a walker it expands words, keeps
// variables, repeats loops and calls functions. Where it cannot tell which way
// the script goes, it goes both ways, with one state for each.
type tracer struct {
	Start
	script   *Script
	observer Observer

	text      string // what the current tree was parsed from
	depth     int
	steps     int
	functions map[string]*function
	locals    []string // the variables that the current function has declared
	jumped    []state  // after break, continue or return, until the loop or function takes them

	stdin  string // the input of the current command, with Dynamic for what is unknown
	stdout string // the output of the last one

	words provenance

	written map[string]string // the texts of files, by path
	running []string          // those of them that are being traced
}

// An outcome holds the states in which a statement may end, by its exit status.
type outcome struct{ succeeded, failed []state }

func either(states ...state) outcome { return outcome{states, states} }

func (o outcome) all() []state { return union(o.succeeded, o.failed) }

func (o outcome) or(other outcome) outcome {
	return outcome{union(o.succeeded, other.succeeded), union(o.failed, other.failed)}
}

// Trace tells observer of each command that the script may run, with its words
// expanded. It parses nothing again that [Script.Walk] has parsed.
func (s *Script) Trace(start Start, observer Observer) error {
	_, err := s.trace(start, observer)
	return err
}

// LastFolder returns the folder that the script ends in if it succeeds, or [argv.Dynamic].
func (s *Script) LastFolder(start Start) (dir string) {
	out, err := s.trace(start, noObserver{})
	if err != nil || len(out.succeeded) == 0 {
		return argv.Dynamic
	}
	return out.succeeded[0][dirKey]
}

type noObserver struct{}

func (noObserver) Run(Step)                           {}
func (noObserver) Redirect(Step, OpenMode, argv.Word) {}

func (s *Script) trace(start Start, observer Observer) (out outcome, err error) {
	if len(s.text) > MaxScript {
		return out, ErrTooLong
	}
	defer recoverAbort(&err)
	t := tracer{Start: start, script: s, observer: observer, stdin: argv.Dynamic, functions: map[string]*function{}}
	return t.nested(s.text, state{dirKey: start.Dir, "HOME": start.Home}), nil
}

// nested traces a script in the shell whose state is given.
func (t *tracer) nested(text string, in state) outcome {
	parsed := t.script.tree(text)
	return t.descend(parsed.source, func() outcome { return t.list(parsed.stmts, []state{in}) })
}

// descend traces statements that were parsed from another text.
func (t *tracer) descend(source string, trace func() outcome) outcome {
	if t.depth > maxDepth {
		panic(abort{ErrTooDeep})
	}
	outer := t.text
	t.text = source
	t.depth++
	out := trace()
	t.depth--
	t.text = outer
	return out
}

func (t *tracer) list(stmts []*syntax.Stmt, in []state) outcome {
	out := outcome{succeeded: in}
	for _, s := range stmts {
		out = t.statement(s, out.all())
		_, isList := s.Cmd.(*syntax.BinaryCmd)
		if !isList && !s.Negated && len(stmts) > 1 {
			out.failed = slices.DeleteFunc(slices.Clone(out.failed), func(st state) bool { return st.has(errexit) })
		}
	}
	return out
}

// subshell traces statements whose changes do not outlast them.
func (t *tracer) subshell(stmts []*syntax.Stmt, in state) outcome {
	jumped := t.jumped
	t.list(stmts, []state{in})
	t.jumped = jumped
	return either(in)
}

func (t *tracer) statement(s *syntax.Stmt, in []state) (out outcome) {
	if s == nil {
		return either(in...)
	}
	for _, st := range in {
		abortAfter(t.script.parser.deadline)
		t.steps++
		stdin := t.stdin
		file := t.redirect(s, st)
		result := t.command(s.Cmd, st)
		t.stdin = stdin
		if !hasOneOutput(s.Cmd) {
			t.stdout = argv.Dynamic
		}
		t.noteWritten(st[dirKey], file, t.stdout)
		if len(in) > 1 || slices.ContainsFunc(s.Redirs, divertsOutput) {
			t.stdout = argv.Dynamic
		}
		switch {
		case s.Background:
			result = either(st)
		case s.Negated:
			result = outcome{succeeded: result.failed, failed: result.succeeded}
		}
		out = out.or(result)
	}
	return out
}

// hasOneOutput reports whether all that a command prints comes from its last program.
func hasOneOutput(cmd syntax.Command) bool {
	binary, isBinary := cmd.(*syntax.BinaryCmd)
	_, isSimple := cmd.(*syntax.CallExpr)
	return isSimple || isBinary && isPipe(binary)
}

func (t *tracer) command(cmd syntax.Command, in state) outcome {
	switch c := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return t.call(c, in)
	case *syntax.BinaryCmd:
		if isPipe(c) {
			return t.pipeline(links(c), in)
		}
		return t.andOr(links(c), in)
	case *syntax.Block:
		return t.list(c.Stmts, []state{in})
	case *syntax.Subshell:
		return t.subshell(c.Stmts, in)
	case *syntax.IfClause:
		return t.ifClause(c, in)
	case *syntax.WhileClause:
		return t.whileLoop(c, in)
	case *syntax.ForClause:
		return t.forLoop(c, in)
	case *syntax.CaseClause:
		return t.caseClause(c, in)
	case *syntax.TestClause:
		return t.testClause(c, in)
	case *syntax.FuncDecl:
		if c.Name != nil {
			t.functions[c.Name.Value] = &function{body: c.Body, source: t.text}
		}
	case *syntax.TimeClause:
		return t.statement(c.Stmt, []state{in})
	case *syntax.CoprocClause:
		return t.subshell([]*syntax.Stmt{c.Stmt}, in)
	case *syntax.DeclClause:
		return either(t.declare(c, in))
	default: // arithmetic
		t.substitutions(c, in)
		return either(in.withoutNumbers())
	}
	return either(in)
}

func (t *tracer) substitutions(node syntax.Node, in state) {
	eachSubstitution(node, func(stmts []*syntax.Stmt) { t.subshell(stmts, in) })
}

func (t *tracer) pipeline(links []*syntax.BinaryCmd, in state) outcome {
	t.subshell([]*syntax.Stmt{links[0].X}, in)
	for _, link := range links {
		t.stdin = t.stdout
		t.subshell([]*syntax.Stmt{link.Y}, in)
	}
	return either(in)
}

func (t *tracer) andOr(links []*syntax.BinaryCmd, in state) outcome {
	out := t.statement(links[0].X, []state{in})
	for _, link := range links {
		if link.Op == syntax.AndStmt {
			out = t.statement(link.Y, out.succeeded).or(outcome{failed: out.failed})
		} else {
			out = t.statement(link.Y, out.failed).or(outcome{succeeded: out.succeeded})
		}
	}
	return out
}

func (t *tracer) ifClause(c *syntax.IfClause, in state) (out outcome) {
	remaining := []state{in}
	for ; c != nil; c = c.Else {
		condition := t.list(c.Cond, remaining)
		out = out.or(t.list(c.Then, condition.succeeded))
		remaining = condition.failed
	}
	return out.or(outcome{succeeded: remaining})
}

func (t *tracer) caseClause(c *syntax.CaseClause, in state) outcome {
	subject := t.join(c.Word, in)
	var out outcome
	fallsThrough := false
	for _, item := range c.Items {
		matches := No
		for _, pattern := range item.Patterns {
			matches = max(matches, t.matches(subject, pattern, in))
		}
		if matches == No && !fallsThrough {
			continue
		}
		out = out.or(t.list(item.Stmts, []state{in}))
		fallsThrough = item.Op != syntax.Break
		if matches == Yes && !fallsThrough {
			return out
		}
	}
	return out.or(outcome{succeeded: []state{in}})
}

// round traces a loop's body once, and returns the states that it may leave.
func (t *tracer) round(body []*syntax.Stmt, in []state) []state {
	outer := t.jumped
	t.jumped = nil
	after := union(t.list(body, in).all(), t.jumped)
	t.jumped = outer
	return after
}

// whileLoop goes round a second time if the first changed anything, so that a counter is seen to be unknown.
func (t *tracer) whileLoop(c *syntax.WhileClause, in state) outcome {
	states := []state{in}
	for range 2 {
		condition := t.list(c.Cond, states)
		enters, leaves := condition.succeeded, condition.failed
		if c.Until {
			enters, leaves = leaves, enters
		}
		after := t.round(c.Do, enters)
		states = union(after, leaves)
		if len(union(enters, after)) == len(enters) || t.steps > maxSteps {
			break
		}
	}
	return either(states...)
}

func (t *tracer) forLoop(c *syntax.ForClause, in state) outcome {
	loop, overWords := c.Loop.(*syntax.WordIter)
	if !overWords {
		t.substitutions(c.Loop, in)
		return either(t.round(c.Do, []state{in.withoutNumbers()})...)
	}
	items := in.arguments()
	if loop.InPos.IsValid() {
		items = t.fields(loop.Items, in)
	}
	states := []state{in}
	for i, item := range items {
		isCutShort := i == maxRounds || t.steps > maxSteps
		if isCutShort {
			item = t.anyOf(items[i:], in)
		}
		for j, st := range states {
			states[j] = st.with(loop.Name.Value, string(item))
		}
		states = slices.Clone(t.round(c.Do, states))
		if isCutShort {
			break
		}
	}
	return either(states...)
}

func (t *tracer) source(node syntax.Node) string {
	return strings.TrimRight(sourceOf(node, t.text), "; ")
}
