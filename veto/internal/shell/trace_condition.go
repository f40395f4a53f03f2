package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A Truth is an answer that may be unknown. The lesser of two is their "and", and the greater their "or".
type Truth uint8

// The answers.
const (
	No Truth = iota
	Maybe
	Yes
)

// TruthOf returns Yes or No.
func TruthOf(holds bool) Truth {
	if holds {
		return Yes
	}
	return No
}

// Not returns the opposite, which for Maybe is Maybe.
func (a Truth) Not() Truth { return Yes - a }

func (a Truth) outcome(in state) (out outcome) {
	if a != No {
		out.succeeded = []state{in}
	}
	if a != Yes {
		out.failed = []state{in}
	}
	return out
}

// test decides the comparisons with which scripts keep a delete from the wrong folder.
func (t *tracer) test(step Step) Truth {
	args := step.Args
	if step.Program == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	switch {
	case strings.Contains(argv.Join(args), argv.Dynamic):
	case len(args) == 2 && (args[0] == "-n" || args[0] == "-z"):
		return TruthOf((args[1] == "") == (args[0] == "-z"))
	case len(args) == 2 && args[0] == "-d" && args[1] == "":
		return No
	case len(args) == 3 && (args[1] == "=" || args[1] == "=="):
		return TruthOf(args[0] == args[2])
	case len(args) == 3 && args[1] == "!=":
		return TruthOf(args[0] != args[2])
	}
	return Maybe
}

func (t *tracer) testClause(c *syntax.TestClause, in state) outcome {
	return t.testExpression(c.X, in).outcome(in)
}

func (t *tracer) testExpression(expression syntax.TestExpr, in state) Truth {
	switch e := expression.(type) {
	case *syntax.UnaryTest:
		if word, ok := e.X.(*syntax.Word); ok {
			return t.test(Step{Args: []argv.Word{argv.Word(e.Op.String()), argv.Word(t.join(word, in))}})
		}
	case *syntax.BinaryTest:
		subject, _ := e.X.(*syntax.Word)
		pattern, _ := e.Y.(*syntax.Word)
		switch e.Op {
		case syntax.AndTest:
			return min(t.testExpression(e.X, in), t.testExpression(e.Y, in))
		case syntax.OrTest:
			return max(t.testExpression(e.X, in), t.testExpression(e.Y, in))
		case syntax.TsMatch, syntax.TsMatchShort:
			return t.matches(t.join(subject, in), pattern, in)
		case syntax.TsNoMatch:
			return t.matches(t.join(subject, in), pattern, in).Not()
		default:
		}
	}
	t.substitutions(expression, in)
	return Maybe
}

// matches reports whether text matches a pattern, as in a case clause.
func (t *tracer) matches(text string, word *syntax.Word, in state) Truth {
	pattern := t.pattern(word, in)
	if !argv.Word(text + pattern).IsLiteral() {
		return Maybe
	}
	return TruthOf(Matcher(pattern, 0)(text))
}
