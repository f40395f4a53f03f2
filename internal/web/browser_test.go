//go:build slow

package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/hookledger/hookledger/internal/rawjson"
)

func TestSearchWatchAndForget(t *testing.T) {
	m := withChromium(t)
	prompt(m, "other", "Never touch the zebra folder.")
	for i := range 12 {
		prompt(m, "s1", fmt.Sprint("Chore number ", i))
		if i == 4 {
			prompt(m, "s1", "Why does the migration hang?")
			fire(m, "s1", "PostToolUse", shell("1", "make migrate", "waiting for a lock"))
			fire(m, "s1", "PreToolUse", shell("2", "make unlock", ""))
		}
	}
	b := start(m, "ui").browse()
	if at := b.value("location"); at != b.base+"/" {
		t.Errorf("the token stays in the address: %s", at)
	}

	// Search and open the hit, by the keyboard alone.
	b.press("/migrations\r")
	b.await(`document.querySelector("mark")?.textContent === "migration"`)
	b.press("j\r")
	b.await(`document.querySelector("#turn-6:target")?.innerText.includes("migration hang") && scrollY > 0`)
	b.await(`Math.abs(document.querySelector(":target").getBoundingClientRect().top) < 100`)
	b.press("jj\r")
	b.see("waiting for a lock")
	b.click(".envelopes summary")
	b.see(`"idempotency_key"`)

	// Events arrive, above and below, and leave the reader's place alone.
	const place = `[scrollY, document.querySelectorAll("details[open]").length, document.activeElement.textContent, getSelection()]`
	b.value(`getSelection().selectAllChildren(document.querySelector("#turn-6 .prose"))`)
	before := b.value(place)
	fire(m, "s1", "PostToolUse", shell("2", "make unlock", "unlocked"))
	fire(m, "s1", "PreToolUse", shell("3", "git reset --hard", ""))
	fire(m, "s1", "Stop", map[string]any{"last_assistant_message": "It is *done* now."})
	b.await(`document.querySelector("#turn-13 em")?.textContent === "done" && document.querySelector("#turn-13 .denied .why")`)
	b.await(`!document.querySelector(".call.running")`)
	if after := b.value(place); after != before || !strings.Contains(before, "migration hang") {
		t.Errorf("the reader's place was %s, and is %s", before, after)
	}
	b.see(`"idempotency_key"`)
	b.click("#news")
	b.await(`document.querySelector("#news").hidden && document.querySelector("#turn-13").getBoundingClientRect().bottom < innerHeight`)

	// Forget a memory.
	b.press("gm")
	b.await(`location.pathname === "/memory"`)
	b.see("zebra")
	b.click("button[popovertarget^=forget]")
	b.click(":popover-open .danger")
	b.see("Forgotten.")
	if text := b.value("document.body.textContent") + m.Run("memory", "list"); strings.Contains(text, "zebra") {
		t.Errorf("it is still there: %s", text)
	}

	// A theme is kept, and a filter applies.
	const background = `getComputedStyle(document.body).backgroundColor`
	light := b.value(background)
	b.press("t")
	b.open("/sessions")
	if b.value(background) == light {
		t.Error("the theme did not change")
	}
	b.choose("[name=agent]", "claude")
	b.await(`location.search === "?agent=claude"`)
}

func TestALivePageFollowsItsTitleAndAPurge(t *testing.T) {
	m := withChromium(t)
	fire(m, "s1", "SessionStart", map[string]any{"source": "startup"})
	b := start(m, "ui").browse()
	b.open("/sessions/claude/s1")
	prompt(m, "s1", "Deploy the shop.")
	fire(m, "s1", "PreToolUse", shell("1", "deploy hushword", ""))
	fire(m, "s1", "PreToolUse", shell("2", "make check", ""))
	b.await(`document.title.startsWith("Deploy the shop.") && document.querySelectorAll(".call").length === 2`)
	b.click(".call summary")
	b.await(`document.querySelector(".unfolded").textContent.includes("hushword")`)
	m.Run("purge", "--text", "hushword", "--apply")
	b.await(`!document.body.textContent.includes("hushword") && document.querySelector(".unfolded").textContent.includes("make check")`)
}

