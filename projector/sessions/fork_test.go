package sessions_test

import (
	"testing"

	"github.com/hookledger/hookledger/projector/sessions"
)

func TestAForkNamesItsParentAndIsNoSubagent(t *testing.T) {
	events := script("session.start\nprompt.submit prompt=a")
	events[0].Data.ForkedFrom = "original"
	listed := project(t, events).list(sessions.Filter{TopLevel: true})
	if len(listed) != 1 || listed[0].ForkedFrom != "original" || listed[0].Parent != "" {
		t.Errorf("sessions = %+v", listed)
	}
}

func TestATurnsEndMayCountItsTokens(t *testing.T) {
	events := script("prompt.submit prompt=a turn=1\nturn.end turn=1")
	events[1].Data.Usage.InputTokens = 7
	x := project(t, events)
	s := x.list(sessions.Filter{})[0]
	if turns := x.turns(&s, sessions.Page{}); s.InputTokens != 7 || turns[0].InputTokens != 7 {
		t.Errorf("session = %+v, turns = %+v", s, turns)
	}
}
