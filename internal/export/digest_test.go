package export

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

var monday = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)

// A diary records a project's work, a second between events.
type diary struct {
	*world
	agent   string
	session string
	now     time.Time
	events  []envelope.HookEventEnvelope
}

func newDiary(t *testing.T) *diary {
	return &diary{world: newWorld(t, t.TempDir()), agent: "generic", session: "s1", now: monday.Add(9 * time.Hour)}
}

func (d *diary) add(kind taxonomy.Kind, data envelope.Data) {
	d.now = d.now.Add(time.Second)
	o := adapters.Occurrence{
		Agent: d.agent, Kind: kind, SessionID: d.session, Cwd: "/home/dev/shop", EventID: d.now.String(), Time: d.now, Data: data,
	}
	d.events = append(d.events, *new(hookledger.Options).Wrap(&o, normalize.Place{Project: "shop"}))
}

func (d *diary) ask(prompt string) { d.add(taxonomy.PromptSubmit, envelope.Data{Prompt: prompt}) }

func (d *diary) reply(text string) { d.add(taxonomy.TurnEnd, envelope.Data{Response: text}) }

func (d *diary) call(tool envelope.Tool) {
	tool.CallID = d.now.String()
	d.add(taxonomy.ToolAfter, envelope.Data{Tool: tool})
}

func (d *diary) run(command string, status int64, output string) {
	outcome := envelope.OK
	if status != 0 {
		outcome = envelope.Failed
	}
	d.call(envelope.Tool{Name: "Bash", Class: taxonomy.ClassShell, Command: command, ExitCode: &status, Outcome: outcome, Output: output})
}

func (d *diary) edit(path string) {
	d.call(envelope.Tool{Name: "Edit", Class: taxonomy.ClassEdit, Paths: []string{path}, Edits: []envelope.Edit{{Old: "a", New: "b"}}, Outcome: envelope.OK})
}

// turn records a whole turn with so many calls.
func (d *diary) turn(prompt string, calls int, reply string) {
	d.ask(prompt)
	for range calls {
		d.run("ls", 0, "")
	}
	d.reply(reply)
}

func (d *diary) store() {
	_, err := d.ledger.Append(d.t.Context(), d.events)
	d.must(err)
	d.events = nil
}

