package shell

import (
	"errors"
	"math"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// windowSize is how much of a long script is parsed at a time. A syntax
	// tree takes up to 200 times the memory of its text.
	windowSize = 128 << 10

	// cutAttempts is how many separators are tried before the window is doubled.
	cutAttempts = 3
)

// cutWindow parses the start of a long script, up to the end of some
// command. It returns those statements, and a script that stands for the rest.
// Where one command fills the window, it returns only a script in which that is
// folded. It fails if the script is short or allows neither.
func cutWindow(text string, f *folds) (stmts []*syntax.Stmt, rest string, ok bool) {
	for size := windowSize; size < len(text); size *= 2 {
		cut := size
		for range cutAttempts {
			cut = lastSeparator(text[:cut])
			if cut < size/2 {
				break
			}
			if !separates(text[:cut], text[cut:]) {
				continue
			}
			// Only the parser knows whether that separator is in a string, a
			// comment or a heredoc. It is told to close whatever is left open.
			stmts, err := statements(syntax.NewParser(syntax.RecoverErrors(math.MaxInt)), text[:cut])
			if errors.Is(err, tooDeepError{}) {
				return nil, "", false
			}
			if err != nil {
				continue
			}
			if opening, ok := reopen(stmts, cut); ok && len(opening) < cut/2 {
				return stmts, opening + text[cut:], true
			}
		}
		if folded, ok := f.fold(text, size); ok {
			return nil, folded, true
		}
	}
	return nil, "", false
}

// lastSeparator returns where the last run of command separators in text
// begins, with the blanks before it.
func lastSeparator(text string) int {
	const separators = ";&|\n"
	return len(strings.TrimRight(text[:strings.LastIndexAny(text, separators)+1], separators+" \t\r"))
}

// reopen returns text that opens the constructs which are still open at the
// end of stmts, and ends in a command that does nothing. It fails unless a
// command ends exactly at the cut.
func reopen(stmts []*syntax.Stmt, cut int) (string, bool) {
	var opening strings.Builder
	for len(stmts) > 0 {
		last := stmts[len(stmts)-1]
		var open string
		open, stmts = openBody(last)
		if len(stmts) == 0 {
			return opening.String() + ":", last.End().IsValid() && int(last.End().Offset()) == cut
		}
		if strings.HasSuffix(open, "`") && strings.Contains(opening.String(), "`") {
			break // a second backquote would close the first
		}
		opening.WriteString(open)
	}
	return "", false
}

// openBody returns the statements that s ends in, unless they are closed, and
// text that opens such a construct.
func openBody(s *syntax.Stmt) (open string, body []*syntax.Stmt) {
	switch c := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		return "", []*syntax.Stmt{c.Y}
	case *syntax.FuncDecl:
		return "", []*syntax.Stmt{c.Body}
	case *syntax.Block:
		return "{ ", ifOpen(c.Rbrace, c.Stmts)
	case *syntax.Subshell:
		return "( ", ifOpen(c.Rparen, c.Stmts)
	case *syntax.WhileClause:
		return "while :; do ", ifOpen(c.DonePos, c.Do)
	case *syntax.ForClause:
		return "while :; do ", ifOpen(c.DonePos, c.Do)
	case *syntax.IfClause:
		for c.Else != nil {
			c = c.Else
		}
		return "if :; then ", ifOpen(c.FiPos, c.Then)
	case *syntax.CallExpr:
		return openSubstitution(c)
	case *syntax.CaseClause:
		if len(c.Items) > 0 {
			return "case a in a) ", ifOpen(c.Esac, c.Items[len(c.Items)-1].Stmts)
		}
	}
	return "", nil
}

func ifOpen(closer syntax.Pos, body []*syntax.Stmt) []*syntax.Stmt {
	if closer.IsRecovered() {
		return body
	}
	return nil
}

// openSubstitution returns the unclosed substitution that call ends in, if any,
// as the text that opens it and its body.
func openSubstitution(call *syntax.CallExpr) (open string, body []*syntax.Stmt) {
	var parts []syntax.WordPart
	if n := len(call.Args); n > 0 {
		parts = call.Args[n-1].Parts
	} else if n := len(call.Assigns); n > 0 && call.Assigns[n-1].Value != nil {
		parts = call.Assigns[n-1].Value.Parts
	}
	for open = ": "; len(parts) > 0; {
		last := parts[len(parts)-1]
		parts = nil
		if quoted, ok := last.(*syntax.DblQuoted); ok {
			open, parts = open+`"`, quoted.Parts
		} else if subst, ok := last.(*syntax.CmdSubst); ok {
			if subst.Backquotes {
				return open + "`", ifOpen(subst.Right, subst.Stmts)
			}
			return open + "$( ", ifOpen(subst.Right, subst.Stmts)
		}
	}
	return "", nil
}

// separates reports whether the commands round a separator can be judged apart.
// They cannot if it is escaped, starts a redirection, or may pipe into a shell.
func separates(before, after string) bool {
	const lookahead = 256
	after = strings.TrimLeft(after, " \t")
	if strings.HasSuffix(before, `\`) || strings.HasPrefix(after, "&>") {
		return false
	}
	stage, piped := strings.CutPrefix(after[:min(len(after), lookahead)], "|")
	stage, _, _ = strings.Cut(stage, "|")
	return !piped || !strings.Contains(stage, "sh")
}
