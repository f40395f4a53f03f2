package shell

import (
	"io"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// A parser parses Bash, and aborts at the limits of depth and time.
type parser struct {
	bash     *syntax.Parser
	deadline time.Time
}

func (p parser) reader(text string) io.Reader {
	return &guardedReader{text: strings.NewReader(text), deadline: p.deadline}
}

// parse returns the statements of text that a shell would run, and the text
// that their positions refer to.
func (p parser) parse(text string) ([]*syntax.Stmt, string) {
	text = p.endComments(text)
	stmts, err := p.statements(text)
	if err == nil {
		return stmts, text
	}
	masked, source := p.mask(text)
	if masked != text {
		masked = p.endComments(masked)
		stmts, err = p.statements(masked)
		if err == nil {
			return stmts, source
		}
	}
	if repaired, ok := repair(masked, err); ok {
		stmts, err = p.statements(repaired)
		positionsKept := strings.HasPrefix(repaired, masked)
		switch {
		case err == nil && positionsKept:
			return stmts, source
		case err == nil:
			return stmts, repaired
		}
	}
	return p.completeLines(masked), source
}

// statements returns the statements of text, or its first syntax error.
func (p parser) statements(text string) ([]*syntax.Stmt, error) {
	file, err := p.bash.Parse(p.reader(text), "")
	if err != nil {
		return nil, err
	}
	return file.Stmts, nil
}

// completeLines returns the statements on the lines before a syntax error. A
// shell reads a whole line before it runs any of it.
func (p parser) completeLines(text string) []*syntax.Stmt {
	var stmts []*syntax.Stmt
	failed := false
	// The sequence ends by itself after an error, and panics if it is left early.
	for line, err := range p.bash.InteractiveSeq(p.reader(text)) {
		failed = failed || err != nil
		if !failed && !p.bash.Incomplete() {
			stmts = append(stmts, line...)
		}
	}
	return stmts
}

// sourceOf returns a node as it is written in text. Positions inside backquotes are approximate.
func sourceOf(node syntax.Node, text string) string {
	end := min(int(node.End().Offset()), len(text))
	return text[min(int(node.Pos().Offset()), end):end]
}