// digest returns that of one day.
func (d *diary) digest(day time.Time) (digest *Digest) {
	d.store()
	d.read(func(tx *sql.Tx) (err error) {
		from := DigestSource{Tx: tx, Ledger: d.ledger, Zone: time.UTC}
		digest, err = ReadDigest(d.t.Context(), from, sessions.Filter{Since: day, Until: day.AddDate(0, 0, 1)})
		return err
	})
	return digest
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestADigestTellsADay(t *testing.T) {
	t.Parallel()
	d := newDiary(t)
	d.turn("hi", 0, "Hello.")
	d.turn("Add a cart to __init__.py", 0, "Shall I keep it in local storage?")
	d.ask("yes, go ahead")
	d.edit("/home/dev/shop/docs/cart.md")
	d.edit("/home/dev/shop/src/cart.py")
	d.edit("/home/dev/shop/src/cart.py")
	d.edit("/tmp/try.py")
	d.reply("## Summary\n\nDone. Here's a summary of the changes:\n\n- The cart is **kept** in `localStorage`\n- It has a page\n\n```py\nx = 1\n```")
	d.ask("commit and push this")
	d.run("git commit -m 'Add a crat'", 0, "[main 1a2b3c4] Add a crat\n")
	d.run("git commit --amend -m 'Add a cart'", 0, "[main 5d6e7f8] Add a cart\n")
	d.reply("Pushed.")
	d.turn("thanks!", 0, "You are welcome.")
	d.ask("Make the totals add up")
	d.run("pytest tests/test_cart.py 2>&1 | tail -5", 0, "FAILED tests/test_cart.py::test_total\n1 failed, 3 passed")
	d.add(taxonomy.TurnUsage, envelope.Data{Usage: envelope.Usage{InputTokens: 10, CostUSD: 1.25}})
	d.add(taxonomy.TurnEnd, envelope.Data{Outcome: envelope.Cancelled})

	d.now = d.now.AddDate(0, 0, 1)
	d.ask("continue")
	d.run("pytest", 0, "4 passed")
	d.reply("The totals were rounded twice.")

	wantText(t, d.digest(monday).Markdown(), strings.ReplaceAll(`# Digest: Mon 2 Mar 2026

## shop

- “Add a cart to \_\_init\_\_.py” → Done. The cart is kept in localStorage; It has a page (generic ´s1´)
  - “Make the totals add up” → *interrupted*

Commits:

- ´5d6e7f8´ Add a cart

Still failing:

- ´pytest tests/test_cart.py´: FAILED tests/test_cart.py::test_total

Changed 2 files: ´src/cart.py´, ´docs/cart.md´

Cost: $1.25

Total cost: $1.25 (list prices, not a subscriber's bill)
`, "´", "`"))
	wantText(t, d.digest(monday.AddDate(0, 0, 1)).ProjectsMarkdown("##"),
		"\n## shop\n\n- “Make the totals add up” → The totals were rounded twice. (generic `s1`, continued)\n")
	wantText(t, d.digest(monday.AddDate(0, 0, 2)).Markdown(), "# Digest: Wed 4 Mar 2026\n\nNothing was recorded.\n")
}

func TestATurnOverMidnightEndsOnTheSecondDay(t *testing.T) {
	t.Parallel()
	d := newDiary(t)
	d.now = monday.Add(24*time.Hour - 2*time.Second)
	d.turn("Migrate the orders", 3, "They are migrated.")
	wantText(t, d.digest(monday).ProjectsMarkdown("#"), "\n# shop\n\n- “Migrate the orders” → *unfinished* (generic `s1`)\n")
	wantText(t, d.digest(monday.AddDate(0, 0, 1)).ProjectsMarkdown("#"),
		"\n# shop\n\n- “Migrate the orders” → They are migrated. (generic `s1`, continued)\n")
}

func TestWhatIsStillFailing(t *testing.T) {
	t.Parallel()
	// A command that starts with ! fails. One with > runs in another session.
	cases := []struct {
		commands []string
		want     string
	}{
		{[]string{"!make test", "!make test"}, "make test"},
		{[]string{"!make test", "make test"}, ""},
		{[]string{"!make test", ">make test"}, ""},
		{[]string{"make test", "!make test"}, "make test"},
		{[]string{"!make test", "make lint"}, "make test"},
		{[]string{"!go test ./cart", "go test ./..."}, ""},
		{[]string{"!go test ./...", "go test ./cart"}, "go test ./..."},
		{[]string{"!go test ./...", "go test -run TestOne ./..."}, "go test ./..."},
		{[]string{"!pytest tests", "uv run pytest tests"}, ""},
		{[]string{"!cargo test", "nix develop -c cargo test"}, ""},
		{[]string{"!timeout 5 npm run build", "npm run build"}, ""},
		{[]string{"!cd web && npm test", "cd api && npm test"}, "npm test"},
		{[]string{"!grep -r total src", "!ls missing", "!python -c 'import cart'", "!gh pr view 7"}, ""},
		{[]string{"!git push"}, "git push"},
		{[]string{"!./seed.sh", "make a", "make b", "make c", "make d"}, ""},
	}
	d := newDiary(t)
	for i, c := range cases {
		d.now = monday.AddDate(0, 0, i)
		for _, command := range c.commands {
			d.session = fmt.Sprint(i, strings.HasPrefix(command, ">"))
			if strings.HasPrefix(command, "!") {
				d.run(command[1:], 1, "error: it broke")
			} else {
				d.run(strings.TrimPrefix(command, ">"), 0, "ok")
			}
		}
	}
	for i, c := range cases {
		var failing []string
		for _, p := range d.digest(monday.AddDate(0, 0, i)).Projects {
			for _, f := range p.Failing {
				failing = append(failing, f.Command)
			}
		}
		if got := strings.Join(failing, ", "); got != c.want {
			t.Errorf("after %q, %q is failing; want %q", c.commands, got, c.want)
		}
	}
}

func TestWhatIsARequest(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix it properly":                    "Fix it properly",
		"修复购物车":                              "修复购物车",
		"/etc/hosts is wrong":                "/etc/hosts is wrong",
		"[Image #1] Why is this red?":        "Why is this red?",
		"Tidy [cart.go](src/cart.go#L3)":     "Tidy cart.go",
		"Run this:\n```sh\nmake seed\n```\n": "Run this: make seed",

		"": "", "2": "", "Ok, let's go!": "", "好的，继续": "", "да, давай": "", "/clear": "", "!ls": "",
	} {
		if got := requestIn(&sessions.Session{Agent: "generic"}, &sessions.Turn{Prompt: prompt}); got != want {
			t.Errorf("requestIn(%q) = %q; want %q", prompt, got, want)
		}
	}
	if got := requestIn(&sessions.Session{Source: "cron"}, &sessions.Turn{Prompt: "Check the inbox"}); got != "" {
		t.Errorf("a timer asked for %q", got)
	}
}

