package export

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/taxonomy"
)

func event(kind taxonomy.Kind, data envelope.Data) (o adapters.Occurrence) {
	o.Kind, o.Data = kind, data
	return o
}

func TestRecordedTextStaysInItsPlace(t *testing.T) {
	ownTag := regexp.MustCompile(`</?(h1|h2|details|summary|div|sub|b)>`)
	for _, s := range []string{
		"</summary></details><img src=x> ![a](http://e.test/a) @octocat fixes #1 \x1b]0;x\a | ` `` #",
		"\n\n# Turn\n```\n<script>\n````\n</code>\r<details>\n~~~\n<!--",
	} {
		tool := envelope.Tool{Name: s, CallID: "1", Command: s, Output: s, Error: s + "!", Outcome: envelope.Failed}
		all := []adapters.Occurrence{
			event(taxonomy.PromptSubmit, envelope.Data{Prompt: s}),
			event(taxonomy.ToolAfter, envelope.Data{Tool: tool}),
			event(taxonomy.ToolBefore, envelope.Data{Tool: tool, Veto: envelope.Veto{Rule: s, Decision: envelope.Deny, Reason: s}}),
			event(taxonomy.ToolBefore, envelope.Data{Tool: envelope.Tool{Class: taxonomy.ClassWrite, Paths: []string{s}, Edits: []envelope.Edit{{New: s}}}}),
			event(taxonomy.SubagentStart, envelope.Data{Prompt: s, AgentType: s}),
			event(taxonomy.SubagentEnd, envelope.Data{Response: s}),
			event(taxonomy.TurnEnd, envelope.Data{Response: s, Error: envelope.Error{Message: s}}),
			event(taxonomy.PromptSubmit, envelope.Data{Prompt: "last"}),
		}
		all[0].Routing.Model, all[0].Project = s, s
		text, _ := markdownOf(t, MarkdownOptions{}, all...)
		page := rendered(t, text)
		if found := activeIn(ownTag.ReplaceAllString(page, " ")); found != "" || textx.Printable(text) != text {
			t.Errorf("found %q in\n%s", found, page)
		}
		for tag, want := range map[string]int{"<h1>": 1, "<h2>": 2, "<details>": 4, "</details>": 4} {
			if got := strings.Count(page, tag); got != want {
				t.Errorf("%d of %s, want %d, in\n%s", got, tag, want, page)
			}
		}
	}
}

func TestADocumentIsShortenedToFit(t *testing.T) {
	var all []adapters.Occurrence
	for i := range 150 { // more than a page of steps
		tool := envelope.Tool{Name: "Bash", CallID: fmt.Sprint(i), Command: "make", Output: strings.Repeat("output ", 100), Outcome: envelope.OK}
		all = append(all,
			event(taxonomy.PromptSubmit, envelope.Data{Prompt: fmt.Sprint("prompt ", i, ".")}),
			event(taxonomy.ToolAfter, envelope.Data{Tool: tool}),
			event(taxonomy.TurnEnd, envelope.Data{Response: fmt.Sprint("reply ", i, ".")}))
	}
	share := func(n int) string { return cmp.Or(map[int]string{0: "none", 150: "all"}[n], "some") }
	for _, c := range []struct {
		limit          int
		outputs, calls string
		middle         bool
	}{{0, "all", "all", true}, {PullRequest, "some", "all", true}, {20_000, "none", "some", true}, {MinBytes, "none", "none", false}} {
		text, shortened := markdownOf(t, MarkdownOptions{MaxBytes: c.limit}, all...)
		got := fmt.Sprintln(shortened, strings.Contains(text, "Shortened to fit"),
			share(strings.Count(text, "```text")), share(strings.Count(text, "<code>make")),
			strings.Contains(text, "reply 75."), strings.Contains(text, gapNote),
			strings.Contains(text, "> prompt 0.") && strings.Contains(text, "reply 149."))
		if want := fmt.Sprintln(c.limit > 0, c.limit > 0, c.outputs, c.calls, c.middle, !c.middle, true); got != want {
			t.Errorf("within %d bytes: got %s, want %s", c.limit, got, want)
		}
		if c.limit > 0 && (len(text) > c.limit || len(text) < c.limit*95/100) {
			t.Errorf("within %d bytes, it has %d", c.limit, len(text))
		}
	}
}

