//go:build slow

package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// save types a text into a memory's form, and sends it.
func (b *browser) save(text string) {
	b.T.Helper()
	b.await(`document.querySelector("#text")`)
	b.value(fmt.Sprintf(`document.querySelector("#text").value = %q`, text))
	b.click("#edit button")
}

// doubleClick clicks twice on one spot, whichever page is there by the second time.
func (b *browser) doubleClick(selector string) {
	b.T.Helper()
	var x, y float64
	b.await(fmt.Sprintf("document.querySelector(%q)", selector))
	spot := b.value(fmt.Sprintf(`(r => r.x + 5 + " " + (r.y + 5))(document.querySelector(%q).getBoundingClientRect())`, selector))
	if _, err := fmt.Sscan(spot, &x, &y); err != nil {
		b.T.Fatal(err)
	}
	b.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

// stopClock keeps the two clicks of a double click within a second for the pages that
// open next, however long a busy machine takes between them.
func (b *browser) stopClock() {
	b.T.Helper()
	script := page.AddScriptToEvaluateOnNewDocumentParams{Source: "Date.now = () => 1"}
	if _, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, script); err != nil {
		b.T.Fatal(err)
	}
}

func (b *browser) wantInForce(want ...string) {
	b.T.Helper()
	list := b.Run("memory", "list", "--json")
	for _, text := range want {
		if !strings.Contains(list, `"text":"`+text) || strings.Count(list, "\n") != len(want) {
			b.T.Fatalf("want %q in force, and the list is\n%s", want, list)
		}
	}
}

func TestEditingAndReviewingInABrowser(t *testing.T) {
	m := withChromium(t)
	prompt(m, "s1", "Never touch the zebra folder.")
	for _, animal := range []string{"lemur", "gecko", "walrus", "heron", "otter", "bison"} {
		prompt(m, animal, "Add a csv export to the billing page. Never edit "+animal+".")
	}
	b := start(m, "ui").browse()
	b.stopClock()

	// Search, edit, go back and edit again.
	b.open("/memory")
	b.click("input[type=search]")
	b.press("zebras\r")
	b.await(`location.search === "?q=zebras"`)
	b.click("a.title")
	b.save("Leave the stripes alone")
	b.see("Saved.")
	b.see("Open the turn")
	b.value("history.back()")
	b.await(`document.querySelector("h1").innerText.includes("zebra")`)
	b.save("Ask before moving the herd")
	b.await(`document.querySelector("h1").innerText.includes("herd")`)
	b.wantInForce("Ask before moving the herd")

	// A text that is too long stays in the form.
	b.save(strings.Repeat("é", 600))
	b.await(`document.querySelector("#text").validationMessage.includes("1200 bytes")`)
	b.await(`document.querySelector("#text").value.length === 600`)

	b.doubleClick("form[action$=undo] button")
	b.see("The earlier wording is back")
	b.wantInForce("Leave the stripes alone")

	// A double click decides one suggestion, and a key the next.
	b.open("/memory/review")
	b.doubleClick(".review [data-key=a]")
	b.see("Accepted.")
	b.press("r")
	b.await(`document.activeElement.innerText === "Never edit heron."`)
	b.see("Rejected.")

	// A suggestion that was passed over is not decided by a later key.
	b.press("ja")
	b.await(`document.activeElement.innerText === "Never edit gecko."`)
	b.press("a")
	b.await(`document.activeElement.innerText === "Never edit lemur."`)
	b.wantInForce("Leave the stripes alone", "Never edit bison", "Never edit walrus", "Never edit gecko")
}
