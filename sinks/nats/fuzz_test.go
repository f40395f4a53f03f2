package nats

import (
	"regexp"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
)

// No session id adds a token or a wildcard, or shares another's subject.
func FuzzSubject(f *testing.F) {
	f.Add("a.b *>", "a_2Eb")
	form := regexp.MustCompile(`^hookledger\.v1\.\d\d?\.claude\.[\w-]{1,64}\.tool_before$`)
	f.Fuzz(func(t *testing.T, a, b string) {
		subject := func(session string) string {
			return Subject(&envelope.HookEventEnvelope{Agent: "claude", SessionID: session, Kind: "tool.before"})
		}
		if a != "" && !form.MatchString(subject(a)) || a != b && subject(a) == subject(b) {
			t.Errorf("%q has the subject %s, and %q has %s", a, subject(a), b, subject(b))
		}
	})
}

func FuzzCursor(f *testing.F) {
	f.Add(string(position{"id", 1, 2, 3, 4}.cursor()))
	f.Fuzz(func(t *testing.T, cursor string) {
		if p := positionOf(sinks.Cursor(cursor)); positionOf(p.cursor()) != p {
			t.Errorf("%+v comes back as %+v", p, positionOf(p.cursor()))
		}
	})
}
