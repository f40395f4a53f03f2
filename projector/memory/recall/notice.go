package recall

import (
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
)

// A Notice tells the user of a change to what is in force that they did not make by hand.
type Notice struct {
	// Keys are hashes that name the change. It has been shown if any of them has.
	Keys []string
	// Global says that the change holds in every project.
	Global bool `json:",omitempty"`
	// Entered came into force, and Replaced left it for that one. With Known, Entered was in force before.
	Entered  Subject   `json:",omitzero"`
	Replaced []Subject `json:",omitempty"`
	Known    bool      `json:",omitempty"`
	// Retracted left force, and nothing took its place.
	Retracted Subject `json:",omitzero"`
	// Agent and SessionID name the session that made the change, if one did.
	Agent, SessionID string `json:",omitempty"`
}

// dropOldWords removes the texts that have left force, unless an event is in the session that
// withdrew them. No other session is given them again, in any part of a hook's reply.
func (n *Notice) dropOldWords(e *envelope.HookEventEnvelope) {
	if n.Agent == e.Agent && n.SessionID == e.SessionID {
		return
	}
	n.Retracted.Text = ""
	for i := range n.Replaced {
		n.Replaced[i].Text = ""
	}
}

// A Subject is a memory that a Notice names.
type Subject struct{ ID, Text string }

const (
	// maxSpelledOut is how many notices a line names. More are counted.
	maxSpelledOut = 3
	// noticeWidth is the characters of memories' texts in one line, and minTextWidth the least for each.
	noticeWidth  = 150
	minTextWidth = 30
)

// noticeLine returns one line for some notices, with how to undo them, or "" for none.
func noticeLine(notices []Notice) string {
	if len(notices) == 0 {
		return ""
	}
	if len(notices) > maxSpelledOut {
		return summaryLine(notices)
	}
	var changes, commands, entered []string
	for _, n := range notices {
		changes = append(changes, n.describe(noticeWidth/len(notices)))
		for _, old := range n.Replaced {
			commands = append(commands, "hookledger dream undo "+old.ID)
		}
		switch {
		case n.Retracted.ID != "":
			commands = append(commands, "hookledger memory review accept "+n.Retracted.ID)
		case !n.Known:
			entered = append(entered, n.Entered.ID)
		}
	}
	if len(entered) > 0 {
		commands = append(commands, "hookledger memory forget "+strings.Join(entered, " "))
	}
	return "hookledger " + strings.Join(changes, ", and ") + ". Undo: " + strings.Join(commands, "; ")
}

func (n *Notice) describe(width int) string {
	width /= 1 + len(n.Replaced)
	quote := func(s Subject) string {
		if s.Text == "" {
			return "an earlier note"
		}
		return "“" + textx.OneLine(strings.TrimSuffix(s.Text, "."), max(width, minTextWidth)) + "”"
	}
	change := "remembers " + quote(n.Entered)
	if n.Retracted.ID != "" {
		change = "no longer remembers " + quote(n.Retracted)
	}
	if n.Global {
		change += " in every project"
	}
	joint := " in place of "
	for _, old := range n.Replaced {
		change += joint + quote(old)
		joint = " and "
	}
	return change
}

func summaryLine(notices []Notice) string {
	entered, left := 0, 0
	for _, n := range notices {
		left += len(n.Replaced)
		switch {
		case n.Retracted.ID != "":
			left++
		case !n.Known:
			entered++
		}
	}
	return fmt.Sprintf("hookledger's memories have changed: %d added and %d removed. "+
		"See them: hookledger memory list --all. Undo: hookledger memory forget ID", entered, left)
}
