package skills_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/taxonomy"
)

// targets returns n commands, which those of no other name resemble.
func targets(name rune, n int) string {
	commands := make([]string, n)
	for i := range commands {
		commands[i] = fmt.Sprintf("make %c%c", name, 'a'+i)
	}
	return strings.Join(commands, "; ")
}

// recurring returns a home in which n procedures recur.
func recurring(t *testing.T, n int) *home {
	h := newHome(t)
	h.learner.Gate.TurnsBetween = 0
	for i := range rune(n) {
		h.sessions(targets('a'+i, 3), targets('a'+i, 3))
	}
	return h
}

// A listener notes what it is sent, and drafts nothing.
type listener struct{ sent skills.Procedure }

func (l *listener) Draft(_ context.Context, p skills.Procedure) (skills.Draft, error) {
	if l.sent.Commands == nil {
		l.sent = p
	}
	return skills.Draft{}, skills.ErrNoSkill
}

// sent returns the first procedure that a drafter gets from n sessions with the same commands.
func sent(t *testing.T, n int, commands string) skills.Procedure {
	h, l := newHome(t), new(listener)
	h.learner.Drafter = l
	for range n {
		h.sessions(commands)
	}
	h.learn()
	return l.sent
}

func TestLimitsOfDrafting(t *testing.T) {
	testenv.Slow(t)
	if testing.Short() {
		t.Skip("it makes hundreds of records")
	}
	testenv.Ceiling(t, "Skills that one sync drafts", 3, func(t *testing.T, n int) int {
		return len(recurring(t, n).learn())
	})
	testenv.Ceiling(t, "Drafts that wait in a project", 10, func(t *testing.T, n int) int {
		h := recurring(t, n)
		for range n / 2 {
			h.learn()
		}
		return len(h.list())
	})
	testenv.Ceiling(t, "Commands in a procedure", 12, func(t *testing.T, n int) int {
		return len(sent(t, 3, targets('a', n)).Commands)
	})
	testenv.Floor(t, "Commands in a procedure, at least", 2, func(t *testing.T, n int) bool {
		return sent(t, 6, targets('a', n)).Commands != nil
	})
	testenv.Ceiling(t, "Prompts that are sent with a procedure", 5, func(t *testing.T, n int) int {
		return len(sent(t, n, release).Prompts)
	})
	testenv.Ceiling(t, "What is sent of each prompt", 300, func(t *testing.T, n int) int {
		h, l := recurring(t, 2), new(listener)
		for i := range h.Events {
			if e := &h.Events[i]; e.Kind == taxonomy.PromptSubmit {
				e.Data.Prompt = strings.Repeat("x", n)
			}
		}
		h.learner.Drafter = l
		h.learn()
		return len(l.sent.Prompts[0])
	})
	testenv.Edge(t, "A project's prompts, calls and turn ends that are searched for one", 4000, func(t *testing.T, n int) bool {
		h := recurring(t, 1)
		for len(h.Events) < n {
			h.Record(adapters.Occurrence{Agent: "claude", Kind: taxonomy.TurnEnd, SessionID: "later", Project: "shop", Time: h.Now})
		}
		return len(h.learn()) == 1
	})
}
