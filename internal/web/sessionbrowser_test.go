//go:build slow

package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/hookledger/hookledger/internal/export"
)

// download returns the file behind a link, as the browser is given it.
func (b *browser) download(label string) string {
	b.T.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf(
		`fetch([...document.querySelectorAll("a[download]")].find(a => a.innerText === %q).href).then(answer => answer.text())`, label,
	), chromedp.EvalAwaitPromise))
	if err != nil {
		b.T.Fatal(err)
	}
	return text
}

func TestDownloadsOfAnOrdinarySession(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	s := r.story("s1")
	for turn := range 15 {
		s.ask(fmt.Sprint("Do chore ", turn, " in __init__.py"))
		for i := range 3 {
			s.run("cat notes.txt", strings.Repeat("a line of the notes\n", 250))
			s.edit(fmt.Sprint("file", i, ".go"), strings.Repeat("\tthis is how the line was before\n", 25), strings.Repeat("\tand this is what took its place\n", 25))
		}
		s.run("make test", "ok")
		s.finish(strings.Repeat("That chore is done, and its tests pass. ", 40))
	}
	b := r.serve()
	b.open("/sessions/claude/s1")
	short, whole := b.download("Short form"), b.download("Whole session")
	for name, text := range map[string]string{"short": short, "whole": whole} {
		if diffs, calls := strings.Count(text, "```diff"), strings.Count(text, "· ok"); diffs != 45 || calls != 105 {
			t.Errorf("the %s form has %d of 45 diffs, and %d of 105 calls", name, diffs, calls)
		}
	}
	if len(short) > export.PullRequest || len(short) < export.PullRequest*95/100 {
		t.Errorf("the short form has %d bytes", len(short))
	}
	if lines := strings.Count(whole, "a line of the notes"); lines != 45*250 || whole != r.Run("export", "s1", "--max-bytes", "0") {
		t.Errorf("the whole session has %d lines of output, or is not what export writes", lines)
	}
}

func TestFindingThingsInALongSession(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	s := r.story("s1")
	longLine := "const words = " + strings.Repeat(`"word", `, 400) + "%s" + strings.Repeat(`, "more"`, 300)
	s.ask("Fix the basket")
	s.busy(120)
	s.fail("make test", strings.Repeat("ok  a test that passes\n", 3000)+"FAIL: TestRounding\n")
	s.busy(110)
	s.deny("git reset --hard")
	s.edit("words.go", fmt.Sprintf(longLine, "alpha"), fmt.Sprintf(longLine, "omega"))
	s.run("cat > notes.md <<'E'\nfrom a heredoc\nE", "")
	s.run("make zeppelin", "")
	s.commit("1a2b3c4", "Fix it")
	s.busy(110)
	s.finish(strings.Repeat("There is much to say.\n\n", 500) + "The culprit was a walrus.")
	b := r.serve()

	b.open("/sessions/claude/s1")
	b.shows(".counts a", "All steps", "1 failed", "1 denied", "2 files changed", "1 commit")
	b.click(".counts .failed")
	b.shows(".call code", "make test")
	b.inSight(".why", "FAIL: TestRounding")
	b.click(".call summary")
	b.await(`document.querySelector(".of-output")`)
	b.value(`document.querySelector(".of-output").scrollIntoView({block: "end"})`)
	b.inSight(".of-output", "FAIL: TestRounding")
	b.click(".in-context")
	b.inSight(".call:target", "FAIL: TestRounding")

	b.click(".counts .denied")
	b.shows(".call code", "git reset --hard")

	b.click(".counts .edits")
	b.shows(".diff code", "notes.md", "words.go")
	b.see("from a heredoc")
	b.click(`#files a[href*="words.go"]`)
	b.shows(".diff code", "words.go")
	b.shows(".diff mark", "alpha", "omega")
	b.click(".change-of-file h2 a")
	b.click(".call:target summary")
	b.await(`document.querySelector(".call:target .of-diff")`)
	b.shows(".call:target mark", "alpha", "omega")

	// A hit leads to its word, pages after its turn's start, and also past the shown part of a text.
	for _, word := range []string{"zeppelin", "omega", "1a2b3c4", "walrus"} {
		b.open("/search?q=" + word)
		b.click(".hits a")
		b.inSight(":target mark", word)
	}
	s.say("One more thing.")
	r.write()
	b.see("One more thing.")
	b.shows(":target mark", "walrus")
}

func TestPromptsAreShownAsTyped(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	const typed = "Fix __init__.py and *.go, *.md\n# of <b>tests</b>: 2\n\n    indented\\_line\n1) `one`"
	s := r.story("s1")
	s.ask(typed)
	s.finish("It is **done**.")
	b := r.serve()
	b.open("/sessions/claude/s1")
	b.shows(".prompt .prose", typed)
	b.shows(".reply strong", "done")
	b.click(".prompt .who a")
	b.shows(".of-text pre", typed)
}

func TestCommitsAndAFilesHistory(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	first, second, other := r.story("s1"), r.story("s2"), r.story("s3")
	second.folder, other.project, other.folder = "/work/shop-worktree", "example.com/acme/blog", "/work/blog"
	first.ask("Add a tax")
	first.edit("tax.go", "rate := 0", "rate := 19")
	first.edit("cart.go", "a", "b")
	first.commit("1a2b3c4", "Add a tax")
	second.ask("Lower the tax")
	second.edit("tax.go", "rate := 19", "rate := 7")
	other.ask("Write about taxes")
	other.edit("tax.go", "x", "y")
	b := r.serve()

	b.open("/sessions/claude/s1")
	b.shows("#commits code", "1a2b3c4")
	b.click(".counts .commits")
	b.shows("#story .title", "Add a tax")
	b.click("#story .title")
	b.inSight(".call:target", "git commit")

	b.click(`#files a[href*="tax.go"]`)
	b.click(".one-file a")
	b.shows(".asked", "Lower the tax", "Add a tax")
	b.shows(".add mark", "7", "19")
	b.click(".change-of-file h2 a")
	b.await(`location.pathname === "/sessions/claude/s2" && document.querySelector(".call:target")`)

	b.press("gf")
	b.shows(".path", "tax.go", "tax.go", "cart.go")
	b.shows(".rows .meta :nth-child(3)", "Write about taxes", "Lower the tax", "Add a tax")
	b.press("/CART\r")
	b.shows(".path", "cart.go")
}
