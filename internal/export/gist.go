package export

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/hookledger/hookledger/internal/textx"
)

var (
	// leadIn matches the words that only announce a summary.
	leadIn = textx.LazyRegexp(`(?i)\bhere(?:'s|’s| is) (?:a|the) (?:\w+ )?(?:summary|recap|rundown)\b[^.:\n]{0,60}:`)
	// rule matches a line that is drawn with characters.
	rule = textx.LazyRegexp(`[─━═=]{4,}`)
	// blockMarks matches a Markdown rule, and the start of a heading.
	blockMarks = textx.LazyRegexp(`(?m)^(?:-{3,}\s*$|#{1,6} )`)
)

// gist returns the start of an agent's reply as plain text: its prose, without headings, code blocks and tables.
// A reply that has nothing else gives those.
func gist(reply string, width int) string {
	const enough = 4 << 10
	reply = textx.Head(reply, enough)
	start := startOfProse(rule().ReplaceAllString(withoutTables(reply), ""), width)
	if start == "" {
		start = rule().ReplaceAllString(withTablesAsLists(reply), "")
		start = blockMarks().ReplaceAllString(withoutFenceLines(start), "")
		start = strings.TrimRight(start, "; \r\n")
	}
	return shorten(start, width)
}

func startOfProse(reply string, width int) string {
	source := []byte(leadIn().ReplaceAllString(reply, ""))
	var plain strings.Builder
	_ = ast.Walk(markdownParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Heading:
			return ast.WalkSkipChildren, nil
		case *ast.Paragraph, *ast.TextBlock:
			if entering {
				break
			}
			// Most replies give their point in the first paragraph.
			if plain.Len() > width/3 && endsSentence(plain.String()) {
				return ast.WalkStop, nil
			}
			plain.WriteString(separatorAfter(plain.String()))
		default:
			if entering {
				plain.WriteString(inlineText(node, source))
			}
		}
		return ast.WalkContinue, nil
	})
	return strings.TrimRight(plain.String(), ";: ")
}

func endsSentence(text string) bool {
	return strings.TrimRight(text, ".!?。！？") != text
}

// separatorAfter returns what sets the next paragraph or list item apart, on the same line.
func separatorAfter(text string) string {
	if endsSentence(text) || strings.TrimRight(text, ":：,; ") != text {
		return " "
	}
	return "; "
}

// inlineText returns the text that a node shows by itself, without that of its children.
func inlineText(node ast.Node, source []byte) string {
	switch node := node.(type) {
	case *ast.Text:
		value := node.Value(source)
		if !node.IsRaw() {
			value = util.UnescapePunctuations(value)
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			return string(value) + " "
		}
		return string(value)
	case *ast.AutoLink:
		return string(node.Label(source))
	case *ast.RawHTML:
		return string(node.Segments.Value(source))
	}
	return ""
}

// shorten returns the start of a text on one line, cut after a sentence or else after a word.
func shorten(text string, width int) string {
	line := textx.OneLine(text, width)
	start, wasCut := strings.CutSuffix(line, "…")
	if !wasCut || strings.HasSuffix(text, line) {
		return line
	}
	sentenceEnd := max(strings.LastIndex(start, ". "), strings.LastIndex(start, "? "), strings.LastIndex(start, "! "))
	if sentenceEnd > len(start)/2 {
		return start[:sentenceEnd+1] + " …"
	}
	wordEnd := strings.LastIndexByte(start, ' ')
	if wordEnd > len(start)*3/4 {
		return start[:wordEnd] + " …"
	}
	return line
}
