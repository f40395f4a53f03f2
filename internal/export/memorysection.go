package export

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/hookledger/hookledger/internal/textio"
)

// The lines between which a file has a project's memories.
const (
	sectionBegin = "<!-- hookledger memory: begin -->"
	sectionEnd   = "<!-- hookledger memory: end -->"
)

// A section is the place of the memories among a file's lines.
type section struct {
	begin, end int // the indexes of the two markers
	// inCode tells, for each line of the file, whether it is in a fenced code block.
	inCode []bool
}

// ensureSection finds a file's section, and appends an empty one if it has none.
func ensureSection(file *textio.File) (section, error) {
	found, err := findSection(file.Lines)
	if !errors.Is(err, errNoSection) {
		return found, err
	}
	if len(file.Lines) > 0 && file.Lines[len(file.Lines)-1].Text != "" {
		file.Lines = append(file.Lines, file.NewLine(""))
	}
	for _, line := range [...]string{sectionBegin, memoriesHeading, "", sectionEnd} {
		file.Lines = append(file.Lines, file.NewLine(line))
	}
	found, err = findSection(file.Lines)
	if errors.Is(err, errNoSection) {
		return found, errors.New("it ends inside a code block; close that")
	}
	return found, err
}

var errNoSection = errors.New("no section")

func findSection(lines []textio.FileLine) (section, error) {
	found := section{begin: -1, end: -1, inCode: codeLines(lines)}
	for i, line := range lines {
		marker := strings.TrimSpace(line.Text)
		switch {
		case found.inCode[i]:
		case marker == sectionBegin && found.begin < 0:
			found.begin = i
		case marker == sectionBegin:
			return found, fmt.Errorf("lines %d and %d both have %s; keep one section", found.begin+1, i+1, sectionBegin)
		case marker == sectionEnd && (found.begin < 0 || found.end >= 0):
			return found, fmt.Errorf("line %d ends a section that no %s begins; fix the markers", i+1, sectionBegin)
		case marker == sectionEnd:
			found.end = i
		case strings.HasPrefix(marker, "<<<<<<< "):
			return found, fmt.Errorf("line %d starts a merge conflict; resolve it", i+1)
		}
	}
	switch {
	case found.begin < 0:
		return found, errNoSection
	case found.end < 0:
		return found, fmt.Errorf("line %d begins a section that no %s ends; fix the markers", found.begin+1, sectionEnd)
	}
	return found, nil
}

// codeLines tells which lines are in fenced code blocks, where a marker is only an example.
func codeLines(lines []textio.FileLine) []bool {
	var source []byte
	starts := make([]int, len(lines))
	for i, line := range lines {
		starts[i] = len(source)
		source = append(append(source, line.Text...), '\n')
	}
	inCode := make([]bool, len(lines))
	eachNode(source, func(n ast.Node) {
		if n.Kind() != ast.KindFencedCodeBlock {
			return
		}
		for i := range n.Lines().Len() {
			next, _ := slices.BinarySearch(starts, n.Lines().At(i).Start+1)
			inCode[next-1] = true
		}
	})
	return inCode
}

func eachNode(source []byte, visit func(ast.Node)) {
	root := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // it returns no error
		if entering {
			visit(n)
		}
		return ast.WalkContinue, nil
	})
}
