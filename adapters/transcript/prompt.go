package transcript

import (
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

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
