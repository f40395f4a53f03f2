package export

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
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
	for _, c := range []struct {
		limit, outputs, calls int
		middle                bool
	}{{0, 150, 150, true}, {PullRequest, 0, 150, true}, {20_000, 0, 0, true}, {MinBytes, 0, 0, false}} {
		text, shortened := markdownOf(t, MarkdownOptions{MaxBytes: c.limit}, all...)
		got := fmt.Sprint(c.limit == 0 || len(text) <= c.limit, shortened, strings.Contains(text, "Shortened to fit"),
			strings.Count(text, "```text"), strings.Count(text, "<code>make"), strings.Contains(text, "reply 75."), strings.Contains(text, gapNote),
			strings.Contains(text, "> prompt 0.") && strings.Contains(text, "reply 149."))
		if want := fmt.Sprint(true, c.limit > 0, c.limit > 0, c.outputs, c.calls, c.middle, !c.middle, true); got != want {
			t.Errorf("within %d bytes: got %s, want %s", c.limit, got, want)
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
