package dream

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

func everyAgent(string) bool { return true }

func sessionOf(keys string, last time.Time) *session {
	s := &session{Last: last}
	for key := range strings.FieldsSeq(keys) {
		s.Turns = append(s.Turns, turn{Key: key})
	}
	return s
}

func TestWhenTurnsAreDue(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		keys        string
		open, ended bool
		silent      time.Duration
		want        string
	}{
		{keys: "a b"},
		{keys: "a b c", want: "a b c"},
		{keys: "a b c", open: true},
		{keys: "a b c d", open: true, want: "a b c"},
		{keys: "a", ended: true, want: "a"},
		{keys: "a b", open: true, silent: idleTimeout, want: "a b"},
		{keys: "a b c d e f g h i j k", want: "a b c d e f g h i j"},
	} {
		s := sessionOf(c.keys, now.Add(-c.silent))
		s.Open, s.Ended = c.open, c.ended
		if _, got := (&queue{Sessions: []*session{s}}).next(3, now, everyAgent); strings.Join(got, " ") != c.want {
			t.Errorf("%+v: next = %q", c, got)
		}
	}
}

func TestOnlyTheTurnAtFaultIsSetAside(t *testing.T) {
	for name, c := range map[string]struct {
		fails                   func(keys []string) bool
		read, setAside, waiting int
	}{
		"one turn":   {func(keys []string) bool { return slices.Contains(keys, "c") }, 9, 1, 0},
		"every turn": {func([]string) bool { return true }, 0, 0, 1},
	} {
		now := time.Now()
		lastGood, read := now, 0
		q := queue{Sessions: []*session{sessionOf("a b c d e f g h i j", now)}}
		for range 200 {
			now = now.Add(time.Hour)
			if s, keys := q.next(5, now, everyAgent); c.fails(keys) && s != nil {
				q.strike(s, keys, now, lastGood)
			} else if s != nil {
				q.remove(s, keys)
				lastGood, read = now, read+len(keys)
			}
		}
		if read != c.read || q.SetAside != c.setAside || len(q.Sessions) != c.waiting {
			t.Errorf("%s at fault: %d read, %d set aside, %d sessions waiting", name, read, q.SetAside, len(q.Sessions))
		}
	}
}

func TestLimitOfATurnsFailures(t *testing.T) {
	testenv.Edge(t, "Failures of one turn that are forgiven", 4, func(_ *testing.T, n int) bool {
		s, now := &session{Turns: []turn{{Key: "k"}}}, time.Now()
		q := queue{Sessions: []*session{s}}
		for range n {
			q.strike(s, []string{"k"}, now, now.Add(time.Second))
		}
		return len(q.Sessions) == 1
	})
}
