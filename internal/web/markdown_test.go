package web

import (
	"regexp"
	"strings"
	"testing"
)

var markdownCases = map[string]string{
	"a **b** `<c>`":                   "<p>a <strong>b</strong> <code>&lt;c&gt;</code></p>",
	"<div>\n*a*</div>":                "<p>&lt;div&gt;<br>\n<em>a</em>&lt;/div&gt;</p>",
	"a <!-- hidden --> List<T>":       "<p>a &lt;!-- hidden --&gt; List&lt;T&gt;</p>",
	"# Title":                         "<h3>Title</h3>",
	"[a](https://example.com/?b&c)":   `<a href="https://example.com/?b&amp;c"`,
	"see https://example.com/a":       `<a href="https://example.com/a"`,
	"![cat](http://example.com/c)":    `rel="noopener noreferrer nofollow"><span class="tag">image</span> cat</a>`,
	"[a](JaVa&#115;cript:alert(1))":   `<span class="unlinked"`,
	"<javascript:alert(1)>":           `<span class="unlinked"`,
	"[a](data:text/html,b)":           `<span class="unlinked"`,
	"[a](/?token=b) [c](//d.example)": `<span class="unlinked" title="/?token=b">a</span> <span class="unlinked"`,
	"|a|\n|-:|\n|1|":                  `<td align="right">1</td>`,

	"[a]: http://example.com/" + strings.Repeat("b", 4000) + "\n\n" + strings.Repeat("[a] ", 1000): "<pre>[a]: ",
	strings.Repeat("|a", 3000) + "\n" + strings.Repeat("|-", 3000) + strings.Repeat("\nb", 3000):   "<pre>|a|a",
	strings.Repeat("> - ", 150) + "a": "<pre>&gt; - ",
}

func TestMarkdown(t *testing.T) {
	for text, want := range markdownCases {
		if got := string(markdown(text)); !strings.Contains(got, want) {
			t.Errorf("markdown(%.60q) = %.200s, want %s in it", text, got, want)
		}
	}
}

func FuzzMarkdownMakesOnlyItsOwnTags(f *testing.F) {
	for text := range markdownCases {
		f.Add(text[:min(len(text), 100)])
	}
	own := regexp.MustCompile(`</?(p|br|hr|em|strong|del|code|pre|ul|ol|li|blockquote|h[3-6]|table|thead|tbody|tr|th|td|span|a)>` +
		`|<a href="(?i:https?)://[^"<>]*" title="[^"<>]*" target="_blank" rel="noopener noreferrer nofollow">|<span class="(tag|unlinked" title="[^"<>]*)">` +
		`|<code class="language-[^"<>]*">|<ol start="\d+">|<t[hd] align="\w+">|<input (checked="" )?disabled="" type="checkbox">`)
	f.Fuzz(func(t *testing.T, text string) {
		if rest := own.ReplaceAllString(string(markdown(text)), ""); strings.ContainsAny(rest, "<>") {
			t.Errorf("markdown(%q) has %s", text, rest)
		}
	})
}
