//go:build slow

package web_test

import (
	"fmt"
	"strings"
	"testing"
)

func (b *browser) awaitSteps(n int) {
	b.T.Helper()
	b.await(fmt.Sprintf(`document.querySelectorAll(".say, .call").length === %d`, n))
}

func TestALongWatchKeepsItsPlace(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	s := r.story("s1")
	s.ask("Work for a long time")
	b := r.serve()
	b.open("/sessions/claude/s1")
	s.busy(449)
	r.write()
	b.awaitSteps(450)

	b.click("#step-230 summary")
	b.await(`document.querySelector("#step-230 .of-output")`)
	b.value(`document.querySelector("#step-230").scrollIntoView({block: "center"})`)
	const position = `Math.round(document.querySelector("#step-230:has(.of-output):has(> [open])")?.getBoundingClientRect().top)`
	place := b.value(position)
	for i, leaveAndReturn := range []func(){
		func() { b.value("location.reload()") },
		func() {
			b.press("gm")
			b.await(`location.pathname === "/memory"`)
			b.value("history.back()")
		},
	} {
		b.value("window.isOld = true")
		leaveAndReturn()
		b.await(fmt.Sprintf(`(%d > 0 || !window.isOld) && Math.abs(%s - %s) < 2`, i, position, place))
		s.busy(1)
		r.write()
		b.awaitSteps(451 + i)
		b.await(fmt.Sprintf(`Math.abs(%s - %s) < 2`, position, place))
	}
}

func TestALongWatchShortensNoReply(t *testing.T) {
	r := &recorder{Machine: withChromium(t)}
	s := r.story("s1")
	reply := strings.Repeat("Here & there. ", 560)
	s.ask("Explain it all")
	s.say(reply + "The last words.")
	b := r.serve()
	b.open("/sessions/claude/s1")
	b.see("The last words.")
	for i := range 70 {
		s.say(fmt.Sprint(reply, i))
	}
	r.write()
	b.awaitSteps(72)
	b.await(`document.querySelector("#step-72 > .more")`) // so the page has come to its limit
	b.see("The last words.")
}
