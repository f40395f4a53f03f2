//go:build slow

package limits

import (
	"fmt"
	"strings"
	"testing"
)

// page starts a server, and returns one of its pages.
func (r *rig) page(path string) string {
	s := r.start("serve")
	status, body, _ := strings.Cut(s.send(s.head("GET "+path, 0, "")), "\n")
	if status != "200 OK" {
		r.T.Fatalf("%s: %s %.300s", path, status, body)
	}
	return body
}

func TestLimitsOfThePage(t *testing.T) {
	check(t, pages)
}

var pages = []limit{
	{"A form", 16 << 10, edge{within: "303 ", past: "401 ", try: func(r *rig, n int) string {
		s := r.start("serve")
		return s.send(s.head("POST /signin", n, "Content-Type: application/x-www-form-urlencoded\r\n") + fill("token="+s.token+"&a=…", "x", n))
	}}},
	{"A page", 450_000, edge{within: "[whole]", past: "[shortened]", try: func(r *rig, n int) string {
		size := func(r *rig, padding int) int {
			r.addEvents(messages(60, padding))
			return len(r.page("/sessions/generic/s"))
		}
		const start = 60 * 5000
		switch got := size(r, start+n-size(newRig(r.T, r.caps), start)); {
		case got == n:
			return "[whole]"
		case got < n*3/4:
			return "[shortened]"
		default:
			return fmt.Sprint(got, " bytes")
		}
	}}},
	{"Hits that the page goes through", 1000, edge{within: "2 of", past: "1 of", try: func(r *rig, n int) string {
		r.addTurns("zeppelin #", n)
		return fmt.Sprint(strings.Count(r.page(fmt.Sprint("/search?q=zeppelin&from=", n-2)), "<mark>"), " of the last two")
	}}},
	{"A call's arguments or output on the page", 32 << 10, ceiling(func(r *rig, n int) int {
		r.addEvents(event("tool.after", "", `"tool":{"name":"Bash","output":"`+strings.Repeat("~", n)+`"}`))
		return strings.Count(r.page("/sessions/generic/s?step=1"), "~")
	})},
	{"The query of a page's address", 16 << 10, edge{within: "401 ", past: "414 ", try: func(r *rig, n int) string {
		s := r.start("ui")
		return s.send(s.head("GET /?"+strings.Repeat("x", n), 0, ""))
	}}},
}
