package export

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestABriefIsBoundedAndItsTextStaysText(t *testing.T) {
	for _, unit := range []string{"a", "<*", "\x1b", "`", "日本", "\n# Heading\n"} {
		long := strings.Repeat(unit, 3000)
		b := &Brief{
			Session: &sessions.Session{ID: long, Agent: long, Project: long, Cwd: long, Branch: long},
			Goal:    long, Error: long, Last: &sessions.Turn{Prompt: long + "?", Response: long},
		}
		for range 30 {
			b.Requests, b.Open = append(b.Requests, long), append(b.Open, long)
			b.Decisions = append(b.Decisions, Decision{memory.ByUser, long})
			b.Files = append(b.Files, sessions.File{Path: long})
			b.Failing = append(b.Failing, Failure{Command: long, Error: long})
		}
		got := b.Markdown()
		if len(got) > MaxBriefBytes || !utf8.ValidString(got) || strings.Contains(got, "\x1b") || strings.Count(got, "\n#") != 5 || !strings.Contains(got, "left out") {
			t.Errorf("with %q the brief has %d bytes:\n%s", unit, len(got), got)
		}
	}
}

func TestOnlyALatestFailureCounts(t *testing.T) {
	b := &Brief{Session: &sessions.Session{Turns: 1}}
	run := func(command string, outcome envelope.Outcome) {
		b.take(&sessions.Step{Turn: 1, Outcome: outcome, Call: &sessions.Call{Command: command, ResultKey: "k"}})
	}
	run("make", envelope.Failed)
	run("make test", envelope.Failed)
	run("make", envelope.OK)
	run("make test", envelope.Failed)
	run("make test", envelope.Cancelled)
	b.take(&sessions.Step{Turn: 1, Call: &sessions.Call{Command: "make lint"}})
	b.take(&sessions.Step{Turn: 1, Kind: taxonomy.TurnEnd, Text: "Done. I chose v1.2 of zod. Should I use yup instead of it?"})
	if got := b.failures() + b.decisions() + strings.Join(b.Open, ""); got != "- `make test` failed (2 tries)\n- The agent: I chose v1.2 of zod.\nmake lint" {
		t.Errorf("got:\n%s", got)
	}
}
