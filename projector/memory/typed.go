package memory

import (
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// TypedText returns what the owner typed in an event, or "" if nothing may be learned
// from it. The rules and the model both read prompts through it. A run that no person
// drove counts only with headless.
func TypedText(e *envelope.HookEventEnvelope, headless bool) string {
	if !recall.MayTeach(e, headless) {
		return ""
	}
	return recall.StripNotes(builtin.TraitsOf(e.Agent).TypedText(&e.Data))
}
