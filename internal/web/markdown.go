package web

import (
	"errors"
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// converter parses no HTML, so that a tag is text like any other.
var converter = sync.OnceValue(func() goldmark.Markdown {
	blocks := without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())
	inlines := without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		goldmark.WithExtensions(extension.Strikethrough, extension.TaskList, extension.Linkify,
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))), // the policy forbids a style
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(inert{}, 0))),
	)
})

func without(all []util.PrioritizedValue, unwanted any) (rest []util.PrioritizedValue) {
	for _, one := range all {
		if one.Value != unwanted {
			rest = append(rest, one)
		}
	}
	return rest
}

// markdown renders recorded text. Text that would grow out of all proportion,
// as a reference that is used again and again can, is shown as it is.
func markdown(text string) template.HTML {
	out := boundedWriter{left: 8*len(text) + 4096}
	if mayBeQuadratic(text) || converter().Convert([]byte(text), &out) != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>")
	}
	return template.HTML(out.text.String())
}

// mayBeQuadratic reports whether parsing could cost the square of the text's length:
// for blocks that are nested very deep, or for a table whose short rows are all
// filled up to the width of the first.
func mayBeQuadratic(text string) bool {
	var lines, widest, deepest int
	for line := range strings.Lines(text) {
		markers := line[:len(line)-len(strings.TrimLeft(line, ">-+*0123456789.) \t"))]
		deepest = max(deepest, strings.Count(markers, ">")+len(strings.Fields(markers)))
		lines++
		widest = max(widest, strings.Count(line, "|"))
	}
	return deepest > 200 || lines*widest > 50_000
}

type boundedWriter struct {
	text strings.Builder
	left int
}

func (w *boundedWriter) Write(b []byte) (int, error) {
	w.left -= len(b)
	if w.left < 0 {
		return 0, errors.New("too long")
	}
	return w.text.Write(b)
}

// inert renders the nodes that could reach out of the text.
type inert struct{}

func (inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		return ast.WalkContinue, anchor(w, n.(*ast.Link).Destination, entering)
	})
	// An image is a link to it, and is not fetched.
	r.Register(ast.KindImage, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		err := anchor(w, n.(*ast.Image).Destination, entering)
		if entering {
			fmt.Fprint(w, `<span class="tag">image</span> `)
		}
		return ast.WalkContinue, err
	})
	r.Register(ast.KindAutoLink, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		link := n.(*ast.AutoLink)
		err := anchor(w, link.URL(source), entering)
		if entering {
			template.HTMLEscape(w, link.Label(source))
		}
		return ast.WalkContinue, err
	})
	// The page's own headings come first.
	r.Register(ast.KindHeading, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		tag := "</h%d>\n"
		if entering {
			tag = "<h%d>"
		}
		_, err := fmt.Fprintf(w, tag, min(n.(*ast.Heading).Level+2, 6))
		return ast.WalkContinue, err
	})
}

func isWebURL(target string) bool {
	u, err := url.Parse(target)
	if err != nil || u.Host == "" {
		return false
	}
	return u.Scheme == "http" || u.Scheme == "https"
}

// anchor opens or closes a link to the web. Any other target is only named.
func anchor(w util.BufWriter, destination []byte, entering bool) (err error) {
	target := string(util.URLEscape(destination, true))
	web := isWebURL(target)
	target = template.HTMLEscapeString(target)
	switch {
	case web && entering:
		_, err = fmt.Fprintf(w, `<a href="%s" title="%[1]s" target="_blank" rel="noopener noreferrer nofollow">`, target)
	case web:
		_, err = w.WriteString("</a>")
	case entering:
		_, err = fmt.Fprintf(w, `<span class="unlinked" title="%s">`, target)
	default:
		_, err = w.WriteString("</span>")
	}
	return err
}
