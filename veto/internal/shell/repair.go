package shell

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// repair rewrites text that Bash may accept although the parser failed with err.
func repair(text string, err error) (string, bool) {
	// Bash takes the end of the text for a heredoc's missing delimiter.
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		if quoted, ok := strings.CutPrefix(parseErr.Text, "unclosed here-document "); ok {
			delimiter, err := strconv.Unquote(quoted)
			return text + "\n" + delimiter + "\n", err == nil
		}
	}
	// Where "((" opens no arithmetic, Bash reads two subshells.
	return strings.ReplaceAll(text, "((", "( ("), strings.Contains(text, "((")
}

// endComments blanks out each backslash that ends a comment. The parser would
// continue the command on the next line, which Bash does not.
func (p parser) endComments(text string) string {
	if !strings.Contains(text, "\\\n") || !strings.Contains(text, "#") {
		return text
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(p.reader(text), "")
	if err != nil {
		return text // the caller meets the error again
	}
	repaired := []byte(text)
	for _, offset := range continuedComments(file) {
		line := repaired[min(offset, uint(len(repaired))):]
		if end := slices.Index(line, '\n'); end > 0 && line[end-1] == '\\' {
			line[end-1] = ' '
		}
	}
	return string(repaired)
}

// continuedComments returns where the comments that end in a backslash start.
func continuedComments(file *syntax.File) []uint {
	// A chain is a tree as deep as it is long, so deep nodes wait for a walk of their own.
	const maxWalkDepth = 1000
	var offsets []uint
	pending := []syntax.Node{file}
	depth := 0
	visit := func(node syntax.Node) bool {
		if node == nil { // the walk leaves a node
			depth--
			return true
		}
		if depth == maxWalkDepth {
			pending = append(pending, node)
			return false
		}
		if c, ok := node.(*syntax.Comment); ok && strings.HasSuffix(c.Text, "\\\n") {
			offsets = append(offsets, c.Hash.Offset())
		}
		depth++
		return true
	}
	for len(pending) > 0 { // to which visit adds
		next := pending[0]
		pending = pending[1:]
		syntax.Walk(next, visit)
	}
	return offsets
}
