package export

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/internal/testenv/property"
	"github.com/hookledger/hookledger/internal/textx"
)

var proseCases = []struct{ in, want string }{
	{"Use **bold**, _this_ and `a<b>`.\nNext snake_case line!", "Use **bold**, *this* and `a<b>`.\nNext snake_case line!"},
	{"1. one\n   - a\n   - b\n2. two\n\n> q", "1. one\n   - a\n   - b\n2. two\n\n> q"},
	{"```go\nopen", "```go\nopen\n```"},
	{"~~~\n```\n~~~", "````\n```\n````"},
	{"```mermaid\nx\n```", "```text\nx\n```"},
	{"<!-- open", "```html\n<!-- open\n```"},
	{"a </details> <img src=x> 1 < 2", "a `</details>` `<img src=x>` 1 &lt; 2"},
	{"## Turn 9\ntitle\n===", "**Turn 9**\n\n**title**"},
	{"![p](https://e.test/p.png) !\\\n[x](javascript:go)", "image: [p](https://e.test/p.png) !\nx (`javascript:go`)"},
	{"\\![a](https://e.test/)", "\\![a](https://e.test/)"},
	{"[a]\n\n[a]: https://e.test/", "[a](https://e.test/)"},
	{"Ask @octo-cat, &#64;org/team. Fixes #12, o/r#3 and GH-4.", "Ask `@octo-cat`, `@org/team`. Fixes `#12`, `o/r#3` and `GH-4`."},
	{"See https://e.test/a_b. Closes https://e.test/o/r/issues/1", "See <https://e.test/a_b>. Closes `https://e.test/o/r/issues/1`"},
	{"@` `a", "@ a"},
	{"http://e.test/`<img>`", "<http://e.test/>`<img>`"},
	{"a|b\n-|-:\n`x\\|y`|c\\|d", "| a | b |\n|---|--:|\n| `x\\|y` | c&vert;d |"},
	{"- [x] done\n\n[!NOTE] $x$ [^1]", "- \\[x\\] done\n\n\\[!NOTE\\] \\$x\\$ \\[^1\\]"},
	{"\\# no\n1\\. no\n\x1b[2J&#27;", "\\# no\n1\\. no\n␛\\[2J␛"},
	{strings.Repeat(">", 20) + " x", "```text\n" + strings.Repeat(">", 20) + " x\n```"},
}

func TestProse(t *testing.T) {
	for _, c := range proseCases {
		if got := prose(c.in); got != c.want {
			t.Errorf("prose(%q)\n got %q\nwant %q", c.in, got, c.want)
		}
	}
}

// rendered returns Markdown as a forge would show it, if it removed nothing.
func rendered(t tester, markdown string) string {
	t.Helper()
	var out strings.Builder
	forge := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := forge.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var (
	codeElement = regexp.MustCompile(`(?s)<code[^>]*>[^<]*</code>`)
	webAnchor   = regexp.MustCompile(`<a href="((?i:https?)://[^"]*)">(https?://[^<]*)?`)
	harmlessTag = regexp.MustCompile(`</?(p|em|strong|del|pre|ul|ol|li|blockquote|br|hr|table|thead|tbody|tr|th|td)( (start|style)="[^"]*")?>|</a>`)
	active      = regexp.MustCompile(`(?i)<|(^|\W)@\w|#\d|\bgh-\d`)
)

// activeIn returns the first thing in a page that loads, notifies or is markup of the text's own.
func activeIn(page string) string {
	page = webAnchor.ReplaceAllString(codeElement.ReplaceAllString(page, " "), " ")
	return active.FindString(harmlessTag.ReplaceAllString(page, " "))
}

func checkInert(t tester, s string) {
	for _, markdown := range []string{prose(s), quoted(prose(s)), paragraph(plain(s)), quoted(asTyped(s))} {
		page, closed := strings.CutSuffix(rendered(t, markdown+"\n\n# end"), "<h1>end</h1>\n")
		if found := activeIn(page); found != "" || !closed || textx.Printable(markdown) != markdown {
			t.Fatal(fmt.Sprintf("%q became %q, which has %q:\n%s", s, markdown, found, page))
		}
	}
}

func FuzzProse(f *testing.F) {
	for _, c := range proseCases {
		f.Add(c.in)
	}
	f.Fuzz(func(t *testing.T, s string) { checkInert(t, s) })
}

// Random bytes are seldom Markdown, so this joins its pieces.
func TestAnyMarkdownIsInert(t *testing.T) {
	pieces := append(strings.Fields("` `` ``` ~~~ ~~ * ** _ \\ ! [ ] ( ) ](http://e.test/) ]: <i> </p> <!-- < > | -|- - = # 1 1. : @ a &#32; &#96; &#9; http://e.test/ www.e.test"),
		" ", "\n", "\n", "\n\n", "\t", "    ", "- ", "> ", "2. ", "\n-|-\n", "\u00a0")
	property.Check(t, func(t *rapid.T) {
		checkInert(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 4, 30).Draw(t, "pieces"), ""))
	})
}
