package cli

import (
	"bufio"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/projector/sessions"
)

func TestColourIsTheOnlyEscapeSequenceInHits(t *testing.T) {
	const hostile = "x\x1b]0;title\a"
	var out strings.Builder
	a := &app{stdout: bufio.NewWriter(&out), now: time.Now}
	a.printHits([]sessions.Hit{{
		SessionID: hostile, Agent: hostile, Project: hostile, Title: hostile, User: hostile,
		Field: "prompt", Snippet: "a café here", Matches: []sessions.Range{{Start: 2, End: 7}},
	}}, true, true)
	if err := a.stdout.Flush(); err != nil {
		t.Fatal(err)
	}
	if !strings.HasSuffix(out.String(), " a \x1b[1;33mcafé\x1b[0m here\n") || strings.ContainsRune(out.String(), '\a') || strings.Contains(out.String(), "\x1b]") {
		t.Errorf("got %q", out.String())
	}
}
