package transcript

import (
	"cmp"
	"maps"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// Begin ends what is left of the last turn and begins another. Reading may
// resume at the current record.
func (t *Thread) Begin(turn string) {
	t.Settle()
	// A result may follow a prompt that steers the turn, but not two.
	maps.DeleteFunc(t.Calls, func(_ string, c Call) bool { return c.turn < t.Turns })
	t.Reading.Checkpoint()
	t.Next(turn)
}

// Next begins a turn whose first record has gone by.
func (t *Thread) Next(turn string) {
	t.TurnID, t.Open, t.Turns, t.Ends = turn, true, t.Turns+1, 0
	t.lastMessageID, t.usageGiven, t.KeyTurnID = "", usageRecord{}, nil
}

// BeginKeepingKeys is Begin for a kind of prompt that earlier releases passed over.
// They stored what follows it as part of the turn before, so its events keep that
// turn in their keys, and importing them again adds nothing.
func (t *Thread) BeginKeepingKeys(turn string) {
	t.Settle()
	if t.KeyTurnID == nil {
		previous := t.TurnID
		t.KeyTurnID = &previous
	}
	t.TurnID, t.Open = turn, true
}

// Ask gives the prompt of the current turn.
func (t *Thread) Ask(id string, at time.Time, text string) {
	t.Open = true
	if t.Nested {
		t.Emit(taxonomy.SubagentStart, id, at, envelope.Data{Prompt: text, AgentType: t.AgentType, Transcript: t.Reading.Path})
	} else {
		t.Emit(taxonomy.PromptSubmit, id, at, envelope.Data{Prompt: text})
	}
}

// AskAs is Ask for a prompt of which the host says more: its Data has Prompt,
// and Typed or Generated.
func (t *Thread) AskAs(id string, at time.Time, prompt envelope.Data) {
	if t.Nested {
		t.Ask(id, at, prompt.Prompt) // no person types to a subagent
		return
	}
	if prompt.Typed == prompt.Prompt {
		prompt.Typed = ""
	}
	t.Open = true
	t.Emit(taxonomy.PromptSubmit, id, at, prompt)
}

// Prompt begins a turn that is named after its prompt.
func (t *Thread) Prompt(id string, at time.Time, text string) {
	id = cmp.Or(id, MadeUpID(at, text))
	t.Begin(id)
	t.Ask(id, at, text)
}

// MadeUpID names a record that has no id. It is made of no known secret.
func MadeUpID(at time.Time, text string) string {
	return strconv.FormatUint(xxhash.Sum64String(at.String()+normalize.Redactor{}.Text(text)), 36)
}
