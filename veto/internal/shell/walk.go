package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A walker goes through syntax trees. It loops wherever the parser does, so its
// recursion is bounded by the parser's.
type walker struct {
	of       *Script
	visit    func(Command) bool
	done     bool
	appended bool // a command so far has appended to a file

	text        string // what the current tree was parsed from
	depth       int    // scripts open inside the outermost
	nestedBytes int    // the size of all the nested scripts so far
}

func (w *walker) script(text string, scope *Scope) {
	parsed := w.of.tree(text)
	outer := w.text
	w.text = parsed.source
	w.list(parsed.stmts, scope)
	w.text = outer
}

func (w *walker) list(stmts []*syntax.Stmt, scope *Scope) {
	for _, s := range stmts {
		w.statement(s, nil, scope)
	}
}

// subshell walks statements whose changes of directory do not outlast them.
func (w *walker) subshell(stmts []*syntax.Stmt, scope Scope) {
	w.list(stmts, &scope)
}

// branch walks statements that may or may not run.
func (w *walker) branch(stmts []*syntax.Stmt, scope *Scope) {
	before := scope.Dir
	w.list(stmts, scope)
	if scope.Dir != before {
		scope.Dir = Dir{Unknown: true}
	}
}

// statement walks s. The statement that is piped into it, if any, is upstream.
func (w *walker) statement(s, upstream *syntax.Stmt, scope *Scope) {
	if s == nil || w.done {
		return
	}
	if s.Background {
		own := *scope
		scope = &own
	}
	for _, r := range s.Redirs {
		w.substitutions(r, *scope)
		if mode, opensFile := openMode(r); opensFile {
			w.of.MayDestroy = w.of.MayDestroy || mode == Truncates || mode == Updates
			w.appended = w.appended || mode == Appends
		}
	}
	switch c := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		w.substitutions(c, *scope)
		w.call(c, input{stmt: s, upstream: upstream}, scope)
	case *syntax.BinaryCmd:
		w.chain(links(c), scope)
	case *syntax.Block:
		w.list(c.Stmts, scope)
	case *syntax.Subshell:
		w.subshell(c.Stmts, *scope)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			w.list(c.Cond, scope)
			w.branch(c.Then, scope)
		}
	case *syntax.WhileClause:
		w.list(c.Cond, scope)
		w.branch(c.Do, scope)
	case *syntax.ForClause:
		w.substitutions(c.Loop, *scope)
		w.branch(c.Do, scope)
	case *syntax.CaseClause:
		w.substitutions(c.Word, *scope)
		for _, item := range c.Items {
			for _, pattern := range item.Patterns {
				w.substitutions(pattern, *scope)
			}
			w.branch(item.Stmts, scope)
		}
	case *syntax.FuncDecl:
		w.function(c, scope)
	case *syntax.TimeClause:
		dropOptionsEnd(c.Stmt)
		w.statement(c.Stmt, upstream, scope)
	case *syntax.CoprocClause:
		w.subshell([]*syntax.Stmt{c.Stmt}, *scope)
	case *syntax.DeclClause:
		w.substitutions(c, *scope)
		scope.Env |= assign(scope.Env, c.Args) & OtherRepository
	default:
		w.substitutions(c, *scope)
	}
}

// dropOptionsEnd removes the "--" of "time -- command", which the parser takes
// for the program.
func dropOptionsEnd(timed *syntax.Stmt) {
	if timed == nil {
		return
	}
	if call, ok := timed.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "--" {
		call.Args = call.Args[1:]
	}
}

// function walks a body that may be called from any directory, at any later point.
func (w *walker) function(f *syntax.FuncDecl, scope *Scope) {
	// The path tells this unknown directory from the one that any cd leads to.
	start := Dir{Path: ".", Unknown: true}
	inner := Scope{Dir: start, Env: scope.Env}
	w.statement(f.Body, nil, &inner)
	if inner.Dir != start {
		scope.Dir = Dir{Unknown: true}
	}
}

// links flattens a pipeline or an and-or list, which is a tree as deep as it is long.
func links(last *syntax.BinaryCmd) []*syntax.BinaryCmd {
	links := []*syntax.BinaryCmd{last}
	for {
		previous, ok := links[len(links)-1].X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(previous) != isPipe(last) {
			break
		}
		links = append(links, previous)
	}
	slices.Reverse(links)
	return links
}

// chain walks a pipeline or an and-or list.
func (w *walker) chain(links []*syntax.BinaryCmd, scope *Scope) {
	if isPipe(links[0]) {
		upstream, stage := links[0].X, *scope
		w.statement(upstream, nil, &stage)
		for _, link := range links {
			stage = *scope
			w.statement(link.Y, upstream, &stage)
			upstream = link.Y
		}
		return
	}
	w.statement(links[0].X, nil, scope)
	for _, link := range links {
		if link.Op == syntax.OrStmt {
			w.branch([]*syntax.Stmt{link.Y}, scope)
		} else {
			w.statement(link.Y, nil, scope)
		}
	}
}

func isPipe(c *syntax.BinaryCmd) bool {
	return c.Op == syntax.Pipe || c.Op == syntax.PipeAll
}

// substitutions walks the command and process substitutions under node.
func (w *walker) substitutions(node syntax.Node, scope Scope) {
	eachSubstitution(node, func(stmts []*syntax.Stmt) { w.subshell(stmts, scope) })
}

func eachSubstitution(node syntax.Node, visit func([]*syntax.Stmt)) {
	for pending := []syntax.Node{node}; len(pending) > 0; {
		node, pending = pending[len(pending)-1], pending[:len(pending)-1]
		syntax.Walk(node, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.CmdSubst:
				visit(n.Stmts)
			case *syntax.ProcSubst:
				visit(n.Stmts)
			case *syntax.BinaryArithm:
				// A long sum is a deep tree too.
				pending = append(pending, n.X, n.Y)
			default:
				return true
			}
			return false
		})
	}
}