func TestRepeatedRunsAreListedOnce(t *testing.T) {
	t.Parallel()
	d := newDiary(t)
	for i, prompt := range []string{"Triage the inbox", "/next-task", "Triage the inbox", "/next-task"} {
		d.session = fmt.Sprint("s", i)
		d.turn(prompt, 1, fmt.Sprint("Result ", i))
	}
	wantText(t, d.digest(monday).ProjectsMarkdown("#"), "\n# shop\n\n"+
		"- “/next-task” → Result 1 (generic `s1`)\n"+
		"- “Triage the inbox” → Result 2 (generic `s2`, the last of 2 runs)\n"+
		"- “/next-task” → Result 3 (generic `s3`)\n")
}

func TestABusyDayKeepsEachSessionsMainRequest(t *testing.T) {
	var all []*DigestSession
	for _, calls := range [][]int64{{1, 30, 100}, {2}, {0}, {50, 60}} {
		s := &DigestSession{}
		for i, n := range calls {
			s.Requests = append(s.Requests, Request{Turn: i + 1, Prompt: fmt.Sprint(n), ToolCalls: n})
		}
		all = append(all, s)
	}
	for room, want := range map[int]string{2: "[[30] [] [] [50]]", 5: "[[30 100] [2] [0] [50]]", 9: "[[1 30 100] [2] [0] [50 60]]"} {
		var got [][]string
		for _, s := range outline(all, room, true) {
			var prompts []string
			for _, request := range s.shown {
				prompts = append(prompts, request.Prompt)
			}
			got = append(got, prompts)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("with room for %d it shows %v; want %s", room, got, want)
		}
	}
}

func TestADigestsTextStaysText(t *testing.T) {
	const text = "a\n\n# Heading\n<img src=x> [link](javascript:x) ![i](y) `\x1b[31m"
	request := Request{Prompt: text, Reply: text, Ending: Finished}
	d := Digest{Projects: []*ProjectDigest{{
		Project:  text,
		Sessions: []*DigestSession{{SessionRef: SessionRef{text, text, text}, Requests: []Request{request, request}}},
		Commits:  []DigestCommit{{Hash: text, Subject: text}}, Files: []string{text}, Failing: []DigestFailure{{Command: text, Error: text}},
	}}}
	var html strings.Builder
	if err := goldmark.New(goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe())).Convert([]byte(d.Markdown()), &html); err != nil {
		t.Fatal(err)
	}
	got := html.String()
	if strings.Count(got, "<h") != 2 || strings.Contains(got, "<img") || strings.Contains(got, "<a ") || strings.Contains(got, "\x1b") {
		t.Errorf("it renders as:\n%s", got)
	}
}

