package export

import (
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"

	"github.com/hookledger/hookledger/internal/textx"
)

var (
	// activeText finds what a forge would act on: addresses, mentions, and references to issues.
	activeText = textx.LazyRegexp(`(?i)(\w*://|www\.)\S*[^\s.,;:!?)'"]|(\w*://|www\.)|[\w.+-]*@\w([\w./-]*\w)?|[\w./-]*#\d+|gh-\d+`)
	// A link to an issue shows up there, and after "fixes" it closes it.
	issueLink = textx.LazyRegexp(`(?i)/(issues|pull|merge_requests|discussions)/\d`)
	webLink   = textx.LazyRegexp(`^(?i:https?)://[\w.~:/?#@!$&'*+,;=%-]+$`)
	// An underscore inside a word means nothing.
	markup  = textx.LazyRegexp("[\\\\`*\\[\\]~$<>&|]|\\b_+|_+\\b")
	escaped = textx.LazyRegexp(`\\[[:punct:]]|&#?\w+;`)
)

// A line collects inline Markdown. Text is held back until something else
// follows, so that a word is judged whole however it was spelled.
type line struct {
	out, text strings.Builder
	inLink    bool
}

// plain returns s as one line of inline Markdown that shows just s.
func plain(s string) string {
	var l line
	l.text.WriteString(strings.Join(strings.Fields(s), " "))
	return l.String()
}

func (l *line) String() string {
	l.flush()
	return l.out.String()
}

func (l *line) flush() {
	text, done := textx.Printable(l.text.String()), 0
	l.text.Reset()
	for _, at := range findActiveText(text) {
		l.out.WriteString(escape(text[done:at[0]]))
		if word := text[at[0]:at[1]]; linkable(word) && !l.inLink {
			l.out.WriteString("<" + word + ">")
		} else {
			l.code(word)
		}
		done = at[1]
	}
	l.out.WriteString(escape(text[done:]))
}

// findActiveText spares most text the pattern, which is tried from each of its letters.
func findActiveText(text string) [][]int {
	lower := strings.ToLower(text)
	for _, sign := range [...]string{"://", "www.", "@", "#", "gh-"} {
		if strings.Contains(lower, sign) {
			return activeText().FindAllStringIndex(text, -1)
		}
	}
	return nil
}

func linkable(address string) bool {
	return webLink().MatchString(address) && !issueLink().MatchString(address)
}

// escape uses entities where a backslash before the character may not do.
func escape(text string) string {
	return markup().ReplaceAllStringFunc(text, func(s string) string {
		switch s {
		case "<", ">", "&":
			return html.EscapeString(s)
		case "|":
			return "&vert;"
		}
		return strings.Repeat(`\`+s[:1], len(s))
	})
}

func (l *line) raw(markdown string) {
	l.flush()
	l.out.WriteString(markdown)
}

func (l *line) code(s string) {
	if l.text.Len() > 0 {
		l.flush()
	}
	if strings.TrimSpace(s) == "" {
		l.text.WriteByte(' ')
		return
	}
	if strings.HasSuffix(l.out.String(), "`") { // two runs of backticks would become one
		l.out.WriteByte(' ')
	}
	l.out.WriteString(textx.CodeSpan(s, len(s)+1))
}

// inline rewrites the text of a block. oneLine turns its line breaks into spaces.
func (p *rewriter) inline(parent ast.Node, oneLine bool) string {
	var l line
	p.spans(&l, parent, oneLine)
	return strings.TrimSpace(l.String())
}

func (p *rewriter) spans(l *line, parent ast.Node, oneLine bool) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			l.text.WriteString(unescape(n.Value(p.source)))
			if broken := n.SoftLineBreak() || n.HardLineBreak(); broken && oneLine {
				l.text.WriteByte(' ')
			} else if broken {
				l.text.WriteByte('\n')
			}
		case *ast.CodeSpan:
			var code []byte
			for c := n.FirstChild(); c != nil; c = c.NextSibling() {
				if piece, ok := c.(*ast.Text); ok {
					code = append(code, piece.Value(p.source)...)
				}
			}
			l.code(string(code))
		case *ast.RawHTML:
			l.code(string(n.Segments.Value(p.source)))
		case *ast.AutoLink:
			l.text.Write(n.Label(p.source))
		case *ast.Emphasis:
			p.styled(l, n, strings.Repeat("*", n.Level))
		case *table.Strikethrough:
			p.styled(l, n, "~~")
		case *ast.Link:
			p.link(l, n, unescape(n.Destination))
		case *ast.Image:
			l.text.WriteString("image: ")
			p.link(l, n, unescape(n.Destination))
		}
	}
}

// styled leaves out marks that would start a list, a rule or a fence.
func (p *rewriter) styled(l *line, n ast.Node, mark string) {
	inner := line{inLink: l.inLink}
	p.spans(&inner, n, true)
	switch text := strings.TrimSpace(inner.String()); {
	case text == "":
	case text[0] == '~' && mark == "~~":
		l.raw(text)
	default:
		l.raw(mark + text + mark)
	}
}

// link keeps a link to the web. Any other shows its address as code.
func (p *rewriter) link(l *line, n ast.Node, address string) {
	if !linkable(address) || l.inLink {
		p.spans(l, n, true)
		if address != "" {
			l.text.WriteString(" (")
			l.code(address)
			l.text.WriteString(")")
		}
		return
	}
	if text, found := strings.CutSuffix(l.text.String(), "!"); found { // which would make it an image
		l.text.Reset()
		l.text.WriteString(text)
		l.raw(`\!`)
	}
	label := line{inLink: true}
	p.spans(&label, n, true)
	l.raw("[" + label.String() + "](" + address + ")")
}

// unescape resolves backslashes and entities. An entity cannot start a new line.
func unescape(source []byte) string {
	return escaped().ReplaceAllStringFunc(string(source), func(s string) string {
		if s[0] == '\\' {
			return s[1:]
		}
		return strings.ReplaceAll(html.UnescapeString(s), "\n", " ")
	})
}
