package export

import (
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
)

// listed reports whether a brief has every line of a list that comes to n bytes.
// add makes a line of a text.
func listed(n int, add func(b *Brief, briefText string)) bool {
	const lines = 14
	brief := func(padding int) (document string, size int) {
		b := &Brief{Session: new(sessions.Session), Goal: "a"}
		for i := range lines {
			add(b, "Z"+strings.Repeat("x", (padding+i)/lines))
		}
		document = b.Markdown()
		for line := range strings.Lines(document) {
			if strings.Contains(line, "Z") {
				size += len(line)
			}
		}
		return document, size
	}
	_, least := brief(0)
	document, size := brief(n - least)
	return size == n && !strings.Contains(document, "left out")
}

// No input reaches MaxBytes, so this fills every part to the brim.
func TestTheLargestBriefIsWithinTheStatedSize(t *testing.T) {
	long := func(n int) string { return strings.Repeat("x", n) }
	b := &Brief{
		Session: &sessions.Session{ID: long(100), Agent: long(30), Project: long(148), Cwd: long(148), Branch: long(148)},
		Goal:    long(1200), Error: long(250), Last: &sessions.Turn{Prompt: long(500), Response: long(1400)},
	}
	for range 300 {
		b.Requests, b.Open, b.Decisions = append(b.Requests, "x"), append(b.Open, "x"), append(b.Decisions, Decision{Text: "x"})
		b.Files, b.Failing = append(b.Files, sessions.File{Path: "x"}), append(b.Failing, Failure{Command: "x"})
	}
	if size := len(b.Markdown()); size > 12_000 || size < 10_800 {
		t.Errorf("it has %d bytes", size)
	}
}

func TestLimitsOfABriefsLists(t *testing.T) {
	testenv.Edge(t, "Later requests in a handoff brief", 1000, func(_ *testing.T, n int) bool {
		return listed(n, func(b *Brief, briefText string) { b.Requests = append(b.Requests, briefText) })
	})
	testenv.Edge(t, "Decisions in a brief", 1600, func(_ *testing.T, n int) bool {
		return listed(n, func(b *Brief, briefText string) { b.Decisions = append(b.Decisions, Decision{Text: briefText}) })
	})
	testenv.Edge(t, "Files in a brief", 1700, func(_ *testing.T, n int) bool {
		return listed(n, func(b *Brief, briefText string) { b.Files = append(b.Files, sessions.File{Path: briefText}) })
	})
	testenv.Edge(t, "Failing commands in a brief", 2000, func(_ *testing.T, n int) bool {
		return listed(n, func(b *Brief, briefText string) { b.Failing = append(b.Failing, Failure{Command: briefText}) })
	})
}
