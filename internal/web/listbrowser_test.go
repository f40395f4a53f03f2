//go:build slow

package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// moveTo dates the events from an index on, which keep their order.
func (r *recorder) moveTo(from int, at time.Time) {
	for i := range r.events[from:] {
		r.events[from+i].OccurredAt = at.Add(time.Duration(i) * time.Second)
	}
}

func march(day int) time.Time { return time.Date(2026, time.March, day, 12, 0, 0, 0, time.UTC) }

func TestSearchByDatesAndBack(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	for i, name := range []string{"early", "middle", "late"} {
		r.story(name).ask("The " + name + " zeppelin")
		r.moveTo(i, march(1+10*i))
	}
	b := r.serve()
	b.open("/search?q=zeppelin")
	b.choose("[type=date][name=since]", "2026-03-05")
	b.shows(".hits .title", "The late zeppelin", "The middle zeppelin")
	b.choose("[type=date][name=until]", "2026-03-11")
	b.shows(".hits .title", "The middle zeppelin")
	b.choose("[name=agent]", "claude")
	b.await(`location.search.includes("agent=claude")`)

	// What the form shows is what the address has, wherever Back leads.
	const applied = `location.search === %q && String(new URLSearchParams(new FormData(document.querySelector(".filters")))) === %[1]q.slice(1)`
	for _, query := range []string{"?q=zeppelin&since=2026-03-05&until=2026-03-11", "?q=zeppelin&since=2026-03-05", "?q=zeppelin"} {
		b.value("history.back()")
		b.await(fmt.Sprintf(applied, query))
	}
}

func TestATeamsPageNamesItsMembers(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	for _, user := range []string{"ana", "ben"} {
		s := r.story("of-" + user)
		s.user = user
		s.ask("Inflate the zeppelin")
		s.deny("git reset --hard")
	}
	r.write()
	token := strings.TrimSpace(r.Run("token", "create", "lead", "--rights", "read"))
	server := start(r.Machine, "serve")
	server.token = token
	b := server.browse()
	b.shows(".denials .user", "ben", "ana")

	b.open("/search?q=zeppelin")
	b.shows(".hits .user", "ben", "ana")
	for _, from := range []string{"/sessions", "/digest"} {
		b.open(from)
		b.choose("[name=user]", "ana")
		b.await(`location.search === "?user=ana"`)
		b.press("/zeppelin\r")
		b.shows(".hits .user", "ana")
		b.shows("[name=user] :checked", "ana")
	}
}

func TestProjectsWithOneLastNameDiffer(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	for _, owner := range []string{"rival", "acme"} {
		s := r.story(owner)
		s.project = "example.com/" + owner + "/api"
		s.ask("Never touch the zeppelin.")
		s.edit("a.go", "a", "b")
		s.deny("git reset --hard")
	}
	b := r.serve()
	for _, path := range []string{"/", "/sessions", "/search?q=zeppelin", "/files", "/digest", "/memory"} {
		b.open(path)
		if got := b.value(`[...document.querySelectorAll(".project")].map(e => e.innerText).sort()`); got != "acme/api,rival/api" {
			t.Errorf("%s has the projects %s", path, got)
		}
	}
	b.shows("[name=project] option", "All projects", "acme/api", "rival/api")
}

func TestTheDigest(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	s := r.story("s1")
	s.ask("Add a tax to the basket")
	s.edit("tax.go", "rate := 0", "rate := 19")
	s.commit("5d6e7f8", "Add a tax")
	s.fail("go test ./...", "--- FAIL: TestRounding\n")
	s.finish("The tax is in, but one test fails.")
	r.moveTo(0, march(3))
	b := r.serve()

	b.press("gd")
	b.see("Nothing was recorded")
	b.click(".empty .button")
	b.shows(".digest .title", "Add a tax to the basket")
	for _, text := range []string{"Tue 3 Mar 2026", "The tax is in", "5d6e7f8 Add a tax", "tax.go", "TestRounding"} {
		b.see(text)
	}
	if got, want := b.download("Markdown"), r.Run("digest", "--since", "2026-03-03", "--until", "2026-03-03"); got != want {
		t.Errorf("the download is\n%s\nand the command writes\n%s", got, want)
	}
	b.press("]")
	b.see("Wed 4 Mar 2026")
	b.press("[")
	b.click(".still-failing a")
	b.inSight(".call:target", "TestRounding")
}