func TestLimitsOfADigest(t *testing.T) {
	for _, c := range []struct {
		what  string
		limit int
		add   func(p *ProjectDigest, text string)
	}{
		{"A project's requests in a `digest`", 25, func(p *ProjectDigest, text string) {
			p.Sessions = append(p.Sessions, &DigestSession{Requests: []Request{{Prompt: text, Ending: Finished}}})
		}},
		{"Its commits", 20, func(p *ProjectDigest, text string) { p.Commits = append(p.Commits, DigestCommit{Subject: text}) }},
		{"Its commands that still fail", 5, func(p *ProjectDigest, text string) { p.Failing = append(p.Failing, DigestFailure{Command: text}) }},
		{"Its changed files", 12, func(p *ProjectDigest, text string) { p.Files = append(p.Files, text) }},
	} {
		testenv.Ceiling(t, c.what, c.limit, func(t *testing.T, n int) int {
			p := new(ProjectDigest)
			for i := range n {
				c.add(p, fmt.Sprint("item", i))
			}
			full := Digest{Projects: []*ProjectDigest{p}, Full: true}
			if got := strings.Count(full.Markdown(), "item"); got != n {
				t.Errorf("the full digest lists %d of %d", got, n)
			}
			return strings.Count((&Digest{Projects: full.Projects}).Markdown(), "item")
		})
	}
}

func TestAHandoffNamesTheVariantThatWorked(t *testing.T) {
	t.Parallel()
	d := newDiary(t)
	d.ask("Get the checks to pass")
	d.run("pytest tests", 127, "pytest: command not found")
	d.run("go vet ./cart", 1, "cart.go:3: unused")
	d.run("make lint", 2, "error: long line")
	d.run("git push", 1, "error: the pre-push hook failed")
	d.run("git push --no-verify", 0, "")
	d.run("uv run pytest tests", 0, "4 passed")
	d.run("cd /home/dev/shop && go vet ./cart", 0, "")
	d.store()
	d.each(func(src Source) {
		b, err := ReadBrief(t.Context(), src, nil)
		d.must(err)
		wantText(t, b.failures(), "- `pytest tests` failed with exit code 127: pytest: command not found → then `uv run pytest tests` worked\n"+
			"- `make lint` failed with exit code 2: error: long line\n")
	})
}

func TestAHandoffsGoalIsThePlanThatWasApproved(t *testing.T) {
	t.Parallel()
	d := newDiary(t)
	d.agent = "claude"
	d.ask("Implement the following plan:\n\n# Add a cart\n\nKeep it in a cookie.")
	d.edit("/home/dev/shop/src/cart.js")
	d.reply("Done.")
	d.turn("then commit, and update the changelog", 1, "Committed.")
	d.store()
	d.each(func(src Source) {
		b, err := ReadBrief(t.Context(), src, nil)
		d.must(err)
		if !strings.Contains(b.Goal, "Keep it in a cookie") || len(b.Requests) != 1 {
			t.Errorf("the goal is %q, and then %q", b.Goal, b.Requests)
		}
		wantText(t, b.files(), "- Changed `src/cart.js`\n")
	})
}

func TestAHandoffSaysThatARequestWasTakenBack(t *testing.T) {
	t.Parallel()
	d := newDiary(t)
	for _, prompt := range []string{"Add a cart to the shop", "from now on answer in German", "scratch that", "try again"} {
		d.turn(prompt, 1, "Done.")
	}
	d.store()
	d.each(func(src Source) {
		b, err := ReadBrief(t.Context(), src, nil)
		d.must(err)
		wantText(t, strings.Join(b.Requests, "; "), "from now on answer in German; scratch that")
	})
}

func TestColouredOutputIsReadWithoutItsColours(t *testing.T) {
	t.Parallel()
	d := newDiary(t)
	d.ask("Get the checks to pass")
	d.run("make lint", 2, "\x1b[31merror\x1b[0m: long line")
	wantText(t, d.digest(monday).Projects[0].Failing[0].Error, "error: long line")
	d.each(func(src Source) {
		b, err := ReadBrief(t.Context(), src, nil)
		d.must(err)
		wantText(t, b.failures(), "- `make lint` failed with exit code 2: error: long line\n")
	})
}

func TestADigestStartsOnItsDayWhereTheClocksSkipMidnight(t *testing.T) {
	havana, err := time.LoadLocation("America/Havana")
	if err != nil {
		t.Fatal(err)
	}
	start := DefaultDigestStart(time.Time{}, time.Date(2026, time.March, 9, 0, 30, 0, 0, havana))
	if got := start.Format(time.DateTime); got != "2026-03-08 01:00:00" {
		t.Errorf("it starts at %s", got)
	}
}
