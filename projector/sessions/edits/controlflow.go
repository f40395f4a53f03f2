package edits

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A controlFlow is what a script does around one of its commands.
type controlFlow struct {
	// conditional says that the script can succeed without running the command.
	conditional bool
	// statusIgnored says that the script can succeed though the command fails.
	statusIgnored bool
	// piped says that another command takes its output.
	piped bool
}

// controlFlowAround returns that of the first command in a script that is written as source.
// It is zero where that cannot be told.
func controlFlowAround(script, source string) (flow controlFlow) {
	const maxScript = 64 << 10
	before, after, found := strings.Cut(script, source)
	hasControlFlow := strings.ContainsAny(strings.TrimSpace(before+after), ";|\n") // which spares most scripts the parser
	if !found || !hasControlFlow || len(script) > maxScript {
		return flow
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return flow
	}
	offset := uint(len(before))
	holds := func(s *syntax.Stmt) bool { return s.Pos().Offset() <= offset && offset < s.End().Offset() }
	visitList := func(list []*syntax.Stmt) {
		i := slices.IndexFunc(list, holds)
		flow.statusIgnored = flow.statusIgnored || 0 <= i && i < len(list)-1
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			return holds(node)
		case *syntax.File:
			visitList(node.Stmts)
		case *syntax.Block:
			visitList(node.Stmts)
		case *syntax.Subshell:
			visitList(node.Stmts)
		case *syntax.BinaryCmd:
			flow.addOperator(node.Op, holds(node.X))
		case *syntax.IfClause:
			flow.statusIgnored = true
			flow.conditional = flow.conditional || slices.ContainsFunc(node.Then, holds)
		case *syntax.CaseClause:
			flow.conditional = true
		case *syntax.ForClause, *syntax.WhileClause:
			flow.statusIgnored = true
		}
		return true
	})
	return flow
}

func (f *controlFlow) addOperator(op syntax.BinCmdOperator, commandIsOnLeft bool) {
	switch {
	case op == syntax.AndStmt:
	case commandIsOnLeft:
		f.statusIgnored = true
		f.piped = f.piped || op != syntax.OrStmt
	case op == syntax.OrStmt:
		f.conditional = true
	}
}