func TestEveryLimitIsUsedAndKept(t *testing.T) {
	testenv.Slow(t)
	w := newWorld(t, t.TempDir())
	var all []adapters.Occurrence
	for turn := range 6 {
		all = append(all, event(taxonomy.PromptSubmit, envelope.Data{Prompt: fmt.Sprint("prompt ", turn, ".")}))
		for i := range 12 {
			tool := envelope.Tool{Name: "Read", CallID: fmt.Sprint(turn, i), Paths: []string{"a.go"}, Output: strings.Repeat("line\n", 300), Outcome: envelope.OK}
			if i%4 == 0 {
				tool.Name, tool.Class = "Edit", taxonomy.ClassEdit
				tool.Edits = []envelope.Edit{{Old: strings.Repeat("the old line\n", 30), New: strings.Repeat("the new line\n", 30)}}
			}
			all = append(all, event(taxonomy.ToolAfter, envelope.Data{Tool: tool}))
		}
		all = append(all, event(taxonomy.TurnEnd, envelope.Data{Response: strings.Repeat("It is done. ", 120)}))
	}
	w.record("s1", all...)
	w.each(func(src Source) {
		for limit := 8000; limit < 90_000; limit += limit / 4 {
			var out strings.Builder
			_, err := Markdown(t.Context(), &out, src, MarkdownOptions{MaxBytes: limit})
			w.must(err)
			if out.Len() > limit || out.Len() < limit-1000 {
				t.Errorf("within %d bytes, it has %d", limit, out.Len())
			}
			if diffs := strings.Count(out.String(), "-the old line\n+the new line"); limit > 12_000 && diffs != 18 {
				t.Errorf("within %d bytes, it shows both sides of %d diffs of 18", limit, diffs)
			}
		}
	})
}

func TestWithNoLimitNothingIsShortened(t *testing.T) {
	long := strings.Repeat("Z", 5000)
	text, _ := markdownOf(t, MarkdownOptions{},
		event(taxonomy.ToolAfter, envelope.Data{Tool: envelope.Tool{CallID: "1", Command: long, Output: long, Outcome: envelope.Failed}}),
		event(taxonomy.ToolAfter, envelope.Data{Tool: envelope.Tool{
			CallID: "2", Class: taxonomy.ClassWrite, Paths: []string{"a"}, Outcome: envelope.OK,
			Edits: []envelope.Edit{{New: strings.Repeat("y\n", 1500) + long}},
		}}))
	if texts, lines := strings.Count(text, long), strings.Count(text, "+y\n"); texts != 3 || lines != 1500 {
		t.Errorf("it has %d of 3 long texts, and %d of 1500 lines", texts, lines)
	}
}

func TestAFailureKeepsItsEnd(t *testing.T) {
	tool := envelope.Tool{Command: "make", Output: "START\n" + strings.Repeat("ok\n", 2000) + "FAIL: TestTax", Outcome: envelope.Failed}
	text, _ := markdownOf(t, MarkdownOptions{MaxBytes: MinBytes}, event(taxonomy.ToolAfter, envelope.Data{Tool: tool}))
	if !strings.Contains(text, "ok\nFAIL: TestTax") || strings.Contains(text, "START") {
		t.Errorf("it is\n%s", text)
	}
}

func TestAPromptIsShownAsTyped(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	for _, typed := range []string{
		"Fix __init__.py and *.go, in a*b*c", "# no heading\n- no list\n1. nor this\n\n===\n> `x` <b> \\n &amp; [a](b) ~~c~~",
		"def f():\n    return 1", "Ask @octocat about #12 at https://e.test/a_b_", "```go\nx\n```",
	} {
		page := strings.ReplaceAll(rendered(t, asTyped(typed)), "</p>", "\n")
		if got := strings.TrimSpace(html.UnescapeString(tag.ReplaceAllString(page, ""))); got != typed {
			t.Errorf("%q is shown as %q", typed, got)
		}
	}
}

func TestAPromptWithNoTextSaysSo(t *testing.T) {
	text, _ := markdownOf(t, MarkdownOptions{}, event(taxonomy.PromptSubmit, envelope.Data{}))
	if want := "> **Prompt**\n>\n> *Its text was not recorded.*"; !strings.Contains(text, want) {
		t.Errorf("no %q in\n%s", want, text)
	}
}

func TestHomesAreHidden(t *testing.T) {
	for _, c := range []struct{ cwd, in, want string }{
		{"/home/dev/shop", "/home/dev /srv/me/x, file:///home/dev/a b/home/dev/a \\n/home/dev.", "~ ~/x, file://~/a b~/a \\n~."},
		{"/home/dev/shop", "/home/devon /home/dev.old /mnt/home/dev", "/home/devon /home/dev.old /mnt/home/dev"},
		{"/root", "cd /root/x src/root/y", "cd ~/x src/root/y"},
		{`C:\Users\Jo B\shop`, `C:\Users\Jo B\a C:/Users/Jo B/a "C:\\Users\\Jo B\\a"`, `~\a ~/a "~\\a"`},
	} {
		if got := homesOf(c.cwd, MarkdownOptions{Home: "/srv/me/"}).hide(c.in); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