// intrusions lists whatever on a page is not the page's own.
const intrusions = `[
	...[...document.querySelectorAll("[data-evil], [style], style, iframe, object, embed, base, meta[http-equiv], body script, main img")].map(e => e.outerHTML),
	...[...document.querySelectorAll("*")].flatMap(e => e.getAttributeNames()).filter(name => name.startsWith("on")),
	...[...document.querySelectorAll("[href]")].map(e => e.getAttribute("href")).filter(to => !/^(http:\/\/127|[?#]|\/(?![\/\\]))/.test(to)),
	...[...document.querySelectorAll("main [class]")].filter(e => e.classList.contains("evil")).map(e => e.outerHTML),
	...(document.documentElement.textContent.match(/[\u202a-\u202e\u2066-\u2069\u001b]/g) ?? []).map(escape),
	window.evil ? "a script ran" : "",
	document.documentElement.scrollWidth > innerWidth ? "it is wider than a phone" : "",
].join(" ").trim().slice(0, 300)`

func TestRecordedMarkupStaysText(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the page fetched %s", r.URL) }))
	defer elsewhere.Close()
	markup := func(field string) string {
		return fmt.Sprintf(`"'><b data-evil>%s</b> evil </title></textarea></select><img src=%s/tag onerror=evil=1><script>evil=1</script> `+
			"[a](javascript:evil=1) <javascript:evil=1> ![b](%[2]s/image) &#x202e; \u202e\u2066\x1b needle\n\n<iframe src=%[2]s/frame>\n\n```\"><i data-evil>\n```", field, elsewhere.URL)
	}
	r.session("all", markup)
	// Some fields hide others, or take a step out of its place.
	for id, plain := range map[string][]string{
		"edit":  {"Data.Tool.Command", "Data.Veto.Rule"},
		"shell": {"Data.Tool.Class", "Data.Tool.Edits.Old", "Data.Tool.Edits.New", "Data.Tool.Patch", "Data.Title", "Data.AgentType"},
		"other": {"Data.Tool.Command", "Data.Tool.Paths", "Data.Tool.Edits.Old", "Data.Tool.Edits.New", "Data.Tool.Patch", "Data.Veto.Rule", "Data.Tool.Outcome"},
	} {
		r.session(id, func(field string) string {
			if slices.Contains(append(plain, "SessionID", "SubagentID", "ParentSessionID"), field) {
				return ""
			}
			return markup(field)
		})
	}
	work := r.story("work")
	work.ask(markup("asked"))
	work.edit(`"><b data-evil>`, markup("old"), markup("new"))
	work.commit("1a2b3c4", "<b data-evil>")
	work.fail("make", markup("failure"))
	r.memories(markup("Project"), markup("Data.Memory.Text"))
	r.write()
	s := start(r.Machine, "ui")
	s.do("POST "+s.find(s.page("/memory"), `action="(/memory/\w+)/forget"`)+"/edit", form("text", markup("edited"), "type", "instruction"))
	r.Hook(`{"session_id":"injected","projectId":`+string(rawjson.AppendQuote(nil, markup("Project")))+`,"prompt":"needle"}`, "generic", "prompt.submit")

	// A step's page is what its call unfolds to, so one of each session's will do, and one of some other views.
	var paths []string
	others := []string{"only=edits", "only=commits", "only=failed", "/files/history", "find="}
	s.crawl(func(path string, _ answer) {
		_, query, _ := strings.Cut(path, "?")
		unseen := len(others)
		others = slices.DeleteFunc(others, func(view string) bool { return strings.Contains(path, view) })
		isOtherView := len(others) < unseen
		if isOtherView || query == "" || query == "step=3" || query == "q=needle" || strings.HasPrefix(query, "project=") {
			paths = append(paths, path)
		}
	}, "/", "/search?q=needle")
	if len(others) > 0 {
		t.Errorf("no link leads to %q", others)
	}
	paths = append(paths, "/search?"+form("q", markup("query")), "/sessions?"+form("agent", markup("filter"), "parent", markup("parent")))

	b, shown := s.browse(), strings.Builder{}
	if _, err := chromedp.Call(b.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 360, Height: 700}); err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		b.open(path)
		b.await(`(document.querySelectorAll("details").forEach(d => d.open = true), !document.querySelector("[data-load] > a"))`)
		if found := b.value(intrusions); found != "" {
			t.Errorf("%.80s: %s", path, found)
		}
		shown.WriteString(b.value("document.body.innerText"))
	}
	for _, field := range append(fieldNames(), "edited") {
		if !strings.Contains(shown.String(), "<b data-evil>"+field+"</b>") {
			t.Errorf("no page shows the markup in %s as text", field)
		}
	}
	for _, text := range []string{"injected\ninstruction", "SKILL.md", "Replaced", "proposed by an agent"} {
		if !strings.Contains(shown.String(), text) {
			t.Errorf("no page has %q, so that part was not tried", text)
		}
	}
	t.Logf("%d fields, on %d pages", len(fieldNames()), len(paths))
}
