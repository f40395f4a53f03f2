package export

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/hookledger/hookledger/internal/textx"
)

// Past these, text is shown as code: some Markdown takes quadratic time to parse.
const (
	maxProse = 32 << 10
	maxDepth = 8
)

var markdownParser = sync.OnceValue(func() parser.Parser {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
})

// prose returns recorded Markdown as blocks that look the same, and do nothing
// else. It is written anew from its syntax tree, so whatever it opens is closed,
// and it has no HTML, image, heading, definition, mention or issue reference.
func prose(s string) string {
	s = textx.Printable(s)
	if len(s) > maxProse {
		return codeBlock("text", s)
	}
	p := &rewriter{source: []byte(s)}
	rewritten := p.blocks(markdownParser().Parse(text.NewReader(p.source)), "\n\n", 0)
	if p.tooDeep {
		return codeBlock("text", s)
	}
	return rewritten
}

type rewriter struct {
	source  []byte
	tooDeep bool
}

func (p *rewriter) blocks(parent ast.Node, gap string, depth int) string {
	p.tooDeep = p.tooDeep || depth > maxDepth
	if p.tooDeep {
		return ""
	}
	var b strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		block := p.block(n, depth)
		if block != "" && b.Len() > 0 {
			// Only a list that starts with a bullet or a 1 can follow a line of text directly.
			if strings.HasPrefix(block, "- ") || strings.HasPrefix(block, "1. ") {
				b.WriteString(gap)
			} else {
				b.WriteString("\n\n")
			}
		}
		b.WriteString(block)
	}
	return b.String()
}

func (p *rewriter) block(n ast.Node, depth int) string {
	switch n := n.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		return paragraph(p.inline(n, false))
	case *ast.Heading: // the document's own are its only ones
		if title := p.inline(n, true); title != "" {
			return "**" + title + "**"
		}
	case *ast.ThematicBreak:
		return "___"
	case *ast.FencedCodeBlock:
		return codeBlock(string(n.Language(p.source)), p.lines(n))
	case *ast.CodeBlock:
		return codeBlock("", p.lines(n))
	case *ast.HTMLBlock:
		html := p.lines(n)
		if n.HasClosure() {
			html += string(n.ClosureLine.Value(p.source))
		}
		return codeBlock("html", html)
	case *ast.Blockquote:
		return quoted(p.blocks(n, "\n\n", depth+1))
	case *ast.List:
		return p.list(n, depth)
	case *table.Table:
		return p.table(n)
	}
	return ""
}

func (p *rewriter) lines(n ast.Node) string { return string(n.Lines().Value(p.source)) }

func (p *rewriter) list(list *ast.List, depth int) string {
	gap := "\n\n"
	if list.IsTight {
		gap = "\n"
	}
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "- "
		if list.IsOrdered() {
			marker = strconv.Itoa(min(list.Start+len(items), 999_999_999)) + ". "
		}
		// An empty item could be read as a rule, or as the underline of a heading.
		body := cmp.Or(p.blocks(item, gap, depth+1), "&nbsp;")
		items = append(items, marker+strings.ReplaceAll(body, "\n", "\n"+strings.Repeat(" ", len(marker))))
	}
	return strings.Join(items, gap)
}

func (p *rewriter) table(t *table.Table) string {
	var rows []string
	for row := t.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, inCell(p.inline(cell, true)))
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |")
		if len(rows) == 1 {
			rule := "|"
			for i := range cells {
				rule += cmp.Or(alignments[t.Alignments[min(i, len(t.Alignments)-1)]], "---") + "|"
			}
			rows = append(rows, rule)
		}
	}
	return strings.Join(rows, "\n")
}

var alignments = map[table.Alignment]string{table.AlignLeft: ":--", table.AlignRight: "--:", table.AlignCenter: ":-:"}

// inCell escapes the bars in code, which are the only ones in inline text.
func inCell(inline string) string { return strings.ReplaceAll(inline, "|", `\|`) }

var (
	blockStart = textx.LazyRegexp(`(?m)^(\d*)([-+#=:.)])`)
	// GitHub draws some languages, and offers to commit a "suggestion".
	activeLanguage = textx.LazyRegexp(`(?i)^(mermaid|geojson|topojson|stl|math|suggestion)|[^\w+#.-]`)
)

// paragraph keeps the lines of inline text from starting another sort of block.
func paragraph(inline string) string {
	var lines []string
	for line := range strings.Lines(inline) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return blockStart().ReplaceAllString(strings.Join(lines, "\n"), `$1\$2`)
}

func codeBlock(language, code string) string {
	if activeLanguage().MatchString(language) {
		language = "text"
	}
	return strings.TrimSuffix(textx.CodeBlock(language, strings.TrimRight(code, "\r\n")), "\n")
}

func quoted(blocks string) string {
	if blocks == "" {
		return ""
	}
	lines := strings.Split(blocks, "\n")
	for i, line := range lines {
		lines[i] = "> " + line
		if line == "" {
			lines[i] = ">"
		}
	}
	return strings.Join(lines, "\n")
}
